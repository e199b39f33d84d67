"""The ways in which a spec withdraws or defers a requirement.

Either takes it out of the total, so it takes an unmistakable word: one that is the whole value, or that a
separator follows. "Deleted files go to the bin" and "Rejected card shows an error" are ordinary sentences.
"""

from __future__ import annotations

import re

from pytest_codegenie.specs.model import Status

_WITHDRAWN = "deleted|removed|withdrawn|obsolete|retired|superseded"
_DEFERRED = "deferred|postponed"
_EITHER = f"{_WITHDRAWN}|{_DEFERRED}"

# The end, a colon, a dash, a bracket or a full stop. Not the hyphen of "future-dated", nor an arrow.
_SEPARATOR = r"(?:[^\w?/>→]{0,4}$|\s?[:：;–—]|\s--?\s(?!or |and |but )|\s?[(\[][^()\[\]]*[)\]]\W*$|[.!]\s|\n)"
# "v2", "REQ-9", "2026-03" or "a later release", but not "30 days".
_RELEASE = (
    r"(?i:(?:an? |the )?(?:[a-z]{1,12}(?:[-_][a-z]+)*[-_]?\d|\d[\d.-]*+(?! ?[a-z%])"
    r"|(?:version|phase|post|later|future|next|release|sprint|milestone|backlog)\b))"
)
_PREPOSITION = r"\s(?i:in|as of|by|per|since|to|until|for|from)\s"
# What follows the word when it is a status, as in "Removed: no use" and "Deferred to v2".
_AFTER_STATUS = rf"(?={_SEPARATOR}|{_PREPOSITION}{_RELEASE})"

# A status field holds nothing but a status, so more words count there.
_STATUS_WORD = re.compile(
    rf"(?i)[^\w~]{{0,4}}(?:(?P<withdrawn>{_WITHDRAWN}|rejected|cancell?ed|dropped|won.?t (?:do|fix))"
    rf"|{_DEFERRED}|future(?: (?:work|release|version|enhancement))?|out[ -]of[ -]scope)\b"
)
_ENDS_STATUS = re.compile(_AFTER_STATUS)
# "Deferred until the rig is built", where the field can only be about the requirement.
_REASON = re.compile(rf"{_PREPOSITION}|,\s|\s(?:because|due to|pending)\s|\s\d{{4}}-\d|\s?[(\[]")
# "Deferred, needs the rig". After "Rejected" or "Deleted", a comma may as well start a list of states.
_BEFORE_COMMA = re.compile(rf"(?i)\W*(?:{_DEFERRED}|withdrawn|obsolete|superseded),\s")

_UNDONE = re.compile(r"(?i)\b(?:reinstated|reactivated|reopened)\b")

_OPENING_NOTES = (
    # "Removed.", "Removed — merged into FR-2" or "Deferred to v2"
    re.compile(rf"(?i)(?P<word>{_EITHER})(?![:：;]){_AFTER_STATUS}"),
    # "This specification point has been removed."
    re.compile(
        r"(?i)this (?:requirement|clause|criterion|spec(?:ification)? (?:point|item)) (?:has been|was) "
        rf"(?P<word>{_EITHER}){_AFTER_STATUS}"
    ),
    # "REMOVED: no use for it"
    re.compile(rf"(?P<word>{_EITHER.upper()})(?:\s?[:：;(]|,\s[a-z])"),
    # "[Removed] Users sign in.", but not "[deleted] shall stand in for the author"
    re.compile(
        rf"[(\[](?i:(?P<word>{_EITHER}))(?:(?:\s?[:;,–—]|\s-\s|{_PREPOSITION})[^)\]]{{0,200}})?[)\]]"
        r"(?! (?:is|are|shall|must|should|will|[a-z]+s)\b)"
    ),
)

_CLOSING_TAG = re.compile(
    # "Login — REMOVED" or "Login (REMOVED for any reason)", but not "the state (DELETED or ARCHIVED)"
    rf"(?:[(\[]|\s[-–—]\s)(?P<capitals>{_EITHER.upper()})"
    rf"(?:(?:\s?[:;–—(]|\s-\s|,\s[a-z]|\s\d|{_PREPOSITION})[^)\]]{{0,200}})?[)\]]?\.?$"
    # "Floats (deferred to v2)", but not "Rendering is lazy (deferred until the tab opens)"
    rf"|[(\[](?i:(?P<any_case>{_EITHER}))(?:{_PREPOSITION}{_RELEASE}[^)\]]{{0,80}})?[)\]]\.?$"
)

# "Removed requirements", but not "Deleted items", which may be a feature.
_WITHDRAWN_SECTION = re.compile(rf"(?:{_WITHDRAWN})(?: (?:requirements?|acceptance criteria|criteria))?")
_POSTPONED = (
    rf"(?:{_DEFERRED}|future|out[ -]of[ -]scope|post-mvp)"
    r"(?: (?:requirements?|acceptance criteria|criteria|items|work|scope|enhancements|features))?"
)
# "Future work", "Deferred to v2" or "Out of scope / future", but not "Deferred (lazy) loading".
_DEFERRED_SECTION = re.compile(
    rf"{_POSTPONED}(?: (?:to|until|for) (?:{_RELEASE}|(?:this|now|the mvp|mvp)\b).*| ?\([^()]*\)"
    rf"| ?/ ?(?:{_POSTPONED}|non-goals|backlog|later|not planned))?"
)
# "Deferred to a later release."
_DEFERRAL_NOTE = re.compile(rf"(?i)(?:{_DEFERRED}){_AFTER_STATUS}")


def status_of_value(value: str, *, may_be_prose: bool = False) -> tuple[Status, str]:
    """Return the status and reason that a Status column or line gives.

    A cell of tests `may_be_prose`: "Rejected by the bank" there is what a test shows, and gives no reason.
    """
    found = _STATUS_WORD.match(value)
    if not found or _UNDONE.search(value):
        return "active", ""
    is_unmistakable = _ENDS_STATUS.match(value, found.end()) or _BEFORE_COMMA.match(value)
    if not is_unmistakable and (may_be_prose or not _REASON.match(value, found.end())):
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
    ends_sentence = tag[0].endswith(f"({tag['capitals']}).")
    is_remark = tag[0].startswith("(") and (tag["capitals"] or status == "deferred") and not ends_sentence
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


def is_subject_of(word: str, text: str) -> bool:
    """Return whether a heading, title or state of one word is what the requirement's text is about.

    "Deleted" over "Deleted mail is kept for a month" names a feature, and withdraws nothing.
    """
    if not word.isalpha() or status_of_text(text)[0] != "active":
        return False
    return word.casefold() in re.findall(r"\w+", text.casefold())
