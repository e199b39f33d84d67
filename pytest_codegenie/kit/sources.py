"""The source of a module, package, class, function or path."""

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
class SourceFile:
    path: Path
    tree: ast.Module
    lines: list[str]
    #: The lines that the target takes. The rest of the file still says what its names mean.
    span: range

    @property
    def package(self) -> list[str]:
        names = []
        for folder in self.path.absolute().parents:
            if not (folder / "__init__.py").is_file():
                break
            names.append(folder.name)
        return names[::-1]


def sources_of(target: object) -> list[SourceFile]:
    """Raises where there is no source, since a search of nothing would always pass."""
    __tracebackhide__ = True
    if isinstance(target, str | os.PathLike):
        files = _python_files(Path(target))
    elif isinstance(target, ModuleType):
        places = getattr(target, "__path__", None) or [getattr(target, "__file__", None) or ""]
        files = [file for place in places if place for file in _python_files(Path(place))]
        files = [file for file in files if file.suffix == ".py"]
    else:
        return [source for part in _parts(target) for source in _definitions(part)]
    if not files:
        raise ValueError(f"{target!r} has no Python source to check.")
    return [_read(file) for file in files]


def _python_files(path: Path) -> list[Path]:
    return sorted(path.rglob("*.py")) if path.is_dir() else [path] if path.is_file() else []


def _read(path: Path) -> SourceFile:
    __tracebackhide__ = True
    try:
        tree = parse_file(path)
    except UnreadableError as error:
        raise ValueError(f"{path}:{error.line} cannot be checked: {error}.") from None
    lines = decode_source(path.read_bytes()).split("\n")
    return SourceFile(path, tree, lines, range(1, len(lines) + 1))


def _parts(target: Any) -> list[Any]:
    """A property's accessors, and the function inside a decorator that does not say what it wraps."""
    if isinstance(target, property):
        return [
            part
            for accessor in (target.fget, target.fset, target.fdel)
            if accessor
            for part in _parts(accessor)
        ]
    parts = [inspect.unwrap(target)]
    for part in parts:
        if inspect.isfunction(part) and "<locals>" in part.__qualname__:
            held = map(inspect.unwrap, filter(callable, inspect.getclosurevars(part).nonlocals.values()))
            parts += [function for function in held if inspect.isfunction(function) and function not in parts]
    return parts


def _definitions(code: Any) -> list[SourceFile]:
    __tracebackhide__ = True
    try:
        file = inspect.getsourcefile(code)
        lines, start = inspect.getsourcelines(code)
    except (TypeError, OSError):
        file = None
    if file is None or not os.path.isfile(file):
        raise ValueError(f"{code!r} has no Python source to check.")
    source = _read(Path(file))
    # The tree knows where a definition ends. `inspect` also picks just the first class of a name.
    nodes = [
        node
        for node in ast.walk(source.tree)
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef)
        and (first_line(node) == start or (inspect.isclass(code) and node.name == code.__name__))
    ]
    spans = [range(first_line(node), (node.end_lineno or 0) + 1) for node in nodes]
    return [replace(source, span=span) for span in spans or [range(start, start + len(lines))]]
