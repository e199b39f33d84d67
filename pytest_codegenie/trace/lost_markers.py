"""Judge and merge the markers that reached no test."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from pytest_codegenie.findings import Code, Finding, Source
from pytest_codegenie.markers.lost import LostMarker
from pytest_codegenie.trace.facts import Facts

#: A shard's lost markers, and the files whose markers it followed to its tests.
Shard = tuple[Sequence[LostMarker], Sequence[str]]


class LostMarkers:
    """The lost markers that count against the requirements of a trace."""

    def __init__(self, markers: Sequence[LostMarker], facts: Facts) -> None:
        self._standing: list[LostMarker] = []
        self._places: dict[str, list[Source]] = defaultdict(list)
        if not markers:
            return
        judged = {requirement.key for requirement in facts.requirements}
        waiting = _waiting_for_tests(facts)
        for marker in markers:
            keys = [key for key in marker.requirements if key in judged]
            if marker.in_doubt:
                # Those are incomplete anyway, and the tests that did not run are the better reason.
                keys = [key for key in keys if key not in waiting]
            is_general = not (marker.requirements or marker.in_doubt or facts.run.selection)
            if keys or is_general:
                self._standing.append(replace(marker, requirements=keys))
            for key in keys:
                self._places[key].append(marker.source)

    def places_of(self, key: str) -> list[Source]:
        """Return where the lost markers of a requirement are written."""
        return self._places.get(key, [])

    def findings(self) -> Iterator[Finding]:
        """Yield a finding for each marker."""
        for marker in self._standing:
            yield Code.LOST_MARKER.finding(marker.message, marker.source, *marker.requirements)


def _waiting_for_tests(facts: Facts) -> set[str]:
    """Return the keys of the requirements that an uncollected test links, or may link."""
    keys: set[str] = set()
    for test in facts.tests:
        if not test.collected:
            keys.update(test.requirements, test.cases)
    for spot in facts.run.blind_spots:
        if spot.could_link is None:
            return {requirement.key for requirement in facts.requirements}
        keys.update(spot.could_link)
    return {r.key for r in facts.requirements if r.key in keys or not keys.isdisjoint(r.cases)}


def merge_lost_markers(shards: Iterable[Shard]) -> list[LostMarker]:
    """Return the markers that no shard reached.

    A shard that followed a file's markers, and does not list one, has reached it. What a shard only read in
    the source counts where no shard followed the file.
    """
    followed_by: dict[str, int] = defaultdict(int)
    followed: dict[Source, list[LostMarker]] = defaultdict(list)
    only_read: dict[Source, list[LostMarker]] = defaultdict(list)
    for markers, files in shards:
        names = set(files)
        for name in names:
            followed_by[name] += 1
        for marker in markers:
            if marker.source.path in names:
                followed[marker.source].append(marker)
            else:
                only_read[marker.source].append(marker)

    merged = []
    for source, versions in followed.items():
        if len(versions) == followed_by[source.path]:
            merged += _common_part(versions)
    for source, versions in only_read.items():
        if not followed_by[source.path]:
            merged += _common_part(versions)
    return sorted(merged, key=lambda marker: marker.source)


def _common_part(versions: list[LostMarker]) -> list[LostMarker]:
    """Return what every shard lost of one line's markers, unless that is nothing."""
    first = min(versions, key=lambda marker: (marker.in_doubt, marker.message, marker.requirements))
    keys = [key for key in first.requirements if all(key in other.requirements for other in versions)]
    if first.requirements and not keys:
        return []
    return [replace(first, requirements=keys)]
