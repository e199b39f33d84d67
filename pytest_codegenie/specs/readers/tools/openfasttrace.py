"""Read OpenFastTrace: Markdown in which a line with `type~name~revision` starts an item."""

from __future__ import annotations

import re
from dataclasses import replace

from pytest_codegenie.findings import Code, Source
from pytest_codegenie.specs.ids import normalise
from pytest_codegenie.specs.model import Document, SpecFile
from pytest_codegenie.specs.readers.markdown import reader as markdown
from pytest_codegenie.specs.readers.tools.item_entries import entry_from_item
from pytest_codegenie.specs.readers.tools.item_kinds import is_test_or_code
from pytest_codegenie.specs.readers.tools.openfasttrace_parser import OftItem, OftParser
from pytest_codegenie.specs.rules.document import document_from_entries
from pytest_codegenie.specs.rules.entries import SpecEntry

_START_OF_ID = re.compile(r"(?m)^ {0,3}`?[A-Za-z][A-Za-z0-9]*+~\w")


def read(file: SpecFile) -> Document | None:
    """Return the file's items and its other requirements, or None if it has no item."""
    if file.path.suffix.lower() not in (".md", ".markdown") or "~" not in file.text:
        return None
    text = normalise(file.text)
    if not _START_OF_ID.search(text):
        return None
    parser = OftParser(text)
    parser.parse()
    if not (parser.items or parser.broken_id_lines):
        return None

    # The same file may also define requirements in the ordinary ways.
    document = markdown.read(replace(file, text="\n".join(parser.remaining_lines)))
    if document is None:  # one of our own reports
        return None
    entries = [_entry_from(item, file) for item in parser.items if not is_test_or_code(item.kind)]
    from_items = document_from_entries(entries, document.info)
    document.requirements += from_items.requirements
    document.findings += from_items.findings
    message = "This is not a whole OpenFastTrace ID, so it is not counted. Write type~name~revision."
    for line in parser.broken_id_lines:
        document.findings.append(Code.MISSING_ID.finding(message, Source(file.name, line)))
    return document


def _entry_from(item: OftItem, file: SpecFile) -> SpecEntry:
    """Return the item's entry. A marker may leave out the revision, or use an ID that starts the title."""
    entry = entry_from_item(item.id, item.line, item.title, "\n".join(item.description), item.status)
    entry.parents = item.covers
    entry.aliases = [item.id.rpartition("~")[0]]
    id_in_title = file.ids.opening(entry.title)
    if id_in_title and file.ids.is_requirement(id_in_title):
        entry.aliases.append(id_in_title)
    return entry
