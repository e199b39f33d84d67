"""Turn the blocks of one file into a `Document`."""

from __future__ import annotations

import re
from collections.abc import Mapping

from pytest_codegenie.specs.ids import is_criterion_id
from pytest_codegenie.specs.model import Document, SpecFile, SpecInfo
from pytest_codegenie.specs.rules.blocks.candidates import Candidate, add_declared, find_candidates
from pytest_codegenie.specs.rules.blocks.clauses import find_clauses
from pytest_codegenie.specs.rules.blocks.definition_or_mention import drop_mentions
from pytest_codegenie.specs.rules.blocks.dialects.detection import add_dialect_requirements
from pytest_codegenie.specs.rules.blocks.document_control import read_document_control, read_non_coverage
from pytest_codegenie.specs.rules.blocks.file_as_requirement import add_file_as_requirement
from pytest_codegenie.specs.rules.blocks.model import Block
from pytest_codegenie.specs.rules.blocks.run_on_paragraphs import split_run_on_paragraphs
from pytest_codegenie.specs.rules.blocks.sections import assign_sections
from pytest_codegenie.specs.rules.blocks.text_and_parents import fill_text_and_parents
from pytest_codegenie.specs.rules.document import document_from_entries
from pytest_codegenie.specs.rules.parts import keep_apart
from pytest_codegenie.specs.rules.styled_text import plain
from pytest_codegenie.specs.rules.vocabulary import PLAN_OR_FEATURE, SPEC_NAME

_PLAN_FILE_NAME = re.compile(r"(?i)tasks?|todo|task[-_]list|implementation[-_]plan|changelog|changes|history")
_PLAN_TITLE = re.compile(r"(?i)(?:tasks|task list|implementation (?:plan|tasks))(?:$|\s?[:：—–-])")
# The title of a log of risks or decisions, or of a review.
_LOG_TITLE = re.compile(
    r"(?i).*\b(?:hazard|risk|decision|issue|threat) (?:log|register|model)|ADR[- ]?\d.*"
    r"|.*\b(?:code review|(?:review|verification|validation|specification analysis) report)"
)


def document_from_blocks(
    blocks: list[Block],
    file: SpecFile,
    metadata: Mapping[str, str] | None = None,
    places: Mapping[int, str] | None = None,
) -> Document:
    """Return the requirements, cases and links in the blocks, which may be changed on the way.

    `metadata` holds the fields that the file gives for itself, such as front matter, by `header_name`.
    `places` names the lines of a file that has none of its own.
    """
    blocks = split_run_on_paragraphs(blocks, file.ids)
    sections = assign_sections(blocks)
    title = _title(blocks)
    control, design_paths = read_document_control(blocks, sections)
    info = SpecInfo(file.name, title, control, read_non_coverage(blocks, sections))

    is_plan = _is_plan_or_log(file, title)
    may_be_feature = bool(PLAN_OR_FEATURE.fullmatch(file.path.stem))
    candidates, tables = find_candidates(blocks, sections, file)
    is_named_spec = SPEC_NAME.search(f"{file.path.stem} {title}") is not None
    candidates = drop_mentions(
        candidates, file.ids, is_plan=is_plan, may_be_feature=may_be_feature, is_named_spec=is_named_spec
    )
    candidates = add_declared(candidates, blocks, sections)
    if not is_plan:
        candidates = add_dialect_requirements(candidates, blocks, sections, file)
        candidates = add_file_as_requirement(candidates, blocks, sections, file, title, metadata or {})
    candidates.sort(key=lambda candidate: candidate.entry.line)
    fill_text_and_parents(blocks, sections, candidates, file.ids)

    candidates = [candidate for candidate in candidates if not _is_bare_id(candidate)]
    keep_apart(
        {candidate.entry: candidate.section.title for candidate in candidates if _may_restart(candidate)}
    )
    document = document_from_entries([candidate.entry for candidate in candidates], info, places)
    document.clauses = find_clauses(document, candidates)
    document.design_paths = design_paths
    defining_blocks = {candidate.block for candidate in candidates if candidate.has_requirement_text}
    for block, table in tables.items():
        if block in defining_blocks:
            document.findings += table.missing_id_findings(file.name)
    return document


def _title(blocks: list[Block]) -> str:
    """Return the first top-level heading."""
    for block in blocks:
        if block.kind == "heading" and block.level == 1:
            return plain(block.text)
    return ""


def _is_plan_or_log(file: SpecFile, title: str) -> bool:
    """Return whether the document is a list of tasks, changes or risks, whose IDs are mostly mentions."""
    return bool(
        _PLAN_FILE_NAME.fullmatch(file.path.stem) or _PLAN_TITLE.match(title) or _LOG_TITLE.fullmatch(title)
    )


def _may_restart(candidate: Candidate) -> bool:
    """Return whether its ID is of a kind that each section counts for itself: a number, or a criterion's."""
    identifier = candidate.entry.id
    is_local = (identifier[0].isdigit() and not candidate.is_certain) or is_criterion_id(identifier)
    return is_local and candidate.has_requirement_text and bool(candidate.section.title)


def _is_bare_id(candidate: Candidate) -> bool:
    """Return whether this is an ID alone in a list or on a line, which is a mention.

    A heading, a row or a bold ID on a line of its own defines a requirement even without text.
    """
    entry = candidate.entry
    if candidate.is_certain or not candidate.block.is_prose or entry.text or entry.status != "active":
        return False
    is_emphasised = candidate.leading is not None and candidate.leading.emphasised
    return not (is_emphasised and candidate.block.kind == "paragraph" and entry.kind != "case")
