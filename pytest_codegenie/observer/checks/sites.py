"""Find the places in a function where a check may run."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from typing import Literal, NamedTuple

from .syntax import Function, Loop, Try, With, blocks, calls_in_chain, dotted, has_jump, last_name
from .vocabulary import CHECK, LIBRARY_CHECK, is_patch

_Decision = ast.If | ast.Match | Loop | Try


class Site(NamedTuple):
    """One such place."""

    #: `call` and `with` are checks if what they call is one. A `guard` fails outright, and a passing test
    #: goes round it. A `trap` fails if other code calls it. `patch` is no check: mocks are in place there.
    kind: Literal["assert", "call", "with", "guard", "trap", "patch"]
    #: The statement that fails.
    statement: ast.stmt
    #: The statement that a passing test runs: for a guard, the one that decides whether it is reached.
    anchor: ast.stmt

    @property
    def lines(self) -> tuple[int, int]:
        """The first and last line that a traceback may give for its failure."""
        statement = self.statement
        last: ast.stmt | ast.expr = statement
        if isinstance(statement, With):
            last = statement.items[-1].context_expr
        return statement.lineno, last.end_lineno or statement.lineno


def sites_in(function: Function) -> list[Site]:
    """Return the sites of a function and of those inside it, always in the same order."""
    return list(_sites_in_block(function.body, None))


def raised_by(statement: ast.stmt) -> str:
    """Return the name of the exception with which a statement fails outright, or else an empty string."""
    if isinstance(statement, ast.Raise):
        return last_name(statement.exc)
    if isinstance(statement, ast.Assert):
        if isinstance(statement.test, ast.Constant) and not statement.test.value:
            return "AssertionError"
    elif isinstance(statement, ast.Expr | ast.Return):
        return _raised_by_call(statement.value)
    return ""


def has_name_of_check(call: ast.Call) -> bool:
    """Return whether a call is written as checks are. Only what it calls can tell for certain."""
    if any(keyword.arg == "check" and getattr(keyword.value, "value", None) for keyword in call.keywords):
        return True
    names = dotted(call.func) or [last_name(call)]
    if CHECK.fullmatch(names[-1]) or "should" in names:
        return True
    return any(LIBRARY_CHECK.fullmatch(name) for name in names[-2:])


def _raised_by_call(node: ast.AST | None) -> str:
    if not isinstance(node, ast.Call):
        return ""
    names = dotted(node.func)
    if names in (["pytest", "fail"], ["fail"]):
        return "Failed"
    if names == ["self", "fail"]:
        return "AssertionError"
    return ""


def _sites_in_block(body: list[ast.stmt], decision: ast.stmt | None) -> Iterator[Site]:
    """`decision` is the statement that decides whether this block runs."""
    for position, statement in enumerate(body):
        raised = raised_by(statement)
        if not raised:
            yield from _sites_of_statement(statement, decision)
            continue
        ways_round = [each for each in body[:position] if isinstance(each, _Decision) and has_jump(each)]
        anchor = decision
        if ways_round:
            anchor = ways_round[-1]
        if isinstance(anchor, Function | ast.ClassDef):
            # Any other exception is how a fake behaves.
            if raised in ("AssertionError", "Failed"):
                yield Site("trap", statement, anchor)
        elif anchor is not None:
            yield Site("guard", statement, anchor)


def _sites_of_statement(statement: ast.stmt, decision: ast.stmt | None) -> Iterator[Site]:
    if isinstance(statement, ast.Assert):
        yield Site("assert", statement, statement)
    elif isinstance(statement, ast.Expr | ast.Assign | ast.AnnAssign | ast.Return) and statement.value:
        yield from _sites_of_value(statement, statement.value)
    elif isinstance(statement, With):
        managers = [item.context_expr for item in statement.items]
        if any(isinstance(each, ast.Call) and has_name_of_check(each) for each in managers):
            yield Site("with", statement, statement)
        if any(_sets_a_trap(each) for each in managers):
            yield Site("trap", statement, statement)
        if any(is_patch(each) for each in managers):
            yield Site("patch", statement, statement)
    elif isinstance(statement, Function | _Decision):
        decision = statement
    for block in blocks(statement):
        yield from _sites_in_block(block, decision)


def _sites_of_value(statement: ast.stmt, value: ast.expr) -> Iterator[Site]:
    if _sets_a_trap(value):
        yield Site("trap", statement, statement)
    elif isinstance(value, ast.BoolOp | ast.IfExp):
        if any(_raised_by_call(node) for node in ast.walk(value)):
            yield Site("guard", statement, statement)
    else:
        # A call whose result is dropped may be a check under any name.
        is_dropped = isinstance(statement, ast.Expr)
        if any(is_dropped or has_name_of_check(call) for call in calls_in_chain(value)):
            yield Site("call", statement, statement)


def _sets_a_trap(value: ast.expr) -> bool:
    """Return whether this gives away a `lambda` that checks, or a mock that fails when it is called."""
    given: list[ast.expr] = [value]
    if isinstance(value, ast.Call):
        given = [*value.args, *(keyword.value for keyword in value.keywords)]
        effects = [keyword.value for keyword in value.keywords if keyword.arg == "side_effect"]
        if any(last_name(effect) == "AssertionError" for effect in effects):
            return True
    for each in given:
        if isinstance(each, ast.Lambda) and (
            _raised_by_call(each.body) or CHECK.fullmatch(last_name(each.body))
        ):
            return True
    return False
