"""Record what assignments and imports do to the names of a scope.

`conditional` says that the statement may not run, so a name keeps its old value as an alternative.
"""

from __future__ import annotations

import ast

from pytest_codegenie.markers.static.values import Class, Either, Function, Imported, Opaque, Scope


def bind(scope: Scope, name: str, value: object, conditional: bool) -> None:
    """Give a name its value."""
    if name not in scope.names:
        scope.names[name] = value
        return
    old = scope.names[name]
    if conditional:
        scope.names[name] = Either([old, value])
        return
    if isinstance(old, Function | Class) and isinstance(value, Function | Class):
        is_second_definition = old is not value and old.node.name == name == value.node.name
        if is_second_definition:
            scope.redefined.append(old)
    scope.names[name] = value


def bind_import(scope: Scope, node: ast.Import | ast.ImportFrom, conditional: bool) -> None:
    """Bind the names of an import statement, without following it."""
    for alias in node.names:
        if isinstance(node, ast.Import) and alias.asname:
            bind(scope, alias.asname, Imported(scope.path, alias.name), conditional)
        elif isinstance(node, ast.Import):
            package = alias.name.partition(".")[0]
            bind(scope, package, Imported(scope.path, package), conditional)
        elif alias.name == "*":
            scope.star_imports.append(Imported(scope.path, node.module or "", node.level))
        else:
            imported = Imported(scope.path, node.module or "", node.level, alias.name)
            bind(scope, alias.asname or alias.name, imported, conditional)


def assign(scope: Scope, target: ast.expr, value: object, conditional: bool) -> None:
    """Assign a value to a name, a tuple of targets, an attribute or an item."""
    if isinstance(target, ast.Name):
        bind(scope, target.id, value, conditional)
    elif isinstance(target, ast.Tuple | ast.List):
        for element, item in zip(target.elts, _unpack(value, len(target.elts)), strict=True):
            assign(scope, element, item, conditional)
    elif isinstance(target, ast.Starred):
        assign(scope, target.value, Opaque([value]), conditional)
    else:
        scope.effects.append(value)
        if _may_make_tests(target):
            scope.is_dynamic = True
        forget_contents(scope, target, value)


def forget_contents(scope: Scope, changed: ast.expr, cause: object) -> None:
    """Stop taking the list or dict that `changed` starts from for a constant, since `cause` may alter it."""
    while isinstance(changed, ast.Attribute | ast.Subscript):
        changed = changed.value
    if not isinstance(changed, ast.Name):
        return
    old = scope.names.get(changed.id)
    if isinstance(old, list | dict | Opaque):
        scope.names[changed.id] = Opaque([old, cause])


def _unpack(value: object, count: int) -> list[object]:
    """Return the value's items if it has that many, else that many unknown values."""
    if isinstance(value, list) and len(value) == count:
        return value
    return [Opaque([value]) for _ in range(count)]


def _may_make_tests(target: ast.expr) -> bool:
    """Return whether the target is like `globals()[name]` or `check.__test__`."""
    if isinstance(target, ast.Subscript):
        return isinstance(target.value, ast.Call)
    return isinstance(target, ast.Attribute) and target.attr == "__test__"
