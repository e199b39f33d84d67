"""`red.json`: each test's result, with the commands and output behind it."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from pytest_codegenie._util.hashing import content_hash_bytes
from pytest_codegenie.evidence.mutation.fingerprints import read_file
from pytest_codegenie.storage.locations import EVIDENCE, evidence_folder
from pytest_codegenie.storage.versioned import read_stored, write_stored
from pytest_codegenie.trace.records import RedResult

NAME = "red.json"
SCHEMA = "codegenie.red/1"


@dataclass
class Step:
    step: Literal["base", "head", "revert"]
    command: list[str]
    #: None if it had to be stopped.
    exit_status: int | None
    output: str


@dataclass
class Check:
    """One `codegenie red`."""

    base: str
    tests: list[RedResult] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)
    #: The production files that were reverted.
    reverted: list[str] = field(default_factory=list)
    #: Fingerprints of the changed files, the tests' own and their helpers.
    files: dict[str, str] = field(default_factory=dict)

    def results_now(self, root: Path) -> list[RedResult]:
        edited = [name for name, then in self.files.items() if fingerprint_of(root / name) != then]
        test_files = {result.nodeid.partition("::")[0] for result in self.tests}
        shared = [name for name in edited if name not in test_files]
        results = []
        for result in self.tests:
            causes = [name for name in edited if result.nodeid.startswith(f"{name}::")] + shared
            results.append(replace(result, outdated=f"{causes[0]} has changed" if causes else ""))
        return results


@dataclass
class Store:
    checks: list[Check] = field(default_factory=list)


def fingerprint_of(file: Path) -> str:
    return content_hash_bytes(read_file(file))


def read_store(root: Path) -> Store:
    remedy = "Delete it, and run `codegenie red` again."
    return read_stored(root / EVIDENCE / NAME, SCHEMA, Store, remedy) or Store()


def store_check(root: Path, check: Check, keep_others: bool) -> None:
    """`keep_others` leaves other tests' results against the same commit in place."""
    redone = {result.nodeid for result in check.tests}
    # Read in any case, so that a file of a newer format is not overwritten.
    earlier = [each for each in read_store(root).checks if keep_others and each.base == check.base]
    for each in earlier:
        each.tests = [result for result in each.tests if result.nodeid not in redone]
    write_stored(evidence_folder(root) / NAME, SCHEMA, Store([c for c in (*earlier, check) if c.tests]))
