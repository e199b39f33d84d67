"""A bundle as a Markdown page."""

from __future__ import annotations

import shlex
from collections.abc import Sequence
from dataclasses import astuple

from pytest_codegenie.config.settings import LAYERS
from pytest_codegenie.reports.markdown import table, text
from pytest_codegenie.specs.model import GENERATED_MARK
from pytest_codegenie.tasks.bundle import Bundle
from pytest_codegenie.tasks.events import SelectedRequirement

_REVIEWED_TREE = {True: "this tree", False: "an earlier tree"}
_YES_OR_NO = {True: "yes", False: "no", None: "not measured"}


def render_bundle(bundle: Bundle) -> str:
    """Return the page: a few facts, then one table for each part of the bundle."""
    requirements = [
        [
            each.key,
            each.title,
            each.verdict or "not judged",
            _YES_OR_NO[each.checked],
            _mutation(each),
            "\n".join(each.tests),
        ]
        for each in bundle.requirements
    ]
    new_tests = [[test.nodeid, test.result, test.reason] for test in bundle.new_tests]
    reviews = [
        [
            review.stage,
            review.verdict,
            review.by,
            _REVIEWED_TREE[review.current],
            _YES_OR_NO[review.stands],
            review.at or "",
            review.note,
        ]
        for review in bundle.reviews
    ]
    old_tests = [
        [each.nodeid, ", ".join(each.requirements), each.failure, each.reason or "none", each.by, each.at]
        for each in bundle.old_test_failures
    ]
    gates = [[gate.gate, gate.at or "", gate.run, describe_counts(gate.counts)] for gate in bundle.gates]
    layers = [[omitted.layer, LAYERS[omitted.layer], omitted.reason] for omitted in bundle.omitted_layers]
    parts = [
        _introduction(bundle),
        _section("Remaining risks", ["Risk"], [[risk] for risk in bundle.remaining_risks]),
        _section(
            "Requirements", ["Requirement", "Title", "Verdict", "Checked", "Mutation", "Tests"], requirements
        ),
        _section("New tests", ["Test", "Result", "Without the change"], new_tests),
        _section(
            "Old tests that the new code fails",
            ["Test", "Requirements", "Failure", "Reason", "By", "At"],
            old_tests,
        ),
        _section("Changed files", ["File"], [[name] for name in bundle.changed_files]),
        _section("Gates", ["Gate", "At", "Run", "Counts"], gates),
        _section("Commands", ["Gate", "Step", "Of", "Exit status", "Command"], _command_rows(bundle)),
        _section("Reviews", ["Stage", "Verdict", "By", "Of", "Stands", "At", "Note"], reviews),
        _section("Checks not run", ["Check", "Reason"], [astuple(each) for each in bundle.omitted_checks]),
        _section("Omitted layers", ["Layer", "Covers", "Reason"], layers),
        _section("Disproved hypotheses", ["Hypothesis"], [[each] for each in bundle.disproved_hypotheses]),
    ]
    return "".join(parts)


def describe_counts(counts: dict[str, int]) -> str:
    """Return a gate's counts as text, such as `new tests: 1, holding: 1`."""
    return ", ".join(f"{name.replace('_', ' ')}: {count}" for name, count in counts.items())


def _introduction(bundle: Bundle) -> str:
    environment = "none yet"
    if bundle.environment:
        environment = ", ".join(astuple(bundle.environment))
    return (
        f"{GENERATED_MARK}. Do not edit. -->\n"
        f"# Task {text(bundle.task_id)}: {bundle.state}\n\n"
        f"- Owner: {text(bundle.owner)}\n"
        f"- Base commit: {bundle.base_commit}\n"
        f"- Python environment: {environment}\n"
    )


def _mutation(requirement: SelectedRequirement) -> str:
    if requirement.mutation is None:
        return "not run"
    if requirement.mutation.hollow and requirement.waiver:
        return "waived"
    return requirement.mutation.result


def _command_rows(bundle: Bundle) -> list[list[str]]:
    """Return a row for each command of each gate."""
    rows = []
    for gate in bundle.gates:
        for run in gate.commands:
            rows.append([gate.gate, run.name, run.about or "", str(run.exit_status), shlex.join(run.command)])
    return rows


def _section(heading: str, headers: list[str], rows: Sequence[Sequence[str]]) -> str:
    """Return a heading with its table. The cells are plain text."""
    if not rows:
        return f"\n## {heading}\n\nNone.\n"
    escaped = [[text(cell) for cell in row] for row in rows]
    return f"\n## {heading}\n" + "".join(table(headers, escaped))
