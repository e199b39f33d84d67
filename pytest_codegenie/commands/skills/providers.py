"""`codegenie skills provider add`, `list` and `remove`."""

from __future__ import annotations

import shutil
from dataclasses import dataclass
from pathlib import Path

from pytest_codegenie import extensions
from pytest_codegenie._util.progress import Progress, no_progress
from pytest_codegenie.skills.providers.cache import cache_folder
from pytest_codegenie.skills.providers.configured import ConfiguredProvider, ConfiguredProviders
from pytest_codegenie.skills.providers.local import resolve_source


@dataclass(frozen=True)
class ProviderSummary:
    """What the commands tell of a provider."""

    name: str
    kind: str
    repo: str
    #: Each of these two is None unless the provider sets it.
    ref: str | None
    api_url: str | None
    auto_refresh: bool


@dataclass(frozen=True)
class ProviderListResult:
    """The providers, in the order in which they were added."""

    providers: list[ProviderSummary]


@dataclass(frozen=True)
class RemovedProvider:
    """A provider that is gone, with its cache."""

    name: str


def add_provider(
    project_folder: Path,
    name: str,
    source: str,
    *,
    api_url: str | None = None,
    timeout: float | None = None,
    auto_refresh: bool | None = None,
    progress: Progress = no_progress,
) -> ProviderSummary:
    """Add a provider. `source` is `github:OWNER/REPO[@REF]`, a folder, or what another kind accepts."""
    options = {"api_url": api_url, "timeout": timeout, "auto_refresh": auto_refresh}
    given = {key: value for key, value in options.items() if value is not None}
    added = configured_providers(progress).add(name, resolve_source(source, project_folder), given)
    return _summarise(added)


def list_providers() -> ProviderListResult:
    """List the providers, without a request to any of them."""
    return ProviderListResult([_summarise(each) for each in configured_providers(no_progress).all()])


def remove_provider(name: str, *, progress: Progress = no_progress) -> RemovedProvider:
    """Remove a provider and its cache. The skills that were installed from it stay."""
    configured_providers(progress).remove(name)
    shutil.rmtree(cache_folder(name), ignore_errors=True)
    return RemovedProvider(name)


def configured_providers(progress: Progress) -> ConfiguredProviders:
    """Return the user's providers, which may be of any built-in or installed kind."""
    return ConfiguredProviders(extensions.provider_kinds(), progress)


def _summarise(configured: ConfiguredProvider) -> ProviderSummary:
    return ProviderSummary(
        name=configured.name,
        kind=configured.kind,
        repo=configured.provider.repo,
        ref=configured.source.get("ref"),
        api_url=configured.source.get("api_url"),
        auto_refresh=configured.auto_refresh,
    )
