"""Read a ReqIF file: decide which objects are requirements, and which of their attributes hold what."""

from __future__ import annotations

from pytest_codegenie.errors import UnreadableError
from pytest_codegenie.findings import Source
from pytest_codegenie.specs.model import Document, SpecFile, SpecInfo
from pytest_codegenie.specs.readers.tools.item_entries import entry_from_item, missing_id_finding
from pytest_codegenie.specs.readers.tools.item_kinds import (
    is_test_or_code,
    leads_to_child,
    leads_to_parent,
    only_letters,
)
from pytest_codegenie.specs.readers.tools.reqif_parser import SpecObject, SpecRelation, parse_reqif
from pytest_codegenie.specs.rules.document import document_from_entries
from pytest_codegenie.specs.rules.entries import SpecEntry

#: For each key of the setting `reqif_fields`, the names of the attributes to try.
_AttributeNames = dict[str, tuple[str, ...]]

_USUAL_ATTRIBUTES: _AttributeNames = {
    "id": ("ReqIF.ForeignID", "UID", "ID"),
    "title": ("ReqIF.Name", "Title", "ReqIF.ChapterName", "Object Heading", "LONG-NAME"),
    "text": ("ReqIF.Text", "Object Text", "ReqIF.Description", "Text", "Description"),
    "status": ("Status", "ReqIF.ForeignState"),
}
_HEADING_KINDS = {"heading", "section", "chapter", "folder"}
_PROSE_KINDS = {"text", "information", "info", "note", "comment"}


def read(file: SpecFile) -> Document:
    """Return the requirements in a ReqIF file."""
    content = parse_reqif(file.text)
    attributes = _USUAL_ATTRIBUTES | {key: (name,) for key, name in file.config.reqif_fields.items()}
    objects = [item for item in content.objects if not is_test_or_code(item.kind)]
    not_headings = [item for item in objects if only_letters(item.kind) not in _HEADING_KINDS]
    _check_attribute_is_used("id", "ID", attributes, not_headings)
    # Without text, a requirement could not be told from a heading.
    _check_attribute_is_used("text", "text", attributes, not_headings)

    entries = []
    by_identifier = {}
    findings = []
    for item in objects:
        if not item.value(*attributes["text"]) and _is_heading(item):
            continue
        if item.value(*attributes["id"]):
            entry = _entry_from_object(item, attributes)
            entries.append(entry)
            by_identifier[item.identifier] = entry
        elif only_letters(item.kind) not in _PROSE_KINDS | _HEADING_KINDS:
            findings.append(missing_id_finding(Source(file.name, item.line), attributes["id"][0]))
    _add_parents(content.relations, by_identifier)
    document = document_from_entries(entries, SpecInfo(file.name, content.title))
    document.findings += findings
    return document


def _entry_from_object(item: SpecObject, attributes: _AttributeNames) -> SpecEntry:
    values = {key: item.value(*names) for key, names in attributes.items()}
    entry = entry_from_item(values["id"], item.line, values["title"], values["text"], values["status"])
    if item.value("ReqIF.ForeignDeleted").lower() in ("true", "1"):
        entry.update_status("withdrawn")
    return entry


def _add_parents(relations: list[SpecRelation], by_identifier: dict[str, SpecEntry]) -> None:
    for relation in relations:
        source = by_identifier.get(relation.source)
        target = by_identifier.get(relation.target)
        if source is None or target is None:
            continue
        if leads_to_parent(relation.kind):
            source.parents.append(target.id)
        elif leads_to_child(relation.kind):
            target.parents.append(source.id)


def _is_heading(item: SpecObject) -> bool:
    """Return whether the object is a heading. In DOORS only its attributes say so, and not its kind."""
    return only_letters(item.kind) in _HEADING_KINDS or bool(
        item.value("ReqIF.ChapterName", "Object Heading")
    )


def _check_attribute_is_used(
    key: str, noun: str, attributes: _AttributeNames, objects: list[SpecObject]
) -> None:
    """Raise if no object has a value in the attributes that are tried for this key of `reqif_fields`."""
    if not objects or any(item.value(*attributes[key]) for item in objects):
        return
    present: set[str] = set()
    for item in objects:
        present.update(name for name, value in item.values.items() if value)
    raise UnreadableError(
        f"No object has its {noun} in {' or '.join(attributes[key])}. "
        f"Set reqif_fields.{key} to one of the attributes that they have: {', '.join(sorted(present))}.",
        objects[0].line,
    )
