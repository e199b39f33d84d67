"""What becomes of a probe that failed."""

from __future__ import annotations

from typing import Literal

from pytest_codegenie.config.probe_terms import FLOORS, SENSITIVE
from pytest_codegenie.markers.probes import Probe

Disposition = Literal["promoted", "gap", "escalated", "dismissed"]


def dispose(probe: Probe, reproduced: bool | None, floor: str) -> tuple[Disposition, str]:
    """With the reason. `reproduced` is None where the replay could not run."""
    if reproduced and probe.guard:
        return (
            ("dismissed", probe.dismissed) if probe.dismissed else ("gap", f"{probe.guard} keeps callers out")
        )
    if not reproduced:
        doubt = "did not reproduce" if reproduced is False else "could not be replayed"
    elif not probe.caller:
        doubt = "no caller named"
    elif probe.consequence in ("", "unknown"):
        doubt = "no consequence named"
    elif FLOORS.get(probe.consequence, 0) < FLOORS[floor]:
        doubt = f"its consequence, {probe.consequence}, is below the floor, {floor}"
    else:
        return (
            "promoted",
            f"it reproduced, {probe.caller} can reach it, and its consequence is {probe.consequence}",
        )
    if probe.consequence in SENSITIVE:
        return "escalated", f"{doubt}, and it touches {probe.consequence}"
    return "dismissed", f"{probe.dismissed}; {doubt}" if probe.dismissed else doubt
