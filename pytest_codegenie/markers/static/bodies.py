"""What a test's code is, apart from its layout and from Python's version."""

from __future__ import annotations

import ast
import re
from collections.abc import Container, Iterator
from dataclasses import dataclass

from pytest_codegenie._util.hashing import content_hash_bytes
from pytest_codegenie.markers.static.values import Definition, first_line

_CHECK = re.compile(r"_*assert\w*|raises|warns|deprecated_call|RaisesGroup|fail")
_LAYOUT = ("ctx", "kind", "type_comment")


@dataclass(frozen=True)
class Body:
    fingerprint: str = ""
    #: In the test, and in the helpers of its module that it calls.
    assertions: int = 0


class ModuleBodies:
    def __init__(self, tree: ast.Module) -> None:
        self.definitions = dict(_definitions(tree.body, ()))
        self._classes = {node: names[:-1] for names, node in self.definitions.items()}

    def by_line_and_name(self) -> dict[int | str, Body]:
        """Each function's body, under its first line and under its name."""
        bodies = {node: self._body(node) for node in self.definitions.values()}
        return {key: body for node, body in bodies.items() for key in (first_line(node), node.name)}

    def _body(self, node: Definition) -> Body:
        statements = node.body[1:] if ast.get_docstring(node) is not None else node.body
        return Body(
            content_hash_bytes(canonical([node.args, *statements]).encode()), self._assertions(node, set())
        )

    def _assertions(self, function: Definition, entered: set[Definition]) -> int:
        entered.add(function)
        count = 0
        for node in _reachable(function.body):
            if isinstance(node, ast.Assert):
                count += not _is_always_true(node.test)
            elif isinstance(node, ast.Raise):
                count += node.exc is not None and "AssertionError" in ast.unparse(node.exc)
            elif isinstance(node, ast.Call):
                name = getattr(node.func, "attr", None) or getattr(node.func, "id", "")
                owner = getattr(getattr(node.func, "value", None), "id", None)
                helper = self.definitions.get((name,)) if isinstance(node.func, ast.Name) else None
                helper = self._method(function, name) if owner == "self" else helper
                if helper is None:
                    count += _CHECK.fullmatch(name) is not None
                elif helper not in entered and len(entered) < 6:
                    count += self._assertions(helper, set(entered))
        return count

    def _method(self, caller: Definition, name: str) -> Definition | None:
        """The caller's own class's, else the first in the module: a base class comes before its heirs."""
        inherited = (node for names, node in self.definitions.items() if names[1:] and names[-1] == name)
        return self.definitions.get((*self._classes[caller], name)) or next(inherited, None)


def canonical(value: object, leaving_out: Container[object] = ()) -> str:
    """Like `ast.dump`, whose output changes with the fields that each Python version adds."""
    if isinstance(value, ast.Constant):
        return ascii(value.value)
    if isinstance(value, ast.JoinedStr):
        # Some versions leave empty pieces in an f-string.
        return "f" + canonical([part for part in value.values if getattr(part, "value", None) != ""])
    if isinstance(value, ast.AST):
        fields = sorted(
            pair for pair in ast.iter_fields(value) if pair[0] not in _LAYOUT and pair[1] not in (None, [])
        )
        inner = ",".join(f"{name}={canonical(item, leaving_out)}" for name, item in fields)
        return f"{type(value).__name__}({inner})"
    if isinstance(value, list):
        return f"[{','.join(canonical(item, leaving_out) for item in value if item not in leaving_out)}]"
    return ascii(value)


def _definitions(
    body: list[ast.stmt], names: tuple[str, ...]
) -> Iterator[tuple[tuple[str, ...], Definition]]:
    for node in body:
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            yield (*names, node.name), node
        else:
            inner = [child for child in ast.iter_child_nodes(node) if isinstance(child, ast.stmt)]
            yield from _definitions(inner, (*names, node.name) if isinstance(node, ast.ClassDef) else names)


def _reachable(body: list[ast.stmt]) -> Iterator[ast.AST]:
    for statement in body:
        if isinstance(statement, ast.If) and isinstance(statement.test, ast.Constant):
            yield from _reachable(statement.body if statement.test.value else statement.orelse)
        else:
            yield from ast.walk(statement)
        if isinstance(statement, ast.Return):
            return


def _is_always_true(test: ast.expr) -> bool:
    if isinstance(test, ast.BoolOp) and isinstance(test.op, ast.Or):
        return any(map(_is_always_true, test.values))
    return (
        bool(test.value)
        if isinstance(test, ast.Constant)
        else isinstance(test, ast.Tuple) and bool(test.elts)
    )
