"""`--req-code`: start the recorder, and in the user's process gather what it saw into the stored map."""

from __future__ import annotations

import json
import sys
from importlib.util import find_spec

import pytest

from pytest_codegenie._util.nodeids import file_of
from pytest_codegenie._util.words import plural
from pytest_codegenie.config import Project
from pytest_codegenie.evidence.code.facts import CodeEvidence
from pytest_codegenie.evidence.code.states import read_code
from pytest_codegenie.evidence.code.store import read_map, write_map
from pytest_codegenie.evidence.code.updating import Recording, carried_over, with_recording
from pytest_codegenie.evidence.interface import LinkedRun
from pytest_codegenie.findings import Finding
from pytest_codegenie.run.collector import Collector
from pytest_codegenie.run.early_settings import written_setting
from pytest_codegenie.run.worker import IMPORTED, PLACES
from pytest_codegenie.storage.locations import CODE_FILE
from pytest_codegenie.trace.code_map import CodeMap, Places
from pytest_codegenie.trace.facts import Evidence

_RECORDER = "codegenie-footprints"


def start_recording(config: pytest.Config) -> None:
    """Register the plugins that record, once."""
    if config.pluginmanager.has_plugin(_RECORDER):
        return
    if find_spec("coverage") is None:
        raise pytest.UsageError("--req-code needs coverage.py. Run `pip install 'pytest-codegenie[code]'`.")
    from pytest_codegenie.observer.code.recorder import FootprintRecorder
    from pytest_codegenie.run.code_places import PlaceReporter

    root, _ = written_setting(config, "source")
    recorder = FootprintRecorder(config, root, root)
    config.pluginmanager.register(recorder, _RECORDER)
    config.pluginmanager.register(PlaceReporter(recorder, root))


class MapMaker:
    """Takes the places off the reports, and makes the new map of them once the run has ended."""

    def __init__(self, project: Project, collector: Collector) -> None:
        self._project = project
        self._collector = collector
        self._old = read_map(project.root) or CodeMap()
        # Now, since a file that is edited during the run must count as changed afterwards.
        self._code = read_code(project.root)
        self._recording = Recording()
        self._interned: dict[str, Places] = {}
        self._evidence: CodeEvidence | None = None

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        """Take the places off a test's last report."""
        attached = vars(report)
        recording = self._recording
        if PLACES in attached:
            text = attached.pop(PLACES)
            if text not in self._interned:
                self._interned[text] = frozenset(map(sys.intern, filter(None, text.split("\n"))))
            places = self._interned[text]
            if report.nodeid in recording.tests:
                places |= recording.tests[report.nodeid]
            recording.tests[report.nodeid] = places
        if IMPORTED in attached:
            by_module, unwatched = json.loads(attached.pop(IMPORTED))
            for module, names in by_module.items():
                recording.on_import[module] = recording.on_import.get(module, frozenset()).union(names)
            recording.unwatched.update(unwatched)
            for module in unwatched:
                recording.on_import.setdefault(module, frozenset())

    def in_run(self, run: LinkedRun) -> tuple[Evidence, list[Finding]]:
        """Return the stored map with this run's tests in it."""
        recording = self._recording
        inventory = self._collector.inventory
        recording.skipped = [name for name, dropped in inventory.dropped.items() if dropped.how == "skipped"]
        for nodeid, reported in inventory.reported_as.items():
            if reported in recording.tests:
                recording.tests[nodeid] = recording.tests[reported]
        test_files = {file_of(test.nodeid) for test in run.facts.tests}
        code_map = carried_over(self._old, self._project, self._code, test_files)
        self._evidence = CodeEvidence(with_recording(code_map, recording, run.facts, self._project))
        return self._evidence, []

    def save(self) -> list[str]:
        """Store the map, unless no test ran. Return what to say of that."""
        if self._evidence is None or not self._recording.tests:
            return []
        write_map(self._project.root, self._evidence.stored)
        count = plural(len(self._recording.tests), "test")
        return [f"Recorded the code of {count} in {CODE_FILE}; see `codegenie code`."]
