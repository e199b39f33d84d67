"""What the lines that a test ran in one file say, given that file's source."""

from __future__ import annotations

import ast
from collections.abc import Iterable
from pathlib import Path

from pytest_codegenie.errors import UnreadableError
from pytest_codegenie.markers.static.modules import parse_file
from pytest_codegenie.observer.checks.syntax import Function, first_line, statements_in


class RunLines:
    """The functions of a file, and the classes that its tests define."""

    def __init__(self, file: Path) -> None:
        #: From each line of a function's body to the function's first line. Inner ones are part of it.
        self._first_lines: dict[int, int] = {}
        self._headers: set[int] = set()
        self._classes_in_tests: set[int] = set()
        try:
            body = parse_file(file).body
        except UnreadableError:
            body = []
        for statement, around in statements_in(body):
            functions = [outer for outer in around if isinstance(outer, Function)]
            if isinstance(statement, Function) and not functions:
                first = first_line(statement)
                opening = statement.body[0]
                start = min(node.lineno for node in [opening, *getattr(opening, "decorator_list", ())])
                self._headers.update(range(first, start))
                self._first_lines |= dict.fromkeys(range(start, (statement.end_lineno or start) + 1), first)
            elif isinstance(statement, ast.ClassDef) and any(f.name.startswith("test") for f in functions):
                self._classes_in_tests.add(statement.lineno)

    def with_entries(self, lines: Iterable[int]) -> set[int]:
        """Return the lines, with the first line of just those functions that were entered.

        A call runs no line of the header, where a default may be mutated, and a `def` enters nothing.
        """
        kept = set(lines) - self._headers
        return kept | {self._first_lines[line] for line in kept if line in self._first_lines}

    def defines_a_class(self, lines: Iterable[int]) -> bool:
        """Return whether one of the lines defines a class inside a test."""
        return not self._classes_in_tests.isdisjoint(lines)
