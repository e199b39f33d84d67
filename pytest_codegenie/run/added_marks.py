"""What hooks, fixtures and tests might have marked with `add_marker`, had they run."""

from __future__ import annotations

from pathlib import Path

from pytest_codegenie._util.nodeids import function_name
from pytest_codegenie.findings import Source
from pytest_codegenie.markers.static.evaluate import Evaluator
from pytest_codegenie.markers.static.possible_ids import ANYTHING
from pytest_codegenie.markers.static.scan import Scanner
from pytest_codegenie.run.other_plugins import plugin_files
from pytest_codegenie.run.suite import Suite
from pytest_codegenie.trace.results import Results, SuiteTest


class AddedMarks:
    """Adds to a run's results the links that only running some code would have shown."""

    def __init__(self, suite: Suite, results: Results, evaluator: Evaluator, scanner: Scanner) -> None:
        self._config = suite.pytest_config
        self._suite = suite
        self._project = suite.project
        self._results = results
        self._evaluator = evaluator
        self._scanner = scanner

    def add_collection_hooks(self, files: list[Path]) -> None:
        """Add what hooks might have marked in collected files, had some tests not been taken away first."""
        for hook_file in self.hook_files(files):
            patterns = self._scanner.collection_hook_marks(self._evaluator.module(hook_file))
            reason = "its hooks add markers, and they did not see every test"
            self._add_unknown(self._top_of(hook_file), reason, patterns, files)

    def add_run_time_marks(self, files: list[Path], cut_short: list[SuiteTest]) -> None:
        """Add what collected tests might have marked with `applymarker`, had they run to their end."""
        tests = [test for test in self._results.tests if test.collected]
        unfinished = {function_name(test.nodeid) for test in cut_short}
        finished = {function_name(test.nodeid) for test in tests} - unfinished
        never_started = {test.nodeid.partition("::")[0] for test in tests if not test.attempts}
        with_unstarted_tests = [file for file in files if self._suite.name_of(file) in never_started]
        # Fixtures and hooks serve every test, so they matter only where one never started.
        with_shared_code = {*with_unstarted_tests, *self.hook_files(with_unstarted_tests)}

        for file in sorted({*files, *with_shared_code}):
            module = self._evaluator.module(file)
            if file in with_shared_code:
                patterns = self._scanner.run_time_marks(module, lambda name: name not in finished)
            else:
                patterns = self._scanner.run_time_marks(module, lambda name: name in unfinished)
            affected = with_unstarted_tests
            if file in files:
                affected = [file]
            reason = "it adds markers while tests run, and some tests did not"
            self._add_unknown(self._top_of(file), reason, patterns, affected)

    def add_fixture_marks(self, users: dict[str, list[str]]) -> None:
        """Add what each fixture, given as `file::function`, might have marked in the files of its users."""
        for fixture, names in users.items():
            name, _, function = fixture.partition("::")
            module = self._evaluator.module(self._project.root / name)
            patterns = self._scanner.run_time_marks(module, function.__eq__)
            reason = f"its fixture {function} adds markers, and some of its tests did not get that far"
            self._add_unknown(
                Source(name, 1), reason, patterns, [self._project.root / each for each in names]
            )

    def add_hooks_and_fixtures(self, files: list[Path]) -> None:
        """Add what a conftest or plugin might have marked in these files, whose tests it never saw."""
        for hook_file in self.hook_files(files):
            module = self._evaluator.module(hook_file)
            if module.problem:
                self._add_unknown(self._top_of(hook_file), module.problem, {ANYTHING}, files)
            elif self._suite.files.may_hold_markers(self._suite.name_of(hook_file)):
                reason = "its hooks or fixtures add markers, and some tests were not collected"
                self._add_unknown(self._top_of(hook_file), reason, self._scanner.side_effects(module), files)

    def _add_unknown(self, source: Source, reason: str, patterns: set[str], files: list[Path]) -> None:
        self._results.add_unknown(source, reason, patterns, [self._suite.name_of(file) for file in files])

    def _top_of(self, file: Path) -> Source:
        return Source(self._suite.name_of(file), 1)

    def hook_files(self, files: list[Path]) -> list[Path]:
        """Return the conftests and plugins that may add markers to the tests of these files."""
        if not files:
            return []
        conftests = self._conftests_above(files)
        found = set(conftests)
        for conftest in conftests:
            for name in self._scanner.plugins_named(self._evaluator.module(conftest)):
                plugin = self._evaluator.finder.own(name, conftest)
                if plugin:
                    found.add(plugin)
        found.update(file for file in plugin_files(self._config) if self._mentions_marker(file))
        return sorted(found)

    def _conftests_above(self, files: list[Path]) -> set[Path]:
        folders = set()
        for parent in {file.parent for file in files}:
            folders.update([parent, *parent.parents])
        conftests = set()
        for folder in folders:
            is_inside = folder.is_relative_to(self._project.root) or folder.is_relative_to(
                self._config.rootpath
            )
            if is_inside and (folder / "conftest.py").exists():
                conftests.add(folder / "conftest.py")
        return conftests

    def _mentions_marker(self, file: Path) -> bool:
        try:
            source = file.read_bytes()
        except OSError:
            return False
        return any(f"mark.{name}".encode() in source for name in self._project.config.marker_names)
