"""What a live object is: a mock, plain data, the tests' own code, or something else.

No code of the object runs, so that looking changes nothing.
"""

from __future__ import annotations

import builtins
import inspect
import re
import sys
from collections.abc import Iterator
from types import BuiltinFunctionType, CodeType, FunctionType, MethodType, ModuleType
from typing import Any

from .sources import SOURCES

#: Stands for a value that cannot be seen.
UNKNOWN = object()

_ATOMS = (type(None), bool, int, float, complex, str, bytes, range)
_MOST_ITEMS = 100
# What these give depends only on what they are given.
_PURE_MODULE = re.compile(
    r"abc|base64|binascii|bisect|builtins|collections|contextlib|copy|dataclasses|enum|fractions|functools"
    r"|hashlib|heapq|hmac|hypothesis|itertools|json|math|mock|operator|re|statistics|string|struct|textwrap"
    r"|types|typing"
)
_IMPURE_BUILTINS = frozenset({"open", "input", "eval", "exec", "globals", "locals", "__import__"})
_PURE_IN_PYTEST = frozenset({"approx", "param", "raises", "warns", "fail", "skip", "mark", "fixture"})


def member(owner: object, name: str) -> object:
    """Return an attribute as it is stored, or `UNKNOWN`. A mock stands for the children that it lacks."""
    if type(owner) is ModuleType:
        return vars(owner).get(name, UNKNOWN)
    if owner is UNKNOWN:
        return UNKNOWN
    mock = mock_in(owner)
    if mock is not None:
        stored = vars(mock)
        return stored.get(name, stored.get("_mock_children", {}).get(name, mock))
    return inspect.getattr_static(owner, name, UNKNOWN)


def mock_in(value: Any) -> Any:
    """Return the value if it is a mock, or the mock behind a function that `autospec` made, or else None."""
    if type(value) is FunctionType:
        value = vars(value).get("mock")
    if any(kind.__name__ == "NonCallableMock" for kind in type(value).__mro__):
        return value
    return None


def gives_what_it_was_told(value: object) -> bool:
    """Return whether this is a mock that passes its calls on to no other code."""
    mock = mock_in(value)
    if mock is None or vars(mock).get("_mock_wraps") is not None:
        return False
    effect = vars(mock).get("_mock_side_effect")
    if type(value) is FunctionType:
        effect = vars(value).get("side_effect")
    return not callable(effect) or is_class(effect) or is_self_contained(effect)


def is_class(value: object) -> bool:
    """Return whether this is a class. `isinstance` would wake a lazy object."""
    return issubclass(type(value), type)


def is_immutable(value: Any) -> bool:
    """Return whether this is plain data that nothing can change."""
    if type(value) in (tuple, frozenset):
        return len(value) <= _MOST_ITEMS and all(is_immutable(item) for item in value)
    return type(value) in _ATOMS


def function_in(value: Any) -> FunctionType | None:
    """Return the Python function that calling this runs, if it is a function or a method."""
    if type(value) in (MethodType, staticmethod, classmethod):
        value = value.__func__
    if type(value) is FunctionType:
        return value
    return None


def is_test_code(function: FunctionType) -> bool:
    """Return whether one of the tests' own files defines the function."""
    source = SOURCES.get(function.__code__.co_filename)
    return source is not None and source.is_test_side


def is_test_module(value: object) -> bool:
    """Return whether this is the module of one of the tests' own files."""
    if type(value) is not ModuleType:
        return False
    source = SOURCES.get(vars(value).get("__file__", ""))
    return source is not None and source.is_test_side


def is_pure(value: Any, names: list[str]) -> bool:
    """Return whether a module, function or class is one of the standard tools. `names` lead on from it."""
    if type(value) is ModuleType:
        path = [*value.__name__.split("."), *names]
    elif type(value) in (FunctionType, BuiltinFunctionType) or is_class(value):
        path = [*str(value.__module__).lstrip("_").split("."), value.__name__]
    else:
        return False
    if path[0] == "pytest":
        return not _PURE_IN_PYTEST.isdisjoint(path[1:])
    if path[:2] == ["unittest", "mock"]:
        return True
    return _PURE_MODULE.fullmatch(path[0]) is not None and path[-1] not in _IMPURE_BUILTINS


def is_self_contained(value: object) -> bool:
    """Return whether this is a function or class of the tests that uses nothing from outside them."""
    pending = [value]
    seen = {id(value)}
    while pending:
        for used in _used_by(pending.pop()):
            if used is UNKNOWN:
                return False
            if id(used) not in seen and not is_pure(used, []):
                seen.add(id(used))
                pending.append(used)
    return True


def _used_by(value: Any) -> Iterator[object]:
    """Yield what a function or class of the tests refers to. For anything else, yield `UNKNOWN`."""
    function = function_in(value)
    if type(value) is property:
        yield value.fget
    elif function is not None and is_test_code(function):
        yield from _used_by_function(function)
    elif is_class(value) and is_test_module(sys.modules.get(value.__module__)):
        yield type(value)
        yield from value.__bases__
        yield from _written_members(value)
    else:
        yield UNKNOWN


def _written_members(kind: type) -> Iterator[object]:
    """Yield a class's methods and data, without what Python and `dataclass` have added."""
    is_dataclass = "__dataclass_fields__" in vars(kind)
    for name, attribute in vars(kind).items():
        if name.startswith("__"):
            method = function_in(attribute)
            if method is not None and (method.__code__.co_filename in SOURCES or not is_dataclass):
                yield method
        elif not (is_dataclass and is_immutable(attribute)):
            yield attribute


def _used_by_function(function: FunctionType) -> Iterator[object]:
    # What it holds from its maker, or keeps between calls, may have come from anywhere.
    if function.__closure__ or not is_immutable(function.__defaults__):
        yield UNKNOWN
    source = SOURCES[function.__code__.co_filename]
    for name in _names_used(function.__code__):
        if name.startswith("@"):
            continue
        if name in function.__globals__:
            value = function.__globals__[name]
            if not (is_immutable(value) and name in source.constants):
                yield value
        elif name in vars(builtins):
            yield vars(builtins)[name]
        elif name in sys.modules:
            # It may import that as it runs.
            yield sys.modules[name]


def _names_used(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names_used(constant)
