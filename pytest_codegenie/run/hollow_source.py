"""Whether a function's source alone shows that none of its checks can fail."""

from __future__ import annotations

import ast
from types import FunctionType

from pytest_codegenie.observer.checks.judging import fault_of
from pytest_codegenie.observer.checks.scenes import Scene
from pytest_codegenie.observer.checks.sites import Site, has_name_of_check, raised_by
from pytest_codegenie.observer.checks.sources import ParsedFunction, Source
from pytest_codegenie.observer.checks.syntax import (
    Function,
    With,
    blocks,
    calls_in_chain,
    holds_line,
    last_name,
)
from pytest_codegenie.observer.checks.vocabulary import CHECK, MOCK_RECORD, PLAIN_CHECK


def has_only_hollow_checks(function: FunctionType, source: Source) -> bool:
    """Return whether the function has checks, and each is never reached, swallowed or sees nothing real."""
    parsed = source.function_at(function.__code__.co_firstlineno)
    if parsed is None or parsed.node.name != function.__code__.co_name:
        return False
    scene = Scene(source, parsed, function.__globals__)
    judged: set[ast.AST] = set()
    for site in parsed.sites:
        calls = _checking_calls(site)
        if site.kind == "patch" or (site.kind in ("call", "with") and not calls):
            continue
        if not _is_dead(site, parsed) and not (_are_known(calls) and fault_of(site, calls, scene)):
            return False
        judged.update([site.statement, *calls])
    # A check of any other form may be real.
    others: list[ast.AST] = [call for call in parsed.calls if CHECK.fullmatch(last_name(call))]
    others += [statement for statement, _ in parsed.statements if raised_by(statement)]
    return bool(judged) and judged.issuperset(others)


def _checking_calls(site: Site) -> list[ast.Call]:
    calls = []
    if site.kind == "with" and isinstance(site.statement, With):
        calls = [
            each.context_expr for each in site.statement.items if isinstance(each.context_expr, ast.Call)
        ]
    elif site.kind == "call":
        calls = list(calls_in_chain(getattr(site.statement, "value", None)))
    return [call for call in calls if has_name_of_check(call)]


def _are_known(calls: list[ast.Call]) -> bool:
    """Return whether these are the checks of unittest, pytest or a mock. A helper may look at anything."""
    return all(
        PLAIN_CHECK.fullmatch(ast.unparse(call.func)) or MOCK_RECORD.fullmatch(last_name(call))
        for call in calls
    )


def _is_dead(site: Site, function: ParsedFunction) -> bool:
    """Return whether a site follows a `return`, or lies in a block that cannot run."""
    line = site.statement.lineno
    around = next(around for statement, around in function.statements if statement is site.statement)
    for outer in (function.node, *around):
        for block in blocks(outer):
            returns = [each for each in block if isinstance(each, ast.Return) and each is not site.statement]
            if holds_line(block, line) and any(each.lineno < line for each in returns):
                return True
        match outer:
            case ast.If(ast.Constant(value), body) | ast.While(ast.Constant(value), body):
                if not value and holds_line(body, line):
                    return True
            case ast.For(_, ast.List([]) | ast.Tuple([]), body) if holds_line(body, line):
                return True
        is_inner = isinstance(outer, Function) and outer is not function.node and not outer.decorator_list
        if is_inner and all(mention.binds for mention in function.mentions[getattr(outer, "name", "")]):
            return outer in function.node.body
    return False
