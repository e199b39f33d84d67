"""What a requirement's attestations count for."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from pytest_codegenie.config.value_types import METHODS, Method
from pytest_codegenie.specs.model import Case, Requirement
from pytest_codegenie.trace.evidence_records import Attestation
from pytest_codegenie.trace.model import TracedRequirement, in_words


@dataclass
class Standing:
    """The attestations of one requirement that no later one has replaced."""

    failures: list[Attestation] = field(default_factory=list)
    #: The passes by a method that the spec allows, whether they are current or not.
    passes: list[Attestation] = field(default_factory=list)


def standing_of(requirement: TracedRequirement, cases: Sequence[Case]) -> Standing:
    """Sort the attestations of a requirement and its cases."""
    standing = Standing()
    attestable = {case.key for case in cases if may_be_attested(case, requirement)}
    for each in requirement.attestations:
        if each.superseded:
            continue
        if each.result == "fail":
            standing.failures.append(each)
        elif each.subject in attestable or (
            each.subject == requirement.key and each.method in requirement.methods
        ):
            standing.passes.append(each)
    return standing


def may_be_attested(case: Case, requirement: Requirement) -> bool:
    """Return whether a person may carry out a case: it says so, or its requirement asks for no test."""
    return case.kind == "planned" and (case.manual or "test" not in requirement.methods)


def needs_a_test(requirement: Requirement, standing: Standing) -> bool:
    """Return whether the spec asks for a test. Where that is all it asks, manual cases are such tests."""
    if requirement.methods == ["test"]:
        return not standing.passes
    return "test" in requirement.methods


def means_of(requirement: TracedRequirement, standing: Standing) -> list[Method]:
    """Return the methods that verify a verified requirement. There is none where it rests on its tests."""
    if requirement.tests and "test" in requirement.methods:
        return []
    return [method for method in METHODS if any(each.method == method for each in standing.passes)]


def methods_without_evidence(requirement: TracedRequirement) -> list[Method]:
    """Return the methods that the spec of a verified requirement names, and that nothing answers to."""
    shown: set[Method] = set()
    for each in requirement.attestations:
        if each.result == "pass" and not (each.superseded or each.outdated):
            shown.add(each.method)
    # Without any attestation, its tests or its children have verified it.
    if requirement.tests or not requirement.verified_by or requirement.methods == ["test"]:
        shown.add("test")
    return [method for method in requirement.methods if method not in shown]


def describe(attestation: Attestation, key: str) -> str:
    """Return what was attested for the requirement of this key, such as "by analysis (QA, 2026-05-04)"."""
    words = f"by {in_words([attestation.method])} ({attestation})"
    if attestation.subject == key:
        return words
    return f"of {attestation.subject} {words}"
