"""The pytest plugin that notes the checks which each test reaches."""

from __future__ import annotations

import ast
import os
import sys
import tracemalloc
from collections.abc import Generator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from types import FrameType
from typing import Any

import pytest

from ..attempts import CHECKED, WHY_UNCHECKED
from . import values
from .importing import TestFileFinder
from .judging import Reach, callers, checking_calls, fault_of, is_a_fakes_error, reach_of
from .scenes import Position, RunningScene, fixtures_of, function_of
from .sites import Site
from .sources import SOURCES
from .syntax import dotted
from .without_sites import is_checked_without_a_site, is_measurable

_NO_CHECK = "it reached no check"


@dataclass
class Tally:
    """The checks of one test, or of one fixture that several share."""

    is_checked: bool = False
    #: What is wrong with the first check that did not count.
    fault: str = ""
    #: Our own code failed on one of them.
    error: str = ""
    #: Only if all sites are wanted: what each can notice, by its file, first and last line, and kind.
    #: It is None for a call that is not known to be a check.
    sites: dict[tuple[str, int, int, str], Reach | None] = field(default_factory=dict)
    #: What those that count can notice.
    reaches: set[Reach] = field(default_factory=set)

    def update(self, other: Tally) -> None:
        """Add the checks of a fixture."""
        self.is_checked |= other.is_checked
        self.sites |= other.sites
        self.reaches |= other.reaches


class CheckRecorder:
    """Says on each test's last report whether it was checked. Make it before any `conftest.py` is imported.

    With `all_sites` it goes on after a test's first check.
    """

    def __init__(
        self, config: pytest.Config, root: Path, source: Sequence[str], all_sites: bool = False
    ) -> None:
        #: Of the test that is running, or that ran last.
        self.tally = Tally()
        self._all_sites = all_sites
        self._own_packages = _top_level_names([root, root / "src", *(root / path for path in source)])
        self._item: Any = None
        self._phase = "setup"
        self._judged: set[object] = set()
        self._mocked_calls: set[Position] = set()
        #: By the file and first line of a function that ran while fixtures were set up.
        self._in_setup: dict[tuple[str, int], Tally] = {}
        self._finder = TestFileFinder(config, root, source, reached)
        sys.meta_path.insert(0, self._finder)
        config.add_cleanup(self._stop)

    def _stop(self) -> None:
        if self._finder in sys.meta_path:
            sys.meta_path.remove(self._finder)
        self._stop_listening()

    def _stop_listening(self) -> None:
        if self in _LISTENING:
            _LISTENING.remove(self)

    @pytest.hookimpl(tryfirst=True)
    def pytest_pycollect_makemodule(self, module_path: Path) -> None:
        """Note a test file before it is imported."""
        self._finder.collected.add(str(module_path))

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> None:
        """Start on a test."""
        self.tally = Tally()
        self._item = item
        self._phase = "setup"
        self._judged = set()
        self._mocked_calls = set()
        if self not in _LISTENING:
            _LISTENING.append(self)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        """Put the result on the teardown's report, as values that any plugin can serialise."""
        report = yield
        if call.when == "setup" and item is self._item:
            self._phase = "call"
            if self._in_setup:
                self._add_shared_fixtures()
        elif call.when == "teardown" and item is self._item:
            self._stop_listening()
            self._item = None
            checked, why = self._result(item)
            setattr(report, CHECKED, checked)
            setattr(report, WHY_UNCHECKED, why)
        return report

    def _result(self, item: pytest.Item) -> tuple[bool | None, str]:
        tally = self.tally
        if tally.is_checked:
            return True, ""
        if is_checked_without_a_site(item):
            tally.reaches.add("values")
            return True, ""
        if tally.error:
            return None, tally.error
        if not is_measurable(item):
            return None, "its code cannot be watched"
        return False, tally.fault or _NO_CHECK

    def _add_shared_fixtures(self) -> None:
        """Credit the test with the checks of its fixtures that ran for an earlier test."""
        for fixture in fixtures_of(self._item).values():
            if fixture.scope != "function" and _place_of(fixture) in self._in_setup:
                self.tally.update(self._in_setup[_place_of(fixture)])

    def note(self, frame: FrameType, line: int, number: int) -> None:
        """Judge the site that a frame has reached, unless the answer is known."""
        if self.tally.is_checked and not self._all_sites and self._phase != "setup":
            return
        # What we allocate would count against a limit on memory.
        if tracemalloc.is_tracing() and (self.tally.is_checked or is_checked_without_a_site(self._item)):
            return
        key = (frame.f_code.co_filename, line, number)
        if key in self._judged:
            return
        try:
            self._judge(frame, line, number)
        except Exception as error:
            # The test may have replaced anything that we use, and must not fail for it.
            self.tally.error = f"watching it failed with {error!r}"
            self._judged.add(key)

    def _judge(self, frame: FrameType, line: int, number: int) -> None:
        key = (frame.f_code.co_filename, line, number)
        while frame.f_code.co_name in ("<genexpr>", "<listcomp>") and frame.f_back:
            frame = frame.f_back
        source = SOURCES[key[0]]
        function = source.function_at(line)
        assert function is not None
        site = function.sites[number]
        scene = RunningScene(frame, function, self._item, self._mocked_calls)
        if site.kind == "patch":
            self._note_mocked_calls(site, scene)
            self._judged.add(key)
            return

        place = (source.name, *site.lines, site.kind)
        calls = []
        if site.kind in ("call", "with"):
            calls = checking_calls(site, scene, self._own_packages)
            if not calls:
                self._judged.add(key)
                if self._all_sites:
                    self.tally.sites.setdefault(place, None)
                return

        # A helper's check may count for one caller and not for another.
        stack = [frame, *(each for each in callers(frame) if each.f_code.co_filename in SOURCES)]
        path = (key, *(each.f_lineno for each in stack[1:]))
        if path in self._judged:
            return
        self._judged.add(path)
        is_the_test = frame.f_code.co_name == getattr(self._item, "originalname", None)
        if (not is_the_test and is_a_fakes_error(site, frame)) or self._serves_every_test(stack[-1]):
            return
        found = Tally(fault=fault_of(site, calls, scene))
        if self._all_sites:
            found.sites[place] = reach = reach_of(site, scene)
            if not found.fault:
                found.reaches.add(reach)
        if found.fault:
            self.tally.fault = self.tally.fault or f"its check at {source.name}:{site.lines[0]} {found.fault}"
        else:
            found.is_checked = True
            # Each fixture that gets here must have its own credit.
            if self._phase != "setup":
                self._judged.add(key)
        self.tally.update(found)
        if self._phase == "setup":
            code = stack[-1].f_code
            self._in_setup.setdefault((code.co_filename, code.co_firstlineno), Tally()).update(found)

    def _note_mocked_calls(self, site: Site, scene: RunningScene) -> None:
        for node in ast.walk(site.statement):
            if isinstance(node, ast.Call) and values.gives_what_it_was_told(
                scene.value_of(dotted(node.func))
            ):
                self._mocked_calls.add((scene.source.name, node.lineno, node.col_offset))

    def _serves_every_test(self, outermost: FrameType) -> bool:
        """Return whether this is a hook, or an autouse fixture of a `conftest.py`."""
        file = outermost.f_code.co_filename
        function = function_of(outermost)
        if function is None or file == str(self._item.path):
            return False
        if function.node.name.startswith("pytest_"):
            return True
        for decorator in function.node.decorator_list:
            for keyword in getattr(decorator, "keywords", ()):
                if keyword.arg == "autouse" and getattr(keyword.value, "value", True):
                    return file.endswith("conftest.py")
        return False


# The recorders whose tests are running. There are several if a test runs pytest in its own process.
_LISTENING: list[CheckRecorder] = []
# A test may take it away from `sys`.
_getframe = sys._getframe


def reached(line: int, number: int) -> None:
    """Tell the recorder that a site is reached. As a plain function, it lets the tests' code be pickled."""
    if _LISTENING:
        _LISTENING[-1].note(_getframe(1), line, number)


def _place_of(fixture: Any) -> tuple[str, int]:
    function = values.function_in(fixture.func)
    while function is not None and values.function_in(vars(function).get("__wrapped__")):
        function = values.function_in(vars(function)["__wrapped__"])
    if function is None:
        return "", 0
    return function.__code__.co_filename, function.__code__.co_firstlineno


def _top_level_names(folders: list[Path]) -> set[str]:
    """Return the names that the project's modules and packages may have, also where they are installed."""
    names = set()
    for folder in folders:
        names.add(folder.stem)
        if folder.is_dir():
            names.update(name.removesuffix(".py") for name in os.listdir(folder))
    return names
