"""Find every ID-shaped word that stands where a definition could, with what it stands under."""

from __future__ import annotations

import re

from pytest_codegenie.specs.accounting.lines import Line, plain_lines
from pytest_codegenie.specs.accounting.model import Opening, Place
from pytest_codegenie.specs.accounting.tokens import Token, closing_token, is_id_name, opening_tokens
from pytest_codegenie.specs.ids import IdRules, normalise
from pytest_codegenie.specs.rules.vocabulary import OBLIGATION

_MAX_TEXT_LENGTH = 600
_MAX_CELLS_AFTER = 12
# How many lines below an ID may hold its "shall".
_DEMAND_REACH = 6

_STARTS_BLOCK = re.compile(r"[-*+•>#.@]|\d{1,3}[.)] |\(?\w{1,4}\) ")
_ENDS_MID_SENTENCE = re.compile(r"(?:[,(/–—\]]|\b[a-z]+|\d)$")
# A line of bold over a list, or a heading in plain text.
_SHORT_LINE = re.compile(r"[^\W\d_][\w-]*(?: [\w-]+){0,3}")
_SENTENCE_FOLLOWS = re.compile(r"[\s:–—-]+[A-Z][a-z]*+ [a-z]")
_TITLE_EDGES = re.compile(r"^[\W\d_]+|[\W_]+$")


def find_openings(text: str, suffix: str, id_rules: IdRules) -> list[Opening]:
    """Return the openings in a file's text, in order. `suffix` is that of its name, in lower case."""
    finder = _Finder(id_rules)
    for line in plain_lines(text, suffix):
        finder.add(line)
    lines = normalise(text).split("\n")
    openings = []
    for opening in finder.openings:
        written = lines[opening.line - 1][:_MAX_TEXT_LENGTH]
        is_mistyped = not written.isascii() and opening.id not in written
        openings.append(opening._replace(is_mistyped=True) if is_mistyped else opening)
    return openings


class _Titles:
    """The headings, labels and column headers that a line stands under."""

    def __init__(self) -> None:
        self._headings: list[tuple[int, str]] = []
        #: Lines that end in a colon, each with its indent.
        self._labels: list[tuple[int, str]] = []
        self._header: list[str] = []

    def header_of(self, line: Line, column: int) -> str:
        if column < len(line.cells) == len(self._header):
            return self._header[column]
        return ""

    def above(self, line: Line) -> list[str]:
        """Return the titles, the nearest first. A table's first two headers say what its rows are."""
        titles = [title for _, title in reversed([*self._headings, *self._labels])]
        if len(line.cells) == len(self._header):
            return [*self._header[:2], *titles]
        return titles

    def close(self, line: Line) -> None:
        """Drop the titles that end before the line."""
        if line.level:
            self._headings = [heading for heading in self._headings if heading[0] < line.level]
            self._labels = []
        is_row = len(line.cells) > 1 or line.cells[0].startswith(("+-", "+=", "├", "┌"))
        if not is_row:
            self._header = []
        # A label covers what is indented under it, and the list or table that follows it.
        depth = line.indent + bool(is_row or _STARTS_BLOCK.match(line.cells[0]))
        self._labels = [label for label in self._labels if label[0] < depth]

    def open(self, line: Line, has_ids: bool) -> None:
        """Add the title that the line is, if it is one."""
        text = line.cells[0]
        if line.level:
            self._headings.append((line.level, _title(text)))
        elif len(line.cells) > 1:
            if len(line.cells) != len(self._header) and not has_ids:
                self._header = [cell.casefold().strip("\"' ") for cell in line.cells]
        elif text.rstrip(" [").endswith((":", "]]")) or text.startswith(".. "):
            # A label that is a list item covers only what is indented under it.
            self._labels.append((line.indent + bool(_STARTS_BLOCK.match(text)), _title(text)))
        elif not has_ids and _SHORT_LINE.fullmatch(text):
            self._labels.append((line.indent, _title(text)))

    def end_table(self) -> None:
        self._header = []


class _Finder:
    """Goes through the lines of one file."""

    def __init__(self, id_rules: IdRules) -> None:
        self.openings: list[Opening] = []
        self._id_rules = id_rules
        self._titles = _Titles()
        self._above = Line(0, [], 0, 0, False)
        #: The index of the opening that the next lines may still belong to.
        self._current: int | None = None

    def add(self, line: Line) -> None:
        if line.is_hidden:
            for token in opening_tokens(" ".join(line.cells), "", self._id_rules):
                self.openings.append(Opening(token.id, line.number, "hidden"))
        elif line.cells:
            self._titles.close(line)
            found = self._openings_in(line)
            if not found and not self._above.cells and self._above.number != line.number:
                self._titles.end_table()
            self._note_demand(line, found)
            self._titles.open(line, has_ids=bool(found))
            self.openings += found
        self._above = line

    def _openings_in(self, line: Line) -> list[Opening]:
        found: list[Opening] = []
        for column, cell in enumerate(line.cells):
            header = self._titles.header_of(line, column)
            for token in opening_tokens(cell, header, self._id_rules):
                place = self._place_of(line, token)
                if (token.label and not _SENTENCE_FOLLOWS.match(token.rest)) or (
                    column and _is_later_cell(line, column, found)
                ):
                    place = "later"
                if is_id_name(token.label) or header.endswith("id"):
                    place = "start"
                cells = [token.rest.lstrip("])}】"), *line.cells[column + 1 : column + _MAX_CELLS_AFTER]]
                opening = self._opening(token, line, place, cells, header)
                found.append(opening._replace(beside=self._titles.header_of(line, column + 1)))
        closing = closing_token(line.cells[-1], self._id_rules)
        if closing and not found:
            found.append(self._opening(closing, line, "closing", line.cells, ""))
        return found

    def _opening(self, token: Token, line: Line, place: Place, cells: list[str], header: str) -> Opening:
        cells = [cell[:_MAX_TEXT_LENGTH] for cell in cells if cell]
        demand = max(filter(OBLIGATION.search, cells), key=len, default="")
        if not cells and len(line.cells) == 2 and OBLIGATION.search(line.cells[0]):
            demand = line.cells[0][:_MAX_TEXT_LENGTH]
        titles = filter(None, [token.label.casefold(), header, *self._titles.above(line)])
        return Opening(
            token.id, line.number, place, " | ".join(cells[:2]), demand, "", tuple(titles), token.label
        )

    def _place_of(self, line: Line, token: Token) -> Place:
        """Return where the line's first word stands. Wrapping can put any word at the start of a line."""
        if line.level == 1:
            return "title"
        above = self._above
        if line.level or above.level or len(above.cells) != 1 or len(line.cells) != 1:
            return "start"
        if _STARTS_BLOCK.match(line.cells[0]) or above.cells[0].endswith((".", ":", "!", "?", "。")):
            return "start"
        goes_on = token.rest.lstrip(")] ")[:1].islower()
        if not goes_on and not _ENDS_MID_SENTENCE.search(above.cells[0][-40:]):
            return "start"
        # One requirement a line, with no full stops.
        follows_id = bool(self.openings) and self.openings[-1].line == above.number
        if follows_id and above.indent == line.indent and not _STARTS_BLOCK.match(above.cells[0]):
            return "start"
        return "later"

    def _note_demand(self, line: Line, found: list[Opening]) -> None:
        """Give the line to the ID above it, if it is the first one there that says "shall"."""
        starts = [index for index, opening in enumerate(found) if opening.place in ("start", "title")]
        if starts:
            self._current = len(self.openings) + starts[-1]
        elif line.level:
            self._current = None
        elif self._current is not None:
            opening = self.openings[self._current]
            text = " ".join(line.cells)[:_MAX_TEXT_LENGTH]
            is_near = line.number - opening.line <= _DEMAND_REACH
            if is_near and not opening.demand and OBLIGATION.search(text):
                self.openings[self._current] = opening._replace(demand_below=text)
                self._current = None


def _is_later_cell(line: Line, column: int, found: list[Opening]) -> bool:
    """Return whether the row is about what an earlier cell holds: another ID, or a sentence."""
    if any(not opening.id[0].isdigit() for opening in found[:3]):
        return True
    return column == len(line.cells) - 1 or len(line.cells[column - 1].split()) > 3


def _title(text: str) -> str:
    """Return a heading or label in lower case, without its number and its punctuation."""
    return _TITLE_EDGES.sub("", text[:200].casefold().replace("_", " "))
