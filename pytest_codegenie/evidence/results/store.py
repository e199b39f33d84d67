"""The file of last results in pytest's cache, and the notes of the runs that have not finished."""

from __future__ import annotations

import json
import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from pytest_codegenie._util.cache import fingerprint_of
from pytest_codegenie._util.files import write_atomically
from pytest_codegenie.specs.model import Requirement
from pytest_codegenie.trace.model import Verdict

# The file starts with a checksum of this and of the rest, so that one of another layout reads as empty.
_LAYOUT = b"codegenie.results/2"


class KeptRun(NamedTuple):
    """One run. Times are in nanoseconds."""

    started: int
    finished: int
    commit: str
    #: The files that it began with, the specs among them, and its own reports.
    files: list[str]
    specs: list[str]
    reports: list[str]
    interruptions: list[str]
    #: The labels of the `expect` setting that it did not have.
    lost_runs: list[str]


class KeptResult(NamedTuple):
    """One requirement's result, in plain values."""

    verdict: Verdict
    reasons: list[str]
    checked: bool | None
    #: Each is a node ID, an outcome, a path and a line.
    tests: Sequence[Any]
    #: Each is a reason, a path and a line.
    waivers: Sequence[Any]


def name_of(requirement: Requirement) -> str:
    """Return the name that a result is kept under. Unlike a key, it does not depend on the other specs."""
    return f"{requirement.source.path}:{requirement.name_in_file}"


class ResultStore:
    """The results of one project. A file that is missing or damaged holds none.

    Each result has a line of its own, so that a partial run need not parse those that it leaves alone.
    """

    def __init__(self, cache_folder: Path, root: Path) -> None:
        # Projects may share a cache.
        way_to_project = os.fsencode(os.path.relpath(root.resolve(), cache_folder.resolve()))
        self._file = cache_folder / f"results-{fingerprint_of(way_to_project).hex()[:8]}"
        self._runs: dict[int, KeptRun] = {}
        #: From a name as JSON to the start of its run, and its result as JSON.
        self._lines: dict[str, tuple[int, str]] = {}

    def load(self) -> None:
        """Read the file."""
        try:
            checksum, _, content = self._file.read_bytes().partition(b"\n")
        except OSError:
            return
        if checksum != _checksum(content):
            return
        header, *lines = content.decode().split("\n")
        runs, listings = json.loads(header)
        for started, finished, commit, listing, *rest in runs:
            self._runs[started] = KeptRun(started, finished, commit, listings[listing], *rest)
        for line in lines:
            name, started, result = line.split("\t")
            self._lines[name] = int(started), result

    def get(self, name: str) -> tuple[KeptResult, KeptRun] | None:
        """Return a requirement's result with its run, or None."""
        found = self._lines.get(json.dumps(name))
        if found is None:
            return None
        return KeptResult(*json.loads(found[1])), self._runs[found[0]]

    def later_than(self, time: int) -> dict[str, KeptResult]:
        """Return the results of the runs that began after a time, by name."""
        later = {name: result for name, (started, result) in self._lines.items() if started > time}
        return {json.loads(name): KeptResult(*json.loads(result)) for name, result in later.items()}

    def save(self, run: KeptRun, results: dict[str, KeptResult]) -> None:
        """Write the file, with these results in place of those that were loaded."""
        encode = json.JSONEncoder(check_circular=False, separators=(",", ":")).encode
        self._runs[run.started] = run
        for name, result in results.items():
            self._lines[encode(name)] = run.started, encode(result)
        runs = []
        # Most runs begin with the same files, which are then listed once.
        listings: dict[tuple[str, ...], int] = {}
        for started in {started for started, _ in self._lines.values()}:
            kept = self._runs[started]
            listing = listings.setdefault(tuple(kept.files), len(listings))
            runs.append([*kept[:3], listing, *kept[4:]])
        lines = [f"{name}\t{started}\t{result}" for name, (started, result) in self._lines.items()]
        content = "\n".join([encode([runs, list(listings)]), *lines]).encode()
        write_atomically(self._file, [_checksum(content), b"\n", content])

    def unfinished(self) -> list[int]:
        """Return when each run began that has left its note."""
        times = [note.name.rpartition("-")[2] for note in self._file.parent.glob(self._note("*").name)]
        return [int(time) for time in times if time.isdecimal()]

    def add_note(self, started: int) -> None:
        """Note that a run has begun. The results are out of date from now on, until the note is removed."""
        with suppress(OSError):
            self._note(started).touch()

    def remove_note(self, started: int) -> None:
        """Remove the note of a run."""
        with suppress(OSError):
            self._note(started).unlink()

    def _note(self, started: int | str) -> Path:
        return self._file.with_suffix(f".unfinished-{started}")


def _checksum(content: bytes) -> bytes:
    return fingerprint_of(_LAYOUT + content).hex().encode()
