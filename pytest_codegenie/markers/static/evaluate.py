"""Work out the names that a module defines, by going through its statements. Nothing is imported or run."""

from __future__ import annotations

import ast
from collections.abc import Iterable
from pathlib import Path

from pytest_codegenie.errors import UnreadableError
from pytest_codegenie.markers.static.bindings import assign, bind, bind_import, forget_contents
from pytest_codegenie.markers.static.expressions import ExpressionEvaluator
from pytest_codegenie.markers.static.modules import ModuleFinder, parse_file
from pytest_codegenie.markers.static.values import Class, Function, Module, Opaque, Scope


class Evaluator(ExpressionEvaluator):
    """Evaluates modules from their source, each once."""

    def __init__(self, finder: ModuleFinder) -> None:
        super().__init__(finder)
        self._modules: dict[Path, Module] = {}

    def module(self, path: Path) -> Module:
        """Return the module at this path. If its source cannot be read, its `problem` says why."""
        if path in self._modules:
            return self._modules[path]
        module = Module(path, Scope(path))
        # Stored before it is evaluated, so that modules may import each other.
        self._modules[path] = module
        try:
            if not path.is_dir():
                module.statements = parse_file(path).body
                self.run(module.statements, module.scope)
        except UnreadableError as error:
            module.problem = f"{error} (line {error.line})"
        except RecursionError:
            module.problem = "it nests too deeply"
        return module

    def run(self, body: Iterable[ast.AST], scope: Scope, conditional: bool = False) -> None:
        """Apply statements to a scope. `conditional` says that they may not run."""
        for node in body:
            if isinstance(node, ast.Import | ast.ImportFrom):
                bind_import(scope, node, conditional)
            elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
                decorators = [self.value(item, scope) for item in node.decorator_list]
                bind(scope, node.name, Function(node, scope, decorators), conditional)
            elif isinstance(node, ast.ClassDef):
                bind(scope, node.name, self._define_class(node, scope), conditional)
            elif isinstance(node, ast.Assign):
                value = self.value(node.value, scope)
                for target in node.targets:
                    assign(scope, target, value, conditional)
            elif isinstance(node, ast.AnnAssign):
                if node.value is not None:
                    assign(scope, node.target, self.value(node.value, scope), conditional)
            elif isinstance(node, ast.AugAssign):
                operation = ast.BinOp(node.target, node.op, node.value)
                assign(scope, node.target, self.value(operation, scope), conditional)
            elif isinstance(node, ast.For | ast.AsyncFor):
                self._run_loop(node, scope, conditional)
            elif isinstance(node, ast.expr):
                self._run_expression(node, scope)
            elif isinstance(node, ast.withitem) and node.optional_vars:
                entered = Opaque([self.value(node.context_expr, scope)])
                assign(scope, node.optional_vars, entered, conditional=False)
            elif not _is_main_guard(node):
                # `if`, `try`, `with` and the like: any of their parts may run.
                self.run(ast.iter_child_nodes(node), scope, conditional=True)

    def _define_class(self, node: ast.ClassDef, scope: Scope) -> Class:
        decorators = [self.value(item, scope) for item in node.decorator_list]
        bases = [self.value(_without_type_arguments(base), scope) for base in node.bases]
        # A metaclass can change the class as a decorator can.
        decorators += [self.value(keyword.value, scope) for keyword in node.keywords]
        inner = Scope(scope.path, scope)
        self.run(node.body, inner)
        return Class(node, inner, decorators, bases)

    def _run_loop(self, node: ast.For | ast.AsyncFor, scope: Scope, conditional: bool) -> None:
        assign(scope, node.target, Opaque([self.value(node.iter, scope)]), conditional=False)
        scope.effects.append(Opaque([self.value(node.iter, scope)]))
        body = [*node.body, *node.orelse]
        self.run(body, scope, conditional=True)
        # Again, so that what the first pass changed is not taken for a constant. Only for an outermost
        # loop, or each level of nesting would double the work.
        if not conditional:
            self.run(body, scope, conditional=True)

    def _run_expression(self, node: ast.expr, scope: Scope) -> None:
        """Record an expression whose value gets no name."""
        value = self.value(node, scope)
        scope.effects.append(value)
        if isinstance(node, ast.Call):
            # `IDS.append(...)` and `fill(IDS)` may change the list.
            for changed in (node.func, *node.args):
                forget_contents(scope, changed, value)


def _without_type_arguments(base: ast.expr) -> ast.expr:
    """Return `Base` for `Base[int]`."""
    if isinstance(base, ast.Subscript):
        return base.value
    return base


def _is_main_guard(node: ast.AST) -> bool:
    return isinstance(node, ast.If) and ast.unparse(node.test) == "__name__ == '__main__'"
