"""Fold the findings of one cause into one entry, so that a terminal shows each cause and not each symptom."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence

from pytest_codegenie._util.words import first_few, plural
from pytest_codegenie.findings import Code, Finding
from pytest_codegenie.specs.ids import family
from pytest_codegenie.specs.restating import RESTATED_ADVICE

# Two findings take no more room than one and its count.
_FEWEST_FOLDED = 3
_MOST_NAMES = 8


def fold(findings: Sequence[Finding], most_entries: int) -> list[list[Finding]]:
    """Return the entries to show, each a list of findings, in the order of their first ones.

    Where there are too many causes to show, all the findings of a code are one entry, and no code is hidden.
    """
    entries = _entries(findings, _cause)
    if len(entries) > most_entries:
        return _entries(findings, _kind)
    return entries


def describe_entry(findings: Sequence[Finding]) -> str:
    """Return the sentence that follows the first finding of an entry: how many it holds, and on what."""
    paths = list(dict.fromkeys(finding.source.path for finding in findings))
    subjects = list(dict.fromkeys(finding.subjects[0] for finding in findings if finding.subjects))
    text = f"{len(findings)} like this"
    if len(paths) > 1:
        text += f" in {plural(len(paths), 'file')}"
    if len(subjects) > 1:
        text += f", about {first_few(subjects, _MOST_NAMES)}"
    elif len(paths) > 1:
        text += f": {first_few(paths)}"
    elif findings[0].source.place:
        # A place may hold a comma.
        places = dict.fromkeys(f"({finding.source.place})" for finding in findings)
        text += f", at {first_few(places)}"
    else:
        lines = dict.fromkeys(str(finding.source.line) for finding in findings)
        text += f", on {'lines' if len(lines) > 1 else 'line'} {first_few(lines, _MOST_NAMES)}"
    return f"{text}; -v shows each."


def _entries(findings: Sequence[Finding], key: Callable[[Finding], Hashable]) -> list[list[Finding]]:
    groups: dict[Hashable, list[Finding]] = defaultdict(list)
    for finding in findings:
        groups[key(finding)].append(finding)
    entries = []
    for finding in findings:
        group = groups[key(finding)]
        # That files restate each other is said once.
        if len(group) < _FEWEST_FOLDED and not finding.message.endswith(RESTATED_ADVICE):
            entries.append([finding])
        elif finding is group[0]:
            entries.append(group)
    return entries


def _kind(finding: Finding) -> Hashable:
    return finding.severity, finding.code


def _cause(finding: Finding) -> Hashable:
    """Return what the findings have in common that one repair would remove."""
    id_family = family(next(iter(finding.subjects), ""))
    if finding.code == Code.AMBIGUOUS_ID:
        # Specs that repeat each other, wherever the markers are.
        return _kind(finding), finding.message.endswith(RESTATED_ADVICE)
    if finding.code in (Code.UNKNOWN_ID, Code.UNKNOWN_PARENT):
        # A spec that is missing, or numbered anew.
        return _kind(finding), id_family
    if finding.code == Code.UNREAD_ID:
        # A form of definition that we do not read.
        return _kind(finding), finding.source.path, id_family
    if finding.code in (Code.BAD_MARKER, Code.BAD_PROBE, Code.UNUSED_SETTING):
        # Only the message tells one mistake from another.
        return _kind(finding), finding.message
    return _kind(finding), finding.source.path
