"""How a test failed: by an assertion, a crash or a time-out, and where."""

from __future__ import annotations

import inspect
import os
import traceback
from typing import Any

import pytest

from .places import LAYOUT, project_name

_MOST_MESSAGE = 1000


class TimeLimit(BaseException):
    """Not an `Exception`, which the code under test may swallow."""


def describe(error: BaseException) -> dict[str, Any]:
    """The fields of an observation."""
    if isinstance(error, BaseExceptionGroup):
        members = [describe(member) for member in error.exceptions]
        return next((member for member in members if member["kind"] == "assertion"), members[0])
    frames = list(traceback.walk_tb(error.__traceback__))
    own = [(name, frame, line) for frame, line in frames if (name := project_name(frame.f_code.co_filename))]
    name, frame, line = own[-1] if own else ("", None, 0)
    function = frame.f_code.co_name if frame else ""
    in_production = bool(name) and LAYOUT.is_production(name)
    text = "".join(traceback.format_exception_only(error)).strip()
    if isinstance(error, TimeLimit):
        kind, text = "timeout", str(error)
    elif isinstance(error, pytest.fail.Exception):
        kind, text = "timeout" if str(error).startswith("Timeout") else "assertion", f"Failed: {error}"
    elif isinstance(error, AssertionError):
        # An `assert` in production code is no check of the test's, unless it is a helper for tests or a mock.
        by_mock = bool(frames) and os.path.basename(frames[-1][0].f_code.co_filename) == "mock.py"
        kind = "crash" if in_production and not (by_mock or function.startswith("assert")) else "assertion"
    else:
        kind = "crash"
    passes_arguments_on = frame is not None and bool(frame.f_code.co_flags & inspect.CO_VARKEYWORDS)
    return {
        "kind": kind,
        "message": text[:_MOST_MESSAGE],
        "place": f"{name}:{line}" if name else "",
        "in_production": in_production,
        "missing_name": _misses_a_name(error, function, in_production, passes_arguments_on),
        "missing_file": _missing_file(error),
    }


def _misses_a_name(error: BaseException, function: str, in_production: bool, is_wrapper: bool) -> bool:
    if isinstance(error, AssertionError):
        return "where False = hasattr(" in str(error)
    if isinstance(error, TypeError):
        return "unexpected keyword argument" in str(error) and (is_wrapper or not in_production)
    if isinstance(error, AttributeError) and getattr(error, "obj", ...) is None:
        return False
    asked_by_the_test = not in_production or function == "__getattr__"
    return isinstance(error, ImportError) or (
        asked_by_the_test and isinstance(error, AttributeError | NameError)
    )


def _missing_file(error: BaseException) -> str:
    if isinstance(error, FileNotFoundError) and isinstance(error.filename, str | os.PathLike):
        return project_name(os.path.abspath(error.filename)) or ""
    return ""
