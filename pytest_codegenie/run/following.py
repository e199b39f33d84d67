"""Follow the markers of the imported modules to the collected tests, in the process that collects."""

from __future__ import annotations

import sys
from collections.abc import Iterable
from types import ModuleType

import pytest

from pytest_codegenie.markers.claims import read_mark
from pytest_codegenie.markers.lost import MarkedAt
from pytest_codegenie.markers.unmade import UnmadeMarkers
from pytest_codegenie.run.inventory import FollowedMarkers
from pytest_codegenie.run.mark_log import Call, MadeMark, MarkLog, marks_on
from pytest_codegenie.run.suite import Suite


class MarkFollower:
    """Says which markers were made in vain, and which files may have markers that were never made."""

    def __init__(self, suite: Suite) -> None:
        self._suite = suite
        self._marker_names = suite.project.config.marker_names
        self._log = MarkLog(suite.pytest_config, self._marker_names)

    def follow(
        self, items: Iterable[pytest.Item], sources: dict[str, bytes], failed: set[str]
    ) -> FollowedMarkers:
        """Return what became of the markers.

        `sources` are those of the collected files, by name. `failed` were not collected whole.
        """
        carried = marks_on(items, self._marker_names)
        followed = FollowedMarkers()
        followed.reached = self._places(mark for mark in carried.values() if not self._was_seen_made(mark))
        followed.unreached = self._unreached(carried)

        calls: dict[str, list[Call]] = {}
        for file, calls_in_file in self._log.calls_by_file().items():
            calls.setdefault(self._suite.own_name(file), []).extend(calls_in_file)
        names = {*sources, *calls, *(self._suite.own_name(file) for file in _imported_files())}
        imported = {
            name: sources.get(name) or self._suite.files.source_of(name) for name in names - failed - {""}
        }
        unmade = UnmadeMarkers(self._marker_names, imported.values())
        for name, source in sorted(imported.items()):
            lines = [self._log.line_of(call) for call in calls.get(name, ())]
            if unmade.may_be_in(source, lines, is_test_file=name in sources):
                followed.made_lines[name] = sorted(set(lines))
            if lines or name in sources or name in followed.made_lines:
                followed.files.append(name)
            self._log.forget_lines()
        followed.unreached = [place for place in followed.unreached if place.path not in failed]
        return followed

    def reached_by(self, item: pytest.Item) -> list[MarkedAt]:
        """Return where the markers of a test were made."""
        return self._places(marks_on([item], self._marker_names).values())

    def _was_seen_made(self, mark: pytest.Mark) -> bool:
        made = self._log.find(mark)
        return made is not None and not made.is_from_before

    def _unreached(self, carried: dict[int, pytest.Mark]) -> list[MarkedAt]:
        dropped = [made for identity, made in self._log.marks.items() if identity not in carried]
        if not dropped:
            return []
        # A module that is imported under two names makes each of its markers twice.
        files = {call[0] for made in dropped for call in made.calls}
        reached: set[MarkedAt] = set()
        for mark in carried.values():
            made = self._log.find(mark)
            if made and any(call[0] in files for call in made.calls):
                reached.update(self._origins(made))
        return [place for made in dropped for place in self._origins(made) if place not in reached]

    def _origins(self, made: MadeMark) -> list[MarkedAt]:
        """Return a mark's IDs, at the outermost of its calls that is in the project."""
        own_calls = [call for call in made.calls if self._suite.own_name(call[0])]
        return self._at(made.mark, own_calls[-1:])

    def _places(self, marks: Iterable[pytest.Mark]) -> list[MarkedAt]:
        """Return the marks' IDs, at each of their calls."""
        places = []
        for mark in marks:
            made = self._log.find(mark)
            if made and not made.is_from_before:
                places += self._at(mark, made.calls)
            else:
                claims = read_mark(mark.name, mark.args, mark.kwargs).claims
                places += [MarkedAt("", 0, claim.id, claim.spec) for claim in claims]
        return list(dict.fromkeys(places))

    def _at(self, mark: pytest.Mark, calls: list[Call]) -> list[MarkedAt]:
        claims = read_mark(mark.name, mark.args, mark.kwargs).claims
        places = []
        for call in calls:
            name = self._suite.own_name(call[0])
            if name:
                places += [MarkedAt(name, self._log.line_of(call), claim.id, claim.spec) for claim in claims]
        return places


def _imported_files() -> list[str]:
    files = []
    for module in list(sys.modules.values()):
        if issubclass(type(module), ModuleType):
            # Plain attribute access would make a lazy module load itself.
            file = object.__getattribute__(module, "__dict__").get("__file__")
            if isinstance(file, str):
                files.append(file)
    return files
