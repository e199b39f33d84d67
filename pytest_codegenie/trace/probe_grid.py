"""Entry points against the categories of probe that apply to them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from pytest_codegenie.config.probe_terms import CATEGORIES
from pytest_codegenie.markers.probes import Probe
from pytest_codegenie.trace.model import Trace

UNCLASSIFIED = "unclassified"


@dataclass(frozen=True)
class Cell:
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
    """`statuses` has `passed`, `failed` or `not-run` by node ID."""
    tests: dict[tuple[str, str], list[str]] = defaultdict(list)
    for probe in probes:
        tests[probe.entry_point, probe.category if shapes.get(probe.entry_point) else UNCLASSIFIED].append(
            probe.nodeid
        )
    cells = []
    for name in dict.fromkeys([*shapes, *sorted(probe.entry_point for probe in probes)]):
        for category in CATEGORIES if shapes.get(name) else [UNCLASSIFIED]:
            applies = category == UNCLASSIFIED or not set(shapes[name]).isdisjoint(CATEGORIES[category])
            seen = {statuses.get(nodeid, "not-run") for nodeid in tests[name, category]}
            status = next(
                (status for status in ("failed", "not-run", "passed") if status in seen), "unprobed"
            )
            if applies or seen:
                cells.append(Cell(name, category, status, tests[name, category], applies))
    return cells


def grid_of(trace: Trace) -> list[Cell]:
    """By the outcomes of an ordinary run."""
    if not (trace.probes or trace.run.entry_points):
        return []
    statuses = {"passed": "passed", "failed": "failed", "flaky": "failed", "xfailed": "failed"}
    return grid(
        trace.run.entry_points,
        trace.probes,
        {t.nodeid: statuses.get(t.outcome, "not-run") for t in trace.tests},
    )
