"""List the markers that are written in a module, whether or not anything comes of them."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from typing import NamedTuple

from pytest_codegenie.markers.static.evaluate import Evaluator
from pytest_codegenie.markers.static.modules import content_of
from pytest_codegenie.markers.static.possible_ids import ANYTHING, PossibleIds
from pytest_codegenie.markers.static.scan import adds_marks
from pytest_codegenie.markers.static.values import Definition, Function, Mark, Module, Opaque, Scope
from pytest_codegenie.markers.unmade import CALL_WITH_AN_ID


class Written(NamedTuple):
    """One marker in the source."""

    line: int
    last_line: int
    #: Its IDs, as `PossibleIds` gives them.
    patterns: set[str]
    #: Its qualifier.
    spec: str | None
    #: The names of the function or class that it is on or in, joined as in a node ID. Empty for the module.
    owner: str
    #: It is in a function's body, so it is made only if that runs.
    is_in_function: bool
    #: It stands for marks that are made elsewhere: by a constant, or by a function of the team's.
    is_borrowed: bool = False

    def patterns_beyond(self, claimed: set[str]) -> set[str]:
        """Return its patterns that none of these IDs, or patterns, accounts for."""
        if ANYTHING in claimed:
            return set()
        left = set()
        for pattern in self.patterns - claimed:
            is_open = pattern.endswith(ANYTHING)
            if not (is_open and any(other.startswith(pattern[:-1]) for other in claimed)):
                left.add(pattern)
        return left


class _Place(NamedTuple):
    scope: Scope
    names: tuple[str, ...] = ()
    is_in_function: bool = False


class MarkerLister:
    """Finds markers by their form alone. It knows nothing of what makes a test."""

    def __init__(self, evaluator: Evaluator, marker_names: frozenset[str]) -> None:
        self._evaluator = evaluator
        self._marker_names = marker_names
        self._possible_ids = PossibleIds(evaluator, marker_names)

    def written_in(self, module: Module) -> list[Written]:
        """Return the markers that name IDs. A lone `spec=` qualifies the others, if all of those agree."""
        markers: list[Written] = []
        lines = self._lines_of_interest(module)
        pending: list[tuple[ast.AST, _Place]] = [(node, _Place(module.scope)) for node in module.statements]
        while pending:
            node, place = pending.pop()
            if isinstance(node, Definition | ast.ClassDef):
                place = place._replace(names=(*place.names, node.name))
                for decorator in node.decorator_list:
                    markers += self._applied(decorator, place)
                # Going through every function would take longer than parsing it did.
                if isinstance(node, ast.ClassDef) or not lines.isdisjoint(_body_lines(node)):
                    inside = self._inside(node, place)
                    pending += [(statement, inside) for statement in node.body]
            elif isinstance(node, ast.Assign | ast.AnnAssign) and node.value and _sets_pytestmark(node):
                markers += self._applied(node.value, place, is_pytestmark=True)
            else:
                marker = self._called(node, place)
                if marker:
                    markers.append(marker)
                else:
                    pending += [(child, place) for child in ast.iter_child_nodes(node)]

        default_specs = {marker.spec for marker in markers if not marker.patterns}
        if len(default_specs) == 1:
            default_spec = default_specs.pop()
            markers = [marker._replace(spec=marker.spec or default_spec) for marker in markers]
        return sorted((marker for marker in markers if marker.patterns), key=lambda marker: marker.line)

    def _lines_of_interest(self, module: Module) -> set[int]:
        """Return the lines that could make a marker inside a function."""
        words = re.compile(rb"(?:%s|request)\b" % "|".join(self._marker_names).encode())
        lines = content_of(module.path).splitlines()
        return {
            number
            for number, line in enumerate(lines, 1)
            if words.search(line) or CALL_WITH_AN_ID.search(line)
        }

    def _inside(self, node: Definition | ast.ClassDef, place: _Place) -> _Place:
        """Return the place of a definition's body, whose own names hide those of the module."""
        scope = Scope(place.scope.path, place.scope)
        if isinstance(node, ast.ClassDef):
            assignments = [statement for statement in node.body if isinstance(statement, ast.Assign)]
            self._evaluator.run(assignments, scope)
            return place._replace(scope=scope)
        for inner in ast.walk(node):
            if isinstance(inner, ast.arg):
                scope.names[inner.arg] = Opaque()
            elif isinstance(inner, ast.Name) and isinstance(inner.ctx, ast.Store):
                scope.names[inner.id] = Opaque()
            elif isinstance(inner, ast.Import | ast.ImportFrom):
                self._evaluator.run([inner], scope)
        return _Place(scope, place.names, is_in_function=True)

    def _applied(self, node: ast.expr, place: _Place, is_pytestmark: bool = False) -> Iterator[Written]:
        """Yield the markers of a decorator or a `pytestmark`, which may be made elsewhere."""
        if isinstance(node, ast.List | ast.Tuple):
            for item in node.elts:
                yield from self._applied(item, place, is_pytestmark)
            return
        called = self._calls_in(node, place)
        yield from called
        if called or place.is_in_function:
            return
        if is_pytestmark or not _is_another_marker(node):
            borrowed = self._borrowed(self._evaluator.value(node, place.scope), node, place)
            if borrowed:
                yield borrowed

    def _calls_in(self, node: ast.AST, place: _Place) -> list[Written]:
        marker = self._called(node, place)
        if marker:
            return [marker]
        return [marker for child in ast.iter_child_nodes(node) for marker in self._calls_in(child, place)]

    def _called(self, node: ast.AST, place: _Place) -> Written | None:
        """Return the marker that the node makes, if it is a call that makes one."""
        if not isinstance(node, ast.Call):
            return None
        if place.is_in_function and any(map(_is_the_request, _arguments(node))):
            return self._added_by_a_helper(node, place)
        # Following every call in every function would mean reading all the production code.
        if place.is_in_function and not (
            _name_called(node) in self._marker_names or _starts_with_an_id(node)
        ):
            return None
        value = self._evaluator.value(node, place.scope)
        if isinstance(value, Mark) and value.name in self._marker_names:
            return self._of_mark(value, node, place)
        if _starts_with_an_id(node):
            return self._borrowed(value, node, place)
        return None

    def _of_mark(self, mark: Mark, call: ast.Call, place: _Place) -> Written | None:
        patterns = {pattern for pattern in self._possible_ids.of_mark(mark) if pattern.strip()}
        if place.is_in_function and ANYTHING in patterns:
            # A helper's marker is written where the helper is called.
            return None
        spec = self._evaluator.resolve(mark.kwargs.get("spec"))
        if not isinstance(spec, str):
            spec = None
        if not (patterns or spec):
            return None
        return _written(call, patterns, spec, place)

    def _borrowed(self, value: object, node: ast.expr, place: _Place) -> Written | None:
        patterns = self._patterns_behind(value, node, place)
        if not patterns:
            return None
        return _written(node, patterns, None, place)._replace(is_borrowed=True)

    def _added_by_a_helper(self, call: ast.Call, place: _Place) -> Written | None:
        """Return the marker that a call such as `tag(request, "FR-1")` adds to the running test."""
        helper = self._evaluator.resolve(self._evaluator.value(call.func, place.scope))
        if not isinstance(helper, Function) or not adds_marks(helper.node):
            return None
        patterns = self._patterns_behind(helper, call, place)
        if not patterns:
            return None
        return _written(call, patterns, None, place)

    def _patterns_behind(self, value: object, node: ast.expr, place: _Place) -> set[str]:
        """Return what a team's own function could link. If anything, then most likely its arguments."""
        patterns = self._possible_ids.of_values([value])
        if ANYTHING not in patterns:
            return patterns
        if not isinstance(node, ast.Call):
            return set()
        arguments = [self._evaluator.value(argument, place.scope) for argument in _arguments(node)]
        return {text for text in map(self._evaluator.resolve, arguments) if isinstance(text, str)}


def _body_lines(function: Definition) -> range:
    return range(function.lineno, (function.end_lineno or function.lineno) + 1)


def _arguments(call: ast.Call) -> list[ast.expr]:
    return [*call.args, *(keyword.value for keyword in call.keywords)]


def _name_called(call: ast.Call) -> str | None:
    """Return `f` for `f()`, `a.f()` and `a.f()()`."""
    while isinstance(call.func, ast.Call):
        call = call.func
    return getattr(call.func, "attr", None) or getattr(call.func, "id", None)


def _starts_with_an_id(call: ast.Call) -> bool:
    first = next(iter(call.args), None)
    return isinstance(first, ast.Constant) and bool(CALL_WITH_AN_ID.match(f"({first.value!a}".encode()))


def _is_the_request(node: ast.expr) -> bool:
    """Return whether the expression is `request` or `request.node`."""
    if isinstance(node, ast.Attribute) and node.attr == "node":
        node = node.value
    return isinstance(node, ast.Name) and node.id == "request"


def _written(node: ast.expr, patterns: set[str], spec: str | None, place: _Place) -> Written:
    last_line = node.end_lineno or node.lineno
    return Written(node.lineno, last_line, patterns, spec, "::".join(place.names), place.is_in_function)


def _sets_pytestmark(node: ast.Assign | ast.AnnAssign) -> bool:
    target = node.target if isinstance(node, ast.AnnAssign) else node.targets[0]
    return isinstance(target, ast.Name) and target.id == "pytestmark"


def _is_another_marker(node: ast.expr) -> bool:
    """Return whether a decorator is one of pytest's, such as `parametrize`, which only passes marks on."""
    return isinstance(node, ast.Call) and ast.unparse(node.func).startswith(("pytest.", "mark."))
