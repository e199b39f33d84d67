"""Whether a test that runs no production code still reads some, such as a constant or a class."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from pytest_codegenie.errors import UnreadableError
from pytest_codegenie.markers.static.modules import parse_file
from pytest_codegenie.observer.checks.syntax import Function, first_line, header, statements_in

# These reach a module by a string.
_IMPORTS_BY_NAME = {"importlib", "import_module", "__import__", "importorskip", "runpy", "pkgutil", "modules"}


@dataclass
class _Names:
    """The names in one of the tests' files."""

    #: Those that may hold something of the project's.
    from_project: set[str] = field(default_factory=set)
    #: Those that each function uses, by its first line.
    used: dict[int, set[str]] = field(default_factory=dict)


class ProductionUse:
    """Reads the tests' files. `packages` are the names that the project's modules start with."""

    def __init__(self, root: Path, packages: Iterable[str]) -> None:
        self._root = root
        self._packages = set(packages)
        self._names: dict[str, _Names] = {}

    def is_named_in(self, functions: Mapping[str, set[int]]) -> bool:
        """Return whether one of these functions, given by file and first line, names the project's code."""
        from_project = set(_IMPORTS_BY_NAME)
        used: set[str] = set()
        for file, lines in functions.items():
            if file not in self._names:
                self._names[file] = self._read(file)
            from_project |= self._names[file].from_project
            used.update(*(self._names[file].used.get(line, ()) for line in lines))
        # Nothing is known of a test that is not a Python function.
        return not used or not used.isdisjoint(from_project)

    def _read(self, file: str) -> _Names:
        names = _Names()
        try:
            tree = parse_file(self._root / file)
        except UnreadableError:
            return names
        for statement, around in statements_in(tree.body):
            if isinstance(statement, Function):
                names.used[first_line(statement)] = {statement.name, *_identifiers([statement])}
            elif isinstance(statement, ast.Import | ast.ImportFrom):
                names.from_project.update(self._imported(statement, tree))
            elif not any(isinstance(outer, Function) for outer in around):
                written = _identifiers(header(statement))
                if not written.isdisjoint(names.from_project | _IMPORTS_BY_NAME):
                    names.from_project |= _defined_by(statement)
        return names

    def _imported(self, statement: ast.Import | ast.ImportFrom, tree: ast.Module) -> set[str]:
        """Return the names that an import takes from the project."""
        if isinstance(statement, ast.Import):
            own = [alias for alias in statement.names if alias.name.partition(".")[0] in self._packages]
            return {alias.asname or alias.name.partition(".")[0] for alias in own}
        if not statement.level and str(statement.module).partition(".")[0] not in self._packages:
            return set()
        if statement.names[0].name == "*":
            return _identifiers([tree])
        return {alias.asname or alias.name for alias in statement.names}


def _identifiers(nodes: Iterable[ast.AST]) -> set[str]:
    found = set()
    for outer in nodes:
        for node in ast.walk(outer):
            if isinstance(node, ast.Name):
                found.add(node.id)
            elif isinstance(node, ast.Attribute):
                found.add(node.attr)
    return found


def _defined_by(statement: ast.stmt) -> set[str]:
    """Return the names that a statement outside any function gives a value to, or may change."""
    if isinstance(statement, ast.ClassDef):
        # Its methods reach what it inherits, or what a decorator gave it, through `self`.
        return {statement.name, "self"}
    if isinstance(statement, ast.Assign):
        return _identifiers(statement.targets)
    return _identifiers(header(statement))
