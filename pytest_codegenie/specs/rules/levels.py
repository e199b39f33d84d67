"""How firmly a requirement is asked for: by its priority, or else by the keywords in its text."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import get_args

from pytest_codegenie.specs.model import Firmness

_PRIORITY_KEY = re.compile(
    r"(?:req(?:uirement)?[_-]?)?(?:prio(?:rity)?|pri|moscow|importance|obligation|necessity|level|keyword)"
    r"(?:_\(.*\)|_level|_priority)?|rfc[_-]?2119"
)
# A priority starts with its word, after a number or a sign such as "1 - " or "P2 (".
_PRIORITY = re.compile(
    r"(?im)^(?:\W|P?\d)*(?:(?P<must>must|shall|required|mandatory|essential|M$)|(?P<should>should|recommended|desirable)"
    r"|(?P<may>may|could|optional|nice[ -]to[ -]have|won['’]?t))\b"
)
_FURTHER_PRIORITY = re.compile(r"(?i)[,;/(]|\b(?:or|and)\b")
_MOSCOW_LETTERS: dict[str, Firmness] = {"M": "must", "S": "should", "C": "may", "W": "may"}

_MUST = re.compile(r"(?i:\b(?:must|shall|will|(?:has|have|needs?|required) to|cannot)\b)|\bREQUIRED\b")
# "Should the pump fail, ..." is a condition.
_SHOULD = re.compile(r"\b(?:should|SHOULD|RECOMMENDED|Should(?! (?:the|an?|any|it|there|this)\b))\b")
_MAY = re.compile(r"\b(?:may|MAY|OPTIONAL)\b")
# Beside these, "may" forbids or limits.
_LIMIT = re.compile(
    r"(?i)\b(?:no|not|never|nobody|none|nothing|neither|only|unless|until|at (?:most|least)|up to|exactly)\b"
)
# After these, it only describes: "Files that may be corrupt are refused".
_CLAUSE = re.compile(r"(?i)\b(?:that|which|who|because|since|as|so|if|when|whether|where)\b[^,]*$")
_SENTENCE_END = re.compile(r"(?<=[.;!?])\s|\n")
# Code, quotations and remarks ask for nothing.
_NOT_ASKING = re.compile(
    r"(?im)`[^`\n]*`|\"[^\"\n]*\"|“[^”\n]*”|\b(?:rationale|notes?|comments?|examples?|background|why):.*$"
)


def level_of(text: str, attributes: Mapping[str, str]) -> Firmness:
    """Return the level that a priority gives, else that of the text's strongest keyword, else `must`."""
    given: set[str | None] = set()
    for key, value in attributes.items():
        if is_priority_key(key):
            given.update(found.lastgroup for found in _PRIORITY.finditer(_FURTHER_PRIORITY.sub("\n", value)))
            # Under another header, C may as well be "critical".
            if "moscow" in key:
                given.add(_MOSCOW_LETTERS.get(value.upper()))
    levels: tuple[Firmness, ...] = get_args(Firmness)
    for level in levels:
        if level in given:
            return level
    return _level_of_text(text)


def is_priority_key(key: str) -> bool:
    """Return whether an attribute of this key may give a level."""
    return _PRIORITY_KEY.fullmatch(key) is not None


def _level_of_text(text: str) -> Firmness:
    if not _SHOULD.search(text) and not _MAY.search(text):
        return "must"
    text = _NOT_ASKING.sub("", text)
    if _MUST.search(text):
        return "must"
    level: Firmness = "must"
    for sentence in _SENTENCE_END.split(text):
        found = _MAY.search(sentence)
        if found and found[0].islower() and _CLAUSE.search(sentence[: found.start()][-200:]):
            continue
        if found and found[0] != "OPTIONAL" and _LIMIT.search(sentence) and not _SHOULD.search(sentence):
            return "must"
        if found:
            level = "may"
    if _SHOULD.search(text):
        return "should"
    return level
