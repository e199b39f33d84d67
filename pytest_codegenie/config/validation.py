"""Validate a file's settings with pydantic, and put its first complaint into our own words."""

from __future__ import annotations

from dataclasses import is_dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args, get_type_hints

from pytest_codegenie._util.words import did_you_mean
from pytest_codegenie.config.lazy_pydantic import NOT_ACCEPTED
from pytest_codegenie.config.settings import Config
from pytest_codegenie.config.settings_file import Table, line_of
from pytest_codegenie.errors import CodegenieError

if TYPE_CHECKING:
    from pydantic_core import ErrorDetails


def validate_settings(table: Table, file: Path) -> Config:
    """Return the settings as a `Config`. Raise `CONFIG_INVALID` with the file, line and key of a mistake."""
    if not table:
        return Config()
    from pydantic import TypeAdapter, ValidationError

    declared_types = get_type_hints(Config, include_extras=True)
    values = {}
    # One setting at a time, since a validator for all of them is slow to build and few are ever set.
    for written_key, value in table.items():
        key = written_key.replace("-", "_")
        if key not in declared_types:
            raise _unknown_key_error([key], table, file)
        try:
            values[key] = TypeAdapter(declared_types[key]).validate_python(value)
        except ValidationError as error:
            details = error.errors()[0]
            location = [key, *map(str, details["loc"])]
            if details["type"] == "unexpected_keyword_argument":
                raise _unknown_key_error(location, table, file) from error
            raise _wrong_value_error(location, details, table, file) from error
    return Config(**values)


def _unknown_key_error(location: list[str], table: Table, file: Path) -> CodegenieError:
    keys = _keys_as_written(location, table)
    known = _keys_of_table_at(location[:-1])
    message = f"{file}:{line_of(file, *keys)}: unknown key {'.'.join(keys)!r}."
    hint = did_you_mean(location[-1], known) or f"The keys are {', '.join(known)}."
    return CodegenieError("CONFIG_INVALID", message, hint)


def _wrong_value_error(
    location: list[str], details: ErrorDetails, table: Table, file: Path
) -> CodegenieError:
    keys = _keys_as_written(location, table)
    message = f"{file}:{line_of(file, *keys)}: {'.'.join(keys)} must be {_expected_and_given(details)}."
    return CodegenieError("CONFIG_INVALID", message)


def _expected_and_given(details: ErrorDetails) -> str:
    """Return the words that follow "must be"."""
    given = details["input"]
    if details["type"] == NOT_ACCEPTED:
        expected = details["msg"]
    elif details["type"] == "value_error":
        expected = str(details["ctx"]["error"])
        # A check of a whole table says which part is wrong.
        if isinstance(given, dict):
            return expected
    else:
        # Only the tables have no `Accepts`, which would hide the errors of their keys.
        expected = "a list of tables, each under [[...]]" if details["type"] == "tuple_type" else "a table"
    return f"{expected}, not {given!r}"


def _keys_as_written(location: list[str], table: Table) -> list[str]:
    """Return the keys that lead to a mistake as the user spelled them, which may be with `-` for `_`."""
    keys = []
    value: Any = table
    for key in location:
        if isinstance(value, list) and key.isdecimal() and isinstance(value[int(key)], dict):
            value = value[int(key)]
            continue
        if not isinstance(value, dict):
            break
        spellings = {written.replace("-", "_"): written for written in value}
        keys.append(spellings.get(key, key))
        value = value.get(keys[-1])
    return keys


def _keys_of_table_at(location: list[str]) -> list[str]:
    """Return the keys that a table may have: the fields of the dataclass that declares it."""
    declared: Any = Config
    for key in location:
        if is_dataclass(declared):
            declared = get_type_hints(declared)[key]
        else:
            # The type of a mapping's values, or of a tuple's items.
            declared = [each for each in get_args(declared) if each is not ...][-1]
    return list(get_type_hints(declared))
