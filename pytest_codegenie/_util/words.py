"""Helpers for the text of messages and reports."""

from __future__ import annotations

import difflib
import re
from collections.abc import Iterable
from itertools import repeat

_NUMBER = re.compile(r"([0-9]+)")


_WIDTHS = repeat(12)
_CONTROL = re.compile(
    "[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)


def natural_key(text: str) -> str:
    """A sort key that puts `FR-2` before `FR-10`."""
    parts = _NUMBER.split(text)
    parts[1::2] = map(str.zfill, parts[1::2], _WIDTHS)
    return f"{''.join(parts)}\0{text}"


def nearest(word: str, known: Iterable[str], most: int = 1) -> list[str]:
    """The known names that `word` is most likely a slip for."""
    by_plain = {_plain(name): name for name in known}
    plain = _plain(word)
    if plain in by_plain and most == 1:
        return [by_plain[plain]]
    return [by_plain[match] for match in difflib.get_close_matches(plain[:200], by_plain, most)]


def did_you_mean(word: str, known: Iterable[str]) -> str:
    return "".join(f"Did you mean {name}?" for name in nearest(word, known))


def _plain(name: str) -> str:
    return re.sub(r"(?<!\d)0+(?=\d)", "", name.casefold().replace("_", "-"))


def plural(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"


def first_few(names: Iterable[str], most: int = 3) -> str:
    listed = list(names)
    more = f" and {len(listed) - most} more" if len(listed) > most else ""
    return ", ".join(listed[:most]) + more


def percent(part: int, whole: int, digits: int = 1) -> float:
    """One gap in 5,000 must not read as 100%."""
    rounded, least = round(100 * part / whole, digits) if whole else 0.0, 10**-digits
    return min(max(rounded, least), 100 - least) if 0 < part < whole else rounded


def printable(text: str) -> str:
    """Control characters as escapes, so that a spec or a test name cannot drive a terminal or break XML."""
    return _CONTROL.sub(lambda found: " " if found[0] == "\t" else ascii(found[0])[1:-1], text)
