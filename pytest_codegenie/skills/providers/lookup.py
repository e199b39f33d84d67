"""Find skills in the providers' catalogs: by words, or by name."""

from __future__ import annotations

from dataclasses import dataclass, field

from pytest_codegenie._util.words import nearest
from pytest_codegenie.errors import CodegenieError
from pytest_codegenie.skills.providers.cache import CacheMissError, FetchedSkill, ProviderCache
from pytest_codegenie.skills.providers.catalog import CatalogSkill, SkillCatalog
from pytest_codegenie.skills.providers.configured import ConfiguredProviders
from pytest_codegenie.skills.providers.ranking import score_skill

_MOST_SUGGESTIONS = 3


@dataclass(frozen=True)
class OfferedSkill:
    """A skill, with the catalog and the cache of the provider that offers it."""

    cache: ProviderCache
    catalog: SkillCatalog
    skill: CatalogSkill

    @property
    def provider(self) -> str:
        """The provider's name."""
        return self.cache.configured.name

    @property
    def ref(self) -> str:
        """`PROVIDER:NAME`, which names this skill and no other."""
        return f"{self.provider}:{self.skill.name}"


@dataclass
class SkillLookup:
    """Searches and fetches the providers' skills, and collects the warnings that come up."""

    providers: ConfiguredProviders
    warnings: list[str] = field(default_factory=list)

    def search(self, query: str, provider: str | None = None) -> list[OfferedSkill]:
        """Return the skills that hold every word of the query, best first."""
        scored = []
        for offered in self._searchable_skills(provider):
            score = score_skill(query, offered.skill)
            if score is not None:
                scored.append((score, offered))
        scored.sort(key=lambda pair: (-pair[0], pair[1].skill.name))
        return [offered for _, offered in scored]

    def fetch(self, ref: str) -> FetchedSkill:
        """Bring a skill into the cache. `ref` is `PROVIDER:NAME`, or a name that only one provider has."""
        offered = self._find(ref)
        for path in offered.skill.left_out:
            self.warnings.append(f"{path} is a link or submodule, and was not fetched.")
        return offered.cache.fetch(offered.catalog, offered.skill)

    def _searchable_skills(self, provider: str | None) -> list[OfferedSkill]:
        """Return the skills of the providers that have a catalog. It is an error only if none has."""
        caches = self._caches(provider)
        skills = []
        misses = []
        for cache in caches:
            try:
                skills += self._skills_of(cache)
            except CacheMissError as miss:
                misses.append(miss)
        if len(misses) == len(caches):
            raise misses[0]
        self.warnings += map(str, misses)
        return skills

    def _find(self, ref: str) -> OfferedSkill:
        """Return the one skill that `ref` names."""
        provider = None
        name = ref
        if ":" in ref:
            provider, name = ref.split(":", 1)
        # Every catalog is needed for a bare name, or "only one provider has it" would be a guess.
        known = []
        for cache in self._caches(provider):
            known += self._skills_of(cache)
        found = [offered for offered in known if offered.skill.name == name]
        if not found:
            raise CodegenieError("SKILL_NOT_FOUND", f"There is no skill {ref!r}.", _suggest(name, known))
        if len(found) > 1:
            hint = f"Write one of {', '.join(offered.ref for offered in found)}."
            raise CodegenieError("SKILL_AMBIGUOUS", f"Several providers have a skill {ref!r}.", hint)
        return found[0]

    def _caches(self, provider: str | None) -> list[ProviderCache]:
        """Return the cache of that provider, or of each one for None."""
        selected = self.providers.select(provider)
        return [ProviderCache(configured, self.providers.progress) for configured in selected]

    def _skills_of(self, cache: ProviderCache) -> list[OfferedSkill]:
        """Return one provider's skills. With `auto_refresh`, a missing or damaged catalog is built first."""
        try:
            catalog = cache.load()
        except CacheMissError:
            if not cache.configured.auto_refresh:
                raise
            built = cache.refresh()
            if built.invalid:
                raise built.invalid[0] from None
            catalog = built.catalog
            self.warnings += built.warnings
        return [OfferedSkill(cache, catalog, skill) for skill in catalog.skills]


def _suggest(name: str, known: list[OfferedSkill]) -> str:
    """Return a hint with the skills whose names are like `name`, or hold it."""
    names = [offered.skill.name for offered in known]
    candidates = nearest(name, names, _MOST_SUGGESTIONS)
    if name:
        candidates += [other for other in names if name.lower() in other.lower()]
    refs = []
    for candidate in list(dict.fromkeys(candidates))[:_MOST_SUGGESTIONS]:
        refs += [offered.ref for offered in known if offered.skill.name == candidate]
    if not refs:
        return "Try `codegenie skills search`."
    return f"Did you mean {' or '.join(refs)}?"
