"""The tests that are new or changed since a commit."""

from __future__ import annotations

import ast
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from pytest_codegenie.errors import UnreadableError
from pytest_codegenie.evidence.mutation.fingerprints import read_file
from pytest_codegenie.evidence.red.sides import Sides
from pytest_codegenie.markers.static.bodies import ModuleBodies, canonical
from pytest_codegenie.markers.static.modules import parse_source
from pytest_codegenie.markers.static.values import Definition, first_line
from pytest_codegenie.trace.linking import without_parameters
from pytest_codegenie.trace.model import TracedTest


@dataclass
class NewTests:
    changed: list[TracedTest] = field(default_factory=list)
    #: Unchanged themselves, in a file that changed: a constant or helper beside them may have made them red.
    beside: list[TracedTest] = field(default_factory=list)


def new_tests(
    tests: Sequence[TracedTest],
    sides: Sides,
    root: Path,
    collect_at_base: Callable[[list[str]], set[str] | None],
) -> NewTests:
    """A marker, a docstring, a new name or a move alone does not change a test."""
    edited = [name for name in sides.test_side if name.endswith(".py")]
    then = {name: _definitions(sides.at_base(name) or b"") for name in edited}
    now = {name: _definitions(read_file(root / name)) for name in edited}
    moved = [_code(node) for name in edited for key, node in then[name].items() if key not in now[name]]
    found, parametrized = NewTests(), []
    for test in tests:
        file, path = test.nodeid.partition("::")[0], test.source.path
        if file not in sides.test_side and path not in sides.test_side:
            parametrized += [test] if "[" in test.nodeid and sides.test_side else []
            continue
        key = _key_of(test, now.get(path, {}))
        if key is None:
            # Inherited from an unchanged file, made by a factory, or no Python: only pytest can tell.
            (found.changed if sides.is_new(file) else parametrized).append(test)
            found.beside.append(test)
        elif key not in then[path]:
            (found.beside if _code(now[path][key]) in moved else found.changed).append(test)
        elif _code(now[path][key]) != _code(then[path][key]):
            found.changed.append(test)
        else:
            found.beside.append(test)
            parametrized += [test] if "[" in test.nodeid else []
    if parametrized and (known := collect_at_base([test.nodeid for test in parametrized])) is not None:
        found.changed += [test for test in parametrized if test.nodeid not in known]
    changed = {test.nodeid for test in found.changed}
    found.beside = [test for test in found.beside if test.nodeid not in changed]
    return found


def _definitions(source: bytes) -> dict[tuple[str, ...], Definition]:
    try:
        return ModuleBodies(parse_source(source)).definitions
    except UnreadableError:
        return {}


def _key_of(test: TracedTest, definitions: dict[tuple[str, ...], Definition]) -> tuple[str, ...] | None:
    names = tuple(without_parameters(test.nodeid).split("::")[1:])
    at_its_line = (key for key, node in definitions.items() if first_line(node) == test.source.line)
    return names if names in definitions else next(at_its_line, None)


def _code(node: Definition) -> str:
    statements = node.body[1:] if ast.get_docstring(node) is not None else node.body
    # Parameters are compared one by one, as pytest collects them.
    decorators = [decorator for decorator in node.decorator_list if not _is_marker(decorator)]
    return canonical([node.args, *decorators, *statements])


def _is_marker(decorator: ast.expr) -> bool:
    name = ast.unparse(decorator.func if isinstance(decorator, ast.Call) else decorator)
    return name == "req" or "mark." in name
