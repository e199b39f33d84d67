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
from typing import Any

import pytest

from .failures import TimeLimit, describe
from .places import PLAN, ROOT, file_name, name_of
from .processes import pass_on

pass_on(PLAN["import_paths"])

_XFAIL = pytest.xfail
_ADDRESS = re.compile(r"0x[0-9a-f]+|id='\d+'")
_NAME = pytest.StashKey[str]()
_WORST_FIRST = ("failed", "xfailed", "skipped", "passed")
_AGAIN_SECONDS = 0.5
# What a project's `addopts` may ask for, and would spread, cut short, repeat or trace the run.
_PLAIN_RUN = {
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
    def __init__(
        self, log: Path, tests: Mapping[str, float | None] | None, limit: float | None = None
    ) -> None:
        """`tests` has each test's own limit in seconds. None runs the whole suite."""
        self._log = log
        self._tests = tests
        self._limit = limit
        self._current: dict[str, Any] = {}

    def write(self, **record: object) -> None:
        """At once, because the process may not live to see the next test."""
        # Not `open`, which the test that is running may have replaced.
        file = os.open(self._log, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
        os.write(file, f"{json.dumps(record)}\n".encode())
        os.close(file)

    def finished(self, observation: dict[str, Any]) -> None:
        self.write(**observation)

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_load_initial_conftests(self, early_config: pytest.Config) -> Generator[None, None, None]:
        early_config.known_args_namespace.cov_source = []
        return (yield)

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_cmdline_main(self, config: pytest.Config) -> Generator[None, int, int]:
        options = vars(config.option)
        options |= {name: None for name in options if name.startswith("req_")}
        options |= {name: value for name, value in _PLAIN_RUN.items() if name in options}
        if self._tests is not None:
            files = dict.fromkeys(ROOT / name.partition("::")[0] for name in self._tests)
            config.args = [str(file) for file in files if file.exists()] or config.args
            options["pyargs"] = False
        return (yield)

    def pytest_itemcollected(self, item: pytest.Item) -> None:
        item.stash[_NAME] = name_of(item)

    @pytest.hookimpl(wrapper=True)
    def pytest_make_collect_report(
        self, collector: pytest.Collector
    ) -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
        report = yield
        if not report.passed:
            errors = [line[1:].strip() for line in report.longreprtext.splitlines() if line.startswith("E ")]
            said = report.longrepr[2] if isinstance(report.longrepr, tuple) else report.longreprtext[-300:]
            message = errors[-1] if errors else said.strip().rpartition("\n")[2]
            self.write(uncollected=file_name(collector.path), message=message, failed=report.failed)
        return report

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        if self._tests is not None:
            items[:] = [item for item in items if self.name(item) in self._tests]

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        self.write(collected=[self.name(item) for item in session.items])
        if session.config.option.collectonly:
            self.write(parameters={self.name(item): _parameters_of(item) for item in session.items})

    @pytest.hookimpl(specname="pytest_sessionstart")
    def pytest_sessionstart_with_xfail(self) -> None:
        """`--runxfail` makes `pytest.xfail()` do nothing, and a test that gives up would pass."""
        pytest.xfail = _XFAIL

    def name(self, item: pytest.Item) -> str:
        return item.stash.get(_NAME, None) or name_of(item)

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Generator[None, object, object]:
        self._current = {"test": self.name(item), "outcome": "passed"}
        self.write(started=self.name(item), at=time.time())
        began = time.perf_counter()
        result = yield
        self.finished(self._current | {"seconds": time.perf_counter() - began})
        return result

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> Generator[None, None, None]:
        with self._limited(item):
            return (yield)

    pytest_runtest_call = pytest_runtest_teardown = pytest_runtest_setup

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(
        self, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        outcome = "xfailed" if hasattr(report, "wasxfail") and not report.failed else report.outcome
        if _WORST_FIRST.index(outcome) < _WORST_FIRST.index(self._current["outcome"]):
            self._current |= {"outcome": outcome, "phase": call.when}
            if call.excinfo and outcome != "skipped":
                self._current |= describe(call.excinfo.value)
            elif isinstance(report.longrepr, tuple):
                self._current["message"] = report.longrepr[2].removeprefix("Skipped: ")
            else:
                self._current |= {
                    "kind": "assertion" if report.failed else "",
                    "message": report.longreprtext,
                }
        return report

    @contextmanager
    def _limited(self, item: pytest.Item) -> Iterator[None]:
        limit = (self._tests or {}).get(self.name(item)) or self._limit
        if limit is None or sys.platform == "win32" or threading.current_thread() != threading.main_thread():
            yield
            return

        def stop(*_: object) -> None:
            raise TimeLimit(f"it did not finish within {limit:g} s")

        earlier = signal.signal(signal.SIGALRM, stop)
        signal.setitimer(signal.ITIMER_REAL, limit, _AGAIN_SECONDS)
        try:
            yield
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)
            signal.signal(signal.SIGALRM, earlier)


def _parameters_of(item: pytest.Item) -> str:
    try:
        return _ADDRESS.sub("", ascii(getattr(getattr(item, "callspec", None), "params", None)))
    except Exception:
        return ""
