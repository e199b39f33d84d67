"""Find the candidates: the blocks and rows that start with an ID, and so may define it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise, zip_longest

from pytest_codegenie.specs.ids import IdRules, is_case_id
from pytest_codegenie.specs.model import SpecFile
from pytest_codegenie.specs.rules.blocks.field_tables import entries_of_form, entry_of_plain_table
from pytest_codegenie.specs.rules.blocks.model import Block
from pytest_codegenie.specs.rules.blocks.sections import Section, SectionByBlock
from pytest_codegenie.specs.rules.entries import SpecEntry
from pytest_codegenie.specs.rules.leading_id import CHECKBOX, LeadingId, parse_leading_id
from pytest_codegenie.specs.rules.references import find_references, names_only_tests
from pytest_codegenie.specs.rules.status import status_of_text
from pytest_codegenie.specs.rules.styled_text import (
    END_BOLD,
    STRIKE,
    WRAP,
    plain,
    split_lines,
    without_struck,
)
from pytest_codegenie.specs.rules.tables.columns import Columns
from pytest_codegenie.specs.rules.tables.table import SpecTable, read_table
from pytest_codegenie.specs.rules.vocabulary import OBLIGATION

# "ID:" or "Requirement ID:"
_ID_LABEL = re.compile(r"(?i)(?:req(?:uirement)? )?id\s?[:：]\s?`?")
_ANY_ID_LABEL = re.compile(
    r"(?i)(?:(?:req(?:uirement)?\.?|use[ -]?case|(?:user )?story) ?)?(?:id|identifier)\s?[:：]\s?"
)
# "Login (FR-1)"
_TITLE_THEN_ID = re.compile(r"(?P<title>.{1,200}?)\s[(\[]`?(?P<id>[^\s()\[\]`]{2,80})`?[)\]]")


@dataclass(eq=False)
class Candidate:
    """An entry that may turn out to be a mention, with the surroundings that decide it."""

    entry: SpecEntry
    block: Block
    section: Section
    #: How the ID is written, unless it is in a table.
    leading: LeadingId | None = None
    #: The columns of its table, if it is a row.
    columns: Columns | None = None
    #: A dialect, or the name of the file, has settled that it is a definition.
    is_certain: bool = False
    #: A label such as "Requirement ID" stands before its ID.
    is_labelled: bool = False
    #: The blocks after its own that its text is made of.
    body: list[Block] = field(default_factory=list)

    @property
    def has_requirement_text(self) -> bool:
        """Whether it defines or summarises a requirement, and is not just a link or a case."""
        return self.entry.kind in ("definition", "summary")

    @property
    def own_words(self) -> str:
        """The styled text in its own block or row."""
        if self.leading:
            return self.leading.rest
        return self.entry.text


def find_candidates(
    blocks: list[Block], sections: SectionByBlock, file: SpecFile
) -> tuple[list[Candidate], dict[Block, SpecTable]]:
    """Return the candidates in the order of their lines, and the tables that were read on the way."""
    id_rules = file.ids
    candidates = []
    for block, below in zip_longest(blocks, blocks[1:]):
        if not block.declared and (block.kind == "heading" or block.is_prose):
            leading = parse_leading_id(block.text, id_rules)
            if leading and leading.struck and below and _is_reworded(leading, block, below, id_rules):
                leading = replace(leading, struck=False, separated=True, rest="")
            if leading and _may_define(leading, block, sections[block], id_rules):
                candidates.append(new_candidate(leading, block, sections[block], id_rules))
    in_prose = {candidate.entry.id for candidate in candidates}
    tables: dict[Block, SpecTable] = {}
    for block in blocks:
        if block.kind == "table":
            candidates += _candidates_in_table(block, sections[block], file, in_prose, tables)
    candidates += list(_headings_with_id_elsewhere(blocks, sections, candidates, id_rules))
    candidates += list(_paragraphs_with_id_label(blocks, sections, candidates, id_rules))
    candidates.sort(key=lambda candidate: candidate.entry.line)
    return candidates, tables


def _is_reworded(leading: LeadingId, block: Block, below: Block, id_rules: IdRules) -> bool:
    """Return whether only the text is struck out, and the next paragraph demands something in its place."""
    if (
        block.kind != "paragraph"
        or below.kind != "paragraph"
        or STRIKE in block.text.partition(leading.id)[0]
    ):
        return False
    return bool(
        OBLIGATION.search(plain(without_struck(below.text))) and not parse_leading_id(below.text, id_rules)
    )


def _candidates_in_table(
    block: Block, section: Section, file: SpecFile, in_prose: set[str], tables: dict[Block, SpecTable]
) -> list[Candidate]:
    """Return the candidates of a table of fields, or else of its rows. Then it is added to `tables`."""
    entry = entry_of_plain_table(block, file.ids)
    if entry:
        return [Candidate(entry, block, section)]
    entries = entries_of_form(block, file.ids)
    # Under a heading with the same ID, the fields are that heading's text.
    if entries and entries[0].id not in in_prose:
        return [Candidate(entry, block, section, is_labelled=True) for entry in entries]
    is_announced = section.announces_requirements(file.path.stem)
    table = tables[block] = read_table(block.rows, file.ids, is_announced=is_announced)
    return [Candidate(entry, block, section, columns=table.columns) for entry in table.entries]


def _paragraphs_with_id_label(
    blocks: list[Block], sections: SectionByBlock, found: list[Candidate], id_rules: IdRules
) -> Iterator[Candidate]:
    """Yield the paragraphs that start "ID: FR-1", unless something else defines that ID."""
    defined_ids = {candidate.entry.id for candidate in found if candidate.has_requirement_text}
    for above, block in pairwise([Block("divider", 0), *blocks]):
        leading = _labelled_id(block.text, id_rules) if block.is_prose else None
        is_field_of_heading = above.kind == "heading" and above.text.startswith("Requirement:")
        if leading and leading.id not in defined_ids and not is_field_of_heading:
            candidate = new_candidate(leading, block, sections[block], id_rules)
            candidate.is_labelled = True
            yield candidate


def add_declared(
    candidates: list[Candidate], blocks: list[Block], sections: SectionByBlock
) -> list[Candidate]:
    """Return the candidates, with one for each entry that the format declares. Those replace their rivals."""
    declared = []
    for block in blocks:
        if block.declared:
            leading = LeadingId(block.declared.id)
            declared.append(Candidate(block.declared, block, sections[block], leading, is_certain=True))
    identifiers = {candidate.entry.id for candidate in declared}
    for candidate in candidates:
        if candidate.entry.id in identifiers and candidate.entry.kind != "case":
            candidate.entry.kind = "link"
    return candidates + declared


def new_candidate(leading: LeadingId, block: Block, section: Section, id_rules: IdRules) -> Candidate:
    """Return the candidate for a heading, paragraph or item. Its text is filled in later."""
    words = plain(leading.rest)
    entry = SpecEntry(leading.id, block.line, form=_form(leading, block))
    entry.title = words if block.kind == "heading" else leading.title
    if leading.struck:
        entry.update_status("withdrawn", "struck out")
    entry.update_status(*status_of_text(entry.title, is_title=True))
    entry.update_status(*status_of_text(words))

    if block.kind == "heading":
        # "TEST-1: Sign in (FR-1)" covers FR-1.
        if is_case_id(leading.id) and words.endswith(")"):
            named = find_references(words[words.rfind("(") :], id_rules, block.line).ids
            entry.covers += filter(id_rules.is_requirement, named)
    elif not is_case_id(leading.id) and names_only_tests(words, id_rules):
        entry.kind = "link"
        entry.add_tests(words, id_rules, may_be_prose=True)
    return Candidate(entry, block, section, leading)


def _form(leading: LeadingId, block: Block) -> tuple[object, ...]:
    """Return how the definition is written, as a value for `SpecEntry.form`."""
    if block.kind == "heading":
        return "heading", block.level
    has_checkbox = CHECKBOX.match(block.text) is not None
    is_subheading = block.kind == "paragraph" and bool(leading.title) and block.text.endswith(END_BOLD)
    return block.kind, leading.emphasised, has_checkbox, is_subheading


def _may_define(leading: LeadingId, block: Block, section: Section, id_rules: IdRules) -> bool:
    """Return whether a block that starts with an ID is written like a definition."""
    if block.kind == "heading" or leading.reads_as_definition:
        return True
    if leading.is_announced:
        return True
    if leading.is_only_link or not id_rules.is_requirement(leading.id):
        return False
    if block.kind == "paragraph":
        # A line with the ID alone heads its text, where there is no bold to say so.
        return not plain(split_lines(leading.rest)[0])
    return section.lists_requirements and not leading.is_subject_of_sentence


def _labelled_id(styled: str, id_rules: IdRules) -> LeadingId | None:
    """Return the ID of a paragraph that starts "ID: FR-1", which the fields of its requirement follow."""
    first, *others = split_lines(styled)
    words = plain(first)
    label = _ANY_ID_LABEL.match(words)
    leading = label and parse_leading_id(words[label.end() :], id_rules)
    if not leading:
        return None
    return replace(
        leading, rest=WRAP.join([leading.rest, *others]).strip(WRAP), emphasised=True, separated=True
    )


def _headings_with_id_elsewhere(
    blocks: list[Block], sections: SectionByBlock, found: list[Candidate], id_rules: IdRules
) -> Iterator[Candidate]:
    """Yield the headings with an `ID:` line under them or, among requirements, an ID in brackets last."""
    taken_blocks = {candidate.block for candidate in found}
    defined_ids = {candidate.entry.id for candidate in found if candidate.entry.kind == "definition"}
    for block, below in zip_longest(blocks, blocks[1:]):
        if block.kind != "heading" or block in taken_blocks:
            continue
        title = plain(block.text)
        line_below = ""
        if below and below.is_prose:
            line_below = plain(split_lines(below.text)[0])

        identifier = None
        label = _ID_LABEL.match(line_below) or _ANY_ID_LABEL.match(line_below)
        if label:
            identifier = id_rules.opening(line_below[label.end() :])
        elif sections[block].lists_requirements:
            title, identifier = _split_closing_id(title, id_rules)
            if identifier in defined_ids:
                continue
        if identifier:
            leading = LeadingId(identifier, title, separated=True)
            yield new_candidate(leading, block, sections[block], id_rules)


def _split_closing_id(heading: str, id_rules: IdRules) -> tuple[str, str | None]:
    """Return the title and the requirement ID of a heading such as "Login (FR-1)"."""
    found = _TITLE_THEN_ID.fullmatch(heading)
    if found and id_rules.accepts(found["id"]) and id_rules.is_requirement(found["id"]):
        return found["title"], found["id"]
    return heading, None
