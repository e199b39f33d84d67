"""The source of the tests' own files, parsed one function at a time and only when it is needed."""

from __future__ import annotations

import ast
import warnings
from bisect import bisect_right
from collections import Counter, defaultdict
from contextlib import suppress
from functools import cached_property, lru_cache
from importlib.util import decode_source
from typing import NamedTuple

from .sites import Site, sites_in
from .syntax import Function, header, parse_function, statements_in
from .vocabulary import is_patch


class Mention(NamedTuple):
    """A statement in which a name occurs."""

    statement: ast.stmt
    #: The statements that hold it, outermost first.
    around: tuple[ast.stmt, ...]
    #: It gives the name a value.
    binds: bool


class ParsedFunction:
    """A function or method that is not inside another."""

    def __init__(self, node: Function, text: str) -> None:
        self.node = node
        #: A look at it spares most searches of the tree.
        self._text = text
        self.sites: list[Site] = sites_in(node)

    @cached_property
    def statements(self) -> list[tuple[ast.stmt, tuple[ast.stmt, ...]]]:
        """Its statements at any depth, each with those that hold it."""
        return list(statements_in(self.node.body))

    @cached_property
    def calls(self) -> list[ast.Call]:
        """Its calls, those of its decorators too."""
        return [node for node in ast.walk(self.node) if isinstance(node, ast.Call)]

    @cached_property
    def patches(self) -> list[ast.Call]:
        """Its calls that put something of the test's into other code."""
        if "patch" not in self._text:
            return []
        return [call for call in self.calls if is_patch(call)]

    @cached_property
    def mentions(self) -> dict[str, list[Mention]]:
        """Where each name occurs."""
        found: dict[str, list[Mention]] = defaultdict(list)
        for statement, around in self.statements:
            for name, binds in _names_in(statement):
                found[name].append(Mention(statement, around, binds))
        return found

    def uses(self, name: str) -> bool:
        """Return whether the name occurs in it."""
        return name in self._text and bool(self.mentions[name])

    def bindings(self, name: str) -> list[Mention]:
        """Return the statements that give the name a value."""
        return [mention for mention in self.mentions[name] if mention.binds]


class Source:
    """One file. `spans` has the first and last line of each function that is not inside another."""

    def __init__(self, name: str, content: bytes, spans: list[tuple[int, int]], is_test_side: bool) -> None:
        #: From the project.
        self.name = name
        #: False for production code that has tests in it.
        self.is_test_side = is_test_side
        self._content = content
        self._spans = spans

    def function_at(self, line: int) -> ParsedFunction | None:
        """Return the function that holds a line."""
        position = bisect_right(self._spans, line, key=lambda span: span[0]) - 1
        if position < 0 or line > self._spans[position][1]:
            return None
        return _parsed(self, *self._spans[position])

    @cached_property
    def lines(self) -> list[str]:
        """Its text."""
        return decode_source(self._content).split("\n")

    @cached_property
    def constants(self) -> dict[str, object]:
        """The module's names that get a literal value, and never another."""
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(self._content)
        stores: Counter[str] = Counter()
        for statement, _ in statements_in(tree.body):
            stores.update(name for name, binds in _names_in(statement) if binds)
        found = {}
        for statement in tree.body:
            match statement:
                case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(
                    ast.Name(name), _, ast.expr() as value
                ):
                    if stores[name] == 1:
                        with suppress(ValueError, TypeError):
                            found[name] = ast.literal_eval(value)
        return found


#: The files that were imported with their sites marked, by the path that their code objects have.
SOURCES: dict[str, Source] = {}


@lru_cache(maxsize=128)
def _parsed(source: Source, first: int, last: int) -> ParsedFunction:
    text = "".join(source.lines[first - 1 : last])
    # Python warns of a bad escape as it parses, and the running test may be counting warnings.
    if "\\" in text:
        with warnings.catch_warnings(action="ignore"):
            return ParsedFunction(parse_function(source.lines, first, last), text)
    return ParsedFunction(parse_function(source.lines, first, last), text)


def _names_in(statement: ast.stmt) -> list[tuple[str, bool]]:
    """Return the names that a statement has outside its blocks, and whether it binds each."""
    names = []
    if isinstance(statement, Function | ast.ClassDef):
        names.append((statement.name, True))
    for part in header(statement):
        for node in ast.walk(part):
            if isinstance(node, ast.Name):
                names.append((node.id, isinstance(node.ctx, ast.Store)))
            elif isinstance(node, ast.alias):
                names.append((node.asname or node.name.partition(".")[0], True))
    return names
