"""What a run was and what its gates said, in words, the same in the page, the workbook and the summary."""

from __future__ import annotations

from pytest_codegenie._util.words import plural
from pytest_codegenie.trace.model import Run, RunPart, Trace, TracedTest


def gates_in_short(trace: Trace) -> str:
    """Return what came of the gates, such as "1 of 3 gates failed"."""
    failed = sum(not gate.passed for gate in trace.gates)
    if not trace.gates:
        return "No gate was set"
    if len(trace.gates) == 1:
        return "The gate failed" if failed else "The gate passed"
    if failed:
        return f"{failed} of {plural(len(trace.gates), 'gate')} failed"
    return f"All {len(trace.gates)} gates passed"


def failing_without_a_link(trace: Trace) -> tuple[list[TracedTest], list[TracedTest]]:
    """Return the failed tests that no verdict shows, and the failed probes."""
    probes = {probe.nodeid for probe in trace.probes}
    failed = [test for test in trace.tests if test.outcome == "failed"]
    if not failed:
        return [], []
    linked = {nodeid for requirement in trace.requirements for nodeid in requirement.tests}
    unlinked = [test for test in failed if test.nodeid not in linked and test.nodeid not in probes]
    return unlinked, [test for test in failed if test.nodeid in probes]


def readable_time(started: str) -> str:
    """Return an ISO time as "2027-01-15 08:00:00 UTC"."""
    return started.replace("T", " ").replace("Z", " UTC")


def describe_part(part: RunPart) -> str:
    """Return when one run began, and its versions and platform."""
    environment = ", ".join(f"{name} {value}" for name, value in part.environment.items())
    return "; ".join(filter(None, [readable_time(part.started), environment]))


def describe_commit(run: Run) -> str:
    """Return the commit, and whether the project differed from it. It is empty without one."""
    if run.commit and run.dirty:
        return f"{run.commit}, with uncommitted changes"
    return run.commit or ""


def run_facts(run: Run) -> list[tuple[str, str]]:
    """Return a label and a value for each thing that is known of the run."""
    facts = [("Project", run.project), ("Commit", describe_commit(run))]
    facts += [(f"Run {part.label}".strip(), describe_part(part)) for part in run.all_parts]
    if not run.all_parts:
        facts.append(("Runs", ", ".join(run.labels)))
    if run.allow_skips:
        facts.append(("Skips", "allowed beside a pass"))
    facts.append(("Left out of the suite", ", ".join(run.exclude_tests)))
    return [(label, value) for label, value in facts if value]
