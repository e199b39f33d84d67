"""Read a ReqIF file: decide which objects are requirements, and which of their attributes hold what."""

from __future__ import annotations

import re
from typing import Literal

from pytest_codegenie.errors import UnreadableError
from pytest_codegenie.findings import Source
from pytest_codegenie.specs.model import Document, SpecFile, SpecInfo
from pytest_codegenie.specs.readers.tools.item_entries import (
    add_other_fields,
    entry_from_item,
    missing_id_finding,
)
from pytest_codegenie.specs.readers.tools.item_kinds import (
    is_test_or_code,
    leads_to_child,
    leads_to_parent,
    only_letters,
)
from pytest_codegenie.specs.readers.tools.reqif_archive import parse_reqif_archive
from pytest_codegenie.specs.readers.tools.reqif_parser import SpecObject, SpecRelation, parse_reqif
from pytest_codegenie.specs.rules.document import document_from_entries
from pytest_codegenie.specs.rules.entries import SpecEntry
from pytest_codegenie.specs.rules.parts import keep_apart
from pytest_codegenie.specs.rules.vocabulary import OBLIGATION

#: For each key of the setting `reqif_fields`, the names of the attributes to try.
_AttributeNames = dict[str, tuple[str, ...]]

_USUAL_ATTRIBUTES: _AttributeNames = {
    "id": ("ReqIF.ForeignID", "UID", "ID", "Object ID", "Object Identifier", "IE PUID", "Requirement ID"),
    "title": ("ReqIF.Name", "Title", "ReqIF.ChapterName", "Object Heading", "LONG-NAME"),
    "text": ("ReqIF.Text", "Object Text", "ReqIF.Description", "Text", "Description"),
    "status": ("Status", "ReqIF.ForeignState"),
}
_HEADING = re.compile(
    r"(?:heading|section|chapter|folder)s?|.*heading|(?:ue?)?berschrift|kapitel|ordner|titre"
)
_PROSE = re.compile(
    r"(?:free|plain)?text|info(?:rmation(?:al)?|rmative)?|note|comment|figure|rationale|hinweis|kommentar"
)
# Not the plural: DOORS names one type after a whole module, headings and all.
_REQUIREMENT = re.compile(r"(?:requirement|anforderung|exigence|requisito)(?!s$|en$|s?spec)|req$")
# Where one type serves for every object, as in DOORS, one of these attributes may tell them apart.
_TYPE_ATTRIBUTES = ("ReqIF.Category", "Object Type", "IE Object Type", "Artifact Type", "Type")

_Role = Literal["requirement", "heading", "prose", "test", "unknown"]


def read(file: SpecFile) -> Document:
    """Return the requirements in a ReqIF file, or in an archive of them."""
    places: dict[int, str] = {}
    if file.path.suffix.lower() == ".reqifz":
        content, places = parse_reqif_archive(file.data)
    else:
        content = parse_reqif(file.text)
    attributes = _USUAL_ATTRIBUTES | {key: (name,) for key, name in file.config.reqif_fields.items()}
    objects = [item for item in content.objects if _role_of(item) in ("requirement", "unknown")]
    if not objects:
        # A type such as "Text" tells nothing apart where it is the only one.
        objects = [item for item in content.objects if _demands_something(item, attributes)]
    _check_attribute_is_used("id", "ID", attributes, objects)
    # Text under a name that we do not know would be lost, and a requirement taken for a heading.
    if any(_role_of(item) == "unknown" or _has_other_text(item, attributes) for item in objects):
        _check_attribute_is_used("text", "text", attributes, objects)

    modules: dict[SpecEntry, str] = {}
    by_identifier = {}
    findings = []
    for item in objects:
        if _is_untyped_heading(item, attributes):
            continue
        if item.value(*attributes["id"]):
            entry = _entry_from_object(item, attributes)
            modules[entry] = item.module
            by_identifier[item.identifier] = entry
        else:
            findings.append(missing_id_finding(Source(file.name, item.line), attributes["id"][0]))
    keep_apart(modules)
    _add_parents(content.relations, by_identifier)
    document = document_from_entries(list(modules), SpecInfo(file.name, content.title), places)
    document.findings += findings
    return document


def _entry_from_object(item: SpecObject, attributes: _AttributeNames) -> SpecEntry:
    values = {key: item.value(*names) for key, names in attributes.items()}
    entry = entry_from_item(values["id"], item.line, values["title"], values["text"], values["status"])
    used = {name.casefold() for key in ("id", "title", "text") for name in attributes[key]}
    wording = (values["id"], values["title"], values["text"])
    taken = [name for name, value in item.values.items() if name.casefold() in used and value in wording]
    add_other_fields(entry, item.values, ["IDENTIFIER", *taken])
    # DOORS shows the prefix of the module before each number.
    if item.value("ReqIF.Prefix") and entry.id.isdigit():
        entry.aliases.append(item.value("ReqIF.Prefix") + entry.id)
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
            source.parents.append(target.name)
        elif leads_to_child(relation.kind):
            target.parents.append(source.name)


def _role_of(item: SpecObject) -> _Role:
    """Return what the object is, by its type or else by an attribute that gives one."""
    if is_test_or_code(item.kind):
        return "test"
    for kind in (item.kind, item.value(*_TYPE_ATTRIBUTES)):
        letters = only_letters(kind)
        if _HEADING.fullmatch(letters):
            return "heading"
        if _PROSE.fullmatch(letters):
            return "prose"
        if _REQUIREMENT.search(letters):
            return "requirement"
    return "unknown"


def _demands_something(item: SpecObject, attributes: _AttributeNames) -> bool:
    text = item.value(*attributes["text"])
    return _role_of(item) == "prose" and bool(item.value(*attributes["id"]) and OBLIGATION.search(text))


def _is_untyped_heading(item: SpecObject, attributes: _AttributeNames) -> bool:
    """Return whether the object has just a heading, and nothing says that it is a requirement."""
    heading = item.value("ReqIF.ChapterName", "Object Heading")
    if not heading or item.value(*attributes["text"]) or OBLIGATION.search(heading):
        return False
    return _role_of(item) == "unknown"


def _has_other_text(item: SpecObject, attributes: _AttributeNames) -> bool:
    """Return whether the object has a sentence in an attribute that is not its title."""
    title = item.value(*attributes["title"])
    return any(len(value.split()) > 3 and value != title for value in item.values.values())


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
