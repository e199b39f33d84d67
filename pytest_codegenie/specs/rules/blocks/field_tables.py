"""Read a table that describes a requirement in labelled fields, as a form or a use case does."""

from __future__ import annotations

import re
from typing import NamedTuple

from pytest_codegenie.specs.ids import IdRules, is_criterion_id, is_numbered_under
from pytest_codegenie.specs.rules.blocks.fields import is_field_label, read_labelled_value
from pytest_codegenie.specs.rules.blocks.model import Block
from pytest_codegenie.specs.rules.entries import SpecEntry
from pytest_codegenie.specs.rules.leading_id import LeadingId, parse_leading_id
from pytest_codegenie.specs.rules.styled_text import is_struck, plain
from pytest_codegenie.specs.rules.tables.cell_lists import entries_in_cell, put_under
from pytest_codegenie.specs.rules.tables.headers import header_name, header_role
from pytest_codegenie.specs.rules.tables.rows import TableRow
from pytest_codegenie.specs.rules.vocabulary import REQUIREMENT_NOUNS

_MAX_LABEL_LENGTH = 45
_PLAIN_ID_LABELS = ("id", "req id", "requirement id")
# The last three head the column of labels.
_NOT_ATTRIBUTES = (*_PLAIN_ID_LABELS, "field", "attribute", "property")
_KIND = rf"(?:(?:(?:non ?)?functional )?(?:{REQUIREMENT_NOUNS})|req|use ?case|uc|(?:user )?story|caso de uso)"
_ID_LABEL = re.compile(
    rf"(?:(?:{_KIND}|unique) )?(?:u?id|identifier|#|no|nr|number|code)(?: (?:and|&|/) name)?|{_KIND} ?#?"
    r"|(?:id|identifica\w+|c[oó]digo|n[uú]mero|kennung)(?: d\w+ .*)?"
)
_KIND_AND_NUMBER = re.compile(rf"(?i)(?!req |uc ){_KIND} #?\d{{1,4}}(?:\.\d{{1,3}})*:?")
_LABEL_IN_CELL = re.compile(rf"(?s)(?P<label>[^:：\n]{{1,{_MAX_LABEL_LENGTH}}})[:：]\s*(?P<value>\S.*)")
_NUMBER = re.compile(r"#?(\d{1,6}(?:\.\d{1,3})*)\.?")


class _Field(NamedTuple):
    """A label and its value. A cell that stands alone has no label."""

    label: str
    #: Styled text.
    value: str
    line: int

    @property
    def name(self) -> str:
        return header_name(self.label)


def entry_of_plain_table(block: Block, id_rules: IdRules) -> SpecEntry | None:
    """Return the requirement in a table of two columns, with one row for its ID and one for its text."""
    if any(len(row.cells) != 2 for row in block.rows):
        return None
    fields = [_Field(row.cells[0], row.cells[1], row.line) for row in block.rows]
    id_fields = [field for field in fields if field.name in _PLAIN_ID_LABELS]
    texts = [plain(field.value) for field in fields if header_role(field.name) in ("text", "requirement")]
    if len(id_fields) != 1 or not texts or not id_rules.accepts(plain(id_fields[0].value)):
        return None
    entry = SpecEntry(plain(id_fields[0].value), id_fields[0].line, form=("field table",), paragraphs=texts)
    _read_fields(entry, fields, id_rules)
    return entry


def entries_of_form(block: Block, id_rules: IdRules) -> list[SpecEntry]:
    """Return the requirements in any other table of fields. Each field with an ID starts the next one."""
    if len(block.rows) < 2 or _is_a_list(block, id_rules):
        return []
    fields = [field for row in block.rows for field in _fields_of(row)]
    starts = {}
    for index, field in enumerate(fields):
        if _ID_LABEL.fullmatch(field.name):
            starts[index] = _id_in(field, id_rules)
        elif index == 0 and _KIND_AND_NUMBER.fullmatch(plain(field.label)) and not id_rules.is_configured:
            starts[index] = LeadingId(plain(field.label).split()[-1].strip("#:"), field.value)
        elif index == 0 and not block.has_header:
            starts[index] = parse_leading_id(f"{field.label} {field.value}".strip(), id_rules)
    found = [(index, leading) for index, leading in starts.items() if leading]
    # An "ID" above a column of other words is a header.
    first_names = {fields[index].name for index, _ in found[:1]}
    found = [(index, leading) for index, leading in found if fields[index].name in first_names]
    entries = []
    for position, (index, leading) in enumerate(found):
        start = index if position else 0
        end = found[position + 1][0] if position + 1 < len(found) else len(fields)
        others = [field for field in fields[start:end] if field is not fields[index]]
        if any(field.label for field in others):
            entries += _entries_of(leading, fields[index].line, others, id_rules)
    return entries


def _is_a_list(block: Block, id_rules: IdRules) -> bool:
    """Return whether rows other than the first start with an ID, as those of an ordinary table do."""
    firsts = [next(filter(None, row.cells), "") for row in block.rows[1:]]
    with_id = sum(
        bool(parse_leading_id(cell, id_rules) or _KIND_AND_NUMBER.match(plain(cell))) for cell in firsts
    )
    has_labels = any(header_role(header_name(cell)) for cell in firsts if len(cell) <= _MAX_LABEL_LENGTH)
    is_named = block.rows[0].holds_id(id_rules) or _KIND_AND_NUMBER.fullmatch(plain(block.rows[0].cells[0]))
    return with_id * 2 >= len(firsts) or not (has_labels or is_named)


def _fields_of(row: TableRow) -> list[_Field]:
    """Return the fields of a row: a label beside its value, or both in one cell."""
    cells = [cell for column, cell in enumerate(row.cells) if plain(cell) and column not in row.merged]
    fields = []
    while cells:
        cell = cells.pop(0)
        inside = _LABEL_IN_CELL.fullmatch(plain(cell))
        if inside:
            fields.append(_Field(inside["label"], inside["value"], row.line))
        elif cells and len(cell) <= _MAX_LABEL_LENGTH:
            fields.append(_Field(cell, cells.pop(0), row.line))
        else:
            fields.append(_Field("", cell, row.line))
    return fields


def _id_in(field: _Field, id_rules: IdRules) -> LeadingId | None:
    number = _NUMBER.fullmatch(plain(field.value))
    # Any record has an ID, so a number needs a label such as "Requirement #".
    if number and re.match(_KIND, field.name) and not id_rules.is_configured:
        return LeadingId(number[1], struck=is_struck(field.value))
    return parse_leading_id(field.value, id_rules)


def _entries_of(leading: LeadingId, line: int, fields: list[_Field], id_rules: IdRules) -> list[SpecEntry]:
    """Return the requirement that the fields describe, and the criteria that they list."""
    entry = SpecEntry(leading.id, line, form=("field table",), title=plain(leading.rest))
    if leading.struck:
        entry.update_status("withdrawn", "struck out")
    _read_fields(entry, fields, id_rules)
    texts = [field for field in fields if header_role(field.name) == "text"]
    entry.paragraphs = [plain(field.value) for field in texts]
    children = []
    for field in fields:
        label = plain(field.label).rstrip(":： ")
        role = header_role(field.name)
        if role in ("requirement", "text", None):
            children += entries_in_cell(field.value, field.line, id_rules)
        if role not in ("text", "title", "status", "note") and not is_field_label(label):
            entry.paragraphs.append(f"{label}: {plain(field.value)}".removeprefix(": "))
    children = [
        child for child in children if is_criterion_id(child.id) or is_numbered_under(child.id, entry.id)
    ]
    put_under(entry, children)
    return [entry, *children]


def _read_fields(entry: SpecEntry, fields: list[_Field], id_rules: IdRules) -> None:
    for field in fields:
        if header_role(field.name) == "title":
            entry.title = plain(field.value)
        elif header_role(field.name) not in ("text", "requirement") and field.name not in _NOT_ATTRIBUTES:
            entry.add_attribute(field.label, plain(field.value))
        read_labelled_value(entry, field.name, plain(field.value), id_rules)
