"""Turn an item of another tool into an entry, or into a finding if it has no ID."""

from __future__ import annotations

from collections.abc import Container, Mapping

from pytest_codegenie.findings import Code, Finding, Source
from pytest_codegenie.specs.ids import normalise
from pytest_codegenie.specs.rules.attributes import as_text
from pytest_codegenie.specs.rules.entries import SpecEntry
from pytest_codegenie.specs.rules.status import status_of_value


def entry_from_item(identifier: str, line: int, title: str, text: str, status: str) -> SpecEntry:
    """Return the definition that an item's fields give, with their spaces and hyphens made plain."""
    text = "\n".join(part.rstrip() for part in normalise(text).split("\n")).strip()
    entry = SpecEntry(one_line(identifier), line, title=one_line(title), paragraphs=[text])
    status = one_line(status)
    if status.lower() == "inactive":
        entry.update_status("withdrawn")
    else:
        entry.update_status(*status_of_value(status))
    return entry


def add_other_fields(entry: SpecEntry, fields: Mapping[str, object], used: Container[str]) -> None:
    """Keep an item's fields as attributes, but for those that are `used` for something else."""
    for name, value in fields.items():
        if name not in used:
            entry.add_attribute(name, normalise(as_text(value)))


def missing_id_finding(source: Source, id_field: str) -> Finding:
    """Return the finding for an item that lacks the field for its ID."""
    return Code.MISSING_ID.finding(f"This item has no {id_field}, so it is not counted. Give it one.", source)


def one_line(text: str) -> str:
    """Return the words of the text, with one plain space between each two."""
    return " ".join(normalise(text).split())
