"""Find in a module's source the calls by which pytest-bdd makes tests of scenarios."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from typing import NamedTuple

from pytest_codegenie.errors import UnreadableError
from pytest_codegenie.markers.static.modules import parse_source

_FUNCTIONS = ("scenario", "scenarios")


class ScenarioCall(NamedTuple):
    """What one call asks for."""

    #: A feature file or a folder of them, as written. None where the source does not tell.
    path: str | None = None
    #: The name of one scenario, or empty for all.
    name: str = ""


def scenario_calls(source: bytes) -> set[ScenarioCall]:
    """Return what the module's calls of `scenario` and `scenarios` ask for."""
    if b"scenario" not in source:
        return set()
    try:
        nodes = list(ast.walk(parse_source(source)))
    except UnreadableError:
        return {ScenarioCall()}
    imported = _imported_names(nodes)
    calls = {node.func: node for node in nodes if isinstance(node, ast.Call)}
    found: set[ScenarioCall] = set()
    for node in nodes:
        function = _function_named_by(node, imported)
        if function and node in calls:
            found.update(_read_call(calls[node], function))
        elif function:
            # It is handed on, as to `functools.partial`.
            found.add(ScenarioCall())
    return found


def _imported_names(nodes: list[ast.AST]) -> dict[str, str]:
    """Return what each imported name stands for, from any module: a team's own may pass the functions on."""
    names: dict[str, str] = {}
    for node in nodes:
        if not isinstance(node, ast.Import | ast.ImportFrom):
            continue
        for alias in node.names:
            if alias.name == "*":
                names |= {function: function for function in _FUNCTIONS}
            else:
                names[alias.asname or alias.name] = alias.name
    return names


def _function_named_by(node: ast.AST, imported: dict[str, str]) -> str | None:
    name = None
    if isinstance(node, ast.Name):
        name = imported.get(node.id)
    elif isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name) and node.value.id in imported:
        name = node.attr
    if name in _FUNCTIONS:
        return name
    return None


def _read_call(call: ast.Call, function: str) -> Iterator[ScenarioCall]:
    texts = [_text_of(argument) for argument in call.args]
    if not texts or any(keyword.arg not in ("encoding", "scenario_name") for keyword in call.keywords):
        yield ScenarioCall()
    elif function == "scenarios":
        yield from map(ScenarioCall, texts)
    elif len(texts) == 2:
        yield ScenarioCall(texts[0], texts[1] or "")
    elif len(texts) == 1:
        yield ScenarioCall(texts[0])
    else:
        yield ScenarioCall()


def _text_of(node: ast.expr) -> str | None:
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        return node.value
    return None
