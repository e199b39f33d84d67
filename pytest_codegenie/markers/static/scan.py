"""Say what a file links, from its source alone: through its tests, and through its other code."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterator
from pathlib import Path

from pytest_codegenie.markers.claims import ADDS_MARKS
from pytest_codegenie.markers.source_text import may_add_marks
from pytest_codegenie.markers.static.collection import (
    Conventions,
    ScannedTest,
    SourceCollector,
    fits_convention,
    is_fixture,
)
from pytest_codegenie.markers.static.evaluate import Evaluator
from pytest_codegenie.markers.static.modules import content_of
from pytest_codegenie.markers.static.possible_ids import PossibleIds
from pytest_codegenie.markers.static.values import Class, Function, Imported, Module, Scope

# The hooks that are given the collected tests.
_ITEM_HOOKS = ("pytest_collection_modifyitems", "pytest_itemcollected", "pytest_collection_finish")


class Scanner:
    """Answers questions about test files, conftests and plugins that pytest did not run in full.

    What a file "could link" is a set of patterns, as `PossibleIds` gives them.
    """

    def __init__(self, evaluator: Evaluator, conventions: Conventions) -> None:
        self._evaluator = evaluator
        self._conventions = conventions
        self._possible_ids = PossibleIds(evaluator, conventions.marker_names)
        self._collector = SourceCollector(evaluator, self._possible_ids, conventions)
        self._has_call: dict[Path, bool] = {}

    def tests(self, module: Module) -> list[ScannedTest]:
        """Return the tests that pytest would find in the file, and the marked ones that it would lose."""
        return self._collector.collect(module)

    def side_effects(self, module: Module) -> set[str]:
        """Return what the file could link outside its decorators: by hooks, fixtures or its statements."""
        scope = module.scope
        values = list(scope.effects)
        for name, value in self._definitions(scope):
            if name.startswith("pytest_"):
                values.append(value)
            elif isinstance(value, Function) and is_fixture(value, self._evaluator):
                values += value.decorators
            elif isinstance(value, Function) and self._may_hold_tests(value, name, module):
                values.append(value)
            elif isinstance(value, Class) and value.scope.path == module.path:
                values += value.scope.effects
        if scope.is_dynamic:
            values += [value for value in scope.names.values() if not isinstance(value, Imported)]
        return self._possible_ids.of_values(values) | self.run_time_marks(module)

    def collection_hook_marks(self, module: Module) -> set[str]:
        """Return what could be linked by the file's hooks that are given the collected tests."""
        hooks = [value for name, value in self._definitions(module.scope) if name in _ITEM_HOOKS]
        return self._possible_ids.of_values(hooks)

    def run_time_marks(self, module: Module, matters: Callable[[str], bool] = bool) -> set[str]:
        """Return what `request.applymarker` and its like could link, in the functions whose names matter."""
        functions = []
        for name, value in self._definitions(module.scope):
            if not isinstance(value, Function) or not matters(name) or _is_collection_hook(name):
                continue
            if self._may_add_marks(value.scope.path) and adds_marks(value.node):
                # Only its body counts. Its decorators are read with the test.
                functions.append(Function(value.node, value.scope, decorators=[]))
        return self._possible_ids.of_values(functions)

    def plugins_named(self, module: Module) -> list[str]:
        """Return the module names in the file's `pytest_plugins`."""
        named = self._evaluator.resolve(module.scope.names.get("pytest_plugins"))
        if isinstance(named, str):
            return [named]
        if isinstance(named, list):
            return [name for name in named if isinstance(name, str)]
        return []

    def _may_add_marks(self, file: Path) -> bool:
        """Return whether the file's text has such a call, which spares going through its functions."""
        if file not in self._has_call:
            self._has_call[file] = may_add_marks(content_of(file))
        return self._has_call[file]

    def _definitions(self, scope: Scope) -> Iterator[tuple[str, object]]:
        """Yield each name and value of the scope, of its star imports and of the classes that it defines."""
        starred = [
            module.scope for module in self._evaluator.star_modules(scope) if isinstance(module, Module)
        ]
        for source in (scope, *starred):
            for name, bound in source.names.items():
                for value in self._evaluator.alternatives(bound):
                    yield name, value
                    if isinstance(value, Class) and value.scope.parent is scope:
                        yield from self._definitions(value.scope)

    def _may_hold_tests(self, function: Function, name: str, module: Module) -> bool:
        """Return whether this is a function of the module's, and not a test, with decorated ones inside.

        pytest-describe and its like collect the functions inside a function.
        """
        if function.scope is not module.scope or fits_convention(name, self._conventions.python_functions):
            return False
        inner_nodes = (node for node in ast.walk(function.node) if node is not function.node)
        return any(getattr(node, "decorator_list", None) for node in inner_nodes)


def _is_collection_hook(name: str) -> bool:
    """Return whether this is a hook's name, other than those of the hooks that run with each test."""
    return name.startswith("pytest_") and not name.startswith("pytest_runtest")


def adds_marks(node: ast.AST) -> bool:
    """Return whether the code has a call that adds a mark to a test."""
    return any(isinstance(inner, ast.Attribute) and inner.attr in ADDS_MARKS for inner in ast.walk(node))
