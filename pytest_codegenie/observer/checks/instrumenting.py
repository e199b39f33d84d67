"""Put a call at each site of a module, which says that a test has got there."""

from __future__ import annotations

import ast
import re
from collections import defaultdict
from collections.abc import Iterator

from .sites import Site, sites_in
from .syntax import Function, With, blocks, first_line, last_name
from .vocabulary import is_patch

#: The name that is called. No source can spell it, so it hides none of the module's.
HOOK = "@codegenie_reached"

# What these decorators compile cannot call Python.
_COMPILES = re.compile(r"n?jit|(gu)?vectorize|cfunc|kernel|script")


def instrument(tree: ast.Module, keeps_asserts: bool) -> list[tuple[int, int]]:
    """Add the calls. Return the first and last line of each function that is not inside another."""
    spans = []
    for function in _outermost_functions(tree.body):
        line = first_line(function)
        spans.append((line, function.end_lineno or line))
        if any(_COMPILES.fullmatch(last_name(decorator)) for decorator in function.decorator_list):
            continue
        before: dict[ast.stmt, list[ast.stmt]] = defaultdict(list)
        for number, site in enumerate(sites_in(function)):
            if keeps_asserts or not isinstance(site.statement, ast.Assert):
                _place(site, _call(site.anchor, line, number), before)
        if before:
            _insert(function.body, before)
    return spans


def _outermost_functions(body: list[ast.stmt]) -> Iterator[Function]:
    for statement in body:
        if isinstance(statement, Function):
            yield statement
        else:
            for block in blocks(statement):
                yield from _outermost_functions(block)


def _call(anchor: ast.stmt, line: int, number: int) -> ast.Expr:
    """Return the statement `HOOK(line, number)`, at the start of the anchor."""
    statement = ast.Expr(ast.Call(ast.Name(HOOK, ast.Load()), [ast.Constant(line), ast.Constant(number)], []))
    statement.lineno = statement.end_lineno = anchor.lineno
    statement.col_offset = statement.end_col_offset = anchor.col_offset
    return ast.fix_missing_locations(statement)


def _place(site: Site, call: ast.Expr, before: dict[ast.stmt, list[ast.stmt]]) -> None:
    anchor = site.anchor
    match anchor:
        case ast.Assert(ast.Call(ast.Name("all"), [ast.GeneratorExp() | ast.ListComp() as loop])):
            # Like an `assert` in a loop, it checks nothing where there are no items.
            loop.elt = ast.copy_location(ast.BoolOp(ast.Or(), [call.value, loop.elt]), loop.elt)
            return
    if isinstance(anchor, With) and site.kind == "patch":
        # At the end, when the block's variables have their values.
        anchor.body.append(call)
    elif isinstance(anchor, With) and any(is_patch(item.context_expr) for item in anchor.items):
        # Inside, where the patch is in place.
        before[anchor.body[0]].insert(0, call)
    else:
        before[anchor].append(call)


def _insert(body: list[ast.stmt], before: dict[ast.stmt, list[ast.stmt]]) -> None:
    statements: list[ast.stmt] = []
    for statement in body:
        for block in blocks(statement):
            _insert(block, before)
        statements += before.get(statement, ())
        statements.append(statement)
    body[:] = statements
