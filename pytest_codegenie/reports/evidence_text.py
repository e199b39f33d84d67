"""The evidence beside the test results in words, the same in every format."""

from __future__ import annotations

from collections.abc import Sequence

from pytest_codegenie._util.words import first_few, percent, plural
from pytest_codegenie.config.value_types import Method
from pytest_codegenie.trace.attested import describe
from pytest_codegenie.trace.checked import resting_on_no_assertion, why_unchecked
from pytest_codegenie.trace.evidence_records import Attestation, Mutation, RedResult
from pytest_codegenie.trace.model import Trace, TracedRequirement, in_words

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
    """Return a line for each attestation, unchecked test, mutation result, waiver and red-first result."""
    lines = []
    for each in requirement.attestations:
        if not each.superseded:
            lines.append(f"attested: {describe_attestation(each, requirement.key, requirement.methods)}")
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
    verified = [each for each in trace.requirements if each.verdict == "verified" and not each.verified_by]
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
    unmeasured = sum(each.checked is None and not each.waivers for each in lacking)
    if unmeasured:
        line += f"; {unmeasured} not measured"
    return [line]


def attestation_history(requirement: TracedRequirement) -> list[str]:
    """Return a line for each attestation, the earliest first, also those that a later one replaced."""
    return [
        describe_attestation(each, requirement.key, requirement.methods) for each in requirement.attestations
    ]


def describe_review(requirement: TracedRequirement) -> str:
    """Return who locked a requirement and when. It is empty if the lock does not say."""
    if not requirement.locked_by:
        return ""
    return f"locked by {requirement.locked_by}, {requirement.locked_at[:10]}"


def describe_attestation(attestation: Attestation, key: str, methods: Sequence[Method]) -> str:
    """Return an attestation of the requirement with this key and these methods, and what it counts for."""
    words = f"{attestation.result} {describe(attestation, key)}: {attestation.note.rstrip('.')}"
    if attestation.files:
        words += f"; see {', '.join(attestation.files)}"
    if attestation.superseded:
        return f"{words}; replaced by a later one"
    is_unasked = attestation.subject == key and attestation.method not in methods
    if is_unasked and attestation.result == "pass":
        return f"{words}; it does not count, since the method is {in_words(methods)}"
    if attestation.expires and not attestation.outdated:
        words += f"; until {attestation.expires}"
    return words + _note_if_outdated(attestation.outdated)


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
