"""The append-only event log in SQLite. A task's state is worked out from it, and stored nowhere else."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import get_args

from filelock import FileLock
from pydantic import TypeAdapter, ValidationError

from pytest_codegenie.errors import CodegenieError
from pytest_codegenie.storage.locations import EVIDENCE, make_evidence_folder
from pytest_codegenie.tasks.events import EventDetails, TaskEvent

NAME = "tasks.sqlite"
VERSION = 1

_SECONDS_TO_WAIT_FOR_OTHERS = 60
#: About the year 3000. Some platforms cannot show a later time as a date.
_LATEST_TIME = 32e9
_RECORDS = {record.kind: record for record in get_args(EventDetails)}
_SET_UP = f"""
CREATE TABLE events (
    number INTEGER PRIMARY KEY,
    task TEXT NOT NULL,
    at REAL NOT NULL,
    kind TEXT NOT NULL,
    details TEXT NOT NULL
);
CREATE TRIGGER no_update BEFORE UPDATE ON events
    BEGIN SELECT RAISE(ABORT, 'the event log is append-only'); END;
CREATE TRIGGER no_delete BEFORE DELETE ON events
    BEGIN SELECT RAISE(ABORT, 'the event log is append-only'); END;
PRAGMA user_version = {VERSION};
"""


class _DamagedLogError(Exception):
    """The log is not as we wrote it. The message says how, as the end of a sentence."""


class TaskLog:
    """The log, for the length of one transaction."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def events(self, task: str | None = None) -> list[TaskEvent]:
        """Return the events of one task, or of all tasks, oldest first."""
        rows = self._connection.execute(
            "SELECT number, task, at, kind, details FROM events "
            "WHERE ?1 IS NULL OR task = ?1 ORDER BY number",
            (task,),
        )
        return [_read_event(*row) for row in rows]

    def task_ids(self) -> list[str]:
        """Return the ID of every task that was ever started."""
        return [str(task) for (task,) in self._connection.execute("SELECT DISTINCT task FROM events")]

    def append(self, event: TaskEvent) -> None:
        """Add an event to the end of the log."""
        kind = event.details.kind
        details = asdict(event.details)
        # An event cannot be taken back, so one that could not be read must never be written.
        _validator(kind).validate_python(details)
        self._connection.execute(
            "INSERT INTO events (task, at, kind, details) VALUES (?, ?, ?, ?)",
            (event.task, event.at, kind, json.dumps(details)),
        )


@contextmanager
def open_log(root: Path, create: bool = False) -> Iterator[TaskLog]:
    """Open a project's log for one transaction. A missing log reads as empty, unless `create` makes it.

    No one else writes while the block lasts, and nothing of it is kept unless it ends without an error.
    A damaged log raises CodegenieError, and is left as it is.
    """
    file = root / EVIDENCE / NAME
    try:
        if create:
            _create_if_missing(make_evidence_folder(root) / NAME)
        with closing(_begin(file)) as connection:
            yield TaskLog(connection)
            connection.execute("COMMIT")
    except (sqlite3.Error, _DamagedLogError) as error:
        hint = "If it is damaged, restore it, or move it away and start the tasks again."
        raise CodegenieError("TASKS_INVALID", f"Cannot use {file}: {error}.", hint) from error


def _create_if_missing(file: Path) -> None:
    """Put a new log in place in one step, so that an empty file always means damage."""
    try:
        with FileLock(file.with_suffix(".lock")):
            if file.exists():
                return
            draft = file.with_suffix(".new")
            draft.unlink(missing_ok=True)
            with closing(sqlite3.connect(draft)) as connection:
                connection.executescript(f"BEGIN; {_SET_UP} COMMIT;")
            # SQLite would apply the journal of a log that was moved away to the new one.
            Path(f"{file}-journal").unlink(missing_ok=True)
            draft.replace(file)
    except OSError as error:
        hint = "Check that its folder may be written."
        raise CodegenieError("TASKS_INVALID", f"Cannot write {file}: {error.strerror}.", hint) from error


def _begin(file: Path) -> sqlite3.Connection:
    """Return a connection to the checked log, inside a transaction that keeps other writers out."""
    if not file.exists():
        connection = sqlite3.connect(":memory:", isolation_level=None)
        connection.executescript(f"{_SET_UP} BEGIN;")
        return connection
    connection = sqlite3.connect(file, timeout=_SECONDS_TO_WAIT_FOR_OTHERS, isolation_level=None)
    try:
        connection.execute("BEGIN IMMEDIATE")
        _check_version_and_size(connection, file)
    except BaseException:
        connection.close()
        raise
    return connection


def _check_version_and_size(connection: sqlite3.Connection, file: Path) -> None:
    (version,) = connection.execute("PRAGMA user_version").fetchone()
    if version > VERSION:
        message = f"{file} is in the format {version}, and this version reads {VERSION}."
        raise CodegenieError("TASKS_INVALID", message, "Upgrade pytest-codegenie.")
    if version < 1:
        raise _DamagedLogError("it is empty, or is not a task log")
    # SQLite reads the missing end of a page as zeros, and so would lose events without a word.
    (pages,) = connection.execute("PRAGMA page_count").fetchone()
    (page_size,) = connection.execute("PRAGMA page_size").fetchone()
    if file.stat().st_size < pages * page_size:
        raise _DamagedLogError("its end is missing")


def _read_event(number: int, task: object, at: object, kind: object, details: object) -> TaskEvent:
    """Turn a row into an event. SQLite lets any column hold any type, so each is checked."""
    if not (isinstance(task, str) and isinstance(kind, str) and isinstance(details, str)):
        raise _DamagedLogError(f"event {number} is not text")
    if not (isinstance(at, float) and 0 <= at < _LATEST_TIME):
        raise _DamagedLogError(f"event {number} has no valid time")
    if kind not in _RECORDS:
        raise _DamagedLogError(f"event {number} is of the unknown kind {kind[:40]!r}")
    try:
        return TaskEvent(task, at, _validator(kind).validate_python(json.loads(details)))
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"])) or "details"
        raise _DamagedLogError(f"event {number} has no valid `{place}` ({first['msg']})") from error
    except (ValueError, RecursionError) as error:
        raise _DamagedLogError(f"event {number} is not valid JSON") from error


@cache
def _validator(kind: str) -> TypeAdapter[EventDetails]:
    return TypeAdapter(_RECORDS[kind])
