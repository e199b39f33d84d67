"""Record what each test touches: the project's lines and data files, and what mutation cannot see past."""

from __future__ import annotations

import inspect
import os
import sys
import threading
from collections import defaultdict
from collections.abc import Callable, Generator, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache, lru_cache
from pathlib import Path
from types import FrameType
from typing import Any

import pytest

from ..signs import Sign, signs_in_file
from .plan import LAYOUT, imported_project_modules, project_name
from .watcher import Watcher

Tracer = Callable[[FrameType, str, Any], Any]

_NEW_PROCESS_EVENTS = {"subprocess.Popen", "os.system", "os.fork", "os.forkpty", "os.posix_spawn", "os.spawn"}
_CACHED_FUNCTION = type(lru_cache(len))

_is_production = cache(LAYOUT.is_production)


@dataclass
class Footprint:
    """What some code touched while it ran."""

    lines: dict[str, set[int]] = field(default_factory=lambda: defaultdict(set))
    data_files: set[str] = field(default_factory=set)
    signs: set[Sign] = field(default_factory=set)

    def update(self, other: Footprint) -> None:
        """Add everything that another footprint holds."""
        for name, lines in other.lines.items():
            self.lines[name] |= lines
        self.data_files |= other.data_files
        self.signs |= other.signs

    def add_data_file(self, path: str) -> None:
        """Add a file that was read, if it is one of the project's."""
        name = project_name(os.path.abspath(path))
        if name:
            self.data_files.add(name)

    def as_data(self) -> dict[str, Any]:
        """Return the footprint in a form that JSON can hold."""
        lines = {name: sorted(numbers) for name, numbers in self.lines.items()}
        return {"lines": lines, "data_files": sorted(self.data_files), "signs": sorted(self.signs)}


class FootprintWatcher(Watcher):
    """A watcher that also logs the footprints of each test, and that of the project's imports."""

    def __init__(self, log: Path, tests: Mapping[str, float | None] | None, limit: float | None) -> None:
        super().__init__(log, tests, limit)
        self._imports = Footprint()
        #: Of the running test's own body, and of its fixtures and the caches that it read.
        self._body = Footprint()
        self._around = Footprint()
        #: The footprint that is being recorded.
        self._active = self._imports
        self._by_fixture: dict[str, Footprint] = {}
        self._by_cached_function: dict[Any, Footprint] = {}
        self._modules_searched = 0
        sys.addaudithook(self._on_audit)
        _set_tracer(self._on_call)

    def write_observation(self, observation: dict[str, Any]) -> None:
        """Log what became of a test, with its footprints."""
        footprints = {"body": self._body.as_data(), "around": self._around.as_data()}
        super().write_observation(observation | footprints)

    @pytest.hookimpl(wrapper=True, specname="pytest_runtest_protocol")
    def pytest_runtest_protocol_traced(self, item: pytest.Item) -> Generator[None, object, object]:
        """Record all that happens around a test."""
        self._body = Footprint()
        self._around = Footprint()
        cache_counts = {function: function.cache_info() for function in self._cached_functions()}
        _set_tracer(self._on_call)
        with self._recording(self._around):
            result = yield
        # A shared fixture or a cache runs its code for the first test only, and serves the later ones too.
        for name in getattr(item, "fixturenames", ()):
            if name in self._by_fixture:
                self._around.update(self._by_fixture[name])
        self._share_through_caches(cache_counts)
        return result

    @pytest.hookimpl(wrapper=True, specname="pytest_runtest_call")
    def pytest_runtest_call_traced(self) -> Generator[None, None, None]:
        """Record the test's body."""
        with self._recording(self._body):
            return (yield)

    @pytest.hookimpl(wrapper=True)
    def pytest_fixture_setup(self, fixturedef: pytest.FixtureDef[object]) -> Generator[None, object, object]:
        """Record a fixture, for this test and for those that share it."""
        footprint = self._by_fixture[fixturedef.argname] = Footprint()
        try:
            with self._recording(footprint):
                return (yield)
        finally:
            self._around.update(footprint)

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        """Log what the imports touched, and the project's modules."""
        _set_tracer(None)
        if session.config.inipath:
            self._imports.add_data_file(str(session.config.inipath))
        self.write(imports=self._imports.as_data(), modules=imported_project_modules())

    @contextmanager
    def _recording(self, footprint: Footprint) -> Iterator[None]:
        """Record what the block touches into this footprint."""
        earlier = self._active
        self._active = footprint
        try:
            yield
        finally:
            self._active = earlier

    def _on_call(self, frame: FrameType, *_: object) -> Tracer | None:
        """Note a call. Return the tracer for its lines, if they matter."""
        code = frame.f_code
        for sign, functions in signs_in_file(code.co_filename):
            if functions.fullmatch(code.co_qualname):
                self._active.signs.add(sign)
                if sign == Sign.MEMORY_LIMIT:
                    _set_tracer(None)  # Tracing allocates, and would break the limit.
        name = project_name(code.co_filename)
        if name is None:
            return None
        is_function = code.co_flags & inspect.CO_OPTIMIZED
        if not is_function:
            if code.co_name == "<module>":
                return self._trace_import(frame)
            if not _is_production(name) and frame.f_back and frame.f_back.f_code.co_name.startswith("test"):
                self._active.signs.add(Sign.OWN_CLASS)
            return None
        lines = self._active.lines[name]
        lines.add(code.co_firstlineno)
        if not _is_production(name):
            return None

        def on_line(frame: FrameType, *_: object) -> Tracer:
            lines.add(frame.f_lineno or code.co_firstlineno)
            return on_line

        return on_line

    def _trace_import(self, frame: FrameType) -> Tracer:
        """Record a module's code under the imports: it serves all tests, whichever imports it first."""
        earlier = self._active
        self._active = self._imports
        frame.f_trace_lines = False

        def on_event(frame: FrameType, event: str, _: object) -> Tracer:
            if event == "return":
                self._active = earlier
            return on_event

        return on_event

    def _on_audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        """Note a new process, a connection, a file that is read, or a database."""
        if event in _NEW_PROCESS_EVENTS:
            self._active.signs.add(Sign.CHILD_PROCESS)
        elif event == "socket.connect":
            self._active.signs.add(Sign.NETWORK)
        elif event == "open" and isinstance(arguments[0], str | os.PathLike):
            path = str(arguments[0])
            is_read_only = not arguments[2] & (os.O_WRONLY | os.O_RDWR)
            if is_read_only and not path.endswith(".pyc"):
                self._active.add_data_file(path)
        elif event == "sqlite3.connect" and isinstance(arguments[0], str | os.PathLike):
            self._active.add_data_file(str(arguments[0]).removeprefix("file:").partition("?")[0])

    def _share_through_caches(self, counts_before: Mapping[Any, tuple[int, ...]]) -> None:
        """Credit a test that hit a cache with what filled it, and remember a test that filled one."""
        for function in self._cached_functions():
            hits, misses, *_ = counts_before.get(function, (0, 0))
            filled_by = self._by_cached_function[function]
            if function.cache_info().hits > hits:
                self._around.update(filled_by)
            if function.cache_info().misses > misses:
                filled_by.update(self._body)
                filled_by.update(self._around)

    def _cached_functions(self) -> list[Any]:
        """Return the project's functions and methods that `functools` caches."""
        if self._modules_searched != len(sys.modules):
            self._modules_searched = len(sys.modules)
            for module in imported_project_modules():
                for value in _globals_and_class_attributes(module):
                    if type(value) is _CACHED_FUNCTION:
                        self._by_cached_function.setdefault(value, Footprint())
        return list(self._by_cached_function)


def _set_tracer(tracer: Tracer | None) -> None:
    """Trace this thread, and those that start later."""
    threading.settrace(tracer)
    sys.settrace(tracer)


def _globals_and_class_attributes(module: str) -> list[object]:
    values = list(vars(sys.modules[module]).values())
    # Not `isinstance`, which would wake a lazy object.
    classes = [value for value in values if issubclass(type(value), type)]
    for each in classes:
        values.extend(vars(each).values())
    return values
