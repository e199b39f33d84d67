"""The bundle: a task's evidence in one place, for its reviewer. The field names are the JSON keys."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

from pytest_codegenie.config.settings import LAYERS
from pytest_codegenie.tasks.events import (
    BaseResult,
    CommandRun,
    Disproved,
    OmittedLayer,
    PythonEnvironment,
    Reviewed,
    SelectedRequirement,
    TaskGate,
    TaskGateReport,
)
from pytest_codegenie.tasks.state import GATES
from pytest_codegenie.tasks.status import TaskStatus
from pytest_codegenie.trace.evidence_records import RedResult


@dataclass
class PassedTaskGate:
    """A gate that passed, with the commands that it ran."""

    gate: str
    run: str
    commands: list[CommandRun]
    counts: dict[str, int]


@dataclass
class BundledReview:
    """A review, as the bundle lists it."""

    stage: str
    verdict: str
    by: str
    note: str
    #: Whether it was of the working tree as it is.
    current: bool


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
        gates=[PassedTaskGate(each.gate, each.run, each.commands, each.counts) for each in reports],
        requirements=status.checkpoint.unjudged_requirements(),
        reviews=_reviews(status),
        disproved_hypotheses=[disproved.text for disproved in task.history(Disproved)],
        omitted_layers=_omitted_layers(reports),
        remaining_risks=_remaining_risks(status, reports),
    )
    if reports:
        bundle.environment = reports[-1].environment
    if "NARROW_GREEN" in by_gate:
        bundle.new_tests = by_gate["NARROW_GREEN"].tests
        bundle.requirements = by_gate["NARROW_GREEN"].requirements
    elif "RED_VERIFIED" in by_gate:
        bundle.new_tests = by_gate["RED_VERIFIED"].tests
    return bundle


def _current_reports(status: TaskStatus) -> dict[TaskGate, TaskGateReport]:
    """Return the reports of the gates that passed and are not stale, in the order of the gates."""
    reports = {}
    for gate in GATES:
        evidence = status.task.evidence.get(gate)
        if isinstance(evidence, TaskGateReport) and gate not in status.stale:
            reports[gate] = evidence
    return reports


def _reviews(status: TaskStatus) -> list[BundledReview]:
    tree = status.checkpoint.tree_fingerprint
    return [
        BundledReview(review.stage, review.verdict, review.by, review.note, current=review.tie == tree)
        for review in status.task.history(Reviewed)
    ]


def _omitted_layers(reports: list[TaskGateReport]) -> list[OmittedLayer]:
    """Return each layer that none of these gates ran, with the reason."""
    reasons = dict.fromkeys(LAYERS, "its gate was not reached")
    for report in reports:
        for omitted in report.omitted_layers:
            reasons[omitted.layer] = omitted.reason
        for command in report.commands:
            reasons.pop(command.name, None)
    return [OmittedLayer(name, reasons[name]) for name in LAYERS if name in reasons]


def _remaining_risks(status: TaskStatus, reports: list[TaskGateReport]) -> list[str]:
    risks = []
    if not status.is_delivered:
        risks.append(f"The task is {status.state}, and not delivered.")
    if status.stale:
        risks.append(status.why_stale)
    for report in reports:
        risks += report.risks
    if len({report.environment for report in reports}) > 1:
        risks.append("The Python environment changed between gates.")
    return risks
