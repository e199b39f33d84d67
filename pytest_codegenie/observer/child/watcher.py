"""Run chosen tests in one process, each within its time, and write down what became of each."""

from __future__ import annotations

import json
import os
import re
import signal
import sys
import threading
import time
from collections.abc import Generator, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from ..attempts import CHECKED, WHY_UNCHECKED
from ..checks import RECORDER
from ..pytest_reports import error_lines, is_worse, message_of_report, outcome_of_report
from .failures import NO_REASON, TimeLimit, describe_failure
from .plan import PLAN, ROOT, nodeid_of, path_from_root
from .subprocesses import pass_on_import_paths

if TYPE_CHECKING:
    from ..checks.recorder import CheckRecorder

# On import, so that it happens once in a process, however often pytest starts in it.
pass_on_import_paths(PLAN["import_paths"])

_REAL_XFAIL = pytest.xfail
_NODEID = pytest.StashKey[str]()
# An object's address or a mock's ID, which differ from run to run.
_ADDRESS = re.compile(r"0x[0-9a-f]+|id='\d+'")
# A test that survives its time limit is interrupted again at this interval.
_REPEAT_SECONDS = 0.5
# What a project's `addopts` may ask for, and would spread, cut short, repeat or trace the run.
_PLAIN_OPTIONS = {
    "numprocesses": 0,
    "dist": "no",
    "maxfail": 0,
    "reruns": 0,
    "lf": False,
    "stepwise": False,
    "usepdb": False,
    "xmlpath": None,
    "continue_on_collection_errors": True,
}


class Watcher:
    """A pytest plugin that writes one line of JSON for each event of a run. `RunLog` reads them.

    `tests` are those to run, each with its own limit in seconds or else `limit`. None runs the whole suite.
    """

    def __init__(
        self, log: Path, tests: Mapping[str, float | None] | None, limit: float | None = None
    ) -> None:
        self._log = log
        self._tests = tests
        self._limit = limit
        #: The fields of the running test's `Observation`.
        self._current: dict[str, Any] = {}
        self._checks: CheckRecorder | None = None

    def write(self, **record: object) -> None:
        """Append a record to the log at once, because the process may not live to see the next test."""
        # Not `open`, which the test that is running may have replaced.
        file = os.open(self._log, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
        os.write(file, f"{json.dumps(record)}\n".encode())
        os.close(file)

    def write_observation(self, observation: dict[str, Any]) -> None:
        """Log what became of a test. A subclass may add fields."""
        self.write(**observation)

    def describe(self, error: BaseException) -> dict[str, Any]:
        """Return the fields that describe the running test's failure."""
        return describe_failure(error)

    def nodeid(self, item: pytest.Item) -> str:
        """Return the node ID that the test had when it was collected."""
        return item.stash.get(_NODEID, None) or nodeid_of(item)

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_load_initial_conftests(self, early_config: pytest.Config) -> Generator[None, None, None]:
        """Switch pytest-cov off before it starts to trace, and start on checks if the plan asks."""
        early_config.known_args_namespace.cov_source = []
        if PLAN.get("checks"):
            from ..checks.recorder import CheckRecorder

            self._checks = CheckRecorder(early_config, ROOT, PLAN["source"], all_sites=True)
            early_config.pluginmanager.register(self._checks, RECORDER)
        return (yield)

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_cmdline_main(self, config: pytest.Config) -> Generator[None, int, int]:
        """Overrule the project's options, and collect only the files of the chosen tests."""
        options = vars(config.option)
        for name in options:
            if name.startswith("req_"):
                options[name] = None
            elif name in _PLAIN_OPTIONS:
                options[name] = _PLAIN_OPTIONS[name]
        if self._tests is not None:
            files = dict.fromkeys(ROOT / test.partition("::")[0] for test in self._tests)
            config.args = [str(file) for file in files if file.exists()] or config.args
            options["pyargs"] = False
        return (yield)

    @pytest.hookimpl(specname="pytest_sessionstart")
    def pytest_sessionstart_with_xfail(self) -> None:
        """Bring `pytest.xfail()` back. `--runxfail` disables it, and a test that gives up would pass."""
        pytest.xfail = _REAL_XFAIL

    def pytest_itemcollected(self, item: pytest.Item) -> None:
        """Note the test's node ID before any plugin renames the test."""
        item.stash[_NODEID] = nodeid_of(item)

    @pytest.hookimpl(wrapper=True)
    def pytest_make_collect_report(
        self, collector: pytest.Collector
    ) -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
        """Log a file or folder that failed or was skipped."""
        report = yield
        if not report.passed:
            name = path_from_root(collector.path)
            self.write(uncollected=name, message=_why_uncollected(report), failed=report.failed)
        return report

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        """Keep only the chosen tests."""
        if self._tests is not None:
            items[:] = [item for item in items if self.nodeid(item) in self._tests]

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        """Log the tests that will run, with their parameters if the run only collects."""
        self.write(collected=[self.nodeid(item) for item in session.items])
        if session.config.option.collectonly:
            self.write(parameters={self.nodeid(item): _parameters_of(item) for item in session.items})

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Generator[None, object, object]:
        """Log the start of a test, and then what became of it."""
        self._current = {"test": self.nodeid(item), "outcome": "passed"}
        self.write(started=self.nodeid(item), at=time.time())
        began = time.perf_counter()
        result = yield
        self.write_observation(self._current | {"seconds": time.perf_counter() - began})
        return result

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> Generator[None, None, None]:
        """Hold one phase of a test to its time limit."""
        with self._time_limit(item):
            return (yield)

    pytest_runtest_call = pytest_runtest_teardown = pytest_runtest_setup

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(
        self, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        """Keep the worst outcome of the test's phases and subtests. Only this hook sees the exception."""
        report = yield
        if self._checks is not None and hasattr(report, CHECKED):
            tally = self._checks.tally
            self._current.update(
                checked=getattr(report, CHECKED), why_unchecked=getattr(report, WHY_UNCHECKED)
            )
            self._current["sites"] = [[*place, reach] for place, reach in tally.sites.items()]
            self._current["reaches"] = sorted(tally.reaches)
        outcome = outcome_of_report(report)
        if outcome == "rerun":
            # Our commands ask whether a test can fail, so a later pass changes nothing.
            outcome = "failed"
        if not is_worse(outcome, self._current["outcome"]):
            return report
        self._current.update(outcome=outcome, phase=call.when)
        if call.excinfo and outcome != "skipped":
            self._current.update(self.describe(call.excinfo.value))
        elif outcome == "failed":
            self._current.update(kind="assertion", message=report.longreprtext)
        else:
            self._current["message"] = message_of_report(report) or NO_REASON
        return report

    @contextmanager
    def _time_limit(self, item: pytest.Item) -> Iterator[None]:
        """Raise `TimeLimit` in the block once the test's time is up, where a signal can do that."""
        limit = (self._tests or {}).get(self.nodeid(item)) or self._limit
        if limit is None or sys.platform == "win32" or threading.current_thread() != threading.main_thread():
            yield
            return

        def stop(*_: object) -> None:
            raise TimeLimit(f"it did not finish within {limit:g} s")

        earlier_handler = signal.signal(signal.SIGALRM, stop)
        signal.setitimer(signal.ITIMER_REAL, limit, _REPEAT_SECONDS)
        try:
            yield
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)
            signal.signal(signal.SIGALRM, earlier_handler)


def _why_uncollected(report: pytest.CollectReport) -> str:
    """Return the last line of a collection error, or of the reason for a skip."""
    errors = error_lines(report.longreprtext)
    if errors:
        return errors[-1]
    text = report.longreprtext[-300:]
    if isinstance(report.longrepr, tuple):
        text = report.longrepr[2]
    return text.strip().rpartition("\n")[2]


def _parameters_of(item: pytest.Item) -> str:
    """Return the test's parameters as a text that two runs can compare."""
    try:
        parameters = getattr(getattr(item, "callspec", None), "params", None)
        return _ADDRESS.sub("", ascii(parameters))
    except Exception:
        # A parameter's `__repr__` is the user's code.
        return ""
