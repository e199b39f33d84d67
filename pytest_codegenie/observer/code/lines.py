"""Take the lines that have run from coverage.py.

A second measurement would pause the first. So where one is running, such as pytest-cov's, we listen to that.
Its public interface gives lines only through SQLite, which takes longer than most tests do.
"""

from __future__ import annotations

import os
import sys
from collections import defaultdict
from collections.abc import Collection, Mapping
from typing import Any

from coverage import Coverage


class LineSource:
    """The lines that run in the files under `folder`."""

    def __init__(self, folder: str) -> None:
        self._start_folder = os.getcwd()
        self._own: Any = None
        self._listened_to: list[Any] = []
        self._heard: dict[str, set[int]] = defaultdict(set)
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
            for file, lines in [entry for entry in current._collector.data.copy().items() if entry[1]]:
                taken[file] = lines.copy()
                lines -= taken[file]
        else:
            self._listen_to(current._collector.covdata)
            current._collector.flush_data()
            taken, self._heard = self._heard, defaultdict(set)
        if _uses_monitoring(current):
            # It reports each line only once.
            vars(sys)["monitoring"].restart_events()
        return taken

    def _listen_to(self, data: Any) -> None:
        """Get a copy of all that another measurement stores."""
        if any(data is each for each in self._listened_to):
            return
        self._listened_to.append(data)
        add_lines, add_arcs = data.add_lines, data.add_arcs

        def hear_lines(by_file: Mapping[str, Collection[int]]) -> None:
            for file, lines in by_file.items():
                self._heard[os.path.join(self._start_folder, file)].update(lines)
            add_lines(by_file)

        def hear_arcs(by_file: Mapping[str, Collection[tuple[int, int]]]) -> None:
            for file, arcs in by_file.items():
                self._heard[os.path.join(self._start_folder, file)].update(end for _, end in arcs if end > 0)
            add_arcs(by_file)

        data.add_lines, data.add_arcs = hear_lines, hear_arcs


def _uses_monitoring(measurement: Any) -> bool:
    return bool(measurement._collector.tracer_name() == "SysMonitor")
