"""Turn the wish to link tests into edits of their files."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping

from pytest_codegenie._util.files import why_unwritable, write_file
from pytest_codegenie._util.words import first_few
from pytest_codegenie.commands.link.editing import CannotEditError, unified_diff, with_markers
from pytest_codegenie.commands.link.model import LinkResult, Marker
from pytest_codegenie.commands.link.suite import PythonFile, Suite, WrittenTest
from pytest_codegenie.markers.static.modules import content_of
from pytest_codegenie.markers.static.values import Definition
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
        self._ids: dict[PythonFile, dict[Definition, list[str]]] = {}
        self._contents: dict[PythonFile, bytes] = {}

    def add(self, wanted: Wanted, result: LinkResult, *, write: bool) -> list[str]:
        """Add the missing markers, and note them in the result. Return why any could not be added."""
        problems: list[str] = []
        by_file: dict[PythonFile, list[WrittenTest]] = defaultdict(list)
        for test in wanted:
            by_file[test.file].append(test)
        for file, tests in by_file.items():
            ids = {definition: list(written) for definition, written in self._ids.get(file, {}).items()}
            markers = []
            for test in tests:
                markers += self._add_ids(test, wanted, ids, problems)
            if not markers:
                continue
            try:
                result.diff += self._edit(file, ids, write)
            except CannotEditError as error:
                problems.append(f"Cannot mark the tests of {file.name}: {error}.")
                continue
            result.markers += markers
            if file.name not in result.files:
                result.files.append(file.name)
        result.written = write and bool(result.markers)
        return problems

    def _add_ids(
        self, test: WrittenTest, wanted: Wanted, ids: dict[Definition, list[str]], problems: list[str]
    ) -> list[Marker]:
        """Add to `ids` what the test's function must gain, and return the links that this makes."""
        sharing = self._suite.sharing[test.definition]
        markers = []
        for item in wanted[test]:
            if item.key in test.links:
                continue
            unasked = [
                other.nodeid
                for other in sharing
                if item not in wanted.get(other, ()) and item.key not in other.links
            ]
            written = self._spelling(item, sharing)
            refusal = f"Cannot link {test.nodeid} to {item.key}"
            if unasked:
                problems.append(f"{refusal}: its function is also {first_few(unasked)}. Name them all.")
            elif written is None:
                problems.append(f"{refusal}: {item.source.path} defines that ID twice.")
            else:
                markers.append(Marker(test.nodeid, item.key))
                if written not in ids.setdefault(test.definition, []):
                    ids[test.definition].append(written)
        return markers

    def _spelling(self, item: Item, tests: list[WrittenTest]) -> str | None:
        """Return the shortest way to name the item that the markers of all these tests would read right."""
        contexts = {
            (test.scanned.reading.default_spec, self._defaults.qualifier_for(test.collector.name))
            for test in tests
        }
        for written in (item.id, item.key, f"{item.source.path}:{item.id}"):
            if all(self._lookup.resolve(written, *context) == [item] for context in contexts):
                return written
        return None

    def _edit(self, file: PythonFile, ids: dict[Definition, list[str]], write: bool) -> bytes:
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
