"""Turn the wish to link tests into edits of their files."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping

from pytest_codegenie._util.files import why_unwritable, write_file
from pytest_codegenie._util.words import first_few
from pytest_codegenie.commands.link.editing import CannotEditError, unified_diff, with_markers
from pytest_codegenie.commands.link.model import LinkResult, Marker
from pytest_codegenie.commands.link.suite import Markable, PythonFile, Suite, WrittenTest
from pytest_codegenie.markers.static.modules import content_of
from pytest_codegenie.specs.default_specs import DefaultSpecs
from pytest_codegenie.specs.lookup import Item, Lookup
from pytest_codegenie.specs.model import Catalog

#: The requirements and cases that each test is to link.
Wanted = Mapping[WrittenTest, list[Item]]


class Marking:
    """Writes markers. It keeps the ones so far, so that one reading of the suite serves many calls."""

    def __init__(self, suite: Suite, catalog: Catalog) -> None:
        self._suite = suite
        self._lookup = Lookup(catalog)
        self._defaults = DefaultSpecs(suite.project.config.test_specs)
        self._marker_name = suite.marker_name()
        self._ids: dict[PythonFile, dict[Markable, list[str]]] = {}
        self._contents: dict[PythonFile, bytes] = {}

    def add(self, wanted: Wanted, result: LinkResult, *, write: bool) -> list[str]:
        """Add the missing markers, and note them in the result. Return why any could not be added."""
        problems: list[str] = []
        by_file: dict[PythonFile, list[tuple[Markable, str, Marker]]] = defaultdict(list)
        for test, items in wanted.items():
            for item in items:
                if item.key in test.links:
                    continue
                try:
                    node, file = self._place_for(test, item, wanted)
                    written = self._spelling(item, self._suite.tests_under[node])
                except CannotEditError as error:
                    problems.append(f"Cannot link {test.nodeid} to {item.key}: {error}.")
                    continue
                by_file[file].append((node, written, Marker(test.nodeid, item.key)))
        for file, additions in by_file.items():
            ids = {node: list(written) for node, written in self._ids.get(file, {}).items()}
            for node, written, _ in additions:
                if written not in ids.setdefault(node, []):
                    ids[node].append(written)
            try:
                result.diff += self._edit(file, ids, write)
            except CannotEditError as error:
                problems.append(f"Cannot mark the tests of {file.name}: {error}.")
                continue
            result.markers += [marker for _, _, marker in additions]
            if file.name not in result.files:
                result.files.append(file.name)
        result.written = write and bool(result.markers)
        if result.markers and self._suite.is_new_marker(self._marker_name):
            warning = f"If `{self._marker_name}` is not in pytest's own `markers` option, add it there."
            if warning not in result.warnings:
                result.warnings.append(warning)
        return problems

    def _place_for(self, test: WrittenTest, item: Item, wanted: Wanted) -> tuple[Markable, PythonFile]:
        """Return the test's function, or else its class, if a marker there links no test unasked."""

        def unasked(node: Markable) -> list[str]:
            others = [each for each in self._suite.tests_under[node] if item.key not in each.links]
            return [each.nodeid for each in others if item not in wanted.get(each, ())]

        if not unasked(test.definition):
            return test.definition, test.file
        for node, file in test.classes[-1:]:
            if node in self._suite.tests_under and not unasked(node):
                return node, file
        others = first_few(unasked(test.definition))
        raise CannotEditError(f"its function is also {others}. Name those too, or its whole class")

    def _spelling(self, item: Item, tests: list[WrittenTest]) -> str:
        """Return the shortest way to name the item that the markers of all these tests would read right."""
        contexts = {
            (test.scanned.reading.default_spec, self._defaults.qualifier_for(test.collector.name))
            for test in tests
        }
        for written in (item.id, item.key, f"{item.source.path}:{item.id}"):
            if all(self._lookup.resolve(written, *context) == [item] for context in contexts):
                return written
        raise CannotEditError(f"{item.source.path} defines that ID twice")

    def _edit(self, file: PythonFile, ids: dict[Markable, list[str]], write: bool) -> bytes:
        """Give the file these markers, and return the diff."""
        real_path = file.path.resolve()
        if not real_path.is_relative_to(self._suite.project.root.resolve()) or "site-packages" in file.name:
            raise CannotEditError("it is not a file of this project")
        before = self._contents.get(file, file.content)
        after = with_markers(file, self._marker_name, ids)
        if write:
            if content_of(file.path) != before:
                raise CannotEditError("it has changed since it was read")
            obstacle = why_unwritable(file.path)
            if obstacle:
                raise CannotEditError(obstacle)
            write_file(file.path, after)
        self._ids[file] = ids
        self._contents[file] = after
        return unified_diff(file.name, before, after)
