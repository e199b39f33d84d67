"""Find the tests that are new or changed since a commit.

A marker, a docstring, a new name or a move alone does not change a test.
"""

from __future__ import annotations

import ast
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from pytest_codegenie._util.nodeids import without_parameters
from pytest_codegenie.errors import UnreadableError
from pytest_codegenie.evidence.mutation.fingerprints import read_file
from pytest_codegenie.evidence.red.changed_files import ChangedFiles
from pytest_codegenie.markers.static.bodies import ModuleBodies, canonical
from pytest_codegenie.markers.static.modules import parse_source
from pytest_codegenie.markers.static.values import Definition, first_line
from pytest_codegenie.trace.model import TracedTest
from pytest_codegenie.workspace.observing import Observer
from pytest_codegenie.workspace.run_log import RunLog

#: The functions of one file, each under the names of its classes and its own.
_Definitions = Mapping[tuple[str, ...], Definition]


@dataclass
class NewTests:
    """The tests that may be red without the change."""

    changed: list[TracedTest] = field(default_factory=list)
    #: Unchanged themselves, in a file that changed: a constant or helper beside them may have made them red.
    beside: list[TracedTest] = field(default_factory=list)


def find_new_tests(tests: Sequence[TracedTest], files: ChangedFiles, observer: Observer) -> NewTests:
    """Return those of the tests that are new or changed, and those that stand beside a change."""
    found = NewTests()
    if not files.test_side:
        return found
    source = _EditedSource(files, observer)
    # Only pytest can tell whether these existed at the commit, and with which parameters.
    unsure = []
    for test in tests:
        file = test.nodeid.partition("::")[0]
        is_parametrized = "[" in test.nodeid
        if file not in files.test_side and test.source.path not in files.test_side:
            if is_parametrized:
                unsure.append(test)
            continue
        key = source.key_of(test)
        if key is None:
            # It is inherited from an unchanged file, made by a factory, or not written in Python.
            if files.is_new(file):
                found.changed.append(test)
            else:
                unsure.append(test)
                found.beside.append(test)
        elif source.has_new_code(test.source.path, key):
            found.changed.append(test)
        else:
            found.beside.append(test)
            if is_parametrized and source.existed(test.source.path, key):
                unsure.append(test)

    if unsure:
        old = _unchanged_by_collection([test.nodeid for test in unsure], files, observer)
        found.changed += [test for test in unsure if test.nodeid not in old]
    changed = {test.nodeid for test in found.changed}
    found.beside = [test for test in found.beside if test.nodeid not in changed]
    return found


class _EditedSource:
    """The functions in the edited Python files of the tests, at the commit and today."""

    def __init__(self, files: ChangedFiles, observer: Observer) -> None:
        names = [name for name in files.test_side if name.endswith(".py")]
        self._at_base = {name: _definitions_in(files.at_base(name) or b"") for name in names}
        self._today = {name: _definitions_in(read_file(observer.root / name)) for name in names}
        #: The code of the functions that are gone, and so may have been moved or renamed.
        self._removed_code: set[str] = set()
        for name in names:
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
        code = _code_of(self._today[path][key])
        if self.existed(path, key):
            return code != _code_of(self._at_base[path][key])
        return code not in self._removed_code


def _unchanged_by_collection(tests: list[str], files: ChangedFiles, observer: Observer) -> set[str]:
    """Return those of the tests that the commit has too, with the same parameters, or may have."""
    files.revert([*files.production, *files.test_side])
    at_base = _collect(tests, observer)
    files.restore()
    if at_base.collected is None:
        return set(tests)
    old = at_base.parameters
    new = _collect(tests, observer).parameters
    edited = [test for test in old if test in new and new[test] != old[test]]
    if edited:
        # A parameter such as the time differs on every run, and that is not an edit.
        again = _collect(edited, observer).parameters
        edited = [test for test in edited if again.get(test) == new[test]]
    unknown = {test for test in tests if at_base.why_uncollected(test)}
    return (set(at_base.collected) - set(edited)) | unknown


def _collect(tests: list[str], observer: Observer) -> RunLog:
    """Collect these tests with a fixed hash seed, so that a set among their parameters keeps its order."""
    seeded = replace(observer, env={**observer.env, "PYTHONHASHSEED": "0"})
    return seeded.observe(tests, "--collect-only").logs[0]


def _definitions_in(source: bytes) -> _Definitions:
    try:
        return ModuleBodies(parse_source(source)).definitions
    except UnreadableError:
        return {}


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
