"""Take the lines that have run from coverage.py.

A second measurement would pause the first. So where one is running, such as pytest-cov's, we listen to that.
Its public interface gives lines only through SQLite, which takes longer than most tests do.
"""

from __future__ import annotations

import os
import sys
from collections import defaultdict
from collections.abc import Collection, Mapping
from itertools import compress
from typing import Any

from coverage import Coverage


class LineSource:
    """The lines that run in the files under `folder`."""

    def __init__(self, folder: str) -> None:
        self._own: Any = None
        self._taps: dict[Coverage, _Tap] = {}
        if Coverage.current() is None:
            self._own = Coverage(data_file=None, config_file=False, source_dirs=[folder])
            self._own.set_option("run:core", "ctrace")
            self._own.set_option("run:disable_warnings", ["no-ctracer", "trace-changed", "already-imported"])
            self._own.start()
        self.take()

    def stop(self) -> None:
        """End our own measurement, if there is one."""
        current = Coverage.current()
        if current is not None and current is self._own:
            current.stop()

    @property
    def is_listening(self) -> bool:
        """Whether lines are being measured. A debugger, or a test that wants none, may have ended that."""
        current: Any = Coverage.current()
        if current is None:
            return False
        # coverage.py's tracer is an object, or in plain Python a method of one.
        tracer = getattr(sys.gettrace(), "__self__", sys.gettrace())
        return type(tracer).__name__ in ("CTracer", "PyTracer") or _uses_monitoring(current)

    def take(self) -> dict[str, set[int]]:
        """Return the lines that have run since the last call, by the file's absolute path."""
        current: Any = Coverage.current()
        taken: dict[str, set[int]] = {}
        if current is None:
            return taken
        if current is self._own:
            # It has an entry for every file so far. A loop over them in Python would itself be traced.
            lines_by_file = current._collector.data.copy()
            for file in compress(lines_by_file, lines_by_file.values()):
                taken[file] = lines_by_file[file].copy()
                lines_by_file[file] -= taken[file]
        else:
            if current not in self._taps:
                self._taps[current] = _Tap(current._collector)
            taken = self._taps[current].take()
        if _uses_monitoring(current):
            # It reports each line only once.
            vars(sys)["monitoring"].restart_events()
        return taken


class _Tap:
    """Stands between another measurement and its data file, which gets the same data at the same times."""

    def __init__(self, collector: Any) -> None:
        self._collector = collector
        self._folder = os.getcwd()
        self._heard: dict[str, set[int]] = defaultdict(set)
        #: What the file has yet to get, by the name of the method that takes it.
        self._held: dict[str, dict[str, Any]] = {}
        self._flush = collector.flush_data
        collector.flush_data = self._pass_on

    def take(self) -> dict[str, set[int]]:
        """Return the lines that have run since the last call."""
        self._draw()
        heard = self._heard
        self._heard = defaultdict(set)
        return heard

    def add_lines(self, by_file: Mapping[str, Collection[int]]) -> None:
        """Take lines, as the data file would."""
        held = self._held.setdefault("add_lines", {})
        for file, lines in by_file.items():
            self._heard[os.path.join(self._folder, file)].update(lines)
            held.setdefault(file, set()).update(lines)

    def add_arcs(self, by_file: Mapping[str, Collection[tuple[int, int]]]) -> None:
        """Take steps from line to line, as the data file would. A negative line is a function's edge."""
        held = self._held.setdefault("add_arcs", {})
        for file, arcs in by_file.items():
            self._heard[os.path.join(self._folder, file)].update(end for _, end in arcs if end > 0)
            held.setdefault(file, set()).update(arcs)

    def add_file_tracers(self, by_file: Mapping[str, str]) -> None:
        """Take the names of the plugins that trace some files, as the data file would."""
        self._held.setdefault("add_file_tracers", {}).update(by_file)

    def _draw(self) -> None:
        data = self._collector.covdata
        self._collector.covdata = self
        try:
            self._flush()
        finally:
            self._collector.covdata = data

    def _pass_on(self) -> bool:
        self._draw()
        held = self._held
        self._held = {}
        # The tracers' names come last, since they need their files.
        for method in ("add_arcs", "add_lines", "add_file_tracers"):
            if method in held:
                getattr(self._collector.covdata, method)(held[method])
        return bool(held)


def _uses_monitoring(measurement: Any) -> bool:
    return bool(measurement._collector.tracer_name() == "SysMonitor")
