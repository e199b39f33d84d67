"""The wording and the tests that someone reviewed, against what is there now."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from pytest_codegenie._util.words import plural
from pytest_codegenie.findings import Code, Finding
from pytest_codegenie.markers.static.bodies import Body
from pytest_codegenie.specs.wording import fingerprint, identity_of, pair_up, words_of
from pytest_codegenie.trace.linking import without_parameters
from pytest_codegenie.trace.model import Trace, TracedRequirement, TracedTest


@dataclass(frozen=True)
class Locked:
    path: str
    id: str
    text: str
    fingerprint: str
    #: By node ID, without parameters.
    tests: dict[str, Body] = field(default_factory=dict)


@dataclass(frozen=True)
class Lock:
    entries: list[Locked]
    #: Reads a test's code as it is now.
    body_of: Callable[[TracedTest], Body]

    def match(self, requirements: Sequence[TracedRequirement]) -> dict[str, Locked]:
        """Each requirement's entry, by key."""
        old = [(entry.path, entry.id, entry.text) for entry in self.entries]
        pairs = pair_up(old, [identity_of(requirement) for requirement in requirements])
        return {requirements[new].key: self.entries[earlier] for new, earlier in pairs.items()}

    def entry_for(self, requirement: TracedRequirement, tests: dict[str, TracedTest]) -> Locked:
        words = words_of(requirement)
        bodies = {without_parameters(nodeid): self.body_of(tests[nodeid]) for nodeid in requirement.tests}
        return Locked(requirement.source.path, requirement.id, words, fingerprint(words), bodies)

    def mark_changes(self, requirements: Sequence[TracedRequirement], locked: dict[str, Locked]) -> None:
        for requirement in requirements:
            entry = locked.get(requirement.key)
            if entry is None:
                requirement.lock = "missing"
            elif entry.fingerprint == fingerprint(words_of(requirement)):
                requirement.lock = "current"
            else:
                requirement.lock, requirement.locked_text = "changed", entry.text

    def weakened(self, trace: Trace, locked: dict[str, Locked]) -> Iterator[Finding]:
        tests = {test.nodeid: test for test in trace.tests}
        unsure = {key for spot in trace.run.blind_spots for key in spot.could_link or ()}
        all_unsure = any(spot.could_link is None for spot in trace.run.blind_spots)
        for requirement in trace.requirements:
            key, entry = requirement.key, locked.get(requirement.key)
            if entry is None or not entry.tests or requirement.status == "withdrawn":
                continue
            now = self.entry_for(requirement, tests).tests
            sources = {without_parameters(nodeid): tests[nodeid].source for nodeid in requirement.tests}
            newcomers = [body for name, body in now.items() if name not in entry.tests]
            remedy = f"Restore it, or accept the change with `codegenie lock {key}`."
            for name, before in entry.tests.items():
                if name in now:
                    if now[name].assertions < before.assertions:
                        left = f"has {now[name].assertions} of the {plural(before.assertions, 'assertion')}"
                        message = f"{name} {left} that it had when {key} was locked. {remedy}"
                        yield Code.TEST_WEAKENED.finding(message, sources[name], key)
                elif before.fingerprint and before in newcomers:
                    newcomers.remove(before)  # Only renamed or moved.
                elif not (all_unsure or key in unsure) and (".py::" in name or trace.run.complete):
                    message = f"{name} no longer links {key}, or was both renamed and edited. {remedy}"
                    yield Code.TEST_WEAKENED.finding(message, requirement.source, key)
