"""Work out what a call gives: a marker, `pytest.param`, `getattr`, or a team's own one-line helper."""

from __future__ import annotations

import ast
from typing import TYPE_CHECKING

from pytest_codegenie.markers.static.values import (
    SPREAD_KEYWORDS,
    External,
    Function,
    Mark,
    Opaque,
    Param,
    Scope,
    marker_name_of,
)

if TYPE_CHECKING:
    from pytest_codegenie.markers.static.expressions import ExpressionEvaluator

# Built-in functions with which a module can make names that its source does not show.
_DYNAMIC_BUILTINS = ("globals", "locals", "vars", "setattr", "exec")
_MAX_CALL_DEPTH = 8


class CallEvaluator:
    """Evaluates calls for an `ExpressionEvaluator`."""

    def __init__(self, expressions: ExpressionEvaluator) -> None:
        self._expressions = expressions
        self._depth = 0

    def result(
        self, callee: object, args: list[object], kwargs: dict[str, object], scope: Scope, line: int
    ) -> object:
        """Return the value of a call that stands on this line of the scope's file."""
        name = ""
        if isinstance(callee, External):
            name = callee.name
        if name in _DYNAMIC_BUILTINS:
            scope.is_dynamic = True
        if _is_marker(callee):
            return _call_marker(callee, args, kwargs, scope, line)
        if name == "functools.partial" and args:
            wrapped = self._expressions.resolve(args[0])
            if _is_marker(wrapped):
                return _call_marker(wrapped, args[1:], kwargs, scope, line)
        if name == "pytest.param":
            return _param(kwargs)
        if name == "getattr" and len(args) > 1:
            owner = self._expressions.resolve(args[0])
            attribute = self._expressions.resolve(args[1])
            if isinstance(attribute, str):
                return self._expressions.member(owner, attribute)
            if owner == External("pytest.mark"):
                return Mark(None, [], {}, scope.path, line)
        if isinstance(callee, Function) and self._depth <= _MAX_CALL_DEPTH:
            returned = _sole_return(callee)
            if returned is not None:
                return self._call_helper(callee, returned, args, kwargs)
        return Opaque([callee, *args, *kwargs.values()])

    def _call_helper(
        self, function: Function, returned: ast.expr, args: list[object], kwargs: dict[str, object]
    ) -> object:
        """Return the result of a helper that is one `return`, such as a team's own `covers(id)`."""
        scope = self._expressions.parameter_scope(function)
        # An unknown argument may be a `*list`, and then no argument's position is known.
        if not any(isinstance(arg, Opaque) for arg in args):
            signature = function.node.args
            positional = [parameter.arg for parameter in (*signature.posonlyargs, *signature.args)]
            scope.names.update(zip(positional, args, strict=False))
            if signature.vararg:
                scope.names[signature.vararg.arg] = args[len(positional) :]
        for key, value in kwargs.items():
            if key in scope.names:
                scope.names[key] = value
        self._depth += 1
        try:
            result = self._expressions.value(returned, scope)
        finally:
            self._depth -= 1
        if isinstance(result, Opaque):
            return Opaque([result, *args, *kwargs.values()])
        return result


def _is_marker(value: object) -> bool:
    return isinstance(value, Mark) or marker_name_of(value) is not None


def _call_marker(
    marker: object, args: list[object], kwargs: dict[str, object], scope: Scope, line: int
) -> Mark | Opaque:
    """Return the mark that a call of `pytest.mark.NAME`, or of an earlier mark, gives."""
    if not isinstance(marker, Mark):
        name = marker_name_of(marker) or ""
        return Mark(name.removesuffix(".with_args"), args, kwargs, scope.path, line)
    if marker.args and len(args) == 1 and not isinstance(args[0], str):
        # A finished mark, applied to a test by hand.
        return Opaque([marker, *args])
    return Mark(marker.name, marker.args + args, marker.kwargs | kwargs, scope.path, line)


def _param(kwargs: dict[str, object]) -> Param:
    if SPREAD_KEYWORDS in kwargs:
        return Param([kwargs[SPREAD_KEYWORDS]])
    return Param(kwargs.get("marks", []))


def _sole_return(function: Function) -> ast.expr | None:
    """Return the expression that an undecorated function returns, if it does nothing else."""
    statements = function.node.body
    if ast.get_docstring(function.node) is not None:
        statements = statements[1:]
    if len(statements) == 1 and isinstance(statements[0], ast.Return) and not function.decorators:
        return statements[0].value
    return None
