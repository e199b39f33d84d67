"""Read a reStructuredText file: its prose and tables, and the needs and items that its directives declare."""

from __future__ import annotations

import csv
from collections.abc import Iterable
from contextlib import suppress

from docutils import nodes

from pytest_codegenie.specs.ids import normalise
from pytest_codegenie.specs.model import Document, SpecFile
from pytest_codegenie.specs.readers.block_writer import BlockWriter
from pytest_codegenie.specs.readers.cell_grid import Cell
from pytest_codegenie.specs.readers.directives import DeclaredItems, Directive, parse_directive
from pytest_codegenie.specs.readers.git_conflicts import check_no_conflict
from pytest_codegenie.specs.readers.rst import parser
from pytest_codegenie.specs.readers.rst.inline import styled_text
from pytest_codegenie.specs.readers.source_lines import LineFinder
from pytest_codegenie.specs.readers.tools.openfasttrace import with_openfasttrace_items
from pytest_codegenie.specs.rules.blocks.document import document_from_blocks
from pytest_codegenie.specs.rules.blocks.model import Block
from pytest_codegenie.specs.rules.styled_text import BOLD, END_BOLD, WRAP, plain

_CSV_DELIMITERS = {"tab": "\t", "space": " "}
# Their text may start on the line of the directive.
_ADMONITIONS = ("note", "important", "warning", "attention", "caution", "danger", "tip", "hint")


def read(file: SpecFile) -> Document:
    """Return what the file defines and links."""
    text = normalise(file.text)
    check_no_conflict(text)
    return with_openfasttrace_items(text, file, _read_text)


def blocks_of(text: str, first_line: int, file: SpecFile, items: DeclaredItems) -> list[Block]:
    """Return the blocks of a text, which may be a part of another file. Its needs are added to `items`."""
    text = parser.without_directives(text)
    walker = _Walker(file, items, parser.substitutions_in(text))
    walker.add_text(text, first_line)
    return walker.writer.finish()


def _read_text(text: str, file: SpecFile) -> Document:
    items = DeclaredItems(file.name)
    blocks = blocks_of(text, 1, file, items)
    items.link()
    document = document_from_blocks(blocks, file)
    items.add_findings_and_includes(document)
    return document


class _Walker:
    """Goes through the tree in the order of the text, which is how it finds the line of each node."""

    def __init__(self, file: SpecFile, items: DeclaredItems, substitutions: dict[str, str]) -> None:
        self.writer = BlockWriter(file.ids)
        self._items = items
        self._substitutions = substitutions
        self._lines = LineFinder("", 1)
        self._level = 0

    def add_text(self, text: str, first_line: int) -> None:
        """Add a whole file, or the content of a directive."""
        if text.strip():
            outer = self._lines
            self._lines = LineFinder(text, first_line)
            self._add_all(parser.parse(text).children)
            self._lines = outer

    def _add_all(self, children: Iterable[nodes.Node]) -> None:
        for node in children:
            if isinstance(node, nodes.Element):
                self._add(node)

    def _add(self, node: nodes.Element) -> None:
        writer = self.writer
        match node:
            case nodes.section():
                self._level += 1
                self._add_all(node.children)
                self._level -= 1
            case nodes.title():
                writer.heading(self._lines.find(node.rawsource), self._styled(node), self._level)
            case nodes.paragraph() | nodes.attribution():
                writer.paragraph(self._lines.find(node.rawsource), self._styled(node), node.rawsource)
            case nodes.line_block():
                lines = list(node.findall(nodes.line))
                numbers = [self._lines.find(line.rawsource) for line in lines]
                writer.paragraph(numbers[0], WRAP.join(map(self._styled, lines)))
            case nodes.bullet_list() | nodes.enumerated_list():
                self._add_list(node)
            case nodes.definition_list_item() | nodes.field() | nodes.citation():
                self._add_labelled(node)
            case nodes.table():
                self._add_table([list(row.children) for row in _rows_of(node)])
            case nodes.literal_block() | nodes.doctest_block():
                writer.code(self._lines.find(node.astext()), parser.as_written(node.astext()))
            case nodes.transition():
                writer.divider(self._lines.line)
            case nodes.target():
                writer.anchor(node.rawsource.removeprefix(".. _").removesuffix(":").strip("`"))
            case nodes.comment():
                self._add_comment(node.astext())
            case nodes.system_message() | nodes.footnote():
                pass
            case _:
                self._add_all(node.children)

    def _styled(self, node: nodes.Element) -> str:
        return styled_text(node, self._substitutions)

    def _add_list(self, node: nodes.Element) -> None:
        for index, item in enumerate(node.children):
            ordinal = None
            if isinstance(node, nodes.enumerated_list):
                ordinal = node.get("start", 1) + index
            with self.writer.in_item(self._lines.line, ordinal):
                self._add_all(item.children)

    def _add_labelled(self, node: nodes.Element) -> None:
        """Add a term with its definition, or a field with its value, as an item that starts "Label:"."""
        label, *rest = [part for part in node.children if isinstance(part, nodes.Element)]
        line = self._lines.find(label.rawsource or label.astext())
        body = [part for part in rest if not isinstance(part, nodes.classifier)]
        words = [self._styled(part) for part in rest if isinstance(part, nodes.classifier)]
        content = [part for container in body for part in container.children]
        if isinstance(node, nodes.citation):
            content = list(body)
        if content and isinstance(content[0], nodes.paragraph):
            self._lines.find(content[0].rawsource)
            words.append(self._styled(content[0]))
            del content[0]
        name = self._styled(label)
        if not plain(name).endswith((":", ".")):
            name += ":"
        with self.writer.in_item(line):
            self.writer.paragraph(line, f"{name} {WRAP.join(words)}")
            self._add_all(content)

    def _add_table(self, rows: list[list[nodes.Node]]) -> None:
        cells_by_row = []
        for entries in rows:
            cells = []
            start = self._lines.position
            end = start
            for entry in entries:
                assert isinstance(entry, nodes.Element)
                # The cells of a row share their lines.
                self._lines.position = start
                cell = Cell(self._lines.line, entry.get("morecols", 0) + 1, entry.get("morerows", 0) + 1)
                with self.writer.in_cell(cell):
                    self._add_all(entry.children)
                cells.append(cell)
                if cell.rows == 1:
                    end = max(end, self._lines.position)
            self._lines.position = end
            first_line = next((cell.blocks[0].line for cell in cells if cell.blocks), self._lines.line)
            for cell in cells:
                cell.line = first_line
            cells_by_row.append(cells)
        self.writer.table(cells_by_row)

    def _add_comment(self, comment: str) -> None:
        line = self._lines.find(comment)
        start = parser.directive_start(comment)
        if start:
            directive = parse_directive(start["name"], line, start["argument"], comment.split("\n")[1:])
            with self.writer.nested(line):
                self._add_directive(directive)

    def _add_directive(self, directive: Directive) -> None:
        entry = self._items.entry_for(directive)
        if entry:
            with self.writer.in_declared(entry):
                self.add_text(directive.body, directive.body_line)
        elif directive.name in ("list-table", "flat-table"):
            self._add_list_table(directive)
        elif directive.name == "csv-table":
            self._add_csv_table(directive)
        elif directive.name in ("rubric", "admonition", "topic", "dropdown", "card"):
            self.writer.paragraph(directive.line, BOLD + directive.argument + END_BOLD)
            self.add_text(directive.body, directive.body_line)
        elif not directive.holds_prose:
            self.writer.code(directive.line, parser.as_written(directive.body))
        elif directive.name in _ADMONITIONS and not directive.options:
            self.add_text(f"{directive.argument}\n{directive.body}", directive.line)
        else:
            self.add_text(directive.body, directive.body_line)

    def _add_list_table(self, directive: Directive) -> None:
        outer = self._lines
        self._lines = LineFinder(directive.body, directive.body_line)
        for part in parser.parse(directive.body).children:
            if isinstance(part, nodes.bullet_list):
                self._add_table([_cells_of_item(item) for item in part.children])
            else:
                self._add_all([part])
        self._lines = outer

    def _add_csv_table(self, directive: Directive) -> None:
        delimiter = directive.options.get("delim", ",")
        delimiter = _CSV_DELIMITERS.get(delimiter, delimiter[:1] or ",")
        rows = []
        # A table that cannot be split is left to the accounting, which reports its IDs.
        with suppress(csv.Error, ValueError):
            header = directive.options.get("header", "")
            for texts in csv.reader([header], skipinitialspace=True):
                rows.append(self._cells_of_texts(texts, directive.line))
            reader = csv.reader(directive.body.splitlines(True), delimiter=delimiter, skipinitialspace=True)
            line = directive.body_line
            for texts in reader:
                rows.append(self._cells_of_texts(texts, line))
                line = directive.body_line + reader.line_num
        self.writer.table(rows)

    def _cells_of_texts(self, texts: list[str], line: int) -> list[Cell]:
        cells = [Cell(line) for _ in texts]
        for cell, text in zip(cells, texts, strict=True):
            with self.writer.in_cell(cell):
                # Starting a parser for each cell is slow, and most have no markup.
                if "*" in text or "`" in text:
                    self.add_text(text, line)
                else:
                    self.writer.paragraph(line, text.replace("\n", WRAP))
        return cells


def _rows_of(table: nodes.table) -> list[nodes.Node]:
    """Return the table's own rows, without those of the tables in it."""
    rows: list[nodes.Node] = []
    for group in table.children:
        for part in group.children:
            rows += [row for row in part.children if isinstance(row, nodes.row)]
    return rows


def _cells_of_item(item: nodes.Node) -> list[nodes.Node]:
    """Return the cells of one row of a list table, which are the items of a list inside it."""
    lists = [part for part in item.children if isinstance(part, nodes.bullet_list)]
    return [cell for inner in lists for cell in inner.children] or [item]
