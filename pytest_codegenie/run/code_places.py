"""Turn the lines that ran into the functions that hold them, in the process that runs the tests."""

from __future__ import annotations

import json
from collections.abc import Generator
from pathlib import Path

import pytest

from pytest_codegenie.evidence.code.function_lines import FunctionLines, read_function_lines
from pytest_codegenie.observer.code.recorder import Footprint, FootprintRecorder
from pytest_codegenie.observer.signs import Sign
from pytest_codegenie.run.worker import IMPORTED, PLACES
from pytest_codegenie.trace.code_map import CHILD_PROCESS, HOOKS, UNWATCHED

_SIGNS = {Sign.CHILD_PROCESS: CHILD_PROCESS, Sign.UNWATCHED: UNWATCHED}


class PlaceReporter:
    """The pytest plugin that puts each test's places on its last report, with the imports so far."""

    def __init__(self, recorder: FootprintRecorder, root: Path) -> None:
        self._recorder = recorder
        self._root = root
        self._lines: dict[str, FunctionLines] = {}

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(
        self, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        """Attach the places, as strings that any plugin can serialise."""
        report = yield
        if call.when == "teardown":
            self._recorder.switch_to(None)
            setattr(report, PLACES, "\n".join(sorted(self._places_of(self._recorder.test, None))))
            imported = self._take_imports()
            if imported:
                setattr(report, IMPORTED, imported)
            self._recorder.switch_to(self._recorder.outside)
        return report

    def _take_imports(self) -> str:
        """Return the places of the imports and hooks that were not sent yet, and the unwatched files."""
        recorder = self._recorder
        footprints = dict(recorder.imports)
        if recorder.outside.lines or recorder.outside.data_files:
            footprints[HOOKS] = recorder.outside
        if not footprints and not recorder.missed_imports:
            return ""
        places = {name: sorted(self._places_of(footprint, name)) for name, footprint in footprints.items()}
        unwatched = [name for name in recorder.imports if not self._was_seen(name, recorder.imports[name])]
        unwatched += recorder.missed_imports
        recorder.imports = {}
        recorder.missed_imports = set()
        recorder.outside = Footprint()
        return json.dumps([places, unwatched])

    def _was_seen(self, name: str, footprint: Footprint) -> bool:
        """Return whether a module's lines were measured. One without functions has none that matter."""
        return bool(footprint.lines.get(name, set()) - {0}) or not self._lines_of(name).places

    def _places_of(self, footprint: Footprint, importing: str | None) -> set[str]:
        places = footprint.data_files | {_SIGNS[sign] for sign in footprint.signs if sign in _SIGNS}
        for name, numbers in footprint.lines.items():
            by_line = self._lines_of(name).places
            if name == importing:
                by_line = self._lines_of(name).while_imported
            elsewhere = f"{name}::"
            places.update([by_line.get(number, elsewhere) for number in numbers])
        return places

    def _lines_of(self, name: str) -> FunctionLines:
        if name not in self._lines:
            self._lines[name] = read_function_lines(self._root, name)
        return self._lines[name]
