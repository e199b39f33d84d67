"""Cut a trace down to a baseline."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable

from pytest_codegenie._util.words import natural_key
from pytest_codegenie.errors import CodegenieError
from pytest_codegenie.findings import Code, Finding
from pytest_codegenie.trace.baseline.linked_tests import LinkedTests
from pytest_codegenie.trace.baseline.model import Baseline, Entry
from pytest_codegenie.trace.diff import topic_of
from pytest_codegenie.trace.gates import doubts_about_the_totals
from pytest_codegenie.trace.model import Run, Trace


def baseline_of(trace: Trace) -> Baseline:
    """Return the baseline of a trace. Refuse a run whose scope is an accident: it would gate too little."""
    baseline = Baseline(
        select=selected_globs(trace.run),
        exclude_tests=sorted(set(trace.run.exclude_tests), key=natural_key),
        blind_spots=_count_blind_spots(trace.run),
        errors=_count_errors(trace.findings),
    )
    problems = _why_unfit(trace) + doubts_about_the_totals(trace, baseline.blind_spots)
    if problems:
        message = f"This run gives no baseline: {problems[0]}."
        hint = "Use a run that finishes. Paths, -k, -m, --ignore, skips and --req-select may narrow it."
        raise CodegenieError("BASELINE_REFUSED", message, hint)

    tests = {test.nodeid: test for test in trace.tests}
    for requirement in trace.requirements:
        entry = Entry(requirement.verdict)
        if requirement.is_gap and requirement.tests:
            entry.ran = LinkedTests([tests[nodeid] for nodeid in requirement.tests]).ran()
        baseline.requirements.setdefault(requirement.source.path, {})[requirement.name_in_file] = entry
    return baseline


def selected_globs(run: Run) -> list[str]:
    """Return the globs of `--req-select`, in order."""
    globs: set[str] = set()
    for option in run.selection:
        flag, _, written = option.partition("=")
        if flag == "--req-select":
            globs.update(glob.strip() for glob in written.split(","))
    return sorted(globs, key=natural_key)


def has_conditions(run: Run) -> bool:
    """Return whether the run was narrowed by `--req-where`."""
    return any(option.startswith("--req-where=") for option in run.selection)


def stable_topic(finding: Finding) -> tuple[str, str]:
    """Return a finding's code and what it is about, in words that are the same on every machine."""
    if finding.code == Code.BAD_MARKER:
        # Its message may show an object's address.
        return finding.code, finding.source.path
    return topic_of(finding)


def _why_unfit(trace: Trace) -> list[str]:
    reasons = list(trace.run.interruptions)
    if trace.run.changed_since:
        reasons.append("a run that is narrowed to a change covers something else after each commit")
    if has_conditions(trace.run):
        reasons.append("a run with --req-where covers something else once an attribute is edited")
    outcomes = {test.outcome for test in trace.tests}
    if trace.run.only_collected or outcomes == {"not-run"}:
        reasons.append("no test ran")
    return reasons


def _count_blind_spots(run: Run) -> dict[str, int]:
    counts: Counter[str] = Counter()
    for spot in run.blind_spots:
        counts.update(spot.files)
    return dict(counts)


def _count_errors(findings: Iterable[Finding]) -> dict[str, dict[str, int]]:
    errors: dict[str, dict[str, int]] = {}
    counts = Counter(stable_topic(finding) for finding in findings if finding.severity == "error")
    for (code, subject), count in counts.items():
        errors.setdefault(code, {})[subject] = count
    return errors
