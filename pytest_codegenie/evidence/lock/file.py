"""`codegenie.lock` on disk: TOML with one sorted block per requirement, so that git merges it well."""

from __future__ import annotations

import os
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from pytest_codegenie._util.files import write_file
from pytest_codegenie._util.toml_text import quoted
from pytest_codegenie._util.words import natural_key
from pytest_codegenie.evidence.lock.entries import LockEntry
from pytest_codegenie.markers.static.bodies import Body
from pytest_codegenie.specs.model import Status
from pytest_codegenie.specs.substance import Substance
from pytest_codegenie.storage.locations import LOCK_FILE
from pytest_codegenie.storage.substance_lines import substance_lines
from pytest_codegenie.storage.versioned import Format


@dataclass
class StoredTest:
    """A test, as the lock file has it."""

    assertions: int
    fingerprint: str


@dataclass
class StoredRequirement:
    """A requirement, as the lock file has it. Its tests go by node ID, without parameters."""

    text: str
    fingerprint: str
    tests: dict[str, StoredTest] = field(default_factory=dict)
    status: Status = "active"
    attributes: dict[str, str] = field(default_factory=dict)
    steps: dict[str, list[str]] = field(default_factory=dict)
    only_text: bool = False
    by: str = ""
    at: str = ""


@dataclass
class StoredLock:
    """The whole lock file. Its requirements go by the spec's path, and then by ID."""

    requirements: dict[str, dict[str, StoredRequirement]] = field(default_factory=dict)


_VERSION_1 = "codegenie.lock/1"


def _migrate(data: dict[str, Any]) -> None:
    if data["schema"] != _VERSION_1 or not isinstance(data.get("requirements"), dict):
        return
    for requirements in data["requirements"].values():
        for stored in requirements.values():
            stored["only_text"] = True


LOCK_FORMAT = Format(
    schema="codegenie.lock/2",
    older=(_VERSION_1,),
    migrate=_migrate,
    record=StoredLock,
    noun="lock file",
    error_code="LOCK_INVALID",
    fix="Restore it from git, or delete it, review the specs and run `codegenie lock`.",
)


def read_lock(root: Path) -> list[LockEntry] | None:
    """Return the entries of the project's lock file, or None if it has none."""
    file = root / LOCK_FILE
    if not os.path.lexists(file):
        return None
    entries = []
    on_conflict = "Keep either side, then run `codegenie lock --check` to see what needs a review."
    for path, requirements in LOCK_FORMAT.read_toml(file, on_conflict).requirements.items():
        for identifier, stored in requirements.items():
            tests = {name: Body(test.fingerprint, test.assertions) for name, test in stored.tests.items()}
            substance = Substance(stored.text, stored.status, stored.attributes, stored.steps)
            entry = LockEntry(path, identifier, substance, stored.fingerprint, tests, stored.only_text)
            entries.append(replace(entry, by=stored.by, at=stored.at))
    return entries


def write_lock(root: Path, entries: Iterable[LockEntry]) -> None:
    """Replace the project's lock file."""
    lines = [
        "# The requirements as last reviewed. Update it with `codegenie lock`.",
        f"schema = {quoted(LOCK_FORMAT.schema)}",
    ]
    for entry in sorted(entries, key=lambda entry: (natural_key(entry.path), natural_key(entry.id))):
        lines.append("")
        lines.append(f"[requirements.{quoted(entry.path)}.{quoted(entry.id)}]")
        lines += substance_lines(entry.substance)
        lines.append(f"fingerprint = {quoted(entry.fingerprint)}")
        if entry.only_text:
            lines.append("only_text = true")
        if entry.by:
            lines += [f"by = {quoted(entry.by)}", f"at = {quoted(entry.at)}"]
        for name in sorted(entry.tests, key=natural_key):
            body = entry.tests[name]
            fields = f"assertions = {body.assertions}, fingerprint = {quoted(body.fingerprint)}"
            lines.append(f"tests.{quoted(name)} = {{ {fields} }}")
    write_file(root / LOCK_FILE, "".join(f"{line}\n" for line in lines).encode(errors="replace"))
