"""Read a Word file. python-docx opens it, and the XML is walked here: its own view leaves much out."""

from __future__ import annotations

import io
import re

import docx
from docx.opc.constants import RELATIONSHIP_TYPE

from pytest_codegenie.specs.ids import IdRules, normalise
from pytest_codegenie.specs.model import Document, SpecFile
from pytest_codegenie.specs.readers.archives import open_archive, reporting_damage
from pytest_codegenie.specs.readers.block_writer import TITLE, BlockWriter
from pytest_codegenie.specs.readers.cell_grid import Cell
from pytest_codegenie.specs.readers.office.shown_text import shown_text
from pytest_codegenie.specs.readers.office.word_numbering import Number, Numbering
from pytest_codegenie.specs.readers.office.word_text import content_of, is_mark_deleted
from pytest_codegenie.specs.readers.office.word_xml import (
    Element,
    Styles,
    W,
    child,
    children,
    number_of,
    value_of,
)
from pytest_codegenie.specs.readers.styled_runs import Run, styled_text_of
from pytest_codegenie.specs.readers.typed_headings import promote_typed_headings
from pytest_codegenie.specs.rules.blocks.document import document_from_blocks
from pytest_codegenie.specs.rules.styled_text import BOLD, END_BOLD, plain

_KIND = "a Word file"
_HEADING_STYLE = re.compile(r"heading ?([1-9])")
_CONTENTS_STYLE = re.compile(r"toc ?\d|table of figures")
_CODE_STYLES = {"source code", "html preformatted", "code"}
# "3.", "(a)" or "iv)": a number that names nothing outside its own list.
_LIST_LABEL = re.compile(r"\W?(?:\d+|[A-Za-z]|[ivxIVX]+)\W?")
# The outline level of body text.
_NO_OUTLINE = 9


def read(file: SpecFile) -> Document:
    """Return what the document defines and links."""
    open_archive(file.data, _KIND)
    with reporting_damage(_KIND):
        word = docx.Document(io.BytesIO(file.data))
        styles = Styles(word.styles.element)
        numbering = None
        for relationship in word.part.rels.values():
            if relationship.reltype == RELATIONSHIP_TYPE.NUMBERING:
                numbering = relationship.target_part.element
        walker = _Walker(styles, Numbering(numbering, styles), file.ids)
        body = list(word.element.iterfind(W + "body"))
    for part in body:
        walker.add_all(part)
    blocks = walker.writer.finish()
    promote_typed_headings(blocks, file.ids)
    shown = shown_text(blocks)
    document = document_from_blocks(blocks, file, places=walker.places)
    document.shown_text = shown
    return document


class _Walker:
    """Goes through the paragraphs and tables, and gives each paragraph and row a number and a place."""

    def __init__(self, styles: Styles, numbering: Numbering, id_rules: IdRules) -> None:
        self.writer = BlockWriter(id_rules)
        self.places: dict[int, str] = {}
        self._styles = styles
        self._numbering = numbering
        self._paragraph_count = 0
        self._table_count = 0
        self._row = ""
        self._carried_over: list[Run] = []

    def add_all(self, container: Element) -> None:
        for element in children(container, "p", "tbl"):
            if element.tag == W + "p":
                self._add_paragraph(element)
            else:
                self._add_table(element)
        self._add_carried_over()

    def _next_line(self, place: str) -> int:
        line = len(self.places) + 1
        self.places[line] = place
        return line

    def _next_paragraph(self) -> int:
        if self._row:
            return self._next_line(self._row)
        self._paragraph_count += 1
        return self._next_line(f"paragraph {self._paragraph_count}")

    def _add_carried_over(self) -> None:
        text = styled_text_of(self._carried_over)
        self._carried_over = []
        if text.strip():
            self.writer.paragraph(self._next_paragraph(), text)

    def _add_paragraph(self, paragraph: Element) -> None:
        properties = child(paragraph, "pPr")
        style_id = value_of(properties, "pStyle")
        content = content_of(paragraph, style_id, self._styles)
        self._carried_over += content.runs
        if not is_mark_deleted(properties):
            text = styled_text_of(self._carried_over).strip()
            self._carried_over = []
            self._write(text, properties, style_id)
        for box in content.boxes:
            with self.writer.nested(len(self.places)):
                self.add_all(box)

    def _write(self, text: str, properties: Element | None, style_id: str) -> None:
        number = self._numbering.next_number(properties, style_id)
        label = normalise(number.label) if number else ""
        names = self._styles.names(style_id)
        if not (text or label) or _CONTENTS_STYLE.fullmatch(names[0]):
            return
        line = self._next_paragraph()
        level = self._heading_level(properties, style_id, names)
        if level is not None and text:
            self.writer.end_lists()
            self.writer.heading(line, f"{label} {text}", level)
        elif names[0] in _CODE_STYLES:
            self.writer.code(line, plain(text))
        elif number and not number.is_blank:
            self._write_item(line, text, number._replace(label=label))
        else:
            if not number and not names[0].startswith("list continue"):
                self.writer.end_lists()
            self.writer.paragraph(line, text)

    def _write_item(self, line: int, text: str, number: Number) -> None:
        """Add a numbered paragraph. A number such as "FR-3" or "2.1" is read as if it were typed."""
        depth = number.level + 1
        if not text:
            # Alone in a cell, the number is the ID of its row.
            if self._row:
                self.writer.paragraph(line, number.label.rstrip(".)"))
        elif not number.label or _LIST_LABEL.fullmatch(number.label):
            self.writer.item(line, text, depth, number.ordinal)
        elif number.label[0].isdigit():
            self.writer.item(line, f"{number.label} {text}", depth, None)
        else:
            self.writer.item(line, f"{BOLD}{number.label}{END_BOLD} {text}", depth, None)

    def _heading_level(self, properties: Element | None, style_id: str, names: list[str]) -> int | None:
        if names[0] == "title":
            return TITLE
        for source in (properties, *(child(style, "pPr") for style in self._styles.chain(style_id))):
            if value_of(source, "outlineLvl"):
                outline = number_of(source, "outlineLvl")
                return outline + 1 if outline < _NO_OUTLINE else None
        for name in names:
            heading = _HEADING_STYLE.fullmatch(name)
            if heading:
                return int(heading[1])
        return None

    def _add_table(self, table: Element) -> None:
        self._add_carried_over()
        self._table_count += 1
        name = f"table {self._table_count}"
        outer_row = self._row
        cells_by_row: list[list[Cell]] = []
        above: dict[int, Cell] = {}
        for row in children(table, "tr"):
            if child(row, "trPr", "del") is None:
                self._row = f"{name}, row {len(cells_by_row) + 1}"
                cells_by_row.append(self._cells_of(row, above))
        self._row = outer_row
        self.writer.end_lists()
        self.writer.table(cells_by_row)

    def _cells_of(self, row: Element, above: dict[int, Cell]) -> list[Cell]:
        """Return the cells that start in the row. `above` has the last cell that started in each column."""
        line = self._next_line(self._row)
        cells = []
        column = number_of(row, "trPr", "gridBefore")
        if column:
            cells.append(Cell(line, columns=column))
        for element in children(row, "tc"):
            merge = child(element, "tcPr", "vMerge")
            cell = Cell(line, columns=number_of(element, "tcPr", "gridSpan", default=1))
            with self.writer.in_cell(cell):
                self.add_all(element)
            if merge is not None and value_of(merge) != "restart" and column in above:
                above[column].rows += 1
            else:
                above[column] = cell
                cells.append(cell)
            column += cell.columns
        # A row that only continues cells from above still counts in their spans.
        return cells or [Cell(line)]
