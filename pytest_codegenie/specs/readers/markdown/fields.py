"""Labelled lines in an entry's text, such as `Parents:` and `Fixture:`, and a case's steps."""

from __future__ import annotations

import re

from pytest_codegenie.specs.ids import IdRules
from pytest_codegenie.specs.rules import status as statuses
from pytest_codegenie.specs.rules.entries import Entry, requirement_references
from pytest_codegenie.specs.rules.marked import BOLD, END_BOLD, WRAP, lines, plain, unstruck

_HARD_BREAK = "\ufdd7"
_FIELD = re.compile(
    r"(?i)(?:(?P<parents>parents?(?: requirements?| ids?)?|derived from|refines)|(?P<status>status)"
    r"|(?P<fixture>fixtures?)"
    r"|(?P<tests>tests?(?: ids?| cases?| functions?)?|(?:verified|tested) by|implemented in)"
    r"|(?P<covers>covers|verifies|validates|traces(?: to)?|req(?:uirement)?s?(?: ids?)?))"
    r"(?:\(s\))?\s?[:：]\s?"
)
_ANY_LABEL = re.compile(r"[A-Z][\w ]{1,30}[:：](?:\s|$)")
_KEYWORDS = (
    "Given|When|Then|And|But|Angenommen|Gegeben|Wenn|Dann|Und"
    "|Dado|Cuando|Entonces|Quando|Então|Soit|Quand|Alors"
)
_STEP = re.compile(rf"(?:{_KEYWORDS}|{_KEYWORDS.upper()})\b")
_BOLD_STEP = re.compile(rf"(?={BOLD}(?i:{_KEYWORDS}):?{END_BOLD})")


def take_text(entry: Entry, marked: str, rules: IdRules, bullet: str = "") -> None:
    """Add a paragraph to the entry, and read the fields and steps in it."""
    kept = []
    for statement in _statements(marked):
        if _take_field(entry, plain(unstruck(statement)), rules) == "status":
            # A move from "draft" to "done" is no change to the requirement.
            continue
        kept.append(statement)
        if entry.kind == "case":
            steps = (plain(part).rstrip(",") for part in _BOLD_STEP.split(statement))
            entry.steps += [step for step in steps if _STEP.match(step)]
    if text := plain(WRAP.join(kept)):
        entry.paragraphs.append(bullet + text)


def take_code(entry: Entry, code: str, rules: IdRules) -> None:
    entry.paragraphs.append("\n".join(line.rstrip() for line in code.split("\n")))
    if entry.kind == "case":
        for statement in _statements(WRAP.join(line.strip() for line in code.split("\n"))):
            words = plain(statement)
            if _STEP.match(words):
                entry.steps.append(words)
            else:
                _take_field(entry, words, rules)


def take_pair(entry: Entry, label: str, value: str, rules: IdRules) -> None:
    """A field written as a table row, a heading over its value, or front matter."""
    _take_field(entry, f"{label.rstrip(':')}: {value}", rules)


def is_field_label(label: str) -> bool:
    return _FIELD.fullmatch(label.rstrip(":： ") + ":") is not None


def _statements(marked: str) -> list[str]:
    """Lines, with those that only continue the one above joined to it."""
    if WRAP not in marked and "\n" not in marked:
        return [marked]
    statements: list[list[str]] = []
    for line in lines(marked.replace("\n", f"\n{_HARD_BREAK}")):
        words = plain(line[:100].removeprefix(_HARD_BREAK))
        after_status = bool(statements) and plain(statements[-1][0][:40]).lower().startswith("status")
        if (
            not statements
            or after_status
            or _STEP.match(words)
            or _FIELD.match(words)
            or _ANY_LABEL.match(words)
        ):
            statements.append([])
        statements[-1].append(line)
    return [WRAP.join(parts).replace(_HARD_BREAK, "\n") for parts in statements]


def _take_field(entry: Entry, words: str, rules: IdRules) -> str | None:
    found = _FIELD.match(words)
    if not found:
        return None
    value = words[found.end() :]
    if found["status"]:
        if len(value.split()) > 12 and statuses.of_value(value)[0] == "active":
            return None
        entry.take_status(*statuses.of_value(value))
    elif found["fixture"]:
        entry.fixture = entry.fixture or value
    elif found["tests"]:
        if statuses.of_value(value)[0] != "withdrawn":
            entry.take_tests(value, rules, any_id=False)
    elif found["parents"]:
        entry.parents += requirement_references(value, rules, entry.line)
    else:
        entry.covers += requirement_references(value, rules, entry.line)
    return found.lastgroup
