"""Find the folder that pytest takes for its rootdir, without the cost of importing pytest."""

from __future__ import annotations

import os
import re
import tomllib
from pathlib import Path

from pytest_codegenie._util.files import read_bytes
from pytest_codegenie.errors import UnreadableError

#: These configure pytest even when they are empty.
_PYTESTS_OWN_FILES = ("pytest.toml", ".pytest.toml", "pytest.ini", ".pytest.ini")
#: Other tools use these too, so they count only with pytest's section, whose header starts a line.
_SECTION_IN_SHARED_FILE = {
    "tox.ini": re.compile(rb"^(\xef\xbb\xbf)?\[pytest\]", re.MULTILINE),
    "setup.cfg": re.compile(rb"^(\xef\xbb\xbf)?\[tool:pytest\]", re.MULTILINE),
}


def pytest_rootdir(start: Path) -> Path:
    """Return the rootdir of a `pytest` that is run in `start` with no arguments.

    That is the nearest folder with settings for pytest, else the nearest with a `pyproject.toml`, else the
    nearest with a `setup.py`, else `start` itself.
    """
    folders = (start, *start.parents)
    for folder in folders:
        if _configures_pytest(folder):
            return folder
    for name in ("pyproject.toml", "setup.py"):
        for folder in folders:
            if os.path.isfile(folder / name):
                return folder
    return start


def _configures_pytest(folder: Path) -> bool:
    if any(os.path.isfile(folder / name) for name in _PYTESTS_OWN_FILES):
        return True
    for name, section in _SECTION_IN_SHARED_FILE.items():
        if section.search(_bytes_or_nothing(folder / name)):
            return True
    return _has_pytest_table(_bytes_or_nothing(folder / "pyproject.toml"))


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
