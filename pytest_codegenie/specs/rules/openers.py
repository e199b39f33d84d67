"""The ID that opens a heading, bullet, paragraph or cell, and what follows it."""

from __future__ import annotations

import re
from dataclasses import dataclass

from pytest_codegenie.specs.ids import IdRules, family
from pytest_codegenie.specs.rules.marked import (
    BOLD,
    END_BOLD,
    END_LINK,
    END_STRIKE,
    LINK,
    MARKS,
    STRIKE,
    WRAP,
    is_struck,
    plain,
)

CHECKBOX = re.compile(r"\[[ xX~/-]?\]\s*")
# Marks, brackets and emoji may come before the ID. A quotation mark may not: that is a mention.
_DECORATION = r"""[^\w"'“‘(]{0,12}"""
_LEAD = re.compile(_DECORATION)
_LABEL = re.compile(
    rf"(?:\d{{1,3}}(?:\.\d{{1,3}}){{0,6}}[.)]?\s{_DECORATION})?"
    rf"(?P<word>(?i:requirement|req\.|use case|test case|(?:user )?story):?\s{_DECORATION})?"
)
# "AC #1: …" and "FR 4 — …" are AC1 and FR4.
_SPACED_ID = re.compile(rf"(AC|N?FR|REQ) ?[ #](?=\d[\d.]{{0,9}}[a-z]?(?:$|[{MARKS}:：.)]| [-–—(]))")
_CLOSERS = re.compile(rf"[{MARKS}\]`】]*")
_SEPARATOR = re.compile(rf"[ {WRAP}]?(?:[:：—–|·。]|--?(?=[\s{MARKS}{WRAP}])|[.)](?=[\s{MARKS}{WRAP}]|$))")
_ASIDE = re.compile(rf"\s?{BOLD}?[(\[（][^()\[\]\n]{{1,80}}[)\]）][{MARKS}]*")
_JOINER = re.compile(r"\s?(?:[,/&+、~]|\.{2,3}|…)|\s(?:and|or|through|thru|to|vs\.?)\s")
_NOT_A_SUBJECT = re.compile(r"\s?(?:→|->|=>|↔|←|⇒)|['’]s\b|[,;?/]|\.\.")
_GOES_ON_AS_SENTENCE = re.compile(
    r"(?:is|was|are|were|has|have|and|or|depends|covers|requires|says|applies|remains|needs|in|of|also)\b"
)


@dataclass(frozen=True, slots=True)
class Opener:
    id: str
    #: Marked text after the ID and its separator.
    rest: str = ""
    #: What shares the ID's bold, as in `**AC-3 — title.** text`.
    title: str = ""
    #: The ID is bold or in brackets.
    emphasised: bool = False
    separated: bool = False
    struck: bool = False
    #: ID and title are one link, as in a table of contents.
    only_links: bool = False

    @property
    def reads_as_definition(self) -> bool:
        """ "FR-1 covers sign-in" is about FR-1; "FR-1 Users sign in" is FR-1."""
        words = plain(self.rest[:80])
        if self.only_links:
            return False
        if self.separated or self.struck:
            return True
        if self.emphasised:
            return not self.is_subject
        return bool(words) and not words[0].islower() and words[0] != "("

    @property
    def is_subject(self) -> bool:
        return _GOES_ON_AS_SENTENCE.match(plain(self.rest[:80])) is not None


def parse_opener(marked: str, rules: IdRules) -> Opener | None:
    if box := CHECKBOX.match(marked):
        marked = marked[box.end() :]
    start = _end(_LEAD, marked, 0)
    if spaced := _SPACED_ID.match(marked, start):
        marked = marked[:start] + spaced[1] + marked[spaced.end() :]
    identifier = rules.opening(marked[start : start + 200])
    if identifier is None:
        label = _LABEL.match(marked, start)
        if label is None or label.end() == start:
            return None
        start = label.end()
        identifier = rules.opening(marked[start : start + 200])
        names_story = "story" in (label["word"] or "").lower()
        if identifier is None or (names_story and not rules.is_requirement(identifier)):
            return None
    lead = marked[:start]
    after_id = start + len(identifier)
    position = _end(_CLOSERS, marked, after_id)
    if _lists_more(identifier, plain("x" + marked[position : position + 160])[1:], rules):
        return None
    separator = _SEPARATOR.match(marked, position)
    aside = ""
    if not separator and (found := _ASIDE.match(marked, position)):
        separator = _SEPARATOR.match(marked, found.end())
        aside = found[0].strip() + " " if separator else ""
    if separator:
        position = (
            _end(_CLOSERS, marked, separator.end())
            if marked[separator.end() :][:1] in MARKS
            else (separator.end())
        )
    before, rest = marked[:position], marked[position:].lstrip(f" \n{WRAP}")
    still_bold = before.count(BOLD) > before.count(END_BOLD)
    title = rest.partition(END_BOLD)[0] if still_bold else ""
    in_link = lead.count(LINK) > before.count(END_LINK)
    return Opener(
        id=identifier,
        rest=aside + rest,
        title=plain(title).rstrip(".:："),
        emphasised=BOLD in lead or "[" in lead or "【" in lead,
        separated=separator is not None,
        struck=lead.count(STRIKE) > lead.count(END_STRIKE) or _opens_struck(rest),
        only_links=in_link and not plain(rest.partition(END_LINK)[2]),
    )


def _end(pattern: re.Pattern[str], text: str, position: int) -> int:
    found = pattern.match(text, position)
    return found.end() if found else position


def _opens_struck(rest: str) -> bool:
    """All of the text is struck, with at most a note after it. A struck first word is only an edit."""
    if not rest.lstrip(BOLD).startswith(STRIKE):
        return False
    note = plain(rest.partition(END_STRIKE)[2]).lstrip(" -–—(*[.")
    return is_struck(rest) or note.lower().startswith(("removed", "deleted", "withdrawn", "superseded"))


def _lists_more(identifier: str, following: str, rules: IdRules) -> bool:
    if _NOT_A_SUBJECT.match(following):
        return True
    if joiner := _JOINER.match(following):
        return rules.opening(following[joiner.end() :].lstrip(" `[")) is not None
    if dash := re.match(r"\s?[-–—]\s?", following):
        after = following[dash.end() :]
        other = rules.opening(after)
        if other and family(other) == family(identifier):
            return " " not in dash[0] or not after[len(other) :].lstrip()[:1].islower()
        return " " not in dash[0] and after[:1].isdigit()
    return False
