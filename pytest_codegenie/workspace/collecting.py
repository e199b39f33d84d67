"""The trace of a project without running a test. Only pytest knows every link, so it collects the suite."""

from __future__ import annotations

import json
import sys
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from pytest_codegenie._util.scratch import FinishedProcess, Scratch
from pytest_codegenie.errors import CodegenieError
from pytest_codegenie.findings import Code
from pytest_codegenie.storage.trace_file import read_trace
from pytest_codegenie.trace.model import Trace


def run_traced(
    scratch: Scratch,
    root: Path,
    env: Mapping[str, str],
    *arguments: str,
    select: Sequence[str] = (),
    timeout: float | None = None,
) -> tuple[Trace | None, FinishedProcess]:
    file = scratch.folder / "trace.json"
    file.unlink(missing_ok=True)
    command = [sys.executable, "-m", "pytest", "-p", "codegenie", "--req-no-gate", "--color=no", *arguments]
    job = json.dumps({"trace": str(file), "select": list(select)})
    run = scratch.run([*command, f"--codegenie-job={job}"], root, env, timeout=timeout)
    shown = [*run.command[:-1], *(f"--req-select={glob}" for glob in select)]
    return read_trace(file) if file.exists() else None, replace(run, command=shown)


def collect_trace(
    scratch: Scratch, root: Path, env: Mapping[str, str], timeout: float | None = None
) -> Trace:
    trace, run = run_traced(scratch, root, env, "--collect-only", "-qq", timeout=timeout)
    if trace is None:
        output = f"it took over {timeout:g} s" if run.exit_status is None else run.output.strip()[-1000:]
        raise CodegenieError("COLLECTION_FAILED", f"pytest could not collect the tests: {output}")
    return trace


def hidden_links(trace: Trace) -> list[str]:
    """Why a collected trace may lack requirements or links."""
    unreadable = [f"{f.source}: {f.message}" for f in trace.findings if f.code == Code.UNREADABLE_SPEC]
    # Markers that tests add as they run cannot be known now, and are no reason to refuse.
    whole = set(trace.run.whole_files)
    unsure = [
        f"{spot.source}: {spot.reason}"
        for spot in trace.run.blind_spots
        if not whole.issuperset(spot.files or [""])
    ]
    return [*unreadable, *trace.run.interruptions, *unsure]
