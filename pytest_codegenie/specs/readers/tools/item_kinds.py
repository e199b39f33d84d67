"""What the names that other tools give to their kinds of item and link mean."""

from __future__ import annotations

import re

_NOT_LETTERS = re.compile(r"[^a-z]+")
# Whole names only: a "test requirement" is a requirement.
_TEST = re.compile(r"tc|(?:[uis]|unit|integration|system)?test(?:case|suite|file|run|result|report)?")
_CODE = ("impl", "implementation")
# Teams track these with the same directives.
_NO_REQUIREMENT = re.compile(
    r"doc(?:ument)?|risk|hazard|threat|decision|dec(?:rec)?|adr|issue|bug|task|question|action|person|team|role"
    r"|release|milestone|term|workflow|workproduct"
)
_LINK_TO_PARENT = re.compile(
    r"(?:has)?parent|refines?|satisf(?:y|ies)|implements?|fulfill?s?|reali[sz]es?|covers|specifies"
    r"|derives?|derivesfrom|(?:is)?derivedfrom"
)
_LINK_TO_CHILD = re.compile(
    r"(?:has)?child|children|(?:is)?parentof"
    r"|(?:is)?(?:refined|satisfied|implemented|fulfilled|reali[sz]ed|covered)by"
)


def only_letters(name: str) -> str:
    """Return the letters of a name in lower case, so that `Test Case` and `TEST_CASE` are equal."""
    return _NOT_LETTERS.sub("", name.lower())


def is_test_or_code(kind: str) -> bool:
    """Return whether items of this kind are tests or code, which ask for nothing themselves."""
    return is_test(kind) or only_letters(kind) in _CODE


def is_test(kind: str) -> bool:
    """Return whether items of this kind are tests."""
    return _TEST.fullmatch(only_letters(kind)) is not None


def is_no_requirement(kind: str) -> bool:
    """Return whether items of this kind are tests, code, risks, decisions or the like."""
    return is_test_or_code(kind) or _NO_REQUIREMENT.fullmatch(only_letters(kind)) is not None


def leads_to_parent(link: str) -> bool:
    """Return whether a link with this name goes from a child to its parent."""
    return _LINK_TO_PARENT.fullmatch(only_letters(link)) is not None


def leads_to_child(link: str) -> bool:
    """Return whether a link with this name goes from a parent to its child."""
    return _LINK_TO_CHILD.fullmatch(only_letters(link)) is not None
