"""Find markers as they are written in one file: for findings to point at, and for `codegenie init`."""

from __future__ import annotations

import ast
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from pytest_codegenie.markers.static.values import first_line

#: A first and a last line.
_Span = tuple[int, int]


@dataclass(frozen=True)
class WrittenMarker:
    """One use of a marker in the source."""

    name: str
    line: int
    #: Its string literals that would be IDs.
    ids: tuple[str, ...]
    #: It has only non-empty string literals as IDs, or only `spec=`.
    well_formed: bool
    #: Its one argument, where that is a plain or dotted name.
    lone_name: str | None
    #: The lines of the function or class that it applies to; None for the module.
    span: _Span | None
    is_decorator: bool
    #: Its `spec=`, where that is a string literal.
    spec: str | None = None


def written_markers(tree: ast.Module, names: frozenset[str] | None = None) -> Iterator[WrittenMarker]:
    """Yield each `mark.NAME` but `parametrize`; or, given `names`, those however they were imported."""
    pending: list[tuple[ast.AST, _Span | None]] = [(tree, None)]
    decorators: set[ast.expr] = set()
    while pending:
        node, span = pending.pop()
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            span = first_line(node), node.end_lineno or node.lineno
            decorators.update(node.decorator_list)
        elif isinstance(node, ast.expr):
            name = _marker_name(node, names)
            if name:
                yield _describe(name, node, span, is_decorator=node in decorators)
                continue
        pending += [(child, span) for child in ast.iter_child_nodes(node)]


class MarkerLines:
    """Finds the marker that a finding about a test is about, in a file that may have thousands."""

    def __init__(self, markers: Iterable[WrittenMarker]) -> None:
        #: By ID, the first line that names it: in each function or class or the module, and in the file.
        self._lines: dict[tuple[_Span | None, str | None], int] = {}
        self._first_lines: dict[str | None, int] = {}
        spans = set()
        for marker in sorted(markers, key=lambda marker: marker.line):
            for identifier in _possible_ids(marker):
                self._lines.setdefault((marker.span, identifier), marker.line)
                self._first_lines.setdefault(identifier, marker.line)
            if marker.span:
                spans.add(marker.span)
        #: By line, the spans around it, from the inside out.
        self._spans_around: dict[int, list[_Span]] = defaultdict(list)
        for first, last in sorted(spans, key=lambda span: span[1] - span[0]):
            for line in range(first, last + 1):
                self._spans_around[line].append((first, last))

    def nearest(self, test_line: int, identifier: str | None) -> int:
        """Return the line of the marker nearest to a test that names the ID, or else the test's own line.

        Without an ID, it looks for a marker that is not well formed.
        """
        for span in (*self._spans_around.get(test_line, ()), None):
            if (span, identifier) in self._lines:
                return self._lines[span, identifier]
        return self._first_lines.get(identifier, test_line)


def _possible_ids(marker: WrittenMarker) -> Iterator[str | None]:
    """Yield each part of the marker's strings that may be an ID, and None if it is not well formed."""
    if not marker.well_formed:
        yield None
    for text in marker.ids:
        for part in (text, *text.split(","), *text.replace(",", " ").split()):
            yield part.strip()
            yield part.partition(":")[2].strip()


def _marker_name(node: ast.expr, names: frozenset[str] | None) -> str | None:
    """Return the name of the wanted marker that the expression is, or calls."""
    if isinstance(node, ast.Call):
        node = node.func
        if isinstance(node, ast.Name) and names and node.id in names:
            return node.id
    if not isinstance(node, ast.Attribute) or not _is_named_mark(node.value):
        return None
    if names is None and node.attr != "parametrize":
        return node.attr
    if names is not None and node.attr in names:
        return node.attr
    return None


def _is_named_mark(node: ast.expr) -> bool:
    """Return whether the expression is `mark`, or ends in `.mark`."""
    if isinstance(node, ast.Attribute):
        return node.attr == "mark"
    return isinstance(node, ast.Name) and node.id == "mark"


def _describe(name: str, node: ast.expr, span: _Span | None, is_decorator: bool) -> WrittenMarker:
    args: list[ast.expr] = []
    keywords: dict[str | None, ast.expr] = {}
    if isinstance(node, ast.Call):
        args = node.args
        keywords = {keyword.arg: keyword.value for keyword in node.keywords}
    id_nodes = _id_nodes(args, keywords)
    ids = []
    for item in id_nodes:
        if isinstance(item, ast.Constant) and isinstance(item.value, str) and item.value.strip():
            ids.append(item.value)
    says_something = bool(ids) or "spec" in keywords
    well_formed = says_something and len(ids) == len(id_nodes) and "waive" not in keywords
    lone_name = None
    if len(args) == 1 and not keywords and isinstance(args[0], ast.Name | ast.Attribute):
        lone_name = ast.unparse(args[0])
    spec = None
    given = keywords.get("spec")
    if isinstance(given, ast.Constant) and isinstance(given.value, str):
        spec = given.value
    return WrittenMarker(name, node.lineno, tuple(ids), well_formed, lone_name, span, is_decorator, spec)


def _id_nodes(args: list[ast.expr], keywords: dict[str | None, ast.expr]) -> list[ast.expr]:
    """Return the expressions that stand where IDs do, with each list replaced by its items."""
    values = list(args)
    if "id" in keywords:
        values.append(keywords["id"])
    nodes = []
    for value in values:
        if isinstance(value, ast.List | ast.Tuple | ast.Set) and value.elts:
            nodes += value.elts
        else:
            nodes.append(value)
    return nodes
