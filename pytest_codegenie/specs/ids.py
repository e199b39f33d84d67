"""What an ID looks like."""

from __future__ import annotations

import re
import string
from dataclasses import dataclass
from functools import cached_property

MAX_ID_LENGTH = 120
#: Any word that could be an ID. `IdRules.accepts` decides.
WORD = r"[A-Za-z][A-Za-z0-9]*+(?:[-_.][A-Za-z0-9]++)*+"

_WORD = re.compile(WORD)
_SEPARATOR = re.compile(r"[-_.]")
_LETTERS = re.compile(r"[A-Za-z]*")
_ENDS_IN_NUMBER = re.compile(r"\d(?:[a-z]{1,2}|[A-Z]|[-.][A-Za-z])?$")
_FAMILY = re.compile(r"[A-Za-z][A-Za-z0-9]*(?:[-_.][A-Za-z][A-Za-z0-9]*)*(?=[-_.]\d)|\D*")
_PLACEHOLDER = re.compile(r"(?i)IDs?|N+|X+|Y+|XYZ|NO|NUM|NUMBER|REF")
_FILE_ENDING = re.compile(r"\.(?:md|py|txt|csv|json|ya?ml|html?|pdf|js|ts)$")
_LOOKALIKE_CHARACTERS = str.maketrans(
    {"\u2010": "-", "\u2011": "-", "\u2212": "-", "\u00a0": " ", "\u202f": " ", "\u2007": " "}
    | dict.fromkeys("\u00ad\u200b\u2060\ufeff")
    # What an East Asian keyboard types for letters, digits and the hyphen.
    | {chr(ord(character) + 0xFEE0): character for character in string.ascii_letters + string.digits + "-"}
)


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_REQUIREMENT_PREFIXES = _words(
    "REQ RQ FR NFR AC SC SR BR UR US UC UJ DR TR SRS SRD SWR SYS SYSREQ SWREQ HLR LLR FREQ NFREQ RF RNF"
)
_CASE_PREFIXES = _words("TEST TC TST TESTCASE")
# Standards, algorithms and products that are written like IDs.
_LOOKALIKES = _words(
    "SHA MD UTF UCS ISO IEC IEEE RFC PEP CVE CWE GHSA AES RSA HS RS ES CRC BLAKE ED ECMA WCAG ANSI FIPS "
    "NIST DO MIL SAE HTTP TLS SSL IPV OAUTH BASE GPT COVID CP WIN ARM AMD INT UINT FLOAT PY GPL LGPL AGPL BSD"
)
# Numbered things that a spec holds beside its requirements.
_OTHER_ITEMS = _words("T TASK CHK ADR Q OQ OI RISK BUG ISSUE TODO STEP PHASE DEC DELETED REMOVED HAZ")


def normalise(text: str) -> str:
    """Turn the hyphens, spaces and wide letters of word processors into plain ones."""
    return text if text.isascii() else text.translate(_LOOKALIKE_CHARACTERS)


def family(identifier: str) -> str:
    """The part before the number: `REQ-UI` for `REQ-UI-04.2`, `FR` for `FR12`."""
    found = _FAMILY.match(identifier)
    return found[0] if found else ""


def prefix(identifier: str) -> str:
    found = _LETTERS.match(identifier)
    return found[0].upper() if found else ""


def names_area(identifier: str) -> bool:
    """`REQ-LOAN-01` means one thing across a project; `FR-001` starts again in every feature."""
    return _SEPARATOR.search(family(identifier)) is not None


def extends(child: str, parent: str) -> bool:
    """Whether `child` is numbered under `parent`, as `FR-1.2` and `FR-1-AC2` are under `FR-1`."""
    return child.startswith(parent) and child[len(parent) : len(parent) + 1] in (".", "-", "_")


def is_case_id(identifier: str) -> bool:
    return prefix(identifier) in _CASE_PREFIXES and DEFAULT_RULES.accepts(identifier)


def is_other_item(identifier: str) -> bool:
    return family(identifier).upper() in _OTHER_ITEMS


@dataclass(frozen=True)
class IdRules:
    """The project's `prefixes` and `id_pattern`. Each replaces a guess with the team's own word."""

    prefixes: tuple[str, ...] = ()
    pattern: str | None = None

    @cached_property
    def _custom(self) -> re.Pattern[str] | None:
        return re.compile(self.pattern) if self.pattern else None

    def opening(self, text: str) -> str | None:
        """The requirement or case ID that `text` starts with."""
        head = text[: MAX_ID_LENGTH + 2]
        word = _WORD.match(head)
        if self._custom and (found := self._custom.match(head)):
            whole = word is None or found.end() >= word.end()
            if whole and self.accepts(found[0]):
                return found[0]
        return word[0] if word and (self.accepts(word[0]) or is_case_id(word[0])) else None

    def accepts(self, word: str) -> bool:
        if len(word) > MAX_ID_LENGTH:
            return False
        if self.prefixes and not self._has_configured_prefix(word):
            return False
        if self._custom:
            return self._custom.fullmatch(word) is not None
        if not _WORD.fullmatch(word) or _FILE_ENDING.search(word):
            return False
        first, *rest = _SEPARATOR.split(word)
        if rest and _PLACEHOLDER.fullmatch(rest[-1]):
            return False
        numbered = _ENDS_IN_NUMBER.search(word) is not None
        if self.prefixes:
            return numbered or (bool(rest) and word.isupper())
        letters = prefix(word)
        if letters in _REQUIREMENT_PREFIXES or (letters in _CASE_PREFIXES and not word.startswith("test_")):
            has_words = first in ("REQ", "FR", "NFR", "AC", "TEST") and bool(rest) and word.isupper()
            return has_words or (numbered and (bool(rest) or first[: len(letters)].isupper()))
        if letters in _LOOKALIKES and not names_area(word) and not re.search(r"[-_]0\d", word):
            return False
        return numbered and word[: len(letters)].isupper()

    def is_requirement(self, identifier: str) -> bool:
        """Whether the ID alone says that it names a requirement, and not a risk, say."""
        if self.prefixes or self.pattern:
            return self.accepts(identifier)
        parts = _SEPARATOR.split(family(identifier).upper())
        return not is_case_id(identifier) and (
            parts[0] in _REQUIREMENT_PREFIXES or not {"REQ", "FR", "NFR", "AC"}.isdisjoint(parts)
        )

    def _has_configured_prefix(self, word: str) -> bool:
        return any(
            word.startswith(wanted) and not (wanted[-1].isalpha() and word[len(wanted) :][:1].isalpha())
            for wanted in self.prefixes
        )


DEFAULT_RULES = IdRules()
