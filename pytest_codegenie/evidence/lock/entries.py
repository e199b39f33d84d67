"""What the lock records of a requirement: its words, and the code of its tests."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from pytest_codegenie._util.nodeids import without_parameters
from pytest_codegenie.errors import UnreadableError
from pytest_codegenie.markers.static.bodies import Body, ModuleBodies
from pytest_codegenie.markers.static.modules import parse_file
from pytest_codegenie.specs.model import Requirement
from pytest_codegenie.specs.substance import Substance, Substances
from pytest_codegenie.specs.wording import fingerprint, identity_of, pair_up, word_diff, words_of
from pytest_codegenie.trace.model import TracedTest
from pytest_codegenie.trace.results import ALL_SCENARIOS


@dataclass(frozen=True)
class LockEntry:
    """One requirement as it was reviewed."""

    path: str
    id: str
    substance: Substance
    #: Of its text.
    fingerprint: str
    #: By node ID, without parameters.
    tests: dict[str, Body] = field(default_factory=dict)
    #: It is from a version 1 lock, which has all the words of the text and nothing else.
    only_text: bool = False
    #: Who reviewed it and when, if they said so.
    by: str = ""
    at: str = ""

    @property
    def text(self) -> str:
        """Its words."""
        return self.substance.text

    def differences(self, requirement: Requirement, substances: Substances) -> tuple[str, list[str]]:
        """Return how the requirement's words differ from these, and a phrase for each other change."""
        now = Substance(words_of(requirement))
        changes = []
        if not self.only_text:
            now = substances.of(requirement)
            changes = substances.changes(self.substance, now)
        if self.fingerprint == fingerprint(now.text):
            return "", changes
        return word_diff(self.text, now.text), changes


class BodyReader:
    """Reads the code of tests as it is on disk."""

    def __init__(self, root: Path) -> None:
        self._root = root
        # The bodies and not the trees, which would keep every test file in memory.
        self._by_file: dict[str, dict[int | str, Body]] = {}

    def bodies_of(self, tests: Iterable[TracedTest]) -> dict[str, Body]:
        """Return the body of each test function, by node ID. One that cannot be read is empty."""
        found = {}
        for test in tests:
            function = without_parameters(test.nodeid)
            if function.endswith(ALL_SCENARIOS):
                continue  # No run that collects the file has such a test.
            bodies = self._bodies_in(test.source.path)
            found[function] = (
                bodies.get(test.source.line) or bodies.get(function.rpartition("::")[2]) or Body()
            )
        return found

    def _bodies_in(self, path: str) -> dict[int | str, Body]:
        if not path.endswith(".py"):
            return {}
        if path not in self._by_file:
            try:
                self._by_file[path] = ModuleBodies(parse_file(self._root / path)).by_line_and_name()
            except (UnreadableError, RecursionError):
                self._by_file[path] = {}
        return self._by_file[path]


def entry_for(requirement: Requirement, substance: Substance, bodies: dict[str, Body]) -> LockEntry:
    """Return the entry that locks a requirement as it stands."""
    path = requirement.source.path
    return LockEntry(path, requirement.name_in_file, substance, fingerprint(substance.text), bodies)


def match_entries(entries: Sequence[LockEntry], requirements: Sequence[Requirement]) -> dict[str, LockEntry]:
    """Return the entry of each requirement that has one, by key. A requirement may have moved since."""
    locked = [(entry.path, entry.id, entry.text) for entry in entries]
    pairs = pair_up(locked, [identity_of(requirement) for requirement in requirements])
    return {requirements[now].key: entries[then] for now, then in pairs.items()}
