"""What collection saw. It crosses from an xdist worker to the controller as JSON."""

from __future__ import annotations

import json
from collections.abc import Iterable
from dataclasses import astuple, dataclass, field
from typing import Any, Literal, NamedTuple

from pytest_codegenie.findings import Finding, Source
from pytest_codegenie.markers.claims import Claim
from pytest_codegenie.markers.probes import Probe
from pytest_codegenie.trace.results import SuiteTest


class Dropped(NamedTuple):
    """Why a file or folder was not collected, or not wholly."""

    #: pytest opened it and it `failed` or `skipped` itself, or else it was `left-out`.
    how: Literal["failed", "skipped", "left-out"]
    reason: str


@dataclass
class Inventory:
    """The tests that collection made, and the parts of the suite that it did not reach."""

    #: Every test that was made from a collected file, by node ID, selected or not.
    tests: dict[str, SuiteTest] = field(default_factory=dict)
    #: The node IDs that reports use, where they differ: pytest's start at its rootdir, ours at the project.
    reported_as: dict[str, str] = field(default_factory=dict)
    #: Tests that `exclude_tests` takes out.
    excluded: list[str] = field(default_factory=list)
    #: Files whose tests are all in `tests`.
    whole_files: list[str] = field(default_factory=list)
    #: By the name of the file or folder.
    dropped: dict[str, Dropped] = field(default_factory=dict)
    #: Files with tests that were taken away before every hook could mark them.
    unseen_by_hooks: list[str] = field(default_factory=list)
    #: Files in which more markers are written than were collected.
    with_unused_markers: list[str] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    probes: list[Probe] = field(default_factory=list)
    #: Faults of our own, which left the inventory empty.
    faults: list[str] = field(default_factory=list)

    def dumps(self) -> str:
        """Return the inventory as JSON."""
        records = {
            "tests": [_test_as_list(test) for test in self.tests.values()],
            "findings": [astuple(finding) for finding in self.findings],
            "probes": [astuple(probe) for probe in self.probes],
        }
        return json.dumps(vars(self) | records)

    @classmethod
    def loads(cls, text: str) -> Inventory:
        """Return the inventory that `dumps` wrote."""
        data = json.loads(text)
        tests = [_test_from_list(test) for test in data["tests"]]
        data["tests"] = {test.nodeid: test for test in tests}
        data["dropped"] = {name: Dropped(*values) for name, values in data["dropped"].items()}
        data["findings"] = [
            Finding(code, severity, message, Source(*source), tuple(subjects))
            for code, severity, message, source, subjects in data["findings"]
        ]
        data["probes"] = [Probe(nodeid, Source(*source), *rest) for nodeid, source, *rest in data["probes"]]
        return cls(**data)

    def absorb(self, other: Inventory) -> None:
        """Add another worker's inventory.

        They agree, unless the tests differ from one process to the next.
        """
        self.tests = other.tests | self.tests
        self.reported_as |= other.reported_as
        self.excluded = list(dict.fromkeys(self.excluded + other.excluded))
        self.dropped |= other.dropped
        opened = dict.fromkeys(self.whole_files + other.whole_files)
        self.whole_files = [name for name in opened if name not in self.dropped]
        self.unseen_by_hooks += other.unseen_by_hooks
        self.with_unused_markers += other.with_unused_markers
        self.findings += other.findings
        self.probes += other.probes
        self.faults += other.faults


def dump_tests(tests: Iterable[SuiteTest]) -> str:
    """Return collected tests as JSON, without their attempts."""
    return json.dumps([_test_as_list(test) for test in tests])


def load_tests(text: str) -> list[SuiteTest]:
    """Return the tests that `dump_tests` wrote."""
    return [_test_from_list(test) for test in json.loads(text)]


def _test_as_list(test: SuiteTest) -> list[Any]:
    claims = [(c.id, c.spec, c.waive, c.characterization, c.metadata) for c in test.claims]
    return [
        test.nodeid,
        test.source.path,
        test.source.line,
        claims,
        test.why_not_run,
        test.docstring,
        test.default_spec,
        test.checks_nothing,
    ]


def _test_from_list(values: list[Any]) -> SuiteTest:
    nodeid, path, line, listed_claims, why_not_run, docstring, default_spec, checks_nothing = values
    claims = []
    for identifier, spec, waive, characterization, pairs in listed_claims:
        metadata = tuple((key, value) for key, value in pairs)
        claims.append(Claim(identifier, spec, waive, characterization, metadata))
    return SuiteTest(
        nodeid,
        Source(path, line),
        claims,
        why_not_run=why_not_run,
        docstring=docstring,
        default_spec=default_spec,
        checks_nothing=checks_nothing,
    )
