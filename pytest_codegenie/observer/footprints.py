"""What each test touches: the project's lines and data files, and things that mutation cannot see past."""

from __future__ import annotations

import inspect
import os
import re
import sys
import threading
from collections import defaultdict
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache, lru_cache
from types import FrameType
from typing import Any

import pytest

from .places import LAYOUT, project_name
from .watcher import Watcher

Tracer = Callable[[FrameType, str, Any], Any]

_NEW_PROCESS = {"subprocess.Popen", "os.system", "os.fork", "os.forkpty", "os.posix_spawn", "os.spawn"}
_TELLING_CALLS = {
    "expects-exception": (
        r"_pytest/(raises|python_api|recwarn)|unittest/case",
        r"raises|warns|deprecated_call|Raises(Exc|Group)\.__enter__|TestCase\.assert(Raises|Warns)(Regex)?",
    ),
    "child-process": ("multiprocessing/process", r"BaseProcess\.start"),
    "source-interdict": ("pytest_codegenie/kit/interdicts", "assert_source_forbids"),
    "memory-limit": ("pytest_codegenie/kit/memory", r"assert_peak_memory\.__enter__"),
}
_CACHED_FUNCTION = type(lru_cache(len))


@dataclass
class Footprint:
    lines: dict[str, set[int]] = field(default_factory=lambda: defaultdict(set))
    data_files: set[str] = field(default_factory=set)
    signs: set[str] = field(default_factory=set)

    def absorb(self, other: Footprint) -> None:
        for name, lines in other.lines.items():
            self.lines[name] |= lines
        self.data_files |= other.data_files
        self.signs |= other.signs

    def as_data(self) -> dict[str, Any]:
        lines = {name: sorted(numbers) for name, numbers in self.lines.items()}
        return {"lines": lines, "data_files": sorted(self.data_files), "signs": sorted(self.signs)}


class FootprintWatcher(Watcher):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._imports = Footprint()
        self._now = self._imports
        self._body, self._around = Footprint(), Footprint()
        self._fixtures: dict[str, Footprint] = {}
        self._caches: dict[Any, Footprint] = {}
        self._modules_seen = 0
        sys.addaudithook(self._on_audit)
        self._trace(self._on_call)

    def _trace(self, tracer: Tracer | None) -> None:
        threading.settrace(tracer)
        sys.settrace(tracer)

    def _on_call(self, frame: FrameType, *_: object) -> Tracer | None:
        code = frame.f_code
        for sign, functions in _signs_in(code.co_filename):
            if functions.fullmatch(code.co_qualname):
                self._now.signs.add(sign)
                if sign == "memory-limit":
                    self._trace(None)  # Tracing allocates, and would break the limit.
        if (name := project_name(code.co_filename)) is None:
            return None
        if not code.co_flags & inspect.CO_OPTIMIZED:
            if code.co_name == "<module>":
                return self._while_importing(frame)
            self._now.signs |= set() if _is_production(name) else {"own-class"}
            return None
        lines = self._now.lines[name]
        lines.add(code.co_firstlineno)

        def on_line(frame: FrameType, *_: object) -> Tracer:
            lines.add(frame.f_lineno or code.co_firstlineno)
            return on_line

        return on_line if _is_production(name) else None

    def _while_importing(self, frame: FrameType) -> Tracer:
        """A module that one test happens to import first serves them all."""
        earlier, self._now = self._now, self._imports
        frame.f_trace_lines = False

        def on_event(frame: FrameType, event: str, _: object) -> Tracer:
            if event == "return":
                self._now = earlier
            return on_event

        return on_event

    def _on_audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event in _NEW_PROCESS:
            self._now.signs.add("child-process")
        elif event == "open" and isinstance(arguments[0], str | os.PathLike):
            path, is_read_only = str(arguments[0]), not arguments[2] & (os.O_WRONLY | os.O_RDWR)
            if is_read_only and not path.endswith(".pyc") and (name := project_name(os.path.abspath(path))):
                self._now.data_files.add(name)
        elif event == "sqlite3.connect" and isinstance(arguments[0], str | os.PathLike):
            path = str(arguments[0]).removeprefix("file:").partition("?")[0]
            self._now.data_files.update(filter(None, [project_name(os.path.abspath(path))]))

    @contextmanager
    def _into(self, footprint: Footprint) -> Iterator[None]:
        earlier, self._now = self._now, footprint
        try:
            yield
        finally:
            self._now = earlier

    @pytest.hookimpl(wrapper=True, specname="pytest_runtest_protocol")
    def pytest_runtest_protocol_traced(self, item: pytest.Item) -> Generator[None, object, object]:
        self._body, self._around = Footprint(), Footprint()
        before = {function: function.cache_info() for function in self._cached_functions()}
        self._trace(self._on_call)
        with self._into(self._around):
            result = yield
        # A shared fixture or a cache runs its code for the first test only, and serves the later ones too.
        for name in getattr(item, "fixturenames", ()):
            self._around.absorb(self._fixtures.get(name) or Footprint())
        for function in self._cached_functions():
            hits, misses, *_ = before.get(function, (0, 0))
            if function.cache_info().hits > hits:
                self._around.absorb(self._caches[function])
            if function.cache_info().misses > misses:
                self._caches[function].absorb(self._body)
                self._caches[function].absorb(self._around)
        return result

    @pytest.hookimpl(wrapper=True, specname="pytest_runtest_call")
    def pytest_runtest_call_traced(self) -> Generator[None, None, None]:
        with self._into(self._body):
            return (yield)

    @pytest.hookimpl(wrapper=True)
    def pytest_fixture_setup(self, fixturedef: pytest.FixtureDef[object]) -> Generator[None, object, object]:
        self._fixtures[fixturedef.argname] = footprint = Footprint()
        try:
            with self._into(footprint):
                return (yield)
        finally:
            self._around.absorb(footprint)

    def finished(self, observation: dict[str, Any]) -> None:
        super().finished(observation | {"body": self._body.as_data(), "around": self._around.as_data()})

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        self._trace(None)
        if session.config.inipath and (settings := project_name(str(session.config.inipath))):
            self._imports.data_files.add(settings)
        self.write(imports=self._imports.as_data(), modules=dict(_project_modules()))

    def _cached_functions(self) -> list[Any]:
        if self._modules_seen != len(sys.modules):
            self._modules_seen = len(sys.modules)
            for module, _ in _project_modules():
                values = list(vars(sys.modules[module]).values())
                values += [
                    v for owner in values if issubclass(type(owner), type) for v in vars(owner).values()
                ]
                for value in values:
                    if type(value) is _CACHED_FUNCTION:
                        self._caches.setdefault(value, Footprint())
        return list(self._caches)


def _project_modules() -> Iterator[tuple[str, str]]:
    for name, module in list(sys.modules.items()):
        # Not `getattr`, which would wake a lazy module.
        file = inspect.getattr_static(module, "__file__", None)
        if isinstance(file, str) and file.endswith(".py") and (path := project_name(file)):
            yield name, path


@cache
def _signs_in(file: str) -> list[tuple[str, re.Pattern[str]]]:
    return [
        (sign, re.compile(functions))
        for sign, (files, functions) in _TELLING_CALLS.items()
        if re.search(rf"/({files})\.py$", file.replace(os.sep, "/"))
    ]


_is_production = cache(LAYOUT.is_production)
