"""Find the folder that pytest takes for its rootdir, and its settings, without importing pytest."""

from __future__ import annotations

import configparser
import os
import re
import shlex
import tomllib
from collections.abc import Container
from pathlib import Path
from typing import Any

from pytest_codegenie._util.files import read_bytes
from pytest_codegenie.errors import UnreadableError

#: These configure pytest even when they are empty.
_PYTESTS_OWN_FILES = ("pytest.toml", ".pytest.toml", "pytest.ini", ".pytest.ini")
#: Other tools use these too, so they count only with pytest's section, whose header starts a line.
_SECTION_IN_SHARED_FILE = {
    "tox.ini": re.compile(rb"^(\xef\xbb\xbf)?\[pytest\]", re.MULTILINE),
    "setup.cfg": re.compile(rb"^(\xef\xbb\xbf)?\[tool:pytest\]", re.MULTILINE),
}
_WHERE_TESTS_ARE = (
    "testpaths",
    "python_files",
    "norecursedirs",
    "python_classes",
    "python_functions",
    "pythonpath",
)


def pytest_rootdir(start: Path) -> Path:
    """Return the rootdir of a `pytest` that is run in `start` with no arguments.

    That is the nearest folder with settings for pytest, else the nearest with a `pyproject.toml`, else the
    nearest with a `setup.py`, else `start` itself.
    """
    folders = (start, *start.parents)
    for folder in folders:
        if pytest_settings(folder) is not None:
            return folder
    for name in ("pyproject.toml", "setup.py"):
        for folder in folders:
            if os.path.isfile(folder / name):
                return folder
    return start


def pytest_settings(folder: Path, keys: Container[str] = _WHERE_TESTS_ARE) -> dict[str, list[str]] | None:
    """Return where the folder's settings put its tests and its cache, or None if it has none for pytest.

    `keys` asks for other settings in place of those for the tests.
    """
    for name in (*_PYTESTS_OWN_FILES, "pyproject.toml", *_SECTION_IN_SHARED_FILE):
        content = _bytes_or_nothing(folder / name)
        if not _is_for_pytest(folder / name, content):
            continue
        try:
            section = _section(name, content.decode("utf-8-sig"))
            settings = {key: _as_words(value) for key, value in section.items() if key in keys}
            if "cache_dir" in section:
                settings["cache_dir"] = [str(section["cache_dir"])]
            return settings
        except (ValueError, RecursionError, configparser.Error):
            # pytest's defaults then make the widest guess at its tests.
            return {}
    return None


def _section(file_name: str, text: str) -> dict[str, object]:
    if file_name.endswith(".toml"):
        document = tomllib.loads(text)
        table: dict[str, Any] = document.get("tool", document).get("pytest", {})
        return dict(table.get("ini_options", table))
    parser = configparser.ConfigParser(interpolation=None, strict=False)
    parser.read_string(text)
    for header in ("pytest", "tool:pytest"):
        if parser.has_section(header):
            return dict(parser[header])
    return {}


def _as_words(value: object) -> list[str]:
    if isinstance(value, list):
        return [str(item) for item in value]
    return shlex.split(str(value))


def _is_for_pytest(file: Path, content: bytes) -> bool:
    if file.name in _PYTESTS_OWN_FILES:
        return os.path.isfile(file)
    if file.name in _SECTION_IN_SHARED_FILE:
        return _SECTION_IN_SHARED_FILE[file.name].search(content) is not None
    return _has_pytest_table(content)


def _has_pytest_table(pyproject: bytes) -> bool:
    """Tell whether a `pyproject.toml` has anything under `[tool.pytest]`."""
    if b"pytest" not in pyproject:
        return False
    try:
        return bool(tomllib.loads(pyproject.decode())["tool"]["pytest"])
    except (KeyError, TypeError):
        return False
    except (ValueError, RecursionError):
        # pytest stops at a file that it cannot parse, and reports it. It does not look further up.
        return True


def _bytes_or_nothing(file: Path) -> bytes:
    try:
        return read_bytes(file)
    except UnreadableError:
        return b""
