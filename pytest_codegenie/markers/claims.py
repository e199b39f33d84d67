"""The arguments of a marker, and what they add up to for one test."""

from __future__ import annotations

import reprlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

_EXAMPLE = 'such as req("REQ-LOAN-01")'


@dataclass(frozen=True, slots=True)
class Claim:
    """A test's word that it verifies something. `id` is as written, and may list several."""

    id: str
    spec: str | None = None
    waive: str | None = None
    characterization: bool = False
    metadata: tuple[tuple[str, str], ...] = ()


@dataclass(slots=True)
class Reading:
    claims: list[Claim] = field(default_factory=list)
    #: The qualifier of a mark that has no ID, for the marks below it.
    default_spec: str | None = None
    problems: list[str] = field(default_factory=list)


def read_mark(name: str, args: Sequence[object], kwargs: Mapping[str, object]) -> Reading:
    reading = Reading()
    if not kwargs and len(args) == 1 and type(args[0]) is str and args[0].strip(", \t\n"):
        reading.claims.append(Claim(args[0]))
        return reading
    written = _flatten([*args, kwargs["id"]] if "id" in kwargs else args)
    texts = {key: _text(kwargs[key]) for key in ("spec", "waive") if key in kwargs}
    for key, text in texts.items():
        if text is None:
            wanted = "a spec's name" if key == "spec" else "a reason"
            reading.problems.append(f"{name}({key}={_shown(kwargs[key])}) needs {wanted}, as a string.")
    characterization = kwargs.get("characterization", False)
    if not isinstance(characterization, bool):
        reading.problems.append(f"{name}(characterization={_shown(characterization)}) needs True or False.")
    metadata = tuple(
        (key, value if type(value) is str else _shown(value))
        for key, value in kwargs.items()
        if key not in ("id", "spec", "waive", "characterization")
    )
    for value in written:
        if (text := _text(value)) is None:
            reading.problems.append(f"{name}({_shown(value)}) is no ID. Give a non-empty string, {_EXAMPLE}.")
        else:
            claim = Claim(text, texts.get("spec"), texts.get("waive"), characterization is True, metadata)
            reading.claims.append(claim)
    if not written:
        reading.default_spec = texts.get("spec")
        if "spec" not in kwargs:
            reading.problems.append(f"This {name} marker has no ID. Give it one, {_EXAMPLE}.")
    return reading


def replaced_test(name: str, argument: str) -> str:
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
        total.claims = [c if c.spec else replace(c, spec=total.default_spec) for c in total.claims]
    return total


def _flatten(values: Iterable[object]) -> list[object]:
    flat: list[object] = []
    for value in values:
        if isinstance(value, list | tuple) and value:
            flat += value
        elif isinstance(value, set | frozenset) and value:
            flat += sorted(value, key=str)
        else:
            flat.append(value)
    return flat


def _text(value: object) -> str | None:
    # str.__str__ gives the value of a string enum, where str() gives its name.
    return str.__str__(value) if isinstance(value, str) and value.strip(", \t\n") else None


def _shown(value: object) -> str:
    """Without a memory address, which would differ from run to run."""
    text = (
        reprlib.repr(value)
        if isinstance(value, list | tuple | dict | int | float | str | bytes | None)
        else ""
    )
    return text or getattr(value, "__name__", None) or f"<{type(value).__name__}>"
