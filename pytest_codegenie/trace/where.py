"""Pick requirements by their level, method or attributes, as `--req-where` and a rule's `where` do."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import get_args

from pytest_codegenie._util.words import did_you_mean, first_few
from pytest_codegenie.config.value_types import METHODS
from pytest_codegenie.errors import UsageError
from pytest_codegenie.specs.model import Firmness, Requirement
from pytest_codegenie.specs.rules.attributes import attribute_key

#: The keys that every requirement has, with their values.
_DERIVED: dict[str, tuple[str, ...]] = {"level": get_args(Firmness), "method": METHODS, "methods": METHODS}
_NEXT_VALUE = re.compile(r"[,;\n]")
# A tick or a dot before a status, or a remark after it: "✅ Done (v2)".
_DECORATION = re.compile(r"^\W+|\s*\(.*\)$|\W+$")


@dataclass(frozen=True)
class Condition:
    """A key that has one of some values. They are in lower case, and may be globs."""

    key: str
    values: tuple[str, ...]

    def __str__(self) -> str:
        listed = ",".join(value or '""' for value in self.values)
        return f"{self.key}={listed}"

    @property
    def is_derived(self) -> bool:
        """Whether it asks for the level or method, and not for a column that happens to have that name."""
        return self.key in _DERIVED and set(self.values) <= set(_DERIVED[self.key])

    def values_of(self, requirement: Requirement) -> list[str]:
        """Return what the requirement has under the key: the whole value first, then its parts."""
        if self.is_derived and self.key == "level":
            return [requirement.level]
        if self.is_derived:
            return list(requirement.methods)
        written = requirement.attributes.get(self.key, "").lower()
        if not written:
            return []
        parts = [part.strip() for part in _NEXT_VALUE.split(written)]
        return [" ".join(written.split()), *parts, *(_DECORATION.sub("", part) for part in parts)]

    def holds(self, requirement: Requirement) -> bool | None:
        """Return whether the requirement has such a value, or None if it has no value to go by."""
        found = [value for value in self.values_of(requirement) if value]
        if found:
            return any(fnmatchcase(value, glob) or value == glob for value in found for glob in self.values)
        if "" in self.values:
            return True
        # `*` asks just whether there is a value.
        if "*" in self.values:
            return False
        return None


def parse_condition(written: str) -> Condition:
    """Return the condition of one `--req-where`."""
    key, _, listed = written.partition("=")
    values = tuple(value.strip().lower() for value in listed.split(","))
    if not attribute_key(key) or not all(values):
        raise UsageError(f"--req-where takes KEY=VALUE[,VALUE], not {written!r}.", "One is level=must.")
    return Condition(attribute_key(key), values)


def all_hold(conditions: Iterable[Condition], requirement: Requirement) -> bool | None:
    """Return whether every condition holds, or None if that rests on a value that the requirement lacks."""
    answers = {condition.holds(requirement) for condition in conditions}
    if False in answers:
        return False
    if None in answers:
        return None
    return True


def check_keys(conditions: Iterable[Condition], requirements: Sequence[Requirement], asker: str) -> None:
    """Refuse a key that no requirement has. `asker` is the option or rule, to start the message with."""
    keys: set[str] = set()
    for requirement in requirements:
        keys.update(requirement.attributes)
    for condition in conditions:
        if condition.is_derived or condition.key in keys:
            continue
        if condition.key in _DERIVED:
            raise UsageError(
                f"{asker} asks for {condition}.", f"The values are {', '.join(_DERIVED[condition.key])}."
            )
        known = ["level", "method", *sorted(keys)]
        hint = did_you_mean(condition.key, known) or f"The keys are {first_few(known, 20)}."
        raise UsageError(f"{asker} asks for {condition.key!r}, which no requirement has.", hint)


def values_in_use(condition: Condition, requirements: Iterable[Requirement]) -> str:
    """Return the values that the requirements have under the condition's key, for a message."""
    values: set[str] = set()
    for requirement in requirements:
        values.update(condition.values_of(requirement)[:1])
    return f"{condition.key}: {first_few(sorted(values), 8) or 'none'}"
