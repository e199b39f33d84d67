"""The trace: everything that a report shows. Its fields are those of the trace file."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, get_args

from pytest_codegenie._util.words import percent
from pytest_codegenie.config.value_types import Method
from pytest_codegenie.findings import Finding, Level, Source
from pytest_codegenie.markers.claims import Claim
from pytest_codegenie.markers.lost import LostMarker
from pytest_codegenie.markers.probes import Probe
from pytest_codegenie.observer.outcomes import Attempt, Outcome
from pytest_codegenie.specs.model import Case, Requirement, SpecInfo
from pytest_codegenie.trace.code_map import StoredCodeMap
from pytest_codegenie.trace.evidence_records import (
    Attestation,
    CodePlace,
    FileHash,
    LockState,
    Mutation,
    RedResult,
    Waiver,
)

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
#: In order of precedence: where several apply, a requirement gets the first.
VERDICTS: tuple[Verdict, ...] = get_args(Verdict)
NOT_COUNTED = frozenset({"withdrawn", "deferred"})


@dataclass
class TracedRequirement(Requirement):
    """A requirement with its evidence and its verdict."""

    #: The tests that link it, by its own ID or through its cases.
    tests: list[str] = field(default_factory=list)
    #: The entries of `named_tests`, its own and its cases', that match no test.
    missing_tests: list[str] = field(default_factory=list)
    #: None without a lock file.
    lock: LockState | None = None
    #: Its words in the lock file, where they differ.
    locked_text: str | None = None
    #: What has changed since it was locked, and who locked it when.
    lock_changes: list[str] = field(default_factory=list)
    locked_by: str = ""
    locked_at: str = ""
    #: Its own and its cases', the earliest first.
    attestations: list[Attestation] = field(default_factory=list)
    #: The methods of the attestations that verify it. Empty where it takes its tests or children.
    verified_by: list[Method] = field(default_factory=list)
    #: One of its passing tests ran a check that could have failed. None where that was not measured.
    checked: bool | None = None
    mutation: Mutation | None = None
    #: The functions that its tests run, the most specific to it first. None without `--req-code`.
    code: list[CodePlace] | None = None
    waivers: list[Waiver] = field(default_factory=list)
    verdict: Verdict = "untested"
    reasons: list[str] = field(default_factory=list)

    @property
    def is_gap(self) -> bool:
        """Whether it counts towards the total and is not verified."""
        return self.verdict != "verified" and self.verdict not in NOT_COUNTED

    @property
    def is_unchecked(self) -> bool:
        """Whether it is verified by tests that ran no check, and has no waiver."""
        return self.verdict == "verified" and self.checked is False and not (self.waivers or self.verified_by)

    @property
    def means(self) -> str:
        """How it is verified where that is not by tests, such as "by inspection". Otherwise it is empty."""
        if not self.verified_by:
            return ""
        return f"by {in_words(self.verified_by)}"


@dataclass
class TracedCase(Case):
    """A planned test, with the node IDs of the tests that carry it out."""

    tests: list[str] = field(default_factory=list)


@dataclass(slots=True)
class TracedTest:
    """A test, with its outcome and with what it links."""

    nodeid: str
    outcome: Outcome
    source: Source
    #: The failure, the reason for the skip, or why it did not run.
    message: str = ""
    #: False for a test known only from its source. It stands for all of its parameters.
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
class RunPart:
    """One of the runs that a merge joins."""

    label: str
    started: str
    environment: dict[str, str]


@dataclass
class GateOutcome:
    """What one gate said of a trace."""

    name: str
    passed: bool
    shortfalls: list[str]
    #: What a reader must know of its reach.
    notes: list[str] = field(default_factory=list)


@dataclass
class Run:
    """How the evidence came about. Judging works out the first two fields, and the others are facts."""

    complete: bool = True
    partial_reasons: list[str] = field(default_factory=list)
    commit: str | None = None
    dirty: bool = False
    labels: list[str] = field(default_factory=list)
    #: The options that narrowed the run, as reports show them.
    selection: list[str] = field(default_factory=list)
    allow_skips: bool = False
    exclude_tests: list[str] = field(default_factory=list)
    blind_spots: list[BlindSpot] = field(default_factory=list)
    #: The repository's web address, and the project's folder in it.
    repository: str | None = None
    folder: str = ""
    #: The fingerprint and size of the whole catalog, also where the run was narrowed.
    catalog: str = ""
    catalog_size: int = 0
    #: What cut the run short, or kept a file from being collected.
    interruptions: list[str] = field(default_factory=list)
    #: The files whose tests are all listed.
    whole_files: list[str] = field(default_factory=list)
    #: Labels that `merge --expect` asked for, and that no finished run had.
    lost_runs: list[str] = field(default_factory=list)
    #: An option such as `--collect-only` kept every test from running.
    only_collected: bool = False
    #: The configured entry points for probes, with their shapes.
    entry_points: dict[str, list[str]] = field(default_factory=dict)
    #: The git ref, where the run was narrowed to what changed since one.
    changed_since: str | None = None
    #: Only then: the files that git could not compare, and those that changed and were not looked at.
    uncompared_files: list[str] = field(default_factory=list)
    unexamined_files: list[str] = field(default_factory=list)
    #: Only then: the IDs of the whole catalog by spec, to tell a removed requirement from an unchanged one.
    catalog_ids: dict[str, list[str]] = field(default_factory=dict)
    #: What `--req-spec` named, from the project.
    spec_paths: list[str] = field(default_factory=list)
    #: The trace files among its inputs that a later run set out to replace, and did not.
    stale_traces: list[str] = field(default_factory=list)
    #: The setting of that name.
    severity: dict[str, Level] = field(default_factory=dict)
    #: Those of the whole suite, also where the run was narrowed.
    lost_markers: list[LostMarker] = field(default_factory=list)
    #: The files that pytest imported, and whose markers were followed to its tests.
    followed_files: list[str] = field(default_factory=list)
    #: The project's name, when the run began in ISO 8601, and the versions and platform that it had.
    project: str = ""
    started: str = ""
    environment: dict[str, str] = field(default_factory=dict)
    #: Only in a merge, whose `started` is the earliest of these and whose `environment` is what they share.
    parts: list[RunPart] = field(default_factory=list)
    #: The arguments that it takes to run some of its tests again, from the project.
    rerun_with: list[str] = field(default_factory=list)

    @property
    def all_parts(self) -> list[RunPart]:
        """The runs of a merge, or this one alone. There is none in a trace that does not say when it ran."""
        if self.parts or not (self.started or self.environment):
            return self.parts
        return [RunPart(", ".join(self.labels), self.started, self.environment)]


@dataclass
class Summary:
    """The totals of some requirements. Those that are withdrawn or deferred are not in `total`."""

    total: int
    verified: int
    percent: float
    by_verdict: dict[str, int]
    #: How many of the verified ones rest on attestations, by their methods.
    attested: dict[str, int] = field(default_factory=dict)


@dataclass
class Trace:
    """The judged requirements of a project, with all the evidence behind their verdicts."""

    run: Run
    summary: Summary
    specs: list[SpecInfo]
    requirements: list[TracedRequirement]
    cases: list[TracedCase]
    tests: list[TracedTest]
    findings: list[Finding]
    red: list[RedResult] = field(default_factory=list)
    probes: list[Probe] = field(default_factory=list)
    #: The files that the run began with. A merge has each version of one that differed between its runs.
    files: list[FileHash] = field(default_factory=list)
    #: Those that the `severity` setting keeps out of `findings`. No report lists them.
    ignored_findings: list[Finding] = field(default_factory=list)
    #: Only with `--req-code`: the functions that no requirement's tests run, and the map that `merge` needs.
    untraced: list[CodePlace] | None = None
    code_map: StoredCodeMap | None = None
    #: The gates that it was put through.
    gates: list[GateOutcome] = field(default_factory=list)

    @property
    def all_findings(self) -> list[Finding]:
        """The findings, ignored or not. Whatever draws a conclusion from a finding must take these."""
        return self.findings + self.ignored_findings

    @property
    def is_narrowed(self) -> bool:
        """Whether it holds only a selection of the catalog."""
        return bool(self.run.selection)

    @cached_property
    def tests_by_nodeid(self) -> dict[str, TracedTest]:
        """The tests by node ID."""
        return {test.nodeid: test for test in self.tests}

    @cached_property
    def red_by_test(self) -> dict[str, RedResult]:
        """The red-first results by node ID."""
        return {result.nodeid: result for result in self.red}

    @cached_property
    def bound_cases(self) -> dict[str, bool]:
        """For each case's key, whether a test carries it out."""
        return {case.key: bool(case.tests) for case in self.cases}


def summarise(requirements: Iterable[TracedRequirement]) -> Summary:
    """Count the requirements by verdict."""
    counts = dict.fromkeys(VERDICTS, 0)
    attested: dict[str, int] = {}
    for requirement in requirements:
        counts[requirement.verdict] += 1
        if requirement.verified_by:
            means = in_words(requirement.verified_by)
            attested[means] = attested.get(means, 0) + 1
    total = sum(count for verdict, count in counts.items() if verdict not in NOT_COUNTED)
    verified = counts["verified"]
    by_verdict: dict[str, int] = {verdict: count for verdict, count in counts.items() if count}
    return Summary(total, verified, percent(verified, total), by_verdict, dict(sorted(attested.items())))


def in_words(methods: Iterable[Method]) -> str:
    """Return the methods as they follow "by", such as "inspection and analysis"."""
    return " and ".join(methods).replace("manual", "manual test")
