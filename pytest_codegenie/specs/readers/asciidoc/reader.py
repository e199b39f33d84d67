"""Read an AsciiDoc file: its sections, lists and tables, and the items that it declares for OpenFastTrace."""

from __future__ import annotations

import re
from collections import deque
from contextlib import ExitStack

from pytest_codegenie.errors import UnreadableError
from pytest_codegenie.specs.ids import normalise
from pytest_codegenie.specs.model import Document, SpecFile
from pytest_codegenie.specs.readers.asciidoc.attributes import BlockAttributes, expanded_lines
from pytest_codegenie.specs.readers.asciidoc.inline import ANCHOR, styled_text
from pytest_codegenie.specs.readers.asciidoc.tables import split_table
from pytest_codegenie.specs.readers.block_writer import BlockWriter
from pytest_codegenie.specs.readers.cell_grid import Cell
from pytest_codegenie.specs.readers.git_conflicts import check_no_conflict
from pytest_codegenie.specs.readers.source_lines import NumberedLine
from pytest_codegenie.specs.readers.tools.item_kinds import is_test_or_code
from pytest_codegenie.specs.readers.tools.openfasttrace import entry_from_oft_item, with_openfasttrace_items
from pytest_codegenie.specs.readers.tools.openfasttrace_parser import OftItem
from pytest_codegenie.specs.rules.blocks.document import document_from_blocks
from pytest_codegenie.specs.rules.entries import SpecEntry
from pytest_codegenie.specs.rules.styled_text import BOLD, END_BOLD, plain

_HEADING = re.compile(r"(?P<marks>={1,6}|#{1,6})\s++(?P<title>.+?)(?:\s++(?P=marks))?")
_ATTRIBUTES = re.compile(r"\[(?P<list>\[[^\[\]]*+\]|[^\[\]]*+|[\w.#%][^\[\]=]*+=.*)\]")
_BLOCK_TITLE = re.compile(r"\.(?![.\s]).+")
_DELIMITER = re.compile(r"([-.=*_+])\1{3,}|--|[|,:!]={3,}|```.*")
_MACRO = re.compile(r"(?P<name>\w++)::(?P<target>[^\s\[\]][^\[\]]*+|)\[.*\]")
_ITEM = re.compile(r"\s*+(?P<marker>\*{1,5}|-|•|\.{1,5}|(?P<number>\d{1,4})\.|[a-zA-Z]\.)\s++(?P<text>.+)")
_TERM = re.compile(r"\s*+(?P<term>[^\s:].{0,300}?)(?P<marker>:{2,4}|;;)(?:\s++(?P<text>.*))?")
_ADMONITION = re.compile(r"(?:NOTE|TIP|IMPORTANT|WARNING|CAUTION): ")
_CODE_STYLES = ("source", "listing", "literal", "comment", "plantuml", "mermaid", "ditaa", "graphviz")
# OpenFastTrace keeps these beside an item's description.
_REMARK_ROLES = {"rationale", "comment"}

_Lines = deque[NumberedLine]


def read(file: SpecFile) -> Document:
    """Return what the file defines and links."""
    text = normalise(file.text)
    check_no_conflict(text)
    return with_openfasttrace_items(text, file, _read_text)


def _read_text(text: str, file: SpecFile) -> Document:
    parser = _Parser(file)
    parser.add_blocks(deque(expanded_lines(text)))
    document = document_from_blocks(parser.writer.finish(), file)
    document.includes = parser.includes
    return document


class _Parser:
    """Takes blocks from the front of a queue of lines."""

    def __init__(self, file: SpecFile) -> None:
        self.writer = BlockWriter(file.ids)
        self.includes: dict[str, int] = {}
        self._file = file

    def add_blocks(self, lines: _Lines) -> None:
        while lines:
            self._add_block(lines, markers=())

    def _add_block(self, lines: _Lines, markers: tuple[str, ...]) -> None:
        """Add the next block, with the title and attributes above it. `markers` are those of open lists."""
        attributes, title = _take_heading_lines(lines)
        if not lines:
            return
        if attributes.style == "comment" or _REMARK_ROLES.intersection(attributes.roles):
            with self.writer.in_cell(Cell(lines[0][0])):
                self._add_content(lines, attributes, markers)
            return
        with ExitStack() as stack:
            entry = self._declared_entry(attributes, title, lines)
            if entry:
                stack.enter_context(self.writer.in_declared(entry))
            else:
                self.writer.anchor(attributes.anchor)
                if title:
                    self.writer.paragraph(title[0], BOLD + plain(styled_text([title[1]])) + END_BOLD)
            if entry and _HEADING.fullmatch(lines[0][1]):
                self.add_blocks(_take_section(lines))
            else:
                self._add_content(lines, attributes, markers)

    def _declared_entry(
        self, attributes: BlockAttributes, title: NumberedLine | None, lines: _Lines
    ) -> SpecEntry | None:
        """Return the OpenFastTrace item that the attributes declare, if they declare one."""
        named = attributes.named
        if not named.get("oft-sid"):
            return None
        heading = _HEADING.fullmatch(lines[0][1])
        words = named.get("oft-title") or (title and title[1]) or (heading and heading["title"]) or ""
        item = OftItem(
            named["oft-sid"], attributes.line, plain(styled_text([words])), named.get("oft-status", "")
        )
        item.covers = named.get("oft-covers", "").replace(",", " ").split()
        if is_test_or_code(item.kind):
            return None
        return entry_from_oft_item(item, self._file)

    def _add_content(self, lines: _Lines, attributes: BlockAttributes, markers: tuple[str, ...]) -> None:
        number, text = lines[0]
        heading = _HEADING.fullmatch(text)
        macro = _MACRO.fullmatch(text)
        if _DELIMITER.fullmatch(text):
            self._add_delimited(lines, attributes)
        elif heading:
            lines.popleft()
            self._note_anchor(text)
            self.writer.heading(number, styled_text([heading["title"]]), len(heading["marks"]) - 1)
        elif macro or text in ("'''", "---", "<<<"):
            lines.popleft()
            if macro and macro["name"] == "include":
                self.includes.setdefault(macro["target"], number)
            elif not macro and text != "<<<":
                self.writer.divider(number)
        elif _marker_of(text):
            self._add_list(lines, markers, attributes)
        elif attributes.style in _CODE_STYLES:
            self.writer.code(number, "\n".join(_take_paragraph(lines, in_list=False)))
        else:
            texts = _take_paragraph(lines, in_list=bool(markers))
            self._add_paragraph(number, [_ADMONITION.sub("", texts[0], count=1), *texts[1:]])

    def _add_paragraph(self, number: int, texts: list[str]) -> None:
        self._note_anchor(texts[0])
        self.writer.paragraph(number, styled_text(texts), "\n".join(texts))

    def _note_anchor(self, text: str) -> None:
        anchor = ANCHOR.search(text)
        if anchor:
            self.writer.anchor(anchor[1] or anchor[2])

    def _add_delimited(self, lines: _Lines, attributes: BlockAttributes) -> None:
        number, opening = lines.popleft()
        closing = "```" if opening.startswith("```") else opening
        content = []
        while lines and lines[0][1] != closing:
            content.append(lines.popleft())
        is_code = opening[0] in "`.+" or opening.startswith("---") or attributes.style in _CODE_STYLES
        if lines:
            lines.popleft()
        elif is_code and any(text for _, text in content):
            raise UnreadableError(f"A block opens here and never closes. Close it with {closing}.", number)
        # OpenFastTrace takes any block for an item's text.
        if is_code and not (attributes.named.get("oft-sid") and attributes.style not in _CODE_STYLES):
            self.writer.code(number, "\n".join(text for _, text in content))
        elif opening[0] in "|,:!":
            self._add_table(content, opening[0], attributes)
        else:
            with self.writer.nested(number):
                self.add_blocks(deque(content))

    def _add_table(self, content: list[NumberedLine], mark: str, attributes: BlockAttributes) -> None:
        for number, text in content:
            macro = _MACRO.fullmatch(text)
            if macro and macro["name"] == "include":
                self.includes.setdefault(macro["target"], number)
        cells_by_row = []
        for row in split_table(content, mark, attributes):
            cells = [Cell(row[0].line, written.columns, written.rows) for written in row]
            for cell, written in zip(cells, row, strict=True):
                with self.writer.in_cell(cell):
                    self._add_cell(written.lines)
            cells_by_row.append(cells)
        self.writer.table(cells_by_row)

    def _add_cell(self, lines: list[NumberedLine]) -> None:
        filled = [line for line in lines if line[1]]
        if len(filled) == 1:
            # `[REQ-1]` alone in a cell is its text, and no list of attributes.
            number, text = filled[0]
            self.writer.paragraph(number, styled_text([text]) or text.strip("[]"))
        else:
            self.add_blocks(deque(lines))

    def _add_list(self, lines: _Lines, outer_markers: tuple[str, ...], attributes: BlockAttributes) -> None:
        """Add the items that have the marker of the first one, with all that is attached to them."""
        marker = _marker_of(lines[0][1])
        markers = (*outer_markers, marker)
        start = attributes.named.get("start", "")
        count = int(start) - 1 if start.isdecimal() else 0
        while lines and _marker_of(lines[0][1]) == marker:
            number, text = lines.popleft()
            item = _ITEM.fullmatch(text)
            count = int(item["number"]) if item and item["number"] else count + 1
            with self.writer.in_item(number, count if marker.endswith(".") else None):
                texts = [_text_of_item(text)]
                if not item and texts[0].endswith(":"):
                    _skip_empty(lines)
                while lines and not _ends_paragraph(lines[0][1], in_list=True):
                    texts.append(lines.popleft()[1])
                self._add_paragraph(number, texts)
                self._add_attached(lines, markers)

    def _add_attached(self, lines: _Lines, markers: tuple[str, ...]) -> None:
        """Add the blocks that a `+` attaches to an item, and the lists inside it."""
        while lines:
            if lines[0][1] == "+":
                lines.popleft()
                self._add_block(lines, markers)
                continue
            _skip_empty(lines)
            if not lines or _marker_of(lines[0][1]) in ("", *markers):
                return
            self._add_list(lines, markers, BlockAttributes())


def _take_heading_lines(lines: _Lines) -> tuple[BlockAttributes, NumberedLine | None]:
    """Take the attributes and the title that stand above the next block."""
    attributes = BlockAttributes()
    title = None
    while lines:
        number, text = lines[0]
        written = _ATTRIBUTES.fullmatch(text)
        if written:
            attributes.add(written["list"])
            attributes.line = attributes.line or number
        elif _BLOCK_TITLE.fullmatch(text):
            title = number, text[1:]
        elif text not in ("", "+"):
            break
        lines.popleft()
    return attributes, title


def _take_section(lines: _Lines) -> _Lines:
    """Take a heading and the lines up to the next heading, and return the latter."""
    lines.popleft()
    section: _Lines = deque()
    while lines and not _HEADING.fullmatch(lines[0][1]):
        section.append(lines.popleft())
    # The attributes of the next heading stand above it.
    while lines and section and _ATTRIBUTES.fullmatch(section[-1][1]):
        lines.appendleft(section.pop())
    return section


def _take_paragraph(lines: _Lines, in_list: bool) -> list[str]:
    texts = [lines.popleft()[1]]
    while lines and not _ends_paragraph(lines[0][1], in_list):
        texts.append(lines.popleft()[1])
    return texts


def _ends_paragraph(text: str, in_list: bool) -> bool:
    if (
        text in ("", "+")
        or _DELIMITER.fullmatch(text)
        or _ATTRIBUTES.fullmatch(text)
        or _MACRO.fullmatch(text)
    ):
        return True
    # AsciiDoc wants an empty line before a list or a heading, but its author meant one all the same.
    return bool(_HEADING.fullmatch(text) or _ITEM.fullmatch(text) or (in_list and _marker_of(text)))


def _skip_empty(lines: _Lines) -> None:
    while lines and not lines[0][1]:
        lines.popleft()


def _marker_of(text: str) -> str:
    """Return what the items of one list have in common, or nothing if the line is no item."""
    item = _ITEM.fullmatch(text)
    if item:
        return re.sub(r"[a-zA-Z]", "a", re.sub(r"\d+", "1", item["marker"]))
    term = _TERM.fullmatch(text)
    return term["marker"] if term else ""


def _text_of_item(text: str) -> str:
    """Return an item without its marker. A term and its description read "term: description"."""
    item = _ITEM.fullmatch(text)
    if item:
        return item["text"]
    term = _TERM.fullmatch(text)
    assert term is not None
    return f"{term['term'].rstrip(':')}: {term['text'] or ''}".rstrip()
