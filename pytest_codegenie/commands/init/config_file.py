"""Write the proposed settings to `pyproject.toml` or `codegenie.toml`, keeping all that the file holds."""

from __future__ import annotations

import tomllib
from pathlib import Path

import tomlkit
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import InlineTable

from pytest_codegenie._util.files import read_bytes, write_file
from pytest_codegenie.config import Project
from pytest_codegenie.errors import CodegenieError, UnreadableError

Settings = dict[str, list[str] | dict[str, str]]

_PYPROJECT = "pyproject.toml"
_BYTE_ORDER_MARK = "\ufeff"
_BY_HAND = "Nothing was changed. Fix the file, or run `codegenie init` alone and copy what you want."


def config_file_name(project: Project) -> str:
    """Return the name of the file that holds the project's settings, or that should."""
    if project.config_file:
        return project.config_file.name
    if (project.root / _PYPROJECT).is_file():
        return _PYPROJECT
    return "codegenie.toml"


def settings_as_toml(settings: Settings, file_name: str) -> str:
    """Return the settings as that file writes them."""
    if file_name == _PYPROJECT:
        return tomlkit.dumps({"tool": {"codegenie": settings}})
    return tomlkit.dumps(settings)


def write_settings(project: Project, settings: Settings) -> None:
    """Save the first settings of a project. If they cannot be added safely, the file is left as it was."""
    if project.config_file:
        message = f"{project.config_file} already configures this project."
        raise CodegenieError("CONFIG_EXISTS", message, "Run `codegenie init` alone, and copy what you want.")
    file = project.root / config_file_name(project)
    try:
        content = _new_content(file, settings)
    except (UnreadableError, UnicodeError, tomllib.TOMLDecodeError, TOMLKitError, RecursionError) as error:
        reason = str(error).rstrip(".")
        raise CodegenieError(
            "WRITE_FAILED", f"Cannot add the settings to {file}: {reason}.", _BY_HAND
        ) from error
    write_file(file, content)


def _new_content(file: Path, settings: Settings) -> bytes:
    if file.name != _PYPROJECT:
        return settings_as_toml(settings, file.name).encode()
    # Decoded as it is, so that its line ends and its byte order mark are written back.
    before = read_bytes(file).decode()
    text = before.removeprefix(_BYTE_ORDER_MARK)
    mark = before.removesuffix(text)
    after = _add_to_pyproject(text, settings)
    _check_only_added(text, after, settings)
    return (mark + after).encode()


def _add_to_pyproject(text: str, settings: Settings) -> str:
    document = tomlkit.parse(text)
    tools = document.get("tool")
    if isinstance(tools, InlineTable):
        # No header can add to `tool = { ... }`.
        tools["codegenie"] = settings
        return tomlkit.dumps(document)
    # At the end. tomlkit would put it right after a dotted key such as `tool.black.preview`, where its
    # header takes in the keys that follow.
    addition = settings_as_toml(settings, _PYPROJECT)
    if text.endswith("\n"):
        addition = "\n" + addition
    elif text:
        addition = "\n\n" + addition
    if "\r\n" in text:
        addition = addition.replace("\n", "\r\n")
    return text + addition


def _check_only_added(before: str, after: str, settings: Settings) -> None:
    """Raise an error unless the new text is valid TOML that means the old one plus our settings."""
    # Floats stay text, since `nan` does not equal itself.
    expected = tomllib.loads(before, parse_float=str)
    tools = expected.setdefault("tool", {})
    if not isinstance(tools, dict):
        raise UnreadableError("Its `tool` is not a table.")
    tools["codegenie"] = settings
    if tomllib.loads(after, parse_float=str) != expected:
        raise UnreadableError("That would change its other values.")
