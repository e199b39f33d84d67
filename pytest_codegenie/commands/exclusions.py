"""The `exclude_tests` setting: paths, node IDs and marker expressions that are not part of the suite."""

from __future__ import annotations

import ast
from collections.abc import Container

from pytest_codegenie.config import Project
from pytest_codegenie.errors import UsageError
from pytest_codegenie.specs.discovery import matches_path

_SIGNS_OF_A_PATH = ("/", "*", "::", ".py")
_NODES_OF_AN_EXPRESSION = (ast.BoolOp, ast.And, ast.Or, ast.UnaryOp, ast.Not, ast.Name, ast.Load)


class Exclusions:
    """Says which files and tests the setting takes out."""

    def __init__(self, project: Project, registered_markers: Container[str]) -> None:
        self._paths: list[str] = []
        self._expressions: list[ast.expr] = []
        for entry in project.config.exclude_tests:
            is_path = any(sign in entry for sign in _SIGNS_OF_A_PATH) or (project.root / entry).exists()
            if is_path:
                self._paths.append(entry)
            # A folder and a marker may have the same name.
            if not is_path or entry in registered_markers:
                self._expressions.append(_parse_expression(entry, project))

    @property
    def marker_names(self) -> set[str]:
        """The names of the markers that the expressions ask about."""
        nodes = [node for expression in self._expressions for node in ast.walk(expression)]
        return {node.id for node in nodes if isinstance(node, ast.Name)}

    def excludes_file(self, name: str) -> bool:
        """Return whether the whole file is excluded."""
        return any(matches_path(name, pattern) for pattern in self._paths)

    def excludes_test(self, nodeid: str, marker_names: Container[str] | None) -> bool:
        """Return whether one test is excluded. Its markers cannot exclude it where they are not all known."""
        for pattern in self._paths:
            if "::" in pattern and (nodeid == pattern or nodeid.startswith((f"{pattern}::", f"{pattern}["))):
                return True
        if marker_names is None or not self._expressions:
            return False
        return any(_holds(expression, marker_names) for expression in self._expressions)


def _parse_expression(text: str, project: Project) -> ast.expr:
    try:
        expression = ast.parse(text, mode="eval").body
        if all(isinstance(node, _NODES_OF_AN_EXPRESSION) for node in ast.walk(expression)):
            return expression
    except (SyntaxError, ValueError):
        pass
    message = f"{project.where('exclude_tests')}: {text!r} is neither a path nor a marker expression."
    raise UsageError(message, 'Write one like "tests/manual" or "slow and not smoke".')


def _holds(expression: ast.expr, names: Container[str]) -> bool:
    if isinstance(expression, ast.BoolOp):
        parts = [_holds(value, names) for value in expression.values]
        if isinstance(expression.op, ast.And):
            return all(parts)
        return any(parts)
    if isinstance(expression, ast.UnaryOp):
        return not _holds(expression.operand, names)
    return isinstance(expression, ast.Name) and expression.id in names
