"""Fingerprint the files that a result rests on.

A Python file counts function by function. The rest of it counts for every file that imports it.
"""

from __future__ import annotations

import ast
import tomllib
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from importlib.util import decode_source
from pathlib import Path

from pytest_codegenie._util.files import decode_unicode
from pytest_codegenie._util.hashing import content_hash_bytes
from pytest_codegenie.errors import UnreadableError
from pytest_codegenie.markers.static.bodies import ModuleBodies, canonical
from pytest_codegenie.markers.static.modules import parse_source
from pytest_codegenie.markers.static.values import Definition, first_line
from pytest_codegenie.observer.checks.syntax import does_nothing

#: Stands for the content of a file that is missing or cannot be read.
MISSING = b"\0missing"
# pytest calls functions with these prefixes without anyone naming them.
_CALLED_BY_PYTEST = ("pytest_", "setup", "teardown", "setUp", "tearDown")
_SHORT_HASH_LENGTH = 23


@dataclass
class FunctionState:
    """The fingerprint of one function, and its first and last line."""

    fingerprint: str
    first: int
    last: int
    #: It does nothing, as the function of a click group often does.
    is_stub: bool = False


@dataclass
class FileState:
    """The fingerprints of one file, as a whole and by its parts."""

    fingerprint: str
    #: The fingerprint of all that is outside its functions.
    rest: str = ""
    functions: dict[str, FunctionState] = field(default_factory=dict)
    #: The project's files that it imports.
    imports: list[str] = field(default_factory=list)
    #: Its functions that run while modules are imported.
    run_on_import: list[str] = field(default_factory=list)

    def functions_at(self, lines: Iterable[int]) -> list[str]:
        """Return the names of the functions that hold any of these lines."""
        numbers = set(lines)
        names = []
        for name, function in self.functions.items():
            if not numbers.isdisjoint(range(function.first, function.last + 1)):
                names.append(name)
        return names


def read_file(path: Path) -> bytes:
    """Return a file's content for fingerprinting, or `MISSING`."""
    try:
        if path.is_file():
            return with_unix_line_ends(path.read_bytes())
    except OSError:
        pass
    return MISSING


def with_unix_line_ends(content: bytes) -> bytes:
    """Return the content with CRLF as LF, since git may change line ends on the way to another machine."""
    return content.replace(b"\r\n", b"\n")


def state_of(name: str, content: bytes, modules: Mapping[str, str] | None = None) -> FileState:
    """Return a file's fingerprints. With `modules`, from each module's name to its file, also its imports."""
    fingerprint = content_hash_bytes(content)
    if name.endswith("pyproject.toml"):
        return FileState(fingerprint, _fingerprint_pytest_table(content))
    if not name.endswith(".py"):
        return FileState(fingerprint, fingerprint)
    try:
        tree = parse_source(content)
    except UnreadableError:
        return FileState(fingerprint, fingerprint)

    bodies = ModuleBodies(tree)
    state = FileState(fingerprint, _fingerprint_rest(tree, bodies.definitions))
    lines = decode_source(content).split("\n")
    for function, node in _by_unique_name(bodies).items():
        first = first_line(node)
        last = node.end_lineno or node.lineno
        source = "\n".join(lines[first - 1 : last])
        state.functions[function] = FunctionState(
            _short_hash(source), first, last, all(map(does_nothing, node.body))
        )
    if modules:
        state.imports = _imported_files(name, tree, modules)
    return state


def module_of(name: str, modules: Mapping[str, str]) -> str:
    """Return the name that a file was imported under. It is empty if the file was not imported."""
    for module, file in modules.items():
        if file == name:
            return module
    return ""


def real_name(function: str) -> str:
    """Return the name of a function of a `FileState` as the source has it, with its classes."""
    return function.partition("#")[0]


def _by_unique_name(bodies: ModuleBodies) -> dict[str, Definition]:
    """Return each function by its name. All but the last of one name get a number, as in `Cart.total#1`."""
    functions = {}
    seen: Counter[str] = Counter()
    for names, node in bodies.in_order:
        name = ".".join(names)
        if node is not bodies.definitions[names]:
            seen[name] += 1
            name += f"#{seen[name]}"
        functions[name] = node
    return functions


def _fingerprint_rest(tree: ast.Module, definitions: Mapping[tuple[str, ...], Definition]) -> str:
    """Return the fingerprint of a module without its functions.

    A function whose name a later one takes stays in: a stored result need not list it among those it ran.
    """
    # A new method, fixture or hook can change what runs. A plain function cannot, until it is called.
    run_implicitly = []
    for names, node in definitions.items():
        if names[-1].startswith("test"):
            continue
        is_method = len(names) > 1
        if is_method or node.decorator_list or names[0].startswith(_CALLED_BY_PYTEST):
            run_implicitly.append(names)
    outside_functions = canonical(tree, leaving_out=set(definitions.values()))
    return _short_hash(outside_functions + ascii(sorted(run_implicitly)))


def _fingerprint_pytest_table(content: bytes) -> str:
    """Fingerprint only pytest's settings, so that a new version or dependency outdates no result."""
    try:
        return _short_hash(ascii(tomllib.loads(decode_unicode(content))["tool"]["pytest"]))
    except (UnreadableError, ValueError, KeyError, TypeError):
        return content_hash_bytes(content)


def _short_hash(text: str) -> str:
    return content_hash_bytes(text.encode(errors="backslashreplace"))[:_SHORT_HASH_LENGTH]


def _imported_files(name: str, tree: ast.Module, modules: Mapping[str, str]) -> list[str]:
    """Return the project's other files that this one imports."""
    package = module_of(name, modules).split(".")
    if not name.endswith("__init__.py"):
        package.pop()
    imported: set[str] = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            imported.update(alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = _absolute_module(node, package)
            imported.add(base)
            imported.update(f"{base}.{alias.name}" for alias in node.names)
    return sorted({modules[module] for module in imported & modules.keys()} - {name})


def _absolute_module(node: ast.ImportFrom, package: list[str]) -> str:
    """Return the full name of the module that a `from` statement in this package imports from."""
    parts: list[str | None] = []
    if node.level:
        parts.extend(package[: max(len(package) - node.level + 1, 0)])
    parts.append(node.module)
    return ".".join(part for part in parts if part)
