"""`mutation.json`: each requirement's result, with what it rests on."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from pathlib import Path

from pytest_codegenie.evidence.mutation.fingerprints import Changes, FileState, read_file
from pytest_codegenie.specs.wording import Identity
from pytest_codegenie.storage.locations import EVIDENCE, evidence_folder
from pytest_codegenie.storage.versioned import read_stored, write_stored
from pytest_codegenie.trace.proving import Mutated
from pytest_codegenie.trace.records import Mutation

NAME = "mutation.json"
SCHEMA = "codegenie.mutation/1"


@dataclass
class Survivor:
    path: str
    function: str
    #: Of the first line that differs.
    line: int
    before: list[str]
    after: list[str]

    @property
    def diff(self) -> str:
        hunk = f"@@ -{self.line},{len(self.before)} +{self.line},{len(self.after)} @@"
        header = f"--- {self.path}\n+++ {self.path}\n{hunk}"
        return "\n".join(
            [header, *(f"-{text}" for text in self.before), *(f"+{text}" for text in self.after)]
        )


@dataclass
class Entry:
    path: str
    id: str
    text: str
    #: Node IDs, without parameters.
    tests: list[str]
    mutation: Mutation
    #: The version of mutmut, and the paths that it was kept to.
    method: str = ""
    #: From a test to the reason.
    set_aside: dict[str, str] = field(default_factory=dict)
    #: From each file that its tests touched to the functions that they ran.
    ran: dict[str, list[str]] = field(default_factory=dict)
    #: From a mutant to `assertion`, `crash`, `timeout` or `survived`.
    mutants: dict[str, str] = field(default_factory=dict)
    #: False where the cause may pass with no edit, as a failing baseline may.
    reusable: bool = True

    @property
    def identity(self) -> Identity:
        return self.path, self.id, self.text


@dataclass
class Store:
    requirements: list[Entry] = field(default_factory=list)
    survivors: dict[str, Survivor] = field(default_factory=dict)
    files: dict[str, FileState] = field(default_factory=dict)

    def note_changes(self, root: Path) -> None:
        """Mark the results that no longer hold, and move the survivors with their functions."""
        changes = Changes(self.files, lambda name: read_file(root / name))
        for entry in self.requirements:
            entry.mutation.outdated = entry.mutation.outdated or changes.first_in(entry.ran)
        for survivor in self.survivors.values():
            survivor.line += changes.shift(survivor.path, survivor.function)
        for name, state in changes.now.items():
            self.files[name] = replace(
                state, imports=self.files[name].imports, run_on_import=self.files[name].run_on_import
            )

    def as_proof(self) -> list[Mutated]:
        return [
            Mutated(entry.identity, frozenset(entry.tests), entry.mutation)
            for entry in self.requirements
            if entry.tests or entry.mutation.hollow
        ]


def read_store(root: Path) -> Store:
    remedy = "Restore it, or delete it and run `codegenie mutate`."
    return read_stored(root / EVIDENCE / NAME, SCHEMA, Store, remedy) or Store()


def write_store(root: Path, store: Store) -> None:
    write_stored(evidence_folder(root) / NAME, SCHEMA, store)
