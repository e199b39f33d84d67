"""Start pytest with a watcher inside, and read back what became of each test."""

from __future__ import annotations

import json
import os
import shutil
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from pytest_codegenie import observer
from pytest_codegenie._util.scratch import FinishedProcess, Scratch
from pytest_codegenie.observer.layout import Layout

CHILD_PACKAGE = "_codegenie_child"
# The watcher stops a test by a signal. Native code never sees that, so after this long we end the process.
_GRACE_SECONDS = 2
# For collection, and for what pytest does after the last test.
_IDLE_SECONDS = 300


@dataclass
class Observation:
    test: str
    #: `xfailed` stands for an unexpected pass too.
    outcome: Literal["passed", "failed", "skipped", "xfailed", "not-run"]
    phase: Literal["collect", "setup", "call", "teardown"] = "call"
    kind: Literal["", "assertion", "crash", "timeout"] = ""
    message: str = ""
    #: The innermost line of the project's own that the exception passed.
    place: str = ""
    in_production: bool = False
    #: It asked for a module, attribute or keyword that is not there.
    missing_name: bool = False
    missing_file: str = ""
    seconds: float = 0.0
    #: With footprints: what its body touched, and what its fixtures and the caches that it read did.
    body: dict[str, Any] = field(default_factory=dict)
    around: dict[str, Any] = field(default_factory=dict)

    @property
    def summary(self) -> str:
        return self.message.partition("\n")[0] + (f" ({self.place})" if self.place else "")


@dataclass
class Log:
    """One process's records."""

    observations: dict[str, Observation] = field(default_factory=dict)
    #: None if collection did not end.
    collected: list[str] | None = None
    #: From a file or folder to why it gave no tests, and those of them where that is an error.
    uncollected: dict[str, str] = field(default_factory=dict)
    broken: list[str] = field(default_factory=list)
    #: The test that has started and not finished, and when the last one started or ended.
    running: str | None = None
    since: float = field(default_factory=time.time)
    others: dict[str, Any] = field(default_factory=dict)
    _bytes_read: int = 0

    def read_on(self, file: Path) -> Log:
        if not file.exists():
            return self
        with file.open("rb") as stream:
            stream.seek(self._bytes_read)
            whole_lines = stream.read().rpartition(b"\n")[0]
        self._bytes_read += len(whole_lines) + bool(whole_lines)
        for record in map(json.loads, whole_lines.splitlines()):
            if "started" in record:
                self.running, self.since = record["started"], record["at"]
            elif "test" in record:
                self.running, self.since = None, time.time()
                self.observations[record["test"]] = Observation(**record)
            elif "collected" in record:
                self.collected = record["collected"]
            elif "uncollected" in record:
                self.uncollected[record["uncollected"]] = record["message"]
                self.broken += [record["uncollected"]] if record["failed"] else []
            else:
                self.others |= record
        return self

    def why_uncollected(self, test: str) -> str | None:
        file = test.partition("::")[0]
        return next(
            (why for name, why in self.uncollected.items() if f"{file}/".startswith(f"{name}/")), None
        )


@dataclass
class Observed:
    tests: dict[str, Observation]
    runs: list[FinishedProcess]
    logs: list[Log]


@dataclass
class Observer:
    scratch: Scratch
    #: The project, and the folder around it whose files count as the project's too.
    root: Path
    top: Path
    layout: Layout
    import_paths: Sequence[str] = ()
    env: Mapping[str, str] = field(default_factory=dict)

    def environment(self, **plan: object) -> dict[str, str]:
        """For a process that loads one of the child's plugins, with its plan."""
        plugins = self.scratch.folder / "plugins"
        if not plugins.exists():
            shutil.copytree(
                observer.__path__[0], plugins / CHILD_PACKAGE, ignore=shutil.ignore_patterns("__pycache__")
            )
        layout = {"test_files": sorted(self.layout.test_files), "source": self.layout.source}
        layout["import_paths"] = list(self.import_paths)
        file = self.scratch.folder / "plan.json"
        file.write_text(json.dumps({"root": str(self.root), "top": str(self.top)} | layout | plan), "utf-8")
        paths = [*self.import_paths, str(plugins), os.environ.get("PYTHONPATH")]
        return {**self.env, "CODEGENIE_PLAN": str(file), "PYTHONPATH": os.pathsep.join(filter(None, paths))}

    def observe(
        self,
        tests: Sequence[str] | None,
        *arguments: str,
        limit: float | None = None,
        deadline: float | None = None,
        footprints: bool = False,
        on_progress: Callable[[int], None] = lambda done: None,
    ) -> Observed:
        """Run these tests, or the whole suite. After a test that ends its process, a new one goes on.

        `limit` is in seconds for one test, and `deadline` a `time.monotonic()` for them all.
        """
        observed = Observed({}, [], [])
        waiting = None if tests is None else list(tests)
        while waiting is None or waiting:
            plan = {"tests": waiting, "limit": limit, "footprints": footprints}
            run, log = self._run(plan, arguments, deadline, lambda n: on_progress(len(observed.tests) + n))
            observed.runs.append(run)
            observed.logs.append(log)
            observed.tests |= log.observations
            waiting = (log.collected or []) if waiting is None else waiting
            is_late = deadline is not None and time.monotonic() >= deadline
            if log.running and not is_late:
                observed.tests[log.running] = _ended_the_process(log.running, run, limit)
            waiting = [test for test in waiting if test not in observed.tests]
            if is_late or not log.running:
                observed.tests |= {test: _not_run(test, run, log, is_late) for test in waiting}
                break
        return observed

    def _run(
        self,
        plan: dict[str, Any],
        arguments: Sequence[str],
        deadline: float | None,
        on_progress: Callable[[int], None],
    ) -> tuple[FinishedProcess, Log]:
        file, log = self.scratch.folder / f"log-{os.urandom(6).hex()}", Log()

        def keep_going() -> bool:
            on_progress(len(log.read_on(file).observations))
            allowed = plan["limit"] and (
                plan["limit"] + _GRACE_SECONDS if log.running else max(plan["limit"], _IDLE_SECONDS)
            )
            return not allowed or time.time() < log.since + allowed

        command = [sys.executable, "-m", "pytest", "-p", f"{CHILD_PACKAGE}.watch", "-p", "no:randomly"]
        run = self.scratch.run(
            [*command, "-q", "--tb=short", "--color=no", *arguments],
            self.root,
            self.environment(log=str(file), **plan),
            timeout=None if deadline is None else deadline - time.monotonic(),
            keep_going=keep_going,
        )
        return run, log.read_on(file)


def _ended_the_process(test: str, run: FinishedProcess, limit: float | None) -> Observation:
    if run.exit_status is None:
        return Observation(test, "failed", kind="timeout", message=f"it did not finish within {limit:g} s")
    return Observation(
        test, "failed", kind="crash", message=f"it ended its process (status {run.exit_status})"
    )


def _not_run(test: str, run: FinishedProcess, log: Log, is_late: bool) -> Observation:
    if why := log.why_uncollected(test):
        return Observation(test, "not-run", "collect", message=f"its file was not collected: {why}")
    if is_late:
        return Observation(test, "not-run", kind="timeout", message="the time ran out")
    if log.collected is None:
        return Observation(test, "not-run", "collect", message=f"pytest did not start: {last_words(run)}")
    return Observation(test, "not-run", "collect", message="pytest did not select it")


def last_words(run: FinishedProcess) -> str:
    lines = [line.strip() for line in run.output.splitlines() if line.strip()]
    errors = [line.removeprefix("E ").strip() for line in lines if line.startswith("E ") or "error:" in line]
    return (errors or lines or [f"exit status {run.exit_status}"])[-1][:500]
