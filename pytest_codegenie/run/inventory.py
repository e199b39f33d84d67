"""What collection saw. It crosses from an xdist worker to the controller as JSON."""

from __future__ import annotations

import json
from collections.abc import Iterable
from dataclasses import astuple, dataclass, field
from typing import Any, Literal, NamedTuple

from pytest_codegenie.findings import Finding, Source
from pytest_codegenie.markers.claims import Claim
from pytest_codegenie.markers.lost import MarkedAt
from pytest_codegenie.markers.probes import Probe
from pytest_codegenie.trace.results import Binding, SuiteTest


class Dropped(NamedTuple):
    """Why a file or folder was not collected, or not wholly."""

    #: pytest opened it and it `failed` or `skipped` itself, or else it was `left-out`.
    how: Literal["failed", "skipped", "left-out"]
    reason: str


@dataclass
class FollowedMarkers:
    """What became of the markers in the modules that pytest imported."""

    #: The collected files, and the other imported ones that may have markers.
    files: list[str] = field(default_factory=list)
    #: Marks that were made, and that no collected test has.
    unreached: list[MarkedAt] = field(default_factory=list)
    #: Marks that a test has, though collection was not seen to make them.
    reached: list[MarkedAt] = field(default_factory=list)
    #: For each file that may have markers which were never made, the lines that did make one.
    made_lines: dict[str, list[int]] = field(default_factory=dict)

    def absorb(self, other: FollowedMarkers) -> None:
        """Add another worker's."""
        self.files = list(dict.fromkeys(self.files + other.files))
        self.unreached += other.unreached
        self.reached += other.reached
        self.made_lines |= other.made_lines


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
    markers: FollowedMarkers = field(default_factory=FollowedMarkers)
    #: From each fixture that adds markers, as `file::function`, to the tests that use it.
    marking_fixtures: dict[str, list[str]] = field(default_factory=dict)
    #: The tests that gained a marker while they ran, as they were then.
    remarked: list[SuiteTest] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    probes: list[Probe] = field(default_factory=list)
    #: Faults of our own, which left the inventory empty.
    faults: list[str] = field(default_factory=list)

    def cut_short(self) -> list[SuiteTest]:
        """Return the tests that may have stopped before adding a marker. It needs their attempts."""
        remarked = {test.nodeid for test in self.remarked}
        tests = []
        for test in self.tests.values():
            if not (test.has_passed or (test.ran_to_its_end and test.nodeid in remarked)):
                tests.append(test)
        return tests

    def dumps(self) -> str:
        """Return the inventory as JSON."""
        records = {
            "tests": [_test_as_list(test) for test in self.tests.values()],
            "findings": [astuple(finding) for finding in self.findings],
            "markers": vars(self.markers),
            "remarked": [],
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
        markers = data["markers"] = FollowedMarkers(**data["markers"])
        markers.unreached = [MarkedAt(*place) for place in markers.unreached]
        markers.reached = [MarkedAt(*place) for place in markers.reached]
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
        self.markers.absorb(other.markers)
        self.marking_fixtures |= other.marking_fixtures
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
        test.marked_at,
        test.scenarios,
    ]


def _test_from_list(values: list[Any]) -> SuiteTest:
    nodeid, path, line, listed_claims, why_not_run, docstring, default_spec, checks_nothing, *rest = values
    places, bindings = rest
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
        marked_at=tuple(MarkedAt(*place) for place in places),
        scenarios=tuple(Binding(file, name, tuple(lines)) for file, name, lines in bindings),
    )
