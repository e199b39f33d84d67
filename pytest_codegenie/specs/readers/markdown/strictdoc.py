"""StrictDoc's Markdown: a heading, and under it a paragraph of fields that has a `UID`."""

from __future__ import annotations

import re
from itertools import pairwise

from pytest_codegenie.specs.readers.tools.item_entries import entry_from_item
from pytest_codegenie.specs.readers.tools.item_kinds import is_test_or_code
from pytest_codegenie.specs.rules.blocks.model import Block
from pytest_codegenie.specs.rules.styled_text import BOLD, END_BOLD, plain, split_lines

_FIELD = re.compile(r"(?P<name>[A-Za-z_]+): ?(?P<value>.*)")
_STATEMENT_LABEL = re.compile(rf"(?i)^{BOLD}statement:?{END_BOLD}:?\s*")


def with_strictdoc_items(blocks: list[Block]) -> list[Block]:
    """Return the blocks with each such heading declared, and without its fields and relations."""
    starts = [index for index, block in enumerate(blocks) if block.kind == "heading"]
    used: set[Block] = set()
    for start, end in pairwise([*starts, len(blocks)]):
        heading, *body = blocks[start:end]
        fields = _fields_of(body[0]) if body else {}
        is_document = heading.level == 1 and not any(_STATEMENT_LABEL.match(block.text) for block in body)
        kind = fields.get("type", "")
        if (
            not fields.get("uid")
            or is_document
            or kind.upper() in ("SECTION", "TEXT")
            or is_test_or_code(kind)
        ):
            continue
        entry = entry_from_item(
            fields["uid"], heading.line, plain(heading.text), "", fields.get("status", "")
        )
        entry.form = ("StrictDoc",)
        entry.paragraphs = [fields.get("statement", "")]
        heading.declared = entry
        used.add(body[0])
        for block in body[1:]:
            block.text = _STATEMENT_LABEL.sub("", block.text)
            relation = _fields_of(block)
            if relation.keys() == {"relations"} or (
                block.kind == "item" and {"type", "id"} <= relation.keys()
            ):
                used.add(block)
                if relation.get("type") == "Parent":
                    entry.parents.append(relation["id"])
    return [block for block in blocks if block not in used]


def _fields_of(block: Block) -> dict[str, str]:
    """Return the fields of a block that has nothing else, by their names in lower case."""
    if not block.is_prose or not block.text.startswith(BOLD):
        return {}
    fields: dict[str, str] = {}
    name = ""
    for line in split_lines(block.text):
        field = _FIELD.fullmatch(plain(line).removesuffix("\\").strip())
        if field and line.lstrip().startswith(BOLD):
            name = field["name"].lower()
            fields[name] = field["value"].strip("`")
        elif name == "statement":
            fields[name] += f" {plain(line)}"
        else:
            return {}
    return fields
