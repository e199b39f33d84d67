"""Work out the values that markers are made from, by reading source. Nothing is imported or run."""

from __future__ import annotations

import ast
from collections.abc import Sequence
from pathlib import Path

from pytest_codegenie.errors import UnreadableError
from pytest_codegenie.markers.static.modules import ModuleFinder, parse_file
from pytest_codegenie.markers.static.namespaces import MISSING, Namespaces
from pytest_codegenie.markers.static.values import (
    Class,
    Either,
    External,
    Function,
    Imported,
    Mark,
    Module,
    Opaque,
    Param,
    Scope,
)

MARK = "pytest.mark."
_MAX_CALL_DEPTH = 8
_MAX_LENGTH = 10_000
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.GeneratorExp)


class Evaluator(Namespaces):
    def __init__(self, finder: ModuleFinder) -> None:
        super().__init__(finder)
        self._modules: dict[Path, Module] = {}
        self._call_depth = 0

    def module(self, path: Path) -> Module:
        if path not in self._modules:
            module = self._modules[path] = Module(path, Scope(path))
            try:
                self.run([] if path.is_dir() else parse_file(path).body, module.scope)
            except UnreadableError as error:
                module.problem = f"{error} (line {error.line})"
            except RecursionError:
                module.problem = "it nests too deeply"
        return self._modules[path]

    # Statements

    def run(self, body: Sequence[ast.AST], scope: Scope, conditional: bool = False) -> None:
        for node in body:
            if isinstance(node, ast.Import | ast.ImportFrom):
                self._import(node, scope, conditional)
            elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
                decorators = [self.value(item, scope) for item in node.decorator_list]
                _bind(scope, node.name, Function(node, scope, decorators), conditional)
            elif isinstance(node, ast.ClassDef):
                decorators = [self.value(item, scope) for item in node.decorator_list]
                bases = [
                    self.value(b.value if isinstance(b, ast.Subscript) else b, scope) for b in node.bases
                ]
                decorators += [self.value(keyword.value, scope) for keyword in node.keywords]
                inner = Scope(scope.path, scope)
                self.run(node.body, inner)
                _bind(scope, node.name, Class(node, inner, decorators, bases), conditional)
            elif isinstance(node, ast.Assign | ast.AnnAssign):
                if node.value is not None:
                    value = self.value(node.value, scope)
                    for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
                        self._assign(target, value, scope, conditional)
            elif isinstance(node, ast.AugAssign):
                operands = ast.BinOp(node.target, node.op, node.value)
                self._assign(node.target, self.value(operands, scope), scope, conditional)
            elif isinstance(node, ast.For | ast.AsyncFor):
                items = Opaque([self.value(node.iter, scope)])
                self._assign(node.target, items, scope, conditional=False)
                scope.effects.append(Opaque([self.value(node.iter, scope)]))
                # Twice, so that what the first pass changed is no longer taken for a constant.
                self.run([*node.body, *node.orelse] * (1 if conditional else 2), scope, conditional=True)
            elif isinstance(node, ast.expr):
                self._effect(node, scope)
            elif isinstance(node, ast.withitem) and node.optional_vars:
                self._assign(node.optional_vars, Opaque([self.value(node.context_expr, scope)]), scope, False)
            elif not _is_main_guard(node):
                self.run(list(ast.iter_child_nodes(node)), scope, conditional=True)

    def _effect(self, node: ast.expr, scope: Scope) -> None:
        value = self.value(node, scope)
        scope.effects.append(value)
        if isinstance(node, ast.Call):
            # `IDS.append(...)` and `fill(IDS)` may change the list.
            for changed in (node.func, *node.args):
                self._spoil(changed, value, scope)

    def _spoil(self, node: ast.expr, cause: object, scope: Scope) -> None:
        while isinstance(node, ast.Attribute | ast.Subscript):
            node = node.value
        if isinstance(node, ast.Name) and isinstance(old := scope.names.get(node.id), list | dict | Opaque):
            scope.names[node.id] = Opaque([old, cause])

    def _import(self, node: ast.Import | ast.ImportFrom, scope: Scope, conditional: bool) -> None:
        for alias in node.names:
            if isinstance(node, ast.Import):
                name = alias.name if alias.asname else alias.name.partition(".")[0]
                _bind(scope, alias.asname or name, Imported(scope.path, name), conditional)
            elif alias.name == "*":
                scope.star_imports.append(Imported(scope.path, node.module or "", node.level))
            else:
                imported = Imported(scope.path, node.module or "", node.level, alias.name)
                _bind(scope, alias.asname or alias.name, imported, conditional)

    def _assign(self, target: ast.expr, value: object, scope: Scope, conditional: bool) -> None:
        if isinstance(target, ast.Name):
            _bind(scope, target.id, value, conditional)
        elif isinstance(target, ast.Tuple | ast.List):
            pairs_up = isinstance(value, list) and len(value) == len(target.elts)
            for index, element in enumerate(target.elts):
                item = value[index] if isinstance(value, list) and pairs_up else Opaque([value])
                self._assign(element, item, scope, conditional)
        elif isinstance(target, ast.Starred):
            self._assign(target.value, Opaque([value]), scope, conditional)
        else:
            scope.effects.append(value)
            scope.is_dynamic |= isinstance(target, ast.Subscript) and isinstance(target.value, ast.Call)
            scope.is_dynamic |= isinstance(target, ast.Attribute) and target.attr == "__test__"
            self._spoil(target, value, scope)

    # Expressions

    def value(self, node: ast.AST, scope: Scope) -> object:
        if isinstance(node, ast.Constant):
            return node.value
        if isinstance(node, ast.Name):
            return self.lookup(node.id, scope)
        if isinstance(node, ast.Attribute):
            return self.member(self._forced(node.value, scope), node.attr)
        if isinstance(node, ast.Call):
            return self._call(node, scope)
        if isinstance(node, ast.List | ast.Tuple | ast.Set):
            return self._items(node.elts, scope)
        if isinstance(node, ast.Dict) and all(isinstance(key, ast.Constant) for key in node.keys):
            pairs = zip(node.keys, node.values, strict=True)
            return {self.value(key, scope): self.value(item, scope) for key, item in pairs if key}
        if isinstance(node, ast.IfExp):
            return Either([self.value(node.body, scope), self.value(node.orelse, scope)])
        if isinstance(node, ast.JoinedStr):
            return _joined([self._formatted(part, scope) for part in node.values])
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add):
            left, right = self._forced(node.left, scope), self._forced(node.right, scope)
            if isinstance(left, list) and isinstance(right, list) and len(left + right) < _MAX_LENGTH:
                return left + right
            return _joined([left, right])
        if isinstance(node, ast.Subscript):
            owner, key = self._forced(node.value, scope), self._forced(node.slice, scope)
            if isinstance(owner, dict) and isinstance(key, str | int) and key in owner:
                return owner[key]
            if isinstance(owner, list) and type(key) is int and 0 <= key < len(owner):
                return owner[key]
            return Opaque([owner, key])
        if isinstance(node, _COMPREHENSIONS) and (items := self._unrolled(node, scope)) is not None:
            return items
        return self._opaque(node, scope)

    def _forced(self, node: ast.AST, scope: Scope) -> object:
        return self.force(self.value(node, scope))

    def _opaque(self, node: ast.AST, scope: Scope) -> Opaque:
        if isinstance(node, (*_COMPREHENSIONS, ast.DictComp, ast.Lambda)):
            scope = Scope(scope.path, scope)
            for inner in ast.walk(node):
                if isinstance(inner, ast.arg):
                    scope.names[inner.arg] = Opaque()
                elif isinstance(inner, ast.Name) and isinstance(inner.ctx, ast.Store):
                    scope.names[inner.id] = Opaque()
        return Opaque([self.value(child, scope) for child in ast.iter_child_nodes(node)])

    def _items(self, nodes: list[ast.expr], scope: Scope) -> list[object]:
        items: list[object] = []
        for node in nodes:
            if isinstance(node, ast.Starred):
                spread = self._forced(node.value, scope)
                items += (
                    spread if isinstance(spread, list) and len(items) < _MAX_LENGTH else [Opaque([spread])]
                )
            else:
                items.append(self.value(node, scope))
        return items

    def _formatted(self, node: ast.expr, scope: Scope) -> object:
        if not isinstance(node, ast.FormattedValue):
            return self.value(node, scope)
        value = self._forced(node.value, scope)
        layout = self.value(node.format_spec, scope) if node.format_spec else ""
        if (
            isinstance(value, str | int)
            and isinstance(layout, str)
            and len(layout) < 4
            and node.conversion < 0
        ):
            try:
                return format(value, layout)
            except ValueError:
                pass
        return Opaque([value])

    def _unrolled(self, node: ast.ListComp | ast.SetComp | ast.GeneratorExp, scope: Scope) -> object:
        loop = node.generators[0]
        source = self._forced(loop.iter, scope)
        if len(node.generators) > 1 or loop.ifs or not isinstance(source, list) or len(source) > 1000:
            return None
        items = []
        for item in source:
            inner = Scope(scope.path, scope)
            self._assign(loop.target, self.force(item), inner, conditional=False)
            items.append(self.value(node.elt, inner))
        return items

    def _call(self, node: ast.Call, scope: Scope) -> object:
        callee, args = self._forced(node.func, scope), self._items(node.args, scope)
        kwargs = {keyword.arg or "**": self.value(keyword.value, scope) for keyword in node.keywords}
        name = callee.name if isinstance(callee, External) else ""
        scope.is_dynamic |= name in ("globals", "locals", "vars", "setattr", "exec")
        if name == "functools.partial" and args and is_mark(first := self.force(args[0])):
            callee, args = first, args[1:]
            name = callee.name if isinstance(callee, External) else ""
        if name.startswith(MARK):
            return Mark(
                name.removeprefix(MARK).removesuffix(".with_args"), args, kwargs, scope.path, node.lineno
            )
        if isinstance(callee, Mark) and callee.args and len(args) == 1 and not isinstance(args[0], str):
            # A finished mark, applied to a test by hand.
            return Opaque([callee, *args])
        if isinstance(callee, Mark):
            return Mark(callee.name, callee.args + args, callee.kwargs | kwargs, scope.path, node.lineno)
        if name == "pytest.param":
            return Param([kwargs["**"]] if "**" in kwargs else kwargs.get("marks", []))
        if name == "getattr" and len(args) > 1:
            owner, attribute = self.force(args[0]), self.force(args[1])
            if isinstance(attribute, str):
                return self.member(owner, attribute)
            if owner == External("pytest.mark"):
                return Mark(None, [], {}, scope.path, node.lineno)
        if isinstance(callee, Function) and (result := self._inlined(callee, args, kwargs)) is not MISSING:
            return result
        return Opaque([callee, *args, *kwargs.values()])

    def _inlined(self, function: Function, args: list[object], kwargs: dict[str, object]) -> object:
        """The result of a helper that is one `return`, such as a team's own `covers(id)`."""
        *before, last = function.node.body
        signature = function.node.args
        is_simple = len(before) <= (ast.get_docstring(function.node) is not None) and not function.decorators
        if (
            not (is_simple and isinstance(last, ast.Return) and last.value)
            or self._call_depth > _MAX_CALL_DEPTH
        ):
            return MISSING
        scope = self.parameters(function)
        positional = [argument.arg for argument in (*signature.posonlyargs, *signature.args)]
        if not any(isinstance(arg, Opaque) for arg in args):
            scope.names |= dict(zip(positional, args, strict=False))
            if signature.vararg:
                scope.names[signature.vararg.arg] = args[len(positional) :]
        scope.names |= {key: item for key, item in kwargs.items() if key in scope.names}
        self._call_depth += 1
        try:
            result = self.value(last.value, scope)
        finally:
            self._call_depth -= 1
        return Opaque([result, *args, *kwargs.values()]) if isinstance(result, Opaque) else result

    def parameters(self, function: Function) -> Scope:
        scope = Scope(function.scope.path, function.scope)
        signature = function.node.args
        defaults = [self.value(d, function.scope) for d in (*signature.defaults, *signature.kw_defaults) if d]
        scope.names = {
            n.arg: Opaque(defaults) for n in ast.iter_child_nodes(signature) if isinstance(n, ast.arg)
        }
        return scope


def is_mark(value: object) -> bool:
    return isinstance(value, Mark) or (isinstance(value, External) and value.name.startswith(MARK))


def _is_main_guard(node: ast.AST) -> bool:
    return isinstance(node, ast.If) and ast.unparse(node.test) == "__name__ == '__main__'"


def _bind(scope: Scope, name: str, value: object, conditional: bool) -> None:
    old = scope.names.get(name)
    if not conditional and isinstance(old, Function | Class) and isinstance(value, Function | Class):
        scope.redefined += [old] if old.node.name == name == value.node.name and old is not value else []
    scope.names[name] = Either([scope.names[name], value]) if conditional and name in scope.names else value


def _joined(parts: list[object]) -> object:
    known = ""
    for part in parts:
        if not isinstance(part, str) or len(known) > _MAX_LENGTH:
            return Opaque(parts, known + (part.starts if isinstance(part, Opaque) else ""))
        known += part
    return known
