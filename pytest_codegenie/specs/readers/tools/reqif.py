"""ReqIF: which objects are requirements, and which of their attributes hold what."""

from __future__ import annotations

from collections.abc import Mapping

from pytest_codegenie.errors import UnreadableError
from pytest_codegenie.findings import Source
from pytest_codegenie.specs.model import Document, SpecFile, SpecInfo
from pytest_codegenie.specs.readers.tools.items import (
    is_evidence,
    leads_to_child,
    leads_to_parent,
    letters,
    new_entry,
    without_id,
)
from pytest_codegenie.specs.readers.tools.reqif_objects import SpecObject, load
from pytest_codegenie.specs.rules.entries import Entry, document_of

_USUAL_NAMES = {
    "id": ("ReqIF.ForeignID", "UID", "ID"),
    "title": ("ReqIF.Name", "Title", "ReqIF.ChapterName", "Object Heading", "LONG-NAME"),
    "text": ("ReqIF.Text", "Object Text", "ReqIF.Description", "Text", "Description"),
    "status": ("Status", "ReqIF.ForeignState"),
}
_HEADING_KINDS = {"heading", "section", "chapter", "folder"}
_HEADING_NAMES = ("ReqIF.ChapterName", "Object Heading")
_PROSE_KINDS = {"text", "information", "info", "note", "comment"}


def read(file: SpecFile) -> Document:
    content = load(file.text)
    names = _USUAL_NAMES | {role: (name,) for role, name in file.config.reqif_fields.items()}
    objects = [item for item in content.objects if not is_evidence(item.kind)]
    # Without text, a requirement could not be told from a heading.
    for role in ("id", "text"):
        _require(role, names, [item for item in objects if letters(item.kind) not in _HEADING_KINDS])
    entries: list[tuple[str, Entry]] = []
    findings = []
    for item in objects:
        identifier, title, text, status = (_first(item, names[role]) for role in _USUAL_NAMES)
        if not text and _is_heading(item):
            continue
        if identifier:
            entry = new_entry(identifier, item.line, title, text, status)
            if _first(item, ("ReqIF.ForeignDeleted",)).lower() in ("true", "1"):
                entry.take_status("withdrawn")
            entries.append((item.identifier, entry))
        elif letters(item.kind) not in _PROSE_KINDS | _HEADING_KINDS:
            findings.append(without_id(Source(file.name, item.line), names["id"][0]))
    by_identifier = dict(entries)
    for relation in content.relations:
        source, target = by_identifier.get(relation.source), by_identifier.get(relation.target)
        if source and target and leads_to_parent(relation.kind):
            source.parents.append(target.id)
        elif source and target and leads_to_child(relation.kind):
            target.parents.append(source.id)
    document = document_of([entry for _, entry in entries], SpecInfo(file.name, content.title))
    document.findings += findings
    return document


def _first(item: SpecObject, names: tuple[str, ...]) -> str:
    values = {name.casefold(): value for name, value in item.values.items() if value}
    return next((values[name.casefold()] for name in names if name.casefold() in values), "")


def _is_heading(item: SpecObject) -> bool:
    """DOORS gives headings and requirements one type, and only the attributes tell them apart."""
    return letters(item.kind) in _HEADING_KINDS or bool(_first(item, _HEADING_NAMES))


def _require(role: str, names: Mapping[str, tuple[str, ...]], objects: list[SpecObject]) -> None:
    if objects and not any(_first(item, names[role]) for item in objects):
        present = sorted({name for item in objects for name, value in item.values.items() if value})
        raise UnreadableError(
            f"No object has its {'ID' if role == 'id' else role} in {' or '.join(names[role])}. "
            f"Set reqif_fields.{role} to one of the attributes that they have: {', '.join(present)}.",
            objects[0].line,
        )
