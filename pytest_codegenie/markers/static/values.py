"""What a name in source can stand for, as far as reading without running can tell.

Constants, lists and dicts stand for themselves.
"""

from __future__ import annotations

import ast
from dataclasses import dataclass, field
from pathlib import Path

Definition = ast.FunctionDef | ast.AsyncFunctionDef


@dataclass(eq=False)
class Scope:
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
    level: int = 0
    attribute: str | None = None


@dataclass(eq=False)
class Module:
    path: Path
    scope: Scope
    #: Why its source cannot be read.
    problem: str | None = None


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
    #: None where the name is computed.
    name: str | None
    args: list[object]
    kwargs: dict[str, object]
    path: Path
    line: int


@dataclass(eq=False)
class Param:
    marks: object


@dataclass(eq=False)
class Function:
    node: Definition
    scope: Scope
    decorators: list[object]


@dataclass(eq=False)
class Class:
    node: ast.ClassDef
    scope: Scope
    decorators: list[object]
    bases: list[object]


def first_line(node: Definition | ast.ClassDef) -> int:
    """Where pytest places a test: at its first decorator."""
    return node.decorator_list[0].lineno if node.decorator_list else node.lineno
