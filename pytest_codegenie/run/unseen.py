"""The part of the suite that pytest never collected, read from its source."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path, PurePosixPath
from types import ModuleType

import pytest

from pytest_codegenie._util.cache import Cache
from pytest_codegenie.findings import Code, Source
from pytest_codegenie.markers.claims import Claim
from pytest_codegenie.markers.static.evaluate import Evaluator
from pytest_codegenie.markers.static.modules import ModuleFinder
from pytest_codegenie.markers.static.possible_ids import ANYTHING
from pytest_codegenie.markers.static.scan import Conventions, ScannedTest, Scanner
from pytest_codegenie.run.inventory import Inventory
from pytest_codegenie.run.scan_cache import FileScan, ScanCache, Scanned
from pytest_codegenie.run.settings import cache_folder
from pytest_codegenie.run.suite import Suite
from pytest_codegenie.trace.results import Results, SuiteTest, Unknown


class Unseen:
    def __init__(self, config: pytest.Config, suite: Suite, inventory: Inventory, results: Results) -> None:
        self._config = config
        self._suite = suite
        self._inventory = inventory
        self._results = results
        project = suite.project
        import_paths = [*config.getini("pythonpath"), *(Path(entry) for entry in sys.path if entry)]
        self._finder = ModuleFinder(project.root, import_paths, suite.python_files)
        self._evaluator = Evaluator(self._finder)
        self._claims: dict[Claim, Claim] = {}
        self._conventions = Conventions(
            project.config.marker_names,
            tuple(config.getini("python_classes")),
            tuple(config.getini("python_functions")),
        )
        self._scanner = Scanner(self._evaluator, self._conventions)
        self._known = {nodeid.partition("[")[0] for nodeid in (*inventory.tests, *inventory.excluded)}

    def add_files(self, files: list[Path], otherwise: str) -> None:
        """`otherwise` is why they did not run, where collection gave no reason."""
        if not files:
            return
        with_tests, project, dropped = [], self._suite.project, self._inventory.dropped
        settings = (
            project.root,
            project.config,
            sorted(self._conventions.marker_names),
            self._conventions.python_classes,
            self._conventions.python_functions,
        )
        cache = ScanCache(Cache(cache_folder(self._config), "tests", settings, [Claim]), self._finder)
        for file in files:
            name = self._suite.name_of(file)
            above = (str(path) for path in (name, *PurePosixPath(name).parents)) if dropped else ()
            why = next(filter(None, map(dropped.get, above)), otherwise)
            try:
                if self._add_file(file, name, why, cache):
                    with_tests.append(file)
            except RecursionError:
                self._unknown(
                    Source(name, 1), f"it nests too deeply to read, and did not run ({why})", {ANYTHING}
                )
        cache.save()
        self._add_hooks(with_tests)

    def _add_hooks(self, files: list[Path]) -> None:
        """A conftest or plugin may add markers, and it never saw these files' tests."""
        for hook_file in self._hook_files(files):
            module = self._evaluator.module(hook_file)
            patterns = {ANYTHING} if module.problem else self._scanner.side_effects(module)
            reason = module.problem or "its hooks or fixtures add markers, and some tests were not collected"
            self._unknown(Source(self._suite.name_of(hook_file), 1), reason, patterns, files)

    def add_collection_hooks(self, files: list[Path]) -> None:
        """These files were collected, but some of their tests were taken away before a hook saw them."""
        for hook_file in self._hook_files(files):
            patterns = self._scanner.collection_hook_marks(self._evaluator.module(hook_file))
            reason = "its hooks add markers, and they did not see every test"
            self._unknown(Source(self._suite.name_of(hook_file), 1), reason, patterns, files)

    def add_lost_tests(self, files: list[Path]) -> None:
        """Marked tests that pytest passes over: redefined, conditional, or in a class that it refuses."""
        for file in files:
            for test in self._scanner.tests(self._evaluator.module(file)):
                nodeid = "::".join((self._suite.name_of(file), *test.names))
                if test.reading.claims and test.path == file:
                    lost = self._flat(replace(test, could_link=set()))
                    self._add_test(self._suite.name_of(file), lost, "pytest did not collect it")
                    self._known.add(nodeid)

    def add_run_time_marks(self, files: list[Path]) -> None:
        """These files were collected, but a test that does not run never calls `applymarker`."""
        tests = [test for test in self._results.tests if test.collected]
        never_started = {test.nodeid.partition("::")[0] for test in tests if not test.attempts}
        unfinished = {_function_name(test) for test in tests if not test.ran_to_its_end}
        finished = {_function_name(test) for test in tests} - unfinished
        missed = [file for file in files if self._suite.name_of(file) in never_started]
        # Fixtures and hooks serve every test, so they matter only where one never started.
        shared = {*missed, *self._hook_files(missed)}
        for file in sorted({*files, *shared}):
            matters = (lambda name: name not in finished) if file in shared else unfinished.__contains__
            patterns = self._scanner.run_time_marks(self._evaluator.module(file), matters)
            reason = "it adds markers while tests run, and some tests did not"
            self._unknown(
                Source(self._suite.name_of(file), 1), reason, patterns, [file] if file in files else missed
            )

    def _add_file(self, file: Path, name: str, why: str, cache: ScanCache) -> bool:
        scan = cache.scan(name, file, lambda: self._scan(file))
        if scan.problem:
            self._unknown(Source(name, 1), f"{scan.problem}, and it did not run", {ANYTHING})
            return True
        added = [self._add_test(name, test, why) for test in scan.tests]
        if scan.side_effects:
            self._unknown(
                Source(name, 1), f"its code adds markers, and it did not run ({why})", scan.side_effects
            )
        return any(added) or not scan.tests

    def _scan(self, file: Path) -> FileScan:
        module = self._evaluator.module(file)
        if module.problem:
            return FileScan(module.problem, [], set())
        tests = {test.names: self._flat(test) for test in self._scanner.tests(module)}
        return FileScan("", list(tests.values()), self._scanner.side_effects(module))

    def _flat(self, test: ScannedTest) -> Scanned:
        reading, docstring = test.reading, test.docstring if self._suite.project.config.docstrings else ""
        place = "::".join(test.names), self._suite.name_of(test.path), test.line
        # Tests that make the same claim share one, which the cache then stores once.
        claims = [self._claims.setdefault(claim, claim) for claim in reading.claims]
        return (
            *place,
            claims,
            reading.default_spec,
            reading.problems,
            test.marker_names,
            docstring,
            test.could_link,
        )

    def _add_test(self, file: str, scanned: Scanned, why: str) -> bool:
        names, path, line, claims, default_spec, problems, marker_names, docstring, could_link = scanned
        nodeid, source = f"{file}::{names}", Source(path, line)
        if nodeid in self._known or self._suite.excludes_test(nodeid, marker_names):
            return False
        self._results.tests.append(SuiteTest(nodeid, source, claims, [], why, False, docstring, default_spec))
        if problems:
            self._results.findings += [Code.BAD_MARKER.finding(problem, source) for problem in problems]
        if could_link:
            reason = f"the IDs of {names.rpartition('::')[2]} are computed, and it did not run ({why})"
            self._unknown(source, reason, could_link, [self._suite.project.root / file])
        return True

    def _unknown(self, source: Source, reason: str, patterns: set[str], files: Iterable[Path] = ()) -> None:
        """`files` are the test files that it is about, where that is not the source's own."""
        if patterns:
            names = tuple(map(self._suite.name_of, files)) or (source.path,)
            self._results.unknowns.append(Unknown(source, reason, frozenset(patterns), names))

    def _hook_files(self, files: list[Path]) -> list[Path]:
        if not files:
            return []
        tops = (self._suite.project.root, self._config.rootpath)
        parents = map(Path, {os.path.dirname(file) for file in files})
        folders = {above for folder in parents for above in (folder, *folder.parents)}
        inside = (folder for folder in folders if any(folder.is_relative_to(top) for top in tops))
        found = {file for folder in inside if (file := folder / "conftest.py").exists()}
        for conftest in list(found):
            names = self._scanner.plugins_named(self._evaluator.module(conftest))
            found.update(filter(None, (self._finder.own(name, conftest) for name in names)))
        for plugin in self._config.pluginmanager.get_plugins():
            module = plugin if isinstance(plugin, ModuleType) else sys.modules.get(type(plugin).__module__)
            file = Path(getattr(module, "__file__", None) or "")
            is_third_party = getattr(module, "__name__", "").startswith(("_pytest", "pytest_codegenie"))
            if (
                file.suffix == ".py"
                and file.name != "conftest.py"
                and not is_third_party
                and self._mentions_marker(file)
            ):
                found.add(file)
        return sorted(found)

    def _mentions_marker(self, file: Path) -> bool:
        try:
            source = file.read_bytes()
        except OSError:
            return False
        return any(b"mark." + name.encode() in source for name in self._suite.project.config.marker_names)


def _function_name(test: SuiteTest) -> str:
    return test.nodeid.partition("[")[0].rpartition("::")[2]
