"""What a trace has gained and lost against a baseline."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace
from fnmatch import fnmatchcase

from pytest_codegenie._util.words import first_few
from pytest_codegenie.errors import UsageError
from pytest_codegenie.findings import Finding, Source
from pytest_codegenie.specs.model import Catalog
from pytest_codegenie.specs.wording import identity_of, pair_up
from pytest_codegenie.trace.baseline.linked_tests import LinkedTests, describe_idle
from pytest_codegenie.trace.baseline.model import Baseline, Entry
from pytest_codegenie.trace.baseline.recording import has_conditions, selected_globs, stable_topic
from pytest_codegenie.trace.diff import Diff, diff_traces, note_removal, note_verdict, verdict_change
from pytest_codegenie.trace.facts import Facts
from pytest_codegenie.trace.model import Trace, TracedRequirement, TracedTest, summarise
from pytest_codegenie.trace.narrowing import narrow
from pytest_codegenie.trace.selection import select


def diff_since(old: Trace | Baseline, new: Trace) -> Diff:
    """Compare a trace with an earlier one, or with a baseline."""
    if isinstance(old, Baseline):
        return _diff_baseline(old, new)
    return diff_traces(old, new)


def _diff_baseline(baseline: Baseline, trace: Trace) -> Diff:
    """Compare a trace with a baseline. That has no text, so nothing counts as reworded."""
    old = _as_requirements(baseline)
    new, findings = _within_selection(baseline.select, trace)
    result = Diff(summarise(old), summarise(new), new_errors=_new_errors(baseline, findings))
    result.narrowed_by = _narrowing_settings(baseline, trace)

    tests = {test.nodeid: test for test in trace.tests}
    pairs = pair_up([identity_of(r) for r in old], [identity_of(r) for r in new])
    for position, now in enumerate(new):
        if position not in pairs:
            result.added.append(verdict_change(None, now))
            note_verdict(result, None, now)
            continue
        before = old[pairs[position]]
        note_verdict(result, before.verdict, now)
        entry = baseline.requirements[before.source.path][before.id]
        shortfall = _lost_tests(entry, [tests[nodeid] for nodeid in now.tests])
        if shortfall:
            result.less_covered.append(replace(verdict_change(before.verdict, now), detail=shortfall))

    if _has_selection(baseline, trace):
        kept = set(pairs.values())
        for position, before in enumerate(old):
            if position not in kept:
                note_removal(result, before)
    else:
        result.narrowed_by += trace.run.selection
    return result


def _as_requirements(baseline: Baseline) -> list[TracedRequirement]:
    """Return the baseline's requirements, which have no words."""
    specs_with: Counter[str] = Counter()
    for entries in baseline.requirements.values():
        specs_with.update(entries.keys())
    requirements = []
    for path, entries in baseline.requirements.items():
        for name, entry in entries.items():
            key = name
            if specs_with[name] > 1:
                key = f"{path}:{name}"
            requirements.append(TracedRequirement(name, "", "", Source(path, 1), key, verdict=entry.verdict))
    return requirements


def _within_selection(globs: list[str], trace: Trace) -> tuple[list[TracedRequirement], list[Finding]]:
    """Return the requirements and findings that a run with these globs would have. The rest has no past."""
    if not globs:
        return trace.requirements, trace.findings
    try:
        selection = select(Catalog(requirements=list(trace.requirements)), globs)
    except UsageError:
        # What a glob named is gone, which the comparison is about to say.
        return trace.requirements, trace.findings
    facts = Facts(trace.run, requirements=trace.requirements, tests=trace.tests, findings=trace.findings)
    selected = [r for r in trace.requirements if r.key in selection.requirements]
    return selected, list(narrow(facts, selection).findings)


def _has_selection(baseline: Baseline, trace: Trace) -> bool:
    """Return whether the trace holds every requirement that the baseline's run would hold today."""
    if not trace.is_narrowed or len(trace.requirements) == trace.run.catalog_size:
        return True
    if trace.run.changed_since or has_conditions(trace.run) or not baseline.select:
        return False
    globs = selected_globs(trace.run)
    return all(_is_within(old, globs) for old in baseline.select)


def _is_within(glob: str, others: list[str]) -> bool:
    """Return whether one of the other globs surely names all that this one does."""
    return any(other == glob or ("?" not in other and fnmatchcase(glob, other)) for other in others)


def _narrowing_settings(baseline: Baseline, trace: Trace) -> list[str]:
    """Return what keeps tests out of the trace without a verdict showing it."""
    settings = []
    excluded = [entry for entry in trace.run.exclude_tests if entry not in baseline.exclude_tests]
    if excluded:
        settings.append(f"exclude_tests, which now has {first_few(excluded)}")
    if trace.run.only_collected:
        settings.append("an option that runs no test")
    return settings


def _lost_tests(entry: Entry, tests: list[TracedTest]) -> str | None:
    """Return how the tests of an old gap cover less than they did, or None if they do not."""
    if entry.ran is None:
        return None
    if entry.verdict == "skipped" and tests and all(test.outcome == "not-run" for test in tests):
        return describe_idle(tests[0])
    return LinkedTests(tests).shortfall(entry.ran)


def _new_errors(baseline: Baseline, findings: list[Finding]) -> list[Finding]:
    """Return the errors of each topic beyond the number that the baseline has."""
    seen: Counter[tuple[str, str]] = Counter()
    added = []
    for finding in findings:
        if finding.severity == "error":
            code, subject = stable_topic(finding)
            seen[code, subject] += 1
            if seen[code, subject] > baseline.errors.get(code, {}).get(subject, 0):
                added.append(finding)
    return added
