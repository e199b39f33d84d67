"""Log what each test touches, as the shared recorder sees it, and what mutation cannot see past."""

from __future__ import annotations

import os
import sys
from collections.abc import Generator, Mapping
from functools import lru_cache, wraps
from pathlib import Path
from typing import Any
from unittest.case import _AssertRaisesBaseContext

import pytest
from _pytest.recwarn import WarningsChecker

from ..code.imports import ImportWatcher
from ..code.recorder import Footprint, FootprintRecorder
from ..signs import SIGN_EVENT, Sign
from .plan import PLAN, ROOT, imported_project_modules
from .watcher import Watcher

_CACHED_FUNCTION = type(lru_cache(len))
# Neither lines nor check sites show one of these that is a parameter, or that a library's helper uses.
_EXPECTING_AN_EXCEPTION = (
    (pytest.RaisesExc, "__enter__"),
    (pytest.RaisesGroup, "__enter__"),
    (WarningsChecker, "__enter__"),
    (_AssertRaisesBaseContext, "__init__"),
)


class FootprintWatcher(Watcher):
    """A watcher that also logs the footprints of each test, and that of the project's imports."""

    def __init__(
        self, config: pytest.Config, log: Path, tests: Mapping[str, float | None] | None, limit: float | None
    ) -> None:
        super().__init__(log, tests, limit)
        self._recorder = FootprintRecorder(config, ROOT, Path(PLAN["top"]))
        config.pluginmanager.register(self._recorder)
        #: Of hooks and collection. Unlike the recorder's own, it has the files that pytest's plugins read.
        self._outside = Footprint()
        self._recorder.switch_to(self._outside)
        self._tracer = sys.gettrace()
        #: Of the running test's own body. The recorder has that of its fixtures.
        self._body = Footprint()
        self._by_cached_function: dict[Any, Footprint] = {}
        self._modules_searched = 0
        sys.addaudithook(self._on_audit)
        for owner, method in _EXPECTING_AN_EXCEPTION:
            self._note_calls(owner, method)

    def write_observation(self, observation: dict[str, Any]) -> None:
        """Log what became of a test, with its footprints."""
        footprints = {"body": _as_data(self._body), "around": _as_data(self._recorder.test)}
        super().write_observation(observation | footprints)

    @pytest.hookimpl(tryfirst=True, specname="pytest_load_initial_conftests")
    def pytest_load_initial_conftests_traced(self) -> None:
        """Put the recorder's finder before that of the checks, which takes only plain loaders."""
        sys.meta_path.sort(key=lambda finder: not isinstance(finder, ImportWatcher))

    @pytest.hookimpl(wrapper=True, specname="pytest_runtest_protocol")
    def pytest_runtest_protocol_traced(self) -> Generator[None, object, object]:
        """Record all that happens around a test."""
        self._body = Footprint()
        cache_counts = {function: function.cache_info() for function in self._cached_functions()}
        # An earlier test may have ended the tracing.
        if sys.gettrace() is None:
            sys.settrace(self._tracer)
        result = yield
        self._recorder.switch_to(self._outside)
        self._share_through_caches(cache_counts)
        return result

    @pytest.hookimpl(wrapper=True, specname="pytest_runtest_call")
    def pytest_runtest_call_traced(self) -> Generator[None, None, None]:
        """Record the test's body."""
        with self._recorder.recording(self._body):
            return (yield)

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_fixture_setup(self) -> Generator[None, object, object]:
        """Keep a fixture out of the body, even if that asks for it."""
        with self._recorder.recording(self._recorder.test):
            return (yield)

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        """Log what the imports touched, and the project's modules."""
        self._recorder.stop()
        touched = self._outside
        if session.config.inipath:
            touched.data_files.add(self._recorder.name_of(os.path.abspath(session.config.inipath)))
        # A module's import runs the first lines of its functions, and not for that the functions.
        own_lines = {}
        for name, footprint in self._recorder.imports.items():
            own_lines[name] = sorted(footprint.lines.pop(name, ()))
            touched.update(footprint)
        self.write(imports=_as_data(touched) | {"own_lines": own_lines}, modules=imported_project_modules())

    def _on_audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        """Note a sign that the kit gives."""
        if event == SIGN_EVENT:
            self._recorder.add_sign(Sign(arguments[0]))
            if arguments[0] == Sign.MEMORY_LIMIT:
                sys.settrace(None)  # Tracing allocates, and would break the limit.

    def _note_calls(self, owner: type, name: str) -> None:
        """Make a method show that an exception is expected."""
        method = getattr(owner, name)

        @wraps(method)
        def noted(*args: Any, **kwargs: Any) -> Any:
            __tracebackhide__ = True
            self._recorder.add_sign(Sign.EXPECTS_EXCEPTION)
            return method(*args, **kwargs)

        setattr(owner, name, noted)

    def _share_through_caches(self, counts_before: Mapping[Any, tuple[int, ...]]) -> None:
        """Credit a test that hit a cache with what filled it, and remember a test that filled one.

        The recorder does not: the map finds caches in the source, which gives no lines to mutate.
        """
        for function in self._cached_functions():
            hits, misses, *_ = counts_before.get(function, (0, 0))
            filled_by = self._by_cached_function[function]
            if function.cache_info().hits > hits:
                self._recorder.test.update(filled_by)
            if function.cache_info().misses > misses:
                filled_by.update(self._body)
                filled_by.update(self._recorder.test)

    def _cached_functions(self) -> list[Any]:
        """Return the project's functions and methods that `functools` caches."""
        if self._modules_searched != len(sys.modules):
            self._modules_searched = len(sys.modules)
            for module in imported_project_modules():
                for value in _globals_and_class_attributes(module):
                    if type(value) is _CACHED_FUNCTION:
                        self._by_cached_function.setdefault(value, Footprint())
        return list(self._by_cached_function)


def _as_data(footprint: Footprint) -> dict[str, Any]:
    """Return a footprint in a form that JSON can hold. A module that was only imported counts as read."""
    lines = {name: sorted(numbers - {0}) for name, numbers in footprint.lines.items() if numbers - {0}}
    imported = {name for name, numbers in footprint.lines.items() if 0 in numbers}
    return {
        "lines": lines,
        "data_files": sorted(footprint.data_files | imported),
        "signs": sorted(footprint.signs),
    }


def _globals_and_class_attributes(module: str) -> list[object]:
    values = list(vars(sys.modules[module]).values())
    # Not `isinstance`, which would wake a lazy object.
    classes = [value for value in values if issubclass(type(value), type)]
    for each in classes:
        values.extend(vars(each).values())
    return values
