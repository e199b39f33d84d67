"""Find the source of a module, package, class, function or path."""

from __future__ import annotations

import ast
import inspect
import os
from dataclasses import dataclass, replace
from importlib.util import decode_source
from pathlib import Path
from types import ModuleType
from typing import Any

from pytest_codegenie.errors import UnreadableError
from pytest_codegenie.markers.static.modules import parse_file
from pytest_codegenie.markers.static.values import first_line


@dataclass(frozen=True)
class TargetSource:
    """A parsed Python file, and the part of it that is to be checked."""

    path: Path
    tree: ast.Module
    lines: list[str]
    #: The lines that the target takes. The rest of the file still says what its names mean.
    span: range

    @property
    def package(self) -> list[str]:
        """The parts of the dotted name of the package that the file is in."""
        names: list[str] = []
        for folder in self.path.absolute().parents:
            if not (folder / "__init__.py").is_file():
                break
            names.insert(0, folder.name)
        return names


def sources_of(target: object) -> list[TargetSource]:
    """Return the source of a target. Raise if there is none, since a search of nothing would always pass."""
    __tracebackhide__ = True
    if isinstance(target, str | os.PathLike):
        files = _python_files(Path(target))
    elif isinstance(target, ModuleType):
        files = _files_of_module(target)
    else:
        sources = []
        for definition in _definitions_behind(target):
            sources += _sources_of_definition(definition)
        return sources
    if not files:
        raise ValueError(f"{target!r} has no Python source to check.")
    return [_read(file) for file in files]


def _python_files(path: Path) -> list[Path]:
    """Return the `.py` files under a folder, or the path itself if it is a file."""
    if path.is_dir():
        return sorted(path.rglob("*.py"))
    if path.is_file():
        return [path]
    return []


def _files_of_module(module: ModuleType) -> list[Path]:
    """Return a module's `.py` file, or all those of a package. A built-in or compiled one has none."""
    locations = getattr(module, "__path__", None) or [getattr(module, "__file__", None)]
    files = []
    for location in locations:
        if location:
            files += _python_files(Path(location))
    return [file for file in files if file.suffix == ".py"]


def _read(path: Path) -> TargetSource:
    """Return the whole of a file as a target."""
    __tracebackhide__ = True
    try:
        tree = parse_file(path)
    except UnreadableError as error:
        raise ValueError(f"{path}:{error.line} cannot be checked: {error}.") from None
    lines = decode_source(path.read_bytes()).split("\n")
    return TargetSource(path, tree, lines, range(1, len(lines) + 1))


def _definitions_behind(target: Any) -> list[Any]:
    """Return the class or functions that a target stands for, through properties and decorators."""
    if isinstance(target, property):
        definitions = []
        for accessor in (target.fget, target.fset, target.fdel):
            if accessor is not None:
                definitions += _definitions_behind(accessor)
        return definitions
    definitions = [inspect.unwrap(target)]
    # The list grows as it is read, since one wrapper may hold another.
    for definition in definitions:
        for function in _functions_in_closure(definition):
            if function not in definitions:
                definitions.append(function)
    return definitions


def _functions_in_closure(wrapper: Any) -> list[Any]:
    """Return the functions that a nested function holds, as a decorator without `functools.wraps` does."""
    if not inspect.isfunction(wrapper) or "<locals>" not in wrapper.__qualname__:
        return []
    held = inspect.getclosurevars(wrapper).nonlocals.values()
    unwrapped = [inspect.unwrap(value) for value in held if callable(value)]
    return [value for value in unwrapped if inspect.isfunction(value)]


def _sources_of_definition(definition: Any) -> list[TargetSource]:
    """Return the lines of a function, or of each class in the file that has this class's name."""
    __tracebackhide__ = True
    try:
        file = inspect.getsourcefile(definition)
        lines, start = inspect.getsourcelines(definition)
    except (TypeError, OSError):
        file = None
    if file is None or not os.path.isfile(file):
        raise ValueError(f"{definition!r} has no Python source to check.")
    source = _read(Path(file))
    # The tree knows where a definition ends. `inspect` also picks just the first class of a name.
    spans = []
    for node in ast.walk(source.tree):
        if not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            continue
        if first_line(node) == start or (inspect.isclass(definition) and node.name == definition.__name__):
            spans.append(range(first_line(node), (node.end_lineno or 0) + 1))
    if not spans:  # A lambda.
        spans.append(range(start, start + len(lines)))
    return [replace(source, span=span) for span in spans]
