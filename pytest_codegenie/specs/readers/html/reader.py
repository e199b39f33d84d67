"""Read an HTML file: what a browser would show of it, without its menus."""

from __future__ import annotations

import re
from collections.abc import Iterator

from pytest_codegenie._util.located_text import Text
from pytest_codegenie.errors import UnreadableError
from pytest_codegenie.specs.accounting.file_kinds import is_our_output
from pytest_codegenie.specs.model import Document, SpecFile
from pytest_codegenie.specs.readers.block_writer import BlockWriter
from pytest_codegenie.specs.readers.cell_grid import Cell
from pytest_codegenie.specs.readers.git_conflicts import check_no_conflict
from pytest_codegenie.specs.readers.html.tree import Element, parse_html
from pytest_codegenie.specs.readers.styled_runs import Run, styled_text_of
from pytest_codegenie.specs.rules.blocks.document import document_from_blocks
from pytest_codegenie.specs.rules.styled_text import END_LINK, LINK

_NOT_SHOWN = {"script", "style", "title", "template", "nav", "svg", "select", "button", "noscript"}
# Permalinks, tables of contents and the frame of a Confluence page.
_NOT_SHOWN_CLASSES = {
    "headerlink",
    "toc",
    "toc-macro",
    "table_of_contents",
    "toctree-wrapper",
    "sphinxsidebar",
}
_BLOCKS = {"p", "div", "section", "article", "main", "header", "footer", "aside", "blockquote", "center"}
_BLOCKS |= {"details", "summary", "figure", "figcaption", "caption", "body", "form", "fieldset", "li", "dd"}
_HEADING = re.compile(r"h([1-6])")
_EMPHASIS = {"b", "strong", "i", "em"}
_STRIKES = {"s", "del", "strike"}
_BOLD_STYLE = re.compile(r"font-weight:\s*(?:bold|[6-9]00)")
_LABEL_CLASS = re.compile(r"(?:^|[-_])(?:id|badge|tag|label|pill|chip|lozenge|priority|title)$")
_SPACES = re.compile(r"[ \t\n]+")


def read(file: SpecFile) -> Document | None:
    """Return what the page defines and links, or None if it is a report of ours."""
    if is_our_output(file):
        return None
    check_no_conflict(file.text)
    _check_is_whole(file.text)
    walker = _Walker(BlockWriter(file.ids))
    walker.add_block(parse_html(file.text))
    return document_from_blocks(walker.writer.finish(), file)


def _check_is_whole(text: str) -> None:
    """Raise if the page ends inside a table, as a broken download does."""
    ending = text[text.lower().rfind("<table") :].lower()
    if ending.startswith("<table") and not any(tag in ending for tag in ("</table", "</body", "</html")):
        message = "It ends inside a table. Export it again, or add the </table>."
        raise UnreadableError(message, text.rstrip().count("\n") + 1)


class _Walker:
    """Goes through the tree. Text is gathered until a block starts or ends."""

    def __init__(self, writer: BlockWriter) -> None:
        self.writer = writer
        self._runs: list[Run] = []
        #: The line of the first word that is gathered.
        self._line = 0
        self._style = Run("")

    def add_block(self, element: Element) -> None:
        self._end_paragraph()
        self._add_children(element)
        self._end_paragraph()

    def _take_text(self) -> str:
        text = styled_text_of(self._runs)
        self._runs = []
        self._line = 0
        return text

    def _end_paragraph(self) -> None:
        line = self._line
        text = self._take_text()
        if line:
            self.writer.paragraph(line, text)

    def _add_children(self, element: Element) -> None:
        outer = self._style
        self._style = _style_within(element, outer)
        for node in element.children:
            if isinstance(node, Text):
                self._add_words(node)
            elif node.tag not in _NOT_SHOWN and _NOT_SHOWN_CLASSES.isdisjoint(node.classes):
                self._add(node)
        self._style = outer

    def _add_words(self, text: Text) -> None:
        if not self._line and text.strip():
            self._line = text.line + text.count("\n", 0, len(text) - len(text.lstrip()))
        self._write(_SPACES.sub(" ", text))

    def _write(self, text: str) -> None:
        self._runs.append(self._style._replace(text=text))

    def _add(self, element: Element) -> None:
        tag = element.tag
        heading = _HEADING.fullmatch(tag)
        if not (heading or tag in _BLOCKS or tag in ("ul", "ol", "dl", "table", "pre", "hr")):
            self._add_inline(element)
            return
        self._end_paragraph()
        self.writer.anchor(element.attributes.get("id", ""))
        if heading:
            self._add_children(element)
            self.writer.heading(element.line, self._take_text().replace("\n", " "), int(heading[1]))
        elif tag in ("ul", "ol"):
            self._add_list(element)
        elif tag == "dl":
            self._add_definitions(element)
        elif tag == "table":
            self._add_table(element)
        elif tag == "pre":
            self.writer.code(element.line, "".join(_texts_in(element)))
        elif tag == "hr":
            self.writer.divider(element.line)
        else:
            self.add_block(element)

    def _add_inline(self, element: Element) -> None:
        before, after = _marks_around(element)
        self._write(before)
        self._add_children(element)
        self._write(after)

    def _add_list(self, element: Element) -> None:
        ordinal = element.number("start", 1) - 1
        for item in element.children:
            if isinstance(item, Text):
                self._add_words(item)
            elif item.tag == "li":
                self._end_paragraph()
                ordinal = item.number("value", ordinal + 1)
                with self.writer.in_item(item.line, ordinal if element.tag == "ol" else None):
                    self.writer.anchor(item.attributes.get("id", ""))
                    self.add_block(item)
            else:
                self._add(item)
        self._end_paragraph()

    def _add_definitions(self, element: Element) -> None:
        """Add each term as an item that ends in a colon, with its descriptions as the item's text."""
        groups: list[list[Element]] = []
        for part in _parts_of(element, ("dt", "dd")):
            if part.tag == "dt" or not groups:
                groups.append([])
            groups[-1].append(part)
        for term, *descriptions in groups:
            with self.writer.in_item(term.line):
                self._add_children(term)
                if not "".join(_texts_in(term)).rstrip().endswith(":"):
                    self._write(":")
                self._write(" ")
                for description in descriptions:
                    self._add_children(description)
                    self._end_paragraph()
                self._end_paragraph()

    def _add_table(self, table: Element) -> None:
        cells_by_row = []
        for row in _parts_of(table, ("tr", "caption")):
            if row.tag == "caption":
                self.add_block(row)
                continue
            cells = []
            outer = self._style
            self._style = _style_within(row, outer)
            for element in _parts_of(row, ("td", "th")):
                cell = Cell(row.line, element.number("colspan", 1), element.number("rowspan", 1))
                with self.writer.in_cell(cell):
                    self.add_block(element)
                cells.append(cell)
            self._style = outer
            cells_by_row.append(cells)
        self.writer.table(cells_by_row)


def _style_within(element: Element, outer: Run) -> Run:
    css = element.attributes.get("style", "")
    is_emphasised = outer.emphasised or element.tag in _EMPHASIS or _BOLD_STYLE.search(css) is not None
    is_struck = element.tag in _STRIKES or "line-through" in css or "line-through" in element.classes
    return Run("", is_emphasised, outer.struck or is_struck)


def _marks_around(element: Element) -> tuple[str, str]:
    """Return what goes before and after the text of an element inside a line."""
    if element.tag == "br":
        return "\n", ""
    if element.tag in ("code", "tt"):
        return "`", "`"
    if element.tag == "a" and "href" in element.attributes:
        return LINK, END_LINK
    if element.tag == "sup":
        return "^", ""
    if element.tag == "input" and element.attributes.get("type") == "checkbox":
        return "[ ] ", ""
    # A style sheet sets a label apart from its text, where the text itself has no space.
    if element.tag == "span" and any(_LABEL_CLASS.search(name) for name in element.classes):
        return " ", " "
    return "", ""


def _parts_of(element: Element, tags: tuple[str, ...]) -> Iterator[Element]:
    """Yield the outermost elements with these tags, such as the rows of a table's head and body."""
    for node in element.children:
        if isinstance(node, Text):
            continue
        if node.tag in tags:
            yield node
        else:
            yield from _parts_of(node, tags)


def _texts_in(element: Element) -> Iterator[str]:
    for node in element.children:
        if isinstance(node, Text):
            yield node
        else:
            yield from _texts_in(node)
