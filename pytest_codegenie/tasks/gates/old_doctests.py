"""Put the base's doctests into today's version of a production module."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from pytest_codegenie.evidence.red.edited_source import parse_if_valid

_Documented = ast.Module | ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef


def with_old_docstrings(at_base: bytes, today: bytes | None) -> bytes | None:
    """Return today's source with the base's examples, or None if it has them all or cannot be read."""
    old_tree = parse_if_valid(at_base)
    tree = parse_if_valid(today)
    if old_tree is None or tree is None:
        return None
    examples = {}
    for names, node in _documented(old_tree, ()):
        docstring = ast.get_docstring(node, clean=False)
        if docstring and ">>>" in docstring:
            examples[names] = docstring
    differs = False
    for names, node in _documented(tree, ()):
        docstring = ast.get_docstring(node, clean=False)
        # A second definition of one name, such as a property's setter, is left alone.
        old = examples.pop(names, None)
        if old is None or old == docstring:
            continue
        differs = True
        if docstring is not None:
            del node.body[0]
        node.body.insert(0, ast.Expr(ast.Constant(old)))
    if not differs:
        return None
    return ast.unparse(tree).encode()


def _documented(node: ast.AST, names: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], _Documented]]:
    """Yield the module and each class and function, with the names that lead to it."""
    if isinstance(node, _Documented):
        names = (*names, getattr(node, "name", ""))
        yield names, node
    for child in ast.iter_child_nodes(node):
        yield from _documented(child, names)
