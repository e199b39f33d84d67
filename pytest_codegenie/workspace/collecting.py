"""Get a project's trace from a pytest of its own. Only pytest knows every link, so it collects the suite."""

from __future__ import annotations

import json
import sys
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from pytest_codegenie._util.scratch import FinishedProcess, Scratch
from pytest_codegenie._util.words import first_few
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
    """Run pytest with tracing on and no gate. Return its trace, if it wrote one, and the process."""
    file = scratch.folder / "trace.json"
    file.unlink(missing_ok=True)
    command = [sys.executable, "-m", "pytest", "-p", "codegenie", "--req-no-gate", "--color=no", *arguments]
    job = json.dumps({"trace": str(file), "select": list(select)})
    run = scratch.run([*command, f"--codegenie-job={job}"], root, env, timeout=timeout)
    # The command is kept as evidence, so it shows the options that a user would type.
    run = replace(run, command=[*run.command[:-1], *(f"--req-select={glob}" for glob in select)])
    if not file.exists():
        return None, run
    return read_trace(file), run


def collect_trace(
    scratch: Scratch, root: Path, env: Mapping[str, str], timeout: float | None = None
) -> Trace:
    """Return the requirements and the tests that link them. No test runs."""
    trace, run = run_traced(scratch, root, env, "--collect-only", "-qq", timeout=timeout)
    if trace is not None:
        return trace
    cause = run.output.strip()[-1000:]
    if run.exit_status is None:
        cause = f"it took over {timeout:g} s"
    raise CodegenieError("COLLECTION_FAILED", f"pytest could not collect the tests: {cause}")


def unreadable_specs(trace: Trace) -> list[str]:
    """Return the place and the problem of each spec that could not be read."""
    findings = [finding for finding in trace.findings if finding.code == Code.UNREADABLE_SPEC]
    return [f"{finding.source}: {finding.message}" for finding in findings]


def hidden_links(trace: Trace) -> list[str]:
    """Return the reasons why a collected trace may lack requirements or links."""
    problems = [*unreadable_specs(trace), *trace.run.interruptions]
    whole_files = set(trace.run.whole_files)
    for spot in trace.run.blind_spots:
        # Markers that tests add as they run cannot be known yet, and are not a reason to refuse.
        if not spot.files or not whole_files.issuperset(spot.files):
            problems.append(f"{spot.source}: {spot.reason}")
    return problems


def refuse_hidden_links(problems: Sequence[str]) -> None:
    """Raise an error if there is any such reason: evidence about part of the links would mislead."""
    if problems:
        message = f"Some requirements or links cannot be seen: {first_few(problems).rstrip('.')}."
        raise CodegenieError("COLLECTION_FAILED", message, "Fix that first.")
