"""Marker calls as they are written: for findings to point at, and for `codegenie init`."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from dataclasses import dataclass

from pytest_codegenie.markers.static.values import first_line


@dataclass(frozen=True)
class WrittenMarker:
    name: str
    line: int
    #: Its string literals that would be IDs.
    ids: tuple[str, ...]
    #: It has only non-empty string literals as IDs, or only `spec=`.
    well_formed: bool
    #: Its one argument, where that is a plain or dotted name.
    lone_name: str | None
    #: The lines of the function or class that it applies to; None for the module.
    span: tuple[int, int] | None
    is_decorator: bool


def written_markers(tree: ast.Module, names: frozenset[str] | None = None) -> Iterator[WrittenMarker]:
    """`mark.NAME` with any name; or, given `names`, those names however they were imported."""
    pending: list[tuple[ast.AST, tuple[int, int] | None]] = [(tree, None)]
    decorators: set[ast.expr] = set()
    while pending:
        node, span = pending.pop()
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            span = first_line(node), node.end_lineno or node.lineno
            decorators.update(node.decorator_list)
        callee = node.func if isinstance(node, ast.Call) else node
        if isinstance(node, ast.expr) and (name := _marker_name(callee, names, callee is not node)):
            yield _written(name, node, span, node in decorators)
        else:
            pending += [(child, span) for child in ast.iter_child_nodes(node)]


def _marker_name(node: ast.AST, names: frozenset[str] | None, is_called: bool) -> str | None:
    if isinstance(node, ast.Name):
        return node.id if is_called and names and node.id in names else None
    if (
        isinstance(node, ast.Attribute)
        and getattr(node.value, "attr", getattr(node.value, "id", "")) == "mark"
    ):
        wanted = node.attr != "parametrize" if names is None else node.attr in names
        return node.attr if wanted else None
    return None


def _written(name: str, node: ast.expr, span: tuple[int, int] | None, is_decorator: bool) -> WrittenMarker:
    args, keywords = (node.args, node.keywords) if isinstance(node, ast.Call) else ([], [])
    values = [*args, *(keyword.value for keyword in keywords if keyword.arg == "id")]
    flat = [item for value in values for item in getattr(value, "elts", None) or [value]]
    ids = tuple(
        i.value for i in flat if isinstance(i, ast.Constant) and isinstance(i.value, str) and i.value.strip()
    )
    others = {keyword.arg for keyword in keywords}
    well_formed = len(ids) == len(flat) and (bool(ids) or "spec" in others) and "waive" not in others
    is_lone_name = len(args) == 1 and not keywords and isinstance(args[0], ast.Name | ast.Attribute)
    return WrittenMarker(
        name,
        node.lineno,
        ids,
        well_formed,
        ast.unparse(args[0]) if is_lone_name else None,
        span,
        is_decorator,
    )


def line_of(markers: list[WrittenMarker], test_line: int, identifier: str | None) -> int:
    """The line of the marker, nearest to the test, that names the ID; or that is malformed, without one."""
    fitting = [
        marker
        for marker in markers
        if (any(identifier in text for text in marker.ids) if identifier else not marker.well_formed)
    ]

    def distance(marker: WrittenMarker) -> tuple[int, int]:
        if marker.span is None:
            return 1, marker.line
        first, last = marker.span
        return (0, last - first) if first <= test_line <= last else (2, marker.line)

    return min(fitting, key=lambda marker: (distance(marker), marker.line)).line if fitting else test_line
