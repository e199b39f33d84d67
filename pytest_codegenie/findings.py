"""Places in the project, and what can be wrong at them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Literal, Self

__all__ = ["Finding", "Source"]

Severity = Literal["error", "warning"]
#: What the `severity` setting can make of a kind of finding.
Level = Literal["error", "warning", "ignore"]


class Code(StrEnum):
    """Every kind of finding that this package reports. Other packages give `Finding` codes of their own."""

    severity: Severity

    def __new__(cls, name: str, severity: Severity) -> Self:
        code = str.__new__(cls, name)
        code._value_ = name
        code.severity = severity
        return code

    # In the specs.
    UNREADABLE_SPEC = "unreadable-spec", "error"
    UNREAD_ID = "unread-id", "error"
    DUPLICATE_ID = "duplicate-id", "error"
    PARENT_CYCLE = "parent-cycle", "error"
    UNREAD_FILE = "unread-file", "warning"
    RESTATED_ID = "restated-id", "warning"
    EMPTY_SPEC = "empty-spec", "warning"
    MISSING_ID = "missing-id", "warning"
    MISSING_DESIGN_DOC = "missing-design-doc", "warning"
    MISSING_IN_DESIGN = "missing-in-design", "warning"
    UNKNOWN_PARENT = "unknown-parent", "warning"
    UNDEFINED_CASE = "undefined-case", "warning"
    ORPHAN_CASE = "orphan-case", "warning"

    # In the links between specs and tests.
    UNKNOWN_ID = "unknown-id", "error"
    AMBIGUOUS_ID = "ambiguous-id", "error"
    BAD_MARKER = "bad-marker", "error"
    LOST_MARKER = "lost-marker", "warning"
    MISSING_TEST = "missing-test", "warning"
    UNBOUND_CASE = "unbound-case", "warning"
    WITHDRAWN_LINKED = "withdrawn-linked", "warning"

    # In the other evidence.
    TEST_WEAKENED = "test-weakened", "error"
    DROPPED_REQUIREMENT = "dropped-requirement", "error"
    OLD_LOCK = "old-lock", "warning"
    UNUSED_ATTESTATION = "unused-attestation", "warning"
    NO_ASSERTION = "no-assertion", "warning"
    BAD_PROBE = "bad-probe", "warning"
    HOLLOW = "hollow", "warning"
    NOT_RED = "not-red", "warning"
    UNUSED_WAIVER = "unused-waiver", "warning"

    # In the configuration.
    UNUSED_SETTING = "unused-setting", "warning"

    def finding(self, message: str, source: Source, *subjects: str) -> Finding:
        """Return a finding of this kind."""
        return Finding(self.value, self.severity, message, source, subjects)


CODES = {code.value: code for code in Code}


@dataclass(frozen=True, order=True, slots=True)
class Source:
    """A line of a file. The path is relative to the project and uses `/`."""

    path: str
    line: int
    #: Where that is in a file without lines, such as "sheet Pumps, row 5". Then `line` only gives the order.
    place: str = field(default="", compare=False, repr=False)

    def __str__(self) -> str:
        if self.place:
            return f"{self.path}, {self.place}"
        return f"{self.path}:{self.line}"


@dataclass(frozen=True)
class Finding:
    """Something that is wrong at one place in the project."""

    code: str
    severity: Severity
    message: str
    source: Source
    #: The IDs or keys that it is about, so that a narrowed run can keep just its own findings.
    subjects: tuple[str, ...] = ()

    @classmethod
    def of(cls, code: str, message: str, source: Source, *subjects: str) -> Finding:
        """Return a finding with its code's severity. A code that is not one of ours gives a warning."""
        if code in CODES:
            return cls(str(code), CODES[code].severity, message, source, subjects)
        return cls(code, "warning", message, source, subjects)


def in_order(findings: Iterable[Finding]) -> list[Finding]:
    """Return the findings without repeats, errors first and then by place."""
    return sorted(
        set(findings), key=lambda f: (f.severity != "error", f.source, f.code, f.message, f.subjects)
    )


def level_of(finding: Finding, levels: Mapping[str, Level]) -> Level:
    """Return how grave a finding is under the `severity` setting. An unreadable spec is never lowered."""
    if finding.code == Code.UNREADABLE_SPEC:
        return finding.severity
    return levels.get(finding.code, finding.severity)


def apply_severity(
    findings: Iterable[Finding], levels: Mapping[str, Level]
) -> tuple[list[Finding], list[Finding]]:
    """Return the findings to report, at the severity that the setting gives them, and those it ignores."""
    reported = []
    ignored = []
    for finding in findings:
        level = level_of(finding, levels)
        if level == "ignore":
            ignored.append(finding)
        elif level == finding.severity:
            reported.append(finding)
        else:
            reported.append(replace(finding, severity=level))
    return in_order(reported), in_order(ignored)
