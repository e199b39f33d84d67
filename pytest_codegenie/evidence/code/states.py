"""Fingerprint a file by its parts, so that a comment or another layout changes none of them."""

from __future__ import annotations

import ast
import builtins
import posixpath
import re
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path

from pytest_codegenie._util.hashing import content_hash_bytes
from pytest_codegenie.errors import UnreadableError
from pytest_codegenie.evidence.checkout.files import code_files, settings_files
from pytest_codegenie.evidence.mutation.fingerprints import MISSING, read_file
from pytest_codegenie.markers.static.bodies import ModuleBodies, canonical
from pytest_codegenie.markers.static.modules import parse_source
from pytest_codegenie.markers.static.values import Definition
from pytest_codegenie.observer.checks.syntax import does_nothing, last_name
from pytest_codegenie.observer.layout import Layout
from pytest_codegenie.storage.locations import ATTESTATIONS, LOCK_FILE
from pytest_codegenie.trace.code_map import FileCode, FunctionCode

#: Among a file's imports: it imports a module whose name it works out, or it reads the source of one.
ANY_MODULE = "*"
READS_SOURCE = "?"

_DEPENDENCY_FILES = ("requirements*.txt", "requirements/*.txt", "uv.lock", "poetry.lock", "Pipfile.lock")
_IMPORTS_BY_NAME = ("import_module", "__import__", "importorskip", "run_module")
_DOTTED_NAME = re.compile(r"[A-Za-z_]\w*(?:[.:][A-Za-z_]\w*)+")
# Python or pytest calls a function of such a name, though no code names it.
_CALLED_UNNAMED = ("__", "pytest_", "setup", "teardown", "setUp", "tearDown")
_HASH_DIGITS = 16


def read_code(root: Path) -> dict[str, bytes]:
    """Return the content of the project's Python files, and of those with its settings and dependencies."""
    names = [name for name in code_files(root) if name.endswith(".py")]
    contents = {name: read_file(root / name) for name in [*names, *shared_inputs(root)]}
    return {name: content for name, content in contents.items() if content != MISSING}


def shared_inputs(root: Path) -> list[str]:
    """Return the files that every test rests on: settings, and lists of dependencies."""
    names = [name for name in settings_files(root) if not name.startswith((LOCK_FILE, ATTESTATIONS))]
    for pattern in _DEPENDENCY_FILES:
        names += [path.relative_to(root).as_posix() for path in root.glob(pattern)]
    return names


def states_of(
    contents: Mapping[str, bytes], layout: Layout, known: Mapping[str, FileCode]
) -> dict[str, FileCode]:
    """Return the state of each file. One that `known` has with the same content is not parsed again."""
    states = {}
    for name, content in contents.items():
        fingerprint = _hash(content)
        is_production = name.endswith(".py") and layout.is_production(name)
        state = known.get(name)
        if state is None or (state.fingerprint, state.is_production) != (fingerprint, is_production):
            state = FileCode(fingerprint, fingerprint, is_production=is_production)
            if name.endswith(".py"):
                _add_parts(state, name, content)
        states[name] = state
    return states


def current_environment() -> str:
    """Return a fingerprint of what decides most skips: the platform, Python and the packages' names."""
    packages = {path.name.partition("-")[0] for entry in sys.path for path in Path(entry).glob("*.dist-info")}
    return _hash(ascii((sys.platform, sys.version_info[:2], sorted(packages))).encode())


def _add_parts(state: FileCode, path: str, content: bytes) -> None:
    try:
        tree = parse_source(content)
    except UnreadableError:
        state.imports = [ANY_MODULE]
        return
    nodes = list(ast.walk(tree))
    state.imports = sorted(set(_imports(nodes, path)))
    for node in nodes:
        _unwrap_docstring(node)
    functions = ModuleBodies(tree).in_order
    named = {last_name(node) for node in nodes}
    left_out = _plain_functions(tree, nodes)
    for names, function in functions:
        _add_function(state, ".".join(names), function)
        is_fixture = any("fixture" in last_name(decorator) for decorator in function.decorator_list)
        is_named_as_test = function.name.startswith("test") and not state.is_production
        if is_named_as_test and not is_fixture and function.name not in named:
            state.functions[".".join(names)].is_test = True
            left_out.add(function)
    state.top = _hash(canonical(tree, left_out).encode())


def _add_function(state: FileCode, name: str, function: Definition) -> None:
    """Add a function's fingerprints, and take its body out of the tree."""
    start = int(ast.get_docstring(function, clean=False) is not None)
    body = function.body[start:]
    del function.body[start:]
    # A setter has its getter's name.
    earlier = state.functions.get(name, FunctionCode(function.lineno, "", "", is_stub=True))
    state.functions[name] = FunctionCode(
        earlier.line,
        header=_hash((earlier.header + canonical(function) + "yields" * _yields(body)).encode()),
        body=_hash((earlier.body + canonical(body)).encode()),
        is_stub=earlier.is_stub and all(map(does_nothing, body)),
    )


def _yields(body: list[ast.stmt]) -> bool:
    """Return whether this may be a generator, which a test can call without running a line of it."""
    return any(isinstance(node, ast.Yield | ast.YieldFrom) for each in body for node in ast.walk(each))


def _plain_functions(tree: ast.Module, nodes: list[ast.AST]) -> set[ast.stmt]:
    """Return the module's functions whose being there changes nothing for code that does not name them."""
    taken = set(vars(builtins))
    for node in nodes:
        if isinstance(node, ast.alias):
            taken.add(node.asname or node.name)
        elif isinstance(node, ast.Name) and node.id == "globals":
            return set()
    for statement in tree.body:
        taken.update(last_name(target) for target in getattr(statement, "targets", ()))
        if isinstance(statement, ast.ClassDef):
            taken.add(statement.name)
    plain: set[ast.stmt] = set()
    for statement in tree.body:
        if isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef) and "*" not in taken:
            name = statement.name
            if not (statement.decorator_list or name in taken or name.startswith(_CALLED_UNNAMED)):
                plain.add(statement)
    return plain


def _imports(nodes: list[ast.AST], path: str) -> Iterator[str]:
    for node in nodes:
        if isinstance(node, ast.Import):
            yield from (alias.name.replace(".", "/") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = (node.module or "").replace(".", "/")
            if node.level:
                module = posixpath.normpath(posixpath.join("/", path, "../" * node.level, module))
            yield from (posixpath.join(module, alias.name) for alias in node.names)
        elif isinstance(node, ast.Constant):
            # As in `patch("shop.prices.RATE")`, or a list of plugins.
            if isinstance(node.value, str) and _DOTTED_NAME.fullmatch(node.value):
                yield re.sub("[.:]", "/", node.value)
        elif isinstance(node, ast.Call):
            if last_name(node) in _IMPORTS_BY_NAME:
                name = getattr(node.args[0], "value", None) if node.args else None
                yield name if isinstance(name, str) and not name.startswith(".") else ANY_MODULE
            elif last_name(node).startswith(("getsource", "assert_source_")):
                yield READS_SOURCE


def _unwrap_docstring(node: ast.AST) -> None:
    """Make a docstring's white space plain, since formatters change it."""
    if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef) and node.body:
        match node.body[0]:
            # In a doctest, white space is part of the code.
            case ast.Expr(ast.Constant(str(text)) as docstring) if ">>>" not in text:
                docstring.value = " ".join(text.split())


def _hash(content: bytes) -> str:
    return content_hash_bytes(content)[-_HASH_DIGITS:]
