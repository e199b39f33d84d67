"""Give each definition its text and its parent, from the blocks around it."""

from __future__ import annotations

from dataclasses import dataclass, field

from pytest_codegenie.specs.ids import IdRules, family, is_criterion_id, is_numbered_under
from pytest_codegenie.specs.rules.blocks import fields
from pytest_codegenie.specs.rules.blocks.candidates import Candidate
from pytest_codegenie.specs.rules.blocks.criterion_ids import qualify_criterion_ids
from pytest_codegenie.specs.rules.blocks.labelled_values import says_level_or_method
from pytest_codegenie.specs.rules.blocks.model import Block
from pytest_codegenie.specs.rules.blocks.sections import Section, SectionByBlock
from pytest_codegenie.specs.rules.entries import SpecEntry, TableRows
from pytest_codegenie.specs.rules.leading_id import without_checkbox
from pytest_codegenie.specs.rules.references import names_only_tests
from pytest_codegenie.specs.rules.styled_text import WRAP, plain, split_lines
from pytest_codegenie.specs.rules.vocabulary import CRITERIA


@dataclass
class _OpenDefinition:
    """A definition whose text has not ended yet."""

    candidate: Candidate
    #: Only its own list has come since its paragraph.
    is_in_first_list: bool = True
    #: A label such as "Acceptance Criteria" is a part of its text only if text follows, and not a child.
    pending_labels: list[str] = field(default_factory=list)
    #: Its last block so far, and the sentence that introduces that one with a colon, if any does.
    last: Block | None = None
    introduction: Block | None = None

    def is_introduced(self, block: Block) -> bool:
        """Take the next block. Return whether it is what a sentence such as "It shall show:" leads to."""
        last = self.last or self.candidate.block
        self.last = block
        words = plain(last.text[-200:])
        if last.is_prose and words.endswith((":", "：")) and len(words.split()) > 3:
            self.introduction = last
        elif self.introduction and block.depth <= self.introduction.depth:
            self.introduction = None
        return self.introduction is not None


def fill_text_and_parents(
    blocks: list[Block], sections: SectionByBlock, candidates: list[Candidate], id_rules: IdRules
) -> None:
    """Add to each candidate's entry the blocks that belong to it, its parent, and any inherited status."""
    by_block: dict[Block, list[Candidate]] = {}
    for candidate in candidates:
        by_block.setdefault(candidate.block, []).append(candidate)
    stack: list[_OpenDefinition] = []
    parents: dict[Candidate, Candidate] = {}
    first_entries: dict[str, SpecEntry] = {}

    for block in blocks:
        in_block = by_block.get(block, [])
        while stack and _ends_before(stack[-1], block, in_block):
            stack.pop()
        if stack and not block.depth:
            stack[-1].is_in_first_list = False
        if not in_block:
            if stack:
                stack[-1].candidate.body.append(block)
                _add_block_or_hold_label(stack[-1], block, sections[block], id_rules)
            continue
        for candidate in in_block:
            parent = _innermost_other(stack, candidate.entry.id)
            if parent:
                parents[candidate] = parent
            # A link under "Future work" is about its tests.
            if candidate.entry.kind != "link":
                candidate.entry.update_status(*candidate.section.status_for(candidate.own_words))
            first_entries.setdefault(candidate.entry.id, candidate.entry)
            if candidate.leading:
                stack.append(_OpenDefinition(candidate))
                if block.kind != "heading":
                    _add_text_after_id(candidate.entry, candidate.leading.rest, id_rules)
        if in_block[0].leading and len(stack) > 1:
            stack[-2].pending_labels.clear()

    for candidate in candidates:
        if candidate.is_labelled and not candidate.entry.title:
            fields.take_title_from_text(candidate.entry)
    qualify_criterion_ids(candidates, parents)
    for child, parent in parents.items():
        _link_to_parent(child.entry, parent.entry, first_entries.get(parent.entry.id, parent.entry))


def _innermost_other(stack: list[_OpenDefinition], identifier: str) -> Candidate | None:
    """Return the innermost open definition that is not one of this same ID."""
    for definition in reversed(stack):
        if definition.candidate.entry.id != identifier:
            return definition.candidate
    return None


def _ends_before(definition: _OpenDefinition, block: Block, in_block: list[Candidate]) -> bool:
    """Return whether the block, which holds the candidates `in_block`, is outside the definition."""
    start = definition.candidate.block
    if start.kind == "heading":
        return block.kind == "heading" and block.level <= start.level
    if block.kind in ("heading", "divider"):
        return True
    if block.depth < start.depth or (block.kind == "item" and block.depth == start.depth):
        return True
    if start.kind == "item":
        return False
    # A paragraph has no end of its own. It runs up to the next definition that is not its child.
    if in_block:
        return not _is_child_of_paragraph(in_block[0], definition)
    return _is_group_label(block)


def _is_child_of_paragraph(candidate: Candidate, definition: _OpenDefinition) -> bool:
    child = candidate.entry
    parent = definition.candidate.entry
    if child.kind == "case" and parent.kind == "case":
        return False
    is_criterion = is_criterion_id(child.id) and not is_criterion_id(parent.id)
    if is_criterion or is_numbered_under(child.id, parent.id):
        return True
    is_in_own_list = definition.is_in_first_list and candidate.block.kind == "item"
    return is_in_own_list and family(child.id) != family(parent.id)


def _is_group_label(block: Block) -> bool:
    """Return whether the block is a line of bold with no colon, which starts a group as a heading does."""
    if block.kind != "paragraph" or block.depth or not block.is_all_bold:
        return False
    return ":" not in block.source and "criteria" not in block.source.lower()


def _add_text_after_id(entry: SpecEntry, rest: str, id_rules: IdRules) -> None:
    """Add the rest of the paragraph or item that the ID starts."""
    lines = split_lines(rest)
    if entry.kind == "case" and not entry.title and len(lines) > 1:
        entry.title = plain(lines[0])
    label = plain(lines[0][:60]).partition(":")[0]
    if fields.is_field_label(label) and entry.kind != "case":
        # "FR-1: Status: shown in the header" is the requirement's own wording.
        entry.paragraphs.append(plain(WRAP.join(lines)))
    else:
        fields.add_paragraph(entry, rest, id_rules, follows_id=True)


def _add_block_or_hold_label(
    definition: _OpenDefinition, block: Block, section: Section, id_rules: IdRules
) -> None:
    """Add a block to the definition's text. A label or subheading is held back until text follows it."""
    paragraphs = definition.candidate.entry.paragraphs
    old_length = len(paragraphs)
    entry = definition.candidate.entry
    has_status_field = entry.has_status_field
    attributes = dict(entry.attributes)
    is_introduced = definition.is_introduced(block)
    # The "Status: Rejected" in what the system shall show is not the requirement's own.
    entry.has_status_field |= is_introduced
    _add_block(definition.candidate, block, section, id_rules)
    if is_introduced:
        entry.has_status_field = has_status_field
        # Nor is a "Date:" there, but a list of fields may follow such a sentence too.
        stated = {key: value for key, value in entry.attributes.items() if says_level_or_method(key)}
        entry.attributes = attributes | stated
    name = plain(block.text[:80]).rstrip(":：")
    if CRITERIA.fullmatch(name) or (block.kind == "heading" and ":" not in name):
        definition.pending_labels += paragraphs[old_length:]
        del paragraphs[old_length:]
    elif len(paragraphs) > old_length:
        paragraphs[old_length:old_length] = definition.pending_labels
        definition.pending_labels.clear()


def _add_block(owner: Candidate, block: Block, section: Section, id_rules: IdRules) -> None:
    entry = owner.entry
    if block.kind == "code":
        fields.add_code(entry, block.text, id_rules)
    elif block.kind == "table":
        _add_table(entry, block, id_rules)
    elif block.kind != "divider":
        text = without_checkbox(block.text)
        is_value = block.is_prose and _is_inside(owner, section)
        if is_value and _is_known_label(section.name):
            entry.add_attribute(section.name, plain(text))
        if is_value and fields.is_field_label(section.name):
            if not section.name.startswith("test") or names_only_tests(plain(text), id_rules):
                fields.read_labelled_value(entry, section.name, plain(text), id_rules)
            if section.name == "status":
                return
        fields.add_paragraph(entry, text, id_rules, _bullet(block, owner.block))


def _add_table(entry: SpecEntry, block: Block, id_rules: IdRules) -> None:
    """Add each row as a line of text. A row of two cells may also be a field."""
    _add_attributes_of_table(entry, block)
    lines = []
    for row in block.rows:
        cells = [plain(cell) for cell in row.cells]
        if len(cells) == 2:
            fields.read_labelled_value(entry, cells[0], cells[1], id_rules)
            if cells[0].lower() == "status":
                continue
        lines.append(" | ".join(cells))
    if lines:
        entry.paragraphs.append(TableRows("\n".join(filter(None, lines))))


def _add_attributes_of_table(entry: SpecEntry, block: Block) -> None:
    """Keep the fields of a table that has its labels down one side, or across the top of one row."""
    rows = [[plain(cell) for cell in row.cells] for row in block.rows]
    layouts: list[list[tuple[str, str]]] = []
    if all(len(row) == 2 for row in rows):
        layouts.append([(label, value) for label, value in rows])
    if len(rows) == 2:
        across = list(zip(*rows, strict=False))
        # Where both would fit, a known label in the second column decides.
        is_header = any(map(_is_known_label, rows[0][1:]))
        layouts.insert(0 if is_header else 1, across)
    for pairs in layouts:
        # Any other table holds data, which is a part of the text.
        if any(_is_known_label(label) for label, _ in pairs):
            for label, value in pairs:
                if value.lower() not in ("value", "description", "details"):
                    entry.add_attribute(label, value)
            return


def _is_known_label(label: str) -> bool:
    return fields.is_field_label(label) or says_level_or_method(label)


def _is_inside(owner: Candidate, section: Section) -> bool:
    """Return whether the section is inside the definition, as a heading "Status" over its value is."""
    return section.block is not None and section.block.line > owner.block.line


def _bullet(block: Block, owner: Block) -> str:
    """Return the indent and the dash or number that a list item has in its owner's text."""
    if block.kind != "item":
        return ""
    indent = "  " * (block.depth - owner.depth - 1)
    if block.ordinal is None:
        return f"{indent}- "
    return f"{indent}{block.ordinal}. "


def _link_to_parent(child: SpecEntry, parent: SpecEntry, first_of_parent: SpecEntry) -> None:
    """Record that one entry stands under another. `parent` may be a restatement of `first_of_parent`."""
    if parent.kind == "case":
        if child.kind != "case":
            # Under a case, an ID says what the case covers.
            parent.covers.append(child.id)
            child.kind = "link"
    elif child.kind == "case":
        child.covers.append(parent.id)
    elif child.kind != "link":
        child.parents.append(parent.id)
        child.update_status(parent.status, f"part of {parent.id}")
        child.update_status(first_of_parent.status, f"part of {parent.id}")
