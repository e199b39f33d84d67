"""Find the functions that keep a result for later: caches, lazy attributes and changed globals.

The code behind one runs for the first test only, and the map does not show the later tests that rest on it.
"""

from __future__ import annotations

import ast
import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property

from pytest_codegenie.errors import UnreadableError
from pytest_codegenie.markers.static.bodies import ModuleBodies
from pytest_codegenie.markers.static.modules import parse_source
from pytest_codegenie.markers.static.values import Definition
from pytest_codegenie.observer.checks.syntax import dotted, last_name

_CACHING = re.compile(r"(?i)cache|memo|lazy|once|singleton|reify")
_CACHING_CALL = re.compile(rf"(?:{_CACHING.pattern.removeprefix('(?i)')})\w*\(".encode(), re.IGNORECASE)
_CHANGES_A_CONTAINER = ("setdefault", "append", "add", "update", "extend", "insert", "put", "set")


@dataclass
class Usage:
    """The names in one function, or in the rest of a module."""

    names: set[str] = field(default_factory=set)
    #: The names under which it keeps something that outlives the call.
    kept: set[str] = field(default_factory=set)
    #: It calls a function that it was given.
    calls_back: bool = False


class KeptValues:
    """Reads the files that `read` gives, each when it is first needed."""

    def __init__(self, read: Callable[[str], bytes], modules: Iterable[str]) -> None:
        self._read = read
        self._modules = modules
        self._usages: dict[str, dict[str, Usage]] = {}

    @cached_property
    def _cached_by_a_call(self) -> set[str]:
        """The names of the functions that any module caches as in `rate = functools.cache(look_up)`."""
        names: set[str] = set()
        for path in self._modules:
            content = self._read(path)
            if not _CACHING_CALL.search(content):
                continue
            with suppress(UnreadableError):
                for node in ast.walk(parse_source(content)):
                    if isinstance(node, ast.Call) and _CACHING.search(ast.unparse(node.func)):
                        names.update(last_name(argument) for argument in node.args)
        return names - {""}

    def usage(self, place: str) -> Usage:
        """Return the names in the function `PATH::NAME`, or with `PATH::` those outside functions."""
        path, _, function = place.partition("::")
        return self.usages_in(path).get(function) or Usage()

    def usages_in(self, path: str) -> dict[str, Usage]:
        """Return the usage of each function of a file, and under an empty name that of the rest."""
        if path not in self._usages:
            usages = self._usages[path] = _read_usages(self._read(path))
            for name in usages.keys() & self._cached_by_a_call:
                usages[name].kept.add(name)
        return self._usages[path]

    def keepers_of(self, place: str, ran: Iterable[str]) -> list[str]:
        """Return those of the functions that ran together which may keep what `place` gave them."""
        functions = [each for each in ran if each.partition("::")[2]]
        keepers = [each for each in functions if self.usage(each).kept]
        if not keepers:
            return []
        # Going by names alone, these may have called it, directly or not.
        callers = {place}
        waiting = [place]
        while waiting:
            names = _names_that_call(waiting.pop())
            for function in functions:
                usage = self.usage(function)
                if function not in callers and (not names or not usage.names.isdisjoint(names)):
                    callers.add(function)
                    waiting.append(function)
        return sorted(each for each in keepers if each in callers or self.usage(each).calls_back)


def _names_that_call(place: str) -> set[str]:
    """Return the names by which code gets to a function. An operator's method has none."""
    *classes, name = place.partition("::")[2].split(".")
    if name in ("__init__", "__new__", "__post_init__"):
        return {name, "cls", *classes}
    if name.startswith("__") and name.endswith("__"):
        return set()
    return {name}


def _read_usages(content: bytes) -> dict[str, Usage]:
    try:
        tree = parse_source(content)
    except UnreadableError:
        return {}
    usages: dict[str, Usage] = defaultdict(Usage)
    for names, function in ModuleBodies(tree).in_order:
        usage = usages[".".join(names)]
        usage.names |= _names_in(function)
        _add_what_is_kept(usage, function)
        function.body = []
    usages[""].names = _names_in(tree)
    return usages


def _names_in(node: ast.AST) -> set[str]:
    names = set()
    for inner in ast.walk(node):
        names.add(last_name(inner))
        if isinstance(inner, ast.alias) and inner.asname:
            names.add(inner.name)
    return names - {""}


def _add_what_is_kept(usage: Usage, function: Definition) -> None:
    nodes = list(ast.walk(function))
    parameters = {node.arg for node in nodes if isinstance(node, ast.arg)}
    variables = {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    inner = [node for node in nodes[1:] if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)]
    asked_about: set[str] = set()
    aliases: dict[str, list[str]] = {}
    for node in nodes:
        if isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Name) and dotted(node.value):
            aliases[node.targets[0].id] = dotted(node.value)
        if isinstance(node, ast.If | ast.IfExp):
            asked_about |= _names_in(node.test)
        elif isinstance(node, ast.Try | ast.BoolOp):
            asked_about |= _names_in(node)
        elif isinstance(node, ast.Call) and last_name(node) in ("get", "setdefault", "getattr", "hasattr"):
            asked_about |= _names_in(node) | {str(getattr(each, "value", "")) for each in node.args}
    for each in (function, *inner):
        if any(_CACHING.search(ast.unparse(getattr(d, "func", d))) for d in each.decorator_list):
            usage.kept.add(function.name)
    for node in nodes:
        if isinstance(node, ast.Global | ast.Nonlocal):
            usage.kept.update(node.names)
        elif isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id in parameters:
            usage.calls_back |= node.func.id != "cls"
        changed = _changed_by(node)
        if not changed:
            continue
        if changed[0] in aliases and changed[0] in asked_about:
            changed = aliases[changed[0]] + changed[1:]
            asked_about.update(changed)
        root = changed[0]
        if root in ("self", "cls"):
            if changed[1:] and (root == "cls" or changed[1] in asked_about):
                usage.kept.add(changed[1])
        elif root not in parameters | variables:
            usage.kept.add(changed[-1])
        elif root in asked_about and (inner or root in parameters):
            # A decorator's own table, or one that the caller brings.
            usage.kept.add(function.name)


def _changed_by(node: ast.AST) -> list[str]:
    """Return the dotted name of the attribute that a node sets, or of the container that it adds to."""
    if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store):
        return dotted(node)
    if isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Store):
        return dotted(node.value)
    if isinstance(node, ast.Call) and last_name(node) in _CHANGES_A_CONTAINER:
        return dotted(node.func)[:-1]
    return []
