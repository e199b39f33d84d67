"""What `codegenie probes` does: run the probes within their limits, and replay each failure."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from typing import Any, Literal

from pytest_codegenie._util.hashing import content_hash_bytes
from pytest_codegenie._util.scratch import Scratch
from pytest_codegenie._util.words import did_you_mean
from pytest_codegenie.config import Project
from pytest_codegenie.config.probe_terms import CATEGORIES
from pytest_codegenie.config.settings import ProbeSettings
from pytest_codegenie.errors import UnreadableError, UsageError
from pytest_codegenie.evidence.probes.dispositions import Disposition, dispose
from pytest_codegenie.findings import Code
from pytest_codegenie.markers.probes import Probe
from pytest_codegenie.markers.static.locate import written_markers
from pytest_codegenie.markers.static.modules import parse_file
from pytest_codegenie.observer.layout import Layout
from pytest_codegenie.trace.model import Trace
from pytest_codegenie.trace.probe_grid import Cell, grid
from pytest_codegenie.workspace.collecting import collect_trace
from pytest_codegenie.workspace.observing import Observation, Observer

_COLLECTION_SECONDS = 300
# `-m` overrules one in `addopts` that keeps probes out of ordinary runs. An expected failure is a failure.
# So is a thread that crashes.
_ARGUMENTS = ("-m", "probe", "--runxfail", "-W", "error::pytest.PytestUnhandledThreadExceptionWarning")


@dataclass
class Row:
    nodeid: str
    entry_point: str
    category: str
    status: Literal["passed", "failed", "not-run"]
    observation: str | None = None
    evidence_id: str | None = None
    disposition: Disposition | None = None
    #: For its disposition, or why it did not run.
    reason: str | None = None
    reproduced: bool | None = None
    caller: str | None = None
    consequence: str | None = None
    guard: str | None = None


@dataclass
class Report:
    rows: list[Row]
    grid: list[Cell]
    #: Files that could not be collected, and so may hide probes.
    unseen: list[str]


def probe(
    project: Project,
    settings: ProbeSettings,
    select: Sequence[str],
    only_plan: bool,
    progress: Callable[[str], None],
) -> Report:
    if not (only_plan or settings.timeout or settings.budget):
        hint = (
            "Give --timeout SECONDS per probe or --budget SECONDS in all, "
            "or set either under probes in the configuration."
        )
        raise UsageError("The run has neither a timeout nor a budget.", hint)
    with Scratch() as scratch:
        progress("Collecting the probes")
        trace = collect_trace(scratch, project.root, {}, timeout=_COLLECTION_SECONDS)
        if bad := [f"{f.source}: {f.message}" for f in trace.findings if f.code == Code.BAD_PROBE]:
            raise UsageError(" ".join(bad[:5]))
        hidden = dict(_uncollected(trace, project))
        probes = sorted([*trace.probes, *hidden], key=lambda probe: (probe.source.path, probe.source.line))
        names = _selected([*settings.entry_points, *(probe.entry_point for probe in probes)], select)
        probes = [probe for probe in probes if probe.entry_point in names]
        runner = _Runner(
            Observer(scratch, project.root.resolve(), project.root.resolve(), Layout([])), settings, progress
        )
        seen = runner.run([] if only_plan else [probe.nodeid for probe in probes if probe not in hidden])
        rows = [
            runner.row(probe, seen[probe.nodeid])
            if probe.nodeid in seen
            else _row(probe, "not-run", reason=hidden.get(probe, "--plan runs nothing"))
            for probe in probes
        ]
    shapes = {name: listed for name, listed in settings.entry_points.items() if name in names}
    return Report(
        rows, grid(shapes, probes, {row.nodeid: row.status for row in rows}), trace.run.interruptions
    )


class _Runner:
    def __init__(self, observer: Observer, settings: ProbeSettings, progress: Callable[[str], None]) -> None:
        self._observer = observer
        self._settings = settings
        self._progress = progress
        self._deadline = time.monotonic() + settings.budget if settings.budget else None
        self._replays: dict[str, Observation] = {}

    def run(self, tests: list[str], doing: str = "Probing") -> dict[str, Observation]:
        return self._observer.observe(
            list(dict.fromkeys(tests)),
            *_ARGUMENTS,
            limit=self._settings.timeout,
            deadline=self._deadline,
            on_progress=lambda done: self._progress(f"{doing}: {done} of {len(tests)}"),
        ).tests

    def row(self, probe: Probe, seen: Observation) -> Row:
        if reason := self._why_not_run(seen):
            return _row(probe, "not-run", reason=reason)
        observation = seen.summary if seen.outcome == "failed" else "every check held"
        evidence = content_hash_bytes(ascii((probe, observation)).encode()).partition(":")[2][:12]
        row = _row(probe, "passed", observation=observation, evidence_id=f"EV-{evidence}")
        if seen.outcome == "passed":
            return row
        if probe.nodeid not in self._replays:
            self._replays |= self.run([probe.nodeid], f"Replaying {probe.nodeid}")
        replay = self._replays[probe.nodeid]
        reproduced = None if self._why_not_run(replay) else replay.outcome == "failed"
        disposition, reason = dispose(probe, reproduced, self._settings.floor)
        return replace(row, status="failed", disposition=disposition, reason=reason, reproduced=reproduced)

    def _why_not_run(self, seen: Observation) -> str | None:
        if seen.outcome == "not-run":
            return (
                f"the budget of {self._settings.budget:g} s ran out"
                if seen.kind == "timeout"
                else seen.summary
            )
        if "async def functions are not natively supported" in seen.message:
            return "it is async, and no plugin runs it"
        if seen.outcome == "failed":
            return None if seen.phase == "call" else f"its fixture failed in {seen.phase}: {seen.summary}"
        return None if seen.outcome == "passed" else f"it was {seen.outcome}: {seen.summary}"


def _row(probe: Probe, status: Literal["passed", "not-run"], **more: str) -> Row:
    named: dict[str, Any] = {key: getattr(probe, key) or None for key in ("caller", "consequence", "guard")}
    named |= more
    return Row(probe.nodeid, probe.entry_point, probe.category, status, **named)


def _selected(names: list[str], globs: Sequence[str]) -> set[str]:
    chosen = set() if globs else set(names)
    for glob in globs:
        if not (found := {name for name in names if name == glob or fnmatchcase(name, glob)}):
            raise UsageError(f"No entry point matches {glob!r}.", did_you_mean(glob, names))
        chosen |= found
    return chosen


def _uncollected(trace: Trace, project: Project) -> Iterator[tuple[Probe, str]]:
    """Probes that only the source shows, as in a module that skips itself. Each with the reason."""
    unseen = [test for test in trace.tests if not test.collected]
    for path in dict.fromkeys(test.source.path for test in unseen):
        try:
            markers = list(written_markers(parse_file(project.root / path), frozenset({"probe"})))
        except UnreadableError:
            continue
        for test in (test for test in unseen if test.source.path == path):
            for marker in markers:
                if marker.span is None or marker.span[0] <= test.source.line <= marker.span[1]:
                    category = next((text for text in marker.ids if text in CATEGORIES), "(computed)")
                    entry_point = next((text for text in marker.ids if text != category), "(computed)")
                    yield Probe(test.nodeid, test.source, entry_point, category), test.message
