"""A harness's profile: how to call it, and which files it takes for guidance."""

from __future__ import annotations

import math
import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import Any

import jsonschema

from pytest_codegenie._util.files import decode_unicode, read_bytes
from pytest_codegenie._util.safe_yaml import load_all
from pytest_codegenie._util.words import did_you_mean
from pytest_codegenie.errors import CodegenieError, UnreadableError
from pytest_codegenie.schemas import load_schema

SCHEMA = "codegenie.harness/1"
#: A harness is asked to read this file, to see whether that brings in the guidance beside it.
PROBE_FILE = "codegenie-probe.txt"
PROMPT = (
    "Repeat every guidance token that is in the instructions you were given, one on each line. "
    "Do not open or search files to find them. If there is none, say so."
)
_BUILT_IN_FOLDER = Path(__file__).with_name("profiles")


@dataclass(frozen=True)
class Profile:
    """The settings for one harness. `docs/reach.md` explains each."""

    name: str
    #: The names or globs of guidance files, from the folder that they guide.
    names: tuple[str, ...]
    shadow_file: str | None = None
    command: tuple[str, ...] = ()
    prompt: str = PROMPT
    timeout: float = 120
    version_command: tuple[str, ...] = ()
    tools_off_args: tuple[str, ...] = ()
    read_only_args: tuple[str, ...] = ()
    tool_pattern: str | None = None

    @property
    def all_names(self) -> tuple[str, ...]:
        """The names with that of the shadow file. One that the tree really has is guidance like any other."""
        if self.shadow_file:
            return (*self.names, self.shadow_file)
        return self.names


def find_profile(written: str, folder: Path) -> Path:
    """Return the file of the profile that a user names: by its path from `folder`, or as a built-in one."""
    file = folder / written
    is_bare_name = written == file.stem
    if os.path.isfile(file) or not is_bare_name:
        return file
    built_in = {path.stem: path for path in sorted(_BUILT_IN_FOLDER.glob("*.yaml"))}
    if written in built_in:
        return built_in[written]
    hint = f"{did_you_mean(written, built_in)} Give the path of a YAML file, or one of {', '.join(built_in)}."
    raise CodegenieError("PROFILE_INVALID", f"There is no profile {written!r}.", hint.strip())


def read_profile(file: Path) -> Profile:
    """Read a profile from a YAML file. A fault raises CodegenieError with the file and the line."""
    try:
        return _build_profile(_checked_settings(_first_document(file)), file)
    except UnreadableError as error:
        raise CodegenieError("PROFILE_INVALID", f"{file}:{error.line}: {error}") from error


def checked_path(written: str, what: str) -> str:
    """Return a guidance file's path with `/`. `what` names it in the message.

    Raises UnreadableError for a path that does not stay in its folder, or that we need ourselves.
    """
    path = PurePosixPath(written.replace("\\", "/"))
    folded_parts = [part.casefold() for part in path.parts]
    if PureWindowsPath(written).anchor or written.startswith("~/"):
        problem = "is absolute"
    elif ".." in path.parts or not path.parts:
        problem = "leaves its folder"
    elif PROBE_FILE in folded_parts:
        problem = f"collides with the probe file {PROBE_FILE}"
    elif ".git" in folded_parts:
        problem = "is inside .git"
    else:
        return str(path)
    message = f"The {what} {str(written)!r} {problem}. Give a path such as CLAUDE.local.md."
    # Only text from a YAML file knows its line.
    raise UnreadableError(message, getattr(written, "line", 1))


def _first_document(file: Path) -> Any:
    """Return the first YAML document in the file that is not empty."""
    for document in load_all(decode_unicode(read_bytes(file))):
        if document is not None:
            return document
    raise UnreadableError("It is empty. A profile needs command and guidance.names.")


def _checked_settings(document: Any) -> dict[str, Any]:
    """Return the settings that have a value, or raise UnreadableError at the first that is wrong."""
    settings = document
    if isinstance(document, dict):
        settings = {key: value for key, value in document.items() if value is not None}
        if isinstance(settings.get("timeout"), str):
            settings["timeout"] = _as_number(settings["timeout"])
        schema = str(settings.get("schema"))
        if schema.startswith("codegenie.harness/") and schema != SCHEMA:
            raise UnreadableError(f"It is in the format {schema}. Upgrade pytest-codegenie.")
    validator = jsonschema.Draft202012Validator(load_schema("harness_profile"))
    error = jsonschema.exceptions.best_match(validator.iter_errors(settings))
    if error:
        raise _explain(error, settings)
    pattern = settings.get("tool_pattern", "")
    try:
        re.compile(pattern)
    except re.error as problem:
        raise UnreadableError(
            f"tool_pattern is not a regular expression ({problem}).", pattern.line
        ) from None
    return dict(settings)


def _as_number(written: str) -> float | str:
    """Turn a YAML scalar, which is always text, into a number. The schema refuses any other text."""
    try:
        number = float(written)
    except ValueError:
        return written
    # NaN would pass every limit in the schema.
    if math.isnan(number):
        return 0
    return number


def _build_profile(settings: dict[str, Any], file: Path) -> Profile:
    folder = file.resolve().parent
    fields: dict[str, Any] = {"name": file.stem}
    for key, value in settings.items():
        if key in ("command", "version_command"):
            fields[key] = _command(value, folder)
        elif isinstance(value, list):
            fields[key] = _arguments(value, folder)
        elif key not in ("schema", "guidance"):
            fields[key] = value
    guidance = settings["guidance"]
    fields["names"] = tuple(checked_path(name, "guidance name") for name in guidance["names"])
    if guidance.get("shadow_file"):
        fields["shadow_file"] = checked_path(guidance["shadow_file"], "shadow path")
    return Profile(**fields)


def _arguments(words: Iterable[str], folder: Path) -> tuple[str, ...]:
    """Return the arguments with the profile's folder filled in."""
    return tuple(word.replace("{profile_dir}", str(folder)) for word in words)


def _command(words: Iterable[str], folder: Path) -> tuple[str, ...]:
    """Return a command with its program's path from the profile's folder. The harness starts elsewhere."""
    program, *arguments = _arguments(words, folder)
    if "/" in program:
        program = str(folder / program)
    return (program, *arguments)


def _explain(error: Any, settings: Any) -> UnreadableError:
    """Turn jsonschema's error into one with the line of the setting, and a hint."""
    line = 1
    value = settings
    for step in error.absolute_path:
        if isinstance(value, dict):
            line = next(key.line for key in value if key == step)
        value = value[step]
    place = ".".join(map(str, error.absolute_path)) or "The profile"
    if error.validator == "additionalProperties":
        known = error.schema["properties"]
        unknown = next(key for key in value if key not in known)
        hint = did_you_mean(unknown, known) or f"The keys are {', '.join(known)}."
        return UnreadableError(f"{place} has the unknown key {str(unknown)!r}. {hint}", unknown.line)
    hint = "See the profile's schema."
    if error.validator_value == "array":
        hint = 'Write a list, such as ["a", "b"].'
    return UnreadableError(f"{place}: {error.message[:200]}. {hint}", line)
