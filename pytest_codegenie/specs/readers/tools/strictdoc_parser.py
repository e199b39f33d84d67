"""Parse the text of a StrictDoc `.sdoc` file into nodes."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from pytest_codegenie.errors import UnreadableError
from pytest_codegenie.specs.ids import normalise
from pytest_codegenie.specs.readers.git_conflicts import check_no_conflict
from pytest_codegenie.specs.readers.source_lines import NumberedLine
from pytest_codegenie.specs.readers.tools.item_entries import one_line

#: The nodes that describe the document itself.
PREAMBLE_TAGS = {"DOCUMENT", "GRAMMAR"}
#: The fields that may hold a node's text, the usual one first.
TEXT_FIELDS = ("STATEMENT", "DESCRIPTION", "CONTENT")

# `[REQUIREMENT]`, `[[SECTION]]` or `[[/SECTION]]`
_TAG = re.compile(r"(?P<brackets>\[\[?)(?P<slash>/?)(?P<name>[A-Z][A-Z0-9_]*+)\]\]?")
_FIELD = re.compile(r"([A-Z][\w-]*+):(.*)")
# `- TYPE: Parent`, or the indented `VALUE: A` under it.
_RELATION_FIELD = re.compile(r"(?:- | ++)([A-Z_]++):(.*)")
_START_OF_TEXT = re.compile(r"[A-Z][\w-]*+: >>>")


@dataclass(eq=False)
class SdocNode:
    """A tag such as `[REQUIREMENT]`, and the fields under it."""

    tag: str
    line: int
    #: The node that it is nested in.
    outer: SdocNode | None
    fields: dict[str, str] = field(default_factory=dict)
    relations: list[dict[str, str]] = field(default_factory=list)

    @property
    def text(self) -> str:
        """The first of its text fields that is filled."""
        for name in TEXT_FIELDS:
            if self.fields.get(name):
                return self.fields[name]
        return ""

    def related_ids(self, relation_type: str) -> list[str]:
        """Return the IDs in its relations of one type, such as "Parent"."""
        return [
            one_line(relation["VALUE"])
            for relation in self.relations
            if relation.get("TYPE") == relation_type and relation.get("VALUE")
        ]


def parse_sdoc(text: str) -> list[SdocNode]:
    """Return the nodes in their order, nested ones included. Raise `UnreadableError` at any damage."""
    check_no_conflict(text)
    nodes: list[SdocNode] = []
    open_nodes: list[SdocNode] = []
    current = None
    lines = enumerate((line.rstrip() for line in normalise(text).split("\n")), 1)
    for number, line in lines:
        tag = _TAG.fullmatch(line.lstrip())
        if not line:
            current = None
        elif line == "[FREETEXT]":
            _read_text_until("[/FREETEXT]", lines, number)
        elif tag and tag["slash"]:
            current = None
            if open_nodes and open_nodes[-1].tag == tag["name"]:
                open_nodes.pop()
        elif tag:
            current = SdocNode(tag["name"], number, outer=open_nodes[-1] if open_nodes else None)
            nodes.append(current)
            if tag["brackets"] == "[[" or tag["name"] == "COMPOSITE_REQUIREMENT":
                open_nodes.append(current)
        elif current:
            _read_field(current, line, number, lines)
        else:
            message = (
                "This line is outside every node. Put a tag such as [REQUIREMENT] directly above its fields."
            )
            raise UnreadableError(message, number)
    if open_nodes:
        unclosed = open_nodes[-1]
        raise UnreadableError(f"This {unclosed.tag} does not end. Add its closing tag.", unclosed.line)
    if not nodes:
        raise UnreadableError("It is empty. Start it with [DOCUMENT], or remove it.")
    return nodes


def _read_field(node: SdocNode, line: str, number: int, lines: Iterator[NumberedLine]) -> None:
    """Add the field on this line to the node. A text of several lines is taken from `lines`."""
    found = _FIELD.fullmatch(line)
    if found:
        name = found[1]
        if name in node.fields and name in ("UID", "TITLE", "STATUS", *TEXT_FIELDS):
            raise UnreadableError(f"This node has a second {name}. Remove it, or start a new node.", number)
        value = found[2].strip()
        if value == ">>>":
            value = _read_text_until("<<<", lines, number)
        node.fields[name] = value
        return
    if node.tag in PREAMBLE_TAGS and line.startswith((" ", "- ")):
        return
    found = _RELATION_FIELD.fullmatch(line)
    if line.startswith("-"):
        node.relations.append({})
    if not found or not node.relations:
        raise UnreadableError("This line is not a field. Put text of several lines in >>> and <<<.", number)
    node.relations[-1][found[1]] = found[2].strip()


def _read_text_until(end: str, lines: Iterator[NumberedLine], start_line: int) -> str:
    text: list[str] = []
    for _, line in lines:
        if line == end:
            return "\n".join(text)
        # The next end is this later field's, and the nodes on the way would pass for text.
        if _START_OF_TEXT.fullmatch(line):
            break
        text.append(line)
    message = f"The text that starts here does not end. Close it with a line of {end}."
    raise UnreadableError(message, start_line)
