"""What collection saw. It crosses from an xdist worker to the controller as JSON."""

from __future__ import annotations

import json
from dataclasses import astuple, dataclass, field
from typing import Any

from pytest_codegenie.findings import Finding, Source
from pytest_codegenie.markers.claims import Claim
from pytest_codegenie.markers.probes import Probe
from pytest_codegenie.trace.results import SuiteTest


@dataclass
class Inventory:
    #: Every test that was made from a collected file, by node ID, selected or not.
    tests: dict[str, SuiteTest] = field(default_factory=dict)
    #: The node IDs that reports use, where they differ: pytest's start at its rootdir, ours at the project.
    reported_as: dict[str, str] = field(default_factory=dict)
    #: Tests that `exclude_tests` takes out.
    excluded: list[str] = field(default_factory=list)
    #: Files whose tests are all in `tests`.
    whole_files: list[str] = field(default_factory=list)
    #: Files and folders that were not collected, or not wholly, and why.
    dropped: dict[str, str] = field(default_factory=dict)
    #: Files with tests that were taken away before every hook could mark them.
    unseen_by_hooks: list[str] = field(default_factory=list)
    with_unused_markers: list[str] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    probes: list[Probe] = field(default_factory=list)
    #: Our own, which left it empty.
    faults: list[str] = field(default_factory=list)

    def dumps(self) -> str:
        tests = [dump_test(test) for test in self.tests.values()]
        records = {"findings": list(map(astuple, self.findings)), "probes": list(map(astuple, self.probes))}
        return json.dumps(vars(self) | {"tests": tests} | records)

    @classmethod
    def loads(cls, text: str) -> Inventory:
        data = json.loads(text)
        tests = map(load_test, data.pop("tests"))
        findings = [
            Finding.of(code, message, Source(*source), *subjects)
            for code, _, message, source, subjects in data.pop("findings")
        ]
        probes = [Probe(nodeid, Source(*source), *rest) for nodeid, source, *rest in data.pop("probes")]
        return cls(probes=probes, tests={test.nodeid: test for test in tests}, findings=findings, **data)

    def absorb(self, other: Inventory) -> None:
        """Add another worker's. They agree, unless the tests differ from one process to the next."""
        self.tests = other.tests | self.tests
        self.reported_as |= other.reported_as
        self.excluded = list(dict.fromkeys(self.excluded + other.excluded))
        self.dropped |= other.dropped
        self.whole_files = [
            name for name in dict.fromkeys(self.whole_files + other.whole_files) if name not in self.dropped
        ]
        self.unseen_by_hooks += other.unseen_by_hooks
        self.with_unused_markers += other.with_unused_markers
        self.findings += other.findings
        self.probes += other.probes
        self.faults += other.faults


def dump_test(test: SuiteTest) -> list[Any]:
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


def load_test(data: list[Any]) -> SuiteTest:
    nodeid, path, line, written, why_not_run, *rest = data
    claims = [
        Claim(id, spec, waive, flag, tuple(map(tuple, more))) for id, spec, waive, flag, more in written
    ]
    return SuiteTest(nodeid, Source(path, line), claims, [], why_not_run, True, *rest)
