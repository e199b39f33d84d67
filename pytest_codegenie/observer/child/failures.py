"""Work out how a test failed: by an assertion, a crash or a time-out, and where.

Python and pytest say some things only in the text of an exception. This module alone reads that text.
"""

from __future__ import annotations

import inspect
import linecache
import opcode
import os
import re
import traceback
from dataclasses import dataclass
from types import FrameType
from typing import Any

import pytest

from .plan import LAYOUT, project_name

NO_REASON = "no reason is given"
_MAX_MESSAGE_LENGTH = 1000
# A function named `assert...`, also under the names that mutmut gives to a function or a method.
_ASSERTION_HELPER = re.compile(r"(?:x_|xǁ\w+ǁ)?assert")
_MUTATED_FUNCTION = re.compile(r"__mutmut_\d")
# In the message of a failed assertion: pytest's account of `hasattr` or `getattr`, or an import error.
_SAYS_NAME_IS_MISSING = re.compile(
    r"where (?:False = hasattr|None = getattr)\(|No module named|cannot import name"
)
# In the line of a failed assertion. unittest gives no account of its arguments.
_ASKS_FOR_A_NAME = re.compile(r"assertTrue\(\s*hasattr\(")
_WRONG_SIGNATURE = re.compile(r"unexpected keyword argument|positional arguments? but|missing \d+ required")
_DOCTEST_FAILURES = ("DocTestFailure", "MultipleDoctestFailures")
_NO_ASYNC_PLUGIN = "async def functions are not natively supported"


class TimeLimit(BaseException):
    """Raised inside a test that takes too long. Not an `Exception`, which the code under test may swallow."""


@dataclass
class _Origin:
    """The innermost of the project's own frames that an exception passed. Empty if it passed none."""

    frame: FrameType | None = None
    file: str = ""
    line: int = 0
    function: str = ""
    in_production: bool = False
    #: The outermost function of the production code in the traceback: the one that the test called.
    called: str | None = None


def describe_failure(error: BaseException) -> dict[str, Any]:
    """Return the fields of an `Observation` that describe this exception."""
    if isinstance(error, BaseExceptionGroup):
        members = [describe_failure(member) for member in error.exceptions]
        assertions = [member for member in members if member["kind"] == "assertion"]
        return (assertions or members)[0]
    origin = _origin_of(error)
    kind = _kind_of(error, origin)
    message = _message_of(error)
    if kind == "assertion" and not origin.in_production:
        missing_name = _asserts_a_missing_name(error, message, origin)
    else:
        missing_name = _uses_a_missing_name(error, origin)
    return {
        "kind": kind,
        "message": message[:_MAX_MESSAGE_LENGTH],
        "place": f"{origin.file}:{origin.line}" if origin.file else "",
        "in_production": origin.in_production,
        "missing_name": missing_name,
        "missing_file": _missing_file(error),
        "missing_async_plugin": _NO_ASYNC_PLUGIN in message,
    }


def _origin_of(error: BaseException) -> _Origin:
    origin = _Origin()
    for frame, line in traceback.walk_tb(error.__traceback__):
        file = project_name(frame.f_code.co_filename)
        if not file:
            continue
        origin = _Origin(frame, file, line, frame.f_code.co_name, LAYOUT.is_production(file), origin.called)
        if origin.in_production and origin.called is None:
            origin.called = origin.function
    return origin


def _message_of(error: BaseException) -> str:
    if isinstance(error, TimeLimit):
        return str(error)
    if isinstance(error, pytest.fail.Exception):
        return f"Failed: {str(error) or NO_REASON}"
    return "".join(traceback.format_exception_only(error)).strip()


def _kind_of(error: BaseException, origin: _Origin) -> str:
    """Return `timeout`, `assertion` for a check that the test made, or `crash`."""
    if isinstance(error, TimeLimit):
        return "timeout"
    if isinstance(error, pytest.fail.Exception):
        # pytest-timeout stops a test with `pytest.fail`.
        if str(error).startswith("Timeout"):
            return "timeout"
        return "assertion"
    if type(error).__name__ in _DOCTEST_FAILURES:
        return "assertion"
    if isinstance(error, AssertionError):
        # An `assert` in production code is not the test's check, unless it is in a mock or a helper.
        if not origin.in_production or _comes_from_mock(error) or _comes_from_assertion_helper(origin):
            return "assertion"
        return "crash"
    # A `raise` statement in a test is a check like any other.
    if origin.called is None and _is_raised_in(origin.frame, error):
        return "assertion"
    return "crash"


def _comes_from_mock(error: BaseException) -> bool:
    files = [frame.f_code.co_filename for frame, _ in traceback.walk_tb(error.__traceback__)]
    return bool(files) and os.path.basename(files[-1]) == "mock.py"


def _comes_from_assertion_helper(origin: _Origin) -> bool:
    # A mutant of the helper itself shows nothing about the code under test.
    return bool(_ASSERTION_HELPER.match(origin.called or "")) and not _MUTATED_FUNCTION.search(
        origin.function
    )


def _is_raised_in(frame: FrameType | None, error: BaseException) -> bool:
    """Return whether a `raise` statement in this frame raised the exception."""
    last = error.__traceback__
    while last and last.tb_next:
        last = last.tb_next
    if last is None or last.tb_frame is not frame:
        return False
    return last.tb_frame.f_code.co_code[last.tb_lasti] == opcode.opmap["RAISE_VARARGS"]


def _asserts_a_missing_name(error: BaseException, message: str, origin: _Origin) -> bool:
    """Return whether a test's own check failed only because a name does not exist."""
    if _SAYS_NAME_IS_MISSING.search(message):
        return True
    if origin.frame:
        source = linecache.getline(origin.frame.f_code.co_filename, origin.line)
        if _ASKS_FOR_A_NAME.search(source):
            return True
    # `except Exception: pytest.fail(...)` is only as good as what it caught.
    caught = error.__context__
    return bool(caught and describe_failure(caught)["missing_name"])


def _uses_a_missing_name(error: BaseException, origin: _Origin) -> bool:
    """Return whether the test asked for a module, attribute or parameter that does not exist."""
    if isinstance(error, ImportError):
        return True
    if isinstance(error, TypeError):
        # A decorator's wrapper only passes on the arguments that the test gave.
        is_wrapper = origin.frame is not None and bool(origin.frame.f_code.co_flags & inspect.CO_VARKEYWORDS)
        return bool(_WRONG_SIGNATURE.search(str(error))) and (is_wrapper or not origin.in_production)
    # An attribute of None is missing because a value is wrong.
    if isinstance(error, AttributeError) and getattr(error, "obj", ...) is None:
        return False
    asked_by_the_test = not origin.in_production or origin.function == "__getattr__"
    return asked_by_the_test and isinstance(error, AttributeError | NameError)


def _missing_file(error: BaseException) -> str:
    """Return the project's name for the file that was not found, if that is the error."""
    if isinstance(error, FileNotFoundError) and isinstance(error.filename, str | os.PathLike):
        return project_name(os.path.abspath(error.filename)) or ""
    return ""
