"""The trace: everything that a report shows. `schemas/trace.schema.json` describes it as stored."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, get_args

from pytest_codegenie._util.words import percent
from pytest_codegenie.findings import Finding, Source
from pytest_codegenie.markers.claims import Claim
from pytest_codegenie.markers.probes import Probe
from pytest_codegenie.observer.outcomes import Attempt, Outcome
from pytest_codegenie.specs.model import Case, Requirement, SpecInfo
from pytest_codegenie.trace.records import Mutation, RedResult, Waiver

SCHEMA = "codegenie.trace/1"

Verdict = Literal[
    "withdrawn",
    "deferred",
    "failed",
    "untested",
    "skipped",
    "incomplete",
    "flaky",
    "suspect",
    "hollow",
    "verified",
]
VERDICTS: tuple[Verdict, ...] = get_args(Verdict)
NOT_COUNTED = frozenset({"withdrawn", "deferred"})


@dataclass
class TracedRequirement(Requirement):
    #: The tests that link it, by its own ID or through its cases.
    tests: list[str] = field(default_factory=list)
    #: The entries of `named_tests`, its own and its cases', that match no test.
    missing_tests: list[str] = field(default_factory=list)
    #: None without a lock file.
    lock: Literal["current", "changed", "missing"] | None = None
    #: Its words in the lock file, where they differ.
    locked_text: str | None = None
    mutation: Mutation | None = None
    waivers: list[Waiver] = field(default_factory=list)
    verdict: Verdict = "untested"
    reasons: list[str] = field(default_factory=list)

    @property
    def is_gap(self) -> bool:
        return self.verdict != "verified" and self.verdict not in NOT_COUNTED


@dataclass
class TracedCase(Case):
    tests: list[str] = field(default_factory=list)


@dataclass(slots=True)
class TracedTest:
    nodeid: str
    outcome: Outcome
    source: Source
    #: The failure, the reason for the skip, or why it did not run.
    message: str = ""
    collected: bool = True
    #: Keys of what it links directly.
    requirements: list[str] = field(default_factory=list)
    cases: list[str] = field(default_factory=list)
    claims: list[Claim] = field(default_factory=list)
    attempts: list[Attempt] = field(default_factory=list)


@dataclass
class BlindSpot:
    """Tests that did not run and may link requirements, though we cannot tell which."""

    source: Source
    reason: str
    #: Keys; None for any requirement at all.
    could_link: list[str] | None
    #: The test files whose run would settle it.
    files: list[str] = field(default_factory=list)


@dataclass
class Run:
    complete: bool = True
    partial_reasons: list[str] = field(default_factory=list)
    commit: str | None = None
    dirty: bool = False
    labels: list[str] = field(default_factory=list)
    #: The options that narrowed the run.
    selection: list[str] = field(default_factory=list)
    allow_skips: bool = False
    exclude_tests: list[str] = field(default_factory=list)
    blind_spots: list[BlindSpot] = field(default_factory=list)
    #: The repository's web address, and the project's folder in it.
    repository: str | None = None
    folder: str = ""
    #: For `merge`: the whole catalog's fingerprint and size, what cut the run short, and what it collected.
    catalog: str = ""
    catalog_size: int = 0
    interruptions: list[str] = field(default_factory=list)
    whole_files: list[str] = field(default_factory=list)
    #: Labels that `merge --expect` asked for, and that no finished run had.
    lost_runs: list[str] = field(default_factory=list)
    #: An option such as `--collect-only` kept every test from running.
    only_collected: bool = False
    #: The configured ones, with their shapes.
    entry_points: dict[str, list[str]] = field(default_factory=dict)


@dataclass
class Summary:
    total: int
    verified: int
    percent: float
    by_verdict: dict[str, int]


@dataclass
class Trace:
    run: Run
    summary: Summary
    specs: list[SpecInfo]
    requirements: list[TracedRequirement]
    cases: list[TracedCase]
    tests: list[TracedTest]
    findings: list[Finding]
    red: list[RedResult] = field(default_factory=list)
    probes: list[Probe] = field(default_factory=list)

    @property
    def is_narrowed(self) -> bool:
        return bool(self.run.selection)

    @cached_property
    def red_by_test(self) -> dict[str, RedResult]:
        return {result.nodeid: result for result in self.red}

    @cached_property
    def bound_cases(self) -> dict[str, bool]:
        return {case.key: bool(case.tests) for case in self.cases}


def is_by_change(selection: Iterable[str]) -> bool:
    return any(option.startswith("--req-changed") for option in selection)


def summarise(requirements: list[TracedRequirement]) -> Summary:
    counts = dict.fromkeys(VERDICTS, 0)
    for requirement in requirements:
        counts[requirement.verdict] += 1
    total = len(requirements) - counts["withdrawn"] - counts["deferred"]
    verified = counts["verified"]
    return Summary(
        total, verified, percent(verified, total), {verdict: n for verdict, n in counts.items() if n}
    )
