"""Read what a test spec says about itself: its Document Control and its Explicit Non-Coverage."""

from __future__ import annotations

import re
from typing import NamedTuple
from urllib.parse import unquote

from pytest_codegenie.specs.rules.blocks.model import Block
from pytest_codegenie.specs.rules.blocks.sections import SectionByBlock
from pytest_codegenie.specs.rules.styled_text import plain, split_lines

_HEADER_WORDS = {"field", "item", "key", "property", "attribute"}
_MAX_KEY_LENGTH = 39
_DESIGN_KEY = re.compile(r"(?i)(?:related |source )?design(?: doc(?:ument)?s?| specs?| specification)?")
_FILE_ENDING = r"\.(?:md|markdown|txt|csv|ya?ml|json)"
_PATH_PATTERNS = (
    # The target of a link.
    re.compile(rf"\]\(<?([^()<>#\n]{{1,300}}{_FILE_ENDING})[#>) ]"),
    # A path in backticks.
    re.compile(rf"`([^`#\n]{{1,300}}{_FILE_ENDING})[#`]"),
    # A bare path.
    re.compile(rf"(?<![^\s|(,;])([^\s|(),;`]{{1,300}}{_FILE_ENDING})\b"),
)


class _ControlField(NamedTuple):
    """One key and its value."""

    key: str
    value: str
    #: The field as the file has it, since the value has lost the targets of its links.
    source: str
    line: int


def read_document_control(
    blocks: list[Block], sections: SectionByBlock
) -> tuple[dict[str, str], dict[str, int]]:
    """Return the Document Control fields, and the paths of the design documents there with their lines."""
    control: dict[str, str] = {}
    design_paths: dict[str, int] = {}
    for block in blocks:
        for field in _control_fields(block, is_under_heading=sections[block].role == "control"):
            control.setdefault(field.key, field.value.replace("`", ""))
            if _DESIGN_KEY.fullmatch(field.key):
                design_paths |= dict.fromkeys(_paths_in(field.source), field.line)
    return control, design_paths


def read_non_coverage(blocks: list[Block], sections: SectionByBlock) -> list[str]:
    """Return what the spec says that it leaves out: the items of that section, or else all its text."""
    content = [
        block for block in blocks if sections[block].role == "non-coverage" and block.kind != "heading"
    ]
    items = [block for block in content if block.kind == "item"]
    statements = []
    for block in items or content:
        if block.kind == "table":
            statements += [" — ".join(map(plain, row.cells)) for row in block.rows[1:]]
        else:
            statements.append(plain(block.text))
    return [statement for statement in statements if statement]


def _control_fields(block: Block, is_under_heading: bool) -> list[_ControlField]:
    """Return the Document Control fields in a block, if it has any."""
    if block.kind == "table":
        fields = _fields_of_table(block)
        # Under a heading in another language, the row for the design document gives the table away.
        if is_under_heading or any(_DESIGN_KEY.fullmatch(field.key) for field in fields):
            return fields
    elif is_under_heading:
        return _fields_of_lines(block)
    return []


def _fields_of_lines(block: Block) -> list[_ControlField]:
    """Return a field for each line of the form "Key: value"."""
    sources = block.source.split("\n")
    fields = []
    for index, line in enumerate(split_lines(block.text)):
        key, _, value = plain(line).partition(":")
        if value.strip() and len(key) <= _MAX_KEY_LENGTH:
            fields.append(_ControlField(key, value.strip(), _source_line(sources, index), block.line + index))
    return fields


def _fields_of_table(block: Block) -> list[_ControlField]:
    """Return the fields of a table that has one in each row, or else one in each column."""
    sources = block.source.split("\n")
    if len(block.rows[0].cells) > 2:
        return _fields_of_columns(block, _source_line(sources, 1))
    fields = []
    for index, row in enumerate(block.rows):
        if len(row.cells) == 2:
            key = plain(row.cells[0]).rstrip(":")
            fields.append(_ControlField(key, plain(row.cells[1]), _source_line(sources, index), row.line))
    if fields and fields[0].key.lower() in _HEADER_WORDS:
        del fields[0]
    return [field for field in fields if field.key]


def _fields_of_columns(block: Block, source_of_values: str) -> list[_ControlField]:
    """Return the fields of a table that has one row of keys over one row of values."""
    if len(block.rows) != 2:
        return []
    keys, values = block.rows
    sources = dict(enumerate(source_of_values.strip().strip("|").split("|")))
    fields = []
    for index, (key, value) in enumerate(zip(keys.cells, values.cells, strict=False)):
        fields.append(_ControlField(plain(key), plain(value), sources.get(index, ""), values.line))
    return fields


def _source_line(sources: list[str], index: int) -> str:
    """Return a line of the source, or the last one if the text has more lines than its source."""
    return sources[min(index, len(sources) - 1)]


def _paths_in(source: str) -> list[str]:
    """Return the paths of local files, from the first way of writing them that the text uses."""
    for pattern in _PATH_PATTERNS:
        paths = pattern.findall(source)
        if paths:
            return [unquote(path).replace("\\", "/") for path in paths if "://" not in path]
    return []
