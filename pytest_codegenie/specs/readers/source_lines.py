"""Find the line numbers of places in a file's text."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterator

#: The number of a line in its file, and its text.
NumberedLine = tuple[int, str]
# How far ahead a piece is looked for, so that those which are not there cost little.
_REACH = 200_000


def line_at(text: str, position: int) -> int:
    """Return the number of the line that the position is in, from 1."""
    return text.count("\n", 0, position) + 1


def matches_with_lines(pattern: re.Pattern[str], text: str) -> Iterator[tuple[int, re.Match[str]]]:
    """Yield the line of each match, and the match. The text is gone through only once."""
    line = 1
    position = 0
    for found in pattern.finditer(text):
        line += text.count("\n", position, found.start())
        position = found.start()
        yield line, found


class LineFinder:
    """Finds the lines of pieces of a text that are asked for in order, for a parser that gives no lines."""

    def __init__(self, text: str, first_line: int) -> None:
        #: Where the search goes on.
        self.position = 0
        self._text = text
        self._first_line = first_line
        self._line_ends = [found.start() for found in re.finditer("\n", text)]

    @property
    def line(self) -> int:
        """The line that the search has come to."""
        return self._first_line + bisect_left(self._line_ends, self.position)

    def find(self, piece: str) -> int:
        """Return the line on which the piece starts, and go on to its end. Its lines may be indented."""
        first = None
        for part in filter(None, map(str.strip, piece.split("\n"))):
            start = self._text.find(part, self.position, self.position + len(part) + _REACH)
            if start >= 0:
                self.position = start + len(part)
                first = first or self.line
        return first or self.line
