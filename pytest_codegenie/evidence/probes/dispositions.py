"""Decide what becomes of a probe that failed."""

from __future__ import annotations

from typing import Literal

from pytest_codegenie.config.probe_terms import FLOORS, SENSITIVE
from pytest_codegenie.markers.probes import Probe

Disposition = Literal["promoted", "gap", "escalated", "dismissed"]


def choose_disposition(probe: Probe, reproduced: bool | None, floor: str) -> tuple[Disposition, str]:
    """Return a failed probe's disposition, with the reason. `reproduced` is None if no replay could run."""
    if reproduced and probe.guard:
        if probe.dismissed:
            return "dismissed", probe.dismissed
        return "gap", f"{probe.guard} keeps callers out"
    doubt = _why_not_promoted(probe, reproduced, floor)
    if doubt is None:
        reason = f"it reproduced, {probe.caller} can reach it, and its consequence is {probe.consequence}"
        return "promoted", reason
    if probe.consequence in SENSITIVE:
        return "escalated", f"{doubt}, and it touches {probe.consequence}"
    if probe.dismissed:
        return "dismissed", f"{probe.dismissed}; {doubt}"
    return "dismissed", doubt


def _why_not_promoted(probe: Probe, reproduced: bool | None, floor: str) -> str | None:
    if reproduced is None:
        return "could not be replayed"
    if not reproduced:
        return "did not reproduce"
    if not probe.caller:
        return "no caller named"
    if probe.consequence in ("", "unknown"):
        return "no consequence named"
    if FLOORS.get(probe.consequence, 0) < FLOORS[floor]:
        return f"its consequence, {probe.consequence}, is below the floor, {floor}"
    return None
