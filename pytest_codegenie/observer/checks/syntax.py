"""Small questions about a syntax tree."""

from __future__ import annotations

import ast
from collections.abc import Iterator

Function = ast.FunctionDef | ast.AsyncFunctionDef
With = ast.With | ast.AsyncWith
Loop = ast.For | ast.AsyncFor | ast.While
Try = ast.Try | ast.TryStar


def dotted(node: ast.AST) -> list[str]:
    """Return the names of `a.b.c`. For any other expression there are none."""
    names = []
    while isinstance(node, ast.Attribute):
        names.append(node.attr)
        node = node.value
    if not isinstance(node, ast.Name):
        return []
    return [node.id, *reversed(names)]


def last_name(node: ast.AST | None) -> str:
    """Return `c` for `a.b.c` and for `a.b.c()`. It is empty if there is no such name."""
    if isinstance(node, ast.Call):
        node = node.func
    if isinstance(node, ast.Attribute):
        return node.attr
    if isinstance(node, ast.Name):
        return node.id
    return ""


def calls_in_chain(node: ast.AST | None) -> Iterator[ast.Call]:
    """Yield the calls of `await a().b.c()`, the last first."""
    while isinstance(node, ast.Call | ast.Attribute | ast.Await):
        if isinstance(node, ast.Call):
            yield node
            node = node.func
        else:
            node = node.value


def arguments(call: ast.Call) -> list[ast.expr]:
    """Return all that a call is given."""
    return [*call.args, *(keyword.value for keyword in call.keywords)]


def blocks(statement: ast.stmt) -> list[list[ast.stmt]]:
    """Return the lists of statements directly inside a statement."""
    if isinstance(statement, ast.Match):
        return [case.body for case in statement.cases]
    if not hasattr(statement, "body"):
        return []
    found = [statement.body]
    found += [handler.body for handler in getattr(statement, "handlers", ())]
    return [*found, getattr(statement, "orelse", []), getattr(statement, "finalbody", [])]


def statements_in(body: list[ast.stmt], *around: ast.stmt) -> Iterator[tuple[ast.stmt, tuple[ast.stmt, ...]]]:
    """Yield each statement at any depth, with the statements that hold it, outermost first."""
    for statement in body:
        yield statement, around
        for block in blocks(statement):
            yield from statements_in(block, *around, statement)


def header(statement: ast.stmt) -> list[ast.AST]:
    """Return a simple statement, or what a compound one has outside its blocks."""
    if not blocks(statement):
        return [statement]
    inner = (ast.stmt, ast.ExceptHandler, ast.match_case)
    return [child for child in ast.iter_child_nodes(statement) if not isinstance(child, inner)]


def has_jump(statement: ast.stmt) -> bool:
    """Return whether a statement holds a `return`, `break` or `continue`."""
    jumps = (ast.Return, ast.Break, ast.Continue)
    return any(isinstance(inner, jumps) for inner, _ in statements_in([statement]))


def holds_line(body: list[ast.stmt], line: int) -> bool:
    """Return whether a line lies in this block."""
    return bool(body) and body[0].lineno <= line <= (body[-1].end_lineno or line)


def first_line(function: Function) -> int:
    """Return the line of a function's first decorator, or else of its `def`."""
    return min(node.lineno for node in [function, *function.decorator_list])


def parse_function(lines: list[str], first: int, last: int) -> Function:
    """Parse the one function that stands on these lines of a file. Its nodes keep their line numbers."""
    text = "\n".join(lines[first - 1 : last])
    above = "\n" * (first - 1)
    if text[:1] in " \t":
        above = above[:-1] + "if 1:\n"
    for statement, _ in statements_in(ast.parse(above + text).body):
        if isinstance(statement, Function):
            return statement
    raise SyntaxError(f"no function starts on line {first}")


def does_nothing(statement: ast.stmt) -> bool:
    """Return whether a statement only fills the body of a stub."""
    if isinstance(statement, ast.Raise):
        return last_name(statement.exc) == "NotImplementedError"
    if isinstance(statement, ast.Expr):
        return isinstance(statement.value, ast.Constant)
    return isinstance(statement, ast.Pass)
