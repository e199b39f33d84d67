"""`codegenie show`: all that is known of a requirement. It runs no test, and does not start pytest."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from pytest_codegenie import extensions
from pytest_codegenie._util import cache
from pytest_codegenie._util.garbage import garbage_collection_paused
from pytest_codegenie._util.nodeids import file_of, without_parameters
from pytest_codegenie._util.words import first_few
from pytest_codegenie.commands.last_result import LastResult, ResultFinder, as_last_result
from pytest_codegenie.config import Project
from pytest_codegenie.config.value_types import Method
from pytest_codegenie.errors import CodegenieError, UsageError
from pytest_codegenie.evidence.attestations.facts import AttestationKind
from pytest_codegenie.evidence.kinds import gather_facts
from pytest_codegenie.evidence.lock.facts import LockKind
from pytest_codegenie.evidence.mutation.facts import MutationKind
from pytest_codegenie.evidence.results.latest import Latest
from pytest_codegenie.evidence.waivers.facts import WaiverKind
from pytest_codegenie.findings import Code, Source
from pytest_codegenie.markers.claims import Claim
from pytest_codegenie.observer.outcomes import Outcome
from pytest_codegenie.specs.clauses import with_named_clauses
from pytest_codegenie.specs.loading import load_catalog
from pytest_codegenie.specs.lookup import Lookup, Unresolved
from pytest_codegenie.specs.model import Case, Catalog, Firmness, Requirement, Status
from pytest_codegenie.storage.locations import CODE_FILE
from pytest_codegenie.trace.evidence_records import Attestation, CodePlace, LockState, Mutation, Waiver
from pytest_codegenie.trace.facts import Facts
from pytest_codegenie.trace.results import Results, SuiteTest


@dataclass
class Relative:
    """A parent, child or case."""

    key: str
    title: str
    #: None for a parent that no spec defines.
    source: Source | None


@dataclass
class ShownTest:
    """A test that links the requirement."""

    nodeid: str
    source: Source
    #: In the last result. None if that does not have the test.
    outcome: Outcome | None = None


@dataclass
class ShownRequirement:
    """All that is known of one requirement."""

    id: str
    key: str
    title: str
    text: str
    source: Source
    status: Status
    status_reason: str
    aliases: list[str]
    parents: list[Relative]
    children: list[Relative]
    cases: list[Relative]
    tests: list[ShownTest]
    #: The tests were read from the source, since no result is current.
    tests_from_source: bool
    #: Where the source may link more tests, though only a run can tell.
    uncertain: list[str]
    result: LastResult | None
    attributes: dict[str, str] = field(default_factory=dict)
    level: Firmness = "must"
    methods: list[Method] = field(default_factory=list)
    lock: LockState | None = None
    locked_text: str | None = None
    lock_changes: list[str] = field(default_factory=list)
    locked_by: str = ""
    locked_at: str = ""
    attestations: list[Attestation] = field(default_factory=list)
    mutation: Mutation | None = None
    waivers: list[Waiver] = field(default_factory=list)
    #: The functions that its tests run, the most specific to it first. None without a map.
    code: list[CodePlace] | None = None


@dataclass
class ShowResult:
    """What an ID names. That is one requirement, unless it is a list of IDs or a case of several."""

    requirements: list[ShownRequirement]
    warnings: list[str] = field(default_factory=list)


def show(
    project: Project, written: str, *, paths: Sequence[str] = (), base: Path | None = None
) -> ShowResult:
    """Return all that is known of an ID, written as in a marker.

    `paths` replace the project's specs. They start at `base`, else at the project.
    """
    with garbage_collection_paused():
        cache_folder = cache.default_folder(project.root)
        catalog = load_catalog(project, extensions.spec_readers(), paths, base, cache_folder)
        requirements = _requirements_named(written, catalog)
        gatherer = _Gatherer(project, catalog)
        result = ShowResult([gatherer.show(requirement) for requirement in requirements])
        result.warnings += dict.fromkeys(gatherer.finder.last_results.warnings)
        if os.path.lexists(project.root / CODE_FILE):
            _add_code(project, result)
    return result


def _requirements_named(written: str, catalog: Catalog) -> list[Requirement]:
    if not catalog.items:
        raise UsageError("No requirement was found.", "Name your specs with --spec, or run `codegenie init`.")
    found: dict[str, Requirement] = {}
    for answer in Lookup(catalog).resolve(written, None):
        if isinstance(answer, Unresolved):
            raise _error_for(answer, catalog)
        if isinstance(answer, Case):
            listing = {each.key: each for each in catalog.requirements if answer.key in each.cases}
            if not listing:
                raise UsageError(f"{answer.key} is a case ({answer.source}) that no requirement lists.")
            found |= listing
        else:
            found[answer.key] = answer
    return list(found.values())


def _error_for(answer: Unresolved, catalog: Catalog) -> UsageError:
    identifier, *keys = answer.subjects
    if len(keys) > 1:
        sources = {item.key: item.source for item in [*catalog.items, *catalog.clauses]}
        candidates = ", ".join(f"{key} ({sources[key]})" for key in keys)
        return UsageError(f"{identifier} could be any of {candidates}.", "Give one of those keys.")
    for finding in catalog.findings:
        if finding.code == Code.UNREAD_ID and identifier in finding.subjects:
            hint = f"`codegenie specs --explain {identifier}` says why."
            return UsageError(f"{identifier} stands at {finding.source}, and was not read.", hint)
    return UsageError(answer.message, "`codegenie specs` lists the requirements.")


class _Gatherer:
    def __init__(self, project: Project, catalog: Catalog) -> None:
        self._project = project
        self._catalog = catalog
        self.finder = ResultFinder(project, catalog)
        self._kinds = [kind(project) for kind in (AttestationKind, LockKind, MutationKind, WaiverKind)]

    def show(self, requirement: Requirement) -> ShownRequirement:
        cases = [case for case in self._catalog.cases if case.key in requirement.cases]
        latest = self.finder.latest(requirement)
        is_current = latest is not None and not latest.outdated
        results = Results()
        if not is_current:
            from pytest_codegenie.commands.source_tests import SourceTests

            results = SourceTests(self._project, self.finder.packages).linking([requirement, *cases])
        if latest is not None:
            results.tests += self._tests_of_run(requirement, latest, results)
        catalog = with_named_clauses(self._catalog, [requirement.key])
        facts = gather_facts(catalog, results, self._project.config, self._kinds)
        evidence: dict[str, Any] = {}
        for each in facts.evidence:
            evidence |= each.requirement_fields(requirement.key)
        if latest is not None and is_current:
            evidence["waivers"] = [Waiver(why, Source(*place)) for why, *place in latest.result.waivers]
        if latest is not None and latest.result.verdict == "verified":
            latest.outdated += _lapsed_attestations(
                facts, [requirement, *self.finder.descendants(requirement)]
            )
        by_key = {each.key: each for each in catalog.requirements}
        return ShownRequirement(
            id=requirement.id,
            key=requirement.key,
            title=requirement.title,
            text=requirement.text,
            source=requirement.source,
            status=requirement.status,
            status_reason=requirement.status_reason,
            aliases=requirement.aliases,
            parents=[
                _relative(by_key[key]) if key in by_key else Relative(key, "", None)
                for key in requirement.parents
            ],
            children=[_relative(child) for child in self.finder.children[requirement.key]],
            cases=[_relative(case) for case in cases],
            tests=_tests(requirement, facts, latest),
            tests_from_source=not is_current,
            uncertain=[] if is_current else _uncertain(requirement, cases, facts),
            result=as_last_result(latest),
            attributes=requirement.attributes,
            level=requirement.level,
            methods=requirement.methods,
            **evidence,
        )

    def _tests_of_run(
        self, requirement: Requirement, latest: Latest, from_source: Results
    ) -> list[SuiteTest]:
        """Return the tests of the last result that still stand, though the source may not show their link."""
        tests = [
            SuiteTest(nodeid, Source(*place), [Claim(requirement.key)])
            for nodeid, _, *place in latest.result.tests
        ]
        if not latest.outdated:
            return tests
        is_bound = any(
            case.kind == "scenario" for case in self._catalog.cases if case.key in requirement.cases
        )
        if not (from_source.unknown_links or is_bound):
            return []
        files = {
            file_of(test.nodeid) for test in tests if (self._project.root / file_of(test.nodeid)).exists()
        }
        files.difference_update(self.finder.last_results.changed_since(latest.time, list(files)))
        return [test for test in tests if file_of(test.nodeid) in files]


def _lapsed_attestations(facts: Facts, requirements: list[Requirement]) -> list[str]:
    """Return the passes that are out of date by now. One can expire though no file has changed."""
    reasons = []
    for evidence in facts.evidence:
        for requirement in requirements:
            for each in evidence.requirement_fields(requirement.key).get("attestations", ()):
                if each.outdated and (each.method in requirement.methods or each.subject != requirement.key):
                    reasons.append(f"the attestation of {each.subject} is out of date: {each.outdated}")
    return reasons


def _relative(item: Requirement | Case) -> Relative:
    return Relative(item.key, item.title, item.source)


def _tests(requirement: Requirement, facts: Facts, latest: Latest | None) -> list[ShownTest]:
    """Return the tests that link a requirement, with the parameters and outcomes of the last result."""
    outcomes: dict[str, dict[str, Outcome]] = defaultdict(dict)
    if latest is not None:
        for nodeid, outcome, *_ in latest.result.tests:
            outcomes[without_parameters(nodeid)][nodeid] = outcome
    tests: dict[str, ShownTest] = {}
    for test in facts.tests:
        if requirement.key in test.requirements or not set(test.cases).isdisjoint(requirement.cases):
            known = outcomes.get(without_parameters(test.nodeid), {test.nodeid: None})
            for nodeid, outcome in known.items():
                tests.setdefault(nodeid, ShownTest(nodeid, test.source, outcome))
    return list(tests.values())


def _uncertain(requirement: Requirement, cases: Sequence[Case], facts: Facts) -> list[str]:
    doubts = []
    for spot in facts.run.blind_spots:
        if spot.could_link is None or requirement.key in spot.could_link:
            doubts.append(f"{spot.source} might link it: {spot.reason}")
    if any(case.kind == "scenario" for case in cases):
        doubts.append("only a run tells which tests carry out its scenarios")
    return doubts


def _add_code(project: Project, result: ShowResult) -> None:
    """Add each requirement's functions, and what the map may lack of them."""
    from pytest_codegenie.commands.code import map_warnings
    from pytest_codegenie.evidence.code.ranking import RankedCode
    from pytest_codegenie.evidence.code.updating import current_map

    try:
        code_map = current_map(project, follow_kept_values=False)
    except CodegenieError as error:
        result.warnings.append(str(error))
        return
    if code_map is None:
        return
    ranked = RankedCode(code_map)
    keys = {shown.key for shown in result.requirements}
    own = {nodeid: test for nodeid, test in code_map.tests.items() if not keys.isdisjoint(test.requirements)}
    result.warnings += map_warnings(replace(code_map, tests=own))
    mapped = {without_parameters(nodeid) for nodeid in own}
    for shown in result.requirements:
        shown.code = ranked.code_of(shown.key)
        lacking = [test.nodeid for test in shown.tests if without_parameters(test.nodeid) not in mapped]
        if lacking:
            result.warnings.append(f"The map lacks {first_few(lacking)}. Run `pytest --req-code`.")
