"""The strings that pytest makes a test's parameter IDs of, as far as the source spells them out."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from pytest_codegenie.commands.link.suite import PythonFile
from pytest_codegenie.observer.checks.syntax import last_name


def parameter_ids(decorators: list[ast.expr], file: PythonFile) -> Iterator[str]:
    """Yield the IDs that each `parametrize` gives, and the string values where it gives none."""
    for decorator in decorators:
        if not isinstance(decorator, ast.Call) or last_name(decorator) != "parametrize":
            continue
        arguments: dict[str | None, ast.expr] = dict(
            zip(("argnames", "argvalues"), decorator.args, strict=False)
        )
        arguments |= {keyword.arg: keyword.value for keyword in decorator.keywords}
        yield from _strings(_items(arguments.get("ids"), file))
        for values in _items(arguments.get("argvalues"), file):
            given = [each.value for each in getattr(values, "keywords", ()) if each.arg == "id"]
            if given and last_name(values) == "param":
                yield from _strings(given)
            elif "ids" not in arguments:
                # In lower case, `req-1` is more often the test's data.
                yield from (text for text in _strings(_values_of_one_set(values)) if not text.islower())


def _items(node: ast.expr | None, file: PythonFile) -> list[ast.expr]:
    """Return the items of a list that is written in place, or under a name at the top of the file."""
    if isinstance(node, ast.Name):
        node = _value_of(node.id, file)
    if isinstance(node, ast.List | ast.Tuple):
        return node.elts
    return []


def _value_of(name: str, file: PythonFile) -> ast.expr | None:
    for statement in reversed(file.statements):
        if isinstance(statement, ast.Assign) and last_name(statement.targets[0]) == name:
            return statement.value
        if isinstance(statement, ast.AnnAssign) and last_name(statement.target) == name:
            return statement.value
    return None


def _values_of_one_set(node: ast.expr) -> list[ast.expr]:
    if isinstance(node, ast.Call) and last_name(node) == "param":
        return node.args
    if isinstance(node, ast.List | ast.Tuple):
        return node.elts
    return [node]


def _strings(nodes: list[ast.expr]) -> Iterator[str]:
    for node in nodes:
        # Several lines are the test's data, such as a document to parse.
        if isinstance(node, ast.Constant) and isinstance(node.value, str) and "\n" not in node.value:
            yield node.value
