"""`codegenie skills search`."""

from __future__ import annotations

from dataclasses import dataclass

from pytest_codegenie._util.progress import Progress, no_progress
from pytest_codegenie.commands.skills.providers import configured_providers
from pytest_codegenie.errors import UsageError
from pytest_codegenie.skills.providers.lookup import OfferedSkill, SkillLookup


@dataclass(frozen=True)
class SkillSearchResult:
    """The skills that match a search, best first."""

    matches: list[OfferedSkill]
    #: The number of matches, with those past the limit.
    total: int
    warnings: list[str]


def search_skills(
    query: str, *, provider: str | None = None, limit: int = 20, progress: Progress = no_progress
) -> SkillSearchResult:
    """Find the providers' skills that hold every word of `query`. An empty query finds all."""
    if limit < 1:
        raise UsageError("--limit must be 1 or more.")
    lookup = SkillLookup(configured_providers(progress))
    matches = lookup.search(query, provider)
    return SkillSearchResult(matches[:limit], len(matches), lookup.warnings)
