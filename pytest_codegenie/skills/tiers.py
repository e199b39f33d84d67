"""The three tiers of skills, in order of precedence, and their folders."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Literal, NamedTuple, get_args

Tier = Literal["user", "repo", "org"]
TIERS: tuple[Tier, ...] = get_args(Tier)
DEFAULT_PATHS: dict[Tier, str] = {
    "user": "~/.codegenie/skills/",
    "repo": ".codegenie/skills/",
    "org": "~/.codegenie/skills-org/",
}


class TierFolder(NamedTuple):
    """A folder of skills, and the tier that they count in."""

    tier: Tier
    path: Path


def by_position(paths: Iterable[Path]) -> list[TierFolder]:
    """Give each search path the tier of its position. Any past the third count as `org`."""
    last = len(TIERS) - 1
    return [TierFolder(TIERS[min(position, last)], path) for position, path in enumerate(paths)]


def expand_path(path: str | os.PathLike[str], base: Path) -> Path:
    """Return the path with `~` expanded. A relative one starts at `base`."""
    return Path(base, os.path.expanduser(path))
