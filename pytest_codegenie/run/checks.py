"""Whether a test's body can check anything.

It runs for every test of a traced run, so it reads code objects and parses no file. Doubt counts as a check.
"""

from __future__ import annotations

import linecache
import re
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import pytest

from pytest_codegenie.observer.layout import Layout
from pytest_codegenie.run.suite import Suite

_CHECK = re.compile(
    r"_*(?:assert\w*|Assert\w*|raises\w*|Raises\w+|warns|deprecated_call|fail(?:If|Unless)?\w*)"
)
# Production code has such names too, and calling it checks nothing.
_LIBRARY_CHECK = re.compile(
    r"(?i)_*(?:check|verify|validate|expect|ensure|should|approve|snapshot|compare)\w*"
)
_PLAINLY_TRUE = (
    r"""assert[ \t(]*+(?:True|[1-9]\d*+|1 ?== ?1|not False|"[^"\n]++"|'[^'\n]++')[ \t)]*+(?:[,#]|$)"""
)
_HAS_EMPTY_ASSERT = re.compile(_PLAINLY_TRUE.encode(), re.MULTILINE)
_REAL_ASSERT = re.compile(rf"(?:^|[:;])[ \t]*+(?!{_PLAINLY_TRUE})assert\b")
_CHECKING_MARKS = {"peak_memory", "limit_memory", "filterwarnings", "mpl_image_compare", "timeout", "xfail"}
_REWRITTEN = "@pytest_ar"


class Checks:
    def __init__(self, suite: Suite) -> None:
        self._suite = suite
        self._layout = Layout([], suite.project.config.source)
        self._kinds: dict[str, str] = {}
        self._has_empty_asserts: dict[str, bool] = {}
        self._verdicts: dict[tuple[CodeType, object], bool] = {}

    def checks_nothing(self, item: pytest.Item) -> bool:
        function = getattr(item, "function", None)
        if type(function) is not FunctionType:
            return False
        code = function.__code__
        if _REWRITTEN in code.co_names and not self._may_assert_nothing(code.co_filename):
            return False
        self._kinds[str(item.path)] = "tests"
        key = code, getattr(item, "cls", None)
        if key not in self._verdicts or hasattr(function, "__wrapped__") or function.__closure__:
            self._verdicts[key] = self._may_check(item, function)
        return not (self._verdicts[key] or self._is_checked_for(item, code))

    def _may_check(self, item: pytest.Item, function: FunctionType) -> bool:
        layers = [layer for layer in _layers(function) if self._kind(layer.__code__.co_filename) == "tests"]
        if not layers:
            return True  # A plugin made the test, as pytest-bdd does.
        fixtures = getattr(getattr(item, "_fixtureinfo", None), "name2fixturedefs", {})
        asked_for = [
            *layers[-1].__code__.co_varnames,
            *(n for m in item.iter_markers("usefixtures") for n in m.args),
        ]
        helpers: list[object] = [fixtures[name][-1].func for name in asked_for if fixtures.get(name)]
        # pytest lists parameters among the fixtures, and one called `expected` checks nothing.
        real = fixtures.keys() - getattr(getattr(item, "callspec", None), "params", {}).keys()
        if any(_LIBRARY_CHECK.match(name) or "regression" in name for name in asked_for if name in real):
            return True
        return self._reaches_a_check([*layers, *helpers], [getattr(item, "cls", None)])

    def _is_checked_for(self, item: pytest.Item, code: CodeType) -> bool:
        """By a marker, or by a function that it gets as a parameter."""
        given = [
            value
            for value in getattr(getattr(item, "callspec", None), "params", {}).values()
            if callable(value)
        ]
        return any(mark.name in _CHECKING_MARKS for mark in item.iter_markers()) or (
            bool(given) and self._reaches_a_check([*given], [], set(code.co_names))
        )

    def _reaches_a_check(
        self, pending: list[object], owners: list[Any], names: set[str] | None = None
    ) -> bool:
        """Follow the names that the code uses, through the tests' own modules and classes."""
        seen: set[int] = set()
        names = names or set()
        while pending := pending or [m for m in self._members(owners, names) if id(m) not in seen]:
            value = pending.pop()
            if id(value) in seen:
                continue
            seen.add(id(value))
            if isinstance(value, FunctionType):
                pending += _layers(value)
                if self._kind(value.__code__.co_filename) != "tests":
                    continue
                for code in _nested(value.__code__):
                    if self._has_check(code, value.__globals__):
                        return True
                    names.update(code.co_names)
                    # What it imports as it runs is not among its globals.
                    owners += filter(None, map(sys.modules.get, code.co_names))
                    pending += [
                        value.__globals__[name] for name in code.co_names if name in value.__globals__
                    ]
                pending += _held_by(value)
            elif isinstance(value, staticmethod | classmethod):
                pending.append(value.__func__)
            elif isinstance(value, ModuleType | type):
                owners.append(value)
            elif type(value).__module__ != "builtins":
                owners.append(type(value))
        return False

    def _members(self, owners: list[Any], names: set[str]) -> Iterator[object]:
        for owner in filter(None, owners):
            if isinstance(owner, type):
                spaces = [vars(base) for base in owner.__mro__[:-1]]
                wanted = [*names, "__init__", "__call__", "__exit__", "tearDown", "teardown_method"]
            else:
                is_ours = self._kind(vars(owner).get("__file__") or "") == "tests"
                spaces, wanted = [vars(owner)] if is_ours else [], list(names)
            yield from (space[name] for space in spaces for name in wanted if name in space)

    def _has_check(self, code: CodeType, namespace: Mapping[str, object]) -> bool:
        is_rewritten = _REWRITTEN in code.co_names
        for name in code.co_names:
            if _CHECK.fullmatch(name) and not (is_rewritten and name == "AssertionError"):
                return True
            if _LIBRARY_CHECK.fullmatch(name) and not self._is_production(name, code, namespace):
                return True
        lines = [linecache.getline(code.co_filename, n) for n in {n for *_, n in code.co_lines() if n}]
        return not any(lines) or any(_REAL_ASSERT.search(line) or _raises(line) for line in lines)

    def _is_production(self, name: str, code: CodeType, namespace: Mapping[str, object]) -> bool:
        modules = (value for used in code.co_names if isinstance(value := namespace.get(used), ModuleType))
        values = (namespace.get(name), *(vars(module).get(name) for module in modules))
        return any(isinstance(v, FunctionType) and self._kind(v.__code__.co_filename) != "" for v in values)

    def _kind(self, file: str) -> str:
        """`tests`, `production`, or empty for a file outside the project."""
        if file not in self._kinds:
            name = self._suite.name_of(Path(file)) if file and not file.startswith("<") else "../"
            is_outside = name.startswith("../") or "site-packages" in name
            is_production = self._layout.is_production(name) and "testing" not in name
            self._kinds[file] = "" if is_outside else "production" if is_production else "tests"
        return self._kinds[file]

    def _may_assert_nothing(self, file: str) -> bool:
        if file not in self._has_empty_asserts:
            try:
                source = Path(file).read_bytes().replace(b"\r", b"")
            except OSError:
                source = b""
            self._has_empty_asserts[file] = _HAS_EMPTY_ASSERT.search(source) is not None
        return self._has_empty_asserts[file]


def _raises(line: str) -> bool:
    return re.search(r"(?:^|[:;])[ \t]*+raise\b|\bcheck=True\b", line) is not None


def _layers(function: Any) -> list[FunctionType]:
    """A function and those that it wraps."""
    layers: list[FunctionType] = []
    while isinstance(function, FunctionType) and function not in layers:
        layers.append(function)
        inner = getattr(vars(function).get("hypothesis"), "inner_test", None)
        function = inner or vars(function).get("__wrapped__")
    return layers


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)


def _held_by(function: FunctionType) -> Iterator[object]:
    for cell in function.__closure__ or ():
        try:
            yield cell.cell_contents
        except ValueError:
            continue
