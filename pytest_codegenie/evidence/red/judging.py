"""Judge a test by its three runs: without the change, with it, and with it reverted."""

from __future__ import annotations

from collections.abc import Callable

from pytest_codegenie.trace.evidence_records import RedOutcome
from pytest_codegenie.workspace.observing import Observation

#: A result, and the reason for it.
Judgement = tuple[RedOutcome, str]

_STUB_HINT = "Commit a stub first, so that the test can fail on behaviour."


def judge_red(seen: Observation, is_new_file: Callable[[str], bool]) -> Judgement:
    """Judge one run without the change. `proven` here means that the test was red for a valid reason."""
    if seen.outcome == "passed":
        return "passes-on-base", "it passes without the change"
    if seen.outcome == "not-run":
        if seen.missing_name:
            return "wrong-reason", f"{seen.summary}. {_STUB_HINT}"
        return "wrong-reason", seen.summary
    if seen.outcome != "failed":
        return "wrong-reason", f"it is {seen.outcome} without the change: {seen.summary}"
    if seen.missing_name or is_new_file(seen.missing_file):
        return "wrong-reason", f"it needs a name that does not exist yet: {seen.summary}. {_STUB_HINT}"
    if seen.phase != "call":
        return "wrong-reason", f"its fixture fails in {seen.phase}: {seen.summary}"
    if seen.kind == "assertion" or (seen.kind == "crash" and seen.in_production):
        return "proven", seen.summary
    if seen.kind == "timeout" or not seen.place:
        return "wrong-reason", seen.summary
    return "wrong-reason", f"the test's own code raises, before any assertion fails: {seen.summary}"


def judge(
    base: Observation,
    head: Observation,
    reverted: Observation | None,
    is_characterization: bool,
    is_new_file: Callable[[str], bool],
) -> Judgement:
    """Judge all the runs of one test. Only a test that went from red to green has a run on revert."""
    if head.outcome in ("failed", "not-run"):
        return "fails-on-head", head.summary
    if head.outcome != "passed":
        return "fails-on-head", f"it is {head.outcome}: {head.summary}"
    if is_characterization:
        if base.outcome == "passed":
            return "passes-on-base", "it passes on both sides, as a characterization must"
        return "wrong-reason", f"a characterization must pass without the change too: {base.summary}"
    result, reason = judge_red(base, is_new_file)
    if result == "proven" and reverted:
        second_result, second_reason = judge_red(reverted, is_new_file)
        if second_result != "proven":
            return (
                second_result,
                f"it was red at first, but not once the change was reverted: {second_reason}",
            )
    return result, reason


def holds(result: RedOutcome, is_characterization: bool) -> bool:
    """Return whether this is the result that such a test must have."""
    if is_characterization:
        return result == "passes-on-base"
    return result == "proven"
