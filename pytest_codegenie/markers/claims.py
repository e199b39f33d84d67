"""Read the arguments of a `req` marker, and add up the markers of one test."""

from __future__ import annotations

import reprlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

#: The methods of an item and of a request that add a mark.
ADDS_MARKS = frozenset({"add_marker", "applymarker"})

_EXAMPLE = 'such as req("REQ-LOAN-01")'
# Every other keyword is the team's own metadata.
_OUR_KEYWORDS = ("id", "spec", "waive", "characterization")


@dataclass(frozen=True, slots=True)
class Claim:
    """One ID named by a marker, with the marker's keywords."""

    #: As written, so it may list several IDs.
    id: str
    #: The qualifier that picks one of the specs which define the ID.
    spec: str | None = None
    #: Why the test need not notice broken code.
    waive: str | None = None
    #: The test pins behaviour that was there before, so it need not fail first.
    characterization: bool = False
    metadata: tuple[tuple[str, str], ...] = ()


@dataclass(slots=True)
class Reading:
    """What one marker says, or all the markers of a test together."""

    claims: list[Claim] = field(default_factory=list)
    #: The qualifier of a mark that has no ID, for the marks below it.
    default_spec: str | None = None
    #: A message for each thing that is wrong with the arguments.
    problems: list[str] = field(default_factory=list)


def read_mark(name: str, args: Sequence[object], kwargs: Mapping[str, object]) -> Reading:
    """Return what the marker of this name claims, and what is wrong with its arguments."""
    reading = Reading()
    problems = reading.problems
    spec = _text_keyword(name, kwargs, "spec", "a spec's name", problems)
    waive = _text_keyword(name, kwargs, "waive", "a reason", problems)
    characterization = kwargs.get("characterization", False)
    if not isinstance(characterization, bool):
        problems.append(f"{name}(characterization={_shown(characterization)}) needs True or False.")
    metadata = _metadata(kwargs)

    ids = _flatten(args)
    if "id" in kwargs:
        ids += _flatten([kwargs["id"]])
    for value in ids:
        text = _as_text(value)
        if text is None:
            problems.append(f"{name}({_shown(value)}) is not an ID. Give a non-empty string, {_EXAMPLE}.")
        else:
            reading.claims.append(Claim(text, spec, waive, characterization is True, metadata))
    if not ids:
        reading.default_spec = spec
        if "spec" not in kwargs:
            problems.append(f"This {name} marker has no ID. Give it one, {_EXAMPLE}.")
    return reading


def replaced_test(name: str, argument: str) -> str:
    """Return the message for a marker whose only argument is a function, which pytest calls on the test."""
    return f"{name}({argument}) calls {argument} on the test, which is lost. Give a string, {_EXAMPLE}."


def combine(readings: Sequence[Reading]) -> Reading:
    """Add up a test's marks, nearest first. The nearest lone `spec=` qualifies the IDs that have none."""
    if len(readings) == 1:
        return readings[0]
    total = Reading()
    for reading in readings:
        total.claims += reading.claims
        total.problems += reading.problems
        total.default_spec = total.default_spec or reading.default_spec
    if total.default_spec:
        total.claims = [_qualified(claim, total.default_spec) for claim in total.claims]
    return total


def _qualified(claim: Claim, default_spec: str) -> Claim:
    if claim.spec:
        return claim
    return replace(claim, spec=default_spec)


def _text_keyword(
    name: str, kwargs: Mapping[str, object], key: str, wanted: str, problems: list[str]
) -> str | None:
    """Return the keyword's text. If it is given but is not text, add that to `problems`."""
    if key not in kwargs:
        return None
    text = _as_text(kwargs[key])
    if text is None:
        problems.append(f"{name}({key}={_shown(kwargs[key])}) needs {wanted}, as a string.")
    return text


def _metadata(kwargs: Mapping[str, object]) -> tuple[tuple[str, str], ...]:
    """Return the keywords that are not ours, with their values as text."""
    pairs = []
    for key, value in kwargs.items():
        if key in _OUR_KEYWORDS:
            continue
        if type(value) is str:
            pairs.append((key, value))
        else:
            pairs.append((key, _shown(value)))
    return tuple(pairs)


def _flatten(values: Iterable[object]) -> list[object]:
    """Replace each list, tuple or set by its items. An empty one stays, so that it is reported."""
    flat: list[object] = []
    for value in values:
        if isinstance(value, list | tuple) and value:
            flat += value
        elif isinstance(value, set | frozenset) and value:
            flat += sorted(value, key=str)
        else:
            flat.append(value)
    return flat


def _as_text(value: object) -> str | None:
    """Return the value as a plain string, or None if it is not a string or says nothing."""
    if not isinstance(value, str) or not value.strip(", \t\n"):
        return None
    # str.__str__ gives the value of a string enum, where str() gives its name.
    return str.__str__(value)


def _shown(value: object) -> str:
    """Return the value for a message, without a memory address that would differ from run to run."""
    if isinstance(value, list | tuple | dict | int | float | str | bytes | None):
        return reprlib.repr(value)
    return getattr(value, "__name__", None) or f"<{type(value).__name__}>"
