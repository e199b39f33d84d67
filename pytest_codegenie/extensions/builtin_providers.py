"""The providers that ship with the package."""

from __future__ import annotations

from pytest_codegenie.hookspecs import hookimpl
from pytest_codegenie.skills.providers import github, local
from pytest_codegenie.skills.providers.interface import ProviderKind


@hookimpl
def codegenie_skill_providers() -> list[ProviderKind]:
    return [
        ProviderKind("github", github.settings_for, github.GitHubProvider),
        ProviderKind("local", local.settings_for, local.LocalProvider),
    ]
