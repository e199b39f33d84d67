"""Read a StrictDoc `.sdoc` file: its requirements, their relations, and the files that it includes."""

from __future__ import annotations

import os
from pathlib import Path

from pytest_codegenie._util.files import absolute, read_text, relative
from pytest_codegenie.errors import UnreadableError
from pytest_codegenie.findings import Code, Finding, Source
from pytest_codegenie.specs.model import Document, SpecFile, SpecInfo
from pytest_codegenie.specs.other_files import depend_on
from pytest_codegenie.specs.readers.tools.folders import folders_above
from pytest_codegenie.specs.readers.tools.item_entries import (
    add_other_fields,
    entry_from_item,
    missing_id_finding,
    one_line,
)
from pytest_codegenie.specs.readers.tools.item_kinds import is_test_or_code
from pytest_codegenie.specs.readers.tools.strictdoc_parser import (
    PREAMBLE_TAGS,
    TEXT_FIELDS,
    SdocNode,
    parse_sdoc,
)
from pytest_codegenie.specs.rules.document import document_from_entries
from pytest_codegenie.specs.rules.entries import SpecEntry

_INCLUDE_TAGS = {"DOCUMENT_FROM_FILE", "FRAGMENT_FROM_FILE"}
_STRUCTURE_TAGS = {"SECTION", "TEXT", "FRAGMENT"} | PREAMBLE_TAGS | _INCLUDE_TAGS


def read(file: SpecFile) -> Document:
    """Return the requirements in an `.sdoc` file."""
    nodes = parse_sdoc(file.text)
    entries: dict[SdocNode, SpecEntry] = {}
    findings = []
    for node in nodes:
        if node.tag in _STRUCTURE_TAGS or is_test_or_code(node.tag):
            continue
        if node.fields.get("UID"):
            title = node.fields.get("TITLE", "")
            status = node.fields.get("STATUS", "")
            entries[node] = entry_from_item(node.fields["UID"], node.line, title, node.text, status)
            text_fields = [name for name in TEXT_FIELDS if node.fields.get(name) == node.text]
            add_other_fields(entries[node], node.fields, ("UID", "MID", "TITLE", "RELATIONS", *text_fields))
        else:
            findings.append(missing_id_finding(Source(file.name, node.line), "UID"))
    findings += _add_parents(nodes, entries, file.name)
    info = SpecInfo(file.name, nodes[0].fields.get("TITLE", ""))
    document = document_from_entries(list(entries.values()), info)
    document.findings += findings
    _add_included_files(nodes, file, document)
    return document


def _add_parents(nodes: list[SdocNode], entries: dict[SdocNode, SpecEntry], path: str) -> list[Finding]:
    """Give the entries their parents from relations and nesting. Return a finding for each lost child."""
    by_id = {entry.id: entry for entry in entries.values()}
    # A relation may also lead to a section or a test.
    other_ids = {one_line(node.fields.get("UID", "")) for node in nodes} - by_id.keys()
    # For each node, its own entry or else that of the nearest node around it.
    nearest_entry: dict[SdocNode | None, SpecEntry | None] = {None: None}
    for node in nodes:
        nearest_entry[node] = entries.get(node) or nearest_entry[node.outer]

    findings = []
    for node, entry in entries.items():
        entry.parents += [parent for parent in node.related_ids("Parent") if parent not in other_ids]
        outer = nearest_entry[node.outer]
        if outer:
            entry.parents.append(outer.id)
        for child in node.related_ids("Child"):
            if child in by_id:
                by_id[child].parents.append(entry.id)
            elif child not in other_ids:
                message = (
                    f"{child}, a child of {entry.id}, is not in this file, so the link is not followed. "
                    f"Give {child} a Parent relation instead."
                )
                findings.append(Code.UNKNOWN_PARENT.finding(message, Source(path, node.line), entry.id))
    return findings


def _add_included_files(nodes: list[SdocNode], file: SpecFile, document: Document) -> None:
    """List the files that are included at any depth, so that they are read even if nobody names them."""
    project_folder = os.path.realpath(folders_above(file)[-1])
    seen = {os.path.realpath(file.path)}
    # Each path goes with the line of this file that leads to it.
    waiting = _included_paths(nodes, file.path)
    while waiting:
        path, line = waiting.pop()
        depend_on(file, path)
        real_path = os.path.realpath(path)
        if real_path in seen:
            continue
        seen.add(real_path)
        name = relative(path, file.path.parent)
        if not (Path(real_path).is_relative_to(project_folder) and os.path.isfile(path)):
            message = f"The included file {name} is not in the project. Correct the path."
            document.findings.append(Code.UNREADABLE_SPEC.finding(message, Source(file.name, line)))
            continue
        document.design_paths[name] = line
        try:
            included_nodes = parse_sdoc(read_text(path))
        except UnreadableError:
            continue  # It is reported at its own line when its turn comes.
        waiting += [(deeper, line) for deeper, _ in _included_paths(included_nodes, path)]


def _included_paths(nodes: list[SdocNode], path: Path) -> list[tuple[Path, int]]:
    """Return the files that the nodes of the file at `path` include, each with the node's line."""
    includes = [node for node in nodes if node.tag in _INCLUDE_TAGS]
    return [(absolute(path.parent / node.fields.get("FILE", "")), node.line) for node in includes]
