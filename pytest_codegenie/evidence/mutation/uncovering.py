"""Edit the source that mutmut gets, so that it mutates what it would leave alone. Lines keep their numbers.

It skips a decorated function, so each line of a decorator becomes a comment, in which no mutant can be.
`observer/child/mutmut_decorators.py` undoes that once the mutants are made.

It never takes a call away, and so has no mutant for a test of `session.clear()` to notice. Each call that is
a statement is put behind an `and`, which mutmut turns into an `or`. Each `raise` is put behind an `if` so,
and what a plain getter returns behind an `or`.
"""

from __future__ import annotations

import ast
import re
import warnings
from collections import Counter
from collections.abc import Container, Iterable, Iterator
from typing import NamedTuple

from pytest_codegenie.markers.static.values import Definition
from pytest_codegenie.observer.child.mutmut_decorators import HIDDEN, NUMBERED

#: Stands before a call, which runs as it did. In the mutant that has the other form, it does not.
CALL_MADE = "(...) and "
CALL_LEFT_OUT = "(...) or "
#: The same for a `raise`.
RAISE_MADE = "if [...] or []: "
RAISE_LEFT_OUT = "if [...] and []: "
#: The same for a result, which is None in the mutant.
RESULT_GIVEN = "(None) or "
RESULT_LEFT_OUT = "(None) and "
# mutmut sees through one of these, if the function has no other decorator.
_KNOWN_TO_MUTMUT = (["staticmethod"], ["classmethod"])


class Function(NamedTuple):
    """A function or method that mutmut gives more mutants once its source is edited."""

    path: str
    #: The line of its `def`.
    line: int


class Source:
    """The source of one file, which can be given with any of its functions uncovered."""

    def __init__(self, path: str, source: str) -> None:
        self._lines = source.split("\n")
        #: For each function, the new text of the lines that change, by their index.
        self._edits: dict[Function, dict[int, str]] = {}
        self._extents: dict[Function, range] = {}
        with warnings.catch_warnings(action="ignore"):
            module = ast.parse(source)
        classes = [node.body for node in module.body if isinstance(node, ast.ClassDef)]
        # mutmut mutates no function that lies deeper, unless it is inside one of these.
        for body in (module.body, *classes):
            for function, number in _numbered_functions(body):
                # mutmut would put its imports between the comments at the top of a file and their function.
                if function is not module.body[0] or not function.decorator_list:
                    self._add(Function(path, function.lineno), function, number)

    def functions_at(self, lines: set[int]) -> list[Function]:
        """Return the functions that have something to uncover, and hold any of these lines."""
        return [function for function, extent in self._extents.items() if not lines.isdisjoint(extent)]

    def uncovering(self, functions: Container[Function]) -> str:
        """Return the source with the edits of these functions."""
        lines = list(self._lines)
        for function, edits in self._edits.items():
            if function in functions:
                for index, text in edits.items():
                    lines[index] = text
        return "\n".join(lines)

    def _add(self, key: Function, function: Definition, number: int) -> None:
        edits = {}
        for node in ast.walk(function):
            if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef) and _has_decorators_to_hide(node):
                edits.update({index: HIDDEN + self._lines[index] for index in self._decorator_indexes(node)})
            elif isinstance(node, ast.Expr) and self._is_lone_call(node):
                line = self._lines[node.lineno - 1].encode()
                start = node.col_offset
                edits[node.lineno - 1] = line[:start].decode() + CALL_MADE + line[start:].decode()
            elif isinstance(node, ast.Raise) and self._lines[node.lineno - 1].lstrip().startswith("raise"):
                edits[node.lineno - 1] = self._lines[node.lineno - 1].replace(
                    "raise", RAISE_MADE + "raise", 1
                )
        result = _result_of_getter(function)
        if result is not None:
            line = self._lines[result.lineno - 1].encode()
            start = result.col_offset
            edits[result.lineno - 1] = line[:start].decode() + RESULT_GIVEN + line[start:].decode()
        if number and _has_decorators_to_hide(function):
            index = function.lineno - 1
            header = edits.get(index, self._lines[index])
            edits[index] = re.sub(r"\bdef\s+\w+", rf"\g<0>{NUMBERED}{number}", header, count=1)
        if edits:
            self._edits[key] = edits
            self._extents[key] = range(function.lineno, (function.end_lineno or function.lineno) + 1)

    def _is_lone_call(self, statement: ast.Expr) -> bool:
        """Return whether the statement is a call, awaited or not, and the last on its line."""
        call = statement.value
        if isinstance(call, ast.Await):
            call = call.value
        last_line = self._lines[(statement.end_lineno or statement.lineno) - 1].encode()
        is_last = not last_line[statement.end_col_offset :].lstrip().startswith(b";")
        return isinstance(call, ast.Call) and is_last

    def _decorator_indexes(self, function: Definition) -> range:
        """Return the indexes of the lines from the function's first `@` to just above its `def`."""
        first = function.decorator_list[0].lineno - 1
        # The expression may start on a later line, inside brackets.
        while not self._lines[first].lstrip().startswith("@"):
            first -= 1
        return range(first, function.lineno - 1)


def _result_of_getter(function: Definition) -> ast.expr | None:
    """Return the result of a function that only hands one on, in which mutmut may find no mutant."""
    match [statement for statement in function.body if not _does_nothing(statement)]:
        case [ast.Return(ast.Name() | ast.Attribute() | ast.Subscript() | ast.JoinedStr() as result)]:
            return result
        case [ast.Return(ast.Call(args=[], keywords=[]) as result)]:
            return result
    return None


def _numbered_functions(body: Iterable[ast.stmt]) -> Iterator[tuple[Definition, int]]:
    """Yield each function with its place among those of its name, from 1, or with 0 if it is the only one."""
    functions = [node for node in body if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)]
    totals = Counter(function.name for function in functions)
    seen: Counter[str] = Counter()
    for function in functions:
        if totals[function.name] > 1:
            seen[function.name] += 1
        yield function, seen[function.name]


def _has_decorators_to_hide(function: Definition) -> bool:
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
