"""What a change did to the requirements."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field

from pytest_codegenie.findings import Code, Finding, Source
from pytest_codegenie.specs.wording import identity_of, pair_up, word_diff, words_of
from pytest_codegenie.trace.model import NOT_COUNTED, Summary, Trace, TracedRequirement, Verdict


@dataclass(frozen=True)
class Change:
    key: str
    id: str
    title: str
    source: Source
    #: None where the requirement is not in that trace.
    old_verdict: Verdict | None
    new_verdict: Verdict | None
    #: Why it has its new verdict, or how its words changed.
    detail: str = ""


@dataclass
class Diff:
    old: Summary
    new: Summary
    #: It left `verified`, became `failed`, or stopped being counted.
    regressed: list[Change] = field(default_factory=list)
    newly_verified: list[Change] = field(default_factory=list)
    added: list[Change] = field(default_factory=list)
    reworded: list[Change] = field(default_factory=list)
    removed: list[Change] = field(default_factory=list)
    #: It is counted now and was not before, and it is not verified.
    new_gaps: list[Change] = field(default_factory=list)
    new_errors: list[Finding] = field(default_factory=list)


def diff(old: Trace, new: Trace) -> Diff:
    """A narrowed trace says nothing of the requirements that it leaves out."""
    result = Diff(old.summary, new.summary, new_errors=_new_errors(old, new))
    pairs = pair_up([*map(identity_of, old.requirements)], [*map(identity_of, new.requirements)])
    for position, now in enumerate(new.requirements):
        before = old.requirements[pairs[position]] if position in pairs else None
        if before is None and old.is_narrowed:
            continue
        was = before.verdict if before else None
        change = _change(now, was, now.verdict, next(iter(now.reasons), ""))
        was_counted = was is not None and was not in NOT_COUNTED
        if before is None:
            result.added.append(change)
        elif words_of(before) != words_of(now):
            result.reworded.append(_change(now, was, now.verdict, word_diff(words_of(before), words_of(now))))
        if now.verdict == was:
            continue
        if was == "verified" or now.verdict == "failed" or (was_counted and now.verdict in NOT_COUNTED):
            result.regressed.append(change)
        elif now.verdict == "verified":
            result.newly_verified.append(change)
        elif now.is_gap and not was_counted:
            result.new_gaps.append(change)
    kept = set(pairs.values())
    for position, before in enumerate([] if new.is_narrowed else old.requirements):
        if position not in kept:
            change = _change(before, before.verdict, None, "")
            result.removed.append(change)
            if before.verdict not in NOT_COUNTED:
                result.regressed.append(change)
    return result


def _change(requirement: TracedRequirement, old: Verdict | None, new: Verdict | None, detail: str) -> Change:
    return Change(requirement.key, requirement.id, requirement.title, requirement.source, old, new, detail)


def _new_errors(old: Trace, new: Trace) -> list[Finding]:
    """By what each is about, so that an old error on a new line stays an old one."""

    def about(finding: Finding) -> tuple[str, str]:
        if finding.subjects:
            return finding.code, finding.subjects[0].rpartition(":")[2]
        return finding.code, finding.message if finding.code == Code.BAD_MARKER else finding.source.path

    known = Counter(about(finding) for finding in old.findings if finding.severity == "error")
    unmoved = set(old.findings)
    errors = []
    for finding in sorted((f for f in new.findings if f.severity == "error"), key=lambda f: f not in unmoved):
        known[about(finding)] -= 1
        if known[about(finding)] < 0:
            errors.append(finding)
    return errors
