"""Point findings at the marker that they are about."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from functools import cache

from pytest_codegenie.config import Project
from pytest_codegenie.errors import UnreadableError
from pytest_codegenie.findings import Code, Finding, Source
from pytest_codegenie.markers.static.locate import MarkerLines, written_markers
from pytest_codegenie.markers.static.modules import parse_file

_CODES_ABOUT_MARKERS = (Code.BAD_MARKER, Code.UNKNOWN_ID, Code.AMBIGUOUS_ID)


def at_their_markers(findings: Iterable[Finding], project: Project) -> list[Finding]:
    """Move findings from a test's line to its marker's, so that one module-level slip is one finding."""

    @cache
    def markers_in(path: str) -> MarkerLines:
        try:
            return MarkerLines(written_markers(parse_file(project.root / path), project.config.marker_names))
        except UnreadableError:
            return MarkerLines([])

    moved = []
    for finding in findings:
        path = finding.source.path
        if finding.code in _CODES_ABOUT_MARKERS and path.endswith(".py"):
            written_id = next(iter(finding.subjects), None)
            line = markers_in(path).nearest(finding.source.line, written_id)
            finding = replace(finding, source=Source(path, line))
        moved.append(finding)
    return moved
