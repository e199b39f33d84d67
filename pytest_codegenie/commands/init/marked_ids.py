"""Find the IDs that a project's markers name, from its source. Nothing is imported."""

from __future__ import annotations

import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from pytest_codegenie.errors import UnreadableError
from pytest_codegenie.markers.static.locate import written_markers
from pytest_codegenie.markers.static.modules import content_of, parse_source
from pytest_codegenie.specs.ids import DEFAULT_RULES
from pytest_codegenie.specs.lookup import Lookup, Unresolved

# Markers of pytest and its common plugins, whose strings are never IDs.
_OTHER_MARKERS = {"skip", "skipif", "xfail", "usefixtures", "filterwarnings", "xdist_group", "timeout"}
_MARKER_CALL = re.compile(rb"\bmark\s*\.\s*(\w+)\s*\(")


class MarkedId(NamedTuple):
    """One string that a marker is given."""

    marker: str
    written: str
    #: The file that has the marker, from the project.
    path: str
    #: The `spec=` of the marker itself, or else that of its module.
    spec: str | None


def marked_ids(root: Path, names: Iterable[str]) -> list[MarkedId]:
    """Return what the markers in these Python files name, each once."""
    found: set[MarkedId] = set()
    for name in names:
        source = content_of(root / name)
        called = {marker.decode() for marker in _MARKER_CALL.findall(source)}
        # Parsing a large suite takes seconds, and most of its files have no such marker.
        if called <= _OTHER_MARKERS | {"parametrize"}:
            continue
        try:
            markers = list(written_markers(parse_source(source)))
        except UnreadableError:
            continue
        default = next((marker.spec for marker in markers if marker.spec and not marker.ids), None)
        for marker in markers:
            if marker.name not in _OTHER_MARKERS:
                found.update(MarkedId(marker.name, text, name, marker.spec or default) for text in marker.ids)
    return sorted(found, key=lambda marked: marked[:3])


def of_requirements(marked: list[MarkedId], lookup: Lookup) -> list[MarkedId]:
    """Return those of `req`, and of each marker that names a defined ID, or one like a requirement's."""
    names = {"req"}
    for item in marked:
        if item.marker not in names and _names_requirement(item.written, lookup):
            names.add(item.marker)
    return [item for item in marked if item.marker in names]


def _names_requirement(written: str, lookup: Lookup) -> bool:
    if DEFAULT_RULES.accepts(written) and DEFAULT_RULES.is_requirement(written):
        return True
    # Any marker may be given a number.
    if written.isdigit():
        return False
    answers = lookup.resolve(written, None)
    return any(not isinstance(answer, Unresolved) or len(answer.subjects) > 1 for answer in answers)
