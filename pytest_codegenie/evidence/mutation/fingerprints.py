"""What a result rests on, and whether any of that has changed.

A Python file counts function by function. The rest of it counts for every file that imports it.
"""

from __future__ import annotations

import ast
import tomllib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from importlib.util import decode_source
from pathlib import Path

from pytest_codegenie._util.files import decode
from pytest_codegenie._util.hashing import content_hash_bytes
from pytest_codegenie.errors import UnreadableError
from pytest_codegenie.markers.static.bodies import ModuleBodies, canonical
from pytest_codegenie.markers.static.modules import parse_source
from pytest_codegenie.markers.static.values import first_line

# pytest calls these without anyone naming them.
_CALLED_BY_PYTEST = ("pytest_", "setup", "teardown", "setUp", "tearDown")


@dataclass
class Part:
    fingerprint: str
    first: int
    last: int


@dataclass
class FileState:
    fingerprint: str
    #: Of all that is in no function.
    rest: str = ""
    functions: dict[str, Part] = field(default_factory=dict)
    #: The project's files that it imports.
    imports: list[str] = field(default_factory=list)
    #: Its functions that run while modules are imported.
    run_on_import: list[str] = field(default_factory=list)

    def functions_at(self, lines: Iterable[int]) -> list[str]:
        numbers = set(lines)
        return [
            n
            for n, part in self.functions.items()
            if not numbers.isdisjoint(range(part.first, part.last + 1))
        ]


def read_file(path: Path) -> bytes:
    """Git may change line ends on the way to another machine. A missing file reads as one that no one has."""
    try:
        return path.read_bytes().replace(b"\r\n", b"\n") if path.is_file() else b"\0missing"
    except OSError:
        return b"\0missing"


def state_of(name: str, content: bytes, modules: Mapping[str, str] | None = None) -> FileState:
    """`modules` leads from a module's name to its file."""
    fingerprint = content_hash_bytes(content)
    try:
        tree = parse_source(content) if name.endswith(".py") else None
    except UnreadableError:
        tree = None
    if tree is None:
        return FileState(
            fingerprint, _pytest_table(content) if name.endswith("pyproject.toml") else fingerprint
        )
    definitions, lines = ModuleBodies(tree).definitions, decode_source(content).split("\n")
    functions = {}
    for names, node in definitions.items():
        first, last = first_line(node), node.end_lineno or node.lineno
        functions[".".join(names)] = Part(_short("\n".join(lines[first - 1 : last])), first, last)
    # A new method, fixture or hook can change what runs. A plain function cannot, until it is called.
    implicit = sorted(
        names
        for names, node in definitions.items()
        if not names[-1].startswith("test")
        and (names[1:] or node.decorator_list or names[0].startswith(_CALLED_BY_PYTEST))
    )
    rest = _short(canonical(tree, leaving_out=set(definitions.values())) + ascii(implicit))
    return FileState(fingerprint, rest, functions, _imports(name, tree, modules) if modules else [])


class Changes:
    def __init__(self, then: Mapping[str, FileState], read: Callable[[str], bytes]) -> None:
        self._then = then
        self.now: dict[str, FileState] = {}
        for name, state in then.items():
            if content_hash_bytes(content := read(name)) != state.fingerprint:
                self.now[name] = state_of(name, content)
        #: From each file to the changed one that it is, or imports.
        self._tainted = {
            name: name
            for name, state in self.now.items()
            if state.rest != then[name].rest or any(self._differs(name, f) for f in then[name].run_on_import)
        }
        while newly := {
            name: self._tainted[imported]
            for name, state in then.items()
            if name not in self._tainted
            for imported in self._tainted.keys() & state.imports
        }:
            self._tainted |= newly

    def first_in(self, ran: Mapping[str, list[str]]) -> str:
        """What has changed of these files and their functions. Empty if nothing has."""
        for name, functions in ran.items():
            if name in self._tainted or name not in self._then:
                return f"{self._tainted.get(name, name)} has changed"
            for function in functions if name in self.now else ():
                if self._differs(name, function):
                    return f"{function} in {name} has changed"
        return ""

    def shift(self, name: str, function: str) -> int:
        """How many lines down an unchanged function has moved."""
        if name in self.now and not self._differs(name, function):
            return self.now[name].functions[function].first - self._then[name].functions[function].first
        return 0

    def _differs(self, name: str, function: str) -> bool:
        then, now = self._then[name].functions.get(function), self.now[name].functions.get(function)
        return then is None or now is None or then.fingerprint != now.fingerprint


def _pytest_table(content: bytes) -> str:
    """A new version number or dependency must not outdate every result."""
    try:
        return _short(ascii(tomllib.loads(decode(content))["tool"]["pytest"]))
    except (UnreadableError, ValueError, KeyError, TypeError):
        return content_hash_bytes(content)


def _short(text: str) -> str:
    return content_hash_bytes(text.encode(errors="backslashreplace"))[:23]


def _imports(name: str, tree: ast.Module, modules: Mapping[str, str]) -> list[str]:
    own = next((module for module, file in modules.items() if file == name), "").split(".")
    package = own if name.endswith("__init__.py") else own[:-1]
    wanted: set[str] = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            wanted.update(alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            above = package[: max(len(package) - node.level + 1, 0)] if node.level else []
            base = ".".join(filter(None, [*above, node.module]))
            wanted.update([base, *(f"{base}.{alias.name}" for alias in node.names)])
    return sorted({modules[module] for module in wanted & modules.keys()} - {name})
