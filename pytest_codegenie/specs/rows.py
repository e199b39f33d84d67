"""Apply the traceability rows: link each requirement to its cases and named tests, and take its status."""

from __future__ import annotations

import re
from collections import defaultdict
from functools import cached_property
from posixpath import dirname

from pytest_codegenie._util.words import Suggester, first_few
from pytest_codegenie.errors import UnreadableError
from pytest_codegenie.findings import Code, Finding, Source
from pytest_codegenie.specs.classifying import take_attributes
from pytest_codegenie.specs.ids import family, is_same_area, names_area
from pytest_codegenie.specs.index import Designs, ItemIndex
from pytest_codegenie.specs.model import Case, Document, Requirement, Row
from pytest_codegenie.specs.ranges import RangeBudget, expand_range
from pytest_codegenie.specs.reading import unreadable_finding

# `TC-01-05` may mean `TC-01` to `TC-05`. The groups are the prefix, the first number and the last.
_SHORT_RANGE = re.compile(r"(.*\D)(\d{1,4})-(\d{1,4})")


class RowLinker:
    """Resolves the IDs in rows. It adds a case that is listed but not described to `cases`."""

    def __init__(
        self,
        requirements: ItemIndex[Requirement],
        cases: ItemIndex[Case],
        designs: Designs,
        ranges: RangeBudget,
    ) -> None:
        self.findings: list[Finding] = []
        self._requirements = requirements
        self._cases = cases
        self._designs = designs
        self._ranges = ranges
        self._families = {family(requirement.id) for requirement in requirements.items}
        self._defining_paths = {requirement.source.path for requirement in requirements.items}
        #: Each folder and family whose numbers start again in every feature, as `FR-001` does.
        self._local_series = {
            (dirname(requirement.source.path), family(requirement.id))
            for requirement in requirements.items
            if not names_area(requirement.id)
        }
        # Both go by the requirement's identity, since keys are not assigned yet.
        self._cases_of: dict[int, list[Case]] = defaultdict(list)
        self._rows_of: dict[int, list[Row]] = defaultdict(list)

    def apply(self, documents: list[Document]) -> None:
        """Apply the rows of all documents to the requirements that they name."""
        for document in documents:
            self._ranges.start_file()
            try:
                for row in document.rows:
                    self._apply_row(row)
            except UnreadableError as error:
                self.findings.append(unreadable_finding(document.info.path, error))
            self._report_if_nothing_is_defined(document)
            for attributes in document.attribute_rows:
                found = self._find_requirements(attributes.requirement, Row("", attributes.source))
                if len(found) == 1:
                    take_attributes(found[0], attributes)
        for requirement in self._requirements.items:
            self._take_status(requirement)

    def cases_of(self, requirement: Requirement) -> list[Case]:
        """Return the cases that rows list for the requirement."""
        return self._cases_of[id(requirement)]

    def _report(self, code: Code, message: str, source: Source, *subjects: str) -> None:
        self.findings.append(code.finding(message, source, *subjects))

    def _report_if_nothing_is_defined(self, document: Document) -> None:
        """Report a table of IDs that have no text anywhere.

        A register that lost its text column would otherwise leave the catalog unseen.
        """
        names = [row.requirement for row in document.rows]
        if not names or any(family(name) in self._families for name in names):
            return
        if any(self._requirements.anywhere(name) for name in names):
            return
        listed = first_few(dict.fromkeys(names))
        message = f"It lists {listed} without text, and no spec defines them. Add their text."
        self._report(Code.EMPTY_SPEC, message, document.rows[0].source)

    def _apply_row(self, row: Row) -> None:
        for name in self._expand_wildcard(row.requirement, self._requirements, row) or [row.requirement]:
            found = self._find_requirements(name, row)
            if len(found) == 1:
                self._link(found[0], row)
            elif found:
                places = ", ".join(f"{item.id} ({item.source})" for item in found)
                message = f"{name} could be any of {places}. Name the design doc in Document Control."
                self._report(Code.AMBIGUOUS_ID, message, row.source, name)
            elif family(name) in self._families and (row.cases or row.named_tests):
                self._report(Code.UNKNOWN_ID, f"No spec defines {name}. {self._hint(name)}", row.source, name)

    def _find_requirements(self, name: str, row: Row) -> list[Requirement]:
        """Return the requirements that the row could mean by this ID."""
        path = row.source.path
        found = self._requirements.nearest(name, path)
        summaries = [item for item in found if item is row.summary]
        if summaries:
            return summaries
        folder = dirname(path)
        if (folder, family(name)) in self._local_series and not self._requirements.own(name, path):
            # This feature has FRs of its own, so another feature's FR-9 is not meant.
            return [item for item in found if dirname(item.source.path) == folder]
        return found

    def _hint(self, unknown: str) -> str:
        return self._suggester.did_you_mean(unknown, is_same_area) or "Define it, or remove the link."

    @cached_property
    def _suggester(self) -> Suggester:
        return Suggester(self._requirements.names())

    def _link(self, requirement: Requirement, row: Row) -> None:
        designs = self._designs.get(row.source.path)
        if designs and requirement is row.summary:
            message = f"{requirement.id} is not in {' or '.join(designs)}. Add it there, or remove this row."
            self._report(Code.MISSING_IN_DESIGN, message, row.source, requirement.id)
        self._rows_of[id(requirement)].append(row)
        requirement.named_tests += [name for name in row.named_tests if name not in requirement.named_tests]
        for written in row.cases:
            for case in self._cases_named(written, row):
                self._cases_of[id(requirement)].append(case)
                if not case.defined:
                    message = f"No section describes {case.id}. Add one, or correct the ID."
                    self._report(Code.UNDEFINED_CASE, message, row.source, requirement.id, case.id)

    def _cases_named(self, written: str, row: Row) -> list[Case]:
        """Return the cases of an ID, wildcard or short range. An ID that names none gives a new case."""
        names = self._expand_short_range(written, row)
        if names is None:
            names = self._expand_wildcard(written, self._cases, row)
        cases: list[Case] = []
        for name in names or [written]:
            found = self._find_cases(name, row.source.path)
            is_wildcard_match = "*" in written and name != written
            if not found and not is_wildcard_match:
                undescribed = Case(name, "", row.source, defined=False)
                self._cases.add(undescribed)
                found = [undescribed]
            cases += found
        return cases

    def _expand_short_range(self, written: str, row: Row) -> list[str] | None:
        """Return the IDs of a range such as `TC-01-05`, or None if it is not one."""
        match = _SHORT_RANGE.fullmatch(written)
        if not match:
            return None
        prefix, first, last = match.groups()
        if self._cases.anywhere(written) or not self._cases.anywhere(prefix + first):
            return None
        return expand_range(prefix, first, last, row.source.line, self._ranges)

    def _expand_wildcard(
        self, written: str, index: ItemIndex[Requirement] | ItemIndex[Case], row: Row
    ) -> list[str]:
        """Return the known names that fit an ID which ends in `*`. Any other ID stands for itself."""
        if not written.endswith("*"):
            return [written]
        names = [name for name in index.names() if name.startswith(written[:-1])]
        self._ranges.spend(len(names), row.source.line)
        return names

    def _find_cases(self, name: str, path: str) -> list[Case]:
        """Return the cases that the document at `path` could mean by this ID."""
        found = self._cases.nearest(name, path)
        if self._cases.own(name, path) or names_area(name):
            return found
        # Another feature's TC-01 is not this one's, and its tests verify nothing here.
        return [case for case in found if case.defined and case.source.path not in self._defining_paths]

    def _take_status(self, requirement: Requirement) -> None:
        """Defer or withdraw an active requirement, if a row that speaks for all of it says so."""
        rows = self._rows_of[id(requirement)]
        plans_tests = any((row.cases or row.named_tests) and row.status == "active" for row in rows)
        for row in rows:
            # A row that names tests, or has no text, may be about a test. It cannot withdraw the requirement.
            may_withdraw = row.summary and not (row.cases or row.named_tests)
            speaks_for_it = not plans_tests and (may_withdraw or row.status == "deferred")
            if requirement.status == "active" and (row.summary is requirement or speaks_for_it):
                requirement.status = row.status
                requirement.status_reason = row.status_reason
