"""The ways in which a spec withdraws or defers a requirement.

Either takes it out of the total, so every rule here is narrow: "Deleted files go to the bin"
and "Deferred payments accrue interest" are ordinary requirements.
"""

from __future__ import annotations

import re

from pytest_codegenie.specs.model import Status

_WITHDRAWN = "deleted|removed|withdrawn|obsolete|retired|superseded"
_DEFERRED = "deferred|postponed"
_EITHER = f"{_WITHDRAWN}|{_DEFERRED}"

# A status field holds nothing but a status, so more words count there.
_STATUS_VALUE = re.compile(
    rf"(?i)\W{{0,4}}(?:(?P<withdrawn>{_WITHDRAWN}|rejected|cancell?ed|dropped|won.?t (?:do|fix))"
    rf"|{_DEFERRED}|future|out[ -]of[ -]scope)\b"
)

# What follows the word when it is a status: nothing, punctuation or a preposition. Never a noun.
_AFTER_STATUS = r"\s?(?:$|[-–—:;,(]|(?:in|as|by|per|on|since|to|until|for)\b)"
_OPENING_NOTES = (
    # "Removed." or "Removed — merged into FR-2"
    re.compile(rf"(?i)(?P<word>{_EITHER})(?:[.!]?$|\.\s|\s[-–—]\s|\s?[–—])"),
    # "Deferred to v2"
    re.compile(rf"(?i)(?P<word>{_EITHER}) (?:in|as of|since|to|until) (?:v|version |phase )?\d"),
    # "REMOVED: no use for it"
    re.compile(rf"(?P<word>{_EITHER.upper()})(?:\.|{_AFTER_STATUS})"),
    # "[Removed] Users sign in."
    re.compile(rf"(?i)[(\[](?P<word>{_EITHER})(?={_AFTER_STATUS}|[)\]])[^)\]]{{0,200}}[)\]]"),
)

_RELEASE = r"(?i:(?:an? |the )?(?:[A-Z]{0,8}-?\d|version|phase|post|later|future|next|release|sprint))"
_CLOSING_TAG = re.compile(
    # "Login — REMOVED" or "Login (REMOVED for any reason)"
    rf"(?:[(\[]|\s[-–—]\s)(?P<capitals>{_EITHER.upper()})\b[^)\]]{{0,200}}[)\]]?\.?$"
    # "Floats (deferred to v2)", but not "Rendering is lazy (deferred until the tab opens)"
    rf"|[(\[](?i:(?P<any_case>{_EITHER}))(?: (?:to|until|in|by) {_RELEASE}[^)\]]{{0,80}})?[)\]]\.?$"
)

# "Removed requirements", but not "Deleted items", which may be a feature.
_WITHDRAWN_SECTION = re.compile(rf"(?:{_WITHDRAWN})(?: (?:requirements?|acceptance criteria|criteria))?")
# "Future work" or "Deferred to v2"
_DEFERRED_SECTION = re.compile(
    rf"(?:{_DEFERRED}|future|out[ -]of[ -]scope|post-mvp)"
    r"(?: (?:requirements?|acceptance criteria|criteria|items|work|scope|enhancements|features))?"
    r"(?: (?:to|until|for) .*| ?[(/].*)?"
)
# "Deferred to a later release."
_DEFERRAL_NOTE = re.compile(rf"(?i)(?:{_DEFERRED})(?: (?:to|until)\b|[.:]|\s?[–—])")


def status_of_value(value: str) -> tuple[Status, str]:
    """Return the status and reason that a Status column, a Status line or a cell of tests gives."""
    found = _STATUS_VALUE.match(value)
    if not found:
        return "active", ""
    reason = value[found.end() :].strip(" \n-–—:;,.")
    if reason[:1] + reason[-1:] in ("()", "[]"):
        reason = reason[1:-1]
    reason = " ".join(reason.split())
    if found["withdrawn"]:
        return "withdrawn", reason
    return "deferred", reason


def status_of_text(text: str, is_title: bool = False) -> tuple[Status, str]:
    """Return the status and reason that a requirement's opening words, or a tag at its end, give."""
    for note in _OPENING_NOTES:
        found = note.match(text)
        if found:
            status, _ = status_of_value(found["word"])
            return status, text.partition("\n")[0]

    end = text[-300:]
    tag = _CLOSING_TAG.search(end)
    if not tag:
        return "active", ""
    status, _ = status_of_value(tag["capitals"] or tag["any_case"])
    # In a sentence the tag may be what the system shows: "A removed comment reads [deleted]".
    follows_sentence = end[: tag.start()].rstrip().endswith(".")
    is_remark = tag[0].startswith("(") and (tag["capitals"] or status == "deferred")
    if is_title or follows_sentence or is_remark:
        return status, tag[0].strip(" ()[].-–—")
    return "active", ""


def status_of_section(name: str) -> Status:
    """Return the status of everything under a heading. `name` is in lower case, without its number."""
    if _WITHDRAWN_SECTION.fullmatch(name):
        return "withdrawn"
    if _DEFERRED_SECTION.fullmatch(name):
        return "deferred"
    if name.endswith((")", "]")):
        status, _ = status_of_text(name, is_title=True)
        return status
    return "active"


def defers_section(first_paragraph: str) -> bool:
    """Return whether the first paragraph of a section says that the section is deferred."""
    return _DEFERRAL_NOTE.match(first_paragraph) is not None
