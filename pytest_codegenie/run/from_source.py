"""The part of the suite that pytest never collected or never ran, read from its source."""

from __future__ import annotations

import sys
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import pytest

from pytest_codegenie._util.nodeids import without_parameters
from pytest_codegenie.findings import Code, Source
from pytest_codegenie.markers.claims import Claim
from pytest_codegenie.markers.static.collection import Conventions, ScannedTest
from pytest_codegenie.markers.static.evaluate import Evaluator
from pytest_codegenie.markers.static.modules import ModuleFinder, content_of
from pytest_codegenie.markers.static.possible_ids import ANYTHING
from pytest_codegenie.markers.static.scan import Scanner
from pytest_codegenie.markers.static.written import MarkerLister, Written
from pytest_codegenie.run.added_marks import AddedMarks
from pytest_codegenie.run.inventory import Inventory
from pytest_codegenie.run.options import cache_folder
from pytest_codegenie.run.plain_files import PlainFiles
from pytest_codegenie.run.scan_cache import FileScan, ScanCache, SourceTest
from pytest_codegenie.run.suite import Suite
from pytest_codegenie.specs.model import Catalog
from pytest_codegenie.trace.results import Results, SuiteTest

#: Parsing this much uncollected source takes about a tenth of a second.
_MAX_BYTES_LISTED_IN_FULL = 250_000


class SourceReader:
    """Adds to a run's results the tests that only the source shows, and the links that it cannot tell."""

    def __init__(self, config: pytest.Config, suite: Suite, inventory: Inventory, results: Results) -> None:
        self._config = config
        self._suite = suite
        self._project = suite.project
        self._dropped = inventory.dropped
        self._inventory = inventory
        self._results = results
        #: For each uncollected file that was added, why it did not run, and its markers that no test gets.
        self.why_not_run: dict[str, str] = {}
        self.unclaimed: dict[str, list[Written]] = {}
        #: The tests known only from source that `exclude_tests` takes out, with the IDs that they name.
        self.excluded: dict[str, set[str]] = {}
        import_paths = [*config.getini("pythonpath"), *(Path(entry) for entry in sys.path if entry)]
        self._finder = ModuleFinder(self._project.root, import_paths, suite.python_files)
        self._evaluator = Evaluator(self._finder)
        self._conventions = Conventions(
            self._project.config.marker_names,
            tuple(config.getini("python_classes")),
            tuple(config.getini("python_functions")),
        )
        self._scanner = Scanner(self._evaluator, self._conventions)
        self.added_marks = AddedMarks(suite, results, self._evaluator, self._scanner)
        self._lister = MarkerLister(self._evaluator, self._conventions.marker_names)
        self._known = {without_parameters(nodeid) for nodeid in (*inventory.tests, *inventory.excluded)}
        self._shared_claims: dict[Claim, Claim] = {}
        self._written: dict[str, list[Written]] = {}

    def add_files(self, files: list[Path], default_reason: str, catalog: Catalog | None = None) -> None:
        """Add the tests of uncollected files. `default_reason` is for those that collection gave none for.

        Given the catalog, it passes over the files that nothing can link, unless the files are few and small.
        """
        if not files:
            return
        # The marker names are left out: a set has no stable text, and they follow from the configuration.
        conventions = (self._conventions.python_classes, self._conventions.python_functions)
        settings = (self._project.root, self._project.config, conventions)
        cache = ScanCache(cache_folder(self._config), settings, self._finder)
        contents = {self._suite.name_of(file): content_of(file) for file in files}
        scans = {name: cache.get(name, content) for name, content in contents.items()}
        plain = self._plain_files(contents, scans, catalog)
        with_unseen_tests = []
        for file in files:
            name = self._suite.name_of(file)
            why = self.why_not_run[name] = self._why_not_collected(name) or default_reason
            if name in plain:
                self._results.tests.append(SuiteTest(name, Source(name, 1), why_not_run=why, collected=False))
                with_unseen_tests.append(file)
                continue
            scan = scans[name]
            if scan is None:
                scan = self._scan(file)
                # An editor may have saved it in between.
                if content_of(file) == contents[name]:
                    cache.put(name, contents[name], scan)
            if self._add_scan(name, scan, why):
                with_unseen_tests.append(file)
        cache.save()
        self.added_marks.add_hooks_and_fixtures(with_unseen_tests)

    def add_lost_tests(self, name: str, markers: list[Written]) -> None:
        """Add the tests under these markers that pytest passed over: redefined, conditional, or refused."""
        file = self._project.root / name
        owners = tuple(f"{marker.owner}::" for marker in markers)
        for test in self._scanner.tests(self._evaluator.module(file)):
            lost = self._as_source_test(replace(test, could_link=set()))
            # The name of a redefined test has its line after it.
            is_under_a_marker = f"{lost.names.partition(' ')[0]}::".startswith(owners)
            if lost.claims and test.path == file and is_under_a_marker:
                self._add_test(name, lost, "pytest did not collect it")
                self._known.add(f"{name}::{lost.names}")

    def written_in(self, name: str) -> list[Written]:
        """Return the markers that are written in a file."""
        if name not in self._written:
            self._written[name] = self._lister.written_in(self._evaluator.module(self._project.root / name))
        return self._written[name]

    def claimed_in(self, names: list[str]) -> set[str]:
        """Return the IDs that the tests of these files name, or could name."""
        claimed = set()
        for name in names:
            claimed |= _claimed_by(self._scan(self._project.root / name).tests)
        return claimed

    @cached_property
    def hook_files(self) -> set[str]:
        """The names of the conftests and plugins that serve the suite."""
        files = [self._project.root / name for name in (*self._inventory.whole_files, *self.why_not_run)]
        return {self._suite.name_of(file) for file in self.added_marks.hook_files(files)}

    def _plain_files(
        self, contents: dict[str, bytes], scans: dict[str, FileScan | None], catalog: Catalog | None
    ) -> set[str]:
        """Return the files that get one entry each, in place of one for each of their tests."""
        if catalog is None or sum(map(len, contents.values())) <= _MAX_BYTES_LISTED_IN_FULL:
            return set()
        plain_files = PlainFiles(self._suite, catalog, self._conventions)
        plain = set()
        for name, content in contents.items():
            scan = scans[name]
            is_marked = scan is not None and any(test.claims for test in scan.tests)
            has_failed = name in self._dropped and self._dropped[name].how == "failed"
            if not (is_marked or has_failed) and plain_files.is_plain(name, content):
                plain.add(name)
        return plain

    def _why_not_collected(self, name: str) -> str | None:
        """Return why collection dropped the file or a folder above it, or never came near it."""
        if name in self._suite.of_other_packages:
            return "outside the package that pytest ran in"
        path = name
        while path not in self._dropped and path != ".":
            path = path.rpartition("/")[0] or "."
        if path in self._dropped:
            return self._dropped[path].reason
        return None

    def _scan(self, file: Path) -> FileScan:
        try:
            return self._scan_module(file)
        except RecursionError:
            return FileScan("it nests too deeply to read", [], set(), [])

    def _scan_module(self, file: Path) -> FileScan:
        module = self._evaluator.module(file)
        if module.problem:
            return FileScan(module.problem, [], set(), [])
        # Of two definitions with one name, the later one counts.
        tests = {test.names: self._as_source_test(test) for test in self._scanner.tests(module)}
        side_effects = self._scanner.side_effects(module)
        claimed = _claimed_by(tests.values()) | side_effects
        unclaimed = []
        for marker in self.written_in(self._suite.name_of(file)):
            patterns = marker.patterns_beyond(claimed)
            if patterns:
                unclaimed.append(marker._replace(patterns=patterns))
        return FileScan("", list(tests.values()), side_effects, unclaimed)

    def _as_source_test(self, test: ScannedTest) -> SourceTest:
        return SourceTest(
            names="::".join(test.names),
            path=self._suite.name_of(test.path),
            line=test.line,
            # Tests that make the same claim share one, which the cache then stores once.
            claims=[self._shared_claims.setdefault(claim, claim) for claim in test.reading.claims],
            default_spec=test.reading.default_spec,
            problems=test.reading.problems,
            marker_names=test.marker_names,
            docstring=test.docstring if self._project.config.docstrings else "",
            could_link=test.could_link,
        )

    def _add_scan(self, name: str, scan: FileScan, why: str) -> bool:
        """Add a file's tests. Return whether it may have some that the run has not seen."""
        if scan.problem:
            self._results.add_unknown(Source(name, 1), f"{scan.problem}, and it did not run", {ANYTHING})
            return True
        if scan.unclaimed:
            self.unclaimed[name] = scan.unclaimed
        added = [self._add_test(name, test, why) for test in scan.tests]
        reason = f"its code adds markers, and it did not run ({why})"
        self._results.add_unknown(Source(name, 1), reason, scan.side_effects)
        return any(added) or not scan.tests

    def _add_test(self, file: str, test: SourceTest, why: str) -> bool:
        """Add a test unless it was collected or is excluded. Return whether it was added."""
        nodeid = f"{file}::{test.names}"
        if nodeid in self._known:
            return False
        if self._suite.excludes_test(nodeid, test.marker_names):
            self.excluded[nodeid] = _claimed_by([test])
            return False
        source = Source(test.path, test.line)
        self._results.tests.append(
            SuiteTest(
                nodeid,
                source,
                test.claims,
                why_not_run=why,
                collected=False,
                docstring=test.docstring,
                default_spec=test.default_spec,
            )
        )
        for problem in test.problems:
            self._results.findings.append(Code.BAD_MARKER.finding(problem, source))
        if test.could_link:
            reason = f"the IDs of {test.names.rpartition('::')[2]} are computed, and it did not run ({why})"
            self._results.add_unknown(source, reason, test.could_link, [file])
        return True


def _claimed_by(tests: Iterable[SourceTest]) -> set[str]:
    claimed = set()
    for test in tests:
        claimed |= {claim.id for claim in test.claims} | test.could_link
    return claimed
