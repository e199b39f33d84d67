"""The bundle: a task's evidence in one place, for its reviewer. The field names are the JSON keys."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Literal

from pytest_codegenie.config.settings import LAYERS
from pytest_codegenie.tasks.events import (
    BaseResult,
    CommandRun,
    Disproved,
    OldTestFailure,
    OmittedCheck,
    OmittedLayer,
    PythonEnvironment,
    Reviewed,
    SelectedRequirement,
    TaskCheck,
    TaskGate,
    TaskGateReport,
)
from pytest_codegenie.tasks.state import GATES, REVIEW_GATES, normalize_name, timestamp
from pytest_codegenie.tasks.status import TaskStatus
from pytest_codegenie.trace.evidence_records import RedResult

_GATE_OF_CHECK: dict[TaskCheck, TaskGate] = {
    "checked": "NARROW_GREEN",
    "mutation": "NARROW_GREEN",
    "old-tests": "REGRESSION_GREEN",
}


@dataclass
class PassedTaskGate:
    """A gate that passed, with the commands that it ran."""

    gate: str
    run: str
    commands: list[CommandRun]
    counts: dict[str, int]
    #: When it passed. None in the bundle of an earlier release.
    at: str | None = None


@dataclass
class BundledReview:
    """A review, as the bundle lists it."""

    stage: str
    verdict: str
    by: str
    note: str
    #: Whether it was of the working tree as it is.
    current: bool
    #: These are None in the bundle of an earlier release.
    at: str | None = None
    #: Whether it is current, and nothing later has overruled it.
    stands: bool | None = None


@dataclass(kw_only=True)
class Bundle:
    """What `codegenie task bundle` writes. `schemas/bundle.schema.json` describes the same."""

    #: It comes first, since a bundle is recognised by how it starts.
    schema: Literal["codegenie.bundle/1"] = "codegenie.bundle/1"
    task_id: str
    run_ids: list[str]
    state: str
    owner: str
    base_commit: str
    select: list[str]
    #: That of the last gate. None before the first.
    environment: PythonEnvironment | None = None
    tree_fingerprint: str
    changed_files: list[str]
    gates: list[PassedTaskGate]
    new_tests: list[RedResult | BaseResult] = field(default_factory=list)
    requirements: list[SelectedRequirement]
    reviews: list[BundledReview]
    disproved_hypotheses: list[str]
    omitted_layers: list[OmittedLayer]
    remaining_risks: list[str]
    old_test_failures: list[OldTestFailure] = field(default_factory=list)
    omitted_checks: list[OmittedCheck] = field(default_factory=list)


def build_bundle(status: TaskStatus) -> Bundle:
    """Return the bundle of a task as it is. Stale evidence is left out."""
    task = status.task
    by_gate = _current_reports(status)
    reports = list(by_gate.values())
    bundle = Bundle(
        task_id=task.id,
        run_ids=[report.run for report in reports],
        state=status.state,
        owner=task.owner,
        base_commit=task.base,
        select=task.select,
        tree_fingerprint=status.checkpoint.tree_fingerprint,
        changed_files=list(status.checkpoint.changed),
        gates=[
            PassedTaskGate(
                each.gate, each.run, each.commands, each.counts, timestamp(task.reached_at[each.gate])
            )
            for each in reports
        ],
        requirements=status.checkpoint.unjudged_requirements(),
        reviews=_reviews(status),
        disproved_hypotheses=[disproved.text for disproved in task.history(Disproved)],
        omitted_layers=_omitted_layers(reports),
        remaining_risks=[],
        old_test_failures=status.old_test_failures,
    )
    if reports:
        bundle.environment = reports[-1].environment
    shut = _shut_gate(status)
    _add_tests_and_requirements(bundle, status, [*reports, *shut])
    bundle.omitted_checks = _omitted_checks(bundle, [*reports, *shut])
    bundle.remaining_risks = _remaining_risks(bundle, status, reports, shut)
    return bundle


def risks_found_by(report: TaskGateReport) -> list[str]:
    """Return what a gate let pass, and the bundle will list among its risks."""
    return [*report.risks, *_doubts_about_requirements(report.requirements)]


def _shut_gate(status: TaskStatus) -> list[TaskGateReport]:
    """Return the failed try at the gate that the task stands before, if there is one for this tree."""
    for gate in GATES:
        if gate not in status.task.evidence or gate in status.stale:
            report = status.current_try(gate)
            if report and not report.passed:
                return [report]
            break
    return []


def _add_tests_and_requirements(bundle: Bundle, status: TaskStatus, reports: list[TaskGateReport]) -> None:
    """Fill in the latest results, which may be those of a gate that stayed shut."""
    for report in reports:
        if report.tests:
            bundle.new_tests = report.tests
        if report.gate == "NARROW_GREEN" and report.requirements:
            newer = status.newer.mutations
            bundle.requirements = [
                replace(each, mutation=newer.get(each.key, each.mutation)) for each in report.requirements
            ]


def _current_reports(status: TaskStatus) -> dict[TaskGate, TaskGateReport]:
    """Return the reports of the gates that passed and are not stale, in the order of the gates."""
    reports = {}
    for gate in GATES:
        evidence = status.task.evidence.get(gate)
        if isinstance(evidence, TaskGateReport) and gate not in status.stale:
            reports[gate] = evidence
    return reports


def _reviews(status: TaskStatus) -> list[BundledReview]:
    history = status.task.timed_history(Reviewed)
    reviews = []
    for position, (at, review) in enumerate(history):
        is_current = review.tie == status.checkpoint.tree_fingerprint
        later = [each for _, each in history[position + 1 :]]
        stands = is_current and _stands(review, later, status)
        reviews.append(
            BundledReview(
                review.stage, review.verdict, review.by, review.note, is_current, timestamp(at), stands
            )
        )
    return reviews


def _stands(review: Reviewed, later: list[Reviewed], status: TaskStatus) -> bool:
    """Return whether a pass still opens its gate, or an objection has not been taken back by its author."""
    if review.verdict == "pass":
        gate = REVIEW_GATES[review.stage]
        return status.task.evidence.get(gate) is review and gate not in status.stale
    author = normalize_name(review.by)
    return not any(each.stage == review.stage and normalize_name(each.by) == author for each in later)


def _omitted_checks(bundle: Bundle, reports: list[TaskGateReport]) -> list[OmittedCheck]:
    """Return each check that none of these gates ran, with the reason."""
    reasons: dict[TaskCheck, str] = dict.fromkeys(_GATE_OF_CHECK, "its gate was not reached")
    for report in reports:
        for check, gate in _GATE_OF_CHECK.items():
            if report.passed and report.gate == gate:
                reasons[check] = f"an earlier release passed {gate} without it"
        for omitted in report.omitted_checks:
            reasons[omitted.check] = omitted.reason
        for check in report.checks:
            del reasons[check]
    # `codegenie mutate` may have made up for it since.
    if bundle.requirements and all(each.mutation for each in bundle.requirements):
        reasons.pop("mutation", None)
    return [OmittedCheck(check, reason) for check, reason in reasons.items()]


def _omitted_layers(reports: list[TaskGateReport]) -> list[OmittedLayer]:
    """Return each layer that none of these gates ran, with the reason."""
    reasons = dict.fromkeys(LAYERS, "its gate was not reached")
    for report in reports:
        for omitted in report.omitted_layers:
            reasons[omitted.layer] = omitted.reason
        for command in report.commands:
            reasons.pop(command.name, None)
    return [OmittedLayer(name, reasons[name]) for name in LAYERS if name in reasons]


def _remaining_risks(
    bundle: Bundle, status: TaskStatus, passed: list[TaskGateReport], shut: list[TaskGateReport]
) -> list[str]:
    risks = []
    if not status.is_delivered:
        risks.append(f"The task is {status.state}, and not delivered.")
    if status.stale:
        risks.append(status.why_stale)
    risks += [f"The last try at {report.gate} failed. {report.problem}" for report in shut]
    risks += _objections(bundle.reviews)
    for failure in bundle.old_test_failures:
        reason = failure.reason or "none is recorded"
        if failure.lapsed_reason:
            reason = f'none, since "{failure.lapsed_reason}" has lapsed'
        risks.append(f"The new code fails the base's version of {failure.description}. Reason: {reason}")
    for report in passed:
        risks += report.risks
    risks += _doubts_about_requirements(bundle.requirements)
    passed_gates = {report.gate for report in passed}
    for omitted in bundle.omitted_checks:
        if _GATE_OF_CHECK[omitted.check] in passed_gates:
            risks.append(f"The check `{omitted.check}` was not run: {omitted.reason}")
    if len({report.environment for report in passed}) > 1:
        risks.append("The Python environment changed between gates.")
    return risks


def _objections(reviews: list[BundledReview]) -> Iterator[str]:
    for review in reviews:
        if review.stands and review.verdict != "pass":
            sentence = f"The {review.stage} review of this very tree by {review.by} was `{review.verdict}`."
            yield f"{sentence} {review.note}".strip()


def _doubts_about_requirements(requirements: list[SelectedRequirement]) -> Iterator[str]:
    for each in requirements:
        if each.waiver and (each.checked is False or (each.mutation and each.mutation.hollow)):
            yield f"{each.key} passes only by its waiver: {each.waiver}"
        elif each.mutation and each.mutation.result == "inconclusive" and each.tests:
            yield f"Mutation could not judge {each.key}: {each.mutation.reason}"
