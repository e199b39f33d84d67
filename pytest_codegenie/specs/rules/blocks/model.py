"""The blocks that a reader turns a document into: one flat list, in reading order."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

from pytest_codegenie.specs.rules.entries import SpecEntry
from pytest_codegenie.specs.rules.tables.rows import TableRow

#: An item is the first paragraph of a list item. Its further paragraphs follow at the same depth.
#: A divider is a horizontal line.
BlockKind = Literal["heading", "paragraph", "item", "code", "table", "divider"]


@dataclass(eq=False, slots=True)
class Block:
    """One heading, paragraph, list item, code block, table or divider."""

    kind: BlockKind
    line: int
    #: Styled text or, for a code block, the code.
    text: str = ""
    #: The block as the file has it, with one line for each line of text or row. It gives the line numbers
    #: inside a paragraph, and the targets of links. A format without markup gives the plain text.
    source: str = ""
    #: How many lists it is inside.
    depth: int = 0
    #: For a heading: its level, from 1.
    level: int = 0
    #: For a paragraph: all of it is one run of bold, so it may serve as a heading.
    is_all_bold: bool = False
    #: For an item: its number in an ordered list, and whether it is the first of its list.
    ordinal: int | None = None
    starts_list: bool = False
    #: For a table: every row, the header included.
    rows: list[TableRow] = field(default_factory=list)
    #: For a table: its format makes the first row a header, whatever that row holds.
    has_header: bool = False
    #: For an item or heading: the entry that the format itself declares. The blocks under it are its text.
    declared: SpecEntry | None = None

    @property
    def is_prose(self) -> bool:
        """Whether it is a paragraph or a list item."""
        return self.kind in ("paragraph", "item")
