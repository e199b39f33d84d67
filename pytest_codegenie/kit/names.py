"""Work out what each name and attribute in a file refers to, through imports and aliases.

A *meaning* is a dotted name such as `os.open`. The four constants below mark the special ones.
"""

from __future__ import annotations

import ast
from collections.abc import Iterator
from dataclasses import dataclass

from pytest_codegenie.kit.scopes import Binding, FileScopes, NameScope

#: Opens the meaning of a name that the file binds itself: `<own>.helper`.
OWN = "<own>"
#: Opens the meaning of an imported name, as the file spells it: `<imported>.np`.
IMPORTED = "<imported>"
#: Follows a class, for an instance of it: `pathlib.Path().open`.
INSTANCE = "()"
#: Follows a name that may come from a star import: `os.open?`.
MAYBE = "?"

_IMPORT_FUNCTIONS = {"importlib.import_module", "builtins.__import__"}
# These two keep the work small for a name that is assigned again and again.
_MOST_BINDINGS = 16
_LONGEST_ALIAS_CHAIN = 4


@dataclass(frozen=True)
class NameUse:
    """One place where a file imports or uses a name."""

    line: int
    #: Every dotted name that it may stand for, such as `os.open` or `builtins.open`.
    meanings: set[str]
    #: Its last part, where it is an attribute.
    attribute: str | None = None


class NameResolver:
    """Finds the meanings of a file's names.

    It ignores the order of statements, so a name that is bound twice means both things. In its methods,
    `chain` holds the assigned values that are being followed, so that a cycle ends.
    """

    def __init__(self, tree: ast.Module, package: list[str]) -> None:
        self._scopes = FileScopes(tree, package)

    def uses(self) -> Iterator[NameUse]:
        """Yield each import, name and attribute, and each call that looks one up by a literal string."""
        for imported in self._scopes.imports:
            yield NameUse(imported.line, {imported.dotted_name}, imported.attribute)
        for node in self._scopes.scope_of:
            if isinstance(node, ast.Attribute):
                yield NameUse(node.end_lineno or node.lineno, self._meanings(node), node.attr)
            elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
                yield NameUse(node.lineno, self._meanings(node))
            elif isinstance(node, ast.Call):
                attribute = self._name_in_getattr(node)
                if attribute is not None or self._name_in_import_call(node) is not None:
                    yield NameUse(node.lineno, self._meanings(node), attribute)

    def _meanings(self, node: ast.expr, chain: tuple[ast.expr, ...] = ()) -> set[str]:
        """Return every dotted name that an expression may stand for."""
        if isinstance(node, ast.Name):
            return self._meanings_of_name(node, chain)
        if isinstance(node, ast.Attribute):
            return {f"{owner}.{node.attr}" for owner in self._meanings(node.value, chain)}
        if isinstance(node, ast.IfExp):
            return self._meanings(node.body, chain) | self._meanings(node.orelse, chain)
        if isinstance(node, ast.Call):
            return self._meanings_of_call(node, chain)
        return set()

    def _meanings_of_call(self, call: ast.Call, chain: tuple[ast.expr, ...]) -> set[str]:
        attribute = self._name_in_getattr(call, chain)
        if attribute is not None:
            return {f"{owner}.{attribute}" for owner in self._meanings(call.args[0], chain)}
        module = self._name_in_import_call(call, chain)
        if module is not None:
            return {module}
        # An instance stands for its class, so that `Path(x).read_text` is `pathlib.Path.read_text`.
        callees = self._meanings(call.func, chain)
        return {f"{callee}{INSTANCE}" for callee in callees if looks_like_a_class(callee)}

    def _name_in_getattr(self, call: ast.Call, chain: tuple[ast.expr, ...] = ()) -> str | None:
        """Return the name in `getattr(owner, "name")`, or None for any other call."""
        name = _literal_argument(call, 1)
        if name is not None and "builtins.getattr" in self._meanings(call.func, chain):
            return name
        return None

    def _name_in_import_call(self, call: ast.Call, chain: tuple[ast.expr, ...] = ()) -> str | None:
        """Return the name in `import_module("name")` or `__import__("name")`, or None for any other call."""
        name = _literal_argument(call, 0)
        if name is not None and _IMPORT_FUNCTIONS & self._meanings(call.func, chain):
            return name
        return None

    def _meanings_of_name(self, node: ast.Name, chain: tuple[ast.expr, ...]) -> set[str]:
        """Look a name up from its own scope outwards. One that no scope binds is a builtin."""
        own_scope = self._scopes.scope_of[node]
        meanings: set[str] = set()
        scope: NameScope | None = own_scope
        while scope is not None:
            # In `open = open`, the second is the outer one.
            bindings = [
                binding
                for binding in scope.bindings.get(node.id, [])
                if binding is not node and binding not in chain
            ]
            # Methods do not see their class's names.
            if bindings and (scope is own_scope or not scope.is_class):
                return meanings | self._meanings_of_bindings(node.id, bindings, chain)
            meanings.update(f"{module}.{node.id}{MAYBE}" for module in scope.star_imports)
            scope = scope.parent
        return meanings | {f"builtins.{node.id}"}

    def _meanings_of_bindings(
        self, name: str, bindings: list[Binding], chain: tuple[ast.expr, ...]
    ) -> set[str]:
        meanings = {f"{OWN}.{name}"}
        for binding in bindings[:_MOST_BINDINGS]:
            if isinstance(binding, str):
                meanings |= {binding, f"{IMPORTED}.{name}"}
            elif binding is not None and len(chain) < _LONGEST_ALIAS_CHAIN:
                meanings |= self._meanings(binding, (*chain, binding))
        return meanings


def looks_like_a_class(dotted_name: str) -> bool:
    """Return whether the last part of a dotted name starts with a capital letter."""
    _, _, last_part = dotted_name.rpartition(".")
    return last_part[:1].isupper()


def _literal_argument(call: ast.Call, position: int) -> str | None:
    """Return the argument at this position if it is a string literal, else None."""
    if position < len(call.args):
        argument = call.args[position]
        if isinstance(argument, ast.Constant) and isinstance(argument.value, str):
            return argument.value
    return None
