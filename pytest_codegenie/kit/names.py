"""What each name and attribute in a file refers to, through imports and aliases."""

from __future__ import annotations

import ast
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_IMPORTERS = {"importlib.import_module", "builtins.__import__"}
#: The owner of a name that the file defines itself.
OWN = "<own>"
#: The owner of an imported name, as the file spells it.
IMPORTED = "<imported>"


@dataclass(frozen=True)
class Use:
    line: int
    #: Every dotted name that it may stand for, such as `os.open` or `builtins.open`.
    meanings: frozenset[str]
    #: Its last part, where it is an attribute.
    attribute: str | None = None


@dataclass(eq=False)
class _Scope:
    parent: _Scope | None
    is_class: bool = False
    #: A dotted name for an import, an expression for an assignment, None for anything else.
    bindings: dict[str, list[str | ast.expr | None]] = field(default_factory=lambda: defaultdict(list))
    star_imports: list[str] = field(default_factory=list)
    shared: set[str] = field(default_factory=set)


class Names:
    """Blind to the order of statements, so a name that is bound twice means both things."""

    def __init__(self, tree: ast.Module, package: list[str]) -> None:
        self._package = package
        self._module = _Scope(None)
        self._scopes: dict[ast.AST, _Scope] = {}
        self._imports: list[Use] = []
        self._bind_all(tree)

    def uses(self) -> Iterator[Use]:
        yield from self._imports
        for node in self._scopes:
            if isinstance(node, ast.Attribute):
                yield Use(node.end_lineno or node.lineno, self._meanings(node), node.attr)
            elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
                yield Use(node.lineno, self._meanings(node))
            elif isinstance(node, ast.Call) and (literal := self._looked_up(node, frozenset())):
                yield Use(node.lineno, self._meanings(node), literal[1] if literal[0] else None)

    def _bind_all(self, tree: ast.Module) -> None:
        pending: list[tuple[ast.AST, _Scope]] = [(tree, self._module)]
        assigned: dict[ast.AST, ast.expr] = {}
        while pending:
            node, scope = pending.pop()
            self._scopes[node] = scope
            children = [(child, scope) for child in ast.iter_child_nodes(node)]
            if isinstance(node, (*_FUNCTIONS, ast.ClassDef)):
                inner = _Scope(scope, isinstance(node, ast.ClassDef))
                body = node.body if isinstance(node.body, list) else [node.body]
                children = [(child, inner if child in body else scope) for child, _ in children]
                if not isinstance(node, ast.ClassDef):
                    for argument in ast.iter_child_nodes(node.args):
                        if isinstance(argument, ast.arg):
                            inner.bindings[argument.arg].append(None)
                if not isinstance(node, ast.Lambda):
                    self._bind(scope, node.name, None)
            elif isinstance(node, _COMPREHENSIONS):
                inner = _Scope(scope)
                children = [(child, inner) for child, _ in children]
            elif isinstance(node, ast.Import | ast.ImportFrom):
                self._bind_import(node, scope)
            elif isinstance(node, ast.Global | ast.Nonlocal):
                scope.shared.update(node.names)
            elif isinstance(node, ast.Assign | ast.AnnAssign | ast.NamedExpr) and node.value:
                assigned |= dict.fromkeys(
                    node.targets if isinstance(node, ast.Assign) else [node.target], node.value
                )
            elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
                self._bind(scope, node.id, assigned.get(node))
            pending += reversed(children)

    def _bind(self, scope: _Scope, name: str, meaning: str | ast.expr | None) -> None:
        (self._module if name in scope.shared else scope).bindings[name].append(meaning)

    def _bind_import(self, node: ast.Import | ast.ImportFrom, scope: _Scope) -> None:
        origin: list[str] = []
        if isinstance(node, ast.ImportFrom):
            origin = self._package[: max(len(self._package) - node.level + 1, 0)] if node.level else []
            origin += [node.module] if node.module else []
        for alias in node.names:
            whole = ".".join(origin if alias.name == "*" else [*origin, alias.name])
            self._imports.append(Use(alias.lineno, frozenset({whole}), alias.name if origin else None))
            if alias.name == "*":
                scope.star_imports.append(whole)
            elif isinstance(node, ast.Import) and not alias.asname:
                self._bind(scope, whole.partition(".")[0], whole.partition(".")[0])
            else:
                self._bind(scope, alias.asname or alias.name, whole)

    def _meanings(self, node: ast.expr, resolving: frozenset[ast.expr] = frozenset()) -> frozenset[str]:
        if isinstance(node, ast.Name):
            return self._name(node, resolving)
        if isinstance(node, ast.Attribute):
            return frozenset(f"{owner}.{node.attr}" for owner in self._meanings(node.value, resolving))
        if isinstance(node, ast.IfExp):
            return self._meanings(node.body, resolving) | self._meanings(node.orelse, resolving)
        if not isinstance(node, ast.Call):
            return frozenset()
        if literal := self._looked_up(node, resolving):
            owner, name = literal
            return frozenset({f"{o}.{name}" for o in self._meanings(owner, resolving)} if owner else {name})
        # An instance stands for its class, so that `Path(x).read_text` is `pathlib.Path.read_text`.
        return frozenset(
            f"{m}()" for m in self._meanings(node.func, resolving) if m.rpartition(".")[2][:1].isupper()
        )

    def _looked_up(
        self, call: ast.Call, resolving: frozenset[ast.expr]
    ) -> tuple[ast.expr | None, str] | None:
        """The owner and name in `getattr(owner, "name")`, or the name in `import_module("name")`."""
        texts = [arg.value if isinstance(arg, ast.Constant) else None for arg in call.args[:2]] + [None, None]
        if not any(isinstance(text, str) for text in texts):
            return None
        callee = self._meanings(call.func, resolving)
        if "builtins.getattr" in callee and isinstance(texts[1], str):
            return call.args[0], texts[1]
        return (None, texts[0]) if callee & _IMPORTERS and isinstance(texts[0], str) else None

    def _name(self, node: ast.Name, resolving: frozenset[ast.expr]) -> frozenset[str]:
        start = self._scopes[node]
        scope: _Scope | None = start
        meanings: set[str] = set()
        while scope:
            # Methods do not see their class's names, and in `open = open` the second is the outer one.
            bound = [b for b in scope.bindings.get(node.id, ()) if b is not node and b not in resolving]
            if bound and (scope is start or not scope.is_class):
                meanings.add(f"{OWN}.{node.id}")
                for binding in bound[:16]:
                    if isinstance(binding, str):
                        meanings |= {binding, f"{IMPORTED}.{node.id}"}
                    elif binding is not None and len(resolving) < 4:
                        meanings |= self._meanings(binding, resolving | {binding})
                return frozenset(meanings)
            meanings.update(f"{module}.{node.id}?" for module in scope.star_imports)
            scope = scope.parent
        return frozenset({*meanings, f"builtins.{node.id}"})
