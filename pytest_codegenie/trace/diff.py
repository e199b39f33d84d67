"""What a change did to the requirements: the differences between two traces."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from pytest_codegenie._util.words import first_few, plural
from pytest_codegenie.findings import Code, Finding, Source, apply_severity
from pytest_codegenie.specs.wording import Identity, identity_of, pair_up, word_diff, words_of
from pytest_codegenie.trace.model import NOT_COUNTED, Summary, Trace, TracedRequirement, Verdict


@dataclass(frozen=True)
class Change:
    """One requirement that differs between two traces."""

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
    """The totals of two traces, and their differences by kind. A change may be of several kinds."""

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
    #: Only against a baseline file: the old gaps of which less is run, and the options that leave more out.
    less_covered: list[Change] = field(default_factory=list)
    narrowed_by: list[str] = field(default_factory=list)


def diff_traces(old: Trace, new: Trace) -> Diff:
    """Compare two traces. Of the requirements that it leaves out, a narrowed one says at most which exist."""
    result = Diff(old.summary, new.summary, new_errors=_new_errors(old, new))
    present = [*map(identity_of, new.requirements), *_left_out(new)]
    pairs = pair_up([identity_of(r) for r in old.requirements], present)
    for position, now in enumerate(new.requirements):
        if position in pairs:
            before = old.requirements[pairs[position]]
            _note_rewording(result, before, now)
            note_verdict(result, before.verdict, now)
        elif not old.is_narrowed:
            result.added.append(verdict_change(None, now))
            note_verdict(result, None, now)
    if not new.is_narrowed or new.run.catalog_ids:
        for before in _removed(old.requirements, present, pairs, len(new.requirements)):
            note_removal(result, before)
    return result


def _left_out(trace: Trace) -> list[Identity]:
    """Return the requirements that a trace lists and does not hold. Their words are not known."""
    held = {(requirement.source.path, requirement.id) for requirement in trace.requirements}
    identities = []
    for path, ids in trace.run.catalog_ids.items():
        identities += [(path, name, "") for name in ids if (path, name) not in held]
    return identities


def _removed(
    old: list[TracedRequirement], present: list[Identity], pairs: dict[int, int], first_left_out: int
) -> Iterator[TracedRequirement]:
    """Yield the old requirements that no present one is."""
    # Without its words, one that has moved to another spec can only be known by its ID.
    left_out = range(first_left_out, len(present))
    moved = Counter(present[position][1] for position in left_out if position not in pairs)
    kept = set(pairs.values())
    for position, before in enumerate(old):
        if position not in kept:
            moved[before.id] -= 1
            if moved[before.id] < 0:
                yield before


def regressions(changes: Diff) -> list[str]:
    """Return a phrase for each kind of change that is for the worse, but for new gaps."""
    phrases = []
    if changes.regressed:
        moves = [
            f"{c.key}: {c.old_verdict or 'new'} to {c.new_verdict or 'removed'}" for c in changes.regressed
        ]
        phrases.append(f"{plural(len(moves), 'regression')} ({first_few(moves)})")
    if changes.narrowed_by:
        phrases.append(f"the run is narrower than the baseline, by {first_few(changes.narrowed_by)}")
    if changes.less_covered:
        losses = [f"{change.key}: {change.detail}" for change in changes.less_covered]
        count = plural(len(losses), "requirement")
        phrases.append(f"the run covers less of {count} than the baseline ({first_few(losses, 1)})")
    if changes.new_errors:
        errors = [f"{finding.code} at {finding.source}" for finding in changes.new_errors]
        phrases.append(f"{plural(len(errors), 'new error')} ({first_few(errors)})")
    return phrases


def _note_rewording(result: Diff, before: TracedRequirement, now: TracedRequirement) -> None:
    old_words = words_of(before)
    new_words = words_of(now)
    if old_words != new_words:
        result.reworded.append(_change(now, before.verdict, now.verdict, word_diff(old_words, new_words)))


def note_verdict(result: Diff, was: Verdict | None, now: TracedRequirement) -> None:
    """Add a requirement to the list that its change of verdict belongs in. `was` is None for a new one."""
    if now.verdict == was:
        return
    change = verdict_change(was, now)
    was_counted = was is not None and was not in NOT_COUNTED
    if was == "verified" or now.verdict == "failed" or (was_counted and now.verdict in NOT_COUNTED):
        result.regressed.append(change)
    elif now.verdict == "verified":
        result.newly_verified.append(change)
    elif now.is_gap and not was_counted:
        result.new_gaps.append(change)


def note_removal(result: Diff, before: TracedRequirement) -> None:
    """Add a requirement that is gone. If it counted, that is a regression."""
    change = _change(before, before.verdict, None, "")
    result.removed.append(change)
    if before.verdict not in NOT_COUNTED:
        result.regressed.append(change)


def verdict_change(was: Verdict | None, now: TracedRequirement) -> Change:
    """Return the change to a requirement's present verdict, with the first reason for that."""
    return _change(now, was, now.verdict, next(iter(now.reasons), ""))


def _change(requirement: TracedRequirement, old: Verdict | None, new: Verdict | None, detail: str) -> Change:
    return Change(requirement.key, requirement.id, requirement.title, requirement.source, old, new, detail)


def _new_errors(old: Trace, new: Trace) -> list[Finding]:
    """Return the errors that the old trace lacks. An old error on a new line stays an old one."""
    # A finding is no newer for having been raised to an error since.
    old_findings, _ = apply_severity(old.all_findings, new.run.severity)
    known = Counter(topic_of(finding) for finding in old_findings if _was_an_error(finding, old))
    unmoved = {(finding.source, finding.message) for finding in old_findings}
    errors = [finding for finding in new.findings if finding.severity == "error"]
    # Those that have not moved are the old ones, so they are matched first.
    errors.sort(key=lambda finding: (finding.source, finding.message) not in unmoved)
    added = []
    for finding in errors:
        known[topic_of(finding)] -= 1
        if known[topic_of(finding)] < 0:
            added.append(finding)
    return added


def _was_an_error(finding: Finding, old: Trace) -> bool:
    """Return whether an old finding counts as an old error. One that was lowered then may be so."""
    return finding.severity == "error" or finding.code in old.run.severity


def topic_of(finding: Finding) -> tuple[str, str]:
    """Return what a finding is about, without its line."""
    if finding.subjects:
        return finding.code, finding.subjects[0].rpartition(":")[2]
    if finding.code == Code.BAD_MARKER:
        return finding.code, finding.message
    return finding.code, finding.source.path
