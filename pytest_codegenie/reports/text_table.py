"""Tables that fit a terminal, and show a user's text as text."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from itertools import zip_longest

from pytest_codegenie._util.words import printable

Paint = Callable[[str, str], str]

_GAP = 2
# GitHub Actions obeys a log line that starts with `::`, or that holds `##[`.
_CI_COMMAND = re.compile(r"(^\s*(?=::)|##(?=\[))")
_PIECE = re.compile(r" *(?:[^ /:]+(?:/|:+)?|[/:]+)")
_COLOURS = {"red": 31, "green": 32, "yellow": 33, "bold": 1, "dim": 2}


def ansi(text: str, colour: str) -> str:
    return f"\x1b[{_COLOURS[colour]}m{text}\x1b[0m" if text and colour else text


def no_colour(text: str, colour: str) -> str:
    return text


def width_of(text: str) -> int:
    if text.isascii():
        return len(text)
    from wcwidth import wcswidth

    return max(wcswidth(text), 0) or len(text)


def wrap(text: str, width: int, hang: int = 0) -> list[str]:
    """Break at spaces and after `/` and `::`, so that paths and node IDs stay readable."""
    lines = []
    for paragraph in printable(text).split("\n"):
        if width_of(paragraph) <= width:
            lines.append(paragraph)
            continue
        indent = " " * min(len(paragraph) - len(paragraph.lstrip(" ")) + hang, width // 2)
        line = ""
        for word in re.findall(r" *[^ ]+", paragraph):
            for piece in [word] if width_of(indent + word.lstrip()) <= width else _PIECE.findall(word):
                fits_alone = width_of(indent + piece.lstrip()) <= width
                for part in [piece] if fits_alone else piece:
                    if line.strip() and width_of(line + part) > width:
                        lines.append(line.rstrip())
                        line, part = indent, part.lstrip()
                    line += part
        lines.append(line)
    return [_CI_COMMAND.sub(r"\1\\", line) if "::" in line or "##[" in line else line for line in lines]


def _plain(column: int, line: str) -> str:
    return line


def table(
    headers: Sequence[str],
    rows: Sequence[Sequence[str]],
    width: int,
    style: Callable[[int, str], str] = _plain,
) -> list[str]:
    """Lines no wider than `width`. The widest columns give way first.

    Only padding is left once the cells are wrapped. Importing tabulate for it adds a tenth to a short run.
    """
    floors = [width_of(header) + 2 for header in headers]
    widths = [
        max(floor, *(width_of(line) for row in rows for line in printable(row[i]).split("\n")), 0)
        for i, floor in enumerate(floors)
    ]
    # The first column names the row, and people copy from it.
    floors[0] = max(floors[0], min(widths[0], width * 2 // 5))
    room = width - _GAP * (len(headers) - 1)
    cap = max(min(max(widths), room), 1)
    while cap > 1 and sum(max(min(w, cap), floor) for w, floor in zip(widths, floors, strict=True)) > room:
        cap -= 1
    widths = [max(min(w, cap), floor) for w, floor in zip(widths, floors, strict=True)]
    cells = [[wrap(cell, widths[i], 2) for i, cell in enumerate(row)] for row in rows]
    widths = [
        max([width_of(header) + 2, *(width_of(line) for row in cells for line in row[i])])
        for i, header in enumerate(headers)
    ]

    def joined(parts: Sequence[str], style: Callable[[int, str], str] = _plain) -> str:
        padded = (style(i, part) + " " * (widths[i] - width_of(part)) for i, part in enumerate(parts))
        return (" " * _GAP).join(padded).rstrip()

    body = [joined(parts, style) for row in cells for parts in zip_longest(*row, fillvalue="")]
    return [joined(headers), joined(["-" * w for w in widths]), *body]
