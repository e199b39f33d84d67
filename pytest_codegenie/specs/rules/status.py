"""The ways in which a spec withdraws or postpones a requirement.

Either takes it out of the total, so every rule here is narrow: "Deleted files go to the bin"
and "Deferred payments accrue interest" are ordinary requirements.
"""

from __future__ import annotations

import re

from pytest_codegenie.specs.model import Status

_GONE = "deleted|removed|withdrawn|obsolete|retired|superseded"
_LATER = "deferred|postponed"
_TAIL = r"\s?(?:$|[-–—:;,(]|(?:in|as|by|per|on|since|to|until|for)\b)"
_VALUE = re.compile(
    rf"(?i)\W{{0,4}}(?:(?P<gone>{_GONE}|rejected|cancell?ed|dropped|won.?t (?:do|fix))"
    rf"|{_LATER}|future|out[ -]of[ -]scope)\b"
)
_TAG = rf"[(\[](?P<word>{_GONE}|{_LATER})(?={_TAIL}|[)\]])[^)\]]{{0,200}}[)\]]"
_TOMBSTONES = (
    re.compile(rf"(?i)(?P<word>{_GONE}|{_LATER})(?:[.!]?$|\.\s|\s[-–—]\s|\s?[–—])"),
    re.compile(rf"(?i)(?P<word>{_GONE}|{_LATER}) (?:in|as of|since|to|until) (?:v|version |phase )?\d"),
    re.compile(rf"(?P<word>{_GONE.upper()}|{_LATER.upper()})(?:\.|{_TAIL})"),
    re.compile(rf"(?i){_TAG}"),
)
_RELEASE = r"(?i:(?:an? |the )?(?:[A-Z]{0,8}-?\d|version|phase|post|later|future|next|release|sprint))"
_TRAILING_TAG = re.compile(
    rf"(?:[(\[]|\s[-–—]\s)(?P<word>{_GONE.upper()}|{_LATER.upper()})\b[^)\]]{{0,200}}[)\]]?\.?$"
    rf"|[(\[](?i:(?P<lower>{_GONE}|{_LATER}))(?: (?:to|until|in|by) {_RELEASE}[^)\]]{{0,80}})?[)\]]\.?$"
)
_THINGS = r"(?: (?:requirements?|acceptance criteria|criteria|items|work|scope|enhancements|features))?"
_GONE_SECTION = re.compile(rf"(?:{_GONE})(?: (?:requirements?|acceptance criteria|criteria))?")
_LATER_SECTION = re.compile(
    rf"(?:{_LATER}|future|out[ -]of[ -]scope|post-mvp){_THINGS}(?: (?:to|until|for) .*| ?[(/].*)?"
)
_LATER_NOTE = re.compile(rf"(?i)(?:{_LATER})(?: (?:to|until)\b|[.:]|\s?[–—])")


def of_value(value: str) -> tuple[Status, str]:
    """The status that a Status column, a Status line or a TEST IDs cell gives."""
    found = _VALUE.match(value)
    if not found:
        return "active", ""
    reason = value[found.end() :].strip(" \n-–—:;,.")
    if reason[:1] + reason[-1:] in ("()", "[]"):
        reason = reason[1:-1]
    return "withdrawn" if found["gone"] else "deferred", " ".join(reason.split())


def of_text(text: str, is_title: bool = False) -> tuple[Status, str]:
    """The status that a requirement's opening words, or a tag at their end, give."""
    for tombstone in _TOMBSTONES:
        if found := tombstone.match(text):
            return of_value(found["word"])[0], text.partition("\n")[0]
    end = text[-300:]
    if found := _TRAILING_TAG.search(end):
        status = of_value(found["word"] or found["lower"])[0]
        # In a sentence the tag may be what the system shows: "A removed comment reads [deleted]".
        stands_apart = end[: found.start()].rstrip().endswith(".") or (found["word"] and found[0][0] == "(")
        if is_title or stands_apart or (status == "deferred" and found[0][0] == "("):
            return status, found[0].strip(" ()[].-–—")
    return "active", ""


def of_section(name: str) -> Status:
    """The status of everything under a heading. `name` is in lower case, without its number."""
    if _GONE_SECTION.fullmatch(name):
        return "withdrawn"
    if _LATER_SECTION.fullmatch(name):
        return "deferred"
    return of_text(name, is_title=True)[0] if name.endswith((")", "]")) else "active"


def postpones_section(first_paragraph: str) -> bool:
    return _LATER_NOTE.match(first_paragraph) is not None
