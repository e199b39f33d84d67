"""Hide decorators from mutmut, which would leave their functions alone.

Each line of a decorator becomes a comment, so all lines keep their numbers and no mutant is in a decorator.
`observer/child/mutmut_decorators.py` undoes that once mutmut has made the mutants.
"""

from __future__ import annotations

import ast
import re
import warnings
from collections import Counter
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from pytest_codegenie.markers.static.values import Definition
from pytest_codegenie.observer.child.mutmut_decorators import HIDDEN, NUMBERED

# mutmut sees through one of these, if the function has no other decorator.
_KNOWN_TO_MUTMUT = (["staticmethod"], ["classmethod"])


class Decorated(NamedTuple):
    """A function or method that is decorated, or that has decorated functions inside it."""

    path: str
    #: The line of its `def`.
    line: int


class DecoratedSource:
    """The source of one file, which can be given with the decorators of any of its functions hidden."""

    def __init__(self, path: str, source: str) -> None:
        self._lines = source.split("\n")
        #: For each function, the new text of the lines that change, by their index.
        self._edits: dict[Decorated, dict[int, str]] = {}
        self._extents: dict[Decorated, range] = {}
        with warnings.catch_warnings(action="ignore"):
            module = ast.parse(source)
        classes = [node.body for node in module.body if isinstance(node, ast.ClassDef)]
        # mutmut mutates no function that lies deeper, unless it is inside one of these.
        for body in (module.body, *classes):
            for function, number in _numbered_functions(body):
                # mutmut would put its imports between the comments at the top of a file and their function.
                if function is not module.body[0] or not function.decorator_list:
                    self._add(Decorated(path, function.lineno), function, number)

    def functions_at(self, lines: set[int]) -> list[Decorated]:
        """Return the functions that have decorators to hide, and hold any of these lines."""
        return [function for function, extent in self._extents.items() if not lines.isdisjoint(extent)]

    def hiding(self, functions: Container[Decorated]) -> str:
        """Return the source without the decorators of these functions."""
        lines = list(self._lines)
        for function, edits in self._edits.items():
            if function in functions:
                for index, text in edits.items():
                    lines[index] = text
        return "\n".join(lines)

    def _add(self, key: Decorated, function: Definition, number: int) -> None:
        edits = {}
        for node in ast.walk(function):
            if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef) and _is_worth_uncovering(node):
                edits.update({index: HIDDEN + self._lines[index] for index in self._decorator_indexes(node)})
        if number and _is_worth_uncovering(function):
            header = self._lines[function.lineno - 1]
            edits[function.lineno - 1] = re.sub(r"\bdef\s+\w+", rf"\g<0>{NUMBERED}{number}", header, count=1)
        if edits:
            self._edits[key] = edits
            self._extents[key] = range(function.lineno, (function.end_lineno or function.lineno) + 1)

    def _decorator_indexes(self, function: Definition) -> range:
        """Return the indexes of the lines from the function's first `@` to just above its `def`."""
        first = function.decorator_list[0].lineno - 1
        # The expression may start on a later line, inside brackets.
        while not self._lines[first].lstrip().startswith("@"):
            first -= 1
        return range(first, function.lineno - 1)


def find_breaking(
    functions: Sequence[Decorated],
    failures: Mapping[str, str],
    failures_with: Callable[[Sequence[Decorated]], Mapping[str, str]],
) -> dict[Decorated, str]:
    """Return the functions that make a test fail when they are rewritten, each with one such failure.

    `failures` come of rewriting them all, and lead from a test to its message. `failures_with` runs the tests
    with only some of the functions rewritten.
    """
    # A test that reads the source, for one, fails on whatever mutmut writes.
    failing_anyway = failures_with([])
    harmless: list[Decorated] = []
    breaking = {}

    def bisect(suspects: Sequence[Decorated], seen: Mapping[str, str]) -> None:
        broken = [test for test in seen if test not in failing_anyway]
        if not broken:
            harmless.extend(suspects)
        elif len(suspects) == 1:
            breaking[suspects[0]] = f"{broken[0]} fails when it is rewritten: {seen[broken[0]]}"
        else:
            middle = len(suspects) // 2
            for half in (suspects[:middle], suspects[middle:]):
                bisect(half, failures_with([*harmless, *half]))

    bisect(functions, failures)
    return breaking


def _numbered_functions(body: Iterable[ast.stmt]) -> Iterator[tuple[Definition, int]]:
    """Yield each function with its place among those of its name, from 1, or with 0 if it is the only one."""
    functions = [node for node in body if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)]
    totals = Counter(function.name for function in functions)
    seen: Counter[str] = Counter()
    for function in functions:
        if totals[function.name] > 1:
            seen[function.name] += 1
        yield function, seen[function.name]


def _is_worth_uncovering(function: Definition) -> bool:
    """Return whether mutmut would skip the function for its decorators, and it is more than a stub."""
    names = [getattr(decorator, "id", "") for decorator in function.decorator_list]
    if not names or names in _KNOWN_TO_MUTMUT:
        return False
    return not all(_does_nothing(statement) for statement in function.body)


def _does_nothing(statement: ast.stmt) -> bool:
    """Return whether this is `pass`, `...` or a docstring."""
    if isinstance(statement, ast.Expr):
        return isinstance(statement.value, ast.Constant)
    return isinstance(statement, ast.Pass)
