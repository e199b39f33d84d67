"""The kinds of skill provider that ship with the package."""

from __future__ import annotations

from pytest_codegenie.hookspecs import hookimpl
from pytest_codegenie.skills.providers import github, github_settings, local
from pytest_codegenie.skills.providers.interface import ProviderKind


@hookimpl
def codegenie_skill_providers() -> list[ProviderKind]:
    """Return the two built-in kinds: a repository on GitHub, and a folder."""
    return [
        ProviderKind("github", github_settings.settings_for, github.GitHubProvider),
        ProviderKind("local", local.settings_for, local.LocalProvider),
    ]
