"""Helpers for the text of messages and reports."""

from __future__ import annotations

import difflib
import re
from bisect import bisect_left
from collections.abc import Callable, Iterable

_NUMBER = re.compile(r"([0-9]+)")
_PADDED_DIGITS = 12
# More unknown words than this are not slips.
_MOST_SEARCHES = 50
_NEIGHBOURS = 50
_LEADING_ZEROS = re.compile(r"(?<!\d)0+(?=\d)")
_UNPRINTABLE = re.compile(
    "["
    "\x00-\x09\x0b-\x1f\x7f-\x9f"  # control characters, but for the newline
    "\u2028\u2029"  # line and paragraph separators
    "\u202a-\u202e\u2066-\u2069"  # changes of the writing direction
    "\ud800-\udfff\ufffe\uffff"  # surrogates and non-characters, which XML forbids
    "]"
)


def natural_key(text: str) -> str:
    """Return a sort key that puts `FR-2` before `FR-10`."""
    parts = _NUMBER.split(text)
    # Every second part is a number.
    for index in range(1, len(parts), 2):
        parts[index] = parts[index].zfill(_PADDED_DIGITS)
    # The text itself breaks the tie between `FR-1` and `FR-01`.
    return f"{''.join(parts)}\0{text}"


def nearest(word: str, known: Iterable[str], most: int = 1, likeness: float = 0.6) -> list[str]:
    """Return up to `most` of the known names that `word` may be a typo for, the likeliest first.

    `likeness` is how alike they must be at least, from 0 to 1.
    """
    by_spelling = {_normal_spelling(name): name for name in known}
    spelling = _normal_spelling(word)
    if spelling in by_spelling and most == 1:
        return [by_spelling[spelling]]
    # difflib is slow on long words.
    matches = difflib.get_close_matches(spelling[:200], by_spelling, most, likeness)
    return [by_spelling[match] for match in matches]


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """Return a question that suggests the nearest known name, or nothing if none is near."""
    names = nearest(word, known)
    if not names:
        return ""
    return f"Did you mean {names[0]}?"


class Suggester:
    """`did_you_mean` for many words against the same names, in time that is linear in both."""

    def __init__(self, known: Iterable[str]) -> None:
        self._by_spelling = {_normal_spelling(name): name for name in known}
        self._forwards = sorted(self._by_spelling)
        self._backwards = sorted(spelling[::-1] for spelling in self._by_spelling)
        self._searches = 0

    def did_you_mean(self, word: str, may_mean: Callable[[str, str], bool] | None = None) -> str:
        """Return a question that suggests a near name, or nothing. `may_mean` can rule a name out."""
        spelling = _normal_spelling(word)
        if spelling in self._by_spelling:
            return did_you_mean(word, [self._by_spelling[spelling]])
        self._searches += 1
        if self._searches > _MOST_SEARCHES:
            return ""
        # One slip leaves the start or the end of a name as it was.
        candidates = _neighbours(spelling, self._forwards)
        candidates += [backwards[::-1] for backwards in _neighbours(spelling[::-1], self._backwards)]
        names = [self._by_spelling[candidate] for candidate in candidates]
        return did_you_mean(word, [name for name in names if may_mean is None or may_mean(word, name)])


def _neighbours(word: str, ordered: list[str]) -> list[str]:
    """Return the names that would stand around the word in a sorted list."""
    position = bisect_left(ordered, word)
    return ordered[max(position - _NEIGHBOURS, 0) : position + _NEIGHBOURS]


def _normal_spelling(name: str) -> str:
    """Return the name in lower case, with `-` for `_`, and with no leading zeros in its numbers."""
    return _LEADING_ZEROS.sub("", name.casefold().replace("_", "-"))


def plural(number: int, noun: str) -> str:
    """Return the number with its noun, such as "1 test" or "2 tests"."""
    if number == 1:
        return f"{number} {noun}"
    return f"{number} {noun}s"


def first_few(names: Iterable[str], most: int = 3) -> str:
    """Return the first names and a count of the rest, such as "a, b, c and 2 more"."""
    listed = list(names)
    shown = ", ".join(listed[:most])
    if len(listed) > most:
        return f"{shown} and {len(listed) - most} more"
    return shown


def percent(part: int, whole: int, digits: int = 1) -> float:
    """Return the percentage. It never rounds to 0 or 100: one gap in 5,000 must not read as 100%."""
    if whole == 0:
        return 0.0
    rounded = round(100 * part / whole, digits)
    if not 0 < part < whole:
        return rounded
    step: float = 10**-digits
    return min(max(rounded, step), 100 - step)


def printable(text: str) -> str:
    """Return the text with control characters as escapes, so that it cannot drive a terminal or break XML."""
    return _UNPRINTABLE.sub(_escape, text)


def _escape(found: re.Match[str]) -> str:
    if found[0] == "\t":
        return " "
    return ascii(found[0]).strip("'")
