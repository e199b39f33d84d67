"""Inline Markdown to marked text."""

from __future__ import annotations

import re

from markdown_it import MarkdownIt
from markdown_it.utils import EnvType

from pytest_codegenie.specs.ids import normalise
from pytest_codegenie.specs.rules import marked

# The inline parser is the slow part, and worse than linear on some input. Most text needs none of it.
_MAX_PARSED = 20_000
_PARSER = MarkdownIt("commonmark").enable("strikethrough")
_MARKUP = re.compile(r"[*~<&\\]|(?<![^\W_])_|_(?![^\W_])|\][(\[]|  \n")
_LEADING_BOLD = re.compile(r"((?:\[[ xX]\] )?)\*\*([^*\n]{1,300})\*\*")
_LINE_BREAK = re.compile(r"[ \t]?\n[ \t]*")
_TAG_NAME = re.compile(r"<(/?)([A-Za-z0-9]+)")
_TOKEN_MARKS = {
    "strong_open": marked.BOLD,
    "strong_close": marked.END_BOLD,
    "em_open": marked.BOLD,
    "em_close": marked.END_BOLD,
    "s_open": marked.STRIKE,
    "s_close": marked.END_STRIKE,
    "link_open": marked.LINK,
    "link_close": marked.END_LINK,
    "softbreak": marked.WRAP,
    # Trailing spaces are invisible, so they must not change a requirement's text.
    "hardbreak": marked.WRAP,
}
_TAG_MARKS = (
    dict.fromkeys(("b", "strong", "i", "em"), (marked.BOLD, marked.END_BOLD))
    | dict.fromkeys(("s", "del", "strike"), (marked.STRIKE, marked.END_STRIKE))
    | dict.fromkeys(("code", "tt"), ("`", "`"))
    | dict.fromkeys(("br", "li", "p"), ("\n", ""))
    | dict.fromkeys(
        (
            "a",
            "abbr",
            "div",
            "font",
            "img",
            "ins",
            "kbd",
            "mark",
            "small",
            "span",
            "sub",
            "sup",
            "u",
            "ul",
            "ol",
        ),
        ("", ""),
    )
)


def to_marked(source: str, env: EnvType) -> str:
    lead = ""
    # CommonMark leaves `**FR-1:**text` as it is, but its author meant bold.
    if (bold := _LEADING_BOLD.match(source)) and not source.startswith("*", bold.end()):
        lead = bold[1] + marked.BOLD + to_marked(bold[2], env).strip() + marked.END_BOLD
        source = source[bold.end() :]
    if len(source) > _MAX_PARSED:
        return lead + _by_line(source, env)
    if not _MARKUP.search(source):
        return lead + _LINE_BREAK.sub(marked.WRAP, source)
    parts = [lead]
    for token in _PARSER.parseInline(source, env)[0].children or ():
        if token.type == "code_inline":
            parts.append(f"`{token.content}`")
        elif token.type == "html_inline":
            parts.append(_tag(token.content))
        else:
            parts.append(_TOKEN_MARKS.get(token.type, token.content))
    return normalise("".join(parts)).strip(f" \n{marked.WRAP}")


def _by_line(source: str, env: EnvType) -> str:
    lines = (line.strip() for line in source.split("\n"))
    return marked.WRAP.join(line if len(line) > _MAX_PARSED else to_marked(line, env) for line in lines)


def _tag(html: str) -> str:
    """Formatting tags go. Anything else, such as `<name>`, is a placeholder in the text."""
    if html.startswith("<!--"):
        return ""
    found = _TAG_NAME.match(html)
    if found and (marks := _TAG_MARKS.get(found[2].lower())):
        return marks[bool(found[1])]
    return html
