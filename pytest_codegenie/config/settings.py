"""The value that each setting takes. A check raises ValueError with what it wanted."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from typing import Any

from pytest_codegenie._util.words import did_you_mean
from pytest_codegenie.config.probe_terms import FLOORS, SHAPES

LAYERS = {
    "T0": "static checks",
    "T1": "touched tests",
    "T2": "module",
    "T3": "whole repository",
    "T4": "risk-driven",
}


@dataclass(frozen=True)
class ProbeSettings:
    #: From a name to its shapes.
    entry_points: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    timeout: float | None = None
    budget: float | None = None
    floor: str = "user-visible"


@dataclass(frozen=True)
class Layer:
    #: A string goes to the shell. Empty if the layer is skipped.
    command: str | tuple[str, ...]
    skip: str
    timeout: float


def _texts(value: object) -> tuple[str, ...]:
    items = [value] if isinstance(value, str) else value
    if isinstance(items, list) and all(isinstance(item, str) and item.strip() for item in items):
        return tuple(item.strip() for item in items)
    raise ValueError("a list of non-empty strings")


def _paths(value: object) -> tuple[str, ...]:
    return tuple(item.replace("\\", "/") for item in _texts(value))


def _path(value: object) -> str:
    if isinstance(value, str) and value.strip():
        return _paths(value)[0]
    raise ValueError("a path")


def _url(value: object) -> str:
    if isinstance(value, str) and re.fullmatch(r"https?://[^\s@?#]+", value):
        return value.rstrip("/")
    raise ValueError("the repository's web address, without credentials")


def _reqif_fields(value: object) -> dict[str, str]:
    keys = {"id", "title", "text", "status"}
    if isinstance(value, dict) and value.keys() <= keys and all(isinstance(v, str) for v in value.values()):
        return value
    raise ValueError("a table from id, title, text or status to an attribute's name")


def _names(value: object) -> tuple[str, ...]:
    names = _texts(value)
    if all(name.isidentifier() for name in names):
        return names
    raise ValueError('a list of marker names, such as ["requirement"]')


def _flag(value: object) -> bool:
    if isinstance(value, bool):
        return value
    raise ValueError("true or false, without quotes")


def percentage(value: object) -> float:
    if isinstance(value, int | float) and not isinstance(value, bool) and 0 <= value <= 100:
        return value
    raise ValueError("a number from 0 to 100")


def _pattern(value: object) -> str:
    try:
        if isinstance(value, str) and not re.compile(value).fullmatch(""):
            return value
    except re.error as error:
        raise ValueError(f"a regular expression ({error})") from error
    raise ValueError("a regular expression that matches at least one character")


def _reasons(value: object) -> dict[str, str]:
    if not isinstance(value, dict):
        return dict.fromkeys(_texts(value), "")
    if all(isinstance(reason, str) for reason in value.values()):
        return value
    raise ValueError('a list of IDs, or a table from quoted ID to reason, such as {"FR-1.2" = "why"}')


def _waivers(value: object) -> dict[str, str]:
    if isinstance(value, dict) and all(
        isinstance(reason, str) and reason.strip() for reason in value.values()
    ):
        return value
    raise ValueError('a table from quoted ID to a reason, such as {"FR-1.2" = "it must only not raise"}')


def _table_of(value: object, keys: Collection[str], wanted: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise ValueError(wanted)
    table = {key.replace("-", "_"): item for key, item in value.items()}
    for key in sorted(table.keys() - set(keys)):
        raise ValueError(f"{wanted}, without {key!r}. {did_you_mean(key, keys)}".rstrip(". "))
    return table


def _seconds(value: object) -> float:
    if isinstance(value, int | float) and not isinstance(value, bool) and 0 < value < 10**7:
        return value
    raise ValueError("a table whose time limits are seconds above 0")


def _probes(value: object) -> ProbeSettings:
    keys = ("entry_points", "timeout", "budget", "floor")
    table = _table_of(value, keys, f"a table of {', '.join(keys)}")
    listed = table.get("entry_points", {})
    shapes = (
        {name: _texts(written) for name, written in listed.items()}
        if isinstance(listed, dict)
        else dict.fromkeys(_texts(listed), ())
    )
    for shape in sorted({shape for each in shapes.values() for shape in each} - set(SHAPES)):
        raise ValueError(f"a table whose shapes are among {', '.join(SHAPES)}, as {shape!r} is not")
    if str(floor := table.get("floor", "user-visible")) not in FLOORS:
        raise ValueError(f"a table whose floor is one of {', '.join(FLOORS)}")
    timeout, budget = (_seconds(table[key]) if key in table else None for key in ("timeout", "budget"))
    return ProbeSettings(shapes, timeout, budget, floor)


def _layers(value: object) -> dict[str, Layer]:
    wanted = 'a table from T0 to T4 to a command, {command = "...", timeout = SECONDS} or {skip = "reason"}'
    layers = {}
    for name, written in _table_of(value, LAYERS, wanted).items():
        table = _table_of(
            written if isinstance(written, dict) else {"command": written},
            ("command", "timeout", "skip"),
            wanted,
        )
        command, skip = table.get("command", ""), table.get("skip", "")
        if not (isinstance(skip, str) and isinstance(command, str | list)) or bool(skip.strip()) == bool(
            command
        ):
            raise ValueError(wanted)
        arguments = _texts(command) if command else ()
        layers[name] = Layer(
            command if isinstance(command, str) else arguments, skip, _seconds(table.get("timeout", 3600))
        )
    return layers


CHECKS: dict[str, Callable[[object], Any]] = {
    "specs": _paths,
    "exclude": _paths,
    "prefixes": _texts,
    "id_pattern": _pattern,
    "markers": _names,
    "deferred": _reasons,
    "allow_skips": _flag,
    "exclude_tests": _paths,
    "docstrings": _flag,
    "reports": _paths,
    "strict": _flag,
    "fail_under": percentage,
    "baseline": _path,
    "junit_property": _flag,
    "repository_url": _url,
    "reqif_fields": _reqif_fields,
    "source": _paths,
    "waivers": _waivers,
    "probes": _probes,
    "layers": _layers,
}
