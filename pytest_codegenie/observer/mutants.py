"""The plugin inside `mutmut run`, which starts pytest once for each of its checks and each mutant.

PYTEST_DONT_REWRITE
"""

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

from .places import PLAN
from .watcher import Watcher

_RECORDS = Path(PLAN["records"])
_SPANS = _RECORDS.with_name("spans.json")
_COLLECTION_SECONDS = 120


def pytest_addoption(pluginmanager: pytest.PytestPluginManager) -> None:
    mutant = os.environ.get("MUTANT_UNDER_TEST", "")
    if mutant == "stats":
        _copy_spans()
        watcher: Watcher = _Rehearsal(_RECORDS / "forwards", dict.fromkeys(PLAN["limits"]), PLAN["limit"])
    elif mutant == "":
        _spans()  # mutmut's fork server comes by here, so each mutant's process inherits them.
        watcher = _Backwards(_RECORDS / "backwards", dict.fromkeys(_passed("forwards")), PLAN["limit"])
    elif mutant == "fail":
        watcher = _ForcedFailure(_RECORDS / "forced", dict.fromkeys(_passed("forwards")), PLAN["limit"])
    else:
        watcher = _Trial(mutant)
    pluginmanager.register(watcher)


class _Rehearsal(Watcher):
    """No mutant is active. A test that fails here is set aside, and must not stop mutmut."""

    @pytest.hookimpl(trylast=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        session.exitstatus = pytest.ExitCode.OK


class _Backwards(_Rehearsal):
    """A test that needs an earlier one would fail for any mutant that the earlier one is not run for."""

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> None:
        session.items.reverse()


class _ForcedFailure(Watcher):
    """All rewritten code raises. If no test fails, they do not run the copy, and mutmut stops."""

    def pytest_sessionstart(self, session: pytest.Session) -> None:
        session.config.option.maxfail = 1


class _Trial(Watcher):
    def __init__(self, mutant: str) -> None:
        number, file, first, last = _spans()[mutant]
        by_line = PLAN["tests_by_line"][file]
        reaching = {index for line in range(first, last + 1) for index in by_line.get(str(line), ())}
        names = (PLAN["tests"][index] for index in sorted(reaching))
        self._waiting = {name: set(PLAN["requirements"][name]) for name in names if name in _usable()}
        self._settled: set[str] = set()
        limits = {name: PLAN["limits"][name] for name in self._waiting}
        super().__init__(_RECORDS / f"mutant-{number}", limits)
        self.write(mutant=mutant)
        if not limits:
            os._exit(0)  # Starting pytest costs more than most tests do.
        # pytest collects garbage several times, which would copy all the memory shared with the parent.
        gc.freeze()
        self._temporary = _RECORDS.with_name(f"tmp-{number}")
        self._nowhere = os.open(os.devnull, os.O_WRONLY)
        self._give_up_after(_COLLECTION_SECONDS)

    def _give_up_after(self, seconds: float) -> None:
        """Native code that hangs never sees the signal of the time limit."""
        faulthandler.dump_traceback_later(seconds, file=self._nowhere, exit=True)

    @pytest.hookimpl(tryfirst=True)
    def pytest_configure(self, config: pytest.Config) -> None:
        vars(config.option).update(basetemp=str(self._temporary), tbstyle="no", no_summary=True)

    def pytest_unconfigure(self) -> None:
        shutil.rmtree(self._temporary, ignore_errors=True)

    @pytest.hookimpl(tryfirst=True, specname="pytest_runtest_setup")
    def pytest_runtest_setup_if_needed(self, item: pytest.Item) -> None:
        self._give_up_after(4 * PLAN["limits"][self.name(item)])
        if self._waiting.get(self.name(item), set()) <= self._settled:
            pytest.skip("its requirements have noticed this mutant")

    @pytest.hookimpl(wrapper=True, specname="pytest_runtest_protocol")
    def pytest_runtest_protocol_until_settled(self, item: pytest.Item) -> Generator[None, object, object]:
        result = yield
        requirements = self._waiting.pop(self.name(item), set())
        if self._current.get("kind") in ("assertion", "timeout") and self._current["outcome"] == "failed":
            self._settled |= requirements
        if all(waiting <= self._settled for waiting in self._waiting.values()):
            item.session.shouldfail = "every requirement has noticed this mutant"
        return result


def _copy_spans() -> None:
    """mutmut rewrites its result files after each mutant, so they are read before the first."""
    spans: dict[str, Any] = {}
    for file, results in PLAN["result_files"].items():
        for mutant, span in json.loads(Path(results).read_bytes())["source_span_by_key"].items():
            spans[mutant] = len(spans), file, span[0], span[2]
    _SPANS.write_text(json.dumps(spans), encoding="utf-8")


@cache
def _spans() -> Any:
    return json.loads(_SPANS.read_bytes())


@cache
def _usable() -> set[str]:
    return set(_passed("backwards"))


def _passed(log: str) -> list[str]:
    records = map(json.loads, (_RECORDS / log).read_bytes().splitlines())
    return [record["test"] for record in records if record.get("outcome") == "passed"]
