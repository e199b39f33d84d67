"""What a function's code object and source lines show, without parsing its file."""

from __future__ import annotations

import linecache
import re
from collections.abc import Iterator
from contextlib import suppress
from types import CodeType, FunctionType

#: A name that pytest's rewriting gives to all code that has an `assert`.
REWRITTEN_ASSERT = "@pytest_ar"

# `check=True` makes subprocess raise.
_CAN_FAIL = re.compile(r"(?:^|[:;])[ \t]*+(?:assert|raise)\b|\bcheck=True\b")


def has_assert_or_raise(code: CodeType) -> bool:
    """Return whether the code has a `raise` or an `assert`. Without its source, it may."""
    numbers = {number for _, _, number in code.co_lines() if number}
    lines = [linecache.getline(code.co_filename, number) for number in numbers]
    return not any(lines) or any(_CAN_FAIL.search(line) for line in lines)


def unwrapped(function: object) -> list[FunctionType]:
    """Return a function and those that it wraps, outermost first."""
    layers: list[FunctionType] = []
    while isinstance(function, FunctionType) and function not in layers:
        layers.append(function)
        given_to_hypothesis = getattr(vars(function).get("hypothesis"), "inner_test", None)
        function = given_to_hypothesis or vars(function).get("__wrapped__")
    return layers


def nested_code(code: CodeType) -> Iterator[CodeType]:
    """Yield the code, and that of every function and class defined in it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from nested_code(constant)


def closure_values(function: FunctionType) -> list[object]:
    """Return the values that a function holds from the scope that made it."""
    values = []
    for cell in function.__closure__ or ():
        with suppress(ValueError):  # The variable is not assigned yet.
            values.append(cell.cell_contents)
    return values
