"""`codegenie.lock` on disk: TOML with one sorted block per requirement, so that git merges it well."""

from __future__ import annotations

import os
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from pytest_codegenie._util.files import decode_unicode, read_bytes, write_file
from pytest_codegenie._util.toml_text import conflict_line, quoted
from pytest_codegenie._util.words import natural_key
from pytest_codegenie.errors import CodegenieError, UnreadableError
from pytest_codegenie.evidence.lock.entries import LockEntry
from pytest_codegenie.markers.static.bodies import Body
from pytest_codegenie.storage.locations import LOCK_FILE
from pytest_codegenie.storage.versioned import Format, InvalidFieldError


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


@dataclass
class StoredLock:
    """The whole lock file. Its requirements go by the spec's path, and then by ID."""

    requirements: dict[str, dict[str, StoredRequirement]] = field(default_factory=dict)


LOCK_FORMAT = Format(
    schema="codegenie.lock/1",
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
    for path, requirements in _read_stored(file).requirements.items():
        for identifier, stored in requirements.items():
            tests = {name: Body(test.fingerprint, test.assertions) for name, test in stored.tests.items()}
            entries.append(LockEntry(path, identifier, stored.text, stored.fingerprint, tests))
    return entries


def write_lock(root: Path, entries: Iterable[LockEntry]) -> None:
    """Replace the project's lock file."""
    lines = [
        "# The requirements as last reviewed. Update it with `codegenie lock`.",
        f"schema = {quoted(LOCK_FORMAT.schema)}",
    ]
    for entry in sorted(entries, key=lambda entry: (natural_key(entry.path), natural_key(entry.id))):
        lines.append("")
        lines.append(_header(entry.path, entry.id))
        lines.append(f"text = {quoted(entry.text)}")
        lines.append(f"fingerprint = {quoted(entry.fingerprint)}")
        for name in sorted(entry.tests, key=natural_key):
            body = entry.tests[name]
            fields = f"assertions = {body.assertions}, fingerprint = {quoted(body.fingerprint)}"
            lines.append(f"tests.{quoted(name)} = {{ {fields} }}")
    write_file(root / LOCK_FILE, "".join(f"{line}\n" for line in lines).encode(errors="replace"))


def _read_stored(file: Path) -> StoredLock:
    try:
        text = decode_unicode(read_bytes(file))
    except UnreadableError as error:
        raise CodegenieError(LOCK_FORMAT.error_code, f"{file}:{error.line}: {error}") from error
    conflict = conflict_line(text)
    if conflict:
        message = f"{file}:{conflict}: It holds git conflict markers."
        hint = "Keep either side, then run `codegenie lock --check` to see what needs a review."
        raise CodegenieError(LOCK_FORMAT.error_code, message, hint)
    try:
        return LOCK_FORMAT.validate(file, tomllib.loads(text))
    except (ValueError, RecursionError) as error:
        raise LOCK_FORMAT.error(f"{file}: {str(error).rstrip('.')}.") from error
    except InvalidFieldError as error:
        raise LOCK_FORMAT.error(f"{file}:{_line_of_block(text, error.keys)}: {error}.") from error


def _line_of_block(text: str, keys: tuple[str, ...]) -> int:
    """Return the line of the requirement that the keys lead into, or 1."""
    if len(keys) < 3:
        return 1
    return _line_at(text, max(text.find(_header(keys[1], keys[2])), 0))


def _line_at(text: str, position: int) -> int:
    return text.count("\n", 0, position) + 1


def _header(path: str, identifier: str) -> str:
    return f"[requirements.{quoted(path)}.{quoted(identifier)}]"
