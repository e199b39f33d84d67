"""The types that settings have. Each says what may be written in TOML, and what `Config` then holds."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Annotated, Any, Literal, get_args

from pytest_codegenie.config.lazy_pydantic import Accepts, After, Constraints
from pytest_codegenie.config.probe_terms import FLOORS, SHAPES
from pytest_codegenie.findings import CODES, Code, Level

# Without `strict`, pydantic would take "yes" for true, and true or "80" for a number.
_Bool = Annotated[bool, Constraints(strict=True)]
_Number = Annotated[int, Constraints(strict=True)] | Annotated[float, Constraints(strict=True)]
_NotBlank = Annotated[str, Constraints(pattern=r"\S")]
_Value = str | _Bool | _Number
_WebAddressWithoutCredentials = Annotated[str, Constraints(pattern=r"^https?://[^\s@?#]+$")]


def percentage(number: float) -> float:
    """Return the number if it is from 0 to 100. Raise `ValueError` if not."""
    if 0 <= number <= 100:
        return number
    raise ValueError("a number from 0 to 100")


def _seconds(number: float) -> float:
    if 0 < number < 10**7:
        return number
    raise ValueError("a number of seconds above 0 and below 10,000,000")


def _as_stripped_tuple(written: str | list[str]) -> tuple[str, ...]:
    """Return the strings without the spaces around them. A lone string stands for a list of one."""
    if isinstance(written, str):
        written = [written]
    return tuple(text.strip() for text in written)


def _posix_path(path: str) -> str:
    return path.strip().replace("\\", "/")


def _posix_paths(paths: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(_posix_path(path) for path in paths)


def _posix_table(table: dict[str, str]) -> dict[str, str]:
    return {_posix_path(path): _posix_path(qualifier).rstrip("/") for path, qualifier in table.items()}


def _without_final_slash(address: str) -> str:
    return address.rstrip("/")


def _marker_names(names: tuple[str, ...]) -> tuple[str, ...]:
    if all(name.isidentifier() for name in names):
        return names
    raise ValueError('a list of marker names, such as ["requirement"]')


def _id_pattern(pattern: str) -> str:
    try:
        compiled = re.compile(pattern)
    except re.error as error:
        raise ValueError(f"a regular expression ({error})") from error
    if compiled.fullmatch(""):
        raise ValueError("a regular expression that matches at least one character")
    return pattern


def _reasons_by_id(written: tuple[str, ...] | dict[str, str]) -> dict[str, str]:
    """Return the table. A list stands for a table whose reasons are empty."""
    if isinstance(written, dict):
        return written
    return dict.fromkeys(written, "")


def _shapes_by_name(written: tuple[str, ...] | dict[str, tuple[str, ...]]) -> dict[str, tuple[str, ...]]:
    """Return the table, if its shapes are known. A list stands for entry points without shapes."""
    if not isinstance(written, dict):
        return dict.fromkeys(written, ())
    for shapes in written.values():
        for shape in shapes:
            if shape not in SHAPES:
                raise ValueError(f"a table whose shapes are among {', '.join(SHAPES)}, and {shape!r} is not")
    return written


def _tuples_by_key(table: dict[str, Any]) -> dict[str, tuple[str, ...]]:
    """Return the table with a tuple of lower-case strings for each value or list."""
    tuples = {}
    for key, written in table.items():
        if not isinstance(written, list):
            written = [written]
        tuples[key] = tuple(str(value).strip().lower() for value in written)
    return tuples


def _floor(name: str) -> str:
    if name in FLOORS:
        return name
    raise ValueError(f"one of {', '.join(FLOORS)}")


def _command(written: str | list[str]) -> str | tuple[str, ...]:
    """Return a string as it is, for the shell, and a list as the arguments of a program."""
    if isinstance(written, str):
        return written
    return _as_stripped_tuple(written)


def _levels_by_code(written: dict[str, Level]) -> dict[str, Level]:
    """Return the table, with `-` for `_` in our own codes. Those of other packages stay as they are."""
    levels = {}
    for code, level in written.items():
        if code.replace("_", "-") in CODES:
            code = code.replace("_", "-")
        levels[code] = level
    if levels.get(Code.UNREADABLE_SPEC, "error") != "error":
        raise ValueError(
            "a table that leaves unreadable-spec an error, since such a spec may hold any requirement. "
            "Repair the file, or list it in exclude"
        )
    return levels


def underscore_keys(table: Any) -> Any:
    """Return the table with `_` for each `-` in its keys. Anything else is left for pydantic to refuse."""
    if isinstance(table, dict):
        return {key.replace("-", "_"): value for key, value in table.items()}
    return table


#: What `require` holds each requirement to, the least first.
RequiredLevel = Literal["verified", "checked", "sensitive"]
REQUIRED_LEVELS: tuple[RequiredLevel, ...] = get_args(RequiredLevel)

#: How a requirement is verified.
Method = Literal["test", "inspection", "analysis", "demonstration", "manual"]
METHODS: tuple[Method, ...] = get_args(Method)

Flag = Annotated[bool, Accepts(_Bool, "true or false, without quotes")]
Percentage = Annotated[float, Accepts(_Number, "a number from 0 to 100"), After(percentage)]
Seconds = Annotated[float, Accepts(_Number, "a number of seconds"), After(_seconds)]
String = Annotated[str, Accepts(str, "a string")]
Strings = Annotated[
    tuple[str, ...],
    Accepts(_NotBlank | list[_NotBlank], "a list of non-empty strings"),
    After(_as_stripped_tuple),
]
OnePath = Annotated[str, Accepts(_NotBlank, "a path"), After(_posix_path)]
Paths = Annotated[Strings, After(_posix_paths)]
MarkerNames = Annotated[Strings, After(_marker_names)]
IdPattern = Annotated[str, Accepts(str, "a regular expression"), After(_id_pattern)]
WebAddress = Annotated[
    str,
    Accepts(_WebAddressWithoutCredentials, "the repository's web address, without credentials"),
    After(_without_final_slash),
]
OptionalReasons = Annotated[
    Mapping[str, str],
    Accepts(
        Strings | dict[str, str],
        'a list of IDs, or a table from quoted ID to reason, such as {"FR-1.2" = "why"}',
    ),
    After(_reasons_by_id),
]
RequiredReasons = Annotated[
    Mapping[str, str],
    Accepts(
        dict[str, _NotBlank],
        'a table from quoted ID to a reason, such as {"FR-1.2" = "it must only not raise"}',
    ),
]
QualifiersByPath = Annotated[
    Mapping[str, str],
    Accepts(
        dict[_NotBlank, _NotBlank],
        'a table from quoted test path to the name of a spec, such as {"tests/cart" = "001-cart"}',
    ),
    After(_posix_table),
]
ReqifFields = Annotated[
    Mapping[str, str],
    Accepts(
        dict[Literal["id", "title", "text", "status"], str],
        "a table from id, title, text or status to an attribute's name",
    ),
]
EntryPoints = Annotated[
    Mapping[str, tuple[str, ...]],
    Accepts(Strings | dict[str, Strings], "a list of names, or a table from each name to its shapes"),
    After(_shapes_by_name),
]
_Level = Annotated[Level, Accepts(Level, '"error", "warning" or "ignore"')]
Levels = Annotated[dict[str, _Level], After(_levels_by_code)]
Required = Annotated[RequiredLevel, Accepts(RequiredLevel, '"verified", "checked" or "sensitive"')]
MethodsById = Annotated[
    Mapping[str, tuple[Method, ...]],
    Accepts(
        dict[_NotBlank, Method | Annotated[list[Method], Constraints(min_length=1)]],
        f'a table from quoted ID to one or more of {", ".join(METHODS)}, such as {{"FR-2" = "analysis"}}',
    ),
    After(_tuples_by_key),
]
Conditions = Annotated[
    Mapping[str, tuple[str, ...]],
    Accepts(
        dict[_NotBlank, _Value | Annotated[list[_Value], Constraints(min_length=1)]],
        'a table from level, method or an attribute to one value or a list, such as {level = "must"}',
    ),
    After(_tuples_by_key),
]
Floor = Annotated[String, After(_floor)]
Command = Annotated[
    str | tuple[str, ...],
    Accepts(Literal[""] | _NotBlank | list[_NotBlank], "a shell command, or a list of non-empty arguments"),
    After(_command),
]
