"""The gate of `--req-strict`."""

from __future__ import annotations

from pytest_codegenie._util.words import first_few, plural
from pytest_codegenie.findings import Code
from pytest_codegenie.trace.gates import Gate
from pytest_codegenie.trace.model import Trace


class StrictGate(Gate):
    """Every counted requirement is verified, and there is no error finding."""

    name = "strict"

    def shortfalls(self, trace: Trace) -> list[str]:
        """Return the gaps and the errors."""
        shortfalls = []
        gaps = [requirement.key for requirement in trace.requirements if requirement.is_gap]
        if gaps:
            shortfalls.append(f"{len(gaps)} of {trace.summary.total} not verified ({first_few(gaps)})")
        # An unreadable spec fails every gate, and is named already.
        errors = [f for f in trace.findings if f.severity == "error" and f.code != Code.UNREADABLE_SPEC]
        if errors:
            codes = ", ".join(sorted({finding.code for finding in errors}))
            shortfalls.append(f"{plural(len(errors), 'error finding')} ({codes})")
        return shortfalls
