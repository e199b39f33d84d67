"""What became of one `<testcase>`, in the ways that different runners say it."""

from __future__ import annotations

from contextlib import suppress
from math import isfinite

from pytest_codegenie.evidence.junit.parsing import Element
from pytest_codegenie.observer.outcomes import Attempt, AttemptOutcome

FAILURES = ("failure", "error")
#: Tries that failed and were repeated. Surefire says `flaky` if a later one passed, and `rerun` if none did.
REPEATED = ("flakyFailure", "flakyError", "rerunFailure", "rerunError", "rerun")
# The values of `status`, which CTest and GoogleTest give, and of GoogleTest's `result`.
_OUTCOMES: dict[str, AttemptOutcome] = {
    **dict.fromkeys(("", "run", "pass", "passed", "success", "ok", "completed"), "passed"),
    **dict.fromkeys(("fail", "failed", "failure", "error", "broken"), "failed"),
    **dict.fromkeys(("skip", "skipped", "disabled", "suppressed", "ignored", "pending", "todo"), "skipped"),
}


def attempts_of(case: Element, label: str) -> list[Attempt]:
    """Return the tries that were repeated, and then the last."""
    attempts = [Attempt(label, "rerun", 0, message_of(each)) for each in case.named(*REPEATED)]
    outcome, message = _outcome_of(case)
    return [*attempts, Attempt(label, outcome, _seconds(case), message)]


def message_of(element: Element) -> str:
    """Return the message of a failure or skip, with its text under it."""
    message = element.get("message")
    text = element.text.strip()
    if text.startswith(message):
        return text
    return f"{message}\n{text}".strip()


def _outcome_of(case: Element) -> tuple[AttemptOutcome, str]:
    for failure in case.named(*FAILURES, "rerunFailure", "rerunError"):
        return "failed", message_of(failure)
    for skip in case.named("skipped"):
        if skip.get("type") == "pytest.xfail":
            return "xfailed", message_of(skip)
        # CTest also calls it a skip when a test could not be started.
        if case.get("status") == "notrun" and not skip.get("message").startswith("SKIP"):
            return "unfinished", message_of(skip)
        return "skipped", message_of(skip)
    for name in ("result", "status"):
        outcome = _OUTCOMES.get(case.get(name).lower(), "unfinished")
        if outcome != "passed":
            return outcome, f"its {name} is {case.get(name)}"
    return "passed", ""


def _seconds(case: Element) -> float:
    with suppress(ValueError):
        seconds = float(case.get("time"))
        if isfinite(seconds) and seconds > 0:
            return seconds
    return 0
