"""Which requirements and cases each test links: by marker, docstring or tag, or because a spec names it."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from pytest_codegenie._util.nodeids import function_name, without_parameters
from pytest_codegenie._util.words import natural_key
from pytest_codegenie.config import Config
from pytest_codegenie.errors import UnreadableError
from pytest_codegenie.findings import Code, Finding, Source
from pytest_codegenie.markers.lost import LostMarker
from pytest_codegenie.specs.clauses import owners_of
from pytest_codegenie.specs.default_specs import DefaultSpecs
from pytest_codegenie.specs.ids import IdRules, normalise
from pytest_codegenie.specs.lookup import Item, Lookup, Unresolved
from pytest_codegenie.specs.model import Case, Catalog, Requirement
from pytest_codegenie.trace.results import SuiteTest, UnknownLinks, UnreachedMarker
from pytest_codegenie.trace.scenario_links import ScenarioIndex


@dataclass(slots=True)
class Links:
    """The keys that one test links, in natural order."""

    requirements: list[str]
    cases: list[str]
    #: The keys that its markers waive, each with the reason.
    waived: tuple[tuple[str, str], ...] = ()

    def add(self, item: Item) -> None:
        """Link one more requirement or case."""
        keys = self.requirements
        if isinstance(item, Case):
            keys = self.cases
        if item.key not in keys:
            keys.append(item.key)

    def sort(self) -> None:
        """Put the keys in order, once all are added."""
        if len(self.requirements) > 1:
            self.requirements.sort(key=natural_key)
        if len(self.cases) > 1:
            self.cases.sort(key=natural_key)


@dataclass
class Linking:
    """The links of a whole suite."""

    by_test: dict[str, Links] = field(default_factory=dict)
    #: From a requirement's or case's key to the tests that its spec names and the suite lacks.
    missing: dict[str, list[str]] = field(default_factory=dict)
    #: The IDs that name nothing, or more than one thing.
    findings: list[Finding] = field(default_factory=list)


def link(catalog: Catalog, tests: Sequence[SuiteTest], config: Config) -> Linking:
    """Work out what each test links in the catalog."""
    linker = _Linker(catalog, config)
    for test in tests:
        linker.add_test(test)
    linker.add_named_tests(tests)
    for links in linker.linking.by_test.values():
        links.sort()
    return linker.linking


class _Linker:
    def __init__(self, catalog: Catalog, config: Config) -> None:
        self.linking = Linking()
        self._catalog = catalog
        self._lookup = Lookup(catalog)
        self._rules = IdRules(config.prefixes, config.id_pattern)
        self._defaults = DefaultSpecs(config.test_specs)
        self._scenarios = ScenarioIndex(catalog)
        self._answers: dict[tuple[str, str | None, str | None], list[Item | Unresolved]] = {}

    def add_test(self, test: SuiteTest) -> None:
        links = self.linking.by_test.setdefault(test.nodeid, Links([], []))
        for claim in test.claims:
            for answer in self._resolve(claim.id, claim.spec, test):
                if isinstance(answer, Unresolved):
                    self._report(answer, test)
                    continue
                links.add(answer)
                if claim.waive:
                    links.waived += ((answer.key, claim.waive),)
        for binding in test.scenarios:
            for case in self._scenarios.cases_of(binding):
                links.add(case)
        if test.docstring:
            self._add_docstring(test, links)

    def _add_docstring(self, test: SuiteTest, links: Links) -> None:
        """Link the defined IDs that a docstring names. An unknown ID in prose is not an error."""
        for name in _ids_in(test.docstring, self._rules):
            if not self._lookup.defines(name):
                continue
            for answer in self._resolve(name, test.default_spec, test):
                if not isinstance(answer, Unresolved):
                    links.add(answer)
                elif answer.code == Code.AMBIGUOUS_ID:
                    self._report(answer, test)

    def add_named_tests(self, tests: Sequence[SuiteTest]) -> None:
        """Link the tests that the specs name."""
        items = [item for item in self._catalog.items if item.named_tests]
        if not items:
            return
        by_name: dict[str, list[SuiteTest]] = defaultdict(list)
        for test in tests:
            for name in without_parameters(test.nodeid).split("::")[1:]:
                by_name[name].append(test)
        control = {spec.path: " ".join(spec.control.values()) for spec in self._catalog.specs}
        for item in items:
            for written in item.named_tests:
                found = _tests_named(written, by_name, control.get(item.source.path, ""))
                for test in found:
                    self.linking.by_test[test.nodeid].add(item)
                if not found:
                    self.linking.missing.setdefault(item.key, []).append(written)

    def _resolve(self, written: str, spec: str | None, test: SuiteTest) -> list[Item | Unresolved]:
        # By the file that has the test, which may inherit it from a class in another.
        question = (written, spec, self._defaults.qualifier_for(test.nodeid.partition("::")[0]))
        if question not in self._answers:
            self._answers[question] = self._lookup.resolve(*question)
        return self._answers[question]

    def _report(self, answer: Unresolved, test: SuiteTest) -> None:
        self.linking.findings.append(answer.code.finding(answer.message, test.source, *answer.subjects))


def _ids_in(docstring: str, rules: IdRules) -> list[str]:
    from pytest_codegenie.specs.cited_ids import NUMBERED_REQUIREMENTS
    from pytest_codegenie.specs.rules.references import find_references, numeric_ids

    text = normalise(docstring)
    try:
        names = list(find_references(text, rules).ids)
    except UnreadableError:
        names = []
    for listed in NUMBERED_REQUIREMENTS.findall(text):
        names += numeric_ids(listed)
    return names


def _tests_named(written: str, by_name: dict[str, list[SuiteTest]], document_control: str) -> list[SuiteTest]:
    """Return the tests that a spec means by a function's name or a node ID."""
    found = [test for test in by_name.get(function_name(written), ()) if _is_named(test, written)]
    # A bare name that several files have means the one in Document Control's test file.
    in_own_file = [test for test in found if test.nodeid.partition("::")[0] in document_control]
    return in_own_file or found


def _is_named(test: SuiteTest, written: str) -> bool:
    path, *names = without_parameters(test.nodeid).split("::")
    wanted = without_parameters(written).removeprefix("./").split("::")
    if wanted[0].endswith(".py"):
        file = wanted.pop(0)
        if path != file and not path.endswith(f"/{file}"):
            return False
    _, bracket, parameters = written.partition("[")
    if bracket and test.collected and not test.nodeid.endswith(bracket + parameters):
        return False
    # The spec may leave out a class, but the names that it gives must come in order.
    remaining = iter(names)
    return all(name in remaining for name in wanted)


def could_link(unknown: UnknownLinks, catalog: Catalog) -> list[str] | None:
    """Return the keys of the requirements that an unread marker might name, or None if it might name any."""
    items = [*catalog.items, *catalog.clauses]
    keys: set[str] = set()
    for pattern in unknown.patterns:
        written = normalise(pattern)
        names = {written, *re.split(r"[,:\s]", written)} - {""}
        starts = tuple(name[:-1] for name in names if name.endswith("*"))
        found = {item.key for item in items if _answers_to(item, names, starts)}
        # A beginning that fits no ID may be that of a qualifier.
        if "" in starts or (starts and not found):
            return None
        keys |= found
    return requirements_behind(keys, catalog)


def requirements_behind(keys: set[str], catalog: Catalog) -> list[str]:
    """Return the keys of the requirements that are among the keys, or have a case or clause among them."""
    keys = keys | owners_of(keys, catalog)
    return [r.key for r in catalog.requirements if r.key in keys or not keys.isdisjoint(r.cases)]


def lost_markers(markers: Sequence[UnreachedMarker], catalog: Catalog, config: Config) -> list[LostMarker]:
    """Return the markers with the requirements that they name, one record for each line."""
    if not markers:
        return []
    lookup = Lookup(catalog)
    defaults = DefaultSpecs(config.test_specs)
    by_source: dict[Source, LostMarker] = {}
    for marker in sorted(markers, key=lambda marker: (marker.source, marker.in_doubt, marker.message)):
        lost = by_source.setdefault(
            marker.source, LostMarker(marker.source, marker.message, [], marker.in_doubt)
        )
        keys = set(lost.requirements)
        for pattern in marker.patterns:
            keys |= _keys_named(pattern, marker, defaults.qualifier_for(marker.source.path), lookup, catalog)
        lost.requirements = requirements_behind(keys, catalog)
    return list(by_source.values())


def _keys_named(
    pattern: str, marker: UnreachedMarker, default: str | None, lookup: Lookup, catalog: Catalog
) -> set[str]:
    """Return the keys that one of a lost marker's IDs names. An ambiguous one names every candidate."""
    if pattern.endswith("*"):
        possible = could_link(UnknownLinks(marker.source, marker.message, frozenset([pattern])), catalog)
        if possible is None:
            return {requirement.key for requirement in catalog.requirements}
        return set(possible)
    keys: set[str] = set()
    for answer in lookup.resolve(pattern, marker.spec, default):
        if isinstance(answer, Unresolved):
            keys.update(answer.subjects)
        else:
            keys.add(answer.key)
    return keys


def _answers_to(item: Item, names: set[str], starts: tuple[str, ...]) -> bool:
    own_names = [item.id]
    if isinstance(item, Requirement):
        own_names += item.aliases
    return any(name in names or name.startswith(starts) for name in own_names)
