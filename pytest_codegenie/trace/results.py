"""What a pytest run gave, before it meets the specs."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from pytest_codegenie.findings import Finding, Source
from pytest_codegenie.markers.claims import Claim
from pytest_codegenie.markers.lost import MarkedAt
from pytest_codegenie.markers.probes import Probe
from pytest_codegenie.observer.outcomes import Attempt

#: The name of the test that stands for all the scenarios of a file which was not collected.
ALL_SCENARIOS = "(scenarios)"


class Binding(NamedTuple):
    """The Gherkin scenarios that a test runs."""

    #: The real path of a feature file or of a folder of them, from the project. `.` is any file at all.
    path: str
    #: For a test known only from source: the name of one scenario, or empty for all.
    name: str = ""
    #: For a collected test: the line of its scenario, and those of the Examples that have its row.
    lines: tuple[int, ...] = ()


@dataclass(slots=True)
class SuiteTest:
    """One test of the suite, whether it ran or not."""

    nodeid: str
    source: Source
    claims: list[Claim] = field(default_factory=list)
    attempts: list[Attempt] = field(default_factory=list)
    why_not_run: str = ""
    #: False for a test known only from its source. It stands for all of its parameters, or, where its node ID
    #: is only a path, for all the tests of a file that links nothing.
    collected: bool = True
    docstring: str = ""
    #: The qualifier for the IDs in its docstring.
    default_spec: str | None = None
    checks_nothing: bool = False
    #: Where its markers were made. It is given only for a test that gained some as it ran.
    marked_at: Sequence[MarkedAt] = ()
    scenarios: tuple[Binding, ...] = ()

    @property
    def has_passed(self) -> bool:
        """Whether some attempt went through all of the test's code."""
        return any(attempt.outcome in ("passed", "xpassed", "partly-skipped") for attempt in self.attempts)

    @property
    def ran_to_its_end(self) -> bool:
        """Whether some attempt got as far as a pass or a failure."""
        return any(attempt.outcome not in ("skipped", "unfinished") for attempt in self.attempts)


@dataclass(frozen=True)
class UnknownLinks:
    """A place in the suite that did not run, and whose links cannot be worked out."""

    source: Source
    reason: str
    #: IDs, or beginnings of IDs followed by `*`.
    patterns: frozenset[str]
    #: The test files whose run would settle it.
    files: tuple[str, ...] = ()


@dataclass(frozen=True)
class UnreachedMarker:
    """A `LostMarker`, before its IDs meet the specs."""

    source: Source
    message: str
    #: IDs, or beginnings of IDs followed by `*`.
    patterns: frozenset[str] = frozenset()
    spec: str | None = None
    in_doubt: bool = False


@dataclass
class Results:
    """All that one run learned about the suite."""

    tests: list[SuiteTest] = field(default_factory=list)
    unknown_links: list[UnknownLinks] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    #: What cut the run short, or kept a file from being collected.
    interruptions: list[str] = field(default_factory=list)
    #: The files whose tests are all in `tests`.
    whole_files: list[str] = field(default_factory=list)
    only_collected: bool = False
    probes: list[Probe] = field(default_factory=list)
    unreached_markers: list[UnreachedMarker] = field(default_factory=list)
    #: The files that pytest imported, and whose markers were followed to its tests.
    followed_files: list[str] = field(default_factory=list)

    def add_unknown(self, source: Source, reason: str, patterns: set[str], files: Sequence[str] = ()) -> None:
        """Add links that cannot be told. `files` are the test files concerned, if not the source's own."""
        if patterns:
            self.unknown_links.append(
                UnknownLinks(source, reason, frozenset(patterns), (*files,) or (source.path,))
            )
