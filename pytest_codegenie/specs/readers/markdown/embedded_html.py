"""Turn a block of HTML inside Markdown into Markdown, so that `<details>` or `<table>` hides nothing."""

from __future__ import annotations

import re
from itertools import pairwise

_HIDDEN_START = re.compile(r"(?i)<!--|<(?P<tag>pre|script|style)\b")
_CONTAINER_TAG = re.compile(
    r"(?i)</?(?:details|summary|div|p|ul|ol|dl|dd|dt|section|center|blockquote)\b[^<>]{0,500}>"
)
_TABLE_TAG = re.compile(r"(?i)</?(?:table|thead|tbody|tfoot|tr|td|th|caption|colgroup|col)\b[^<>]{0,500}>")
_HEADING_START = re.compile(r"(?i)<h(?P<level>[1-6])\b[^<>]{0,500}>")
_ITEM_START = re.compile(r"(?i)<li\b[^<>]{0,500}>")
_HEADING_OR_ITEM_END = re.compile(r"(?i)</(?:h[1-6]|li)>")
_ROW_START = re.compile(r"(?i)<tr\b")
_CELL_START = re.compile(r"(?i)<t[dh]\b[^<>]{0,500}>")


def remove_hidden_parts(html: str) -> tuple[str, str]:
    """Return the HTML without its comments and code, and whatever follows one that never closes.

    The line breaks in what is removed stay, so that line numbers hold.
    """
    visible = []
    position = 0
    while start := _HIDDEN_START.search(html, position):
        visible.append(html[position : start.start()])
        closing = f"</{start['tag']}>" if start["tag"] else "-->"
        end = re.compile(closing, re.IGNORECASE).search(html, start.end())
        if end is None:
            return "".join(visible), html[start.start() :]
        visible.append("\n" * html.count("\n", start.start(), end.end()))
        position = end.end()
    return "".join(visible) + html[position:], ""


def to_markdown(html: str) -> list[tuple[int, str]]:
    """Return lines of Markdown, each with the index of the line of HTML that it came from."""
    boundaries = [row.start() for row in _ROW_START.finditer(html)] + [len(html)]
    before_rows = html[: boundaries[0]]
    lines = _text_to_markdown(before_rows)
    index = before_rows.count("\n")
    for start, end in pairwise(boundaries):
        lines += [(index, ""), (index, _row_to_markdown(html[start:end]))]
        index += html.count("\n", start, end)
    return lines


def _row_to_markdown(row: str) -> str:
    cells = []
    for cell in _CELL_START.split(row)[1:]:
        words = _TABLE_TAG.sub("", cell).split()
        cells.append(" ".join(words).replace("|", "\\|"))
    return f"| {' | '.join(cells)} |"


def _text_to_markdown(html: str) -> list[tuple[int, str]]:
    """Convert HTML that has no table rows."""
    lines = []
    for index, line in enumerate(html.split("\n")):
        if line.lstrip().startswith("<"):
            line = line.strip()
            for tag in (_HEADING_OR_ITEM_END, _TABLE_TAG, _CONTAINER_TAG):
                line = tag.sub("\n", line)
            line = _HEADING_START.sub(lambda heading: "\n" + "#" * int(heading["level"]) + " ", line)
            line = _ITEM_START.sub("\n- ", line)
        lines += [(index, part) for part in line.split("\n")]
    return lines
