"""How to call a harness, and which files it takes for guidance."""

from __future__ import annotations

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import Any

import jsonschema

from pytest_codegenie._util.files import read_text
from pytest_codegenie._util.safe_yaml import load_all
from pytest_codegenie._util.words import did_you_mean
from pytest_codegenie.errors import CodegenieError, UnreadableError
from pytest_codegenie.schemas import load_schema

PROBE_FILE = "codegenie-probe.txt"
PROMPT = (
    "Repeat every guidance token that is in the instructions you were given, one on each line. "
    "Do not open or search files to find them. If there is none, say so."
)


@dataclass(frozen=True)
class Profile:
    name: str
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
        """A shadow file that the tree really has is guidance like any other."""
        return (*self.names, self.shadow_file) if self.shadow_file else self.names


def read_profile(file: Path) -> Profile:
    try:
        return _profile(next((doc for doc in load_all(read_text(file)) if doc is not None), None), file)
    except UnreadableError as error:
        raise CodegenieError("PROFILE_INVALID", f"{file}:{error.line}: {error}") from error


def inner_path(written: str, what: str) -> str:
    """Raises UnreadableError for a path that does not stay in its folder, or that we need ourselves."""
    path, line = PurePosixPath(written.replace("\\", "/")), getattr(written, "line", 1)
    if PureWindowsPath(written).anchor or written.startswith("~/"):
        problem = "is absolute"
    elif ".." in path.parts or not path.parts:
        problem = "leaves its folder"
    elif PROBE_FILE in (part.casefold() for part in path.parts):
        problem = f"collides with the probe file {PROBE_FILE}"
    elif ".git" in (part.casefold() for part in path.parts):
        problem = "is inside .git"
    else:
        return str(path)
    raise UnreadableError(
        f"The {what} {str(written)!r} {problem}. Give a path such as CLAUDE.local.md.", line
    )


def _profile(data: Any, file: Path) -> Profile:
    if data is None:
        raise UnreadableError("It is empty. A profile needs command and guidance.names.")
    if isinstance(data, dict):
        data = {key: value for key, value in data.items() if value is not None}
        with suppress(KeyError, AttributeError, ValueError):
            data["timeout"] = float(data["timeout"]) if data["timeout"].casefold() != "nan" else 0
        if (
            str(data.get("schema")).startswith("codegenie.harness/")
            and data["schema"] != "codegenie.harness/1"
        ):
            raise UnreadableError(f"It is in the format {data['schema']}. Upgrade pytest-codegenie.")
    validator = jsonschema.Draft202012Validator(load_schema("harness_profile"))
    if error := jsonschema.exceptions.best_match(validator.iter_errors(data)):
        raise _explained(error, data)
    try:
        re.compile(pattern := data.get("tool_pattern", ""))
    except re.error as problem:
        raise UnreadableError(f"tool_pattern is no regular expression ({problem}).", pattern.line) from None
    guidance, folder = data.pop("guidance"), file.resolve().parent
    lists = {
        key: _arguments(value, folder, "command" in key)
        for key, value in data.items()
        if isinstance(value, list)
    }
    texts = {key: value for key, value in data.items() if key not in (*lists, "schema")}
    fields: dict[str, Any] = {"name": file.stem} | texts | lists
    shadow = guidance.get("shadow_file")
    return Profile(
        names=tuple(inner_path(name, "guidance name") for name in guidance["names"]),
        shadow_file=shadow and inner_path(shadow, "shadow path"),
        **fields,
    )


def _arguments(words: Iterable[str], folder: Path, is_command: bool) -> tuple[str, ...]:
    """The harness starts in the workspace, where a path from the profile's folder would lead nowhere."""
    arguments = [word.replace("{profile_dir}", str(folder)) for word in words]
    if is_command and "/" in arguments[0]:
        arguments[0] = str(folder / arguments[0])
    return tuple(arguments)


def _explained(error: Any, data: Any) -> UnreadableError:
    line = 1
    for step in error.absolute_path:
        line = next((key.line for key in data if key == step), line) if isinstance(data, dict) else line
        data = data[step]
    place = ".".join(map(str, error.absolute_path)) or "The profile"
    if error.validator == "additionalProperties":
        known = error.schema["properties"]
        key = next(key for key in data if key not in known)
        hint = did_you_mean(key, known) or f"The keys are {', '.join(known)}."
        return UnreadableError(f"{place} has the unknown key {str(key)!r}. {hint}", key.line)
    hint = (
        'Write a list, such as ["a", "b"].'
        if error.validator_value == "array"
        else "See the profile's schema."
    )
    return UnreadableError(f"{place}: {error.message[:200]}. {hint}", line)
