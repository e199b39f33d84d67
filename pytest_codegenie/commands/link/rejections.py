"""The pairs of a test and a requirement that are never to be offered again, in a file to commit."""

from __future__ import annotations

import os
from dataclasses import dataclass
from pathlib import Path

from pytest_codegenie._util.files import write_file
from pytest_codegenie._util.toml_text import quoted
from pytest_codegenie.specs.lookup import Item
from pytest_codegenie.storage.locations import REJECTED_FILE
from pytest_codegenie.storage.versioned import Format


@dataclass(frozen=True, order=True)
class Rejection:
    """A test that does not verify a requirement. A key could change, so the ID and its spec name that."""

    test: str
    id: str
    spec: str


@dataclass
class Rejections:
    """The whole file."""

    rejected: list[Rejection]


REJECTED_FORMAT = Format(
    schema="codegenie.rejected/1",
    record=Rejections,
    noun="list of rejected suggestions",
    error_code="REJECTED_INVALID",
    fix="Restore it from git, or delete it to be offered them again.",
)


def read_rejections(root: Path) -> list[Rejection]:
    """Return the project's rejections."""
    if not os.path.lexists(root / REJECTED_FILE):
        return []
    return REJECTED_FORMAT.read_toml(root / REJECTED_FILE, "Keep both sides.").rejected


def add_rejections(root: Path, pairs: list[tuple[str, Item]]) -> None:
    """Record that the test of each node ID does not verify its item."""
    rejections = set(read_rejections(root))
    rejections.update(Rejection(nodeid, item.id, item.source.path) for nodeid, item in pairs)
    lines = [
        "# Written by `codegenie link`. Delete a line to be offered that link again.",
        f"schema = {quoted(REJECTED_FORMAT.schema)}",
        "rejected = [",
    ]
    for each in sorted(rejections):
        lines.append(f"  {{test = {quoted(each.test)}, id = {quoted(each.id)}, spec = {quoted(each.spec)}}},")
    write_file(root / REJECTED_FILE, "\n".join([*lines, "]\n"]).encode(errors="replace"))
