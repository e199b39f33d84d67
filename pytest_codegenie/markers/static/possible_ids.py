"""Say which IDs a value could link, where we cannot tell which it does link.

The answer is a set of patterns: whole IDs, and beginnings of IDs with `*` after them.
"""

from __future__ import annotations

from collections.abc import Iterable

from pytest_codegenie.markers.static.evaluate import Evaluator
from pytest_codegenie.markers.static.values import (
    SPREAD_KEYWORDS,
    Class,
    Either,
    External,
    Function,
    Mark,
    Module,
    Opaque,
    Param,
    Scope,
    marker_name_of,
)

#: The pattern that fits every ID.
ANYTHING = "*"


class PossibleIds:
    """Searches values, and all that they are made from, for markers that link requirements."""

    def __init__(self, evaluator: Evaluator, marker_names: frozenset[str]) -> None:
        self._evaluator = evaluator
        self._marker_names = marker_names
        #: Values that lead to no marker, by identity. Holding them keeps their identity their own.
        self._without_markers: dict[int, object] = {}
        self._function_scopes: dict[Function, Scope] = {}

    def of_values(self, values: Iterable[object]) -> set[str]:
        """Return the patterns of every marker that the values lead to."""
        patterns: set[str] = set()
        seen: dict[int, object] = {}
        pending = list(values)
        while pending and ANYTHING not in patterns:
            value = self._evaluator.resolve(pending.pop())
            if isinstance(value, str | int | float | None):
                continue
            if id(value) in seen or id(value) in self._without_markers:
                continue
            seen[id(value)] = value
            is_bare_marker = marker_name_of(value) in self._marker_names
            is_unreadable = isinstance(value, Module) and value.problem
            if is_bare_marker or is_unreadable:
                patterns.add(ANYTHING)
            elif isinstance(value, Mark) and (value.name is None or value.name in self._marker_names):
                patterns |= self.of_mark(value)
            else:
                pending += self._parts(value)
        if not patterns:
            self._without_markers |= seen
        return patterns

    def of_mark(self, mark: Mark) -> set[str]:
        """Return the patterns of one marker's ID arguments."""
        patterns = set()
        pending = [*mark.args, mark.kwargs.get("id"), mark.kwargs.get(SPREAD_KEYWORDS)]
        while pending:
            value = self._evaluator.resolve(pending.pop())
            if isinstance(value, str):
                patterns.add(value)
            elif isinstance(value, list):
                pending += value
            elif isinstance(value, Either):
                pending += value.parts
            elif isinstance(value, Opaque):
                patterns.add(value.starts + ANYTHING)
            elif isinstance(value, External | dict):
                patterns.add(ANYTHING)
        return patterns

    def _parts(self, value: object) -> list[object]:
        """Return the values that this one holds or is made from."""
        if isinstance(value, list):
            return value
        if isinstance(value, dict):
            return list(value.values())
        if isinstance(value, Opaque):
            return value.parts
        if isinstance(value, Param):
            return [value.marks]
        if isinstance(value, Mark):
            return [*value.args, *value.kwargs.values()]
        if isinstance(value, Function):
            return [*value.decorators, *_values_in(self._scope_inside(value))]
        if isinstance(value, Class):
            return [*value.decorators, *value.bases, *_values_in(value.scope)]
        if isinstance(value, Module):
            return _values_in(value.scope)
        return []

    def _scope_inside(self, function: Function) -> Scope:
        """Return the scope that the function's body leaves, whatever its arguments are."""
        if function not in self._function_scopes:
            scope = self._evaluator.parameter_scope(function)
            self._function_scopes[function] = scope
            # Conditional, so that a name which is set twice keeps both values.
            self._evaluator.run(function.node.body, scope, conditional=True)
        return self._function_scopes[function]


def _values_in(scope: Scope) -> list[object]:
    return [*scope.names.values(), *scope.effects]
