"""The pytest plugin that gives each test, and each import, its footprint."""

from __future__ import annotations

import inspect
import os
import sys
import threading
from collections import defaultdict
from collections.abc import Generator, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import pytest

from ..signs import Sign
from .imports import ImportWatcher
from .lines import LineSource

_NEW_PROCESS_EVENTS = {"subprocess.Popen", "os.system", "os.fork", "os.forkpty", "os.posix_spawn", "os.spawn"}
_FILE_EVENTS = {"open", "sqlite3.connect", "os.listdir", "os.scandir"}
_EVENTS = {*_NEW_PROCESS_EVENTS, *_FILE_EVENTS, "socket.connect"}


@dataclass
class Footprint:
    """What some code touched while it ran. Names start at the project."""

    lines: dict[str, set[int]] = field(default_factory=lambda: defaultdict(set))
    #: The files that it read, and with a final `/` the folders that it listed.
    data_files: set[str] = field(default_factory=set)
    signs: set[Sign] = field(default_factory=set)

    def update(self, other: Footprint) -> None:
        """Add everything that another footprint holds."""
        for name, lines in other.lines.items():
            self.lines[name] |= lines
        self.data_files |= other.data_files
        self.signs |= other.signs


class FootprintRecorder:
    """Records the files under `top`, by their paths from `root`. Make it before any `conftest.py` loads."""

    def __init__(self, config: pytest.Config, root: Path, top: Path) -> None:
        #: Of the running test with its fixtures, shared ones too. It is whole once `finish_test` is called.
        self.test = Footprint()
        #: Of each module's import, by its file.
        self.imports: dict[str, Footprint] = {}
        #: Of all else, such as hooks.
        self.outside = Footprint()
        self._root = os.path.realpath(root)
        self._top = os.path.join(os.path.realpath(top), "")
        self._names: dict[str, str] = {}
        self._active: Footprint | None = self.outside
        self._thread = threading.get_ident()
        self._processes_made = _processes_made()
        self._shared: dict[object, Footprint] = {}
        #: Of each shared fixture that is being torn down, with the footprint to go back to.
        self._teardowns: dict[object, tuple[Footprint, Footprint | None]] = {}
        #: The modules that were imported too early for us, or in another thread.
        self.missed_imports = {self.name_of(file) for file in _imported_files()} - {""}
        self._lines = LineSource(self._top)
        self._finder = ImportWatcher(lambda file: bool(self.name_of(file)), self._importing)
        sys.meta_path.insert(0, self._finder)
        sys.addaudithook(self._on_audit)
        config.add_cleanup(self.stop)

    def stop(self) -> None:
        """End the recording."""
        if self._finder in sys.meta_path:
            self.switch_to(None)
            sys.meta_path.remove(self._finder)
            self._lines.stop()

    def name_of(self, file: str) -> str:
        """Return the name of one of the project's files, given its absolute path, or else an empty string."""
        if file not in self._names:
            real = os.path.realpath(file)
            name = ""
            if os.path.join(real, "").startswith(self._top) and "-packages" not in real[len(self._top) :]:
                name = os.path.relpath(real, self._root).replace(os.sep, "/")
            self._names[file] = name
        return self._names[file]

    def switch_to(self, footprint: Footprint | None) -> Footprint | None:
        """Record into this footprint from now on, or into none. Return the one that was being recorded."""
        earlier = self._active
        self._active = None
        taken = self._lines.take()
        processes_made = _processes_made()
        if earlier is not None:
            for file, lines in taken.items():
                if self.name_of(file):
                    earlier.lines[self.name_of(file)] |= lines
            if processes_made != self._processes_made:
                earlier.signs.add(Sign.CHILD_PROCESS)
            if not self._lines.is_listening:
                earlier.signs.add(Sign.UNWATCHED)
        self._processes_made = processes_made
        self._active = footprint
        return earlier

    def add_sign(self, sign: Sign) -> None:
        """Add a sign to the footprint that is being recorded."""
        if self._active is not None:
            self._active.signs.add(sign)

    @contextmanager
    def recording(self, footprint: Footprint | None) -> Iterator[None]:
        """Record what the block touches into this footprint."""
        earlier = self.switch_to(footprint)
        try:
            yield
        finally:
            self.switch_to(earlier)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> None:
        """Start on a test."""
        self.test = Footprint()
        self.switch_to(self.test)
        # pytest-cov pauses for these.
        if "no_cover" in item.keywords or "no_cover" in getattr(item, "fixturenames", ()):
            self.test.signs.add(Sign.UNWATCHED)

    @pytest.hookimpl(wrapper=True)
    def pytest_fixture_setup(
        self, fixturedef: pytest.FixtureDef[object], request: Any
    ) -> Generator[None, object, object]:
        """Record a shared fixture apart, since it runs for the first test only and serves the later ones."""
        if fixturedef.scope == "function":
            return (yield)
        # With its earlier setups, whose teardown may have left something behind.
        footprint = self._shared.setdefault(fixturedef, Footprint())
        try:
            with self.recording(footprint):
                return (yield)
        finally:
            # It may have asked for others by name, which a later test's own list then lacks.
            if "request" in fixturedef.argnames:
                for other in request._fixture_defs.values():
                    footprint.update(self._shared.get(other, Footprint()))
            # The last finalizer runs first.
            fixturedef.addfinalizer(partial(self._begin_teardown, fixturedef))

    def _begin_teardown(self, fixturedef: pytest.FixtureDef[object]) -> None:
        footprint = Footprint()
        self._teardowns[fixturedef] = footprint, self.switch_to(footprint)

    def pytest_fixture_post_finalizer(self, fixturedef: pytest.FixtureDef[object]) -> None:
        """Count a shared fixture's teardown with the import of its file, since its tests are reported."""
        if fixturedef not in self._teardowns:
            return
        footprint, earlier = self._teardowns.pop(fixturedef)
        self.switch_to(earlier)
        if earlier is not None:
            earlier.update(footprint)
        code = getattr(inspect.unwrap(fixturedef.func), "__code__", None)
        name = code and self.name_of(os.path.abspath(code.co_filename))
        if name and footprint.lines.keys() - {name}:
            self.imports.setdefault(name, Footprint()).update(footprint)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_teardown(self, item: pytest.Item) -> None:
        """Add the footprints of the test's shared fixtures."""
        # A pool that an earlier test started may have worked for this one.
        if getattr(sys.modules.get("multiprocessing.process"), "_children", None):
            self.test.signs.add(Sign.CHILD_PROCESS)
        if not self._shared:
            return
        used = list(getattr(getattr(item, "_request", None), "_fixture_defs", {}).values())
        for overridden in getattr(getattr(item, "_fixtureinfo", None), "name2fixturedefs", {}).values():
            used += overridden
        for fixture in set(used):
            if fixture in self._shared:
                self.test.update(self._shared[fixture])

    @contextmanager
    def _importing(self, file: str) -> Iterator[None]:
        """Record a module's own code apart: it serves all tests, whichever imports it first."""
        name = self.name_of(file)
        if threading.get_ident() != self._thread or self._finder not in sys.meta_path:
            self.missed_imports.add(name)
            yield
            return
        footprint = Footprint()
        if self._active is not None:
            # Whoever imports it rests on its code, and no source may show that.
            self._active.lines[name].add(0)
        try:
            with self.recording(footprint):
                yield
        finally:
            footprint.data_files.discard(name)
            self.imports.setdefault(name, Footprint()).update(footprint)

    def _on_audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        """Note a new process, a connection, or a file, folder or database that is read."""
        footprint = self._active
        if event not in _EVENTS or footprint is None:
            return
        # Looking at a path raises events too.
        self._active = None
        try:
            if footprint is not self.outside or self._is_called_by_the_project():
                with suppress(Exception):
                    self._note(footprint, event, arguments)
        finally:
            if self._active is None:
                self._active = footprint

    def _note(self, footprint: Footprint, event: str, arguments: tuple[Any, ...]) -> None:
        if event in _NEW_PROCESS_EVENTS:
            footprint.signs.add(Sign.CHILD_PROCESS)
        elif event == "socket.connect":
            footprint.signs.add(Sign.NETWORK)
        elif isinstance(arguments[0], str | os.PathLike):
            path = os.fsdecode(arguments[0])
            if event == "sqlite3.connect":
                path = path.removeprefix("file:").partition("?")[0]
            name = self.name_of(os.path.abspath(path))
            if not name or name.endswith(".pyc"):
                return
            if event in ("os.listdir", "os.scandir"):
                if not sys._getframe(2).f_code.co_filename.startswith("<frozen importlib"):
                    footprint.data_files.add(f"{name}/")
            elif event != "open" or not arguments[2] & os.O_WRONLY:
                footprint.data_files.add(name)

    def _is_called_by_the_project(self) -> bool:
        frame = sys._getframe(2)
        while frame.f_back is not None:
            file = frame.f_code.co_filename
            # Where the project is this package, what we read ourselves is still no input of the tests.
            if os.path.isabs(file) and self.name_of(file) and "pytest_codegenie" not in file:
                return True
            frame = frame.f_back
        return False


def _processes_made() -> str:
    """Return a value that changes whenever `multiprocessing` makes a process. Not each start is audited."""
    return repr(getattr(sys.modules.get("multiprocessing.process"), "_process_counter", "count(1)")).strip(
        "'"
    )


def _imported_files() -> list[str]:
    # Not `getattr`, which would wake a lazy module.
    files = [inspect.getattr_static(module, "__file__", None) for module in list(sys.modules.values())]
    return [file for file in files if isinstance(file, str) and file.endswith(".py")]
