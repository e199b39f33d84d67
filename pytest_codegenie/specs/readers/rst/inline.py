"""Turn the inside of a reStructuredText paragraph into styled text."""

from __future__ import annotations

import re
from collections.abc import Mapping

from docutils import nodes

from pytest_codegenie.specs.readers.rst.parser import as_written
from pytest_codegenie.specs.readers.styled_runs import enclosed
from pytest_codegenie.specs.rules.styled_text import BOLD, END_BOLD, END_LINK, END_STRIKE, LINK, STRIKE, WRAP

# A role that docutils does not know, such as :ref:`the title <target>`.
_ROLE = re.compile(r"(?s):(?P<name>[\w:+.-]+):`(?P<text>.*?)(?:\s*<[^<>]*>)?`")
_STRIKE_ROLES = ("strike", "del", "s", "strikethrough", "strikeout")
_LINK_ROLES = ("ref", "doc", "need", "item", "numref", "any")
# How pandoc writes what is struck out.
_STRIKEOUT = re.compile(r"\[STRIKEOUT:([^\[\]]*+)\]")


def styled_text(element: nodes.Element, substitutions: Mapping[str, str]) -> str:
    """Return the text of a paragraph, title or term."""
    text = "".join(_text_of(node, substitutions) for node in element.children)
    return _STRIKEOUT.sub(rf"{STRIKE}\1{END_STRIKE}", as_written(text).replace("\n", WRAP))


def _text_of(node: nodes.Node, substitutions: Mapping[str, str]) -> str:
    text = node.astext()
    match node:
        case nodes.strong() | nodes.emphasis():
            return enclosed(text.replace("\n", WRAP), BOLD, END_BOLD)
        case nodes.literal():
            return f"`{text}`"
        case nodes.reference():
            return LINK + text + END_LINK
        case nodes.superscript():
            return f"^{text}"
        case nodes.substitution_reference():
            return substitutions.get(text, text)
        case nodes.citation_reference():
            return f"[{text}]"
        case nodes.footnote_reference():
            return ""
        case nodes.problematic():
            return _text_of_role(text)
    return text


def _text_of_role(written: str) -> str:
    role = _ROLE.fullmatch(written)
    if not role:
        return written
    if role["name"] in _STRIKE_ROLES:
        return STRIKE + role["text"] + END_STRIKE
    if role["name"] in _LINK_ROLES:
        return LINK + role["text"] + END_LINK
    return role["text"]
