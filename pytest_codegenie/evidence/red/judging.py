"""Judge a test by its three runs: without the change, with it, and with it reverted."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from pytest_codegenie.trace.evidence_records import RedOutcome
from pytest_codegenie.workspace.observing import Observation

#: A result, and the reason for it.
Judgement = tuple[RedOutcome, str]
#: Where the functions that the base lacks are there, and empty.
Stubbing = Literal["none", "everywhere", "outside-fixtures"]

_WITH_STUBS = "with the new functions empty"


@dataclass
class BaseRun:
    """One run of a test without the change."""

    seen: Observation
    stubbing: Stubbing
    called_a_stub: bool
    #: It looked for a file that the change adds.
    needs_new_file: bool
    stubs_allowed: bool

    @property
    def is_red_by_a_stub(self) -> bool:
        """Whether it crashed on a function that was not written yet: one of our stubs, or a committed one."""
        has_crashed = self.seen.outcome == "failed" and self.seen.kind == "crash"
        return has_crashed and (self.called_a_stub or self.seen.message.startswith("NotImplementedError"))


def judge_red(run: BaseRun) -> Judgement:
    """Judge one run without the change. `proven` here means that the test was red for a valid reason."""
    seen = run.seen
    if seen.outcome == "passed":
        if run.stubbing != "none":
            return "passes-on-base", f"it passes {_WITH_STUBS}"
        return "passes-on-base", "it passes without the change"
    if seen.outcome == "not-run":
        if seen.missing_name:
            return "wrong-reason", f"{seen.summary}. {_missing_name_hint(run)}"
        return "wrong-reason", seen.summary
    if seen.outcome != "failed":
        return "wrong-reason", f"it is {seen.outcome} without the change: {seen.summary}"
    # An empty function returns None and sets no attribute, so the test's own code may raise.
    if run.called_a_stub and seen.phase == "call" and seen.kind != "timeout":
        return _proven(run)
    if seen.missing_name or run.needs_new_file:
        reason = f"it needs a name that does not exist yet: {seen.summary}"
        return "wrong-reason", f"{reason}. {_missing_name_hint(run)}"
    if seen.phase != "call":
        return "wrong-reason", f"its fixture fails in {seen.phase}: {seen.summary}"
    if seen.kind == "assertion" or (seen.kind == "crash" and seen.in_production):
        return _proven(run)
    if seen.kind == "timeout" or not seen.place:
        return "wrong-reason", seen.summary
    return "wrong-reason", f"the test's own code raises, before any assertion fails: {seen.summary}"


def judge(base: BaseRun, head: Observation, reverted: BaseRun | None, is_characterization: bool) -> Judgement:
    """Judge all the runs of one test. Only a test that went from red to green has a run on revert."""
    if head.outcome in ("failed", "not-run"):
        return "fails-on-head", head.summary
    if head.outcome != "passed":
        return "fails-on-head", f"it is {head.outcome}: {head.summary}"
    if is_characterization:
        return judge_characterization(base)
    result, reason = judge_red(base)
    if result == "proven" and reverted:
        second_result, second_reason = judge_red(reverted)
        if second_result != "proven":
            return (
                second_result,
                f"it was red at first, but not once the change was reverted: {second_reason}",
            )
    return result, reason


def judge_characterization(base: BaseRun) -> Judgement:
    """Judge the run without the change of a test that is marked as a characterization."""
    if base.seen.outcome == "passed":
        return "passes-on-base", "it passes on both sides, as a characterization must"
    reason = f"a characterization must pass without the change too: {base.seen.summary}"
    return (
        "wrong-reason",
        f"{reason}. If it tests the change, remove `characterization=True` from its marker.",
    )


def holds(result: RedOutcome, is_characterization: bool) -> bool:
    """Return whether this is the result that such a test must have."""
    if is_characterization:
        return result == "passes-on-base"
    return result == "proven"


def without_a_check(base: BaseRun, why_unchecked: str) -> Judgement:
    """Return the judgement of a test that only a stub made red, and that checks nothing."""
    reason = f"only a stub made it red: {base.seen.summary}. It is not checked: {why_unchecked}."
    return "wrong-reason", f"{reason} Assert on what the code does."


def _proven(run: BaseRun) -> Judgement:
    if run.stubbing != "none":
        return "proven", f"{_WITH_STUBS}: {run.seen.summary}"
    return "proven", run.seen.summary


def _missing_name_hint(run: BaseRun) -> str:
    if run.stubs_allowed:
        return "Define it in the working tree, if only with an empty body, or else commit a stub."
    return "Commit a stub first, or use --stub-new, so that the test can fail on behaviour."
