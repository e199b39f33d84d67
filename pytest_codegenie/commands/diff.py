"""`codegenie diff`: what changed between two traces."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from pytest_codegenie._util.words import first_few
from pytest_codegenie.commands.stored_traces import stale_message
from pytest_codegenie.errors import CheckFailedError, CodegenieError
from pytest_codegenie.storage.trace_file import read_latest_trace, read_trace
from pytest_codegenie.trace.diff import Diff, diff_traces, regressions


@dataclass
class DiffResult:
    """The differences. Regressions are an error, and a partial run is a warning."""

    changes: Diff
    errors: list[CodegenieError]
    warnings: list[str]


def diff(old_file: Path, new_file: Path) -> DiffResult:
    """Compare the traces in two files."""
    old = read_trace(old_file)
    new = read_latest_trace(new_file)
    result = DiffResult(diff_traces(old, new), [], [])
    for name, trace in (("old", old), ("new", new)):
        if not trace.run.complete:
            why = first_few(trace.run.partial_reasons, 1)
            result.warnings.append(f"The {name} trace is of a partial run: {why}.")
    for name in new.run.stale_traces:
        result.errors.append(CheckFailedError("TRACE_STALE", stale_message(name)))
    regressed = regressions(result.changes)
    if regressed:
        result.errors.append(CheckFailedError("REGRESSION", f"{'; '.join(regressed)}."))
    return result
