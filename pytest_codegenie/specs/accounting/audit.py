"""Decide about each file that a search came upon, and about the IDs in it."""

from __future__ import annotations

from dataclasses import replace
from fnmatch import fnmatchcase
from functools import cached_property
from typing import TYPE_CHECKING

from pytest_codegenie._util.cache import Cache, fingerprint_of
from pytest_codegenie._util.words import first_few
from pytest_codegenie.config import Project
from pytest_codegenie.errors import UnreadableError
from pytest_codegenie.findings import Code, Finding, Severity, Source
from pytest_codegenie.specs.accounting.model import Decision, Opening, Rule
from pytest_codegenie.specs.model import Catalog, SpecFile, is_decoded
from pytest_codegenie.specs.reading import LFS_POINTER, is_lfs_pointer, unreadable_finding

if TYPE_CHECKING:
    from pytest_codegenie.specs.accounting.id_decisions import IdAccountant

# Why a file is not read, and what to do about it.
_MESSAGES = {
    Rule.NO_READER: ("No reader knows this type of file.", "Save it as Markdown or CSV"),
    Rule.WORKING_PAPER: (
        "Plans and notes beside a spec.md are not read.",
        "Name this file in the specs setting",
    ),
    Rule.NOTE: ("A note beside a spec.md defines nothing.", "Name this file in the specs setting"),
    Rule.INCIDENTAL: ("This file is not read as a spec.", "Name all your specs in the specs setting"),
    Rule.NOT_SEARCHED: (
        "This file is not read, since the usual spec folders define requirements.",
        "Name all your specs in the specs setting",
    ),
}


class Audit:
    """Collects the decisions about one catalog's files. Its rules are imported on first use."""

    def __init__(self, catalog: Catalog, project: Project, cache: Cache | None) -> None:
        self.decisions: list[Decision] = []
        self._catalog = catalog
        self._project = project
        self._cache = cache
        self._defined = {(item.source.path, item.source.line, item.id) for item in catalog.items}
        self._lines_with_errors = {item.source for item in catalog.findings if item.severity == "error"}

    @cached_property
    def _accountant(self) -> IdAccountant:
        from pytest_codegenie.specs.accounting.id_decisions import IdAccountant

        return IdAccountant(self._catalog)

    def set_aside(self, name: str, rule: Rule) -> None:
        """Record that a file or folder is not read, and need not be."""
        self.decisions.append(Decision("file", name, Source(name, 1), "set aside", rule))

    def check_read_file(self, file: SpecFile) -> None:
        """Account for the IDs in a file that the readers were given."""
        for decision in self._decide_ids(file, self._openings_of(file)):
            # The readers have said what is wrong with that line.
            if decision.finding and decision.source in self._lines_with_errors:
                decision = replace(decision, finding=None)
            self.decisions.append(decision)

    def check_working_paper(self, file: SpecFile) -> None:
        """Set a spec-kit paper aside, unless it demands something that no spec defines."""
        unread = self.unread_ids_in(file, is_plan=True)
        if unread:
            self.report(file, Rule.WORKING_PAPER, unread, "error")
        else:
            self.set_aside(file.name, Rule.WORKING_PAPER)

    def check_note(self, file: SpecFile) -> None:
        """Set a note aside, with a warning if it demands something that no spec defines."""
        unread = self.unread_ids_in(file, is_plan=True)
        if unread:
            self.report(file, Rule.NOTE, unread, "warning")
        else:
            self.set_aside(file.name, Rule.NOTE)

    def check_unknown_type(self, file: SpecFile, is_among_specs: bool) -> None:
        """Report a file that no reader knows. Outside a spec folder, text that shows no ID is set aside."""
        from pytest_codegenie.specs.accounting import file_kinds

        if file_kinds.is_no_document(file.name):
            self.set_aside(file.name, Rule.NO_DOCUMENT)
            return
        openings = self._openings_of(file)
        is_searched = openings is not None
        unread = self._unread_among(self._decide_ids(file, openings))
        if is_searched and is_lfs_pointer(file):
            finding = unreadable_finding(file.name, UnreadableError(LFS_POINTER))
            self.decisions.append(
                Decision("file", file.name, finding.source, "reported", Rule.UNREADABLE, "", finding)
            )
        elif unread:
            self.report(file, Rule.NO_READER, unread, "error")
        elif is_searched and file_kinds.is_our_output(file):
            self.set_aside(file.name, Rule.OUR_REPORT)
        elif is_searched and (not is_among_specs or file.name.endswith((".toml", ".xml"))):
            self.set_aside(file.name, Rule.NOTHING_DEFINED)
        else:
            self.report(file, Rule.NO_READER, [], "warning")

    def unread_ids_in(self, file: SpecFile, is_plan: bool = False) -> list[Decision]:
        """Return the IDs in an unread file that no spec defines, or that ask for something else there."""
        return self._unread_among(self._decide_ids(file, self._openings_of(file), is_plan))

    def _unread_among(self, decisions: list[Decision]) -> list[Decision]:
        """Return the decisions that are errors, and record those that report nothing."""
        unread = []
        for decision in decisions:
            if decision.finding is None:
                self.decisions.append(decision)
            elif decision.finding.severity == "error":
                unread.append(decision)
        return unread

    def report(
        self, file: SpecFile, rule: Rule, unread: list[Decision], severity: Severity, cause: str = ""
    ) -> None:
        """Report a file that is not read, with the IDs that it shows and any `cause` that a reader gave."""
        problem, advice = _MESSAGES[rule]
        names = list(dict.fromkeys(decision.name for decision in unread))
        source = Source(file.name, 1)
        if unread:
            problem += f" It shows {first_few(names)}, which no spec defines in those words."
            # An office file is an archive, and has no lines.
            if file.data.startswith(b"PK"):
                unread = [replace(decision, source=source) for decision in unread]
            source = unread[0].source
        message = f"{problem} {advice}, or add it to exclude. {cause}".strip()
        finding = Finding(Code.UNREAD_FILE.value, severity, message, source, tuple(names))
        self.decisions.append(Decision("file", file.name, source, "reported", rule, finding=finding))
        self.decisions += [replace(decision, rule=rule, finding=None) for decision in unread]

    def findings(self) -> list[Finding]:
        """Return what was reported, and each entry of `ignore_ids` that matches nothing."""
        findings = [decision.finding for decision in self.decisions if decision.finding]
        left_out = {decision.name for decision in self.decisions if decision.rule is Rule.SETTING}
        for glob in self._project.config.ignore_ids:
            if self._project.config_file and not any(fnmatchcase(name, glob) for name in left_out):
                message = f"ignore_ids names {glob}, which matches no unread ID. Correct or remove it."
                source = self._project.source_of("ignore_ids")
                findings.append(Code.UNUSED_SETTING.finding(message, source, glob))
        return findings

    def _decide_ids(
        self, file: SpecFile, openings: list[Opening] | None, is_plan: bool = False
    ) -> list[Decision]:
        """Return a decision for each opening in the file that is not the very definition of its ID."""
        openings = openings or []
        if all((file.name, opening.line, opening.id) in self._defined for opening in openings):
            return []
        return list(self._accountant.decide(file, openings, is_plan))

    def _openings_of(self, file: SpecFile) -> list[Opening] | None:
        """Return the file's openings, or None if its text cannot be seen."""
        try:
            fingerprint = fingerprint_of(file.data)
        except UnreadableError:
            return None
        key = f"{file.name} openings"
        # In a list, since None is an answer too.
        answer: list[list[Opening] | None] | None = None
        if self._cache:
            answer = self._cache.get(key, fingerprint)
        if answer is None:
            answer = [_search(file)]
            if self._cache:
                self._cache.put(key, fingerprint, answer)
        return answer[0]


def _search(file: SpecFile) -> list[Opening] | None:
    from pytest_codegenie.specs.accounting.file_kinds import is_our_output, visible_text
    from pytest_codegenie.specs.accounting.gherkin import feature_openings
    from pytest_codegenie.specs.accounting.openings import find_openings

    suffix = file.path.suffix.lower()
    if is_lfs_pointer(file):
        return []
    text = file.text if is_decoded(file) else visible_text(file.data, suffix)
    if text is None:
        return None
    if is_our_output(file):
        return []
    if suffix == ".feature":
        return feature_openings(text, file)
    return find_openings(text, suffix, file.ids)
