"""The three places that skills live in, first one first."""

from __future__ import annotations

from typing import Literal, get_args

Tier = Literal["user", "repo", "org"]
TIERS: tuple[Tier, ...] = get_args(Tier)
DEFAULT_PATHS: dict[Tier, str] = {
    "user": "~/.codegenie/skills/",
    "repo": ".codegenie/skills/",
    "org": "~/.codegenie/skills-org/",
}


def tier_at(position: int) -> Tier:
    """Search paths are tiers by position. Any past the third count as `org`."""
    return TIERS[min(position, len(TIERS) - 1)]
