"""The format of `providers.toml`, which lists the providers that the user has added."""

from __future__ import annotations

import os
import re
from pathlib import Path
from typing import Annotated, Any, Final, Literal

import tomlkit
from pydantic import BaseModel, ConfigDict, Field, ValidationError
from tomlkit.exceptions import TOMLKitError

from pytest_codegenie._util.files import decode_unicode, read_bytes
from pytest_codegenie._util.words import did_you_mean
from pytest_codegenie.errors import CodegenieError, UnreadableError

VERSION: Final = 1
#: A provider's name becomes the name of its cache folder.
PROVIDER_NAME = r"[A-Za-z0-9][A-Za-z0-9_.-]{0,63}"


class ProviderTable(BaseModel):
    """One table `[providers.NAME]`. Its other keys are the settings that its kind of provider declares."""

    model_config = ConfigDict(extra="allow", strict=True)

    kind: str
    #: None leaves it to the top of the file.
    auto_refresh: bool | None = None


class ProvidersToml(BaseModel):
    """The whole file."""

    model_config = ConfigDict(extra="forbid", strict=True)

    version: Literal[1] = VERSION
    auto_refresh: bool = False
    #: Each is checked as a `ProviderTable` only when it is used, so that a broken one can still be removed.
    providers: dict[Annotated[str, Field(pattern=f"^{PROVIDER_NAME}$")], dict[str, Any]] = {}


def read_providers_toml(file: Path) -> tuple[ProvidersToml, tomlkit.TOMLDocument]:
    """Return the file's checked content, and the document to edit it by, which keeps its comments.

    A missing file is an empty one.
    """
    document = tomlkit.document()
    try:
        if os.path.lexists(file):
            document = tomlkit.parse(decode_unicode(read_bytes(file)))
    except (UnreadableError, TOMLKitError) as error:
        raise _error_at_line(file, getattr(error, "line", 1), str(error).rstrip(".")) from error
    data = document.unwrap()
    # First, since a later version may have keys that this one does not know.
    _check_version(file, data.pop("version", VERSION))
    try:
        return ProvidersToml.model_validate(data), document
    except ValidationError as error:
        key = str(error.errors()[0]["loc"][0])
        raise error_at_key(file, key, _top_level_problem(key, error)) from None


def error_at_key(file: Path, key: str, problem: str) -> CodegenieError:
    """Return the error for a mistake in the file, at the first line that has `key` as a key."""
    # The whole word, before any `=` or comment.
    has_key = re.compile(rf"[^#=]*(?<![\w-]){re.escape(key)}(?![\w-])")
    for number, line in enumerate(decode_unicode(read_bytes(file)).split("\n"), start=1):
        if has_key.match(line):
            return _error_at_line(file, number, problem)
    return _error_at_line(file, 1, problem)


def explain_bad_setting(error: ValueError) -> str:
    """Return what is wrong with a setting. Its value is left out, since that might be a secret."""
    if not isinstance(error, ValidationError):
        return str(error)
    first = error.errors()[0]
    key = ".".join(map(str, first["loc"]))
    problems = {
        "extra_forbidden": "is not a setting of this kind of provider",
        "missing": "is missing",
        "bool_type": "must be true or false, without quotes",
    }
    pydantic_words = first["msg"].removeprefix("Value error, ").removeprefix("Input ")
    return f"{key} {problems.get(first['type'], pydantic_words)}"


def _check_version(file: Path, version: object) -> None:
    if version == VERSION:
        return
    fix = f"Write version = {VERSION}"
    if isinstance(version, int) and version > VERSION:
        fix = "Upgrade pytest-codegenie"
    raise error_at_key(file, "version", f"version {version!r} is not {VERSION}. {fix}")


def _top_level_problem(key: str, error: ValidationError) -> str:
    """Return what is wrong with a top-level key, and what to do about it."""
    if key not in ProvidersToml.model_fields:
        return f"unknown key {key!r}. {did_you_mean(key, ProvidersToml.model_fields) or 'Remove it'}"
    if key == "providers":
        return "each provider must be a table [providers.NAME], with a plain name"
    return explain_bad_setting(error)


def _error_at_line(file: Path, line: int, problem: str) -> CodegenieError:
    if not problem.endswith("?"):
        problem += "."
    return CodegenieError("CONFIG_INVALID", f"{file}:{line}: {problem}")
