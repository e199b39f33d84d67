"""What an ID looks like, and what its shape says about it."""

from __future__ import annotations

import re
import string
from dataclasses import dataclass, field
from functools import cached_property

from pytest_codegenie.specs.ranges import RangeBudget

MAX_ID_LENGTH = 120
# Latin, Greek and Cyrillic. A script without spaces would run its text straight on from the ID.
_LATIN = "A-Za-zÀ-ÖØ-öø-ɏḀ-ỿ"
_LETTER = f"{_LATIN}Α-ωЀ-ӿ"
#: Any word that could be an ID. `IdRules.accepts` decides whether it is one.
WORD = rf"[{_LETTER}][{_LETTER}0-9]*+(?:[-_.][{_LETTER}0-9]++)*+"

_WORD = re.compile(WORD)
_SEPARATOR = re.compile(r"[-_.]")
_LETTERS = re.compile(rf"[{_LETTER}]*")
# A Cyrillic letter among Latin ones is a slip that nobody could type again in a marker.
_MIXED_SCRIPTS = re.compile(rf"[{_LATIN}][Α-ωЀ-ӿ]|[Α-ωЀ-ӿ][{_LATIN}]")
# `01-REQ-3`, where the number of a spec comes first.
_NUMBER_FIRST = re.compile(r"\d{1,4}-(?:REQ|N?FR|AC)-\d++(?:\.[A-Z]?\d++)*+(?![\w-])")
# `AC2.Card`
_KEYED_CRITERION = re.compile(r"AC-?\d++\.[A-Za-z][A-Za-z0-9_]++")
# `SHOP_API_V2` names a setting or a constant.
_VERSIONED_NAME = re.compile(r"\w+_V\d+")
# A last digit, which a short suffix may follow: `1`, `1a`, `1B` or `1.c`.
_ENDS_IN_NUMBER = re.compile(r"\d(?:[a-z]{1,2}|[A-Z]|[-.][A-Za-z])?$")
_LEVEL_OR_VERSION = re.compile(r"P[0-5]|V\d(?:\.\d)*")
_ZERO_PADDED_NUMBER = re.compile(r"[-_]0\d")
# The words before a separator and a digit or, failing that, everything before the first digit.
_FAMILY = re.compile(
    rf"(?:\d+-(?=[A-Z]{{2}}))?[{_LETTER}][{_LETTER}0-9]*(?:[-_.][{_LETTER}][{_LETTER}0-9]*)*(?=[-_.]\d)|\D*"
)
# What a template has in place of a number, as in `REQ-XXX`.
_PLACEHOLDER = re.compile(r"(?i)IDs?|N+|X+|Y+|XYZ|NO|NUM|NUMBER|REF")
_FILE_ENDING = re.compile(r"\.(?:md|py|txt|csv|json|ya?ml|html?|pdf|js|ts)$")
_LOOKALIKE_CHARACTERS = str.maketrans(
    {"\u2010": "-", "\u2011": "-", "\u2212": "-", "\u00a0": " ", "\u202f": " ", "\u2007": " "}
    # Invisible characters, which are dropped.
    | dict.fromkeys("\u00ad\u200b\u2060\ufeff")
    # What an East Asian keyboard types for letters, digits and the hyphen.
    | {chr(ord(character) + 0xFEE0): character for character in string.ascii_letters + string.digits + "-"}
)


def _word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


_REQUIREMENT_PREFIXES = _word_set(
    "REQ RQ FR NFR AC SC SR BR UR US UC UJ DR TR SRS SRD SWR SYS SYSREQ SWREQ HLR LLR FREQ NFREQ RF RNF"
)
# These mean a requirement at any place in an ID, as in `AUTH-FR-01`.
_REQUIREMENT_PARTS = _word_set("REQ FR NFR AC")
_CASE_PREFIXES = _word_set("TEST TC TST TESTCASE")
# These need no number, as in `REQ-AUTH-LOGIN`.
_PREFIXES_OF_NAMED_IDS = _word_set("REQ FR NFR AC TEST")
# Standards, algorithms and products that are written like IDs.
_LOOKALIKE_PREFIXES = _word_set(
    "SHA MD UTF UCS ISO IEC IEEE RFC PEP CVE CWE GHSA AES RSA HS RS ES CRC BLAKE ED ECMA WCAG ANSI FIPS "
    "NIST DO MIL SAE HTTP TLS SSL IPV OAUTH BASE GPT COVID CP WIN ARM AMD INT UINT FLOAT PY GPL LGPL "
    "AGPL BSD UUID UUIDV"
)
# Numbered things that a spec holds beside its requirements.
_OTHER_ITEMS = _word_set(
    "T TASK CHK ADR Q OQ OI RISK BUG ISSUE TODO STEP PHASE DEC DELETED REMOVED HAZ TBD TBC TBR TBS OOS"
)
#: Hazards, risks and threats.
HAZARD_PREFIXES = _word_set("HAZ HAZARD HZ HZD HA HS H RISK RSK RK THREAT THR FM FMEA")
# "Acceptance criterion" in English, the Romance languages and German.
_CRITERION_PREFIXES = _word_set("AC CA AK")


def normalise(text: str) -> str:
    """Turn the hyphens, spaces and wide letters of word processors into plain ones."""
    if text.isascii():
        return text
    return text.translate(_LOOKALIKE_CHARACTERS)


def family(identifier: str) -> str:
    """Return the part before the number: `REQ-UI` for `REQ-UI-04.2`, and `FR` for `FR12`."""
    found = _FAMILY.match(identifier)
    return found[0] if found else ""


def prefix(identifier: str) -> str:
    """Return the first run of letters, in upper case: `REQ` for `req-ui-04`."""
    found = _LETTERS.match(identifier)
    return found[0].upper() if found else ""


def names_area(identifier: str) -> bool:
    """Return whether the ID names an area, as `REQ-LOAN-01` does.

    Such an ID means one thing across a project, whereas `FR-001` starts again in every feature.
    """
    return _SEPARATOR.search(family(identifier)) is not None


def is_same_area(written: str, identifier: str) -> bool:
    """Return whether a mistyped ID is of another's area: `LOAN` for `REQ-LOAN-01`, and `FR` for `FR-1`.

    Only two letters may have changed places, since `LOAD` is as much an area as `LOAN`.
    """
    if not any(map(str.isdecimal, identifier)):
        return True
    typed, area = _area(written), _area(identifier)
    swaps = [area[:at] + area[at + 1] + area[at] + area[at + 2 :] for at in range(len(area) - 1)]
    return typed == area or (len(area) > 2 and typed in swaps)


def _area(identifier: str) -> str:
    """Return the words of an ID's family after its prefix, or the prefix if it has no others."""
    words = re.findall(r"[^\W_]+", family(identifier.upper()))
    return "".join(words[1:] or words)


def is_numbered_under(child: str, parent: str) -> bool:
    """Return whether `child` extends the ID `parent`, as `FR-1.2` and `FR-1-AC2` extend `FR-1`."""
    return child.startswith(parent) and child.startswith((".", "-", "_"), len(parent))


def is_case_id(identifier: str) -> bool:
    """Return whether the ID is shaped like that of a planned test, such as `TEST-LOAN-01`."""
    return prefix(identifier) in _CASE_PREFIXES and DEFAULT_RULES.accepts(identifier)


def is_criterion_id(identifier: str) -> bool:
    """Return whether the ID is shaped like that of an acceptance criterion, such as `AC1`."""
    return prefix(identifier) in _CRITERION_PREFIXES


def is_look_alike(word: str) -> bool:
    """Return whether the word names a standard, an algorithm or a product, such as `SHA-256`."""
    return (
        prefix(word) in _LOOKALIKE_PREFIXES and not names_area(word) and not _ZERO_PADDED_NUMBER.search(word)
    )


def is_level_or_version(word: str) -> bool:
    """Return whether the word is likelier a priority or a version, as `P1` and `V2` are."""
    return _LEVEL_OR_VERSION.fullmatch(word) is not None


def is_other_item(identifier: str) -> bool:
    """Return whether the ID is that of a task, risk, question or the like."""
    return family(identifier).upper() in _OTHER_ITEMS


@dataclass(frozen=True)
class IdRules:
    """Decides which words are IDs. It guesses, unless the project sets `prefixes` or `id_pattern`."""

    prefixes: tuple[str, ...] = ()
    pattern: str | None = None
    #: Where the ranges that are read under these rules are counted, if anywhere.
    ranges: RangeBudget | None = field(default=None, compare=False, repr=False)

    @property
    def is_configured(self) -> bool:
        """Whether the project has said what its IDs look like."""
        return bool(self.prefixes or self.pattern)

    @cached_property
    def _compiled_pattern(self) -> re.Pattern[str] | None:
        if not self.pattern:
            return None
        return re.compile(self.pattern)

    def opening(self, text: str) -> str | None:
        """Return the requirement or case ID that `text` starts with, if there is one."""
        head = text[: MAX_ID_LENGTH + 2]
        word = _WORD.match(head) or _NUMBER_FIRST.match(head)
        if self._compiled_pattern:
            found = self._compiled_pattern.match(head)
            # The pattern must not stop in the middle of a word.
            if (
                found
                and (word is None or head[0].isdigit() or found.end() >= word.end())
                and self.accepts(found[0])
            ):
                return found[0]
        if word and (self.accepts(word[0]) or is_case_id(word[0])):
            return word[0]
        return None

    def accepts(self, word: str) -> bool:
        """Return whether the whole word is an ID."""
        if len(word) > MAX_ID_LENGTH:
            return False
        if self.prefixes and not self.has_configured_prefix(word):
            return False
        if self._compiled_pattern:
            return self._compiled_pattern.fullmatch(word) is not None
        if _NUMBER_FIRST.fullmatch(word):
            return True
        if not _WORD.fullmatch(word) or _FILE_ENDING.search(word) or _MIXED_SCRIPTS.search(word):
            return False
        if _KEYED_CRITERION.fullmatch(word):
            return True
        first, *rest = _SEPARATOR.split(word)
        if rest and _PLACEHOLDER.fullmatch(rest[-1]):
            return False
        is_numbered = _ENDS_IN_NUMBER.search(word) is not None
        is_named = bool(rest) and word.isupper()
        if self.prefixes:
            return is_numbered or is_named

        letters = prefix(word)
        starts_in_capitals = word[: len(letters)].isupper() or word[: len(letters)] == "Req"
        if letters in _REQUIREMENT_PREFIXES or (letters in _CASE_PREFIXES and not word.startswith("test_")):
            if is_named and first in _PREFIXES_OF_NAMED_IDS:
                return True
            return is_numbered and (bool(rest) or starts_in_capitals)
        if is_look_alike(word) or _VERSIONED_NAME.fullmatch(word):
            return False
        return is_numbered and starts_in_capitals

    def is_requirement(self, identifier: str) -> bool:
        """Return whether the ID alone says that it names a requirement, and not a risk, say."""
        if self.is_configured:
            return self.accepts(identifier)
        if is_case_id(identifier):
            return False
        parts = _SEPARATOR.split(family(identifier).upper())
        return parts[0] in _REQUIREMENT_PREFIXES or not _REQUIREMENT_PARTS.isdisjoint(parts)

    def is_listed_hazard(self, identifier: str) -> bool:
        """Return whether this is a hazard or the like, which counts only because `prefixes` lists it."""
        return self.has_configured_prefix(identifier) and prefix(identifier) in HAZARD_PREFIXES

    def has_configured_prefix(self, word: str) -> bool:
        """Return whether the word starts with one of `prefixes`. `FREQ-1` does not start with `FR`."""
        for wanted in self.prefixes:
            if word.startswith(wanted):
                next_character = word[len(wanted) : len(wanted) + 1]
                if not (wanted[-1].isalpha() and next_character.isalpha()):
                    return True
        return False


DEFAULT_RULES = IdRules()
