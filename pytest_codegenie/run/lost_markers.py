"""Account for the markers in the suite's source: each reached a collected test, or is reported."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

from pytest_codegenie._util.nodeids import function_name, without_parameters
from pytest_codegenie._util.words import first_few
from pytest_codegenie.findings import Source
from pytest_codegenie.markers.lost import MarkedAt
from pytest_codegenie.markers.static.written import Written
from pytest_codegenie.run.from_source import SourceReader
from pytest_codegenie.run.inventory import Inventory
from pytest_codegenie.run.suite import Suite
from pytest_codegenie.trace.results import Results, SuiteTest, UnreachedMarker

_NOT_A_TEST = (
    "Check that pytest collects it under this name, and that no later definition, override or decorator "
    "replaces it. If it is not meant to run here, list it in exclude_tests."
)
_NOT_APPLIED = "Put it on a test, or in a `pytestmark` that nothing replaces, or remove it."
_NEVER_RAN = "Its code did not run, or did not give it to a test. Write it as a decorator of the test itself."


class MarkerAccount:
    """Adds to a run's results the markers that reached no test."""

    def __init__(self, suite: Suite, inventory: Inventory, results: Results, reader: SourceReader) -> None:
        self._suite = suite
        self._inventory = inventory
        self._results = results
        self._reader = reader
        self._followed = inventory.markers
        self._reached = {(place.path, place.line, place.id) for place in self._followed.reached}
        self._reached_lines: dict[str, set[int]] = defaultdict(set)
        for place in self._followed.reached:
            self._reached_lines[place.path].add(place.line)

    def add_imported_files(self) -> None:
        """Add the markers that pytest made in vain, and those in its modules that it never came to."""
        in_vain = self._made_in_vain()
        for name in sorted({*in_vain, *self._followed.made_lines}):
            unmade = []
            if name in self._followed.made_lines:
                lines = self._followed.made_lines[name]
                unmade = [marker for marker in self._reader.written_in(name) if not _covers(marker, lines)]
                unmade = self._without_alternatives(name, unmade, lines)
            if name in self._whole_files:
                self._reader.add_lost_tests(name, in_vain[name] + unmade)
            for marker in in_vain[name]:
                self._add(name, _without(marker, self._claimed_by_callers_of(marker)))
            for marker in unmade:
                if marker.is_borrowed:
                    self._add(name, _without(marker, self._claimed_in(name)))
                else:
                    self._add_unless_reached(name, marker)

    def _without_alternatives(self, name: str, unmade: list[Written], made_lines: list[int]) -> list[Written]:
        """Return the markers, less the IDs that the other branch of an `if` gave to the same thing."""
        made: dict[str, set[str]] = defaultdict(set)
        for marker in self._reader.written_in(name):
            if _covers(marker, made_lines) and self._is_alternative(name, marker):
                made[marker.owner] |= marker.patterns
        return [
            _without(marker, made[marker.owner]) if self._is_alternative(name, marker) else marker
            for marker in unmade
        ]

    def _is_alternative(self, name: str, marker: Written) -> bool:
        """Return whether it marks a definition or the module, and is not a constant or a parameter."""
        if marker.is_in_function:
            return False
        if marker.owner:
            return True
        lines = self._suite.files.source_of(name).splitlines()
        return b"pytestmark" in b"".join(lines[max(marker.line - 2, 0) : marker.line])

    def _claimed_by_callers_of(self, marker: Written) -> set[str]:
        """Return the IDs of the tests that override the marked method, and run it through `super()`."""
        owner_class, _, method = marker.owner.rpartition("::")
        claimed: set[str] = set()
        if not owner_class:
            return claimed
        for test in self._tests_by_name.get(method, []):
            is_override = not without_parameters(test.nodeid).endswith(f"::{marker.owner}")
            source = self._suite.files.source_of(test.source.path)
            if is_override and f"super().{method}(".encode() in source:
                claimed.update(claim.id for claim in test.claims)
        return claimed

    @cached_property
    def _tests_by_name(self) -> dict[str, list[SuiteTest]]:
        tests = defaultdict(list)
        for test in self._results.tests:
            if test.collected:
                tests[function_name(test.nodeid)].append(test)
        return tests

    def _made_in_vain(self) -> dict[str, list[Written]]:
        """Return each file's marks that no test got, one for each line."""
        by_line: dict[tuple[str, int], list[MarkedAt]] = defaultdict(list)
        for place in self._followed.unreached:
            if (place.path, place.line, place.id) not in self._reached:
                by_line[place.path, place.line].append(place)
        by_file: dict[str, list[Written]] = defaultdict(list)
        for (name, line), places in by_line.items():
            around = [marker for marker in self._reader.written_in(name) if _covers(marker, [line])]
            marker = next(iter(around), Written(line, line, set(), None, "", is_in_function=False))
            ids = {place.id for place in places}
            by_file[name].append(marker._replace(patterns=ids, spec=places[0].spec or marker.spec))
        return by_file

    def add_uncollected_files(self) -> None:
        """Add the markers of the test files that did not run, where the source shows no test for them."""
        followed = set(self._followed.files)
        for name, markers in self._reader.unclaimed.items():
            if name not in followed:
                for marker in markers:
                    self._add_unless_reached(name, marker)

    def add_other_files(self, names: Iterable[str]) -> None:
        """Add the markers of files that pytest did not import, and would not collect."""
        for name in names:
            markers = self._reader.written_in(name)
            if markers and name in self._used_by_the_suite:
                for marker in markers:
                    self._add_unless_reached(name, marker)
            elif markers and name not in self._used_by_excluded_files:
                self._add_outside(name, markers)

    def _add_unless_reached(self, name: str, marker: Written) -> None:
        """Add a marker that collection was not seen to make, unless it was made earlier or later."""
        if _covers(marker, self._reached_lines[name]):
            return
        if name not in self._whole_files and not marker.is_in_function:
            # An installed plugin, or one that `-p` loads, makes its marks before we can watch.
            marker = _without(marker, {written for path, _, written in self._reached if not path})
        self._add(name, marker)

    def _add(self, name: str, marker: Written) -> None:
        if name in self._used_by_excluded_files:
            marker = _without(marker, self._claimed_by_excluded_tests)
        if not marker.patterns or self._is_excluded(name, marker):
            return
        ids = first_few(sorted(marker.patterns)).replace("*", "…")
        subject = f"The marker of {ids}"
        why_not_run = self._reader.why_not_run.get(name)
        if why_not_run:
            advice = f"Its file did not run ({why_not_run}), and the source shows no test that gets it."
        elif marker.is_in_function:
            advice = _NEVER_RAN
        elif marker.owner:
            advice = _NOT_A_TEST
        else:
            advice = _NOT_APPLIED
        if marker.is_in_function:
            subject += f" in {marker.owner}"
        elif marker.owner:
            subject += f" on {marker.owner}"
        self._results.unreached_markers.append(
            UnreachedMarker(
                Source(name, marker.line),
                f"{subject} reached no test. {advice}",
                frozenset(marker.patterns),
                marker.spec,
                in_doubt=self._may_reach_an_uncollected_test(name, marker),
            )
        )

    def _add_outside(self, name: str, markers: list[Written]) -> None:
        ids = first_few(sorted({pattern for marker in markers for pattern in marker.patterns}))
        message = (
            f"This file marks {ids}, but lies outside the suite, so no verdict rests on it. "
            "Check testpaths, python_files and norecursedirs, or list it in exclude_tests."
        )
        self._results.unreached_markers.append(UnreachedMarker(Source(name, markers[0].line), message))

    def _may_reach_an_uncollected_test(self, name: str, marker: Written) -> bool:
        if name in self._reader.why_not_run:
            if marker.line not in [unclaimed.line for unclaimed in self._reader.unclaimed.get(name, ())]:
                return True
        elif name in self._reader.hook_files and self._reader.why_not_run:
            return True
        return name in self._used_by_uncollected_files

    def _is_excluded(self, name: str, marker: Written) -> bool:
        """Return whether `exclude_tests` takes out the marker's file, or every test that it could reach."""
        if not self._suite.project.config.exclude_tests:
            return False
        owner = f"{name}::{marker.owner}"
        if self._suite.excludes_file(name) or self._suite.excludes_test(owner, None):
            return True
        users = self._inventory.marking_fixtures.get(f"{name}::{marker.owner.rpartition('::')[2]}")
        if users:
            return set(self._inventory.excluded).issuperset(users)
        prefix = f"{owner.removesuffix('::')}::"
        excluded = [*self._inventory.excluded, *self._reader.excluded]
        included = [test.nodeid for test in self._results.tests]
        return _has_test_under(prefix, excluded) and not _has_test_under(prefix, included)

    def _claimed_in(self, name: str) -> set[str]:
        """Return the IDs of a file's collected tests. A module that is no test file may serve any test."""
        tests = [test for test in self._results.tests if test.collected]
        if name in self._whole_files:
            tests = [
                test for test in tests if test.nodeid.startswith(f"{name}::") or test.source.path == name
            ]
        return {claim.id for test in tests for claim in test.claims}

    @cached_property
    def _whole_files(self) -> set[str]:
        return set(self._inventory.whole_files)

    @cached_property
    def _used_by_uncollected_files(self) -> set[str]:
        if not self._reader.why_not_run:
            return set()
        return self._suite.files.imported_by([*self._reader.why_not_run, *self._reader.hook_files])

    @cached_property
    def _used_by_the_suite(self) -> set[str]:
        files = [*self._whole_files, *self._reader.why_not_run, *self._reader.hook_files]
        return self._suite.files.imported_by(files) | self._reader.hook_files

    @cached_property
    def _excluded_files(self) -> list[str]:
        if not self._suite.project.config.exclude_tests:
            return []
        return [name for name in self._suite.files.names if self._suite.excludes_file(name)]

    @cached_property
    def _used_by_excluded_files(self) -> set[str]:
        files = {*self._excluded_files, *(nodeid.partition("::")[0] for nodeid in self._reader.excluded)}
        if not files:
            return set()
        return self._suite.files.imported_by(files)

    @cached_property
    def _claimed_by_excluded_tests(self) -> set[str]:
        claimed = self._reader.claimed_in(self._excluded_files)
        return claimed.union(*self._reader.excluded.values())


def _covers(marker: Written, lines: Iterable[int]) -> bool:
    return any(marker.line <= line <= marker.last_line for line in lines)


def _without(marker: Written, ids: set[str]) -> Written:
    """Return the marker without the patterns that one of the IDs fits."""
    return marker._replace(patterns=marker.patterns_beyond(ids))


def _has_test_under(prefix: str, nodeids: Iterable[str]) -> bool:
    return any(f"{without_parameters(nodeid)}::".startswith(prefix) for nodeid in nodeids)
