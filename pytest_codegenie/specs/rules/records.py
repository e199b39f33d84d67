"""Find requirements in nested lists and mappings, such as a YAML or JSON file holds."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from pytest_codegenie._util.located_text import Text
from pytest_codegenie.specs.ids import is_case_id, is_other_item
from pytest_codegenie.specs.model import Document, SpecFile, SpecInfo
from pytest_codegenie.specs.rules.attributes import as_text
from pytest_codegenie.specs.rules.document import document_from_entries
from pytest_codegenie.specs.rules.entries import SpecEntry
from pytest_codegenie.specs.rules.references import listed_requirements
from pytest_codegenie.specs.rules.status import is_subject_of, status_of_text, status_of_value
from pytest_codegenie.specs.rules.tables.headers import header_name, header_role, step_keyword
from pytest_codegenie.specs.rules.vocabulary import CRITERIA, OBLIGATION, OTHER_THINGS, REQUIREMENT_NOUNS

if TYPE_CHECKING:
    from pytest_codegenie._util.safe_yaml import Value

_REQUIREMENTS_KEY = re.compile(rf"(?:[\w ]+ )?(?:{REQUIREMENT_NOUNS}|reqs?)")
_NUMBERED_WORD = re.compile(r"(?=.*\d)[\w.-]{1,80}")
_ID_KEYS = ("id", "req id", "requirement id", "uid", "identifier", "key", "ref")
_GROUPS_OF_FIELDS = ("attributes", "attrs", "fields", "custom fields", "meta", "metadata", "properties")
# OpenAPI and JSON Schema keep sample data under these keys.
_EXAMPLE_KEYS = {"example", "examples", "properties", "paths", "components"}


def document_from_records(values: list[Value], file: SpecFile) -> Document | None:
    """Return the requirements and cases in a file's top-level values, or None if it is not a register."""
    entries: list[SpecEntry] = []
    for value in values:
        if isinstance(value, dict) and _is_our_own_output(value):
            return None
        entries += _entries_in(value, file, parent=None, is_listed=False)
    if not entries:
        return None
    return document_from_entries(entries, SpecInfo(file.name))


def _is_our_own_output(mapping: dict[Text, Value]) -> bool:
    """Return whether this is one of our stored files, or the output of a command with `--json`."""
    fields = {str(key): value for key, value in mapping.items()}
    return str(fields.get("schema")).startswith("codegenie.") or {"ok", "command", "data"} <= fields.keys()


def _entries_in(
    value: Value, file: SpecFile, parent: SpecEntry | None, is_listed: bool
) -> Iterator[SpecEntry]:
    """Yield the entries at any depth. `is_listed` says that a key such as `requirements` is above."""
    if isinstance(value, list):
        for item in value:
            yield from _entries_in(item, file, parent, is_listed)
    if not isinstance(value, dict):
        return

    # The mapping may be one record, with its ID in a field.
    identifier = _id_field(value)
    entry = None
    if identifier:
        entry = _entry_from_record(identifier, value, file, parent, is_listed)
    if entry:
        yield from _with_children(entry, value, file)
        return

    # Otherwise its keys may be IDs.
    for key, item in value.items():
        entry = None
        if file.ids.opening(key) == key:
            entry = _entry_from_record(key, item, file, parent, is_listed)
        if entry:
            yield from _with_children(entry, item, file)
        else:
            yield from _entries_under_key(key, item, file, parent, is_listed)


def _id_field(record: dict[Text, Value]) -> Text | None:
    """Return the value of the record's `id` field, or of the field that serves as one."""
    fields = {header_name(key): value for key, value in record.items()}
    for key in _ID_KEYS:
        value = fields.get(key)
        if isinstance(value, Text):
            return value
    return None


def _with_children(entry: SpecEntry, record: Value, file: SpecFile) -> Iterator[SpecEntry]:
    """Yield the entry, and then those that are nested in its record."""
    yield entry
    if not isinstance(record, dict):
        return
    for key, value in record.items():
        if header_role(header_name(key)) not in ("parents", "note", "evidence"):
            yield from _entries_under_key(key, value, file, entry, is_listed=False)


def _entries_under_key(
    key: str, value: Value, file: SpecFile, parent: SpecEntry | None, is_listed: bool
) -> Iterator[SpecEntry]:
    """Yield the entries in a field, unless its key says that it holds examples, risks or the like."""
    name = header_name(key)
    if not is_listed and name in _EXAMPLE_KEYS:
        return
    if not is_listed and OTHER_THINGS.fullmatch(name):
        entries = _entries_in(value, file, parent, is_listed)
        yield from (entry for entry in entries if file.ids.is_listed_hazard(entry.id))
        return
    lists_requirements = bool(_REQUIREMENTS_KEY.fullmatch(name) or CRITERIA.search(name))
    yield from _entries_in(value, file, parent, is_listed or lists_requirements)


def _entry_from_record(
    identifier: Text, record: Value, file: SpecFile, parent: SpecEntry | None, is_listed: bool
) -> SpecEntry | None:
    """Return the requirement or case that a record describes, or None if it is other data."""
    entry = SpecEntry(identifier.strip(), identifier.line, "summary", form=("record",))
    if isinstance(record, Text):
        entry.paragraphs = [record.strip()]
    elif isinstance(record, dict):
        fields = [(header_name(key), value) for key, value in record.items()]
        # The status comes last, since its meaning can depend on the text.
        for name, value in sorted(fields, key=lambda field: header_role(field[0]) == "status"):
            _read_field(entry, name, value, file)
        _add_attributes(entry, record, file)
        if not entry.text and file.ids.is_listed_hazard(entry.id):
            entry.paragraphs = [as_text(value) for name, value in fields if OTHER_THINGS.fullmatch(name)]
    if entry.title and len(entry.paragraphs) > 1 and entry.paragraphs[0] == entry.title:
        del entry.paragraphs[0]

    if is_case_id(entry.id) and not is_listed:
        entry.kind = "case"
        if parent:
            entry.covers.append(parent.id)
        return entry
    if not _is_requirement(entry, file, is_nested=parent is not None, is_listed=is_listed):
        return None
    if not is_subject_of(entry.title, entry.text):
        entry.update_status(*status_of_text(entry.title or entry.text))
    if parent:
        entry.parents.append(parent.id)
        entry.update_status(parent.status, parent.status_reason)
    return entry


def _is_requirement(entry: SpecEntry, file: SpecFile, *, is_nested: bool, is_listed: bool) -> bool:
    """Return whether a record is a requirement. Users and orders have IDs and texts too."""
    has_text = bool(entry.text)
    if is_listed and has_text and not file.ids.is_configured:
        return True
    if file.ids.is_listed_hazard(entry.id):
        return has_text
    if is_other_item(entry.id):
        return False
    if not file.ids.accepts(entry.id):
        return _is_requirement_by_its_text(entry, file)
    if is_listed:
        return True
    is_in_register = file.named or is_nested or "requirement" in file.name.lower()
    reads_as_requirement = file.ids.is_requirement(entry.id) or bool(OBLIGATION.search(entry.text))
    # Any two of these signs will do.
    return has_text + is_in_register + reads_as_requirement >= 2


def _is_requirement_by_its_text(entry: SpecEntry, file: SpecFile) -> bool:
    """Return whether a record with an ID such as `r-1` or `7` is a requirement."""
    if file.ids.is_configured or not _NUMBERED_WORD.fullmatch(entry.id):
        return False
    if "shall" in entry.text.casefold():
        return True
    return "requirement" in file.path.name.lower() and OBLIGATION.search(entry.text) is not None


def _read_field(entry: SpecEntry, name: str, value: Value, file: SpecFile) -> None:
    """Put one field of a record where it belongs in the entry."""
    texts = _texts_in(value)
    joined = ", ".join(texts)
    if not joined or name in _ID_KEYS:
        return
    role = header_role(name)
    if name in ("covers", "verifies", "requirements") or (is_case_id(entry.id) and role == "requirement"):
        entry.covers += listed_requirements(joined, file.ids, entry.line)
    elif role == "title":
        entry.title = joined
    elif role in ("text", "requirement") or name == "body":
        entry.paragraphs += texts
    elif role == "status":
        entry.read_status(name, joined)
    elif role == "parents" and isinstance(value, list):
        entry.parents += texts
    elif role == "parents":
        entry.parents += listed_requirements(joined, file.ids, entry.line)
    elif role in ("tests", "evidence"):
        entry.add_tests(joined, file.ids, may_be_prose=role == "evidence")
    elif role == "steps":
        steps = [step_keyword(name) + text for text in texts]
        entry.steps += steps
        entry.paragraphs += steps
    elif name in ("deferred", "withdrawn", "deleted") and joined.lower() in ("true", "yes"):
        entry.update_status(*status_of_value(name))


def _add_attributes(entry: SpecEntry, record: dict[Text, Value], file: SpecFile) -> None:
    """Keep the fields that are not the ID, the title or the text."""
    for key, value in record.items():
        name = header_name(key)
        is_wording = name == "body" or header_role(name) in ("title", "text", "requirement")
        if (is_wording and _texts_in(value)) or (name in _ID_KEYS and value is _id_field(record)):
            continue
        if isinstance(value, dict) and name in _GROUPS_OF_FIELDS:
            for inner_key, inner in value.items():
                entry.add_attribute(inner_key, as_text(inner))
        elif not _holds_records(value, file):
            entry.add_attribute(key, as_text(value))


def _holds_records(value: Value, file: SpecFile) -> bool:
    """Return whether a field lists requirements or cases, which have attributes of their own."""
    if isinstance(value, list):
        return any(_holds_records(item, file) for item in value)
    if not isinstance(value, dict):
        return False
    return _id_field(value) is not None or any(file.ids.opening(key) == key for key in value)


def _texts_in(value: Value) -> list[str]:
    """Return the text of a scalar, or of each scalar in a list."""
    if isinstance(value, Text):
        return [value.strip()]
    if isinstance(value, list):
        return [item.strip() for item in value if isinstance(item, Text)]
    return []
