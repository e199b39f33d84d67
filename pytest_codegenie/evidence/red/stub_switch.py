"""Decide, inside a test's process, whether a new function is to return at once.

This file is installed as `_codegenie_stub_switch`, and each new function begins by asking `is_empty`.
"""

from __future__ import annotations

import inspect
import os
from contextlib import suppress

MODULE_NAME = "_codegenie_stub_switch"
#: A folder of this name is made beside this file once a function was empty.
CALLED = "called"
#: While a folder of this name is beside this file, fixtures get the real functions.
SPARE_FIXTURES = "spare-fixtures"

_HERE = os.path.dirname(__file__)
# Looked up now, since a test may replace these functions.
_mkdir = os.mkdir
_SPARES_FIXTURES = os.path.isdir(os.path.join(_HERE, SPARE_FIXTURES))
_CALLED_FOLDER = os.path.join(_HERE, CALLED)


def is_empty() -> bool:
    """Return whether the caller must do nothing, and if so leave a sign of that."""
    if _is_importing() or (_SPARES_FIXTURES and _is_in_fixture()):
        return False
    with suppress(FileExistsError):
        _mkdir(_CALLED_FOLDER)
    return True


def _is_importing() -> bool:
    """Return whether a module is being imported. Its decorators and constants need real functions."""
    frame = inspect.currentframe()
    while frame is not None:
        if frame.f_code.co_filename == "<frozen importlib._bootstrap>":
            return True
        frame = frame.f_back
    return False


def _is_in_fixture() -> bool:
    return os.environ.get("PYTEST_CURRENT_TEST", "").endswith(("(setup)", "(teardown)"))
