"""Run probes within their limits, and replay each failure."""

from __future__ import annotations

import time
from collections.abc import Sequence

from pytest_codegenie._util.progress import Progress
from pytest_codegenie.config.settings import ProbeSettings
from pytest_codegenie.evidence.probes.dispositions import choose_disposition
from pytest_codegenie.evidence.probes.results import ProbeResult
from pytest_codegenie.markers.probes import Probe
from pytest_codegenie.workspace.observing import Observation, Observer

_PYTEST_ARGUMENTS = (
    # This overrules a `-m` in `addopts` that keeps probes out of ordinary runs.
    "-m",
    "probe",
    # An expected failure is a failure. So is a thread that crashes.
    "--runxfail",
    "-W",
    "error::pytest.PytestUnhandledThreadExceptionWarning",
)


class ProbeRunner:
    """Runs probes in child processes. The budget counts from its creation."""

    def __init__(self, observer: Observer, settings: ProbeSettings, progress: Progress) -> None:
        self._observer = observer
        self._settings = settings
        self._progress = progress
        self._deadline = None
        if settings.budget:
            self._deadline = time.monotonic() + settings.budget
        self._replays: dict[str, Observation] = {}

    def run(self, probes: Sequence[Probe]) -> dict[Probe, ProbeResult]:
        """Run the probes together, replay each failure alone, and return the results."""
        # One test may be several probes.
        nodeids = list(dict.fromkeys(probe.nodeid for probe in probes))
        seen = self._observe(nodeids, "Probing")
        return {probe: self._result_of(probe, seen[probe.nodeid]) for probe in probes}

    def _observe(self, nodeids: list[str], activity: str) -> dict[str, Observation]:
        observed = self._observer.observe(
            nodeids,
            *_PYTEST_ARGUMENTS,
            limit=self._settings.timeout,
            deadline=self._deadline,
            on_progress=lambda done: self._progress(f"{activity}: {done} of {len(nodeids)}"),
        )
        return observed.tests

    def _result_of(self, probe: Probe, seen: Observation) -> ProbeResult:
        why_not_run = self._why_not_run(seen)
        if why_not_run:
            return ProbeResult.not_run(probe, why_not_run)
        if seen.outcome == "passed":
            return ProbeResult.observed(probe, "passed", "every check held")
        result = ProbeResult.observed(probe, "failed", seen.summary)
        result.reproduced = self._reproduces(probe.nodeid)
        result.disposition, result.reason = choose_disposition(probe, result.reproduced, self._settings.floor)
        return result

    def _reproduces(self, nodeid: str) -> bool | None:
        """Return whether a test fails again in a fresh process, or None if it could not run there."""
        if nodeid not in self._replays:
            self._replays.update(self._observe([nodeid], f"Replaying {nodeid}"))
        replay = self._replays[nodeid]
        if self._why_not_run(replay):
            return None
        return replay.outcome == "failed"

    def _why_not_run(self, seen: Observation) -> str | None:
        """Return why a probe's body did not push the system, or None if it did."""
        if seen.outcome == "passed":
            return None
        if seen.outcome == "not-run":
            if seen.kind == "timeout":
                return f"the budget of {self._settings.budget:g} s ran out"
            return seen.summary
        if seen.missing_async_plugin:
            return "it is async, and no plugin runs it"
        if seen.outcome != "failed":
            return f"it was {seen.outcome}: {seen.summary}"
        if seen.phase != "call":
            return f"its fixture failed in {seen.phase}: {seen.summary}"
        return None
