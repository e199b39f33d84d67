"""Parse the Markdown inside a block into styled text."""

from __future__ import annotations

import re

from markdown_it import MarkdownIt
from markdown_it.utils import EnvType

from pytest_codegenie.specs.ids import normalise
from pytest_codegenie.specs.rules.styled_text import (
    BOLD,
    END_BOLD,
    END_LINK,
    END_STRIKE,
    LINK,
    RAISED,
    STRIKE,
    WRAP,
)

_PARSER = MarkdownIt("commonmark").enable("strikethrough")
# The inline parser is the slow part, and worse than linear on some input. Most text needs none of it.
_MAX_PARSED_LENGTH = 20_000
# A sign of emphasis, HTML or an escape; an underscore at the edge of a word; a link; or a hard break.
_ANY_MARKUP = re.compile(r"[*~<&\\]|(?<![^\W_])_|_(?![^\W_])|\][(\[]|  \n")
_LEADING_BOLD = re.compile(r"(?P<checkbox>(?:\[[ xX]\] )?)\*\*(?P<words>[^*\n]{1,300})\*\*")
_LINE_BREAK = re.compile(r"[ \t]?\n[ \t]*")
_TAG = re.compile(r"<(?P<slash>/?)(?P<name>[A-Za-z0-9]+)")

_MARK_BY_TOKEN = {
    "strong_open": BOLD,
    "strong_close": END_BOLD,
    "em_open": BOLD,
    "em_close": END_BOLD,
    "s_open": STRIKE,
    "s_close": END_STRIKE,
    "link_open": LINK,
    "link_close": END_LINK,
    "softbreak": WRAP,
    # Trailing spaces are invisible, so they must not change a requirement's text.
    "hardbreak": WRAP,
}
# What takes the place of the opening tag, and of the closing one.
_MARKS_BY_TAG = (
    dict.fromkeys(("b", "strong", "i", "em"), (BOLD, END_BOLD))
    | dict.fromkeys(("s", "del", "strike"), (STRIKE, END_STRIKE))
    | dict.fromkeys(("code", "tt"), ("`", "`"))
    | dict.fromkeys(("br", "li", "p"), ("\n", ""))
    | dict.fromkeys(("a", "abbr", "font", "ins", "kbd", "mark", "small", "span", "sub", "u"), ("", ""))
    | dict.fromkeys(("div", "img", "ul", "ol"), ("", ""))
    | {"sup": (RAISED, "")}
)


def to_styled_text(source: str, env: EnvType) -> str:
    """Return the styled text for inline Markdown. `env` holds the document's link definitions."""
    start = ""
    # CommonMark leaves `**FR-1:**text` as it is, but its author meant bold.
    bold = _LEADING_BOLD.match(source)
    if bold and not source.startswith("*", bold.end()):
        start = bold["checkbox"] + BOLD + to_styled_text(bold["words"], env).strip() + END_BOLD
        source = source[bold.end() :]
    if len(source) > _MAX_PARSED_LENGTH:
        return start + _parse_line_by_line(source, env)
    if not _ANY_MARKUP.search(source):
        return start + _LINE_BREAK.sub(WRAP, source)

    parts = [start]
    for token in _PARSER.parseInline(source, env)[0].children or ():
        if token.type == "code_inline":
            parts.append(f"`{token.content}`")
        elif token.type == "html_inline":
            parts.append(_replace_tag(token.content))
        else:
            parts.append(_MARK_BY_TOKEN.get(token.type, token.content))
    return normalise("".join(parts)).strip(f" \n{WRAP}")


def _parse_line_by_line(source: str, env: EnvType) -> str:
    """Parse a text that is too long as a whole. A line that is too long in itself stays as it is."""
    lines = []
    for line in map(str.strip, source.split("\n")):
        if len(line) > _MAX_PARSED_LENGTH:
            lines.append(line)
        else:
            lines.append(to_styled_text(line, env))
    return WRAP.join(lines)


def _replace_tag(html: str) -> str:
    """Return the mark for a formatting tag. Any other tag, such as `<name>`, is a placeholder and stays."""
    if html.startswith("<!--"):
        return ""
    tag = _TAG.match(html)
    if not tag or tag["name"].lower() not in _MARKS_BY_TAG:
        return html
    opening, closing = _MARKS_BY_TAG[tag["name"].lower()]
    return closing if tag["slash"] else opening
