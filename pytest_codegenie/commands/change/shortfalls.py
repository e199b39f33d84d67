"""What falls short after a change: the touched requirements that lack evidence, and the regressions."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace

from pytest_codegenie._util.words import first_few
from pytest_codegenie.commands.change.comparing import Comparison
from pytest_codegenie.commands.change.result import ChangeResult
from pytest_codegenie.config.settings import Rule
from pytest_codegenie.findings import Code
from pytest_codegenie.storage.locations import LOCK_FILE
from pytest_codegenie.trace.checked import why_unchecked
from pytest_codegenie.trace.diff import diff_traces
from pytest_codegenie.trace.gates.require import RequireGate
from pytest_codegenie.trace.gates.rule import RuleGate
from pytest_codegenie.trace.model import NOT_COUNTED, Trace, TracedRequirement, TracedTest, summarise

# The concessions name these, with or without a lock.
_OF_THE_LOCK = (Code.TEST_WEAKENED, Code.DROPPED_REQUIREMENT)
_PLACE = re.compile(r"^.*?:\d+")


def new_faults(before: Trace, now: Trace) -> Iterator[str]:
    """Yield the error findings, and the files that cannot be collected, that the base does not have."""
    for finding in diff_traces(before, now).new_errors:
        if finding.code not in _OF_THE_LOCK:
            yield f"{finding.source}: {finding.code}: {finding.message}"
    # What follows the place may name the folder that pytest ran in.
    known = {text.partition(": ")[0] for text in before.run.interruptions}
    for text in now.run.interruptions:
        if text.partition(": ")[0] not in known:
            yield f"{text.rstrip('.')}."


class Judge:
    """Adds to a result what the run of the affected requirements shows."""

    def __init__(self, comparison: Comparison, run: Trace, result: ChangeResult) -> None:
        self._comparison = comparison
        self._run = run
        self._met = _met_keys(run)
        self._result = result
        self._config = comparison.now.project.config

    def add_all(self) -> None:
        """Judge the touched requirements by themselves, and compare any other doubt with the base."""
        met = []
        in_doubt = []
        for requirement in self._run.requirements:
            if requirement.verdict in NOT_COUNTED:
                continue
            how = self._comparison.touched.get(requirement.key)
            if how and requirement.key not in self._met:
                self._add_unmet(requirement, how)
                continue
            if how:
                met.append(requirement)
            if requirement.key in self._comparison.old and self._may_have_regressed(requirement):
                in_doubt.append(requirement)
        self._add_regressions(in_doubt)
        self._add_higher_demands(met)
        unlocked = [
            r.key for r in met if self._comparison.new[r.key].requirement.lock in ("missing", "changed")
        ]
        if unlocked:
            note = f"Not in {LOCK_FILE} as written: {first_few(unlocked)}. Review, then run `codegenie lock`."
            self._result.notes.append(note)

    def _add_unmet(self, requirement: TracedRequirement, how: str) -> None:
        start = f"{requirement.key} {how}, and is {self._state_of(requirement)}."
        if requirement.verdict == "suspect":
            self._result.concessions.append(f"{start} A person must attest it anew.")
        elif requirement.verdict != "untested":
            self._result.problems.append(f"{start} {_advice(requirement)}")
        elif "test" not in requirement.methods:
            self._result.concessions.append(f"{start} A person must attest it.")
        elif self._config.expect:
            self._result.concessions.append(f"{start} Add a test, unless another runner has one.")
        else:
            self._result.problems.append(f'{start} Add a test marked @pytest.mark.req("{requirement.key}").')

    def _state_of(self, requirement: TracedRequirement) -> str:
        """Return the verdict with its first reason, such as "untested: no test links it"."""
        state: str = requirement.verdict
        reasons = requirement.reasons
        if state == "verified":
            state = "not checked"
            reasons = why_unchecked(requirement, self._run.tests_by_nodeid)
            if not requirement.tests:
                reasons = ["one of its children is not"]
        return ": ".join([state, *reasons[:1]]).rstrip(".")

    def _tests_of(self, requirement: TracedRequirement) -> list[TracedTest]:
        return [self._run.tests_by_nodeid[nodeid] for nodeid in requirement.tests]

    def _may_have_regressed(self, requirement: TracedRequirement) -> bool:
        """Return whether it can have been better at the base. Only then are its tests run there."""
        if requirement.verdict == "untested":
            return self._comparison.old[requirement.key].requirement.verdict != "untested"
        return requirement.key not in self._met or not all(map(_passed_a_check, self._tests_of(requirement)))

    def _add_regressions(self, requirements: list[TracedRequirement]) -> None:
        if not requirements:
            return
        old_keys = {each.key: self._comparison.old[each.key].requirement.key for each in requirements}
        base = self._comparison.before.run(old_keys.values())
        at_base = {each.key: each for each in base.requirements}
        broken_before = []
        for requirement in requirements:
            regression = self._regression(requirement, at_base[old_keys[requirement.key]], base)
            unlike = [test.nodeid for test in self._tests_of(requirement) if _fails_otherwise(test, base)]
            if regression and requirement.verdict == "suspect":
                self._result.concessions.append(f"{regression} A person must attest it anew.")
            elif regression:
                self._result.problems.append(f"{regression} {_advice(requirement)}")
            elif unlike:
                self._result.concessions.append(
                    f"{requirement.key}: {first_few(unlike)} fails, and not as in a copy of the base. "
                    "The change may have broken it."
                )
            elif any(test.outcome in ("failed", "not-run") for test in self._tests_of(requirement)):
                broken_before.append(requirement.key)
        if broken_before:
            # The copy may lack something that they need, and then a regression looks the same.
            keys = first_few(broken_before)
            self._result.notes.append(f"Tests of {keys} fail or do not run, as in a copy of the base.")

    def _regression(self, now: TracedRequirement, then: TracedRequirement, base: Trace) -> str:
        """Return how a requirement is worse than at the base, or nothing."""
        # The copy has no mutation results, so nothing is hollow there.
        is_verified = now.verdict in ("verified", "hollow")
        newly_fails = now.verdict == "failed" and then.verdict != "failed"
        if (then.verdict == "verified" and not is_verified) or newly_fails:
            return f"{now.key} was {then.verdict}, and is now {self._state_of(now)}."
        for test in self._tests_of(now):
            old = base.tests_by_nodeid.get(test.nodeid)
            if old is None or old.outcome != "passed":
                continue
            if test.outcome != "passed":
                return f"{now.key}: {test.nodeid} passed before, and its outcome is now {test.outcome}."
            if _passed_a_check(old) and not _passed_a_check(test) and not now.waivers:
                return f"{now.key}: {test.nodeid} ran a check before, and now runs none that can fail."
        if then.checked and now.verdict == "verified" and now.key not in self._met:
            return f"{now.key} was checked, and is now {self._state_of(now)}."
        return ""

    def _add_higher_demands(self, met: list[TracedRequirement]) -> None:
        """Hold the touched requirements to what the project's own gates ask beyond `checked`."""
        trace = replace(self._run, requirements=met, summary=summarise(met), findings=[])
        lacks = []
        if self._config.require == "sensitive":
            lacks += RequireGate("sensitive").shortfalls(trace)
        rules = self._config.rules
        lacks += _shortfalls([Rule(rule.where, require=rule.require) for rule in rules], trace)
        for lack in lacks:
            self._result.problems.append(f"The project's gates ask more of what has changed: {lack}.")
        for lack in _shortfalls([Rule(rule.where, every_method=rule.every_method) for rule in rules], trace):
            self._result.concessions.append(
                f"A rule asks for every method: {lack}. A person must attest that."
            )


def _shortfalls(rules: list[Rule], trace: Trace) -> Iterator[str]:
    for position in range(len(rules)):
        yield from RuleGate(rules, position, "rules").shortfalls(trace)


def _met_keys(trace: Trace) -> set[str]:
    """Return the keys of the requirements that are verified, and are checked or need not be."""
    verified = {each.key: each for each in trace.requirements if each.verdict == "verified"}
    unexcused = {key: each for key, each in verified.items() if not (each.waivers or each.verified_by)}
    unchecked = {key for key, each in unexcused.items() if each.tests and not each.checked}
    # One with no test of its own follows its children.
    waiting = list(unchecked)
    while waiting:
        for parent in verified[waiting.pop()].parents:
            if parent in unexcused and not unexcused[parent].tests and parent not in unchecked:
                unchecked.add(parent)
                waiting.append(parent)
    return verified.keys() - unchecked


def _passed_a_check(test: TracedTest) -> bool:
    return test.outcome == "passed" and any(attempt.checked for attempt in test.attempts)


def _fails_otherwise(test: TracedTest, base: Trace) -> bool:
    """Return whether a test fails now, and did not get as far or failed in another way at the base.

    The copy of the base lacks what lies outside the repository, so a failure there can hide a regression.
    """
    old = base.tests_by_nodeid.get(test.nodeid)
    return test.outcome == "failed" and (old is None or _way_of_failing(old) != _way_of_failing(test))


def _way_of_failing(test: TracedTest) -> tuple[str, list[str]]:
    """Return the kind of error and the code that led to it. Values, paths and line numbers are left out."""
    kind = test.message.partition(" ")[0]
    lines = [line for attempt in test.attempts[-1:] for line in attempt.traceback]
    return kind, [_PLACE.sub("", line) for line in lines]


def _advice(requirement: TracedRequirement) -> str:
    if requirement.verdict == "failed":
        return "Mend the code, and do not bend the test."
    if requirement.verdict == "hollow":
        return "Strengthen its tests, then run `codegenie mutate`."
    return "Each test must run, pass, and assert on what the code does."
