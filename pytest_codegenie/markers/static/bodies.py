"""Fingerprint a test's code and count its assertions, whatever its layout and the version of Python."""

from __future__ import annotations

import ast
import re
from collections.abc import Container, Iterator
from dataclasses import dataclass

from pytest_codegenie._util.hashing import content_hash_bytes
from pytest_codegenie.markers.static.values import Definition, first_line

# The names of functions and methods whose call counts as an assertion.
_ASSERTING_NAME = re.compile(r"_*assert\w*|raises|warns|deprecated_call|RaisesGroup|fail")
# Fields of a syntax tree that say nothing about what the code does.
_LAYOUT_FIELDS = ("ctx", "kind", "type_comment")
# The longest chain of calls that is followed, the test included.
_MAX_CALL_CHAIN = 6


@dataclass(frozen=True)
class Body:
    """What the lock file keeps of a test's code."""

    fingerprint: str = ""
    #: In the test, and in the helpers of its module that it calls.
    assertions: int = 0


class ModuleBodies:
    """The functions and methods of one module."""

    def __init__(self, tree: ast.Module) -> None:
        #: Each function, with the names of the classes around it and its own.
        self.in_order = list(_definitions(tree.body, ()))
        #: The same by those names. Of several functions of one name it has the last.
        self.definitions = dict(self.in_order)
        self._classes_around = {node: names[:-1] for names, node in self.definitions.items()}

    def by_line_and_name(self) -> dict[int | str, Body]:
        """Return each function's body, under its first line and under its name."""
        bodies: dict[int | str, Body] = {}
        for function in self.definitions.values():
            body = self._body(function)
            bodies[first_line(function)] = body
            bodies[function.name] = body
        return bodies

    def _body(self, function: Definition) -> Body:
        statements = function.body
        if ast.get_docstring(function) is not None:
            statements = statements[1:]
        code = canonical([function.args, *statements])
        return Body(content_hash_bytes(code.encode()), self._count_assertions(function, callers=()))

    def _count_assertions(self, function: Definition, callers: tuple[Definition, ...]) -> int:
        chain = (*callers, function)
        count = 0
        for node in _reachable(function.body):
            helper = self._helper_called(node, function)
            if helper is None:
                if _is_assertion(node):
                    count += 1
            elif helper not in chain and len(chain) < _MAX_CALL_CHAIN:
                count += self._count_assertions(helper, chain)
        return count

    def _helper_called(self, node: ast.AST, caller: Definition) -> Definition | None:
        """Return the function of this module that the node calls, as `name()` or `self.name()`."""
        if not isinstance(node, ast.Call):
            return None
        callee = node.func
        if isinstance(callee, ast.Name):
            return self.definitions.get((callee.id,))
        owner = getattr(callee, "value", None)
        if isinstance(callee, ast.Attribute) and isinstance(owner, ast.Name) and owner.id == "self":
            return self._method(callee.attr, caller)
        return None

    def _method(self, name: str, caller: Definition) -> Definition | None:
        """Return the method of the caller's own class, else the module's first method of that name."""
        own = self.definitions.get((*self._classes_around[caller], name))
        if own:
            return own
        # A base class comes before the classes that derive from it.
        for names, method in self.definitions.items():
            if len(names) > 1 and names[-1] == name:
                return method
        return None


def canonical(value: object, leaving_out: Container[object] = ()) -> str:
    """Return a syntax tree as text that is the same in every version of Python.

    `ast.dump` would not do: its output changes with the fields that each version adds.
    """
    if isinstance(value, ast.Constant):
        return ascii(value.value)
    if isinstance(value, ast.JoinedStr):
        # Some versions leave empty pieces in an f-string.
        return "f" + canonical([part for part in value.values if getattr(part, "value", None) != ""])
    if isinstance(value, ast.AST):
        fields = []
        for name, item in sorted(ast.iter_fields(value)):
            if name not in _LAYOUT_FIELDS and item not in (None, []):
                fields.append(f"{name}={canonical(item, leaving_out)}")
        return f"{type(value).__name__}({','.join(fields)})"
    if isinstance(value, list):
        items = [canonical(item, leaving_out) for item in value if item not in leaving_out]
        return f"[{','.join(items)}]"
    return ascii(value)


def _definitions(
    body: list[ast.stmt], classes: tuple[str, ...]
) -> Iterator[tuple[tuple[str, ...], Definition]]:
    """Yield each function that is not inside another, with the names of its classes and its own."""
    for node in body:
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            yield (*classes, node.name), node
        elif isinstance(node, ast.ClassDef):
            yield from _definitions(node.body, (*classes, node.name))
        else:
            inner = [child for child in ast.iter_child_nodes(node) if isinstance(child, ast.stmt)]
            yield from _definitions(inner, classes)


def _reachable(body: list[ast.stmt]) -> Iterator[ast.AST]:
    """Yield the nodes of the statements, but not those after a `return` or under an `if False`."""
    for statement in body:
        if isinstance(statement, ast.If) and isinstance(statement.test, ast.Constant):
            if statement.test.value:
                yield from _reachable(statement.body)
            else:
                yield from _reachable(statement.orelse)
        else:
            yield from ast.walk(statement)
        if isinstance(statement, ast.Return):
            return


def _is_assertion(node: ast.AST) -> bool:
    """Return whether the node is a check that can fail."""
    if isinstance(node, ast.Assert):
        return not _is_always_true(node.test)
    if isinstance(node, ast.Raise):
        return node.exc is not None and "AssertionError" in ast.unparse(node.exc)
    if isinstance(node, ast.Call):
        name = getattr(node.func, "attr", None) or getattr(node.func, "id", "")
        return _ASSERTING_NAME.fullmatch(name) is not None
    return False


def _is_always_true(test: ast.expr) -> bool:
    if isinstance(test, ast.BoolOp) and isinstance(test.op, ast.Or):
        return any(_is_always_true(value) for value in test.values)
    if isinstance(test, ast.Constant):
        return bool(test.value)
    # As in `assert (a == b, "message")`.
    return isinstance(test, ast.Tuple) and bool(test.elts)
