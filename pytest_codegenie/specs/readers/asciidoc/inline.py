"""Turn the inside of an AsciiDoc paragraph into styled text."""

from __future__ import annotations

import html
import re

from pytest_codegenie.specs.rules.styled_text import BOLD, END_BOLD, END_LINK, END_STRIKE, LINK, STRIKE, WRAP

_WORDS = r"(?=\S)(.{1,1000}?)(?<=\S)"
#: An anchor in a line: `[[name]]`, `[[name,label]]` or `anchor:name[]`.
ANCHOR = re.compile(r"(?<!\[)\[\[([\w:][\w:.-]*+)(?:,[^\[\]]*+)?\]\](?!\])|anchor:([\w:.-]++)\[[^\[\]]*+\]")
# What must stay as it is: code, and text that is passed through.
_LITERAL = re.compile(r"`\+?([^`]{1,500}?)\+?`|\+\+\+?(.{1,500}?)\+\+\+?|pass:\w*\[([^\[\]]*+)\]")
_REPLACEMENTS = [
    (ANCHOR, ""),
    (re.compile(r"\[\[\[([^\[\],]++)[^\[\]]*+\]\]\]"), r"[\1]"),
    (re.compile(r"(?:footnote|image|icon):[^\s\[\]]*+\[[^\[\]]*+\]"), ""),
    (re.compile(r"<<(?:[^<>,]*+,\s*+)?([^<>]++)>>"), rf"{LINK}\1{END_LINK}"),
    (re.compile(r"\b(?:xref:|link:|https?://)[^\s\[\]]{1,500}+\[([^\[\]]++)\]"), rf"{LINK}\1{END_LINK}"),
    (re.compile(r"\b(?:xref|link):([^\s\[\]]{1,500}+)\[\]"), rf"{LINK}\1{END_LINK}"),
    (re.compile(rf"\[\.?(?:line-through|strike|del)\](##?|\*){_WORDS}\1"), rf"{STRIKE}\2{END_STRIKE}"),
    (re.compile(rf"\[[\w.# -]{{1,80}}\](##?){_WORDS}\1"), r"\2"),
    (re.compile(rf"\*\*{_WORDS}\*\*"), rf"{BOLD}\1{END_BOLD}"),
    (re.compile(rf"(?<![\w*\\])\*{_WORDS}\*(?![\w*])"), rf"{BOLD}\1{END_BOLD}"),
    (re.compile(rf"(?<!\w)__{_WORDS}__(?!\w)"), rf"{BOLD}\1{END_BOLD}"),
    (re.compile(rf"(?<![\w\\])_{_WORDS}_(?!\w)"), rf"{BOLD}\1{END_BOLD}"),
]
_PLACEHOLDER = "\ufdd8"
_ENTITY = re.compile(r"&#?\w{1,10};")


def styled_text(lines: list[str]) -> str:
    """Return the text of a paragraph with these lines."""
    text = WRAP.join(line.strip().removesuffix(" +") for line in lines).replace(_PLACEHOLDER, "")
    literals = [_shown(found) for found in _LITERAL.finditer(text)]
    text = _LITERAL.sub(_PLACEHOLDER, text)
    for pattern, replacement in _REPLACEMENTS:
        text = pattern.sub(replacement, text)
    text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
    remaining = iter(literals)
    return re.sub(_PLACEHOLDER, lambda _: next(remaining, ""), text)


def _shown(literal: re.Match[str]) -> str:
    if literal[1]:
        return f"`{literal[1]}`"
    return literal[2] or literal[3] or ""
