"""Follow the markers of the imported modules to the collected tests, in the process that collects."""

from __future__ import annotations

import sys
from collections import defaultdict
from collections.abc import Iterable
from types import ModuleType

import pytest

from pytest_codegenie.markers.claims import read_mark
from pytest_codegenie.markers.lost import MarkedAt
from pytest_codegenie.markers.unmade import UnmadeMarkers
from pytest_codegenie.run.inventory import FollowedMarkers
from pytest_codegenie.run.mark_log import mark_log_of, marks_on
from pytest_codegenie.run.suite import Suite


class MarkFollower:
    """Says which markers were made in vain, and which files may have markers that were never made."""

    def __init__(self, suite: Suite) -> None:
        self._suite = suite
        self._marker_names = suite.project.config.marker_names
        self._log = mark_log_of(suite.pytest_config, self._marker_names)
        #: The marks that the tests had at the end of collection.
        self._carried: dict[int, pytest.Mark] = {}

    def follow(
        self, items: Iterable[pytest.Item], sources: dict[str, bytes], failed: set[str]
    ) -> FollowedMarkers:
        """Return what became of the markers.

        `sources` are those of the collected files, by name. `failed` were not collected whole.
        """
        log = self._log
        carried = self._carried = marks_on(items, self._marker_names)
        followed = FollowedMarkers()
        unseen = (carried.keys() - log.marks.keys()) | (carried.keys() & log.from_before)
        followed.reached = self._places(carried[identity] for identity in unseen)
        followed.unreached = [place for place in self._unreached() if place.path not in failed]

        made_lines = self._made_lines()
        names = {*sources, *made_lines, *map(self._suite.own_name, _imported_files())} - failed - {""}
        imported = {name: sources.get(name) or self._suite.files.source_of(name) for name in sorted(names)}
        unmade = UnmadeMarkers(self._marker_names, imported.values())
        for name, source in imported.items():
            lines = made_lines.get(name, [])
            if unmade.may_be_in(source, lines, is_test_file=name in sources):
                followed.made_lines[name] = sorted(set(lines))
            if lines or name in sources or name in followed.made_lines:
                followed.files.append(name)
        log.forget(carried)
        return followed

    def reached_by(self, item: pytest.Item) -> list[MarkedAt]:
        """Return where the markers were made that a test has gained since collection."""
        marks = marks_on([item], self._marker_names)
        return self._places(mark for identity, mark in marks.items() if identity not in self._carried)

    def _made_lines(self) -> dict[str, list[int]]:
        by_file = defaultdict(list)
        for calls in self._log.calls.values():
            for file, line in calls:
                by_file[file].append(line)
        by_name: dict[str, list[int]] = defaultdict(list)
        for file, lines in by_file.items():
            by_name[self._suite.own_name(file)] += lines
        return by_name

    def _unreached(self) -> list[MarkedAt]:
        log = self._log
        dropped = log.marks.keys() - log.replaced - self._carried.keys()
        if not dropped:
            return []
        # A module that is imported under two names makes each of its markers twice.
        outermost_calls = {log.calls[identity][-1:] for identity in dropped}
        reached: set[MarkedAt] = set()
        for identity in self._carried:
            if log.calls.get(identity, ())[-1:] in outermost_calls:
                reached.update(self._origins(identity))
        return sorted({place for identity in dropped for place in self._origins(identity)} - reached, key=str)

    def _origins(self, identity: int) -> list[MarkedAt]:
        """Return a mark's IDs, at the outermost of its calls that is in the project."""
        own_calls = self._own_calls(identity)
        if not own_calls:
            return []
        return _ids_at(self._log.marks[identity], own_calls[-1:])

    def _places(self, marks: Iterable[pytest.Mark]) -> list[MarkedAt]:
        """Return the marks' IDs, at each of their calls, and at no place if their making was not seen."""
        places = []
        for mark in marks:
            calls = self._own_calls(id(mark))
            if id(mark) not in self._log.marks or id(mark) in self._log.from_before:
                calls.append(("", 0))
            places += _ids_at(mark, calls)
        return sorted(set(places), key=str)

    def _own_calls(self, identity: int) -> list[tuple[str, int]]:
        named = [(self._suite.own_name(file), line) for file, line in self._log.calls.get(identity, ())]
        return [(name, line) for name, line in named if name]


def _ids_at(mark: pytest.Mark, calls: list[tuple[str, int]]) -> list[MarkedAt]:
    claims = read_mark(mark.name, mark.args, mark.kwargs).claims
    return [MarkedAt(name, line, claim.id, claim.spec) for name, line in calls for claim in claims]


def _imported_files() -> list[str]:
    files = []
    for module in list(sys.modules.values()):
        if issubclass(type(module), ModuleType):
            # Plain attribute access would make a lazy module load itself.
            file = object.__getattribute__(module, "__dict__").get("__file__")
            if isinstance(file, str):
                files.append(file)
    return files
