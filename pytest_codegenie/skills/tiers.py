"""The three tiers of skills, in order of precedence, and their folders."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Literal, get_args

Tier = Literal["user", "repo", "org"]
TIERS: tuple[Tier, ...] = get_args(Tier)
DEFAULT_PATHS: dict[Tier, str] = {
    "user": "~/.codegenie/skills/",
    "repo": ".codegenie/skills/",
    "org": "~/.codegenie/skills-org/",
}


def tier_at(position: int) -> Tier:
    """Return the tier of the search path at this position. Any past the third count as `org`."""
    return TIERS[min(position, len(TIERS) - 1)]


def expand_path(path: str | os.PathLike[str], base: Path) -> Path:
    """Return the path with `~` expanded. A relative one starts at `base`."""
    return Path(base, os.path.expanduser(path))
