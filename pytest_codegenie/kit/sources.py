"""The source of a module, package, class, function or path."""

from __future__ import annotations

import ast
import inspect
import os
from dataclasses import dataclass
from importlib.util import decode_source
from pathlib import Path
from types import ModuleType

from pytest_codegenie.errors import UnreadableError
from pytest_codegenie.markers.modules import parse_file
from pytest_codegenie.markers.values import first_line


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
        return [_definition(target)]
    if not files:
        raise ValueError(f"{target!r} has no Python source to check.")
    return [_read(file) for file in files]


def _python_files(path: Path) -> list[Path]:
    return sorted(path.rglob("*.py")) if path.is_dir() else [path] if path.is_file() else []


def _read(path: Path, span: range | None = None) -> SourceFile:
    __tracebackhide__ = True
    try:
        tree = parse_file(path)
    except UnreadableError as error:
        raise ValueError(f"{path}:{error.line} cannot be checked: {error}.") from None
    lines = decode_source(path.read_bytes()).split("\n")
    return SourceFile(path, tree, lines, span or range(1, len(lines) + 1))


def _definition(target: object) -> SourceFile:
    __tracebackhide__ = True
    try:
        code = inspect.unwrap(target.fget if isinstance(target, property) else target)  # type: ignore[arg-type]
        file = inspect.getsourcefile(code)
        lines, start = inspect.getsourcelines(code)
    except (TypeError, OSError):
        file = None
    if file is None or not os.path.isfile(file):
        raise ValueError(f"{target!r} has no Python source to check.")
    source = _read(Path(file))
    # The tree knows where a definition ends better than `inspect` does.
    definitions = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
    ends = [
        n.end_lineno or 0
        for n in ast.walk(source.tree)
        if isinstance(n, definitions) and first_line(n) == start
    ]
    return SourceFile(
        source.path, source.tree, source.lines, range(start, max([start + len(lines) - 1, *ends]) + 1)
    )
