"""Read and write `red.json`: each test's result, with the commands and output behind it."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from pytest_codegenie._util.hashing import content_hash_bytes
from pytest_codegenie.evidence.mutation.fingerprints import read_file
from pytest_codegenie.storage.locations import RED_FILE, make_evidence_folder
from pytest_codegenie.storage.versioned import Format
from pytest_codegenie.trace.evidence_records import RedResult

#: Without the change, with it, and with it reverted.
StepName = Literal["base", "head", "revert"]


@dataclass
class Step:
    """One pytest process of a check."""

    step: StepName
    command: list[str]
    #: None if it had to be stopped.
    exit_status: int | None
    output: str
    #: The tests that it ran, and how. None in the file of an earlier release.
    about: str | None = None


@dataclass
class RedCheck:
    """What one `codegenie red` found."""

    #: The commit.
    base: str
    tests: list[RedResult] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)
    #: The production files that were reverted.
    reverted: list[str] = field(default_factory=list)
    #: Fingerprints of the changed files, the tests' own and their helpers.
    files: dict[str, str] = field(default_factory=dict)
    #: The production files that were given stubs, where a test needed them.
    stubbed: list[str] = field(default_factory=list)

    def current_results(self, root: Path) -> list[RedResult]:
        """Return the results, each marked as outdated if a file that it rests on has been edited since."""
        edited = [name for name, recorded in self.files.items() if fingerprint_of(root / name) != recorded]
        test_files = {result.nodeid.partition("::")[0] for result in self.tests}
        edited_shared = [name for name in edited if name not in test_files]
        results = []
        for result in self.tests:
            own_file = result.nodeid.partition("::")[0]
            outdated = ""
            if own_file in edited:
                outdated = f"{own_file} has changed"
            elif edited_shared:
                outdated = f"{edited_shared[0]} has changed"
            results.append(replace(result, outdated=outdated))
        return results


@dataclass
class RedStore:
    """The content of `red.json`."""

    checks: list[RedCheck] = field(default_factory=list)


RED_FORMAT = Format(
    schema="codegenie.red/1",
    record=RedStore,
    noun="file of red-first results",
    error_code="EVIDENCE_INVALID",
    fix="Delete it, and run `codegenie red` again.",
)


def fingerprint_of(file: Path) -> str:
    """Return the fingerprint of a whole file, which may be missing."""
    return content_hash_bytes(read_file(file))


def read_store(root: Path) -> RedStore:
    """Return the project's stored checks. A missing file holds none."""
    return RED_FORMAT.read_json_if_present(root / RED_FILE) or RedStore()


def store_check(root: Path, check: RedCheck, keep_others: bool) -> None:
    """Replace the stored checks. `keep_others` keeps other tests' results against the same commit."""
    # Read in any case, so that a file of a newer format is not overwritten.
    stored = read_store(root)
    redone = {result.nodeid for result in check.tests}
    checks = []
    for earlier in stored.checks:
        if keep_others and earlier.base == check.base:
            others = [result for result in earlier.tests if result.nodeid not in redone]
            checks.append(replace(earlier, tests=others))
    checks.append(check)
    make_evidence_folder(root)
    RED_FORMAT.write_json(root / RED_FILE, RedStore([each for each in checks if each.tests]))
