"""Turn the lines that ran into the functions that hold them, in the process that runs the tests."""

from __future__ import annotations

import ast
import json
from collections import defaultdict
from collections.abc import Generator
from pathlib import Path
from typing import Any, NamedTuple

import pytest

from pytest_codegenie.errors import UnreadableError
from pytest_codegenie.markers.static.bodies import ModuleBodies
from pytest_codegenie.markers.static.modules import parse_file
from pytest_codegenie.markers.static.values import Definition, first_line
from pytest_codegenie.observer.checks.syntax import last_name
from pytest_codegenie.observer.code.recorder import Footprint, FootprintRecorder
from pytest_codegenie.observer.signs import Sign
from pytest_codegenie.run.worker import IMPORTED, PLACES
from pytest_codegenie.trace.code_map import CHILD_PROCESS, HOOKS, UNWATCHED

_SIGNS = {Sign.CHILD_PROCESS: CHILD_PROCESS, Sign.UNWATCHED: UNWATCHED}


class _Lines(NamedTuple):
    """The place of each line of a file that is in a function."""

    places: dict[int, str]
    #: The same for its own import, in which a function's first lines run without the function.
    while_imported: dict[int, str]


class PlaceReporter:
    """The pytest plugin that puts each test's places on its last report, with the imports so far."""

    def __init__(self, recorder: FootprintRecorder, root: Path) -> None:
        self._recorder = recorder
        self._root = root
        self._lines: dict[str, _Lines] = {}

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(
        self, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        """Attach the places, as strings that any plugin can serialise."""
        report = yield
        if call.when == "teardown":
            self._recorder.switch_to(None)
            setattr(report, PLACES, "\n".join(sorted(self._places_of(self._recorder.test, None))))
            imported = self._take_imports()
            if imported:
                setattr(report, IMPORTED, imported)
            self._recorder.switch_to(self._recorder.outside)
        return report

    def _take_imports(self) -> str:
        """Return the places of the imports and hooks that were not sent yet, and the unwatched files."""
        recorder = self._recorder
        footprints = dict(recorder.imports)
        if recorder.outside.lines or recorder.outside.data_files:
            footprints[HOOKS] = recorder.outside
        if not footprints and not recorder.missed_imports:
            return ""
        places = {name: sorted(self._places_of(footprint, name)) for name, footprint in footprints.items()}
        unwatched = [name for name in recorder.imports if not self._was_seen(name, recorder.imports[name])]
        unwatched += recorder.missed_imports
        recorder.imports = {}
        recorder.missed_imports = set()
        recorder.outside = Footprint()
        return json.dumps([places, unwatched])

    def _was_seen(self, name: str, footprint: Footprint) -> bool:
        """Return whether a module's lines were measured. One without functions has none that matter."""
        return bool(footprint.lines.get(name, set()) - {0}) or not self._lines_of(name).places

    def _places_of(self, footprint: Footprint, importing: str | None) -> set[str]:
        places = footprint.data_files | {_SIGNS[sign] for sign in footprint.signs if sign in _SIGNS}
        for name, numbers in footprint.lines.items():
            by_line = self._lines_of(name).places
            if name == importing:
                by_line = self._lines_of(name).while_imported
            elsewhere = f"{name}::"
            places.update([by_line.get(number, elsewhere) for number in numbers])
        return places

    def _lines_of(self, name: str) -> _Lines:
        if name not in self._lines:
            self._lines[name] = _read_lines(self._root, name)
        return self._lines[name]


def _read_lines(root: Path, name: str) -> _Lines:
    lines = _Lines({}, {})
    try:
        tree = parse_file(root / name)
    except UnreadableError:
        return lines
    functions = ModuleBodies(tree).in_order
    one_liners = {function for _, function in functions if _shares_a_line_with_its_header(function)}
    if one_liners:
        # The import runs that line in any case, so only the source can say that it calls none of them.
        named = _names_that_an_import_may_call(tree)
        one_liners = {each for each in one_liners if each.name not in named}
    for names, function in functions:
        place = f"{name}::{'.'.join(names)}"
        end = (function.end_lineno or function.lineno) + 1
        lines.places.update(dict.fromkeys(range(first_line(function), end), place))
        start = function.body[0].lineno + (function in one_liners)
        lines.while_imported.update(dict.fromkeys(range(start, end), place))
    return lines


def _shares_a_line_with_its_header(function: Definition) -> bool:
    header: list[Any] = [*ast.walk(function.args), function.returns]
    ends = [getattr(node, "end_lineno", 0) for node in header]
    return function.body[0].lineno <= max([function.lineno, *ends])


def _names_that_an_import_may_call(tree: ast.Module) -> set[str]:
    """Return the names of the module's functions that its own top-level code may get to, by name alone."""
    definitions: dict[str, list[ast.AST]] = defaultdict(list)
    for names, function in ModuleBodies(tree).in_order:
        definitions[function.name] += function.body
        # Making an object calls methods that no code names.
        if function.name.startswith("__"):
            definitions[names[0]].append(ast.Name(function.name))
    named = set()
    waiting: list[ast.AST] = [tree]
    while waiting:
        node = waiting.pop()
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef) and node.name in definitions:
            waiting += [*node.decorator_list, node.args]
            continue
        waiting += ast.iter_child_nodes(node)
        if last_name(node) not in named:
            named.add(last_name(node))
            waiting += definitions.get(last_name(node), ())
    return named
