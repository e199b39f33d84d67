"""The grid of entry points against the categories of probe that apply to them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from pytest_codegenie.config.probe_terms import CATEGORIES
from pytest_codegenie.markers.probes import Probe
from pytest_codegenie.trace.model import Trace

UNCLASSIFIED = "unclassified"

_WORST_FIRST = ("failed", "not-run", "passed")
_STATUS_OF_OUTCOME = {"passed": "passed", "failed": "failed", "flaky": "failed", "xfailed": "failed"}


@dataclass(frozen=True)
class Cell:
    """The probes of one entry point in one category."""

    entry_point: str
    #: `unclassified` for an entry point that has no shape.
    category: str
    #: The worst of its probes', or `unprobed`.
    status: str
    probes: list[str]
    #: False for a probe in a category that fits none of the entry point's shapes.
    applies: bool = True


def grid(
    shapes: Mapping[str, Sequence[str]], probes: Sequence[Probe], statuses: Mapping[str, str]
) -> list[Cell]:
    """Return the cells that apply or have a probe.

    `statuses` has `passed`, `failed` or `not-run` by node ID.
    """
    by_entry_point: dict[str, list[Probe]] = defaultdict(list)
    for probe in probes:
        by_entry_point[probe.entry_point].append(probe)
    cells = []
    for name in dict.fromkeys([*shapes, *sorted(by_entry_point)]):
        if not shapes.get(name):
            nodeids = [probe.nodeid for probe in by_entry_point[name]]
            cells.append(Cell(name, UNCLASSIFIED, _worst_status(nodeids, statuses), nodeids))
            continue
        for category, fitting_shapes in CATEGORIES.items():
            nodeids = [probe.nodeid for probe in by_entry_point[name] if probe.category == category]
            applies = not set(shapes[name]).isdisjoint(fitting_shapes)
            if applies or nodeids:
                cells.append(Cell(name, category, _worst_status(nodeids, statuses), nodeids, applies))
    return cells


def grid_of(trace: Trace) -> list[Cell]:
    """Return the grid by the outcomes of an ordinary run."""
    if not (trace.probes or trace.run.entry_points):
        return []
    statuses = {test.nodeid: _STATUS_OF_OUTCOME.get(test.outcome, "not-run") for test in trace.tests}
    return grid(trace.run.entry_points, trace.probes, statuses)


def _worst_status(nodeids: list[str], statuses: Mapping[str, str]) -> str:
    seen = {statuses.get(nodeid, "not-run") for nodeid in nodeids}
    for status in _WORST_FIRST:
        if status in seen:
            return status
    return "unprobed"
