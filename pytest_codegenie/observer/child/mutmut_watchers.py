"""The watchers for the runs of pytest that mutmut starts: its checks, then one run for each mutant."""

from __future__ import annotations

import faulthandler
import gc
import json
import os
import shutil
from collections.abc import Generator
from functools import cache
from pathlib import Path
from typing import Any

import pytest

from . import mutmut_reach
from .kills import kind_of_kill
from .plan import PLAN
from .watcher import Watcher

_LOGS = Path(PLAN["logs"])
_POSITIONS = _LOGS.with_name("positions.json")
_COLLECTION_SECONDS = 120


def watcher_for(mutant: str) -> Watcher:
    """Return the watcher for a value of `MUTANT_UNDER_TEST`, by which mutmut names its checks too."""
    if mutant == "stats":
        _write_positions()
        mutmut_reach.accept_module_names()
        return _ForwardsWatcher(_LOGS / "forwards", dict.fromkeys(PLAN["limits"]), PLAN["limit"])
    if mutant == "":
        _positions()  # mutmut's fork server comes by here, so each mutant's process inherits them.
        return _BackwardsWatcher(_LOGS / "backwards", dict.fromkeys(_passed_in("forwards")), PLAN["limit"])
    if mutant == "fail":
        # mutmut makes all rewritten code raise, and wants a test to fail, which one that swallows exceptions
        # never does. Its first check has already shown whether the tests reach that code.
        os._exit(pytest.ExitCode.TESTS_FAILED)
    return _MutantWatcher(mutant)


class _ForwardsWatcher(Watcher):
    """Runs the tests on the rewritten code, with no mutant active."""

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self) -> None:
        """Count what the imports left for the tests to call. mutmut has just forgotten the calls so far."""
        mutmut_reach.count_makers_as_called()

    @pytest.hookimpl(trylast=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        """Fail only where the plan wants mutmut to stop. Otherwise a test that failed is set aside."""
        session.exitstatus = pytest.ExitCode.OK
        all_passed = set(PLAN["tests"]) <= set(_passed_in("forwards"))
        if PLAN["stop"] == "always" or (PLAN["stop"] == "on-failure" and not all_passed):
            session.exitstatus = pytest.ExitCode.TESTS_FAILED


class _BackwardsWatcher(Watcher):
    """Finds the tests that need an earlier one.

    Such a test would fail for any mutant that the earlier one is not run for.
    """

    @pytest.hookimpl(trylast=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        """Report success in any case. A test that fails here is set aside, and must not stop mutmut."""
        session.exitstatus = pytest.ExitCode.OK

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> None:
        """Reverse the order of the tests."""
        session.items.reverse()
        # mutmut's fork server comes by here too, once it has imported the project.
        mutmut_reach.inner_functions()


class _MutantWatcher(Watcher):
    """Runs the tests that reach one mutant, until each of their requirements has noticed it."""

    def __init__(self, mutant: str) -> None:
        number, file, first, last = _positions()[mutant]
        #: From each test that is yet to run to its requirements.
        self._waiting = {test: set(PLAN["requirements"][test]) for test in _tests_reaching(file, first, last)}
        #: The requirements that need no further test.
        self._settled: set[str] = set()
        super().__init__(_LOGS / f"mutant-{number}", {test: PLAN["limits"][test] for test in self._waiting})
        # The command shows its progress by counting the logs, so even a mutant without tests has one.
        self.write(mutant=mutant)
        if not self._waiting or not mutmut_reach.switch_on(mutant, file):
            os._exit(0)  # Starting pytest costs more than most tests do.
        # pytest collects garbage several times, which would copy all the memory shared with the parent.
        gc.freeze()
        self._temporary_folder = _LOGS.with_name(f"tmp-{number}")
        self._devnull = os.open(os.devnull, os.O_WRONLY)
        self._exit_after(_COLLECTION_SECONDS)

    def describe(self, error: BaseException) -> dict[str, Any]:
        """Count a failure as an assertion only if its check ran on the unchanged code too."""
        failure = super().describe(error)
        sites = PLAN["sites"][self._current["test"]]
        if sites is not None:
            failure["kind"] = kind_of_kill(error, failure["kind"], sites)
        return failure

    def _exit_after(self, seconds: float) -> None:
        """End the process after this time. Native code that hangs never sees the signal of the time limit."""
        faulthandler.dump_traceback_later(seconds, file=self._devnull, exit=True)

    @pytest.hookimpl(tryfirst=True)
    def pytest_configure(self, config: pytest.Config) -> None:
        """Give this mutant a temporary folder of its own, and format no output, since nobody reads it."""
        vars(config.option).update(basetemp=str(self._temporary_folder), tbstyle="no", no_summary=True)

    def pytest_unconfigure(self) -> None:
        """Remove the temporary folder."""
        shutil.rmtree(self._temporary_folder, ignore_errors=True)

    @pytest.hookimpl(tryfirst=True, specname="pytest_runtest_setup")
    def pytest_runtest_setup_if_needed(self, item: pytest.Item) -> None:
        """Skip a test whose requirements are all settled."""
        test = self.nodeid(item)
        self._exit_after(4 * PLAN["limits"][test])
        if self._waiting.get(test, set()) <= self._settled:
            pytest.skip("its requirements have noticed this mutant")

    @pytest.hookimpl(wrapper=True, specname="pytest_runtest_protocol")
    def pytest_runtest_protocol_until_settled(self, item: pytest.Item) -> Generator[None, object, object]:
        """Settle the requirements of a test that noticed the mutant, and stop once none is left."""
        result = yield
        requirements = self._waiting.pop(self.nodeid(item), set())
        if self._current["outcome"] == "failed" and self._current.get("kind") in ("assertion", "timeout"):
            self._settled |= requirements
        if all(waiting <= self._settled for waiting in self._waiting.values()):
            item.session.shouldfail = "every requirement has noticed this mutant"
        return result


def _tests_reaching(file: str, first: int, last: int) -> list[str]:
    """Return the usable tests that ran one of these lines on the unchanged code."""
    tests_by_line = PLAN["tests_by_line"][file]
    indexes: set[int] = set()
    for line in range(first, last + 1):
        indexes.update(tests_by_line.get(str(line), ()))
    tests = [PLAN["tests"][index] for index in sorted(indexes)]
    return [test for test in tests if test in _usable_tests()]


def _write_positions() -> None:
    """Save where each mutant is. mutmut rewrites its result files after each one, so this comes first."""
    positions: dict[str, tuple[int, str, int, int]] = {}
    for file, result_file in PLAN["result_files"].items():
        spans = json.loads(Path(result_file).read_bytes())["source_span_by_key"]
        for mutant, span in spans.items():
            positions[mutant] = (len(positions), file, span[0], span[2])
    _POSITIONS.write_text(json.dumps(positions), encoding="utf-8")


@cache
def _positions() -> Any:
    """Return each mutant's number, file, first line and last line, by its name."""
    return json.loads(_POSITIONS.read_bytes())


@cache
def _usable_tests() -> set[str]:
    """Return the tests that pass on the rewritten code in both orders."""
    return set(_passed_in("backwards"))


def _passed_in(log: str) -> list[str]:
    """Return the tests that passed in an earlier run."""
    records = [json.loads(line) for line in (_LOGS / log).read_bytes().splitlines()]
    return [record["test"] for record in records if record.get("outcome") == "passed"]
