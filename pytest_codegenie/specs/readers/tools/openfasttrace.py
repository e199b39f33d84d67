"""Read OpenFastTrace: Markdown in which a line with `type~name~revision` starts an item."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import replace

from pytest_codegenie.findings import Code, Source
from pytest_codegenie.specs.ids import normalise
from pytest_codegenie.specs.model import GENERATED_MARK, Document, SpecFile
from pytest_codegenie.specs.readers.markdown import reader as markdown
from pytest_codegenie.specs.readers.tools.item_entries import add_other_fields, entry_from_item
from pytest_codegenie.specs.readers.tools.item_kinds import is_test_or_code
from pytest_codegenie.specs.readers.tools.openfasttrace_parser import OftItem, OftParser
from pytest_codegenie.specs.rules.document import document_from_entries
from pytest_codegenie.specs.rules.entries import SpecEntry

_START_OF_ID = re.compile(r"(?m)^ {0,3}`?[A-Za-z][A-Za-z0-9]*+~\w")
_DOUBLE_BACKTICKS = re.compile(r"``([^`\s~]++~[^`\s]++)``")


def read(file: SpecFile) -> Document | None:
    """Return a Markdown file's items and its other requirements, or None if it has no item."""
    if file.path.suffix.lower() not in (".md", ".markdown") or file.text.startswith(GENERATED_MARK):
        return None
    parser = _parse(normalise(file.text))
    if parser is None:
        return None
    # The same file may also define requirements in the ordinary ways.
    document = markdown.read(replace(file, text="\n".join(parser.remaining_lines)))
    if document is not None:
        _add_items(parser, document, file)
    return document


def with_openfasttrace_items(
    text: str, file: SpecFile, read_rest: Callable[[str, SpecFile], Document]
) -> Document:
    """Return the items in the text of another markup, with what `read_rest` finds in the rest of it."""
    parser = _parse(_DOUBLE_BACKTICKS.sub(r"`\1`", text))
    if parser is None:
        return read_rest(text, file)
    document = read_rest("\n".join(parser.remaining_lines), file)
    _add_items(parser, document, file)
    return document


def _parse(text: str) -> OftParser | None:
    if "~" not in text or not _START_OF_ID.search(text):
        return None
    parser = OftParser(text)
    parser.parse()
    if parser.items or parser.broken_id_lines:
        return parser
    return None


def _add_items(parser: OftParser, document: Document, file: SpecFile) -> None:
    entries = [entry_from_oft_item(item, file) for item in parser.items if not is_test_or_code(item.kind)]
    from_items = document_from_entries(entries, document.info)
    document.requirements += from_items.requirements
    document.findings += from_items.findings
    message = "This is not a whole OpenFastTrace ID, so it is not counted. Write type~name~revision."
    for line in parser.broken_id_lines:
        document.findings.append(Code.MISSING_ID.finding(message, Source(file.name, line)))


def entry_from_oft_item(item: OftItem, file: SpecFile) -> SpecEntry:
    """Return the item's entry. A marker may leave out the revision, or use an ID that starts the title."""
    entry = entry_from_item(item.id, item.line, item.title, "\n".join(item.description), item.status)
    entry.parents = item.covers
    add_other_fields(entry, {"Status": item.status, **item.fields}, used=())
    entry.aliases = [item.id.rpartition("~")[0]]
    id_in_title = file.ids.opening(entry.title)
    if id_in_title and file.ids.is_requirement(id_in_title):
        entry.aliases.append(id_in_title)
    return entry
