"""Account for all that the search for specs came upon, and add what is amiss to the catalog."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from pytest_codegenie._util.files import relative
from pytest_codegenie.errors import UnreadableError
from pytest_codegenie.findings import Code, in_order
from pytest_codegenie.specs import discovery, incidental
from pytest_codegenie.specs.accounting.audit import Audit
from pytest_codegenie.specs.accounting.model import Decision, Rule
from pytest_codegenie.specs.model import Catalog, SpecFile
from pytest_codegenie.specs.places import placed, with_places

if TYPE_CHECKING:
    from pytest_codegenie.specs.loading import DocumentLoader

_OTHER_DOCUMENTS = (".odt", ".ods")
_LARGE_FILE_BYTES = 2**18
# An office file starts with "PK", and its words are compressed.
_REQUIREMENT_SIGN = re.compile(rb"\APK|REQ|[Rr]equirement|FR-|shall|SHALL|MUST")


def account_for(catalog: Catalog, loader: DocumentLoader, not_searched: Sequence[str]) -> list[Decision]:
    """Return the decisions about what the loader did not use, and add their findings to the catalog.

    `not_searched` are the places that would have been read, had the usual folders defined nothing.
    """
    audit = Audit(catalog, loader.project, loader.cache)
    for file in loader.to_search:
        if file.name in loader.notes:
            audit.check_note(file)
        else:
            audit.check_read_file(file)
    for file in loader.incidental:
        if not loader.has_read(file.path):
            _check_incidental(file, Rule.INCIDENTAL, loader, audit)
    for path, (rule, is_among_specs) in loader.left_out.items():
        if loader.has_read(path) or path in loader.skipped:
            continue
        if rule is Rule.NO_READER:
            audit.check_unknown_type(loader.spec_file(path), is_among_specs)
        elif rule is Rule.WORKING_PAPER and os.path.isfile(path):
            audit.check_working_paper(loader.spec_file(path))
        else:
            audit.set_aside(relative(path, loader.project.root), rule)
    if not_searched:
        _check_not_searched(not_searched, loader, audit)

    findings = with_places(audit.findings(), loader.documents.values())
    if findings:
        # `unread-id` says more about such a row than `missing-id` does.
        unread = {finding.source for finding in findings if finding.code == Code.UNREAD_ID}
        for finding in catalog.findings:
            if finding.code != Code.MISSING_ID or finding.source not in unread:
                findings.append(finding)
        catalog.findings = in_order(findings)
    if not any(document.places for document in loader.documents.values()):
        return audit.decisions
    return [replace(item, source=placed(item.source, loader.documents)) for item in audit.decisions]


def _check_incidental(file: SpecFile, rule: Rule, loader: DocumentLoader, audit: Audit) -> None:
    """Warn of a file that `docs/` may merely hold, if it shows requirements, or is named so and damaged."""
    unread = []
    if incidental.may_hold_requirements(file):
        unread = [item for item in audit.unread_ids_in(file) if file.ids.is_requirement(item.name)]
    cause = ""
    if unread or incidental.is_named_for_requirements(file.name):
        try:
            loader.try_reading(file)
        except UnreadableError as error:
            cause = error.message
    if unread or cause:
        audit.report(file, rule, unread, "warning", cause)
    else:
        audit.set_aside(file.name, rule)


def _check_not_searched(patterns: Sequence[str], loader: DocumentLoader, audit: Audit) -> None:
    """Report the documents in these places that define requirements which the catalog lacks."""
    project = loader.project
    found = discovery.find_files(project, patterns, project.root, loader.suffixes + _OTHER_DOCUMENTS)
    real_root = project.root.resolve()
    for path in found.files:
        if path in loader.skipped or loader.has_read(path) or not path.resolve().is_relative_to(real_root):
            continue
        file = loader.spec_file(path)
        if incidental.is_incidental(file.name):
            _check_incidental(file, Rule.NOT_SEARCHED, loader, audit)
            continue
        unread = []
        if _may_hold_requirements(file):
            unread = audit.unread_ids_in(file)
        defined = _plainly_defined(file, loader) if unread else set()
        likely = [decision for decision in unread if file.ids.is_requirement(decision.name)]
        certain = [decision for decision in unread if decision.name in defined]
        if certain:
            audit.report(file, Rule.NOT_SEARCHED, certain, "error")
        elif likely:
            audit.report(file, Rule.NOT_SEARCHED, likely, "warning")
        else:
            audit.set_aside(file.name, Rule.NOT_SEARCHED)


def _may_hold_requirements(file: SpecFile) -> bool:
    """Return False for a large file that never says "requirement". Searching it would take seconds."""
    try:
        return len(file.data) < _LARGE_FILE_BYTES or _REQUIREMENT_SIGN.search(file.data) is not None
    except UnreadableError:
        return False


def _plainly_defined(file: SpecFile, loader: DocumentLoader) -> set[str]:
    """Return the IDs that a reader finds in the file, where the ID or the text says "requirement"."""
    from pytest_codegenie.specs.rules.vocabulary import OBLIGATION

    try:
        document = loader.try_reading(file).document
    except UnreadableError:
        return set()
    summaries = [row.summary for row in document.rows if row.summary and row.status == "active"]
    names = set()
    for requirement in [*document.requirements, *summaries]:
        is_plain = file.ids.is_requirement(requirement.id) or OBLIGATION.search(requirement.text)
        if is_plain and requirement.status == "active":
            names.update([requirement.id, *requirement.aliases])
    return names
