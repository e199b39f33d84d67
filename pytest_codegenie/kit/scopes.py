"""The scopes of a Python file, and what each of them binds its names to."""

from __future__ import annotations

import ast
from dataclasses import dataclass, field
from typing import TypeAlias

#: What a name is bound to: a dotted name for an import, an expression for an assignment, else None.
Binding: TypeAlias = str | ast.expr | None
_Definition: TypeAlias = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda | ast.ClassDef
_Comprehension: TypeAlias = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp


@dataclass(eq=False)
class NameScope:
    """The names of one module, class, function or comprehension."""

    parent: NameScope | None
    is_class: bool = False
    bindings: dict[str, list[Binding]] = field(default_factory=dict)
    #: The modules of its `from module import *` statements.
    star_imports: list[str] = field(default_factory=list)
    #: The names that it declares `global` or `nonlocal`.
    outer_names: set[str] = field(default_factory=set)


@dataclass(frozen=True)
class ImportedName:
    """One name in an import statement."""

    line: int
    #: In full, such as `os.open`. For a star import it is the module's.
    dotted_name: str
    #: The name after `import` in a `from` statement.
    attribute: str | None


class FileScopes:
    """The scope of every node in a file, and the file's imports. `package` is where relative ones start."""

    def __init__(self, tree: ast.Module, package: list[str]) -> None:
        self.scope_of: dict[ast.AST, NameScope] = {}
        self.imports: list[ImportedName] = []
        self._package = package
        self._module_scope = NameScope(None)
        self._values_by_target: dict[ast.AST, ast.expr] = {}
        # A stack, since a long chain of expressions would overflow a recursive visit.
        stack: list[tuple[ast.AST, NameScope]] = [(tree, self._module_scope)]
        while stack:
            node, scope = stack.pop()
            self.scope_of[node] = scope
            self._visit(node, scope)
            stack += reversed(_children_with_scopes(node, scope))

    def _visit(self, node: ast.AST, scope: NameScope) -> None:
        """Record the names that one node binds. An assignment is visited before its targets."""
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            self._bind(scope, node.name, None)
        elif isinstance(node, ast.Import):
            self._visit_import(node, scope)
        elif isinstance(node, ast.ImportFrom):
            self._visit_import_from(node, scope)
        elif isinstance(node, ast.Global | ast.Nonlocal):
            scope.outer_names.update(node.names)
        elif isinstance(node, ast.Assign):
            for target in node.targets:
                self._values_by_target[target] = node.value
        elif isinstance(node, ast.AnnAssign | ast.NamedExpr) and node.value:
            self._values_by_target[node.target] = node.value
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            self._bind(scope, node.id, self._values_by_target.get(node))

    def _visit_import(self, node: ast.Import, scope: NameScope) -> None:
        for alias in node.names:
            self.imports.append(ImportedName(alias.lineno, alias.name, None))
            if alias.asname:
                self._bind(scope, alias.asname, alias.name)
            else:
                # `import os.path` binds `os`.
                top_package, _, _ = alias.name.partition(".")
                self._bind(scope, top_package, top_package)

    def _visit_import_from(self, node: ast.ImportFrom, scope: NameScope) -> None:
        module = self._absolute_module(node)
        for alias in node.names:
            if alias.name == "*":
                dotted_name = ".".join(module)
                scope.star_imports.append(dotted_name)
            else:
                dotted_name = ".".join([*module, alias.name])
                self._bind(scope, alias.asname or alias.name, dotted_name)
            # Outside a package, `from . import name` is a plain import of a module.
            attribute = alias.name if module else None
            self.imports.append(ImportedName(alias.lineno, dotted_name, attribute))

    def _absolute_module(self, node: ast.ImportFrom) -> list[str]:
        """Return the parts of the module's name in a `from` statement, with leading dots resolved."""
        parts = []
        if node.level:
            depth = max(len(self._package) - node.level + 1, 0)
            parts += self._package[:depth]
        if node.module:
            parts.append(node.module)
        return parts

    def _bind(self, scope: NameScope, name: str, binding: Binding) -> None:
        if name in scope.outer_names:
            scope = self._module_scope
        scope.bindings.setdefault(name, []).append(binding)


def _children_with_scopes(node: ast.AST, scope: NameScope) -> list[tuple[ast.AST, NameScope]]:
    """Return a node's children, each with the scope that it runs in."""
    if isinstance(node, _Definition):
        return _children_of_definition(node, scope)
    if isinstance(node, _Comprehension):
        scope = NameScope(scope)
    return [(child, scope) for child in ast.iter_child_nodes(node)]


def _children_of_definition(node: _Definition, outer: NameScope) -> list[tuple[ast.AST, NameScope]]:
    """Give the body a scope of its own. Decorators, defaults and base classes run in the outer one."""
    inner = NameScope(outer, is_class=isinstance(node, ast.ClassDef))
    if not isinstance(node, ast.ClassDef):
        for parameter in ast.iter_child_nodes(node.args):
            if isinstance(parameter, ast.arg):
                inner.bindings[parameter.arg] = [None]
    # A lambda's body is one expression.
    body = node.body if isinstance(node.body, list) else [node.body]
    children = []
    for child in ast.iter_child_nodes(node):
        if child in body:
            children.append((child, inner))
        else:
            children.append((child, outer))
    return children
