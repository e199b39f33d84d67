"""HTML blocks to Markdown, line for line, so that `<details>` or `<table>` hides nothing."""

from __future__ import annotations

import re

_HIDDEN_START = re.compile(r"(?i)<!--|<(pre|script|style)\b")
_WRAPPER = re.compile(
    r"(?i)</?(?:details|summary|div|p|ul|ol|dl|dd|dt|section|center|blockquote)\b[^<>]{0,500}>"
)
_TABLE_TAG = re.compile(r"(?i)</?(?:table|thead|tbody|tfoot|tr|td|th|caption|colgroup|col)\b[^<>]{0,500}>")
_HEADING = re.compile(r"(?i)<h([1-6])\b[^<>]{0,500}>")
_ITEM = re.compile(r"(?i)<li\b[^<>]{0,500}>")
_END = re.compile(r"(?i)</(?:h[1-6]|li)>")
_ROW = re.compile(r"(?i)<tr\b")
_CELL = re.compile(r"(?i)<t[dh]\b[^<>]{0,500}>")


def without_hidden(html: str) -> tuple[str, str]:
    """The block without comments and code, its lines kept; and the rest, if one never closes."""
    kept, position = [], 0
    while start := _HIDDEN_START.search(html, position):
        kept.append(html[position : start.start()])
        end = re.compile(f"(?i)</{start[1]}>" if start[1] else "-->").search(html, start.end())
        if end is None:
            return "".join(kept), html[start.start() :]
        kept.append("\n" * html.count("\n", start.start(), end.end()))
        position = end.end()
    return "".join(kept) + html[position:], ""


def as_markdown(html: str) -> list[tuple[int, str]]:
    """Lines of Markdown, each with its offset in the block."""
    starts = [row.start() for row in _ROW.finditer(html)]
    lines = _outside_tables(html[: starts[0]] if starts else html)
    offset = position = 0
    for start, end in zip(starts, [*starts[1:], len(html)], strict=False):
        offset += html.count("\n", position, start)
        position = start
        cells = [" ".join(_TABLE_TAG.sub("", cell).split()) for cell in _CELL.split(html[start:end])[1:]]
        lines += [(offset, ""), (offset, "| " + " | ".join(c.replace("|", "\\|") for c in cells) + " |")]
    return lines


def _outside_tables(html: str) -> list[tuple[int, str]]:
    lines = []
    for offset, line in enumerate(html.split("\n")):
        if line.lstrip().startswith("<"):
            line = _WRAPPER.sub("\n", _TABLE_TAG.sub("\n", _END.sub("\n", line.strip())))
            line = _ITEM.sub("\n- ", _HEADING.sub(lambda found: "\n" + "#" * int(found[1]) + " ", line))
        lines += [(offset, part) for part in line.split("\n")]
    return lines
