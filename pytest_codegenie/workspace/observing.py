"""Start pytest with a watcher inside, and read back what became of each test."""

from __future__ import annotations

import compileall
import json
import os
import re
import shutil
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pytest_codegenie import observer
from pytest_codegenie._util.scratch import FinishedProcess, Scratch
from pytest_codegenie.observer.layout import Layout
from pytest_codegenie.workspace.run_log import Observation, RunLog

__all__ = ["MUTMUT_LAUNCHER", "MUTMUT_PLUGIN", "Observation", "ObservedRun", "Observer", "error_line"]

# The name that the copy of `observer/` is imported under. Its entry points go on command lines, by name.
_COPIED_PACKAGE = "_codegenie_observer"
_PYTEST_PLUGIN = f"{_COPIED_PACKAGE}.child.pytest_plugin"
MUTMUT_PLUGIN = f"{_COPIED_PACKAGE}.child.mutmut_plugin"
MUTMUT_LAUNCHER = f"{_COPIED_PACKAGE}.child.mutmut_launcher"

# The watcher stops a test by a signal. Native code never sees that, so after this long we end the process.
_GRACE_SECONDS = 2
# The time allowed for collection, and for what pytest does after the last test.
_IDLE_SECONDS = 300
# An exception that keeps pytest from collecting is known only by what pytest prints of it.
_IMPORT_ERROR = re.compile("ImportError|ModuleNotFoundError")


@dataclass
class ObservedRun:
    """What became of some tests, with the processes that it took to run them and the log of each."""

    tests: dict[str, Observation]
    runs: list[FinishedProcess]
    logs: list[RunLog]


@dataclass
class Observer:
    """Runs a project's tests in child processes."""

    scratch: Scratch
    #: The project, and the folder around it whose files count as the project's too.
    root: Path
    top: Path
    layout: Layout
    #: Folders that come first on the import path of the tests, and of each Python that they start.
    import_paths: Sequence[str] = ()
    env: Mapping[str, str] = field(default_factory=dict)

    def environment(self, **plan: object) -> dict[str, str]:
        """Write the plan for a process that loads one of the observer's plugins. Return its variables."""
        about_project = {
            "root": str(self.root),
            "top": str(self.top),
            "test_files": sorted(self.layout.test_files),
            "source": self.layout.source,
            "import_paths": list(self.import_paths),
        }
        plan_file = self.scratch.folder / "plan.json"
        plan_file.write_text(json.dumps(about_project | plan), "utf-8")
        paths = [*self.import_paths, str(self._install_plugins())]
        if os.environ.get("PYTHONPATH"):
            paths.append(os.environ["PYTHONPATH"])
        return {**self.env, "CODEGENIE_PLAN": str(plan_file), "PYTHONPATH": os.pathsep.join(paths)}

    def observe(
        self,
        tests: Sequence[str] | None,
        *arguments: str,
        limit: float | None = None,
        deadline: float | None = None,
        footprints: bool = False,
        checks: bool = False,
        on_progress: Callable[[int], None] = lambda done: None,
    ) -> ObservedRun:
        """Run these tests, or with None the whole suite. If a test ends its process, a new one goes on.

        `limit` is in seconds for one test, and `deadline` a `time.monotonic()` for them all.
        """
        observed = ObservedRun({}, [], [])

        def show_progress(done_in_this_process: int) -> None:
            on_progress(len(observed.tests) + done_in_this_process)

        waiting = tests
        while waiting is None or waiting:
            plan = {"tests": waiting, "limit": limit, "footprints": footprints, "checks": checks}
            run, log = self._run_pytest(plan, arguments, deadline, show_progress)
            observed.runs.append(run)
            observed.logs.append(log)
            observed.tests.update(log.observations)
            is_late = deadline is not None and time.monotonic() >= deadline
            if log.running and not is_late:
                observed.tests[log.running] = _ended_the_process(log.running, run, limit)
            if waiting is None:
                waiting = log.collected or []
            waiting = [test for test in waiting if test not in observed.tests]
            if is_late or not log.running:
                for test in waiting:
                    observed.tests[test] = _not_run(test, run, log, is_late)
                break
        return observed

    def _install_plugins(self) -> Path:
        """Copy `observer/` into the scratch folder, once. Return the folder to import it from."""
        folder = self.scratch.folder / "plugins"
        if not folder.exists():
            shutil.copytree(observer.__path__[0], folder / _COPIED_PACKAGE)
            # Or each process that may not write bytecode would compile it anew.
            compileall.compile_dir(folder, quiet=2)
        return folder

    def _run_pytest(
        self,
        plan: dict[str, Any],
        arguments: Sequence[str],
        deadline: float | None,
        on_progress: Callable[[int], None],
    ) -> tuple[FinishedProcess, RunLog]:
        """Run one process until it ends, hangs or passes the deadline."""
        log = RunLog(self.scratch.folder / f"log-{os.urandom(6).hex()}")

        def keep_going() -> bool:
            log.catch_up()
            on_progress(len(log.observations))
            return not _hangs(log, plan["limit"])

        timeout = None
        if deadline is not None:
            timeout = deadline - time.monotonic()
        command = [sys.executable, "-m", "pytest", "-p", _PYTEST_PLUGIN, "-p", "no:randomly"]
        run = self.scratch.run(
            [*command, "-q", "--tb=short", "--color=no", *arguments],
            self.root,
            self.environment(log=str(log.file), **plan),
            timeout=timeout,
            keep_going=keep_going,
        )
        log.catch_up()
        return run, log


def error_line(run: FinishedProcess) -> str:
    """Return the line of a process's output that most likely says why it failed."""
    lines = [line.strip() for line in run.output.splitlines() if line.strip()]
    errors = [line.removeprefix("E ").strip() for line in lines if line.startswith("E ") or "error:" in line]
    candidates = errors or lines
    if not candidates:
        return f"exit status {run.exit_status}"
    return candidates[-1][:500]


def _hangs(log: RunLog, limit: float | None) -> bool:
    """Return whether a process has been silent for longer than its time limit can explain."""
    if not limit:
        return False
    silence = time.time() - log.last_activity
    if log.running:
        return silence >= limit + _GRACE_SECONDS
    return silence >= max(limit, _IDLE_SECONDS)


def _ended_the_process(test: str, run: FinishedProcess, limit: float | None) -> Observation:
    """Return the observation of the test that was running when its process ended or was stopped."""
    if run.exit_status is None:
        return Observation(test, "failed", kind="timeout", message=f"it did not finish within {limit:g} s")
    message = f"it ended its process (status {run.exit_status})"
    return Observation(test, "failed", kind="crash", message=message)


def _not_run(test: str, run: FinishedProcess, log: RunLog, is_late: bool) -> Observation:
    """Return the observation of a test that the last process left without a result."""
    why_uncollected = log.why_uncollected(test)
    if why_uncollected:
        message = f"its file was not collected: {why_uncollected}"
    elif is_late:
        return Observation(test, "not-run", kind="timeout", message="the time ran out")
    elif log.collected is None:
        message = f"pytest did not start: {error_line(run)}"
    else:
        message = "pytest did not select it"
    missing_name = _IMPORT_ERROR.search(message) is not None
    return Observation(test, "not-run", "collect", message=message, missing_name=missing_name)
