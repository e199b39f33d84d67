"""Find the probes that only the source shows, such as those in a module that skips itself."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from pytest_codegenie.config.probe_terms import CATEGORIES
from pytest_codegenie.errors import UnreadableError
from pytest_codegenie.markers.probes import Probe
from pytest_codegenie.markers.static.locate import written_markers
from pytest_codegenie.markers.static.modules import parse_file
from pytest_codegenie.trace.model import Trace, TracedTest

# Stands for an argument that is not written as a plain string.
_COMPUTED = "(computed)"


def uncollected_probes(trace: Trace, root: Path) -> dict[Probe, str]:
    """Return the probes that pytest did not collect, each with the reason."""
    tests_by_file: dict[str, list[TracedTest]] = defaultdict(list)
    for test in trace.tests:
        if not test.collected:
            tests_by_file[test.source.path].append(test)
    probes = {}
    for path, tests in tests_by_file.items():
        try:
            markers = list(written_markers(parse_file(root / path), frozenset({"probe"})))
        except UnreadableError:
            continue
        for test in tests:
            for marker in markers:
                if marker.span is None or marker.span[0] <= test.source.line <= marker.span[1]:
                    probes[_probe_from(test, marker.ids)] = test.message
    return probes


def _probe_from(test: TracedTest, strings: Sequence[str]) -> Probe:
    """Return the probe whose marker has these strings among its arguments."""
    category = next((text for text in strings if text in CATEGORIES), _COMPUTED)
    entry_point = next((text for text in strings if text != category), _COMPUTED)
    return Probe(test.nodeid, test.source, entry_point, category)
