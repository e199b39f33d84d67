"""How a test failed: by an assertion, a crash or a time-out, and where."""

from __future__ import annotations

import inspect
import linecache
import opcode
import os
import re
import traceback
from types import FrameType
from typing import Any

import pytest

from .places import LAYOUT, project_name

_MOST_MESSAGE = 1000
_NO_REASON = "no reason is given"
# With the names that mutmut gives it. A mutant of the helper itself shows nothing about the code under test.
_ASSERTION_HELPER = re.compile(r"(?:x_|xǁ\w+ǁ)?assert")
_SAYS_MISSING = re.compile(r"where (?:False = hasattr|None = getattr)\(|No module named|cannot import name")
_ASKS_FOR_A_NAME = re.compile(r"assertTrue\(\s*hasattr\(")
_OTHER_SIGNATURE = re.compile(r"unexpected keyword argument|positional arguments? but|missing \d+ required")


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
    entered = next((f.f_code.co_name for file, f, _ in own if LAYOUT.is_production(file)), None)
    text = "".join(traceback.format_exception_only(error)).strip()
    if isinstance(error, TimeLimit):
        kind, text = "timeout", str(error)
    elif isinstance(error, pytest.fail.Exception):
        kind, text = (
            "timeout" if str(error).startswith("Timeout") else "assertion",
            f"Failed: {str(error) or _NO_REASON}",
        )
    elif isinstance(error, AssertionError):
        # An `assert` in production code is no check of the test's, unless it is a helper for tests or a mock.
        by_mock = bool(frames) and os.path.basename(frames[-1][0].f_code.co_filename) == "mock.py"
        by_helper = _ASSERTION_HELPER.match(entered or "") and not re.search(r"__mutmut_\d", function)
        kind = "crash" if in_production and not (by_mock or by_helper) else "assertion"
    else:
        kind = "assertion" if entered is None and _is_raised_by(frame, error) else "crash"
    passes_arguments_on = frame is not None and bool(frame.f_code.co_flags & inspect.CO_VARKEYWORDS)
    missing_name = _misses_a_name(error, function, in_production, passes_arguments_on)
    if kind == "assertion" and not in_production:
        # `except Exception: pytest.fail(...)` is only as good as what it caught.
        caught = error.__context__
        source = linecache.getline(frame.f_code.co_filename, line) if frame else ""
        missing_name = bool(
            _SAYS_MISSING.search(text)
            or _ASKS_FOR_A_NAME.search(source)
            or (caught and describe(caught)["missing_name"])
        )
    return {
        "kind": kind,
        "message": text[:_MOST_MESSAGE],
        "place": f"{name}:{line}" if name else "",
        "in_production": in_production,
        "missing_name": missing_name,
        "missing_file": _missing_file(error),
    }


def _is_raised_by(frame: FrameType | None, error: BaseException) -> bool:
    """With a `raise` statement, which in a test is a check like any other."""
    last = error.__traceback__
    while last and last.tb_next:
        last = last.tb_next
    if last is None or last.tb_frame is not frame:
        return False
    return last.tb_frame.f_code.co_code[last.tb_lasti] == opcode.opmap["RAISE_VARARGS"]


def _misses_a_name(error: BaseException, function: str, in_production: bool, is_wrapper: bool) -> bool:
    if isinstance(error, TypeError):
        return bool(_OTHER_SIGNATURE.search(str(error))) and (is_wrapper or not in_production)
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
