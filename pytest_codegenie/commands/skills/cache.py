"""`codegenie skills cache list` and `refresh`."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path

from pytest_codegenie._util.progress import Progress, no_progress
from pytest_codegenie._util.words import plural
from pytest_codegenie.commands.skills.providers import configured_providers
from pytest_codegenie.errors import CodegenieError
from pytest_codegenie.skills.providers.cache import ProviderCache
from pytest_codegenie.skills.providers.catalog import SkillCatalog


@dataclass(frozen=True)
class CachedCatalog:
    """What the commands tell of one provider's stored catalog."""

    provider: str
    repo: str
    commit: str
    generated_at: str
    skill_count: int
    cache_dir: Path


@dataclass(frozen=True)
class CatalogsResult:
    """The catalogs that were listed or rebuilt, and what kept the other providers out."""

    catalogs: list[CachedCatalog] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    errors: list[CodegenieError] = field(default_factory=list)

    @property
    def skill_count(self) -> int:
        """The number of skills in all the catalogs."""
        return sum(catalog.skill_count for catalog in self.catalogs)


def list_catalogs(*, provider: str | None = None) -> CatalogsResult:
    """List the stored catalog of one provider, or of all. A missing or damaged one is a warning."""
    providers = configured_providers(no_progress)
    selected = providers.all() if provider is None else providers.select(provider)
    result = CatalogsResult()
    for configured in selected:
        cache = ProviderCache(configured, no_progress)
        try:
            result.catalogs.append(_summarise(cache, cache.load()))
        except CodegenieError as error:
            result.warnings.append(str(error))
    return result


def refresh_catalogs(
    *, provider: str | None = None, skip_invalid: bool = False, progress: Progress = no_progress
) -> CatalogsResult:
    """Rebuild the catalog of one provider, or of all. One that fails stops no other.

    An invalid manifest is an error that keeps the old catalog, or with `skip_invalid` a warning.
    """
    result = CatalogsResult()
    for configured in configured_providers(progress).select(provider):
        cache = ProviderCache(configured, progress)
        try:
            built = cache.refresh(skip_invalid)
        except CodegenieError as error:
            result.errors.append(error)
            continue
        result.warnings.extend(built.warnings)
        if built.invalid:
            result.errors.extend(built.invalid)
            invalid = plural(len(built.invalid), "invalid manifest")
            warning = f"{configured.name} was not refreshed. --skip-invalid leaves out its {invalid}."
            result.warnings.append(warning)
        else:
            result.catalogs.append(_summarise(cache, built.catalog))
    return result


def _summarise(cache: ProviderCache, catalog: SkillCatalog) -> CachedCatalog:
    return CachedCatalog(
        provider=cache.configured.name,
        repo=catalog.repo,
        commit=catalog.commit,
        generated_at=catalog.generated_at,
        skill_count=len(catalog.skills),
        cache_dir=cache.folder,
    )
