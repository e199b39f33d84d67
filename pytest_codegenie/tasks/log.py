"""The append-only event log in SQLite. A task's state is worked out from it, and stored nowhere else."""

from __future__ import annotations

import json
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pytest_codegenie.errors import CodegenieError
from pytest_codegenie.storage.locations import EVIDENCE, evidence_folder

NAME = "tasks.sqlite"
VERSION = 1

_TABLES = (
    "CREATE TABLE events (number INTEGER PRIMARY KEY, task TEXT NOT NULL, at REAL NOT NULL, "
    "kind TEXT NOT NULL, details TEXT NOT NULL)",
    *(
        f"CREATE TRIGGER no_{change.lower()} BEFORE {change} ON events "
        "BEGIN SELECT RAISE(ABORT, 'the event log is append-only'); END"
        for change in ("UPDATE", "DELETE")
    ),
    f"PRAGMA user_version = {VERSION}",
)


@dataclass(frozen=True)
class Event:
    number: int
    task: str
    at: float
    kind: str
    details: dict[str, Any]


class Log:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def events(self, task: str | None = None) -> list[Event]:
        rows = self._connection.execute(
            "SELECT * FROM events WHERE ?1 IS NULL OR task = ?1 ORDER BY number", (task,)
        )
        return [
            Event(number, name, at, kind, json.loads(details)) for number, name, at, kind, details in rows
        ]

    def append(self, task: str, kind: str, /, **details: object) -> None:
        values = task, time.time(), kind, json.dumps(details)
        self._connection.execute("INSERT INTO events (task, at, kind, details) VALUES (?, ?, ?, ?)", values)


@contextmanager
def transaction(root: Path, create: bool = False) -> Iterator[Log]:
    """No one else writes while it lasts, and nothing of it is kept unless it ends."""
    file = (evidence_folder(root) if create else root / EVIDENCE) / NAME
    try:
        place = file if create or file.exists() else ":memory:"
        with closing(sqlite3.connect(place, timeout=60, isolation_level=None)) as connection:
            connection.execute("BEGIN IMMEDIATE")
            (version,) = connection.execute("PRAGMA user_version").fetchone()
            if version > VERSION:
                message = f"{file} is in the format {version}, and this version reads {VERSION}."
                raise CodegenieError("TASKS_INVALID", message, "Upgrade pytest-codegenie.")
            for statement in () if version else _TABLES:
                connection.execute(statement)
            yield Log(connection)
            connection.execute("COMMIT")
    except sqlite3.Error as error:
        hint = "If it is damaged, restore it, or move it away and start the tasks again."
        raise CodegenieError("TASKS_INVALID", f"Cannot use {file}: {error}.", hint) from error
