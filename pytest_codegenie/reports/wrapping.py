"""Break text into lines that are safe to print, and never in the middle of a word.

People copy node IDs, keys and paths. So a word that fits the terminal stays on one line, even where that
line grows too long. A word that is wider than the terminal breaks only after `::` or `/`.
"""

from __future__ import annotations

import re

from pytest_codegenie._util.words import printable

# Where a backslash must go, since GitHub Actions obeys a log line that starts with `::` or holds `##[`.
_CI_COMMAND = re.compile(r"(^\s*(?=::)|##(?=\[))")

_WORD = re.compile(
    r"""
    [ ]*+                                               # the spaces before it
    (?: [^ :]*+ :: [^ \[]*+ \[ [^\]]{0,500}+ \] [^ ]*   # a node ID, whose parameters may hold spaces
      | [^ ]+
    )
    """,
    re.VERBOSE,
)
_AROUND_A_WORD = " ()'\"`,.;:"
_AFTER_DOUBLE_COLON = re.compile(r"(?<=::)(?!:)")
_AFTER_SLASH = re.compile(r"(?<=/)(?!/)")

# Chinese and Japanese have no spaces. A line may end between two of their letters, or after 、 or 。
_IDEOGRAPHS_AND_KANA = "\u3041-\u3096\u30a1-\u30fa\u3400-\u9fff"
# It takes milliseconds to compile, so `re` does that when a word first needs it.
_BETWEEN_IDEOGRAPHS = f"(?<=[{_IDEOGRAPHS_AND_KANA}、。，])(?=[{_IDEOGRAPHS_AND_KANA}])"
_NODE_ID_OR_PATH = re.compile(r"::|/[^/]*\.[a-z]")


def width_of(text: str) -> int:
    """Return how many columns of a terminal the text takes. A wide character takes two."""
    if text.isascii():
        return len(text)
    from wcwidth import wcswidth

    return max(wcswidth(text), 0) or len(text)


def safe_lines(text: str) -> list[str]:
    """Return the lines of a user's text, escaped so that they drive neither a terminal nor a CI service."""
    return [_defuse_ci_command(line) for line in printable(text).split("\n")]


def wrap(text: str, width: int, hang: int = 0, terminal_width: int | None = None) -> list[str]:
    """Return the text as safe lines of at most `width` columns, unless a word is too long for that.

    A line that continues another keeps that line's indentation, and gets `hang` more spaces. Give
    `terminal_width` where the text fills only a part of the terminal, as in a table.
    """
    lines = []
    for line in safe_lines(text):
        if width_of(line) <= width:
            lines.append(line)
        else:
            parts = _break_line(line, width, hang, terminal_width or width)
            lines += map(_defuse_ci_command, parts)
    return lines


def word_widths(text: str, terminal_width: int) -> set[int]:
    """Return the widths of the parts of a text that `wrap` keeps whole, however narrow the column."""
    widths = set()
    for word in set(_WORD.findall(text.replace("\n", " "))):
        for part in _split_word(word.lstrip(), 0, terminal_width):
            widths.add(width_of(part))
    return widths


def _defuse_ci_command(line: str) -> str:
    if "::" in line or "##[" in line:
        return _CI_COMMAND.sub(r"\1\\", line)
    return line


def _break_line(text: str, width: int, hang: int, terminal_width: int) -> list[str]:
    """Fill lines with the words of one line that is too long."""
    own_indent = len(text) - len(text.lstrip(" "))
    indent = " " * min(own_indent + hang, width // 2)
    room = width - len(indent)
    lines = []
    line = ""
    for word in _WORD.findall(text.rstrip(" ")):
        for part in _split_word(word, room, terminal_width):
            if width_of(line + part) <= width or _must_stay_on(line, part, room):
                line += part
            else:
                lines.append(line)
                line = indent + part.lstrip()
    lines.append(line)
    return lines


def _must_stay_on(line: str, word: str, room: int) -> bool:
    """Tell whether a word that does not fit on a line would gain nothing from the next one."""
    start = line.strip()
    if not start:
        return True
    is_lone_label = start.endswith(":") and " " not in start and word.startswith(" ")
    return is_lone_label and width_of(word.lstrip()) > room


def _split_word(word: str, room: int, terminal_width: int) -> list[str]:
    """Return the parts between which a word may break, where a new line has `room` columns for it."""
    if width_of(word.lstrip()) <= room:
        return [word]
    if not word.isascii() and not _NODE_ID_OR_PATH.search(word):
        return re.split(_BETWEEN_IDEOGRAPHS, word)
    if width_of(word.strip(_AROUND_A_WORD)) <= terminal_width:
        return [word]
    parts = []
    for name in _AFTER_DOUBLE_COLON.split(word):
        if width_of(name.lstrip()) <= room:
            parts.append(name)
        else:
            parts += _AFTER_SLASH.split(name)
    return [part for part in parts if part]
