"""`codegenie diff`: what changed between two traces, or since a baseline."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from pytest_codegenie._util.words import first_few
from pytest_codegenie.commands.stored_traces import stale_message
from pytest_codegenie.errors import CheckFailedError, CodegenieError, UsageError
from pytest_codegenie.storage.baseline_file import is_baseline_file, read_trace_or_baseline
from pytest_codegenie.storage.trace_file import read_latest_trace
from pytest_codegenie.trace.baseline.comparing import diff_since
from pytest_codegenie.trace.diff import Diff, regressions
from pytest_codegenie.trace.model import Trace


@dataclass
class DiffResult:
    """The differences. Regressions are an error, and a partial run is a warning."""

    changes: Diff
    errors: list[CodegenieError]
    warnings: list[str]


def diff(old_file: Path, new_file: Path) -> DiffResult:
    """Compare the trace in one file with the trace or baseline in an older one."""
    old = read_trace_or_baseline(old_file)
    if is_baseline_file(new_file):
        hint = "Give a trace as NEW. `git diff` shows what differs between two baselines."
        raise UsageError(f"{new_file} is a baseline, which can only be OLD.", hint)
    new = read_latest_trace(new_file)
    result = DiffResult(diff_since(old, new), [], [])
    for name, trace in (("old", old), ("new", new)):
        if isinstance(trace, Trace) and not trace.run.complete:
            why = first_few(trace.run.partial_reasons, 1)
            result.warnings.append(f"The {name} trace is of a partial run: {why}.")
    for name in new.run.stale_traces:
        result.errors.append(CheckFailedError("TRACE_STALE", stale_message(name)))
    regressed = regressions(result.changes)
    if regressed:
        result.errors.append(CheckFailedError("REGRESSION", f"{'; '.join(regressed)}."))
    return result
