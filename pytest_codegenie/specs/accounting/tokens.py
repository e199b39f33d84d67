"""Find the ID that opens a line or cell, in any script and behind any decoration."""

from __future__ import annotations

import re
from typing import NamedTuple

from pytest_codegenie.specs.ids import MAX_ID_LENGTH, IdRules
from pytest_codegenie.specs.rules.vocabulary import OBLIGATION, REQUIREMENT_NOUNS

_MAX_TAGS = 4

_WORD_START = re.compile(r"[^\W_]")
# A script without spaces runs the text straight on from the ID's number.
_WORD = re.compile(r"[^\W\d_](?:[-_.]?(?:\d(?![\u2e80-\ud7ff])|[^\W\d_]))*+(?:[-_.]?\d)?")
# `REQ-AUTH-LOGIN`, and `REQ-export-pdf` before a colon.
_NAMED_ID = re.compile(r"(?:REQ|N?FR|AC)[-_][^a-z\s]++(?![\w-])|(?:REQ|N?FR)[-_][\w-]++(?=\W?\s?[:|—–]|$)")
# The start of `requirements.REQ-3`.
_KEY_PATH = re.compile(r"[a-z_.]+\.(?=[A-Z]{2})")
# `REQ 3`, `FR #3`, `REQ/3` or "Requirement 3.1".
_SPACED_ID = re.compile(
    rf"(?:(?P<noun>(?i:(?:[^\W\d]++ )?(?:{REQUIREMENT_NOUNS})(?<!s)|req\.))|[A-Z]{{2,8}}|Req)"
    r"(?: [#/-] ?|[#/:]|- | |(?<=[\u2e80-\ud7ff]))(?:No\. ?)?"
    r"(?P<number>\d{1,6}(?:\.\d{1,3})*+[a-z]?)(?![0-9A-Za-z_])"
)
_NUMBER = re.compile(r"""(\d{1,9}(?:\.\d{1,4}){0,5}(?:[-.]?[a-z])?)["', ]*""")
# The "3.2.1" of a numbered statement, but not of "3.2.1 FR-1".
_CLAUSE_NUMBER = re.compile(r"\d{1,3}(?:\.\d{1,3}){1,5}+(?=[.:)]? \W*+[^\W\d]++[ ,])")
_TAG = re.compile(
    r"(?:\d[\d.]*+|(?:[^\W\d]|[ivxIVX]{2,5})(?=[.)])"  # the number or letter of a list
    r"|[A-Z]{2,12}+|[\w !-]{1,24}+(?=[\])}]|::)"  # `MUST`, `[new]` or a directive
    rf"|(?i:(?P<label>(?:[^\W\d]++ )?(?:{REQUIREMENT_NOUNS})|story)|req|item|note|user story|use case)"
    r")(?![\w-])"
)
_LABEL = re.compile(r"""(?P<label>(?:[^\W\d]|[ ()/-]){1,30}+)["']?\s?[:=](?!:)""")
_ID_NAME = re.compile(
    r"(?i)(?:.*[ _-]|req|requirement)?u?id|(?-i:.*[a-z]I[Dd])|identifier|req"
    rf"|(?:[^\W\d]+ )?(?:{REQUIREMENT_NOUNS})(?<!s)"
)
_NUMBER_COLUMN = re.compile(r"(?:.* )?(?:no|nr|number|ref)\W*|#")
_CLOSING = re.compile(r"(?:[(\[{][#: ]*+| @)(?P<id>[^\s()\[\]{}]{3,60}?)\s?[)\]}]?\.?$")


class Token(NamedTuple):
    """A word that is shaped like an ID."""

    id: str
    #: The rest of its cell.
    rest: str
    #: What comes before it and a colon, as "See" does in "See: FR-1".
    label: str = ""


def is_id_name(name: str) -> bool:
    """Return whether a label or a column's header says that its value is the ID of the record."""
    return _ID_NAME.fullmatch(name) is not None


def opening_tokens(cell: str, header: str, id_rules: IdRules) -> list[Token]:
    """Return the IDs that have only decoration before them. `header` is that of the cell's column."""
    position = 0
    label = ""
    tags: list[Token] = []
    for _ in range(_MAX_TAGS + 1):
        start = _WORD_START.search(cell, position)
        if not start:
            break
        text = cell[start.start() :]
        key_path = _KEY_PATH.match(text)
        if key_path:
            position = start.start() + key_path.end()
            continue
        token = _spaced_id(text, label) or _word(text, label, id_rules) or _number(text, label, header)
        if token and "-" in token.id:
            return [token]
        if token:
            tags.append(token)
            # The `[P1]` of "[P1] FR-3 Export" is only a tag.
            if not token.rest.startswith(("] ", ") ")):
                break
            position = len(cell) - len(token.rest)
            continue
        skipped = _LABEL.match(text) or _TAG.match(text)
        if not skipped:
            break
        # An emoji's name stands between colons.
        if not cell.endswith(":", 0, start.start()) or is_id_name(skipped["label"] or ""):
            label = (skipped["label"] or label).strip()
        position = start.start() + skipped.end()
    return tags


def closing_token(text: str, id_rules: IdRules) -> Token | None:
    """Return the ID in brackets that the text ends with, as in "The list is sorted. [FR-3]"."""
    closing = _CLOSING.search(text[-80:])
    token = closing and _word(closing["id"], "", id_rules)
    if not token or token.rest:
        return None
    return Token(token.id, text)


def _spaced_id(text: str, label: str) -> Token | None:
    found = _SPACED_ID.match(text)
    if not found:
        return None
    if found["noun"]:
        return Token(found["number"], text[found.end() :], found["noun"])
    return Token(found[0], text[found.end() :], label)


def _word(text: str, label: str, id_rules: IdRules) -> Token | None:
    head = text[: MAX_ID_LENGTH + 2]
    word = _WORD.match(head)
    identifier = ""
    if word and (any(map(str.isdigit, word[0])) or _NAMED_ID.match(head)):
        identifier = word[0]
    if id_rules.is_configured:
        identifier = max(identifier, id_rules.opening(head) or "", key=len)
    if not identifier:
        return None
    return Token(identifier, text[len(identifier) :], label)


def _number(text: str, label: str, header: str) -> Token | None:
    """Return a plain number that a label or column calls an ID, or that numbers a statement."""
    number = _NUMBER.fullmatch(text)
    if number and (is_id_name(label) or is_id_name(header) or _NUMBER_COLUMN.fullmatch(header)):
        return Token(number[1], "", label)
    clause = _CLAUSE_NUMBER.match(text)
    if clause and not label and OBLIGATION.search(text):
        return Token(clause[0], text[clause.end() :])
    return None
