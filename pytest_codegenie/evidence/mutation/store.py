"""Read and write `mutation.json`: each requirement's result, with what it rests on."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from pathlib import Path

from pytest_codegenie.evidence.mutation.changes import CodeChanges
from pytest_codegenie.evidence.mutation.facts import Mutated
from pytest_codegenie.evidence.mutation.fingerprints import FileState, read_file
from pytest_codegenie.specs.wording import Identity
from pytest_codegenie.storage.locations import MUTATION_FILE, make_evidence_folder
from pytest_codegenie.storage.versioned import Format
from pytest_codegenie.trace.evidence_records import Mutation
from pytest_codegenie.workspace.pytest_cache import cache_files


@dataclass
class Survivor:
    """The edit of a mutant that some requirement's tests did not notice."""

    path: str
    function: str
    #: The first line that differs.
    line: int
    before: list[str]
    after: list[str]

    @property
    def diff(self) -> str:
        """The edit as a unified diff."""
        lines = [
            f"--- {self.path}",
            f"+++ {self.path}",
            f"@@ -{self.line},{len(self.before)} +{self.line},{len(self.after)} @@",
        ]
        lines += [f"-{text}" for text in self.before]
        lines += [f"+{text}" for text in self.after]
        return "\n".join(lines)


@dataclass
class NotRewritten:
    """A function that got no mutants, because a test fails once mutmut has rewritten it."""

    path: str
    function: str
    reason: str


@dataclass
class StoredResult:
    """One requirement's result, with all that is needed to tell whether it still holds."""

    path: str
    id: str
    text: str
    #: Node IDs, without parameters.
    tests: list[str]
    mutation: Mutation
    #: The versions of mutmut and of our own rules, and the paths that it was kept to.
    method: str = ""
    #: From a test to the reason.
    set_aside: dict[str, str] = field(default_factory=dict)
    #: From each file that its tests touched to the functions that they ran.
    ran: dict[str, list[str]] = field(default_factory=dict)
    #: From a mutant to `assertion`, `crash`, `timeout` or `survived`.
    mutants: dict[str, str] = field(default_factory=dict)
    #: False where the cause may pass with no edit, as a failing baseline may.
    reusable: bool = True
    #: Among the functions that its tests ran.
    not_rewritten: list[NotRewritten] = field(default_factory=list)

    @property
    def identity(self) -> Identity:
        """What the requirement is recognised by, even after its spec has changed."""
        return self.path, self.id, self.text

    def as_mutated(self) -> Mutated:
        """Return the part of it that judging a trace needs."""
        return Mutated(self.identity, frozenset(self.tests), self.mutation)


@dataclass
class MutationStore:
    """The content of `mutation.json`."""

    requirements: list[StoredResult] = field(default_factory=list)
    #: By the mutant's name.
    survivors: dict[str, Survivor] = field(default_factory=dict)
    files: dict[str, FileState] = field(default_factory=dict)

    def note_changes(self, root: Path) -> None:
        """Mark the results that edits have outdated, and move the survivors with their functions."""
        # An earlier release recorded pytest's cache among the tests' inputs.
        for name in cache_files(root, self.files):
            del self.files[name]
            for result in self.requirements:
                result.ran.pop(name, None)
        changes = CodeChanges(self.files, lambda name: read_file(root / name))
        for result in self.requirements:
            if not result.mutation.outdated:
                result.mutation.outdated = changes.first_in(result.ran)
        for survivor in self.survivors.values():
            survivor.line += changes.lines_moved(survivor.path, survivor.function)
        for name, state in changes.edited.items():
            # Only a run can tell these two, so the recorded ones stay.
            recorded = self.files[name]
            self.files[name] = replace(state, imports=recorded.imports, run_on_import=recorded.run_on_import)

    def for_trace(self) -> list[Mutated]:
        """Return the results that a trace shows: those that had tests, and those that are hollow."""
        return [result.as_mutated() for result in self.requirements if result.tests or result.mutation.hollow]


MUTATION_FORMAT = Format(
    schema="codegenie.mutation/1",
    record=MutationStore,
    noun="file of mutation results",
    error_code="EVIDENCE_INVALID",
    fix="Restore it, or delete it and run `codegenie mutate`.",
)


def read_store(root: Path) -> MutationStore:
    """Return the project's stored results. A missing file holds none."""
    return MUTATION_FORMAT.read_json_if_present(root / MUTATION_FILE) or MutationStore()


def write_store(root: Path, store: MutationStore) -> None:
    """Replace the project's stored results."""
    make_evidence_folder(root)
    MUTATION_FORMAT.write_json(root / MUTATION_FILE, store)
