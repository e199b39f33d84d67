"""Stored proof, for a traced run."""

from __future__ import annotations

from pathlib import Path

from pytest_codegenie.evidence.mutation import store as mutation
from pytest_codegenie.evidence.red import store as red
from pytest_codegenie.trace.proving import Proof


def read_proof(root: Path) -> Proof:
    mutated = mutation.read_store(root)
    mutated.note_changes(root)
    results = [result for check in red.read_store(root).checks for result in check.results_now(root)]
    return Proof(mutated.as_proof(), results)
