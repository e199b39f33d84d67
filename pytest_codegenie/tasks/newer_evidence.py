"""What `mutate` and `red` have stored since a task's gates passed."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from pytest_codegenie._util.nodeids import without_parameters
from pytest_codegenie.evidence.mutation import store as mutation_store
from pytest_codegenie.evidence.mutation.facts import pair_results
from pytest_codegenie.evidence.red import store as red_store
from pytest_codegenie.specs.model import Requirement
from pytest_codegenie.storage.locations import MUTATION_FILE, RED_FILE
from pytest_codegenie.tasks.events import TaskGate
from pytest_codegenie.tasks.state import Task
from pytest_codegenie.trace.evidence_records import Mutation


@dataclass
class NewerEvidence:
    """The stored results that bear on a task, and came after its gates."""

    #: From a gate to a sentence that says what speaks against it.
    contradictions: dict[TaskGate, str] = field(default_factory=dict)
    #: The current mutation result of some selected requirements, by key.
    mutations: dict[str, Mutation] = field(default_factory=dict)


def read_newer_evidence(root: Path, task: Task, requirements: Sequence[Requirement]) -> NewerEvidence:
    """Compare the project's stored results with what the task's gates found."""
    newer = NewerEvidence()
    for gate in ("RED_VERIFIED", "NARROW_GREEN"):
        if _is_written_after(root / RED_FILE, task, gate):
            for sentence in _red_contradictions(root, task, gate):
                newer.contradictions.setdefault(gate, sentence)
    if _is_written_after(root / MUTATION_FILE, task, "NARROW_GREEN"):
        _add_mutations(newer, root, task, requirements)
    return newer


def _is_written_after(file: Path, task: Task, gate: TaskGate) -> bool:
    return gate in task.evidence and file.is_file() and file.stat().st_mtime > task.reached_at[gate]


def _red_contradictions(root: Path, task: Task, gate: TaskGate) -> Iterator[str]:
    """Yield a sentence for each current result that does not hold, where the gate found another."""
    report = task.report(gate)
    at_gate = {test.nodeid: test.result for test in report.tests}
    for check in red_store.read_store(root).checks:
        for result in check.current_results(root):
            if result.holds or result.outdated or at_gate.get(result.nodeid) in (None, result.result):
                continue
            if result.result == "fails-on-head":
                # The red gate comes before the change.
                contradicts = gate == "NARROW_GREEN"
            else:
                lacked_stubs = result.result == "wrong-reason" and report.stubbed and not check.stubbed
                contradicts = check.base == task.base and not lacked_stubs
            if contradicts:
                yield f"`codegenie red` found {result.nodeid} {result.result} after {gate} was reached."


def _add_mutations(newer: NewerEvidence, root: Path, task: Task, requirements: Sequence[Requirement]) -> None:
    store = mutation_store.read_store(root)
    store.note_changes(root)
    stored = store.for_trace()
    at_gate = {each.key: each for each in task.report("NARROW_GREEN").requirements}
    judged = [requirement for requirement in requirements if requirement.key in at_gate]
    tests = [frozenset(map(without_parameters, at_gate[each.key].tests)) for each in judged]
    for position, stored_position in pair_results(stored, judged, tests).items():
        key = judged[position].key
        result = stored[stored_position]
        # As in a traced run, `hollow` stands even when it is outdated.
        if result.mutation.hollow and not at_gate[key].waiver:
            sentence = f"`codegenie mutate` found {key} hollow after NARROW_GREEN was reached."
            newer.contradictions.setdefault("NARROW_GREEN", sentence)
        elif not result.mutation.outdated and result.tests == tests[position]:
            newer.mutations[key] = result.mutation
