"""The requirements that are not verified: by the last results, or by a run."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from dataclasses import dataclass

from pytest_codegenie import extensions
from pytest_codegenie._util import cache
from pytest_codegenie._util.scratch import Scratch
from pytest_codegenie.commands.last_result import LastResult, last_results
from pytest_codegenie.config import Project
from pytest_codegenie.errors import CodegenieError
from pytest_codegenie.findings import Finding, Source
from pytest_codegenie.specs.loading import load_catalog
from pytest_codegenie.storage.trace_file import read_trace
from pytest_codegenie.trace.checked import why_unchecked
from pytest_codegenie.trace.gates import doubts_about_the_totals
from pytest_codegenie.trace.model import NOT_COUNTED, Trace, TracedRequirement
from pytest_codegenie.workspace.collecting import collect_trace
from pytest_codegenie.workspace.observing import error_line


@dataclass
class Gap:
    """A requirement that is not known to be verified and checked."""

    key: str
    title: str
    source: Source
    #: A verdict, `not checked`, or `unknown` where no result is current.
    state: str
    reasons: list[str]


@dataclass
class GapsResult:
    """The gaps among the requirements that count."""

    total: int
    gaps: list[Gap]
    errors: list[Finding]
    #: Why the total or the verdicts may be wrong.
    doubts: list[str]


def gaps(project: Project, timeout: float | None = None) -> GapsResult:
    """Return the gaps by today's links and the last results. It collects the tests, and runs none."""
    with Scratch() as scratch:
        trace = collect_trace(scratch, project.root, {}, timeout)
    catalog = load_catalog(project, extensions.spec_readers(), (), None, cache.default_folder(project.root))
    results = last_results(project, catalog)
    found = []
    for requirement in trace.requirements:
        if requirement.is_gap:
            state, reasons = _last_state(requirement, results.get(requirement.key))
            if state:
                found.append(Gap(requirement.key, requirement.title, requirement.source, state, reasons))
    return _result(trace, found)


def run_tests(project: Project, globs: Sequence[str] = (), timeout: float | None = None) -> GapsResult:
    """Run the tests of these requirements, or all, and return the gaps. `show` then has the results too."""
    with Scratch() as scratch:
        file = scratch.folder / "trace.json"
        options = ["--req-no-gate", "--req-require=checked", f"--req-report=json:{file}", "--color=no"]
        options += [f"--req-select={glob}" for glob in globs]
        command = [sys.executable, "-m", "pytest", "-p", "codegenie", *options]
        run = scratch.run(command, project.root, timeout=timeout)
        if run.exit_status is None:
            raise CodegenieError("TIMEOUT", f"The tests did not finish within {timeout:g} s.", "Run fewer.")
        if not file.exists():
            raise CodegenieError("RUN_FAILED", f"pytest gave no result: {error_line(run)}")
        trace = read_trace(file)
    found = []
    for each in trace.requirements:
        if each.is_gap:
            found.append(Gap(each.key, each.title, each.source, each.verdict, each.reasons))
        elif each.verdict not in NOT_COUNTED and not (each.checked or each.waivers or each.verified_by):
            reasons = why_unchecked(each, trace.tests_by_nodeid)
            found.append(Gap(each.key, each.title, each.source, "not checked", reasons))
    return _result(trace, found)


def _last_state(collected: TracedRequirement, last: LastResult | None) -> tuple[str, list[str]]:
    """Return the state of a requirement whose tests have not run now. It is empty if that is no gap."""
    if collected.verdict != "incomplete":
        return collected.verdict, collected.reasons
    if last is None:
        return "unknown", ["its tests have not been run"]
    if not last.current:
        return "unknown", [f"it was {last.verdict}, and that is out of date", *last.outdated]
    if last.verdict != "verified":
        return last.verdict, last.reasons
    lapsed = [each.outdated for each in collected.attestations if each.outdated and not each.superseded]
    if lapsed:
        return "unknown", [f"an attestation is out of date: {lapsed[0]}"]
    if last.checked or collected.waivers:
        return "", []
    if last.checked is None:
        return "unknown", ["it was verified by a run that did not measure checks"]
    return "not checked", ["none of its passing tests ran a check that can fail"]


def _result(trace: Trace, found: list[Gap]) -> GapsResult:
    errors = [finding for finding in trace.findings if finding.severity == "error"]
    doubts = [*doubts_about_the_totals(trace, {}), *trace.run.interruptions]
    return GapsResult(trace.summary.total, found, errors, doubts)
