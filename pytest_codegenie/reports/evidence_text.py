"""Mutation and red-first evidence in words, the same in every format."""

from __future__ import annotations

from pytest_codegenie._util.words import percent, plural
from pytest_codegenie.trace.model import Trace, TracedRequirement
from pytest_codegenie.trace.records import Mutation, RedResult


def strength(mutation: Mutation) -> str:
    judged = mutation.assertion_kills + mutation.survivors
    shown = percent(mutation.assertion_kills, judged, 0)
    return f"{shown:g}% ({mutation.assertion_kills} of {judged})" if judged else ""


def evidence_lines(requirement: TracedRequirement, trace: Trace) -> list[str]:
    lines = []
    if mutation := requirement.mutation:
        words = [mutation.result, *([f"strength {strength(mutation)}"] if strength(mutation) else [])]
        why = f"; {mutation.reason}" if mutation.result == "inconclusive" else ""
        lines.append(f"mutation: {', '.join(words)}{why}{_age(mutation.outdated)}")
    lines += dict.fromkeys(f"waived: {waiver.reason}" for waiver in requirement.waivers)
    for test in requirement.tests if trace.red else ():
        if result := trace.red_by_test.get(test):
            lines.append(f"red: {test.rpartition('::')[2]} {red_words(result)}")
    return lines


def red_words(result: RedResult) -> str:
    words = (
        "passes on both sides of" if result.characterization and result.holds else f"{result.result} against"
    )
    return f"{words} {result.base[:7]}{_age(result.outdated)}"


def evidence_totals(trace: Trace) -> list[str]:
    lines = []
    if mutations := [requirement.mutation for requirement in trace.requirements if requirement.mutation]:
        results = [mutation.result for mutation in mutations]
        counts = [
            f"{results.count(name)} {name}"
            for name in ("sensitive", "hollow", "inconclusive")
            if name in results
        ]
        outdated = sum(bool(mutation.outdated) for mutation in mutations)
        lines.append(f"Mutation: {', '.join(counts)}{_to_redo(outdated, 'mutate')}")
    if trace.red:
        holding = sum(result.holds for result in trace.red)
        outdated = sum(bool(result.outdated) for result in trace.red)
        lines.append(
            f"Red first: {holding} of {plural(len(trace.red), 'test')} held{_to_redo(outdated, 'red')}"
        )
    return lines


def _age(outdated: str) -> str:
    return f"; out of date: {outdated}" if outdated else ""


def _to_redo(outdated: int, command: str) -> str:
    return f"; {outdated} out of date, run `codegenie {command}`" if outdated else ""
