"""What the shape of a word says about it, in any script. `specs/ids.py` has the readers' stricter view."""

from __future__ import annotations

import re

from pytest_codegenie.specs import ids
from pytest_codegenie.specs.rules.vocabulary import REQUIREMENT_NOUNS

_BEFORE_NUMBER = re.compile(r"(?<=[^\W\d_])[-_.\s#/:]+(?=\d)")
_FAMILY = re.compile(r".*?(?:[^\W_](?=[-_]\d)|[^\W\d_](?=\.\d))|[^\d\s#/:]*")
_HYPHEN_AND_NUMBER = re.compile(r"[^\W\d_]\w*-.*\d(?:[-.]?\w{1,2})?")
_NOT_AN_ID = re.compile(
    r".*\.(?:[a-z]{3,5}|md|py|js|ts|cs)"  # a file's name
    r"|[^-_.]*\d[^\W\d_]{3}.*"  # a name such as `S3Backend`
    r"|([A-Z]+)\d+-\1\d+"  # a range such as `P1-P3`
    r"|(?i:v\d.*|.*[-_\d](?:nn+|x+|yy+|x\.y|ids?))"  # a version, and a placeholder
)
_PLAINLY_REQUIREMENT = re.compile(r"(?:.*[-_.])?(?:REQ|N?FR|AC)(?:[-_.].*)?")
_NOUN = re.compile(f"(?i){REQUIREMENT_NOUNS}")
_FEATURE_OR_CHORE = re.compile(r"(?:TASK|TODO|ISSUE|STEP|PHASE|BUG)-.*")
# The first ID of a range such as `FR-1-FR-5`, or of a file's name such as `FR-1-login`.
_FIRST_ID = re.compile(r".*?\d(?=-(?:[^\W\d_]+[-_]?\d+$|[a-z]{2}))")


def key_of(identifier: str) -> str:
    """Return what is equal for `AC 1`, `ac-1` and `AC1`."""
    return _BEFORE_NUMBER.sub("", identifier).casefold()


def family_of(identifier: str) -> str:
    """Return the part before the number, in upper case. A plain number has none."""
    found = _FAMILY.match(identifier)
    if not found or identifier[0].isdigit():
        return ""
    return found[0].upper().rstrip("-_.")


def first_id_in(identifier: str) -> str:
    """Return the ID that a range or a file's name starts with, or nothing."""
    found = _FIRST_ID.match(identifier)
    return found[0] if found else ""


def is_not_an_id(word: str) -> bool:
    """Return whether the word is a name, a version or a placeholder."""
    return _NOT_AN_ID.fullmatch(word) is not None


def has_usual_shape(identifier: str) -> bool:
    """Return whether it is in capitals, with a hyphen and a number. `S3`, `P1` and `step-2` are not."""
    start = identifier.partition("-")[0]
    return start == start.upper() and _HYPHEN_AND_NUMBER.fullmatch(identifier) is not None


def says_requirement(identifier: str) -> bool:
    """Return whether the ID alone says that it is a requirement's. `SR-1` does, but `US1` may be anything."""
    family = family_of(identifier)
    if _PLAINLY_REQUIREMENT.fullmatch(family):
        # `req1` and `req1-core` are names.
        return not identifier.islower() or not identifier[len(family) :][:1].isdigit()
    if _NOUN.fullmatch(family):
        return True
    return has_usual_shape(identifier) and ids.DEFAULT_RULES.is_requirement(family)


def may_name_feature(identifier: str) -> bool:
    """Return whether the prefix is that of a chore, but may as well be a feature's, as in a to-do app."""
    return _FEATURE_OR_CHORE.fullmatch(identifier) is not None
