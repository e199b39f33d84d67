"""Point findings at the marker that they are about."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

from pytest_codegenie.config import Project
from pytest_codegenie.errors import UnreadableError
from pytest_codegenie.findings import Code, Finding, Source, in_order
from pytest_codegenie.markers.static.locate import WrittenMarker, line_of, written_markers
from pytest_codegenie.markers.static.modules import parse_file

_FINDINGS_ON_MARKERS = (Code.BAD_MARKER, Code.UNKNOWN_ID, Code.AMBIGUOUS_ID)


def at_their_markers(findings: Iterable[Finding], project: Project) -> list[Finding]:
    """Move findings from a test's line to its marker's, so that one module-level slip is one finding."""
    markers: dict[str, list[WrittenMarker]] = {}
    moved = []
    for finding in findings:
        path = finding.source.path
        if finding.code in _FINDINGS_ON_MARKERS and path.endswith(".py"):
            if path not in markers:
                try:
                    tree = parse_file(project.root / path)
                    markers[path] = list(written_markers(tree, project.config.marker_names))
                except UnreadableError:
                    markers[path] = []
            line = line_of(markers[path], finding.source.line, next(iter(finding.subjects), None))
            finding = replace(finding, source=Source(path, line))
        moved.append(finding)
    return in_order(moved)
