"""Get skills from repositories: list, search, fetch, cache and install them."""

from pytest_codegenie.skills.providers.interface import (
    FetchFailedError,
    Listing,
    ProviderKind,
    SkillProvider,
    SourceFile,
)

__all__ = ["FetchFailedError", "Listing", "ProviderKind", "SkillProvider", "SourceFile"]
