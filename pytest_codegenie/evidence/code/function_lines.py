"""Which function each line of a file is part of."""

from __future__ import annotations

import ast
from collections import defaultdict
from pathlib import Path
from typing import Any, NamedTuple

from pytest_codegenie.errors import UnreadableError
from pytest_codegenie.markers.static.bodies import ModuleBodies
from pytest_codegenie.markers.static.modules import parse_file
from pytest_codegenie.markers.static.values import Definition, first_line
from pytest_codegenie.observer.checks.syntax import last_name


class FunctionLines(NamedTuple):
    """The place of each line of a file that is in a function."""

    places: dict[int, str]
    #: The same for its own import, in which a function's first lines run without the function.
    while_imported: dict[int, str]


def read_function_lines(root: Path, name: str) -> FunctionLines:
    """Return the lines of one of the project's files. One that cannot be parsed has none."""
    lines = FunctionLines({}, {})
    try:
        tree = parse_file(root / name)
    except UnreadableError:
        return lines
    functions = ModuleBodies(tree).in_order
    one_liners = {function for _, function in functions if _shares_a_line_with_its_header(function)}
    if one_liners:
        # The import runs that line in any case, so only the source can say that it calls none of them.
        named = _names_that_an_import_may_call(tree)
        one_liners = {each for each in one_liners if each.name not in named}
    for names, function in functions:
        place = f"{name}::{'.'.join(names)}"
        end = (function.end_lineno or function.lineno) + 1
        lines.places.update(dict.fromkeys(range(first_line(function), end), place))
        start = function.body[0].lineno + (function in one_liners)
        lines.while_imported.update(dict.fromkeys(range(start, end), place))
    return lines


def _shares_a_line_with_its_header(function: Definition) -> bool:
    header: list[Any] = [*ast.walk(function.args), function.returns]
    ends = [getattr(node, "end_lineno", 0) for node in header]
    return function.body[0].lineno <= max([function.lineno, *ends])


def _names_that_an_import_may_call(tree: ast.Module) -> set[str]:
    """Return the names of the module's functions that its own top-level code may get to, by name alone."""
    definitions: dict[str, list[ast.AST]] = defaultdict(list)
    for names, function in ModuleBodies(tree).in_order:
        definitions[function.name] += function.body
        # Making an object calls methods that no code names.
        if function.name.startswith("__"):
            definitions[names[0]].append(ast.Name(function.name))
    named = set()
    waiting: list[ast.AST] = [tree]
    while waiting:
        node = waiting.pop()
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef) and node.name in definitions:
            waiting += [*node.decorator_list, node.args]
            continue
        waiting += ast.iter_child_nodes(node)
        if last_name(node) not in named:
            named.add(last_name(node))
            waiting += definitions.get(last_name(node), ())
    return named
