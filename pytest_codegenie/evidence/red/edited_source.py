"""The functions of some changed Python files, at a commit and today."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Mapping

from pytest_codegenie._util.nodeids import without_parameters
from pytest_codegenie.errors import UnreadableError
from pytest_codegenie.evidence.red.changed_files import ChangedFiles
from pytest_codegenie.markers.static.bodies import ModuleBodies, canonical
from pytest_codegenie.markers.static.modules import parse_source
from pytest_codegenie.markers.static.values import Definition, first_line
from pytest_codegenie.trace.model import TracedTest

#: The functions of one file, each under the names of its classes and its own.
_Definitions = Mapping[tuple[str, ...], Definition]


class EditedSource:
    """Tells new and edited functions from those that were only moved or renamed among these files."""

    def __init__(self, files: ChangedFiles, names: Iterable[str]) -> None:
        modules = [name for name in names if name.endswith(".py")]
        self._at_base = {name: _definitions_in(files.at_base(name)) for name in modules}
        self._today = {name: _definitions_in(files.today(name)) for name in modules}
        #: The code of the functions that are gone, and so may have been moved or renamed.
        self._removed_code: set[str] = set()
        for name in modules:
            for key, node in self._at_base[name].items():
                if key not in self._today[name]:
                    self._removed_code.add(_code_of(node))

    def key_of(self, test: TracedTest) -> tuple[str, ...] | None:
        """Return the key of a test's function in today's file, found by its name or else by its line."""
        definitions = self._today.get(test.source.path, {})
        names = tuple(without_parameters(test.nodeid).split("::")[1:])
        if names in definitions:
            return names
        for key, node in definitions.items():
            if first_line(node) == test.source.line:
                return key
        return None

    def existed(self, path: str, key: tuple[str, ...]) -> bool:
        """Return whether the file had a function of this name at the commit."""
        return key in self._at_base[path]

    def has_new_code(self, path: str, key: tuple[str, ...]) -> bool:
        """Return whether a function was edited or added, and not only moved or renamed."""
        function = self._today[path][key]
        if self.existed(path, key):
            return _code_of(function) != _code_of(self._at_base[path][key])
        return not self.was_moved(function)

    def was_moved(self, function: Definition) -> bool:
        """Return whether a function has the code of one that is gone."""
        return _code_of(function) in self._removed_code


def parse_if_valid(source: bytes | None) -> ast.Module | None:
    """Return a file's syntax tree, or None if the file is missing or is not Python."""
    if source is None:
        return None
    try:
        return parse_source(source)
    except UnreadableError:
        return None


def _definitions_in(source: bytes | None) -> _Definitions:
    tree = parse_if_valid(source)
    if tree is None:
        return {}
    return ModuleBodies(tree).definitions


def _code_of(node: Definition) -> str:
    """Return a function's code without its name, docstring and markers, in a form that can be compared."""
    statements = node.body
    if ast.get_docstring(node) is not None:
        statements = node.body[1:]
    # `parametrize` is left out too: parameters are compared one by one, as pytest collects them.
    decorators = [decorator for decorator in node.decorator_list if not _is_marker(decorator)]
    return canonical([node.args, *decorators, *statements])


def _is_marker(decorator: ast.expr) -> bool:
    if isinstance(decorator, ast.Call):
        decorator = decorator.func
    name = ast.unparse(decorator)
    return name == "req" or "mark." in name
