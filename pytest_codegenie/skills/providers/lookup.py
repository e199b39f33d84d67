"""Find skills in the providers' catalogs: by words, or by name."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from pytest_codegenie._util.words import nearest
from pytest_codegenie.errors import CodegenieError
from pytest_codegenie.skills.providers.cache import Cache, CacheMissError, Fetched
from pytest_codegenie.skills.providers.catalog import CatalogSkill, SkillCatalog
from pytest_codegenie.skills.providers.settings import Providers

_WORD = re.compile(r"[^\W_]+[+#]*")


@dataclass(frozen=True)
class Match:
    cache: Cache
    catalog: SkillCatalog
    skill: CatalogSkill

    @property
    def ref(self) -> str:
        return f"{self.cache.configured.name}:{self.skill.name}"


@dataclass
class SkillLookup:
    providers: Providers
    warnings: list[str] = field(default_factory=list)

    def search(self, query: str, provider: str | None = None) -> list[Match]:
        """Skills that hold every word, best first. One cold provider among several is only a warning."""
        matches: list[Match] = []
        caches, misses = self._caches(provider), []
        for cache in caches:
            try:
                matches += self._skills_of(cache)
            except CacheMissError as miss:
                misses.append(miss)
        if len(misses) == len(caches):
            raise misses[0]
        self.warnings += map(str, misses)
        scored = [(score, match) for match in matches if (score := _score(query, match.skill)) is not None]
        return [match for _, match in sorted(scored, key=lambda pair: (-pair[0], pair[1].skill.name))]

    def fetch(self, ref: str) -> Fetched:
        match = self._resolve(ref)
        self.warnings += [
            f"{path} is a link or submodule, and was not fetched." for path in match.skill.left_out
        ]
        return match.cache.fetch(match.catalog, match.skill)

    def _resolve(self, ref: str) -> Match:
        provider, colon, name = ref.partition(":")
        # Every catalog is needed for a bare name, or "only one provider has it" would be a guess.
        caches = self._caches(provider if colon else None)
        known = [match for cache in caches for match in self._skills_of(cache)]
        found = [match for match in known if match.skill.name == (name if colon else ref)]
        if len(found) == 1:
            return found[0]
        if found:
            hint = f"Write one of {', '.join(match.ref for match in found)}."
            raise CodegenieError("SKILL_AMBIGUOUS", f"Several providers have a skill {ref!r}.", hint)
        wanted, names = name if colon else ref, [match.skill.name for match in known]
        near = [
            *nearest(wanted, names, 3),
            *(each for each in names if wanted and wanted.lower() in each.lower()),
        ]
        refs = [
            match.ref for each in list(dict.fromkeys(near))[:3] for match in known if match.skill.name == each
        ]
        hint = f"Did you mean {' or '.join(refs)}?" if refs else "Try `codegenie skills search`."
        raise CodegenieError("SKILL_NOT_FOUND", f"There is no skill {ref!r}.", hint)

    def _caches(self, provider: str | None) -> list[Cache]:
        return [Cache(configured, self.providers.progress) for configured in self.providers.named(provider)]

    def _skills_of(self, cache: Cache) -> list[Match]:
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
        return [Match(cache, catalog, skill) for skill in catalog.skills]


def _score(query: str, skill: CatalogSkill) -> int | None:
    """A word counts most in the name, then in a tag, then in the text; and more whole than in part."""
    words = _WORD.findall(query.casefold()) or query.split()
    places = ((skill.name, 8), (" ".join(skill.tags), 4), (skill.summary, 2), (skill.description, 1))
    total = 100 if words == _WORD.findall(skill.name.casefold()) else 0
    for word in words:
        weights = [
            weight * (3 if word in _WORD.findall(text.casefold()) else 2)
            for text, weight in places
            if word in text.casefold()
        ]
        if not weights:
            return None
        total += max(weights)
    return total
