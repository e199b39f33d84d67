"""Read and write `code.json`, the map from tests to code."""

from __future__ import annotations

import json
from pathlib import Path

from pytest_codegenie._util.files import write_file
from pytest_codegenie.storage.locations import CODE_FILE, make_evidence_folder
from pytest_codegenie.storage.trace_file import as_data
from pytest_codegenie.storage.versioned import Format
from pytest_codegenie.trace.code_map import CodeMap, StoredCodeMap, unpack

CODE_FORMAT = Format(
    schema="codegenie.code/1",
    record=StoredCodeMap,
    noun="map of code",
    error_code="EVIDENCE_INVALID",
    fix="Delete it, and run `pytest --req-code` again.",
)


def read_map(root: Path) -> CodeMap | None:
    """Return the project's map, or None if it has none."""
    stored = CODE_FORMAT.read_json_if_present(root / CODE_FILE)
    if stored is None:
        return None
    return unpack(stored)


def write_map(root: Path, stored: StoredCodeMap) -> None:
    """Replace the project's map. It is written on one line, since it holds long lists of numbers."""
    make_evidence_folder(root)
    data = {"schema": CODE_FORMAT.schema} | as_data(stored)
    write_file(root / CODE_FILE, f"{json.dumps(data, separators=(',', ':'), default=as_data)}\n".encode())
