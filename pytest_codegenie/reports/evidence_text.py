"""The evidence of checks, mutation and red-first runs in words, the same in every format."""

from __future__ import annotations

from pytest_codegenie._util.words import first_few, percent, plural
from pytest_codegenie.trace.checked import resting_on_no_assertion, why_unchecked
from pytest_codegenie.trace.evidence_records import Mutation, RedResult
from pytest_codegenie.trace.model import Trace, TracedRequirement

_MOST_UNCHECKED = 3
_MUTATION_RESULTS = ("sensitive", "hollow", "inconclusive")


def strength(mutation: Mutation) -> str:
    """Return the share of mutants that assertions killed, such as "68% (13 of 19)".

    It is empty where no mutant was killed by an assertion and none survived.
    """
    judged = mutation.assertion_kills + mutation.survivors
    if not judged:
        return ""
    share = percent(mutation.assertion_kills, judged, 0)
    return f"{share:g}% ({mutation.assertion_kills} of {judged})"


def evidence_lines(requirement: TracedRequirement, trace: Trace) -> list[str]:
    """Return a line for each unchecked test, the mutation result, each waiver and each red-first result."""
    lines = []
    for reason in why_unchecked(requirement, trace.tests_by_nodeid)[:_MOST_UNCHECKED]:
        lines.append(f"not checked: {reason}")
    if requirement.mutation:
        lines.append(f"mutation: {describe_mutation(requirement.mutation)}")
    for reason in dict.fromkeys(waiver.reason for waiver in requirement.waivers):
        lines.append(f"waived: {reason}")
    if trace.red:
        for nodeid in requirement.tests:
            if nodeid in trace.red_by_test:
                name = nodeid.rpartition("::")[2]
                lines.append(f"red: {name} {_describe_red(trace.red_by_test[nodeid])}")
    return lines


def evidence_totals(trace: Trace) -> list[str]:
    """Return a line that sums up each kind of evidence that the trace holds."""
    lines = _check_totals(trace)
    mutations = [requirement.mutation for requirement in trace.requirements if requirement.mutation]
    if mutations:
        results = [mutation.result for mutation in mutations]
        counts = [f"{results.count(name)} {name}" for name in _MUTATION_RESULTS if name in results]
        outdated = sum(bool(mutation.outdated) for mutation in mutations)
        lines.append(f"Mutation: {', '.join(counts)}{_advice_to_rerun(outdated, 'mutate')}")
    if trace.red:
        held = sum(result.holds for result in trace.red)
        outdated = sum(bool(result.outdated) for result in trace.red)
        tests = plural(len(trace.red), "test")
        lines.append(f"Red first: {held} of {tests} held{_advice_to_rerun(outdated, 'red')}")
    return lines


def _check_totals(trace: Trace) -> list[str]:
    """Return how many verified requirements are checked, or else how many the source shows not to be."""
    verified = [requirement for requirement in trace.requirements if requirement.verdict == "verified"]
    if all(requirement.checked is None for requirement in verified):
        keys = resting_on_no_assertion(trace)
        if not keys:
            return []
        count = plural(len(keys), "verified requirement")
        return [f"Resting only on tests that can check nothing: {count} ({first_few(keys)})"]
    lacking = [requirement for requirement in verified if not requirement.checked]
    line = f"Checked: {len(verified) - len(lacking)} of {plural(len(verified), 'verified requirement')}"
    waived = sum(bool(requirement.waivers) for requirement in lacking)
    if waived:
        line += f"; {waived} waived"
    return [line]


def describe_mutation(mutation: Mutation) -> str:
    """Return a mutation result with its strength, and what has outdated it."""
    words = str(mutation.result)
    share = strength(mutation)
    if share:
        words += f", strength {share}"
    if mutation.result == "inconclusive":
        words += f"; {mutation.reason}"
    return words + _note_if_outdated(mutation.outdated)


def _describe_red(result: RedResult) -> str:
    commit = result.base[:7]
    if result.characterization and result.holds:
        words = f"passes on both sides of {commit}"
    else:
        words = f"{result.result} against {commit}"
    return words + _note_if_outdated(result.outdated)


def _note_if_outdated(what_changed: str) -> str:
    if not what_changed:
        return ""
    return f"; out of date: {what_changed}"


def _advice_to_rerun(outdated: int, command: str) -> str:
    if not outdated:
        return ""
    return f"; {outdated} out of date, run `codegenie {command}`"
