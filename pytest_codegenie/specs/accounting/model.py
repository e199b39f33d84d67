"""What the accounting finds, and what it decides about each."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum
from typing import Literal, NamedTuple, Self

from pytest_codegenie.findings import Finding, Source

#: - start: it opens a heading, item, paragraph, row or record.
#: - title: it opens the top heading of the document.
#: - later: it follows another ID in its row, a label such as "See:", or a line that was wrapped.
#: - closing: it ends its line, in brackets.
#: - hidden: it is in a code block or a comment.
Place = Literal["start", "title", "later", "closing", "hidden"]

#: The label of an opening that is a Gherkin tag. What follows a tag never defines its ID again.
TAG_LABEL = "@"


class Opening(NamedTuple):
    """Something shaped like an ID, where a definition could stand."""

    id: str
    line: int
    place: Place
    #: The rest of its line.
    words: str = ""
    #: The part of its line that says "shall" or the like, and else the first of the next few lines that does.
    demand: str = ""
    demand_below: str = ""
    #: The column, labels and headings that it stands under, in lower case, the nearest first.
    titles: tuple[str, ...] = ()
    #: What it is called, as in "See: FR-1" and "Requirement 4".
    label: str = ""
    #: In a table, the header of the next column.
    beside: str = ""
    #: The file has it with other characters that look the same, such as a dash for the hyphen.
    is_mistyped: bool = False


class Rule(StrEnum):
    """Every rule by which a file or an ID is accounted for."""

    reason: str

    def __new__(cls, name: str, reason: str) -> Self:
        rule = str.__new__(cls, name)
        rule._value_ = name
        rule.reason = reason
        return rule

    DEFINITION = "definition", "it is defined here"
    DEFINED_ELSEWHERE = "defined-elsewhere", "it is defined elsewhere"
    OTHER_TEXT = "other-text", "its definition has other text"
    CODE_OR_COMMENT = "code-or-comment", "it is in a code block or a comment"
    SETTING = "setting", "ignore_ids, prefixes or id_pattern leaves it out"
    LOOK_ALIKE = "look-alike", "it is a standard, a version, a file's name or a placeholder"
    OTHER_ITEM = "other-item", "it is a risk, task, decision or the like, by its prefix, heading or column"
    EXAMPLE = "example", "it is under a heading or label that says so"
    CITATION = "citation", "it only points at something, and demands nothing"
    GROUP = "group", "it names the document, or a group of the IDs that are defined"
    PART_OF_TEXT = "part-of-text", "it numbers a part of a requirement's text"
    NO_SIGN = "no-sign", "its family is not one of requirements, and nothing else says that it is one"
    NO_RULE = "no-rule", "no requirement came of it, and no rule sets it aside"

    READER = "reader", "a reader took it"
    NOTHING_DEFINED = "nothing-defined", "it was searched, and defines nothing"
    NO_DOCUMENT = "no-document", "it is a picture, code or a tool's file"
    OUR_REPORT = "our-report", "this package wrote it"
    EXCLUDED = "excluded", "the exclude setting names it"
    HIDDEN = "hidden", "it is hidden, or an editor's or a tool's own"
    OTHER_PROJECT = "other-project", "it has settings of its own, or is a virtual environment"
    ARCHIVE = "archive", "it is in OpenSpec's archive of finished changes"
    WORKING_PAPER = "working-paper", "it is a spec-kit plan, task list or checklist beside a spec.md"
    NOTE = "note", "it is a review, discussion or the like beside a spec.md, so only its links count"
    INCIDENTAL = "incidental", "docs/ holds it, and it plainly defines no requirement that the specs lack"
    NO_READER = "no-reader", "no reader knows its type"
    NOT_SEARCHED = "not-searched", "the usual spec folders define requirements, so its folder is left out"
    UNREADABLE = "unreadable", "it cannot be read"


Outcome = Literal["requirement", "case", "mention", "read", "set aside", "reported"]


@dataclass(frozen=True)
class Decision:
    """What became of one file, or of one ID at one line."""

    kind: Literal["file", "id"]
    #: The file's path, or the ID.
    name: str
    source: Source
    outcome: Outcome
    rule: Rule
    #: What the rule's own reason leaves out, such as where the ID is defined.
    detail: str = ""
    finding: Finding | None = None

    @property
    def reason(self) -> str:
        """The rule's reason, with the detail."""
        if self.detail:
            return f"{self.rule.reason} ({self.detail})"
        return self.rule.reason
