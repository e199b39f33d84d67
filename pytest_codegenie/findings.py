"""Places in the project, and what can be wrong at them."""

from __future__ import annotations

import difflib
import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import repeat
from typing import Literal

__all__ = ["Finding", "Source"]

ERROR_CODES = frozenset(
    {
        "unknown-id",
        "ambiguous-id",
        "duplicate-id",
        "bad-marker",
        "unreadable-spec",
        "parent-cycle",
        "test-weakened",
    }
)
_NUMBER = re.compile(r"([0-9]+)")
_WIDTHS = repeat(12)


@dataclass(frozen=True, order=True, slots=True)
class Source:
    """A line of a file. The path is relative to the project and uses `/`."""

    path: str
    line: int

    def __str__(self) -> str:
        return f"{self.path}:{self.line}"


@dataclass(frozen=True)
class Finding:
    code: str
    severity: Literal["error", "warning"]
    message: str
    source: Source
    #: The IDs or keys that it is about, so that a narrowed run can keep just its own findings.
    subjects: tuple[str, ...] = ()

    @classmethod
    def of(cls, code: str, message: str, source: Source, *subjects: str) -> Finding:
        return cls(code, "error" if code in ERROR_CODES else "warning", message, source, subjects)


def in_order(findings: Iterable[Finding]) -> list[Finding]:
    """Drop repeats, and put errors first."""
    return sorted(
        set(findings), key=lambda f: (f.severity != "error", f.source, f.code, f.message, f.subjects)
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


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"


def first_few(names: Iterable[str], most: int = 3) -> str:
    listed = list(names)
    more = f" and {len(listed) - most} more" if len(listed) > most else ""
    return ", ".join(listed[:most]) + more
