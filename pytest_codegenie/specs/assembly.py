"""Documents to one catalog: links between them, keys, and what does not add up."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable
from fnmatch import fnmatchcase
from graphlib import CycleError, TopologicalSorter
from posixpath import dirname

from pytest_codegenie._util.words import did_you_mean, first_few, natural_key
from pytest_codegenie.config import Project
from pytest_codegenie.findings import Code, Finding, Source, in_order
from pytest_codegenie.specs.definitions import Index, settle
from pytest_codegenie.specs.ids import family, names_area
from pytest_codegenie.specs.lookup import assign_keys
from pytest_codegenie.specs.model import Case, Catalog, Document, Requirement, Row

_SHORT_RANGE = re.compile(r"(.*\D)(\d{1,4})-(\d{1,4})")
_MAX_SUGGESTIONS = 50


def assemble(documents: list[Document], designs: dict[str, list[str]], project: Project) -> Catalog:
    documents = sorted(documents, key=lambda document: natural_key(document.info.path))
    joining = _Joining(documents, designs)
    requirements, cases = joining.requirements.items, joining.cases.items
    assign_keys([*requirements, *cases])
    joining.write_keys()
    findings = [*(f for document in documents for f in document.findings), *joining.findings]
    findings += _cycles(requirements)
    findings += _defer(requirements, project)
    return Catalog(
        specs=[document.info for document in documents if not document.is_empty],
        requirements=sorted(requirements, key=lambda r: (natural_key(r.source.path), natural_key(r.id))),
        cases=sorted(cases, key=lambda c: (natural_key(c.source.path), natural_key(c.id))),
        findings=in_order(findings),
        passed_over=[document.info.path for document in documents if document.is_empty],
    )


class _Joining:
    def __init__(self, documents: list[Document], designs: dict[str, list[str]]) -> None:
        self.findings: list[Finding] = []
        self.requirements = settle(documents, designs)
        self.cases: Index[Case] = Index(designs)
        self._designs = designs
        self._families = {family(requirement.id) for requirement in self.requirements.items}
        self._defining_paths = {requirement.source.path for requirement in self.requirements.items}
        self._local_series = {
            (dirname(r.source.path), family(r.id)) for r in self.requirements.items if not names_area(r.id)
        }
        self._cases_of: dict[int, list[Case]] = defaultdict(list)
        self._rows_of: dict[int, list[Row]] = defaultdict(list)
        for document in documents:
            for case in document.cases:
                self.cases.add(case)
        for document in documents:
            for row in document.rows:
                self._join(row)
            self._report_if_lone_matrix(document)
        for requirement in self.requirements.items:
            self._take_status(requirement)

    def _report(self, code: Code, message: str, source: Source, *subjects: str) -> None:
        self.findings.append(code.finding(message.strip(), source, *subjects))

    def _report_if_lone_matrix(self, document: Document) -> None:
        """A register that lost its text column would otherwise leave the catalog unseen."""
        names = [row.requirement for row in document.rows]
        if (
            names
            and self._families.isdisjoint(map(family, names))
            and not any(map(self.requirements.anywhere, names))
        ):
            listed = first_few(dict.fromkeys(names))
            message = f"It lists {listed} without text, and no spec defines them. Add their text."
            self._report(Code.EMPTY_SPEC, message, document.rows[0].source)

    def _hint(self, name: str, known: list[str]) -> str:
        return did_you_mean(name, known) if len(self.findings) < _MAX_SUGGESTIONS else ""

    def _join(self, row: Row) -> None:
        path = row.source.path
        names = _expand(row.requirement, self.requirements.names)
        for name in names or [row.requirement]:
            found = self.requirements.nearest(name, path)
            folder = dirname(path)
            if (folder, family(name)) in self._local_series and not self.requirements.in_or_behind(
                name, path
            ):
                # This feature has FRs of its own, so another feature's FR-9 is not meant.
                found = [item for item in found if dirname(item.source.path) == folder or item is row.summary]
            found = [item for item in found if item is row.summary] or found
            if len(found) == 1:
                self._link(found[0], row)
            elif found:
                places = ", ".join(f"{item.id} ({item.source})" for item in found)
                message = f"{name} could be any of {places}. Name the design doc in Document Control."
                self._report(Code.AMBIGUOUS_ID, message, row.source, name)
            elif family(name) in self._families and (row.cases or row.named_tests):
                hint = self._hint(name, self.requirements.names()) or "Define it, or remove the link."
                self._report(Code.UNKNOWN_ID, f"No spec defines {name}. {hint}", row.source, name)

    def _link(self, requirement: Requirement, row: Row) -> None:
        path = row.source.path
        designs = self._designs.get(path)
        if designs and requirement is row.summary:
            message = f"{requirement.id} is not in {' or '.join(designs)}. Add it there, or remove this row."
            self._report(Code.MISSING_IN_DESIGN, message, row.source, requirement.id)
        self._rows_of[id(requirement)].append(row)
        requirement.named_tests += [n for n in row.named_tests if n not in requirement.named_tests]
        for written in row.cases:
            for case in self._cases(written, row):
                self._cases_of[id(requirement)].append(case)
                if not case.defined:
                    message = f"No section describes {case.id}. Add one, or correct the ID."
                    self._report(Code.UNDEFINED_CASE, message, row.source, requirement.id, case.id)

    def _cases(self, written: str, row: Row) -> list[Case]:
        path = row.source.path
        names = _expand(written, self.cases.names)
        short = _SHORT_RANGE.fullmatch(written)
        if short and not self.cases.anywhere(written) and self.cases.anywhere(short[1] + short[2]):
            names = [f"{short[1]}{n:0{len(short[2])}}" for n in range(int(short[2]), int(short[3]) + 1)]
        cases: list[Case] = []
        for name in names or [written]:
            found = self.cases.nearest(name, path)
            is_own = bool(self.cases.in_or_behind(name, path))
            # Another feature's TC-01 is not this one's, and its tests prove nothing here.
            if not is_own and not names_area(name):
                found = [
                    case for case in found if case.defined and case.source.path not in self._defining_paths
                ]
            if not found and ("*" not in written or name == written):
                found = [Case(name, "", row.source, defined=False)]
                self.cases.add(found[0])
            cases += found
        return cases

    def _take_status(self, requirement: Requirement) -> None:
        rows = self._rows_of[id(requirement)]
        plans_tests = any((row.cases or row.named_tests) and row.status == "active" for row in rows)
        for row in rows:
            # A row without text may be about one of its tests, and so cannot withdraw the requirement.
            speaks_for_it = not plans_tests and (row.summary or row.status == "deferred")
            if requirement.status == "active" and (row.summary is requirement or speaks_for_it):
                requirement.status, requirement.status_reason = row.status, row.status_reason

    def write_keys(self) -> None:
        listed = set()
        for requirement in self.requirements.items:
            cases = self._cases_of[id(requirement)]
            requirement.cases = sorted({case.key for case in cases}, key=natural_key)
            listed.update(requirement.cases)
            parents = [key for name in requirement.parents for key in self._parent_keys(name, requirement)]
            requirement.parents = sorted(set(parents), key=natural_key)
        for case in self.cases.items:
            if case.key not in listed:
                message = f"No requirement lists {case.id}. Add it to the traceability table, or remove it."
                self._report(Code.ORPHAN_CASE, message, case.source, case.key)

    def _parent_keys(self, name: str, child: Requirement) -> list[str]:
        found = self.requirements.nearest(name, child.source.path)
        if len(found) == 1:
            return [found[0].key]
        if found:
            places = ", ".join(f"{item.key} ({item.source})" for item in found)
            message = f"The parent of {child.id} could be any of {places}. Give those different IDs."
            self._report(Code.AMBIGUOUS_ID, message, child.source, child.key)
        else:
            message = f"No spec defines {name}, the parent of {child.id}. Add its spec, or correct the ID."
            self._report(Code.UNKNOWN_PARENT, message, child.source, child.key)
        return [name]


def _expand(written: str, known: Callable[[], list[str]]) -> list[str]:
    return [name for name in known() if fnmatchcase(name, written)] if written.endswith("*") else [written]


def _cycles(requirements: list[Requirement]) -> list[Finding]:
    by_key = {requirement.key: requirement for requirement in requirements}
    graph = {r.key: [p for p in r.parents if p in by_key] for r in requirements if r.parents}
    findings = []
    while True:
        try:
            TopologicalSorter(graph).prepare()
        except CycleError as error:
            cycle = error.args[1][::-1]
            message = f"These are each other's parents: {' → '.join(cycle)}. Remove one of the links."
            findings.append(Code.PARENT_CYCLE.finding(message, by_key[cycle[0]].source, *cycle[:-1]))
            for key in cycle:
                graph.pop(key, None)
        else:
            return findings


def _defer(requirements: list[Requirement], project: Project) -> list[Finding]:
    findings = []
    for pattern, reason in project.config.deferred.items():
        matched = [r for r in requirements if r.matches(pattern)]
        for requirement in matched:
            if requirement.status == "active":
                requirement.status, requirement.status_reason = "deferred", reason or "by the configuration"
        if not matched and project.config_file:
            source = project.source_of("deferred")
            message = f"deferred names {pattern}, which matches no requirement. Correct or remove it."
            findings.append(Code.UNUSED_SETTING.finding(message, source, pattern))
    return findings
