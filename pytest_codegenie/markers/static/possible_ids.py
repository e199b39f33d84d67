"""Which IDs a value could link, where we cannot tell which it does link."""

from __future__ import annotations

from collections.abc import Iterable

from pytest_codegenie.markers.static.evaluate import MARK, Evaluator
from pytest_codegenie.markers.static.values import (
    Class,
    Either,
    External,
    Function,
    Mark,
    Module,
    Opaque,
    Param,
    Scope,
)

ANYTHING = "*"


class Reach:
    def __init__(self, evaluator: Evaluator, marker_names: frozenset[str]) -> None:
        self._evaluator = evaluator
        self._names = marker_names
        #: Values that lead to no marker, by identity. Holding them keeps their identity their own.
        self._clean: dict[int, object] = {}
        self._bodies: dict[Function, Scope] = {}

    def of(self, values: Iterable[object]) -> set[str]:
        """IDs, and beginnings of IDs with `*` after them, from every marker that the values lead to."""
        patterns: set[str] = set()
        seen: dict[int, object] = {}
        pending = list(values)
        while pending and ANYTHING not in patterns:
            value = self._evaluator.force(pending.pop())
            if id(value) in seen or id(value) in self._clean or isinstance(value, str | int | float | None):
                continue
            seen[id(value)] = value
            if isinstance(value, Mark) and (value.name is None or value.name in self._names):
                patterns |= self.ids_of(value)
            elif isinstance(value, External) and value.name.removeprefix(MARK) in self._names:
                patterns |= {ANYTHING} if value.name.startswith(MARK) else set()
            elif isinstance(value, Module) and value.problem:
                patterns.add(ANYTHING)
            else:
                pending += self._parts(value)
        if not patterns:
            self._clean |= seen
        return patterns

    def ids_of(self, mark: Mark) -> set[str]:
        patterns = set()
        pending = [*mark.args, mark.kwargs.get("id"), mark.kwargs.get("**")]
        while pending:
            value = self._evaluator.force(pending.pop())
            if isinstance(value, str):
                patterns.add(value)
            elif isinstance(value, list | Either):
                pending += value if isinstance(value, list) else value.parts
            elif isinstance(value, Opaque):
                patterns.add(value.starts + ANYTHING)
            elif isinstance(value, External | dict):
                patterns.add(ANYTHING)
        return patterns

    def _parts(self, value: object) -> list[object]:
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
            return [*value.decorators, *_contents(self._body(value))]
        if isinstance(value, Class):
            return [*value.decorators, *value.bases, *_contents(value.scope)]
        return _contents(value.scope) if isinstance(value, Module) else []

    def _body(self, function: Function) -> Scope:
        if function not in self._bodies:
            scope = self._bodies[function] = self._evaluator.parameters(function)
            # Conditional, so that a name which is set twice keeps both values.
            self._evaluator.run(function.node.body, scope, conditional=True)
        return self._bodies[function]


def _contents(scope: Scope) -> list[object]:
    return [*scope.names.values(), *scope.effects]
