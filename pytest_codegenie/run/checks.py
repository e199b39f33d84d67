"""Whether a test's body can check anything.

It runs for every test of a traced run, so it reads code objects, and parses only suspect functions.
Doubt counts as a check.
"""

from __future__ import annotations

import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any, Literal

import pytest

from pytest_codegenie.observer.layout import Layout
from pytest_codegenie.run.function_code import (
    REWRITTEN_ASSERT,
    closure_values,
    has_assert_or_raise,
    nested_code,
    unwrapped,
)
from pytest_codegenie.run.suite import Suite
from pytest_codegenie.run.suspect_source import SuspectSources

_NAME_OF_A_CHECK = re.compile(
    r"_*(?:assert\w*|Assert\w*|raises\w*|Raises\w+|warns|deprecated_call|fail(?:If|Unless)?\w*)"
)
# Production code has such names too, and calling it checks nothing.
_NAME_OF_A_LIBRARY_CHECK = re.compile(
    r"(?i)_*(?:check|verify|validate|expect|ensure|should|approve|snapshot|compare)\w*"
)
_MARKS_THAT_CHECK = {"peak_memory", "limit_memory", "filterwarnings", "mpl_image_compare", "timeout", "xfail"}
_METHODS_THAT_RUN_UNNAMED = ("__init__", "__call__", "__exit__", "tearDown", "teardown_method")

FileKind = Literal["tests", "production", "outside"]


class Checks:
    """Says of each item whether it is certain to check nothing."""

    def __init__(self, suite: Suite) -> None:
        self._files = _FileKinds(suite)
        self._suspects = SuspectSources()
        self._may_check: dict[tuple[CodeType, object], bool] = {}

    def checks_nothing(self, item: pytest.Item) -> bool:
        """Return True only if neither the test nor anything that it uses has a check."""
        function = getattr(item, "function", None)
        if type(function) is not FunctionType:
            return False
        code = function.__code__
        # Most tests end here: they have an assert that does not look hollow.
        if REWRITTEN_ASSERT in code.co_names and not self._suspects.has_only_hollow_checks(function):
            return False
        self._files.note_test_file(item.path)
        key = (code, getattr(item, "cls", None))
        # Tests that one decorator or factory made share their code, but not what it calls.
        is_made_by_other_code = hasattr(function, "__wrapped__") or function.__closure__
        if key not in self._may_check or is_made_by_other_code:
            self._may_check[key] = self._function_may_check(item, function)
        return not (self._may_check[key] or self._is_checked_from_outside(item, code))

    def _function_may_check(self, item: pytest.Item, function: FunctionType) -> bool:
        layers = [layer for layer in unwrapped(function) if self._files.of_function(layer) == "tests"]
        if not layers:
            return True  # A plugin made the test, as pytest-bdd does.
        asked_for = list(layers[-1].__code__.co_varnames)
        for mark in item.iter_markers("usefixtures"):
            asked_for += mark.args
        fixtures = getattr(getattr(item, "_fixtureinfo", None), "name2fixturedefs", {})
        # pytest lists parameters among the fixtures, and one called `expected` checks nothing.
        for name in (fixtures.keys() - _parameters(item).keys()).intersection(asked_for):
            if _NAME_OF_A_LIBRARY_CHECK.match(name) or "regression" in name:
                return True
        fixture_functions = [fixtures[name][-1].func for name in asked_for if fixtures.get(name)]
        search = _Search(
            self._files, self._suspects, [*layers, *fixture_functions], getattr(item, "cls", None)
        )
        return search.finds_a_check()

    def _is_checked_from_outside(self, item: pytest.Item, code: CodeType) -> bool:
        """Return whether a marker checks the test, or a function that it gets as a parameter may."""
        if any(mark.name in _MARKS_THAT_CHECK for mark in item.iter_markers()):
            return True
        functions = [value for value in _parameters(item).values() if callable(value)]
        return _Search(self._files, self._suspects, functions, names=code.co_names).finds_a_check()


class _FileKinds:
    """Says whether a file is test code, production code, or outside the project."""

    def __init__(self, suite: Suite) -> None:
        self._suite = suite
        self._layout = Layout([], suite.project.config.source)
        self._kinds: dict[str, FileKind] = {}

    def note_test_file(self, path: Path) -> None:
        self._kinds[str(path)] = "tests"

    def of_function(self, function: FunctionType) -> FileKind:
        return self.of_file(function.__code__.co_filename)

    def of_file(self, file: str) -> FileKind:
        if file not in self._kinds:
            self._kinds[file] = self._classify(file)
        return self._kinds[file]

    def _classify(self, file: str) -> FileKind:
        if not file or file.startswith("<"):
            return "outside"
        name = self._suite.name_of(Path(file))
        if name.startswith("../") or "site-packages" in name:
            return "outside"
        if self._layout.is_production(name) and "testing" not in name:
            return "production"
        return "tests"


class _Search:
    """Follows the names that some functions use, through the tests' own modules and classes, to a check."""

    def __init__(
        self,
        files: _FileKinds,
        suspects: SuspectSources,
        start: Iterable[object],
        owner: type | None = None,
        names: Iterable[str] = (),
    ) -> None:
        self._files = files
        self._suspects = suspects
        self._pending = list(start)
        self._seen: set[int] = set()
        #: The names that the code uses, and the modules and classes that may have members of those names.
        self._names = set(names)
        self._owners: list[ModuleType | type] = []
        if owner:
            self._owners.append(owner)

    def finds_a_check(self) -> bool:
        while self._pending:
            value = self._pending.pop()
            if id(value) not in self._seen:
                self._seen.add(id(value))
                if self._visit(value):
                    return True
            if not self._pending:
                self._pending = [member for member in self._members() if id(member) not in self._seen]
        return False

    def _visit(self, value: object) -> bool:
        """Note what a value leads to. Return whether it is a function with a check."""
        if isinstance(value, FunctionType):
            self._pending += unwrapped(value)
            kind = self._files.of_function(value)
            if kind == "production":
                return _is_stray_helper(value)
            return kind == "tests" and self._visit_function(value)
        if isinstance(value, staticmethod | classmethod):
            self._pending.append(value.__func__)
        elif isinstance(value, ModuleType | type):
            self._owners.append(value)
        elif type(value).__module__ != "builtins":
            self._owners.append(type(value))
        return False

    def _visit_function(self, function: FunctionType) -> bool:
        namespace = function.__globals__
        codes = list(nested_code(function.__code__))
        if any(self._calls_a_library_check(code, namespace) for code in codes):
            return True
        has_a_check = any(_names_a_check(code) or has_assert_or_raise(code) for code in codes)
        if has_a_check and not self._suspects.has_only_hollow_checks(function):
            return True
        for code in codes:
            for name in code.co_names:
                self._names.add(name)
                if name in namespace:
                    self._pending.append(namespace[name])
                # What it imports as it runs is not among its globals.
                if sys.modules.get(name):
                    self._owners.append(sys.modules[name])
        self._pending += closure_values(function)
        return False

    def _members(self) -> Iterator[object]:
        for owner in self._owners:
            if isinstance(owner, type):
                for base in owner.__mro__[:-1]:
                    yield from _values(vars(base), [*self._names, *_METHODS_THAT_RUN_UNNAMED])
            elif self._files.of_file(vars(owner).get("__file__") or "") != "outside":
                yield from _values(vars(owner), self._names)

    def _calls_a_library_check(self, code: CodeType, namespace: Mapping[str, object]) -> bool:
        for name in code.co_names:
            # pytest's rewriting of an assert adds this name.
            if name == "_should_repr_global_name":
                continue
            if _NAME_OF_A_LIBRARY_CHECK.fullmatch(name) and not self._is_own_function(name, code, namespace):
                return True
        return False

    def _is_own_function(self, name: str, code: CodeType, namespace: Mapping[str, object]) -> bool:
        """Return whether the name is that of one of the project's functions, and so not a library's check."""
        candidates = [namespace.get(name)]
        for value in _values(namespace, code.co_names):
            if isinstance(value, ModuleType):
                candidates.append(vars(value).get(name))
        functions = [value for value in candidates if isinstance(value, FunctionType)]
        return bool(functions) and all(self._files.of_function(each) != "outside" for each in functions)


def _is_stray_helper(function: FunctionType) -> bool:
    # Only now, since few runs have a test without an assert.
    from pytest_codegenie.observer.checks.callees import is_stray_helper

    return is_stray_helper(function)


def _names_a_check(code: CodeType) -> bool:
    return any(_NAME_OF_A_CHECK.fullmatch(name) for name in code.co_names)


def _values(namespace: Mapping[str, object], names: Iterable[str]) -> list[object]:
    return [namespace[name] for name in names if name in namespace]


def _parameters(item: pytest.Item) -> dict[str, Any]:
    return getattr(getattr(item, "callspec", None), "params", {})
