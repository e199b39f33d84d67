"""Find the defined IDs in a name or a comment, where `_` may stand for `-` and case may be lost."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import cached_property

from pytest_codegenie.errors import UnreadableError
from pytest_codegenie.specs.ids import IdRules, normalise
from pytest_codegenie.specs.model import Catalog
from pytest_codegenie.specs.rules.references import find_references, numeric_ids

# A run of digits, or of letters. In `TestREQ_3Loads` the letters are `Test`, `REQ` and `Loads`.
_PART = re.compile(r"\d+|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[^\W\d_]+")
_JOINTS = ("", "-", "_", ".", "~")
# A bare "1.2" is usually a number. Kiro's own habit is "Validates: Requirements 1.2, 1.3".
NUMBERED_REQUIREMENTS = re.compile(r"(?i)\brequirements?\b[:* ]*+((?:[\d., ]|and\b)++)")
# What would make a longer ID of it: `REQ-1.2`, `REQ-1-2`, `REQ-1-AC2` or `REQ-1a`.
_GOES_ON = re.compile(r"[.-]\d|-[A-Z]+-?\d(?![a-z])|[a-z]|[A-Z](?![a-z])")
_AFTER_ANOTHER_PREFIX = re.compile(r"(?<![A-Za-z\d-])[A-Z]{2,}-$")
# What may follow the first ID of a range or a short list: `REQ-1..3`, `REQ-1 to REQ-3` or `REQ-1/2`.
_SHORTHAND = re.compile(r"\d(?:\s?(?:\.\.|[…–—~]|--)|\s(?:through|thru|to)\s|\s?[/,]\s?-?\d)")
_QUALIFIER = re.compile(r"[\w./-]+(?=:$)")


class CitedIds:
    """The IDs and aliases of a catalog, ready to be found in text."""

    def __init__(self, catalog: Catalog) -> None:
        names = [item.id for item in [*catalog.items, *catalog.clauses]]
        for requirement in catalog.requirements:
            names += requirement.aliases
        self._names = set(names)
        self._keys = {item.key for item in catalog.items}

    @cached_property
    def _by_parts(self) -> dict[tuple[str, ...], list[str]]:
        found: dict[tuple[str, ...], list[str]] = {}
        for name in sorted(self._names):
            parts = _lower(_PART.findall(name))
            if len(parts) > 1 and not all(map(str.isdecimal, parts)) and " " not in name:
                found.setdefault(parts, []).append(name)
        return found

    @cached_property
    def _beginnings(self) -> set[tuple[str, ...]]:
        return {parts[:length] for parts in self._by_parts for length in range(1, len(parts) + 1)}

    @cached_property
    def _sign_of_an_id(self) -> re.Pattern[str]:
        """What every citation has in lower case: the start of an ID, or the word before a bare number."""
        starts = {rf"{parts[0]}[-_.~]?{parts[1][0]}" for parts in self._by_parts}
        if any(name[0].isdecimal() for name in self._names):
            starts.add(r"requirements?[:* ]*\d")
        return re.compile("|".join(sorted(starts)) or "(?!)")

    def may_be_in(self, text: str) -> bool:
        """Return whether the text may cite an ID. This is far quicker than finding them."""
        return self._sign_of_an_id.search(normalise(text).lower()) is not None

    def in_prose(self, text: str, rules: IdRules) -> list[str]:
        """Like `in_text`, and with the defined IDs that a range or a short list stands for."""
        cited = self.in_text(text)
        if not cited or not _SHORTHAND.search(text):
            return cited
        try:
            listed = find_references(normalise(text), rules).ids
        except UnreadableError:  # A range of many thousands, which is a slip.
            return cited
        with_qualifier = {name.rpartition(":")[2] for name in cited}
        return cited + [name for name in listed if name in self._names and name not in with_qualifier]

    def in_text(self, text: str) -> list[str]:
        """Return the IDs that the text cites, as the specs write them, or as keys where it gives one."""
        text = normalise(text)
        parts = list(_PART.finditer(text))
        cited = []
        position = 0
        while position < len(parts):
            name, length = self._longest_at(text, parts, position)
            if name:
                qualifier = _QUALIFIER.search(
                    text[max(parts[position].start() - 100, 0) : parts[position].start()]
                )
                if qualifier and f"{qualifier[0]}:{name}" in self._keys:
                    name = f"{qualifier[0]}:{name}"
                cited.append(name)
            position += length
        for listed in NUMBERED_REQUIREMENTS.findall(text):
            cited += [name for name in numeric_ids(listed) if name in self._names]
        return list(dict.fromkeys(cited))

    def _longest_at(self, text: str, parts: list[re.Match[str]], first: int) -> tuple[str, int]:
        """Return the longest ID that starts at a part, and how many parts it takes. Without one, "" and 1."""
        found = "", 1
        start = parts[first].start()
        spelling: tuple[str, ...] = ()
        for last in range(first, len(parts)):
            spelling += (parts[last][0].lower(),)
            joint = text[parts[last - 1].end() : parts[last].start()] if last > first else ""
            if spelling not in self._beginnings or joint not in _JOINTS:
                break
            end = parts[last].end()
            name = _meant(text[start:end], self._by_parts.get(spelling, ()))
            if name and not _GOES_ON.match(text, end) and _starts_here(text, start):
                found = name, last - first + 1
        return found


def _lower(parts: Iterable[str]) -> tuple[str, ...]:
    return tuple(part.lower() for part in parts)


def _starts_here(text: str, start: int) -> bool:
    """Return whether an ID can start here, and is not the end of one such as `SYS-REQ-1`."""
    return _AFTER_ANOTHER_PREFIX.search(text, max(start - 20, 0), start) is None


def _meant(written: str, names: Iterable[str]) -> str:
    """Return the one ID that the words stand for, or else an empty string."""
    names = list(names)
    if written in names:
        return written
    # In lower case, `s3` and `t_1` are too common to be taken for `S3` and `T-1`.
    if len(names) != 1 or (written[0].islower() and not re.match(r"[^\W\d_]{2}", written)):
        return ""
    return names[0]
