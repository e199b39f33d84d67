"""Find the tests that may link a requirement, from their source and without pytest.

Parsing a large suite takes seconds, so only the files whose text could lead to the requirement are parsed.
"""

from __future__ import annotations

import glob
import os
import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property
from pathlib import Path

from pytest_codegenie._util.files import absolute, relative
from pytest_codegenie._util.nodeids import function_name
from pytest_codegenie.commands.exclusions import Exclusions
from pytest_codegenie.config import Project, is_project
from pytest_codegenie.config.packages import Package, Patterns
from pytest_codegenie.config.rootdir import pytest_settings
from pytest_codegenie.evidence.checkout.files import code_files
from pytest_codegenie.findings import Source
from pytest_codegenie.markers.source_text import imported_names, may_add_marks, names_of_module
from pytest_codegenie.markers.static.collection import Conventions, ScannedTest
from pytest_codegenie.markers.static.evaluate import Evaluator
from pytest_codegenie.markers.static.modules import ModuleFinder, content_of
from pytest_codegenie.markers.static.possible_ids import ANYTHING
from pytest_codegenie.markers.static.scan import Scanner
from pytest_codegenie.markers.static.values import Module
from pytest_codegenie.specs.lookup import Item
from pytest_codegenie.trace.results import Results, SuiteTest

_PLAIN_ARGUMENTS = (
    r"""(?: \s* (?:\w+\s*=\s*)? (?: "[^"\\\n]*" | '[^'\\\n]*' | True | False ) \s* (?:,\s*|(?=\))) )*+ \)"""
)
_LETTERS_OR_DIGITS = re.compile(r"\d+|[^\W\d]+")


class SourceTests:
    """The project's tests as its source shows them. `packages` say where pytest would look."""

    def __init__(self, project: Project, packages: Sequence[Package]) -> None:
        self._project = project
        self._packages = packages
        self._exclusions = Exclusions(project, ())
        self._is_project = cache(is_project)

    def linking(self, items: Sequence[Item]) -> Results:
        """Return the tests of the files that may link these items, and the links that cannot be told."""
        leads = self._with_importers(self._files_that_may_name(items))
        results = Results()
        for package in self._packages:
            self._add_package(package, leads, results)
        return results

    def files(self) -> Iterator[tuple[str, Evaluator, dict[str, ScannedTest]]]:
        """Yield each test file's name, the evaluator that has read it, and its tests by their node IDs."""
        root = self._project.root
        for package in self._packages:
            evaluator, scanner = self._readers(package)
            candidates = self._test_files(package, self._names)
            for name in sorted(candidates):
                if self._package_of(root / name) is package:
                    yield name, evaluator, self._tests_in(name, evaluator.module(root / name), scanner)

    @cached_property
    def _names(self) -> list[str]:
        root = self._project.root
        return [name for name in code_files(root) if name.endswith(".py") and os.path.isfile(root / name)]

    @cached_property
    def _sources(self) -> dict[str, bytes]:
        return {name: content_of(self._project.root / name) for name in self._names}

    def _files_that_may_name(self, items: Sequence[Item]) -> set[str]:
        """Return the files that have one of the items' names, or a marker whose IDs are not plain strings."""
        names = set()
        for item in items:
            names.update([item.id, *getattr(item, "aliases", ()), *map(function_name, item.named_tests)])
        # A marker may write `AC 1` for `AC1`, or have another kind of hyphen.
        patterns = [r"\W{0,3}".join(_LETTERS_OR_DIGITS.findall(name)) + r"(?!\d)" for name in names]
        for marker in self._project.config.marker_names:
            patterns.append(rf"(?x) {marker} (?<!\w{marker}) \s* \( (?!{_PLAIN_ARGUMENTS})")
        searches = [re.compile(pattern).search for pattern in patterns]
        found = set()
        for name, source in self._sources.items():
            text = source.decode("utf-8", "replace")
            if may_add_marks(source) or any(search(text) for search in searches):
                found.add(name)
        return found

    def _with_importers(self, names: Iterable[str]) -> set[str]:
        """Return these files and all that may import them, as for a base class or a constant."""
        importers = defaultdict(list)
        for name, source in self._sources.items():
            for module in imported_names(name, source):
                importers[module].append(name)
        found = set(names)
        waiting = list(found)
        while waiting:
            for module in names_of_module(waiting.pop()):
                new = set(importers.pop(module, ())) - found
                found |= new
                waiting += new
        return found

    def _readers(self, package: Package) -> tuple[Evaluator, Scanner]:
        """Return what reads the source of a package, by its settings for pytest."""
        root = self._project.root
        settings = pytest_settings(package.folder) or {}
        import_paths = [absolute(package.folder / path) for path in settings.get("pythonpath", ())]
        import_paths += [Path(entry) for entry in sys.path if entry]
        evaluator = Evaluator(ModuleFinder(root, import_paths, lambda: [root / n for n in self._names]))
        conventions = Conventions(
            self._project.config.marker_names,
            tuple(settings.get("python_classes", Conventions.python_classes)),
            tuple(settings.get("python_functions", Conventions.python_functions)),
        )
        return evaluator, Scanner(evaluator, conventions)

    def _add_package(self, package: Package, leads: set[str], results: Results) -> None:
        root = self._project.root
        evaluator, scanner = self._readers(package)
        own = [name for name in sorted(leads) if self._package_of(root / name) is package]
        test_files = self._test_files(package, own)
        for name in own:
            if name not in test_files and not name.endswith("conftest.py"):
                continue
            module = evaluator.module(root / name)
            if module.problem:
                results.add_unknown(Source(name, 1), module.problem, {ANYTHING})
                continue
            results.add_unknown(Source(name, 1), "its code adds markers", scanner.side_effects(module))
            if name in test_files:
                self._add_tests(name, self._tests_in(name, module, scanner), results)

    def _tests_in(self, name: str, module: Module, scanner: Scanner) -> dict[str, ScannedTest]:
        """Return the file's tests that are not excluded, by their node IDs."""
        # Of two definitions with one name, the later one counts.
        tests = {"::".join([name, *test.names]): test for test in scanner.tests(module)}
        excludes = self._exclusions.excludes_test
        return {nodeid: test for nodeid, test in tests.items() if not excludes(nodeid, test.marker_names)}

    def _add_tests(self, name: str, tests: dict[str, ScannedTest], results: Results) -> None:
        for nodeid, test in tests.items():
            source = Source(relative(test.path, self._project.root), test.line)
            found = SuiteTest(nodeid, source, test.reading.claims, collected=False)
            found.default_spec = test.reading.default_spec
            if self._project.config.docstrings:
                found.docstring = test.docstring
            results.tests.append(found)
            results.add_unknown(source, f"the IDs of {test.names[-1]} are computed", test.could_link, [name])

    def _package_of(self, file: Path) -> Package | None:
        """Return the innermost package that holds a file, or None if it is in another project."""
        root = self._project.root
        if any(self._is_project(root / folder) for folder in file.relative_to(root).parents[:-1]):
            return None
        holding = [package for package in self._packages if file.is_relative_to(package.folder)]
        return max(holding, key=lambda package: len(package.folder.parts))

    def _test_files(self, package: Package, names: Iterable[str]) -> set[str]:
        """Return those of a package's files that a whole run would collect."""
        starts = set()
        for pattern in package.testpaths:
            matches = glob.glob(pattern, root_dir=package.folder, recursive=True)
            starts.update({absolute(package.folder / match) for match in matches})
        starts = starts or {package.folder}
        test_names = Patterns(package.python_files)
        skipped = Patterns(package.norecursedirs)

        def is_searched(folder: Path) -> bool:
            if folder in starts:
                return True
            return folder != package.folder and not skipped.match(folder) and is_searched(folder.parent)

        found = set()
        for name in names:
            file = self._project.root / name
            is_collected = file in starts or (test_names.match(file) and is_searched(file.parent))
            if is_collected and not self._exclusions.excludes_file(name):
                found.add(name)
        return found
