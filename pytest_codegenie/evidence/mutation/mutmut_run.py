"""Run mutmut once on the scratch copy, through its command and its result files."""

from __future__ import annotations

import json
import os
import shutil
import sys
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from importlib import metadata
from typing import Literal

from pytest_codegenie._util.scratch import FinishedProcess
from pytest_codegenie._util.words import first_few
from pytest_codegenie.errors import CodegenieError
from pytest_codegenie.evidence.mutation.baseline import Baseline, Lines
from pytest_codegenie.evidence.mutation.bisecting import find_breaking
from pytest_codegenie.evidence.mutation.mutants import Mutant
from pytest_codegenie.evidence.mutation.mutmut_folder import MutmutFolder
from pytest_codegenie.evidence.mutation.store import NotRewritten, Survivor
from pytest_codegenie.evidence.mutation.survivors import RewrittenFile
from pytest_codegenie.evidence.mutation.uncovering import Function
from pytest_codegenie.workspace.observing import MUTMUT_LAUNCHER, Observer, error_line
from pytest_codegenie.workspace.run_log import RunLog

_OLDEST_VERSION = (3, 10)
# On a mutant, a test may take this many times its usual time, and this much longer.
_SLOWDOWN = 10
_SLACK_SECONDS = 1.5
# What mutmut prints when no test has called a rewritten function under the name that it expects.
_FOUND_NO_TEST = "Stopping early, because"

# When mutmut stops once the tests have run on the rewritten code, and so before the first mutant.
_Stop = Literal["never", "on-failure", "always"]


def mutmut_version() -> str:
    """Return the version of mutmut, or raise an error if none is installed that will do."""
    hint = "Run `pip install 'pytest-codegenie[mutation]'`, or `pip install 'mutmut>=3.10'`."
    try:
        version = metadata.version("mutmut")
    except metadata.PackageNotFoundError:
        raise CodegenieError("MUTMUT_MISSING", "mutmut is not installed.", hint) from None
    if tuple(int(part) for part in version.split(".")[:2] if part.isdigit()) < _OLDEST_VERSION:
        raise CodegenieError("MUTMUT_MISSING", f"mutmut {version} does not say where its mutants are.", hint)
    return version


class MutmutRun:
    """Runs some tests of the baseline against the mutants of the code that they reach.

    `requirements` has those tests, each with the keys of its requirements.
    """

    def __init__(self, observer: Observer, baseline: Baseline, requirements: Mapping[str, list[str]]) -> None:
        self._observer = observer
        self._baseline = baseline
        self._requirements = requirements
        self._tests = {nodeid: baseline.tests[nodeid] for nodeid in requirements}
        self._lines: Lines = defaultdict(set)
        for test in self._tests.values():
            for name, lines in test.lines.items():
                self._lines[name] |= lines
        self._folder = MutmutFolder(observer, sorted(self._lines), baseline.modules)
        # The watchers inside mutmut write these.
        self._logs = self._folder.path / "logs"
        self._positions = self._folder.path / "positions.json"
        self._rewritten: dict[str, RewrittenFile] = {}
        #: The functions that had to stay as they are.
        self.not_rewritten: list[NotRewritten] = []

    def run(self, jobs: int, limit: float, on_progress: Callable[[int, int], None]) -> list[Mutant]:
        """Return the mutants, and set aside the tests whose results cannot be trusted.

        `on_progress` gets the number of mutants that have started, and of all.
        """
        if not self._folder.places:
            return []
        process = self._run_uncovered(partial(self._run_mutmut, jobs, limit, on_progress))
        if not self._positions.exists():
            raise CodegenieError("MUTMUT_FAILED", f"mutmut could not rewrite the code: {error_line(process)}")
        self._set_aside_unreliable_tests()
        mutants = self._read_mutants()
        # mutmut also gives up where there is nothing to do.
        if process.exit_status:
            reached = self._files_reached(mutants)
            if reached:
                raise _why_stopped(process, reached)
        # Read before the rewriting is undone.
        for name in {mutant.path for mutant in mutants if "survived" in mutant.effects.values()}:
            self._rewritten[name] = RewrittenFile(
                self._folder.rewritten_file(name), self._baseline.files[name]
            )
        self._set_aside_spoiled_tests(mutants, limit)
        return mutants

    def survivor(self, mutant: Mutant) -> Survivor:
        """Return the edit that one of this run's surviving mutants makes."""
        return self._rewritten[mutant.path].survivor(mutant)

    def _run_uncovered(
        self, run_mutmut: Callable[[Sequence[Function], _Stop], FinishedProcess]
    ) -> FinishedProcess:
        """Run mutmut with the functions uncovered, apart from those whose rewriting then breaks a test."""
        functions = self._folder.functions_to_uncover(self._lines)
        if not functions:
            return run_mutmut([], "never")
        process = run_mutmut(functions, "on-failure")
        failures = self._failures_on_rewritten_code()
        if not failures:
            return process

        def failures_with(some: Sequence[Function]) -> dict[str, str]:
            run_mutmut(some, "always")
            return self._failures_on_rewritten_code()

        breaking = find_breaking(functions, failures, failures_with)
        for function, reason in breaking.items():
            name = self._baseline.files[function.path].functions_at([function.line])[0]
            self.not_rewritten.append(NotRewritten(function.path, name, reason))
        return run_mutmut([function for function in functions if function not in breaking], "never")

    def _run_mutmut(
        self,
        jobs: int,
        limit: float,
        on_progress: Callable[[int, int], None],
        uncovered: Sequence[Function],
        stop: _Stop,
    ) -> FinishedProcess:
        """Run mutmut once, with these functions uncovered."""
        self._folder.prepare(set(uncovered))
        self._positions.unlink(missing_ok=True)
        shutil.rmtree(self._logs, ignore_errors=True)
        self._logs.mkdir()
        total = 0

        def keep_going() -> bool:
            nonlocal total
            # The positions are whole once mutmut's second check has begun.
            if not total and (self._logs / "backwards").exists():
                total = len(json.loads(self._positions.read_bytes()))
            on_progress(sum(name.startswith("mutant-") for name in os.listdir(self._logs)), total)
            return True

        return self._observer.scratch.run(
            [sys.executable, "-P", "-m", MUTMUT_LAUNCHER, "run", "--max-children", str(jobs)],
            self._folder.path,
            self._observer.environment(**self._plan(), limit=limit, stop=stop) | {"PYTHONUTF8": "1"},
            keep_going=keep_going,
        )

    def _plan(self) -> dict[str, object]:
        """Return what the watchers inside mutmut need to know."""
        result_files = {name: f"{self._folder.rewritten_file(name)}.meta" for name in self._folder.places}
        return {
            "logs": str(self._logs),
            "tests": list(self._tests),
            "requirements": self._requirements,
            "tests_by_line": self._tests_by_line(),
            "sites": {nodeid: test.sites for nodeid, test in self._tests.items()},
            "limits": self._time_limits(),
            "result_files": result_files,
            "modules": self._folder.modules,
        }

    def _tests_by_line(self) -> dict[str, dict[int, list[int]]]:
        """Return the tests that reach each line of each file, as positions in the list of tests."""
        by_line: dict[str, dict[int, list[int]]] = {name: defaultdict(list) for name in self._folder.places}
        for index, test in enumerate(self._tests.values()):
            for name in test.lines.keys() & by_line.keys():
                for line in test.lines[name]:
                    by_line[name][line].append(index)
        return by_line

    def _time_limits(self) -> dict[str, float]:
        """Return how many seconds each test may take on a mutant."""
        seconds = {nodeid: test.observation.seconds for nodeid, test in self._tests.items()}
        # The first test to use a shared fixture pays for it, and any of them may come first.
        slowest = max(seconds.values())
        return {
            nodeid: round(_SLOWDOWN * usual + slowest + _SLACK_SECONDS, 1)
            for nodeid, usual in seconds.items()
        }

    def _read_mutants(self) -> list[Mutant]:
        mutants = []
        for name, (number, path, first, last) in json.loads(self._positions.read_bytes()).items():
            effects = _effects_in(RunLog.read(self._logs / f"mutant-{number}"))
            mutants.append(Mutant(name, path, range(first, last + 1), effects))
        return mutants

    def _files_reached(self, mutants: list[Mutant]) -> list[str]:
        """Return the files in which a usable test reaches one of the mutants."""
        usable = [test for test in self._tests.values() if test.is_usable]
        return sorted({mutant.path for mutant in mutants if any(mutant.is_on(test.lines) for test in usable)})

    def _failures_on_rewritten_code(self) -> dict[str, str]:
        """Return the tests that did not pass in mutmut's first check, each with what became of it."""
        forwards = RunLog.read(self._logs / "forwards")
        failures = {}
        for nodeid in self._tests:
            seen = forwards.observations.get(nodeid)
            if seen is None:
                failures[nodeid] = forwards.why_uncollected(nodeid) or "it gave no result"
            elif seen.outcome != "passed":
                failures[nodeid] = seen.summary
        return failures

    def _set_aside_unreliable_tests(self) -> None:
        """Set aside the tests that fail on the rewritten code with no mutant active."""
        failures = self._failures_on_rewritten_code()
        backwards = RunLog.read(self._logs / "backwards")
        for nodeid, test in self._tests.items():
            second = backwards.observations.get(nodeid)
            if nodeid in failures:
                test.set_aside = f"it fails on rewritten code: {failures[nodeid]}"
            elif second and second.outcome != "passed":
                test.set_aside = "it fails when it runs again, in another order"

    def _set_aside_spoiled_tests(self, mutants: list[Mutant], limit: float) -> None:
        """Run the tests that killed a mutant again on the unchanged code, and set aside those that fail.

        A run that crashed may leave a file or a row behind, and every later mutant then looks killed.
        """
        killers: set[str] = set()
        for mutant in mutants:
            killers.update(nodeid for nodeid, effect in mutant.effects.items() if effect == "assertion")
        tests = self._baseline.tests
        nodeids = [nodeid for nodeid in tests if nodeid in killers and tests[nodeid].is_usable]
        # Rewritten code imports mutmut, which takes longer than starting pytest does.
        self._folder.restore_originals()
        for nodeid, seen in self._observer.observe(nodeids, limit=limit).tests.items():
            if seen.outcome != "passed":
                tests[
                    nodeid
                ].set_aside = f"it fails on the unchanged code once mutants have run: {seen.summary}"


def _why_stopped(process: FinishedProcess, files: list[str]) -> CodegenieError:
    """Return the error for a mutmut that gave up, although the tests reach mutants in these files."""
    if _FOUND_NO_TEST in process.output:
        message = f"The tests do not run the mutated copy of {first_few(files)}."
        hint = "Check that they import it as a module, and that mutmut does not use a package of that name."
        return CodegenieError("MUTMUT_FAILED", message, hint)
    return CodegenieError("MUTMUT_FAILED", f"mutmut stopped: {error_line(process)}")


def _effects_in(log: RunLog) -> dict[str, str]:
    """Return a mutant's effect on each test that gave a result.

    mutmut's own verdict is not used: it counts pytest's internal error as a kill.
    """
    effects: dict[str, str] = {}
    for nodeid, observation in log.observations.items():
        if observation.outcome == "passed":
            effects[nodeid] = "survived"
        elif observation.outcome == "failed":
            effects[nodeid] = observation.kind or "crash"
    if log.running:
        effects[log.running] = "crash"
    return effects
