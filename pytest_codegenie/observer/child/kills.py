"""Say whether a test's failure on a mutant shows that one of its checks noticed the change."""

from __future__ import annotations

import re
import traceback
from collections.abc import Iterator, Sequence
from typing import Any

from .plan import LAYOUT, project_name

# What pytest and unittest say of a value that was asked little of, and was None, empty text
# or click's usage error.
_WAS_NONE = re.compile(
    r"assert \(?None\b(?! [=o])|isinstance\(None,|<class 'NoneType'>"
    r"|None is not (?:true|an instance)|unexpectedly None|<Result SystemExit\(2\)>"
    r"|assert \(?b?''(?! ==)|len\(b?''\)|^b?'' (?:is not true|== b?'')"
)
# How click's result of an exception reads, and a response with the status 500.
_SHOWS_A_CRASH = re.compile(
    r"<Result (?!okay|SystemExit)\w+\(|\[500 Internal Server|^(?:assert )?500 [=!]=", re.I | re.M
)
_SERVER_ERROR = 500


def kind_of_kill(error: BaseException, kind: str, sites: Sequence[Sequence[Any]]) -> str:
    """Return `assertion`, `crash`, `timeout`, or `missing` for a check that saw only that a result is gone.

    `kind` is what the exception alone suggests, and `sites` are those reached on the unchanged code.
    """
    if isinstance(error, BaseExceptionGroup):
        kinds = {kind_of_kill(member, kind, sites) for member in error.exceptions}
        return min(kinds, key=["assertion", "missing", "timeout", "crash"].index)
    frames = [
        (project_name(frame.f_code.co_filename), line)
        for frame, line in traceback.walk_tb(error.__traceback__)
    ]
    own = [(file, line) for file, line in frames if file]
    of_tests = [(file, line) for file, line in own if not LAYOUT.is_production(file)]
    # A plugin failed the test, as pytest-check and doctest do.
    if kind == "timeout" or not of_tests:
        return kind
    file, line = of_tests[-1]
    here = [site for site in sites if site[0] == file and site[1] <= line <= site[2]]
    if kind == "crash":
        calls_a_check = any(site_kind == "call" and reach for *_, site_kind, reach in here)
        if calls_a_check and _is_a_librarys_verdict(error, frames):
            return "assertion"
        return "crash"
    if not here:
        # A mock that must not be called fails inside the production code.
        has_a_trap = any(site_kind == "trap" for *_, site_kind, _ in sites)
        if has_a_trap and own[-1] != of_tests[-1]:
            return "assertion"
        return "crash"
    reaches = {reach for *_, reach in here}
    if _saw_a_caught_crash(error):
        return "missing"
    if reaches == {"little"}:
        return "missing"
    if reaches == {"presence"} and (_WAS_NONE.search(str(error)) or _saw_a_commands_error(error)):
        return "missing"
    return "assertion"


def _saw_a_caught_crash(error: BaseException) -> bool:
    """Return whether a check failed on what a test client makes of an exception in the production code."""
    if _SHOWS_A_CRASH.search(str(error)):
        return True
    for value in _values_around(error):
        if isinstance(_caught_by_client(value), Exception):
            return True
        if type(value).__name__.endswith("Response") and getattr(value, "status_code", None) == _SERVER_ERROR:
            return True
    return False


def _saw_a_commands_error(error: BaseException) -> bool:
    """Return whether a click command ended as it does on a `ClickException`, which is a polite crash."""
    for value in _values_around(error):
        if _caught_by_client(value) is not None and re.search(
            r"(?m)^Error: ", str(getattr(value, "output", ""))
        ):
            return True
    return False


def _values_around(error: BaseException) -> Iterator[object]:
    """Yield the local variables of the project's functions that the error went through."""
    for frame, _ in traceback.walk_tb(error.__traceback__):
        if project_name(frame.f_code.co_filename):
            yield from frame.f_locals.values()


def _caught_by_client(value: object) -> object:
    """Return the exception in the result of a test client such as click's, or else None."""
    if type(value).__module__.endswith(".testing"):
        return getattr(value, "exception", None)
    return None


def _is_a_librarys_verdict(error: BaseException, frames: list[tuple[str | None, int]]) -> bool:
    """Return whether a library raised an error of its own, with no production code in between."""
    passes_production = any(file and LAYOUT.is_production(file) for file, _ in frames)
    return frames[-1][0] is None and not passes_production and type(error).__module__ != "builtins"
