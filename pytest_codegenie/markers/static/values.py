"""What a name in source can stand for, as far as reading without running can tell.

Constants, lists and dicts stand for themselves.
"""

from __future__ import annotations

import ast
from dataclasses import dataclass, field
from pathlib import Path

Definition = ast.FunctionDef | ast.AsyncFunctionDef

#: How the dotted name of every marker starts.
MARK_PREFIX = "pytest.mark."
#: The key under which a call's keywords hold its `**mapping`.
SPREAD_KEYWORDS = "**"


@dataclass(eq=False)
class Scope:
    """The names of a module, class or function."""

    path: Path
    parent: Scope | None = None
    names: dict[str, object] = field(default_factory=dict)
    star_imports: list[Imported] = field(default_factory=list)
    #: What its statements computed without naming it: calls, loops, changes to other objects.
    effects: list[object] = field(default_factory=list)
    #: Functions and classes whose name a later definition took.
    redefined: list[Function | Class] = field(default_factory=list)
    #: It makes names or tests in ways that cannot be followed: `globals()`, `setattr`, `__test__`.
    is_dynamic: bool = False


@dataclass(frozen=True)
class External:
    """A dotted name from the standard library or an installed package, such as `pytest.mark.req`."""

    name: str


@dataclass(eq=False)
class Imported:
    """An import, followed only when something needs its value."""

    importer: Path
    module: str
    #: How many dots a relative import starts with.
    level: int = 0
    #: The name after `from module import`.
    attribute: str | None = None


@dataclass(eq=False)
class Module:
    """A Python file, or the folder of a namespace package."""

    path: Path
    scope: Scope
    #: Why its source cannot be read.
    problem: str | None = None
    statements: list[ast.stmt] = field(default_factory=list)


@dataclass(eq=False)
class Opaque:
    """A value that only running would give, with the values that it is made from."""

    parts: list[object] = field(default_factory=list)
    #: Of a string, how it starts.
    starts: str = ""


@dataclass(eq=False)
class Either(Opaque):
    """One of its parts, depending on a condition."""


@dataclass(eq=False)
class Mark:
    """A call of a marker, such as `pytest.mark.req("FR-1")`."""

    #: None where the name is computed.
    name: str | None
    args: list[object]
    kwargs: dict[str, object]
    path: Path
    line: int


@dataclass(eq=False)
class Param:
    """A call of `pytest.param`, of which only the marks matter."""

    marks: object


@dataclass(eq=False)
class Function:
    """A `def`, with the scope that holds it and the values of its decorators."""

    node: Definition
    scope: Scope
    decorators: list[object]


@dataclass(eq=False)
class Class:
    """A `class`, with the scope of its body and the values of its decorators and bases."""

    node: ast.ClassDef
    scope: Scope
    decorators: list[object]
    bases: list[object]


def marker_name_of(value: object) -> str | None:
    """Return the name of a marker that is not called yet, such as `req` for `pytest.mark.req`."""
    if isinstance(value, External) and value.name.startswith(MARK_PREFIX):
        return value.name.removeprefix(MARK_PREFIX)
    return None


def first_line(node: Definition | ast.ClassDef) -> int:
    """Return the line where pytest places a test, which is that of its first decorator."""
    if node.decorator_list:
        return node.decorator_list[0].lineno
    return node.lineno
