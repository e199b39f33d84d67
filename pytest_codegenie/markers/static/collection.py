"""Find the tests in a module's source, by the rules that pytest collects them by."""

from __future__ import annotations

import ast
import re
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from pathlib import Path

from pytest_codegenie.markers.claims import Reading, combine
from pytest_codegenie.markers.static.evaluate import Evaluator
from pytest_codegenie.markers.static.marks import AppliedMarks, MarkReader
from pytest_codegenie.markers.static.possible_ids import PossibleIds
from pytest_codegenie.markers.static.values import (
    Class,
    Definition,
    External,
    Function,
    Mark,
    Module,
    Opaque,
    Scope,
    first_line,
)

# Base classes that bring no tests and no marks.
_PLAIN_BASES = ("object", "abc.ABC", "typing.Generic", "typing.Protocol")
#: A part of a base class's name that suggests it brings tests.
TEST_BASE_NAME = re.compile(r"(?i)test|case|suite|contract|conformance")
# Classes may nest in themselves, or derive from each other in a circle.
_MAX_CLASS_DEPTH = 20
_MAX_ANCESTORS = 1000


@dataclass(frozen=True)
class Conventions:
    """The markers that link requirements, and pytest's settings for the names of tests."""

    marker_names: frozenset[str]
    python_classes: tuple[str, ...] = ("Test",)
    python_functions: tuple[str, ...] = ("test",)


@dataclass
class ScannedTest:
    """A test as its source shows it."""

    #: The parts of its node ID after the file.
    names: tuple[str, ...]
    path: Path
    line: int
    reading: Reading
    #: Every marker's name; None where some cannot be known, or differ by parameter.
    marker_names: set[str] | None
    docstring: str
    #: What it might link besides, as `PossibleIds` gives it.
    could_link: set[str]
    #: None where it stands for tests whose source we do not have.
    definition: Definition | None = None
    #: The classes that it is collected in, the outermost first.
    classes: tuple[Class, ...] = ()


@dataclass
class _Container:
    """A module or class whose members may be tests."""

    scope: Scope
    #: Its own names, and those that it inherits or imports with a star.
    members: dict[str, object]
    #: The parts of its node ID after the file.
    names: tuple[str, ...]
    #: Its marks and those around it, nearest first.
    marks: list[AppliedMarks]
    is_unittest: bool = False
    #: The class that it is, after those around it.
    classes: tuple[Class, ...] = ()


class SourceCollector:
    """Collects tests from evaluated modules."""

    def __init__(self, evaluator: Evaluator, possible_ids: PossibleIds, conventions: Conventions) -> None:
        self._evaluator = evaluator
        self._possible_ids = possible_ids
        self._conventions = conventions
        self._mark_reader = MarkReader(evaluator, possible_ids, conventions.marker_names)

    def collect(self, module: Module) -> list[ScannedTest]:
        """Return the module's tests, also those that it imports."""
        members: dict[str, object] = {}
        for starred in self._evaluator.star_modules(module.scope):
            if isinstance(starred, Module):
                members |= starred.scope.names
        members |= module.scope.names
        if members.get("__test__") is False:
            return []
        marks = self._mark_reader.read([members.get("pytestmark", [])])
        return self._collect_members(_Container(module.scope, members, (), [marks]))

    def _collect_members(self, container: _Container) -> list[ScannedTest]:
        members = dict(container.members)
        # pytest never sees the first of two definitions, so it can never run.
        for lost in container.scope.redefined:
            members[f"{lost.node.name} (line {lost.node.lineno}, redefined)"] = lost
        may_nest = len(container.names) < _MAX_CLASS_DEPTH and not container.is_unittest
        tests: list[ScannedTest] = []
        computed: list[tuple[str, object]] = []
        for name, bound in members.items():
            is_test_name = self._is_test_name(name, container)
            for value in self._evaluator.alternatives(bound):
                if isinstance(value, Class) and may_nest:
                    tests += self._collect_class(value, name, container)
                elif isinstance(value, Function) and is_test_name and not is_fixture(value, self._evaluator):
                    tests.append(self._function_test(value, name, container))
                elif isinstance(value, Opaque | Mark) and (is_test_name or self._is_class_name(name)):
                    computed.append((name, value))
        return tests + self._possible_tests(computed, container, has_other_tests=bool(tests))

    def _is_test_name(self, name: str, container: _Container) -> bool:
        if container.is_unittest:
            return name.startswith("test") or name == "runTest"
        return fits_convention(name, self._conventions.python_functions)

    def _is_class_name(self, name: str) -> bool:
        return fits_convention(name, self._conventions.python_classes)

    def _function_test(self, function: Function, name: str, container: _Container) -> ScannedTest:
        marks = [self._mark_reader.read(reversed(function.decorators)), *container.marks]
        docstring = ast.get_docstring(function.node) or ""
        test = _new_test(
            (*container.names, name), function.scope.path, first_line(function.node), marks, docstring
        )
        test.definition = function.node
        test.classes = container.classes
        return test

    def _possible_tests(
        self, computed: list[tuple[str, object]], container: _Container, has_other_tests: bool
    ) -> list[ScannedTest]:
        """Return what could be linked by values that are named like tests, but made by a factory or a call.

        Each may be a test or mere data, so none claims anything for certain.
        """
        tests = []
        for name, value in computed:
            marks = [AppliedMarks(could_link=self._possible_ids.of_values([value]), names_known=False)]
            # Other tests beside it already stand for the marks that it would inherit.
            if not has_other_tests:
                marks += container.marks
            test = _new_test((*container.names, name), container.scope.path, 1, marks)
            could_link = test.could_link | {claim.id for claim in test.reading.claims}
            if could_link:
                tests.append(replace(test, reading=Reading(), could_link=could_link))
        return tests

    def _collect_class(self, cls: Class, name: str, outer: _Container) -> list[ScannedTest]:
        is_named = self._is_class_name(name)
        # Reading installed packages is slow, so it is done only for a class that may hold tests.
        lineage, unread_bases = self._lineage(cls, into_packages=is_named)
        if not is_named and _may_bring_tests(unread_bases):
            lineage, unread_bases = self._lineage(cls, into_packages=True)
        members: dict[str, object] = {}
        for ancestor in reversed(lineage):
            members |= ancestor.scope.names
        if members.get("__test__") is False:
            return []
        is_unittest = any(_is_test_case(base) for base in unread_bases)
        is_test_class = is_named or is_unittest or members.get("__test__") is True
        if not is_test_class and not _may_bring_tests(unread_bases):
            return []

        marks = [self._class_marks(lineage, unread_bases), *outer.marks]
        container = _Container(
            cls.scope, members, (*outer.names, name), marks, is_unittest, (*outer.classes, cls)
        )
        tests = self._collect_members(container)
        if not tests and is_test_class and not all(_is_from_unittest(base) for base in unread_bases):
            # The class stands for the tests that it inherits from a base which we cannot read.
            return [_new_test(container.names, cls.scope.path, first_line(cls.node), marks)]
        return tests

    def _class_marks(self, lineage: list[Class], unread_bases: list[object]) -> AppliedMarks:
        """Return the marks of a class and its ancestors."""
        values: list[object] = []
        for ancestor in lineage:
            values += ancestor.decorators
            values.append(ancestor.scope.names.get("pytestmark", []))
        marks = self._mark_reader.read(values)
        marks.could_link |= self._possible_ids.of_values(unread_bases)
        return marks

    def _lineage(self, cls: Class, into_packages: bool) -> tuple[list[Class], list[object]]:
        """Return the class and its ancestors, nearest first, and the bases whose source we do not have."""
        lineage: list[Class] = []
        unread_bases: list[object] = []
        pending = [cls]
        for _ in range(_MAX_ANCESTORS):
            if not pending:
                break
            current = pending.pop(0)
            # A shared ancestor comes after every class that derives from it.
            if current in lineage:
                lineage.remove(current)
            lineage.append(current)
            for written in current.bases:
                base = self._evaluator.resolve(written)
                if into_packages:
                    base = self._evaluator.resolve_installed(base)
                if isinstance(base, Class):
                    pending.append(base)
                elif not (isinstance(base, External) and base.name in _PLAIN_BASES):
                    unread_bases.append(base)
        return lineage, unread_bases


def fits_convention(name: str, patterns: tuple[str, ...]) -> bool:
    """Return whether the name fits `python_classes` or `python_functions`, each a prefix or a glob."""
    return any(name.startswith(pattern) or fnmatchcase(name, pattern) for pattern in patterns)


def is_fixture(function: Function, evaluator: Evaluator) -> bool:
    """Return whether a decorator, called or not, makes the function a fixture."""
    for decorator in function.decorators:
        callee = decorator
        if isinstance(decorator, Opaque) and decorator.parts:
            callee = decorator.parts[0]
        callee = evaluator.resolve(callee)
        if isinstance(callee, External) and callee.name.endswith(".fixture"):
            return True
    return False


def _new_test(
    names: tuple[str, ...], path: Path, line: int, marks: list[AppliedMarks], docstring: str = ""
) -> ScannedTest:
    """Return a test that carries all these marks, which come nearest first."""
    readings: list[Reading] = []
    marker_names: set[str] = set()
    could_link: set[str] = set()
    for applied in marks:
        readings += applied.readings
        marker_names |= applied.names
        could_link |= applied.could_link
    test = ScannedTest(names, path, line, combine(readings), marker_names, docstring, could_link)
    if not all(applied.names_known for applied in marks):
        test.marker_names = None
    return test


def _may_bring_tests(unread_bases: list[object]) -> bool:
    """Return whether one of the bases is computed, or is named like a test class."""
    return any(not isinstance(base, External) or TEST_BASE_NAME.search(base.name) for base in unread_bases)


def _is_test_case(base: object) -> bool:
    return isinstance(base, External) and base.name.endswith("TestCase")


def _is_from_unittest(base: object) -> bool:
    return isinstance(base, External) and base.name.startswith("unittest.")
