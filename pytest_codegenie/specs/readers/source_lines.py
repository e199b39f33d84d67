"""Find the line numbers of places in a file's text."""

from __future__ import annotations

import re
from collections.abc import Iterator

#: The number of a line in its file, and its text.
NumberedLine = tuple[int, str]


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
