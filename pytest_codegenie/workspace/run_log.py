"""Read the log that the watcher inside a pytest process writes."""

from __future__ import annotations

import json
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from pytest_codegenie.observer.outcomes import Outcome


@dataclass
class Observation:
    """What became of one test in one process, and how it failed."""

    test: str
    outcome: Outcome
    phase: Literal["collect", "setup", "call", "teardown"] = "call"
    #: `missing` is given only on a mutant: a check saw no more than that a result was gone.
    kind: Literal["", "assertion", "missing", "crash", "timeout"] = ""
    message: str = ""
    #: The innermost line of the project's own that the exception passed.
    place: str = ""
    in_production: bool = False
    #: It asked for a module, attribute or keyword that is not there.
    missing_name: bool = False
    missing_file: str = ""
    #: It is `async`, and pytest failed it because no plugin runs such tests.
    missing_async_plugin: bool = False
    seconds: float = 0.0
    #: With checks: as in an `Attempt`.
    checked: bool | None = None
    why_unchecked: str = ""
    #: And the file, first line, last line and kind of each site that it reached, with what it can notice.
    sites: list[list[Any]] = field(default_factory=list)
    #: What those of its checks notice that could have failed it.
    reaches: list[str] = field(default_factory=list)
    #: With footprints: what its body touched, and what its fixtures and the caches that it read did.
    body: dict[str, Any] = field(default_factory=dict)
    around: dict[str, Any] = field(default_factory=dict)

    @property
    def summary(self) -> str:
        """The first line of the message, with the place."""
        first_line = self.message.partition("\n")[0]
        if self.place:
            return f"{first_line} ({self.place})"
        return first_line


@dataclass
class RunLog:
    """What one pytest process has logged so far."""

    file: Path
    observations: dict[str, Observation] = field(default_factory=dict)
    #: None if collection did not end.
    collected: list[str] | None = None
    #: From a file or folder to why it gave no tests.
    uncollected: dict[str, str] = field(default_factory=dict)
    #: Those of `uncollected` that failed, and were not only skipped.
    broken: list[str] = field(default_factory=list)
    #: The test that has started and not finished.
    running: str | None = None
    #: When the last test started or ended.
    last_activity: float = field(default_factory=time.time)
    #: If the run only collects: each test's parameters, as text.
    parameters: dict[str, str] = field(default_factory=dict)
    #: With footprints: what importing the project touched, and the file of each of its modules.
    imports: dict[str, Any] = field(default_factory=dict)
    modules: dict[str, str] = field(default_factory=dict)
    _bytes_read: int = 0

    @classmethod
    def read(cls, file: Path) -> RunLog:
        """Return the log of a process that has ended. A missing file gives an empty log."""
        log = cls(file)
        log.catch_up()
        return log

    def catch_up(self) -> None:
        """Read the records that were written since the last call."""
        if not self.file.exists():
            return
        with self.file.open("rb") as stream:
            stream.seek(self._bytes_read)
            for line in stream:
                # The process may be in the middle of writing it.
                if not line.endswith(b"\n"):
                    break
                self._bytes_read += len(line)
                self._add(json.loads(line))

    def why_uncollected(self, test: str) -> str | None:
        """Return why the test's file, or a folder above it, gave no tests. None if it did."""
        file = test.partition("::")[0]
        for name, reason in self.uncollected.items():
            if f"{file}/".startswith(f"{name}/"):
                return reason
        return None

    def _add(self, record: dict[str, Any]) -> None:
        if "started" in record:
            self.running = record["started"]
            self.last_activity = record["at"]
        elif "test" in record:
            self.running = None
            self.last_activity = time.time()
            self.observations[record["test"]] = Observation(**record)
        elif "collected" in record:
            self.collected = record["collected"]
        elif "uncollected" in record:
            self.uncollected[record["uncollected"]] = record["message"]
            if record["failed"]:
                self.broken.append(record["uncollected"])
        elif "parameters" in record:
            self.parameters = record["parameters"]
        elif "imports" in record:
            self.imports = record["imports"]
            self.modules = record["modules"]
