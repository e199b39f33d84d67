"""Note, inside a test's process, whose code opens some data files.

This file is installed as the pytest plugin `_codegenie_open_watch`, with its settings beside it.
"""

from __future__ import annotations

import inspect
import json
import os
import sys
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

MODULE_NAME = "_codegenie_open_watch"
SETTINGS_FILE = "settings.json"
#: Who opened a file: the tests' code itself, production code or what it called, or a library.
TESTS, PRODUCTION, LIBRARY = "tests", "production", "library"

_HERE = os.path.dirname(__file__)
# These open a file on behalf of their caller. A file that is only copied may be for anyone.
_PLAIN_READERS = sys.stdlib_module_names - {"shutil", "tarfile", "zipfile"} | {MODULE_NAME}
# Looked up now, since a test may replace these functions.
_mkdir = os.mkdir
_realpath = os.path.realpath


def pytest_addoption() -> None:
    """Start to watch. pytest calls this hook before it imports any `conftest.py`."""
    settings = json.loads(Path(_HERE, SETTINGS_FILE).read_text("utf-8"))
    names = {os.path.basename(path) for path in settings["watched"]}
    sys.addaudithook(partial(_note_opening, names, settings["watched"], settings["modules"]))


def _note_opening(
    names: set[str], watched: dict[str, int], modules: dict[str, str], event: str, arguments: tuple[Any, ...]
) -> None:
    """Leave a folder beside this file, named by the watched file's number and its opener."""
    if event != "open" or isinstance(arguments[0], int):
        return
    path = os.fsdecode(arguments[0])
    if os.path.basename(path) in names:
        with suppress(OSError, KeyError):
            _mkdir(f"{_HERE}/{watched[_realpath(path)]}-{_opener(modules)}")


def _opener(modules: dict[str, str]) -> str:
    """Return whose code is running. `modules` says whose each of the project's files is."""
    owners = []
    frame = inspect.currentframe()
    while frame is not None:
        owner = modules.get(frame.f_code.co_filename, LIBRARY)
        package = str(frame.f_globals.get("__name__")).partition(".")[0]
        if owner != LIBRARY or package not in _PLAIN_READERS:
            owners.append(owner)
        frame = frame.f_back
    if PRODUCTION in owners:
        return PRODUCTION
    return owners[0] if owners else LIBRARY
