"""StrictDoc: the nodes of an `.sdoc` file."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from pytest_codegenie._util.files import absolute, read_text, relative
from pytest_codegenie.errors import UnreadableError
from pytest_codegenie.findings import Code, Finding, Source
from pytest_codegenie.specs.ids import normalise
from pytest_codegenie.specs.model import Document, SpecFile, SpecInfo
from pytest_codegenie.specs.readers.tools.items import (
    folders_above,
    is_evidence,
    new_entry,
    one_line,
    refuse_conflict,
    without_id,
)
from pytest_codegenie.specs.rules.entries import Entry, document_of

_TAG = re.compile(r"(\[\[?)(/?)([A-Z][A-Z0-9_]*+)\]\]?")
_FIELD = re.compile(r"([A-Z][\w-]*+):(.*)")
_RELATION_FIELD = re.compile(r"(?:- | ++)([A-Z_]++):(.*)")
_OPENS_TEXT = re.compile(r"[A-Z][\w-]*+: >>>")
_PREAMBLE = {"DOCUMENT", "GRAMMAR"}
_INCLUDES = {"DOCUMENT_FROM_FILE", "FRAGMENT_FROM_FILE"}
_STRUCTURE = {"SECTION", "TEXT", "FRAGMENT"} | _PREAMBLE | _INCLUDES
_TEXT_FIELDS = ("STATEMENT", "DESCRIPTION", "CONTENT")

_Lines = Iterator[tuple[int, str]]


@dataclass(eq=False)
class _Node:
    tag: str
    line: int
    outer: _Node | None
    fields: dict[str, str] = field(default_factory=dict)
    relations: list[dict[str, str]] = field(default_factory=list)

    def related(self, kind: str) -> list[str]:
        return [one_line(r["VALUE"]) for r in self.relations if r.get("TYPE") == kind and r.get("VALUE")]


def read(file: SpecFile) -> Document:
    nodes = _parse(file.text)
    entries: dict[_Node, Entry] = {}
    findings = []
    for node in nodes:
        if node.tag in _STRUCTURE or is_evidence(node.tag):
            continue
        get = node.fields.get
        if not get("UID"):
            findings.append(without_id(Source(file.name, node.line), "UID"))
            continue
        text = next(filter(None, map(get, _TEXT_FIELDS)), "")
        entries[node] = new_entry(get("UID", ""), node.line, get("TITLE", ""), text, get("STATUS", ""))
    findings += _link(nodes, entries, file.name)
    document = document_of(list(entries.values()), SpecInfo(file.name, nodes[0].fields.get("TITLE", "")))
    document.findings += findings
    _add_included(nodes, file, document)
    return document


def _parse(text: str) -> list[_Node]:
    refuse_conflict(text)
    nodes: list[_Node] = []
    open_nodes: list[_Node] = []
    node = None
    lines = enumerate((line.rstrip() for line in normalise(text).split("\n")), 1)
    for number, line in lines:
        tag = _TAG.fullmatch(line.lstrip())
        if not line:
            node = None
        elif line == "[FREETEXT]":
            _text_until("[/FREETEXT]", lines, number)
        elif tag and tag[2]:
            node = None
            if open_nodes and open_nodes[-1].tag == tag[3]:
                open_nodes.pop()
        elif tag:
            node = _Node(tag[3], number, open_nodes[-1] if open_nodes else None)
            nodes.append(node)
            if tag[1] == "[[" or tag[3] == "COMPOSITE_REQUIREMENT":
                open_nodes.append(node)
        elif node:
            _take_line(node, line, number, lines)
        else:
            message = "This line is in no node. Put a tag such as [REQUIREMENT] directly above its fields."
            raise UnreadableError(message, number)
    if open_nodes:
        last = open_nodes[-1]
        raise UnreadableError(f"This {last.tag} does not end. Add its closing tag.", last.line)
    if not nodes:
        raise UnreadableError("It is empty. Start it with [DOCUMENT], or remove it.")
    return nodes


def _take_line(node: _Node, line: str, number: int, lines: _Lines) -> None:
    if found := _FIELD.fullmatch(line):
        name, value = found[1], found[2].strip()
        if name in node.fields and name in ("UID", "TITLE", "STATUS", *_TEXT_FIELDS):
            raise UnreadableError(f"This node has a second {name}. Remove it, or start a new node.", number)
        node.fields[name] = _text_until("<<<", lines, number) if value == ">>>" else value
    elif node.tag in _PREAMBLE and line.startswith((" ", "- ")):
        return
    elif (found := _RELATION_FIELD.fullmatch(line)) and (line[0] == "-" or node.relations):
        if line[0] == "-":
            node.relations.append({})
        node.relations[-1][found[1]] = found[2].strip()
    else:
        raise UnreadableError("This line is not a field. Put text of several lines in >>> and <<<.", number)


def _text_until(end: str, lines: _Lines, start: int) -> str:
    taken: list[str] = []
    for _, line in lines:
        if line == end:
            return "\n".join(taken)
        # The next end is this later field's, and the nodes on the way would pass for text.
        if _OPENS_TEXT.fullmatch(line):
            break
        taken.append(line)
    raise UnreadableError(f"The text that starts here does not end. Close it with a line of {end}.", start)


def _link(nodes: list[_Node], entries: dict[_Node, Entry], path: str) -> list[Finding]:
    by_id = {entry.id: entry for entry in entries.values()}
    other_ids = {one_line(node.fields.get("UID", "")) for node in nodes} - by_id.keys()
    findings = []
    enclosing: dict[_Node | None, Entry | None] = {None: None}
    for node in nodes:
        enclosing[node] = entries.get(node) or enclosing[node.outer]
    for node, entry in entries.items():
        entry.parents += [name for name in node.related("Parent") if name not in other_ids]
        if outer := enclosing[node.outer]:
            entry.parents.append(outer.id)
        for name in node.related("Child"):
            if name in by_id:
                by_id[name].parents.append(entry.id)
            elif name not in other_ids:
                message = (
                    f"{name}, a child of {entry.id}, is not in this file, so the link is not followed. "
                    f"Give {name} a Parent relation instead."
                )
                findings.append(Code.UNKNOWN_PARENT.finding(message, Source(path, node.line), entry.id))
    return findings


def _add_included(nodes: list[_Node], file: SpecFile, document: Document) -> None:
    """Have included files read too, at any depth, also where only this one is named as a spec."""
    top = os.path.realpath(folders_above(file)[-1])
    seen = {os.path.realpath(file.path)}
    waiting = [(path, node.line) for node, path in _included(nodes, file.path)]
    while waiting:
        path, line = waiting.pop()
        if (real_path := os.path.realpath(path)) in seen:
            continue
        seen.add(real_path)
        name = relative(path, file.path.parent)
        if not (Path(real_path).is_relative_to(top) and os.path.isfile(path)):
            message = f"The included file {name} is not in the project. Correct the path."
            document.findings.append(Code.UNREADABLE_SPEC.finding(message, Source(file.name, line)))
            continue
        document.design_paths[name] = line
        try:
            waiting += [(deeper, line) for _, deeper in _included(_parse(read_text(path)), path)]
        except UnreadableError:
            continue  # It is reported at its own line when its turn comes.


def _included(nodes: list[_Node], path: Path) -> list[tuple[_Node, Path]]:
    return [(n, absolute(path.parent / n.fields.get("FILE", ""))) for n in nodes if n.tag in _INCLUDES]
