"""Find the ID that a heading, bullet, paragraph or cell starts with, and how it is written."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace

from pytest_codegenie.specs.ids import IdRules, family
from pytest_codegenie.specs.rules.status import status_of_value
from pytest_codegenie.specs.rules.styled_text import (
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
#: A number that the author typed, and that does not make a list item: "1.2 WHEN …" or "2: It works".
WRITTEN_NUMBER = re.compile(
    rf"{BOLD}?(\d{{1,4}}(?:(?:\.\d{{1,3}}){{1,4}}|(?=:)))[.:]?{END_BOLD}?[.:]?\s(?![a-z])"
)

# Marks, brackets and emoji may come before the ID. A quotation mark may not: that is a mention.
_DECORATION = re.compile(r"""[^\w"'“‘(]{0,12}""")
_KINDS = (
    r"(?:(?:non-?)?functional )?requirement|req\.|use case|test case|(?:user )?story"
    r"|caso de uso|requisito|requerimiento|anforderung|exigence"
)
_LEVEL = r"(?:(?i:must|should|may|shall|could)(?: NOT| have)?|P\d)[\]):]"
# So may a section number, a level and a word for the kind of item, as in "3.2 Requirement: FR-1".
_NUMBER_AND_KIND = re.compile(
    rf"(?:\d{{1,3}}(?:\.\d{{1,3}}){{0,6}}[.)]?\s{_DECORATION.pattern})?"
    rf"(?:{_LEVEL}{_DECORATION.pattern})?"
    # After a label in bold, the ID is defined only if its own words follow.
    rf"(?P<kind>(?i:{_KINDS})(?: ?[-–—]|:|[{MARKS}]*:?[{MARKS}]*(?=\s\S++(?<![.,])[\s:–—-]++[A-Z][a-z]))?"
    rf"\s{_DECORATION.pattern})?"
)
# `(FR-1)`, and the `/F10/` of German specifications.
_ENCLOSED_ID = re.compile(
    r"""[^\w"'“‘(/]{0,12}(?:\((?P<round>[^\s()]{2,60})\)|/(?P<slashes>[A-Z]{1,4}\d{2,4}[A-Z]?)/)"""
)
# "AC #1: …" and "FR 4 — …" are AC1 and FR4.
_SPACED_ID = re.compile(
    r"(AC|N?FR|REQ|Req|RN?F|(?:UC|US|BR|SR|UR)(?!\W*\d{4}))(?:\.? ?[ #]|(?P<hyphen> [-–] ?|[-–] ))"
    rf"(?=\d[\d.]{{0,9}}[a-z]?(?:$|[{MARKS}:：.)\]\n]| [-–—(]| [A-Z][a-z]))"
)
# "ESR 4: …". With a prefix that we do not know, it takes a separator.
_OTHER_SPACED_ID = re.compile(
    r"([A-Z]{1,4}(?:[-_][A-Z]{1,6})?)(?: |(?P<hyphen> - ?|- ))"
    rf"(?=\d{{1,3}}(?:\.\d{{1,3}}){{0,3}}[{MARKS}]*(?:\.?[:：]|[.\]][ {MARKS}]| [-–—] ))"
)
_WORDS_BEFORE_NUMBERS = {
    "A",
    "I",
    "PART",
    "DAY",
    "WEEK",
    "TIER",
    "NOTE",
    "FIG",
    "PAGE",
    "TEST",
    "WAVE",
    "PR",
    "CASE",
}
_CLOSING_MARKS = re.compile(rf"[{MARKS}\]`】]*")
# The colon, dash or full stop between an ID and its text.
_SEPARATOR = re.compile(rf"[ {WRAP}]?(?:[:：—–|·。]|--?(?=[\s{MARKS}{WRAP}])|[.)]:?(?=[\s{MARKS}{WRAP}]|$))")
# A remark in brackets before the separator, as in "FR-1 (deferred): Floats".
_REMARK = re.compile(rf"\s?{BOLD}?[(\[（][^()\[\]\n]{{1,80}}[)\]）][{MARKS}]*")
# What joins two IDs in a list or range.
_JOINER = re.compile(r"\s?(?:[,/&+、~]|\.{2,3}|…)|\s(?:and|or|through|thru|to|vs\.?)\s")
_DASH = re.compile(r"\s?[-–—]\s?")
# An arrow, an "'s" or punctuation that never follows the ID of a definition.
_MENTION_PUNCTUATION = re.compile(r"\s?(?:→|->|=>|↔|←|⇒)|['’]s\b|[,;?/]|\.\.")
_WORD_AFTER_SUBJECT = re.compile(
    r"(?:is|was|are|were|has|have|and|or|depends|covers|requires|says|applies|remains|needs|in|of|also)\b"
)


@dataclass(frozen=True, slots=True)
class LeadingId:
    """An ID at the start of a text, and the signs that tell a definition from a mention."""

    id: str
    #: The styled text after the ID and its separator.
    rest: str = ""
    #: The words that share the ID's bold, as in `**AC-3 — title.** text`.
    title: str = ""
    #: The ID is bold or in brackets.
    emphasised: bool = False
    #: A colon, dash or the like follows the ID.
    separated: bool = False
    struck: bool = False
    #: The ID and the title are one link, as in a table of contents.
    is_only_link: bool = False
    #: It is written in a way that only requirements are, such as `/F10/`.
    is_announced: bool = False

    @property
    def reads_as_definition(self) -> bool:
        """Whether the text defines the ID, as "FR-1 Users sign in" does and "FR-1 covers login" does not."""
        if self.is_only_link:
            return False
        if self.separated or self.struck:
            return True
        if self.emphasised:
            return not self.is_subject_of_sentence
        words = plain(self.rest[:80])
        return bool(words) and not words[0].islower() and words[0] != "("

    @property
    def is_subject_of_sentence(self) -> bool:
        """Whether the text goes on to talk about the ID, as in "FR-2 is not built yet"."""
        return _WORD_AFTER_SUBJECT.match(plain(self.rest[:80])) is not None


def without_checkbox(styled: str) -> str:
    """Return the text without the `[ ]` or `[x]` that it may start with."""
    checkbox = CHECKBOX.match(styled)
    if checkbox:
        return styled[checkbox.end() :]
    return styled


def parse_leading_id(styled: str, id_rules: IdRules) -> LeadingId | None:
    """Return the one ID that the text starts with, or None if it starts with no ID or with several."""
    styled = without_checkbox(styled)
    enclosed = _ENCLOSED_ID.match(styled)
    if enclosed:
        return _parse_enclosed(enclosed, id_rules)
    start = _skip(_DECORATION, styled, 0)
    styled = _without_space_in_id(styled, start)
    identifier = id_rules.opening(styled[start : start + 200])
    # The `P1` of "[P1] FR-3" is a level.
    if identifier is None or styled.startswith(("P0]", "P1]", "P2]", "P3]"), start):
        later, later_start, styled = _id_after_number_and_kind(styled, start, id_rules)
        if later:
            identifier, start = later, later_start
    if identifier is None:
        return None

    id_end = _skip(_CLOSING_MARKS, styled, start + len(identifier))
    # The "x" stops `plain` from stripping a space after the ID.
    following = plain("x" + styled[id_end : id_end + 160])[1:]
    if _is_list_or_mention(identifier, following, id_rules):
        return None

    rest_start, remark = _skip_separator(styled, id_end)
    before_id = styled[:start]
    before_rest = styled[:rest_start]
    rest = styled[rest_start:].lstrip(f" \n{WRAP}")
    title = ""
    if before_rest.count(BOLD) > before_rest.count(END_BOLD):
        title = plain(rest.partition(END_BOLD)[0]).rstrip(".:：")
    is_in_link = before_id.count(LINK) > before_rest.count(END_LINK)
    return LeadingId(
        id=identifier,
        rest=remark + rest,
        title=title,
        emphasised=BOLD in before_id or "[" in before_id or "【" in before_id,
        separated=rest_start > id_end,
        struck=before_id.count(STRIKE) > before_id.count(END_STRIKE) or _is_struck_out(rest),
        is_only_link=is_in_link and not plain(rest.partition(END_LINK)[2]),
    )


def _parse_enclosed(found: re.Match[str], id_rules: IdRules) -> LeadingId | None:
    """Read `(FR-1) Text` as `[FR-1] Text`. On its own, an ID in round brackets only points somewhere."""
    group = found.lastgroup or ""
    identifier = plain(found[group]).strip("`")
    before = found.string[: found.start(group) - 1]
    after = found.string[found.end() :]
    if group == "round" and not (after.lstrip(f"`{MARKS}")[:1] in " :" and any(map(str.isalpha, after))):
        return None
    leading = parse_leading_id(f"{before}[{found[group]}]{after}", id_rules)
    if leading is None or leading.id != identifier:
        return None
    return replace(leading, is_announced=group == "slashes")


def _without_space_in_id(styled: str, start: int) -> str:
    spaced = _SPACED_ID.match(styled, start) or _OTHER_SPACED_ID.match(styled, start)
    if not spaced or spaced[1] in _WORDS_BEFORE_NUMBERS:
        return styled
    hyphen = "-" if spaced["hyphen"] else ""
    return styled[:start] + spaced[1] + hyphen + styled[spaced.end() :]


def _skip(pattern: re.Pattern[str], text: str, position: int) -> int:
    """Return the position after what the pattern matches at `position`."""
    found = pattern.match(text, position)
    return found.end() if found else position


def _id_after_number_and_kind(styled: str, start: int, id_rules: IdRules) -> tuple[str | None, int, str]:
    """Return the ID in a text such as "3.2 Requirement: FR-1", where it starts, and the text."""
    skipped = _NUMBER_AND_KIND.match(styled, start)
    if skipped is None or skipped.end() == start:
        return None, start, styled
    start = skipped.end()
    joined = _without_space_in_id(styled, start)
    identifier = id_rules.opening(joined[start : start + 200])
    is_story = "story" in (skipped["kind"] or "").lower()
    if identifier is None or (is_story and not id_rules.is_requirement(identifier)):
        return None, start, styled
    return identifier, start, joined


def _skip_separator(styled: str, id_end: int) -> tuple[int, str]:
    """Return the position after the ID's separator, and any remark in brackets that comes before it.

    Without a separator, the position is `id_end`.
    """
    separator = _SEPARATOR.match(styled, id_end)
    if separator:
        return _skip_closing_marks(styled, separator.end()), ""
    remark = _REMARK.match(styled, id_end)
    if remark:
        separator = _SEPARATOR.match(styled, remark.end())
        if separator:
            return _skip_closing_marks(styled, separator.end()), remark[0].strip() + " "
    return id_end, ""


def _skip_closing_marks(styled: str, position: int) -> int:
    """Return the position after the style that a separator is inside, as the colon of `**FR-1:**` is."""
    if styled[position : position + 1] in MARKS:
        return _skip(_CLOSING_MARKS, styled, position)
    return position


def _is_struck_out(rest: str) -> bool:
    """Return whether the whole text is struck, apart from a note. A struck first word is only an edit."""
    if not rest.lstrip(BOLD).startswith(STRIKE):
        return False
    note = plain(rest.partition(END_STRIKE)[2]).lstrip(" -–—(*[.")
    status, _ = status_of_value(note.rstrip(")]"))
    return is_struck(rest) or status == "withdrawn"


def _is_list_or_mention(identifier: str, following: str, id_rules: IdRules) -> bool:
    """Return whether what follows the ID makes it part of a list, a range or a passing mention."""
    if _MENTION_PUNCTUATION.match(following):
        return True
    joiner = _JOINER.match(following)
    if joiner:
        return id_rules.opening(following[joiner.end() :].lstrip(" `[")) is not None
    dash = _DASH.match(following)
    if not dash:
        return False
    has_spaces = " " in dash[0]
    after_dash = following[dash.end() :]
    other_id = id_rules.opening(after_dash)
    if other_id and family(other_id) == family(identifier):
        # In "FR-1 — FR-2 must run first", the second ID starts the text of the first.
        starts_sentence = after_dash[len(other_id) :].lstrip()[:1].islower()
        return not (has_spaces and starts_sentence)
    return not has_spaces and after_dash[:1].isdigit()
