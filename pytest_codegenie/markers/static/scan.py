"""The tests of a file that pytest did not collect, and what they link, from its source alone."""

from __future__ import annotations

import ast
import builtins
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from pathlib import Path

from pytest_codegenie.markers.claims import Reading, combine, read_mark, replaced_test
from pytest_codegenie.markers.static.evaluate import MARK, Evaluator
from pytest_codegenie.markers.static.possible_ids import ANYTHING, Reach
from pytest_codegenie.markers.static.values import (
    Class,
    Either,
    External,
    Function,
    Imported,
    Mark,
    Module,
    Opaque,
    Param,
    Scope,
    first_line,
)

_ADDS_MARKS = ("add_marker", "applymarker")
_PLAIN_BASES = ("object", "abc.ABC", "typing.Generic", "typing.Protocol")
_TEST_BASE = re.compile(r"(?i)test|case|suite|contract|conformance")
_MAX_CLASS_DEPTH = 20
_UNKNOWN = Opaque()


@dataclass(frozen=True)
class Conventions:
    marker_names: frozenset[str]
    python_classes: tuple[str, ...] = ("Test",)
    python_functions: tuple[str, ...] = ("test",)


@dataclass
class ScannedTest:
    names: tuple[str, ...]
    path: Path
    line: int
    reading: Reading
    #: Every marker's name; None where some cannot be known, or differ by parameter.
    marker_names: set[str] | None
    docstring: str
    #: What it might link besides, as `Reach` gives it.
    could_link: set[str]


@dataclass
class _Marks:
    """What one function, class or module carries."""

    readings: list[Reading] = field(default_factory=list)
    names: set[str] = field(default_factory=set)
    could_link: set[str] = field(default_factory=set)
    names_known: bool = True


class Scanner:
    def __init__(self, evaluator: Evaluator, conventions: Conventions) -> None:
        self._evaluator = evaluator
        self._conventions = conventions
        self._reach = Reach(evaluator, conventions.marker_names)

    def tests(self, module: Module) -> Iterator[ScannedTest]:
        members: dict[str, object] = {}
        for starred in self._evaluator.star_modules(module.scope):
            members |= starred.scope.names if isinstance(starred, Module) else {}
        members |= module.scope.names
        if members.get("__test__", True) is not False:
            marks = self._marks([members.get("pytestmark", [])], module.scope, 1)
            yield from self._members(members, (), [marks], module.scope, is_unittest=False)

    def side_effects(self, module: Module) -> set[str]:
        """What the file could link outside its decorators: by hooks, fixtures or its own statements."""
        suspects = list(module.scope.effects)
        for name, value in self._definitions(module.scope):
            if name.startswith("pytest_"):
                suspects.append(value)
            elif isinstance(value, Function) and self._is_fixture(value):
                suspects += value.decorators
            elif isinstance(value, Function) and value.scope is module.scope and _nests_marked(value.node):
                # pytest-describe and its like collect the functions inside a function.
                suspects += [] if _fits(name, self._conventions.python_functions) else [value]
            elif isinstance(value, Class) and value.scope.path == module.path:
                suspects += value.scope.effects
        if module.scope.is_dynamic:
            suspects += [value for value in module.scope.names.values() if not isinstance(value, Imported)]
        return self._reach.of(suspects) | self.run_time_marks(module)

    def collection_hook_marks(self, module: Module) -> set[str]:
        hooks = ("pytest_collection_modifyitems", "pytest_itemcollected", "pytest_collection_finish")
        return self._reach.of(value for name, value in self._definitions(module.scope) if name in hooks)

    def run_time_marks(self, module: Module, matters: Callable[[str], bool] = bool) -> set[str]:
        """What `request.applymarker` and its like could link, in the functions whose names matter."""
        definitions = (pair for pair in self._definitions(module.scope) if matters(pair[0]))
        functions = (
            f for name, f in definitions if isinstance(f, Function) and not _is_collection_hook(name)
        )
        return self._reach.of(
            Function(f.node, f.scope, decorators=[]) for f in functions if _adds_marks(f.node)
        )

    def plugins_named(self, module: Module) -> list[str]:
        named = self._evaluator.force(module.scope.names.get("pytest_plugins", []))
        return [name for name in (named if isinstance(named, list) else [named]) if isinstance(name, str)]

    def _definitions(self, scope: Scope) -> Iterator[tuple[str, object]]:
        starred = (m.scope.names for m in self._evaluator.star_modules(scope) if isinstance(m, Module))
        for names in (scope.names, *starred):
            for name, bound in names.items():
                for value in map(self._evaluator.force, _alternatives(bound)):
                    yield name, value
                    if isinstance(value, Class) and value.scope.parent is scope:
                        yield from self._definitions(value.scope)

    def _is_fixture(self, function: Function) -> bool:
        for decorator in function.decorators:
            callee = decorator.parts[0] if isinstance(decorator, Opaque) and decorator.parts else decorator
            callee = self._evaluator.force(callee)
            if isinstance(callee, External) and callee.name.endswith(".fixture"):
                return True
        return False

    def _members(
        self,
        members: dict[str, object],
        names: tuple[str, ...],
        above: list[_Marks],
        scope: Scope,
        is_unittest: bool,
    ) -> Iterator[ScannedTest]:
        functions = ("test",) if is_unittest else self._conventions.python_functions
        # pytest never sees the first of two definitions, so it can never run.
        lost = {f"{old.node.name} (line {old.node.lineno}, redefined)": old for old in scope.redefined}
        tests: list[ScannedTest] = []
        made = []
        for name, bound in (members | lost).items():
            is_test_name = _fits(name, functions) or (is_unittest and name == "runTest")
            for value in map(self._evaluator.force, _alternatives(bound)):
                if isinstance(value, Class):
                    if len(names) < _MAX_CLASS_DEPTH and not is_unittest:
                        tests += self._class(value, (*names, name), above)
                elif isinstance(value, Function):
                    if is_test_name and not self._is_fixture(value):
                        tests.append(self._function(value, (*names, name), above))
                elif isinstance(value, Opaque | Mark) and (
                    is_test_name or _fits(name, self._conventions.python_classes)
                ):
                    made.append((name, value))
        yield from tests
        # Made by a factory, or marked by a call: each may be a test, or mere data. Other tests beside it
        # already stand for the marks that it would inherit.
        for name, value in made:
            own = _Marks(could_link=self._reach.of([value]), names_known=False)
            test = _scanned((*names, name), scope.path, 1, [own] if tests else [own, *above], "")
            if could_link := test.could_link | {claim.id for claim in test.reading.claims}:
                yield replace(test, reading=Reading(), could_link=could_link)

    def _class(self, found: Class, names: tuple[str, ...], above: list[_Marks]) -> Iterator[ScannedTest]:
        is_named = _fits(names[-1], self._conventions.python_classes)
        lineage, unknown = self._lineage(found, into_packages=is_named)
        if not is_named and _may_be_unittest(unknown):
            lineage, unknown = self._lineage(found, into_packages=True)
        members: dict[str, object] = {}
        for ancestor in reversed(lineage):
            members |= ancestor.scope.names
        is_unittest = any(isinstance(base, External) and base.name.endswith("TestCase") for base in unknown)
        is_named |= members.get("__test__") is True
        if members.get("__test__", True) is False or not (
            is_unittest or is_named or _may_be_unittest(unknown)
        ):
            return
        line = first_line(found.node)
        own = [[*ancestor.decorators, ancestor.scope.names.get("pytestmark", [])] for ancestor in lineage]
        marks = self._marks([item for items in own for item in items], found.scope, line)
        marks.could_link |= self._reach.of(unknown)
        tests = list(self._members(members, names, [marks, *above], found.scope, is_unittest))
        yield from tests
        if not tests and (is_named or is_unittest) and any(not _is_unittest_base(base) for base in unknown):
            yield _scanned(names, found.scope.path, line, [marks, *above], "")

    def _lineage(self, found: Class, into_packages: bool) -> tuple[list[Class], list[object]]:
        """The class and its ancestors, nearest first, and the bases whose source we do not have."""
        lineage: list[Class] = []
        unknown, pending = [], [found]
        for _ in range(1000):
            if not pending:
                break
            current = pending.pop(0)
            # A shared ancestor comes after every class that derives from it.
            lineage = [*(known for known in lineage if known is not current), current]
            for written in current.bases:
                base = self._evaluator.force(written)
                base = self._evaluator.installed(base) if into_packages else base
                if isinstance(base, Class):
                    pending.append(base)
                elif not (isinstance(base, External) and base.name in _PLAIN_BASES):
                    unknown.append(base)
        return lineage, unknown

    def _function(self, found: Function, names: tuple[str, ...], above: list[_Marks]) -> ScannedTest:
        line = first_line(found.node)
        marks = self._marks(list(reversed(found.decorators)), found.scope, line)
        return _scanned(names, found.scope.path, line, [marks, *above], ast.get_docstring(found.node) or "")

    def _marks(self, values: list[object], scope: Scope, line: int) -> _Marks:
        marks = _Marks()
        for value in values:
            self._add(self._evaluator.force(value), marks, scope, line)
        return marks

    def _add(self, value: object, marks: _Marks, scope: Scope, line: int) -> None:
        if isinstance(value, External) and value.name.startswith(MARK):
            value = Mark(value.name.removeprefix(MARK), [], {}, scope.path, line)
        if isinstance(value, list):
            for item in value:
                self._add(self._evaluator.force(item), marks, scope, line)
        elif isinstance(value, Mark) and value.name:
            marks.names.add(value.name)
            if value.name in self._conventions.marker_names:
                self._add_ours(value, value.name, marks)
            elif value.name == "parametrize":
                self._add_parameters(value, marks, scope, line)
        elif not isinstance(value, External):
            marks.names_known = False
            marks.could_link |= self._reach.of([value])
            if isinstance(value, Opaque) and value.parts and isinstance(value.parts[0], External):
                # A decorator whose source we lack could make a marker of its arguments.
                marks.could_link |= {
                    part for part in value.parts if isinstance(part, str) and "*" not in part
                }

    def _add_parameters(self, mark: Mark, marks: _Marks, scope: Scope, line: int) -> None:
        values = self._evaluator.force(mark.args[1] if len(mark.args) > 1 else mark.kwargs.get("argvalues"))
        if values is None:
            values = Opaque([*mark.args, *mark.kwargs.values()])
        for written in values if isinstance(values, list) else [values]:
            value = self._evaluator.force(written)
            if isinstance(value, Param):
                own = self._marks([value.marks], scope, line)
                marks.readings.append(replace(combine(own.readings), default_spec=None))
                marks.could_link |= own.could_link
                marks.names_known &= own.names_known and own.names <= self._conventions.marker_names
            elif isinstance(value, Opaque):
                marks.could_link |= self._reach.of([value])

    def _add_ours(self, mark: Mark, name: str, marks: _Marks) -> None:
        args = [self._known(arg) for arg in mark.args]
        kwargs = {key: self._known(value) for key, value in mark.kwargs.items()}
        if len(args) == 1 and not kwargs and (called := _callable_name(self._evaluator.force(mark.args[0]))):
            marks.readings.append(Reading(problems=[replaced_test(name, called)]))
        elif "**" in kwargs or _UNKNOWN in (*args, kwargs.get("id"), kwargs.get("spec")):
            marks.could_link |= self._reach.ids_of(mark) or {ANYTHING}
        else:
            known = {key: value for key, value in kwargs.items() if value is not _UNKNOWN}
            marks.readings.append(read_mark(name, args, known))

    def _known(self, written: object) -> object:
        value = self._evaluator.force(written)
        if isinstance(value, list):
            items = [self._known(item) for item in value]
            return _UNKNOWN if _UNKNOWN in items else items
        return value if isinstance(value, str | bytes | int | float | None) else _UNKNOWN


def _scanned(
    names: tuple[str, ...], path: Path, line: int, layers: list[_Marks], docstring: str
) -> ScannedTest:
    return ScannedTest(
        names,
        path,
        line,
        combine([reading for marks in layers for reading in marks.readings]),
        {name for marks in layers for name in marks.names} if all(m.names_known for m in layers) else None,
        docstring,
        {pattern for marks in layers for pattern in marks.could_link},
    )


def _alternatives(value: object) -> list[object]:
    if isinstance(value, Either):
        return [item for part in value.parts for item in _alternatives(part)]
    return [value]


def _fits(name: str, patterns: tuple[str, ...]) -> bool:
    """pytest takes each of `python_classes` and `python_functions` as a prefix or a glob."""
    return any(name.startswith(pattern) or fnmatchcase(name, pattern) for pattern in patterns)


def _is_collection_hook(name: str) -> bool:
    return name.startswith("pytest_") and not name.startswith("pytest_runtest")


def _nests_marked(node: ast.AST) -> bool:
    return any(getattr(inner, "decorator_list", None) for inner in ast.walk(node) if inner is not node)


def _adds_marks(node: ast.AST) -> bool:
    return any(isinstance(inner, ast.Attribute) and inner.attr in _ADDS_MARKS for inner in ast.walk(node))


def _may_be_unittest(unknown_bases: list[object]) -> bool:
    return any(not isinstance(base, External) or _TEST_BASE.search(base.name) for base in unknown_bases)


def _is_unittest_base(base: object) -> bool:
    return isinstance(base, External) and base.name.startswith("unittest.")


def _callable_name(value: object) -> str | None:
    if isinstance(value, Function | Class):
        return value.node.name
    return (
        value.name if isinstance(value, External) and callable(getattr(builtins, value.name, None)) else None
    )
