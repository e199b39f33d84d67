"""Collect the blocks of a document, for the readers that walk a tree or a list of paragraphs."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from pytest_codegenie.errors import UnreadableError
from pytest_codegenie.specs.ids import IdRules, normalise
from pytest_codegenie.specs.readers.cell_grid import Cell, is_layout, rows_of
from pytest_codegenie.specs.rules.blocks.model import Block
from pytest_codegenie.specs.rules.entries import SpecEntry
from pytest_codegenie.specs.rules.leading_id import parse_leading_id
from pytest_codegenie.specs.rules.styled_text import BOLD, END_BOLD, WRAP, plain

MAX_NESTING = 45
#: The level of a document's own title, which stands above its first headings.
TITLE = 0
_DEEPEST_HEADING = 6
_CHECKBOXES = {"☐": "[ ]", "☒": "[x]", "☑": "[x]"}


@dataclass
class _Context:
    """Where the next block goes: into the document, or into one cell of a table."""

    blocks: list[Block] = field(default_factory=list)
    depth: int = 0
    #: An item has begun and has no text yet.
    awaits_item: bool = False
    ordinal: int | None = None
    declared_count: int = 0


class BlockWriter:
    """Takes a document's parts in reading order. All text is styled text."""

    def __init__(self, id_rules: IdRules) -> None:
        self._id_rules = id_rules
        self._here = _Context()
        self._nesting = 0
        self._anchor = ""

    def finish(self) -> list[Block]:
        """Return the blocks. The rules take level 1 for the title, so several such headings move down."""
        blocks = self._here.blocks
        headings = [block for block in blocks if block.kind == "heading"]
        levels = [heading.level for heading in headings]
        if TITLE in levels or levels.count(1) > 1:
            for heading in headings:
                heading.level = min(heading.level + 1, _DEEPEST_HEADING)
        return blocks

    def anchor(self, name: str) -> None:
        """Name the next heading or paragraph. A name such as `REQ-1` is its ID, if it shows no other."""
        if not name.islower() and self._id_rules.accepts(name) and self._id_rules.is_requirement(name):
            self._anchor = name

    def heading(self, line: int, text: str, level: int) -> None:
        text = self._with_anchor(_tidy(text))
        if not plain(text):
            return
        if self._here.declared_count:
            # A heading would end the item that it is in.
            self.paragraph(line, BOLD + plain(text) + END_BOLD)
        else:
            level = min(level, _DEEPEST_HEADING)
            self._here.blocks.append(Block("heading", line, text, plain(text), level=level))

    def paragraph(self, line: int, text: str, source: str = "") -> None:
        """Add a paragraph, or the text of the item that has begun. `source` gives the targets of links."""
        for part in self._split_at_ids(text):
            self._add_paragraph(line, _tidy(part), source)

    def _split_at_ids(self, text: str) -> list[str]:
        """Split the text at each line break that the author made before a definition."""
        first, *others = text.split("\n")
        parts = [[first]]
        for line in others:
            leading = parse_leading_id(_tidy(line), self._id_rules)
            if leading and leading.reads_as_definition:
                parts.append([])
            parts[-1].append(line)
        return ["\n".join(lines) for lines in parts]

    def _add_paragraph(self, line: int, text: str, source: str) -> None:
        if not plain(text):
            return
        text = self._with_anchor(text)
        here = self._here
        source = source or "\n".join(plain(part).replace("\n", " ") for part in text.split(WRAP))
        block = Block("paragraph", line, text, source, here.depth)
        block.is_all_bold = text.startswith(BOLD) and text.find(END_BOLD) == len(text) - 1
        if here.awaits_item:
            here.awaits_item = False
            block.kind = "item"
            block.ordinal = here.ordinal
            # The rules join a list to the one before it wherever the count goes on.
            block.starts_list = True
        here.blocks.append(block)

    def item(self, line: int, text: str, depth: int, ordinal: int | None) -> None:
        """Add an item of a format that gives each its depth, and does not nest them."""
        self.start_item(depth, ordinal)
        self.paragraph(line, text)

    def start_item(self, depth: int, ordinal: int | None) -> None:
        """Begin an item. What follows belongs to it, until `end_lists` or the next item."""
        self._here.depth = self._here.declared_count + depth
        self._here.awaits_item = True
        self._here.ordinal = ordinal

    def end_lists(self) -> None:
        self._here.depth = self._here.declared_count
        self._here.awaits_item = False

    def code(self, line: int, code: str) -> None:
        self._here.blocks.append(Block("code", line, code.strip("\n"), depth=self._here.depth))

    def divider(self, line: int) -> None:
        self._here.blocks.append(Block("divider", line))

    def table(self, cells_by_row: list[list[Cell]]) -> None:
        """Add a table. One that only lays out a page gives the blocks in its cells."""
        here = self._here
        if is_layout(cells_by_row):
            for cells in cells_by_row:
                for cell in cells:
                    for block in cell.blocks:
                        block.depth += here.depth
                    here.blocks += cell.blocks
            return
        rows = rows_of(cells_by_row)
        source = "\n".join(" | ".join(map(plain, row.cells)).replace("\n", " ") for row in rows)
        here.blocks.append(Block("table", rows[0].line, source=source, depth=here.depth, rows=rows))

    @contextmanager
    def in_item(self, line: int, ordinal: int | None = None) -> Iterator[None]:
        """Put what is added meanwhile into a list item, one level deeper."""
        here = self._here
        depth = here.depth
        here.depth += 1
        here.awaits_item = True
        here.ordinal = ordinal
        with self.nested(line):
            yield
        here.depth = depth
        here.awaits_item = False

    @contextmanager
    def in_declared(self, entry: SpecEntry) -> Iterator[None]:
        """Make what is added meanwhile the text of an entry that the format itself declares."""
        here = self._here
        with self.in_item(entry.line):
            here.awaits_item = False
            here.blocks.append(Block("item", entry.line, depth=here.depth, declared=entry))
            outer_count = here.declared_count
            here.declared_count = here.depth
            yield
            here.declared_count = outer_count

    @contextmanager
    def in_cell(self, cell: Cell) -> Iterator[None]:
        """Put what is added meanwhile into the cell."""
        outer = self._here
        self._here = _Context(cell.blocks)
        # An anchor names nothing outside its own cell.
        self._anchor = ""
        with self.nested(cell.line):
            yield
        self._anchor = ""
        self._here = outer

    @contextmanager
    def nested(self, line: int) -> Iterator[None]:
        """Count one more level of nesting, and refuse one too many."""
        self._nesting += 1
        if self._nesting > MAX_NESTING:
            raise UnreadableError(f"It nests deeper than {MAX_NESTING} levels. Flatten it.", line)
        yield
        self._nesting -= 1

    def _with_anchor(self, text: str) -> str:
        name = self._anchor
        self._anchor = ""
        if not name or parse_leading_id(text, self._id_rules):
            return text
        return f"{BOLD}{name}{END_BOLD}: {text}"


def _tidy(text: str) -> str:
    """Return the text with plain hyphens and single spaces, and a box at its start as Markdown has it."""
    words = normalise(text).replace("\t", " ").strip(f" \n{WRAP}")
    while "  " in words:
        words = words.replace("  ", " ")
    if words[:1] in _CHECKBOXES:
        return f"{_CHECKBOXES[words[0]]} {words[1:].lstrip()}"
    return words
