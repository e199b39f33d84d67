"""From a test's three runs to its result."""

from __future__ import annotations

from collections.abc import Callable

from pytest_codegenie.trace.records import RedOutcome
from pytest_codegenie.workspace.observing import Observation

Judgement = tuple[RedOutcome, str]

_STUB = "Commit a stub first, so that the test can fail on behaviour."


def judge_red(seen: Observation, is_new_file: Callable[[str], bool]) -> Judgement:
    """One run without the change. `proven` here means that it was validly red."""
    if seen.outcome == "passed":
        return "passes-on-base", "it passes without the change"
    if seen.outcome == "not-run":
        is_import = "ImportError" in seen.message or "ModuleNotFoundError" in seen.message
        return "wrong-reason", f"{seen.summary}. {_STUB}" if is_import else seen.summary
    if seen.outcome != "failed":
        return "wrong-reason", f"it is {seen.outcome} without the change: {seen.summary}"
    if seen.missing_name or is_new_file(seen.missing_file):
        return "wrong-reason", f"it needs a name that does not exist yet: {seen.summary}. {_STUB}"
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
    if head.outcome != "passed":
        return "fails-on-head", head.summary if head.outcome in (
            "failed",
            "not-run",
        ) else f"it is {head.outcome}: {head.summary}"
    if is_characterization:
        if base.outcome == "passed":
            return "passes-on-base", "it passes on both sides, as a characterization must"
        return "wrong-reason", f"a characterization must pass without the change too: {base.summary}"
    result, reason = judge_red(base, is_new_file)
    if result == "proven" and reverted and (again := judge_red(reverted, is_new_file))[0] != "proven":
        return again[0], f"it was red at first, but not once the change was reverted: {again[1]}"
    return result, reason
