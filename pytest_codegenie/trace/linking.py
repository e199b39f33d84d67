"""Which requirements and cases each test links: by marker, by docstring, or because a spec names it."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from pytest_codegenie.config import Config
from pytest_codegenie.errors import UnreadableError
from pytest_codegenie.findings import Code, Finding
from pytest_codegenie.specs.ids import IdRules, normalise
from pytest_codegenie.specs.lookup import Item, Lookup, Unresolved
from pytest_codegenie.specs.model import Case, Catalog
from pytest_codegenie.specs.rules.references import find_references, numeric_ids
from pytest_codegenie.trace.results import SuiteTest, Unknown

# A bare "1.2" in a docstring is usually a number. Kiro's own habit is "Validates: Requirements 1.2, 1.3".
_NUMBERED_REQUIREMENTS = re.compile(r"(?i)\brequirements?\b[:* ]*+((?:[\d., ]|and\b)++)")


@dataclass(slots=True)
class Links:
    requirements: list[str] = field(default_factory=list)
    cases: list[str] = field(default_factory=list)
    #: Keys, each with its reason.
    waived: tuple[tuple[str, str], ...] = ()

    def add(self, item: Item) -> None:
        keys = self.cases if isinstance(item, Case) else self.requirements
        if item.key not in keys:
            keys.append(item.key)


@dataclass
class Linking:
    by_test: dict[str, Links]
    #: From a requirement's or case's key to the tests that its spec names and the suite lacks.
    missing: dict[str, list[str]]
    #: With the node ID of the test that each is about, if any.
    findings: list[tuple[Finding, str | None]]


def link(catalog: Catalog, tests: list[SuiteTest], config: Config) -> Linking:
    lookup, rules = Lookup(catalog), IdRules(config.prefixes, config.id_pattern)
    linking = Linking({}, {}, [])
    resolved: dict[tuple[str, str | None], list[Item | Unresolved]] = {}
    for test in tests:
        links = linking.by_test.setdefault(test.nodeid, Links([], []))
        asked = [(claim.id, claim.spec) for claim in test.claims]
        if test.docstring:
            asked += [
                (name, test.default_spec) for name in _named_in(test.docstring, rules) if lookup.defines(name)
            ]
        for position, question in enumerate(asked):
            if question not in resolved:
                resolved[question] = lookup.resolve(*question)
            for answer in resolved[question]:
                if not isinstance(answer, Unresolved):
                    links.add(answer)
                    if position < len(test.claims) and (reason := test.claims[position].waive):
                        links.waived += ((answer.key, reason),)
                elif position < len(test.claims) or answer.code == Code.AMBIGUOUS_ID:
                    finding = answer.code.finding(answer.message, test.source, *answer.subjects)
                    linking.findings.append((finding, test.nodeid))
    _link_named_tests(catalog, tests, linking)
    return linking


def _named_in(docstring: str, rules: IdRules) -> list[str]:
    text = normalise(docstring)
    try:
        names = find_references(text, rules).ids
    except UnreadableError:
        names = []
    return names + [
        number for listed in _NUMBERED_REQUIREMENTS.findall(text) for number in numeric_ids(listed)
    ]


def _link_named_tests(catalog: Catalog, tests: list[SuiteTest], linking: Linking) -> None:
    items = [item for item in catalog.items if item.named_tests]
    by_name: dict[str, list[SuiteTest]] = defaultdict(list)
    for test in tests if items else ():
        for name in without_parameters(test.nodeid).split("::")[1:]:
            by_name[name].append(test)
    test_files = {spec.path: " ".join(spec.control.values()) for spec in catalog.specs}
    for item in items:
        for written in item.named_tests:
            name = without_parameters(written).rpartition("::")[2]
            found = [test for test in by_name.get(name, ()) if _is_named(test, written)]
            # A bare name that several files have means the one in Document Control's test file.
            found = [t for t in found if t.nodeid.partition("::")[0] in test_files[item.source.path]] or found
            for test in found:
                linking.by_test[test.nodeid].add(item)
            if not found:
                linking.missing.setdefault(item.key, []).append(written)
                message = f"{item.key} names the test {written}, which the suite lacks. Correct the name."
                linking.findings.append(
                    (Code.MISSING_TEST.finding(message, item.source, item.key, written), None)
                )


def _is_named(test: SuiteTest, written: str) -> bool:
    path, *names = without_parameters(test.nodeid).split("::")
    wanted = without_parameters(written).removeprefix("./").split("::")
    if wanted[0].endswith(".py"):
        file = wanted.pop(0)
        if path != file and not path.endswith(f"/{file}"):
            return False
    if "[" in written and test.collected and not test.nodeid.endswith(written[written.index("[") :]):
        return False
    remaining = iter(names)
    return all(name in remaining for name in wanted)


def without_parameters(nodeid: str) -> str:
    path, separator, names = nodeid.partition("::")
    return path + separator + names.partition("[")[0] if separator else path.partition("[")[0]


def by_function(nodeids: Iterable[str]) -> list[str]:
    """One name for all the parameters of a test."""
    grouped: dict[str, list[str]] = defaultdict(list)
    for nodeid in nodeids:
        grouped[without_parameters(nodeid)].append(nodeid)
    return [ids[0] if len(ids) == 1 else f"{name} (x{len(ids)})" for name, ids in grouped.items()]


def could_link(unknown: Unknown, catalog: Catalog) -> list[str] | None:
    """The requirements that an unread marker might name; None for any."""
    items = catalog.items
    keys: set[str] = set()
    for pattern in unknown.patterns:
        written = normalise(pattern)
        names = {written, *(part.strip() for part in re.split(r"[,:\s]", written))} - {""}
        starts = tuple(name[:-1] for name in names if name.endswith("*"))
        found = {item.key for item in items if _answers(item, names, starts)}
        # A beginning that fits no ID may be that of a qualifier.
        if "" in starts or (starts and not found):
            return None
        keys |= found
    return [r.key for r in catalog.requirements if r.key in keys or not keys.isdisjoint(r.cases)]


def _answers(item: Item, names: Iterable[str], starts: tuple[str, ...]) -> bool:
    return any(name in names or name.startswith(starts) for name in (item.id, *getattr(item, "aliases", ())))
