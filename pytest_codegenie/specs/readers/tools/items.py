"""What the tools have in common: kinds of item, kinds of link, and statuses."""

from __future__ import annotations

import re
from itertools import islice
from pathlib import Path

from pytest_codegenie.errors import UnreadableError
from pytest_codegenie.findings import Code, Finding, Source
from pytest_codegenie.specs.ids import normalise
from pytest_codegenie.specs.model import SpecFile
from pytest_codegenie.specs.rules import status as statuses
from pytest_codegenie.specs.rules.entries import Entry

_NOT_LETTERS = re.compile(r"[^a-z]+")
# Whole names only: a "test requirement" is a requirement.
_EVIDENCE = re.compile(
    r"impl|implementation|tc|(?:[uis]|unit|integration|system)?test(?:case|suite|file|run|result|report)?"
)
_TO_PARENT = re.compile(
    r"(?:has)?parent|refines?|satisf(?:y|ies)|implements?|fulfill?s?|reali[sz]es?|covers|specifies"
    r"|derives?|derivesfrom|(?:is)?derivedfrom"
)
_TO_CHILD = re.compile(
    r"(?:has)?child|children|(?:is)?parentof"
    r"|(?:is)?(?:refined|satisfied|implemented|fulfilled|reali[sz]ed|covered)by"
)
_CONFLICT = re.compile(r"(?m)^<{7} ")


def letters(name: str) -> str:
    """`Test Case`, `test-case` and `TEST_CASE` are one name."""
    return _NOT_LETTERS.sub("", name.lower())


def is_evidence(kind: str) -> bool:
    """Whether items of this type are tests or code, which ask for nothing themselves."""
    return _EVIDENCE.fullmatch(letters(kind)) is not None


def leads_to_parent(link: str) -> bool:
    return _TO_PARENT.fullmatch(letters(link)) is not None


def leads_to_child(link: str) -> bool:
    return _TO_CHILD.fullmatch(letters(link)) is not None


def one_line(text: str) -> str:
    return " ".join(normalise(text).split())


def new_entry(identifier: str, line: int, title: str = "", text: str = "", status: str = "") -> Entry:
    text = "\n".join(part.rstrip() for part in normalise(text).split("\n")).strip()
    entry = Entry(one_line(identifier), line, title=one_line(title), paragraphs=[text])
    status = one_line(status)
    entry.take_status(*statuses.of_value("withdrawn" if status.lower() == "inactive" else status))
    return entry


def without_id(source: Source, field: str) -> Finding:
    return Code.MISSING_ID.finding(f"This item has no {field}, so it is not counted. Give it one.", source)


def refuse_conflict(text: str) -> None:
    if found := _CONFLICT.search(text):
        line = text.count("\n", 0, found.start()) + 1
        raise UnreadableError("It holds git conflict markers. Resolve the conflict.", line)


def folders_above(file: SpecFile) -> list[Path]:
    """From the file's own folder up to the project, or to the folder that it shares with the project."""
    depth = sum(part != ".." for part in file.name.split("/"))
    return list(islice(file.path.parents, depth))
