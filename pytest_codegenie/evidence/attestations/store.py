"""Attestations on disk: one TOML file each, which is never edited."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import Literal

from pytest_codegenie._util.files import write_file
from pytest_codegenie._util.hashing import content_hash_bytes
from pytest_codegenie._util.toml_text import quoted
from pytest_codegenie.specs.substance import Substance
from pytest_codegenie.storage.locations import ATTESTATIONS
from pytest_codegenie.storage.substance_lines import substance_lines
from pytest_codegenie.storage.versioned import Format

AttestedMethod = Literal["inspection", "analysis", "demonstration", "manual"]


@dataclass
class Record:
    """One attestation, as its file has it."""

    # For pydantic. A misspelt key would otherwise drop an expiry or a watched path.
    __pydantic_config__ = {"extra": "forbid"}  # noqa: RUF012

    schema: str
    #: The requirement or case, as its spec names it.
    id: str
    spec: str
    method: AttestedMethod
    result: Literal["pass", "fail"]
    by: str
    at: str
    note: str
    #: As it stood then.
    requirement: Substance
    #: The last day on which it counts.
    expires: date | None = None
    #: The names of the earlier records that it replaces. Clocks cannot say that, across branches.
    supersedes: list[str] = field(default_factory=list)
    #: The fingerprint of each attached file.
    files: dict[str, str] = field(default_factory=dict)
    #: The watched globs, and the fingerprint of each file that they matched.
    watch: list[str] = field(default_factory=list)
    watched: dict[str, str] = field(default_factory=dict)


ATTESTATION_FORMAT = Format(
    schema="codegenie.attestation/1",
    record=Record,
    noun="record of an attestation",
    error_code="ATTESTATION_INVALID",
    fix="Restore it from git. To change a result, run `codegenie attest` again.",
)


def read_records(root: Path) -> dict[str, Record]:
    """Return the project's records by their paths in the folder, the earliest first."""
    folder = root / ATTESTATIONS
    records = {}
    for file in sorted(folder.rglob("*.toml")):
        records[file.relative_to(folder).as_posix()] = ATTESTATION_FORMAT.read_toml(file, "Keep either side.")
    return dict(sorted(records.items(), key=lambda item: (item[1].at, len(item[1].supersedes))))


def write_record(root: Path, record: Record) -> str:
    """Add a record, and return its path from the project."""
    content = "".join(f"{line}\n" for line in _lines(record)).encode(errors="replace")
    readable_id = re.sub(r"[^A-Za-z0-9-]+", "_", record.id)[:60]
    digest = content_hash_bytes(content)[-8:]
    path = f"{ATTESTATIONS}/{readable_id}.{record.at[:10]}.{digest}.toml"
    write_file(root / path, content)
    return path


def _lines(record: Record) -> list[str]:
    lines = ["# Written by `codegenie attest`. To change the result, attest again."]
    for name in ("schema", "id", "spec", "method", "result", "by", "at", "note"):
        lines.append(f"{name} = {quoted(getattr(record, name))}")
    if record.expires:
        lines.append(f"expires = {record.expires}")
    for name, listed in (("supersedes", record.supersedes), ("watch", record.watch)):
        if listed:
            lines.append(f"{name} = [{', '.join(map(quoted, listed))}]")
    lines += ["", "[requirement]", *substance_lines(record.requirement)]
    for name, hashes in (("files", record.files), ("watched", record.watched)):
        if hashes:
            lines += [
                "",
                f"[{name}]",
                *(f"{quoted(path)} = {quoted(hashes[path])}" for path in sorted(hashes)),
            ]
    return lines
