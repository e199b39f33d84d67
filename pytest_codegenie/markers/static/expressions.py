"""Work out the value of an expression from its source. What only running would tell is `Opaque`."""

from __future__ import annotations

import ast
from contextlib import suppress

from pytest_codegenie.markers.static.bindings import assign
from pytest_codegenie.markers.static.calls import CallEvaluator
from pytest_codegenie.markers.static.modules import ModuleFinder
from pytest_codegenie.markers.static.namespaces import Namespaces
from pytest_codegenie.markers.static.values import SPREAD_KEYWORDS, Either, Function, Opaque, Scope

_Comprehension = ast.ListComp | ast.SetComp | ast.GeneratorExp

# Limits, so that no source can make a value grow without bound.
_MAX_LENGTH = 10_000
_MAX_COMPREHENSION_ITEMS = 1000
_MAX_FORMAT_SPEC_LENGTH = 3


class ExpressionEvaluator(Namespaces):
    """Evaluates the kinds of expression that markers are usually made from."""

    def __init__(self, finder: ModuleFinder) -> None:
        super().__init__(finder)
        self._calls = CallEvaluator(self)

    def value(self, node: ast.AST, scope: Scope) -> object:
        """Return what the expression stands for. Lists, tuples and sets all give a list."""
        if isinstance(node, ast.Constant):
            return node.value
        if isinstance(node, ast.Name):
            return self.lookup(node.id, scope)
        if isinstance(node, ast.Attribute):
            return self.member(self._resolved(node.value, scope), node.attr)
        if isinstance(node, ast.Call):
            return self._call(node, scope)
        if isinstance(node, ast.List | ast.Tuple | ast.Set):
            return self._items(node.elts, scope)
        if isinstance(node, ast.Dict):
            return self._dict(node, scope)
        if isinstance(node, ast.IfExp):
            return Either([self.value(node.body, scope), self.value(node.orelse, scope)])
        if isinstance(node, ast.JoinedStr):
            return _join([self._f_string_part(part, scope) for part in node.values])
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add):
            return _add(self._resolved(node.left, scope), self._resolved(node.right, scope))
        if isinstance(node, ast.Subscript):
            return _get_item(self._resolved(node.value, scope), self._resolved(node.slice, scope))
        if isinstance(node, _Comprehension):
            return self._comprehension(node, scope)
        return self._opaque(node, scope)

    def parameter_scope(self, function: Function) -> Scope:
        """Return a new scope for the function's body, in which each parameter has an unknown value."""
        signature = function.node.args
        written = [*signature.defaults, *signature.kw_defaults]
        defaults = [self.value(default, function.scope) for default in written if default]
        scope = Scope(function.scope.path, function.scope)
        for node in ast.iter_child_nodes(signature):
            if isinstance(node, ast.arg):
                scope.names[node.arg] = Opaque(defaults)
        return scope

    def _resolved(self, node: ast.AST, scope: Scope) -> object:
        """Return the expression's value, with an import followed to what it names."""
        return self.resolve(self.value(node, scope))

    def _call(self, node: ast.Call, scope: Scope) -> object:
        callee = self._resolved(node.func, scope)
        args = self._items(node.args, scope)
        kwargs = {item.arg or SPREAD_KEYWORDS: self.value(item.value, scope) for item in node.keywords}
        return self._calls.result(callee, args, kwargs, scope, node.lineno)

    def _opaque(self, node: ast.AST, scope: Scope) -> Opaque:
        """Return an unknown value that is made from the expression's parts."""
        if isinstance(node, _Comprehension | ast.DictComp | ast.Lambda):
            # Its own variables hide the outer ones of the same name.
            scope = Scope(scope.path, scope)
            for inner in ast.walk(node):
                if isinstance(inner, ast.arg):
                    scope.names[inner.arg] = Opaque()
                elif isinstance(inner, ast.Name) and isinstance(inner.ctx, ast.Store):
                    scope.names[inner.id] = Opaque()
        return Opaque([self.value(child, scope) for child in ast.iter_child_nodes(node)])

    def _items(self, nodes: list[ast.expr], scope: Scope) -> list[object]:
        """Return the values of a list's items or a call's arguments, with each `*list` spread out."""
        items: list[object] = []
        for node in nodes:
            if not isinstance(node, ast.Starred):
                items.append(self.value(node, scope))
                continue
            spread = self._resolved(node.value, scope)
            if isinstance(spread, list) and len(items) < _MAX_LENGTH:
                items += spread
            else:
                items.append(Opaque([spread]))
        return items

    def _dict(self, node: ast.Dict, scope: Scope) -> object:
        """Return a dict if every key is a constant, else an unknown value."""
        keys = [key.value for key in node.keys if isinstance(key, ast.Constant)]
        if len(keys) < len(node.keys):
            return self._opaque(node, scope)
        return {key: self.value(item, scope) for key, item in zip(keys, node.values, strict=True)}

    def _f_string_part(self, node: ast.expr, scope: Scope) -> object:
        if not isinstance(node, ast.FormattedValue):
            return self.value(node, scope)
        value = self._resolved(node.value, scope)
        format_spec: object = ""
        if node.format_spec:
            format_spec = self.value(node.format_spec, scope)
        has_conversion = node.conversion >= 0
        if has_conversion or not isinstance(value, str | int):
            return Opaque([value])
        if isinstance(format_spec, str) and len(format_spec) <= _MAX_FORMAT_SPEC_LENGTH:
            with suppress(ValueError):
                return format(value, format_spec)
        return Opaque([value])

    def _comprehension(self, node: _Comprehension, scope: Scope) -> object:
        """Return the items of a single loop without conditions over a known list, else an unknown value."""
        loop = node.generators[0]
        source = self._resolved(loop.iter, scope)
        is_simple = len(node.generators) == 1 and not loop.ifs
        if not is_simple or not isinstance(source, list) or len(source) > _MAX_COMPREHENSION_ITEMS:
            return self._opaque(node, scope)
        items = []
        for item in source:
            inner = Scope(scope.path, scope)
            assign(inner, loop.target, self.resolve(item), conditional=False)
            items.append(self.value(node.elt, inner))
        return items


def _add(left: object, right: object) -> object:
    if isinstance(left, list) and isinstance(right, list) and len(left) + len(right) < _MAX_LENGTH:
        return left + right
    return _join([left, right])


def _get_item(owner: object, key: object) -> object:
    if isinstance(owner, dict) and isinstance(key, str | int) and key in owner:
        return owner[key]
    if isinstance(owner, list) and type(key) is int and 0 <= key < len(owner):
        return owner[key]
    return Opaque([owner, key])


def _join(parts: list[object]) -> object:
    """Return the parts as one string. If one is unknown, return an unknown value that knows its start."""
    start = ""
    for part in parts:
        if isinstance(part, Opaque):
            return Opaque(parts, start + part.starts)
        if not isinstance(part, str) or len(start) > _MAX_LENGTH:
            return Opaque(parts, start)
        start += part
    return start
