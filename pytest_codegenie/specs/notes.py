"""Notes beside a spec-kit `spec.md`: reviews, discussions and the like. They talk about its requirements."""

from __future__ import annotations

import os
import re
from pathlib import Path

from pytest_codegenie.specs.model import Document

_FEATURE_FOLDER = re.compile(r"\d+-.+")
_NOTE_WORD = re.compile(
    r"(?i)(?<![a-z])(?:discussions?|reviews?|notes?|analysis|repl(?:y|ies)|feedback|meetings?|minutes|drafts?"
    r"|retro(?:spective)?s?|reports?|summary|research|clarifications?|questions|decisions|progress|hand-?off"
    r"|brainstorm(?:ing)?|measurements|findings|audit|round ?\d+|scratch|history|archive)(?![a-z])"
)
_DEEPEST = 6


def is_note(path: Path) -> bool:
    """Return whether the file is in a numbered feature's folder, and its path there calls it a note."""
    for folder in path.parents[:_DEEPEST]:
        if _FEATURE_FOLDER.fullmatch(folder.name) and os.path.isfile(folder / "spec.md"):
            words = str(path.relative_to(folder).with_suffix(""))
            # In `004-review-queue`, "review" is what the feature is about.
            found = [word for word in _NOTE_WORD.findall(words) if word.lower() not in folder.name.lower()]
            return bool(found) and path.name != "spec.md"
    return False


def reduce_to_links(document: Document) -> None:
    """Take out all that a note would define. The tests that it names for a requirement stay."""
    document.requirements = []
    document.clauses = []
    document.attribute_rows = []
    document.findings = []
    document.rows = [row for row in document.rows if row.cases or row.named_tests]
    for row in document.rows:
        row.summary = None
        row.status = "active"
