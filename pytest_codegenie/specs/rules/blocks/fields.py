"""Read the labelled lines in an entry's text, such as `Parents:` and `Fixture:`, and a case's steps."""

from __future__ import annotations

import re

from pytest_codegenie.specs.ids import IdRules
from pytest_codegenie.specs.rules.blocks.labelled_values import labelled_values
from pytest_codegenie.specs.rules.entries import CodeBlock, SpecEntry
from pytest_codegenie.specs.rules.references import listed_requirements
from pytest_codegenie.specs.rules.status import status_of_value
from pytest_codegenie.specs.rules.styled_text import BOLD, END_BOLD, WRAP, plain, split_lines, without_struck

# Tells a line break that the author meant from a wrap, while the text is split into lines.
_HARD_BREAK = "\ufdd7"
# The name of the group that matches is the name of the field.
_FIELD_LABEL = re.compile(
    r"(?i)(?:(?P<parents>parents?(?: requirements?| ids?)?|derived from|refines)"
    r"|(?P<status>status)"
    r"|(?P<fixture>fixtures?)"
    r"|(?P<tests>tests?(?: ids?| cases?| functions?)?|(?:verified|tested) by|implemented in)"
    r"|(?P<covers>covers|verifies|validates|traces(?: to)?|req(?:uirement)?s?(?: ids?)?))"
    r"(?:\(s\))?\s?[:：]\s?"
)
_ANY_LABEL = re.compile(r"[A-Z][\w ]{1,30}[:：](?:\s|$)")
_STEP_KEYWORDS = (
    "Given|When|Then|And|But|Angenommen|Gegeben|Wenn|Dann|Und"
    "|Dado|Cuando|Entonces|Quando|Então|Soit|Quand|Alors"
)
_STEP = re.compile(rf"(?:{_STEP_KEYWORDS}|{_STEP_KEYWORDS.upper()})\b")
# A bold keyword starts a step even in the middle of a line.
_BEFORE_BOLD_KEYWORD = re.compile(rf"(?={BOLD}(?i:{_STEP_KEYWORDS}):?{END_BOLD})")
_TITLE_FIELD = re.compile(r"(?im)^(?:- )?(?:title|name) ?[:：] ?(.{1,200}?)(?= [A-Z]\w+:|$)")
_MAX_STATUS_WORDS = 12


def add_paragraph(
    entry: SpecEntry, styled: str, id_rules: IdRules, bullet: str = "", *, follows_id: bool = False
) -> None:
    """Add a paragraph to the entry, and read the fields and steps in it."""
    kept = []
    for position, statement in enumerate(_statements(styled)):
        for label, value in labelled_values(statement, follows_id=follows_id and not position):
            entry.add_attribute(label, value)
        if _read_field(entry, plain(without_struck(statement)), id_rules) == "status":
            # A move from "draft" to "done" is not a change to the requirement's text.
            continue
        kept.append(statement)
        if entry.kind == "case":
            parts = [plain(part).rstrip(",") for part in _BEFORE_BOLD_KEYWORD.split(statement)]
            entry.steps += filter(_STEP.match, parts)
    text = plain(WRAP.join(kept))
    if text:
        entry.paragraphs.append(bullet + text)


def add_code(entry: SpecEntry, code: str, id_rules: IdRules) -> None:
    """Add a code block to the entry. For a case, read the steps and fields in it."""
    lines = code.split("\n")
    entry.paragraphs.append(CodeBlock("\n".join(line.rstrip() for line in lines)))
    if entry.kind != "case":
        return
    for statement in _statements(WRAP.join(line.strip() for line in lines)):
        words = plain(statement)
        if _STEP.match(words):
            entry.steps.append(words)
        else:
            _read_field(entry, words, id_rules)


def read_labelled_value(entry: SpecEntry, label: str, value: str, id_rules: IdRules) -> None:
    """Read a field that is written as a table row, as a heading over its value, or as metadata."""
    _read_field(entry, f"{label.rstrip(':')}: {value}", id_rules)


def take_title_from_text(entry: SpecEntry) -> None:
    """Give the entry the title that a `Title:` line of its text has."""
    found = _TITLE_FIELD.search(entry.text)
    if found:
        entry.title = found[1].strip()


def is_field_label(label: str) -> bool:
    """Return whether the label is that of a field that we read, such as "Status"."""
    return _FIELD_LABEL.fullmatch(label.rstrip(":： ") + ":") is not None


def _statements(styled: str) -> list[str]:
    """Split the text at each line that starts a step or a field. Other lines continue the one above."""
    if WRAP not in styled and "\n" not in styled:
        return [styled]
    first, *others = split_lines(styled.replace("\n", f"\n{_HARD_BREAK}"))
    statements = [[first]]
    for line in others:
        words = plain(line[:100].removeprefix(_HARD_BREAK))
        # A status takes one line, so that the text after it is not dropped with it.
        follows_status = plain(statements[-1][0][:40]).lower().startswith("status")
        if follows_status or _STEP.match(words) or _FIELD_LABEL.match(words) or _ANY_LABEL.match(words):
            statements.append([line])
        else:
            statements[-1].append(line)
    return [WRAP.join(lines).replace(_HARD_BREAK, "\n") for lines in statements]


def _read_field(entry: SpecEntry, words: str, id_rules: IdRules) -> str | None:
    """Store the field that the words start with in the entry. Return its name, or None if there is none."""
    label = _FIELD_LABEL.match(words)
    if not label:
        return None
    name = label.lastgroup
    value = words[label.end() :]
    if name == "status":
        status, reason = status_of_value(value)
        # So many words are a sentence of the requirement.
        if status == "active" and len(value.split()) > _MAX_STATUS_WORDS:
            return None
        if not entry.has_status_field:
            entry.update_status(status, reason)
            entry.has_status_field = bool(value)
    elif name == "fixture":
        entry.fixture = entry.fixture or value
    elif name == "tests":
        # "Tests: removed" is about the tests, and does not withdraw the requirement.
        status, _ = status_of_value(value)
        if status != "withdrawn":
            entry.add_tests(value, id_rules, may_be_prose=True)
    elif name == "parents":
        entry.parents += listed_requirements(value, id_rules, entry.line)
    else:
        entry.covers += listed_requirements(value, id_rules, entry.line)
    return name
