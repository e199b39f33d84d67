"""Which tests some edits can affect. Where the map cannot tell, it takes more."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from pathlib import PurePosixPath

from pytest_codegenie._util.nodeids import file_of, function_name
from pytest_codegenie.evidence.code.edits import Edit
from pytest_codegenie.evidence.code.importers import Importers, loaded_with
from pytest_codegenie.evidence.code.kept_values import KeptValues
from pytest_codegenie.evidence.code.states import READS_SOURCE, current_environment
from pytest_codegenie.trace.code_map import (
    CHILD_PROCESS,
    HOOKS,
    SKIPPED,
    UNWATCHED,
    CodeMap,
    FileCode,
    Places,
)


class Reached:
    """The tests that edits can affect, each with one reason."""

    def __init__(self) -> None:
        #: Why every test is, if it is so.
        self.everything = ""
        self.by_places: dict[Places, str] = {}
        self.by_file: dict[str, str] = {}
        self.by_name: dict[str, str] = {}
        #: For the tests whose code was not seen.
        self.unwatched_by_file: dict[str, str] = {}
        self.unwatched_signs = {UNWATCHED}

    def why(self, nodeid: str, places: Places) -> str:
        """Return why a test is affected, or an empty string if it is not."""
        reason = self.by_places.get(places) or self.by_file.get(file_of(nodeid))
        if not reason and self.by_name:
            reason = self.by_name.get(function_name(nodeid))
        if not reason and not self.unwatched_signs.isdisjoint(places):
            reason = self.unwatched_by_file.get(file_of(nodeid))
        return reason or self.everything


class Reach:
    """Follows edits through a map. `files` are today's states, and `read` gives today's content."""

    def __init__(
        self, code_map: CodeMap, files: Mapping[str, FileCode], read: Callable[[str], bytes]
    ) -> None:
        self.map = code_map
        self.files = files
        self.kept = KeptValues(read, code_map.on_import.keys() - {HOOKS})
        self._may_run_what_was_skipped = code_map.environment != current_environment()

    @cached_property
    def test_files(self) -> set[str]:
        """The files that have tests."""
        return {file_of(nodeid) for nodeid in self.map.tests}

    @cached_property
    def footprints(self) -> dict[str, list[Places]]:
        """The tests' different sets of places, under each place that they hold."""
        holding: dict[str, list[Places]] = defaultdict(list)
        for places in {test.places for test in self.map.tests.values() if test.places is not None}:
            for place in places:
                holding[place].append(places)
        return holding

    @cached_property
    def imports(self) -> dict[str, list[str]]:
        """The modules whose import touched each place."""
        touching: dict[str, list[str]] = defaultdict(list)
        for module, places in self.map.on_import.items():
            for place in places:
                touching[place].append(module)
        return touching

    def of(self, edits: Sequence[Edit]) -> Reached:
        """Return the tests that these edits can affect."""
        search = _Search(self)
        if self._may_run_what_was_skipped:
            search.reached.unwatched_signs.add(SKIPPED)
        for edit in edits:
            search.add(edit)
        search.finish(edits)
        return search.reached


class _Search:
    def __init__(self, reach: Reach) -> None:
        self.reached = Reached()
        self._reach = reach
        self._map = reach.map
        #: The modules that count as changed throughout, each with the reason.
        self._modules: dict[str, str] = {}
        self._keepers: dict[str, str] = {}

    def add(self, edit: Edit) -> None:
        if edit.kind == "everyone":
            self._everything(f"{edit.what}, and any test may rest on it")
            return
        self._add_place(edit.path, f"{edit.what}, and the test reads that file", edit.what)
        if edit.kind != "function":
            for folder in PurePosixPath(edit.path).parents:
                self._add_place(f"{folder}/", f"{edit.what}, and the test lists that folder", edit.what)
        if edit.kind == "input":
            self._add_keepers_of_input(edit)
        elif edit.kind == "module" or (
            edit.is_new and not edit.is_test and self._is_star_imported(edit.path)
        ):
            self._modules.setdefault(edit.path, edit.what)
        elif edit.kind == "function" and not edit.is_new:
            self._add_function(edit)

    def finish(self, edits: Sequence[Edit]) -> None:
        self._add_readers_of_kept_values()
        edited = {edit.path: edit.what for edit in edits if edit.path.endswith(".py")}
        if not edits:
            return
        importers = Importers(self._reach.files, [*self._map.files, *edited])
        for path, what in self._modules.items():
            if path in self._map.on_import and not self._test_files_among(importers.spread({path: what})):
                self._everything(f"{what}, and no source shows what imports it")
        for module, places in self._map.on_import.items():
            for place in places:
                if module != HOOKS and "::" in place:
                    importers.add(module, place.partition("::")[0])
        self._add_importers(importers.spread(self._modules))
        self._add_tests_out_of_sight(edits, self._test_files_among(importers.spread(edited)))

    def _is_star_imported(self, path: str) -> bool:
        """Return whether a new function of this file may take the place of another through `import *`."""
        ending = f"/{PurePosixPath(path.removesuffix('/__init__.py')).stem}/*"
        return any(
            f"/{name}".endswith(ending) for file in self._reach.files.values() for name in file.imports
        )

    def _add_keepers_of_input(self, edit: Edit) -> None:
        """Note the functions that may have kept what an earlier test read from a file."""
        for place in frozenset().union(*self._reach.footprints.get(edit.path, ())):
            if place.partition("::")[2] and self._reach.kept.usage(place).kept:
                self._keepers.setdefault(place, edit.what)

    def _everything(self, reason: str) -> None:
        self.reached.everything = self.reached.everything or reason

    def _add_place(self, place: str, reason: str, what: str) -> None:
        """Add the tests, imports and hooks that touched a place."""
        for places in self._reach.footprints.get(place, ()):
            self.reached.by_places.setdefault(places, reason)
        for module in self._reach.imports.get(place, ()):
            if module == HOOKS:
                self._everything(f"{what}, and a hook or the collection of tests uses it")
                continue
            # It may have changed its own module's state as well as that of its caller.
            for path in (module, place.partition("::")[0]):
                self._modules.setdefault(path, f"{what}, and importing {module} uses it")

    def _add_function(self, edit: Edit) -> None:
        place = f"{edit.path}::{edit.function}"
        self._add_place(place, f"{edit.what}, and the test runs it", edit.what)
        if edit.is_test:
            if not self._map.is_watched(edit.path):
                self.reached.by_name[edit.function.rpartition(".")[2]] = edit.what
            return
        if not self._map.is_watched(edit.path):
            self._modules.setdefault(edit.path, f"{edit.what}, and the map has not seen that file run")
            return
        ran_with = frozenset().union(*self._reach.footprints.get(place, ()))
        for keeper in self._reach.kept.keepers_of(place, ran_with):
            self._keepers.setdefault(keeper, edit.what)

    def _add_readers_of_kept_values(self) -> None:
        """Add the tests that may get a result which an earlier test left in a cache."""
        kept = self._reach.kept
        for keeper, what in self._keepers.items():
            path, _, name = keeper.partition("::")
            names = kept.usage(keeper).kept
            reason = f"{what}, and {name} in {path} may keep its result for the test"
            readers = [keeper]
            for file in self._map.on_import.keys() - {HOOKS}:
                for function, usage in kept.usages_in(file).items():
                    if usage.names.isdisjoint(names):
                        continue
                    if function and self._map.is_watched(file):
                        readers.append(f"{file}::{function}")
                    elif function or name.rpartition(".")[2] in names & usage.names:
                        # The cached function has another name there, or is in a table.
                        self._modules.setdefault(file, reason.removesuffix(" for the test"))
            for reader in readers:
                for places in self._reach.footprints.get(reader, ()):
                    self.reached.by_places.setdefault(places, reason)

    def _add_importers(self, modules: Mapping[str, str]) -> None:
        for file, what in self._test_files_among(modules).items():
            self.reached.by_file[file] = f"{what}, and the test imports that code"
        for place in self._map.on_import.get(HOOKS, ()):
            path, _, function = place.partition("::")
            if function and path in modules:
                self._everything(f"{modules[path]}, and a hook may use that code")
        for place, footprints in self._reach.footprints.items():
            path, is_code, _ = place.partition("::")
            if is_code and path in modules:
                for places in footprints:
                    self.reached.by_places.setdefault(places, f"{modules[path]}, and the test uses that code")

    def _add_tests_out_of_sight(self, edits: Sequence[Edit], importing: Mapping[str, str]) -> None:
        for file, what in importing.items():
            self.reached.unwatched_by_file[file] = f"{what}, and the test was skipped or not watched"
            if READS_SOURCE in self._reach.files.get(file, FileCode("")).imports:
                self.reached.by_file.setdefault(file, f"{what}, and the test's file reads source code")
        others = [edit for edit in edits if edit.path not in self._reach.test_files]
        for edit in others[:1]:
            reason = f"{edit.what}, and the test starts a child process, which is not followed"
            for places in self._reach.footprints.get(CHILD_PROCESS, ()):
                self.reached.by_places.setdefault(places, reason)

    def _test_files_among(self, modules: Mapping[str, str]) -> dict[str, str]:
        """Return the test files that are among these modules, or are below a `conftest.py` that is."""
        found: dict[str, str] = {}
        for file in self._reach.test_files:
            for loaded in loaded_with(file):
                if loaded in modules:
                    found.setdefault(file, modules[loaded])
        return found
