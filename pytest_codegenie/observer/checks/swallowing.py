"""Whether a function would catch a failure and go on as if there had been none."""

from __future__ import annotations

import ast

from .sites import raised_by
from .syntax import Function, Try, With, blocks, holds_line, last_name, statements_in


def is_swallowed(function: Function, line: int, exception: str) -> bool:
    """Return whether an exception of this name, raised on this line, gets no further than this function."""
    for statement in reversed(_statements_around(function.body, line)):
        if isinstance(statement, Function):
            return False
        if isinstance(statement, With) and holds_line(statement.body, line):
            for item in statement.items:
                manager = item.context_expr
                is_suppress = isinstance(manager, ast.Call) and last_name(manager) == "suppress"
                if is_suppress and any(_catches(kind, exception) for kind in getattr(manager, "args", ())):
                    return True
        elif isinstance(statement, Try) and holds_line(statement.body, line):
            for handler in statement.handlers:
                if _catches(handler.type, exception):
                    return not _may_fail(handler)
    return False


def _statements_around(body: list[ast.stmt], line: int) -> list[ast.stmt]:
    """Return the compound statements that have the line in one of their blocks, outermost first."""
    for statement in body:
        for block in blocks(statement):
            if holds_line(block, line):
                return [statement, *_statements_around(block, line)]
    return []


def _catches(kind: ast.expr | None, exception: str) -> bool:
    if isinstance(kind, ast.Tuple):
        return any(_catches(element, exception) for element in kind.elts)
    if kind is None or last_name(kind) in (exception, "BaseException"):
        return True
    # pytest's own failure is no `Exception`.
    return last_name(kind) == "Exception" and exception != "Failed"


def _may_fail(handler: ast.ExceptHandler) -> bool:
    """Return whether a handler raises again. One that keeps the error for later is followed by a check."""
    statements = [statement for statement, _ in statements_in(handler.body)]
    return any(isinstance(statement, ast.Raise) or raised_by(statement) for statement in statements)
