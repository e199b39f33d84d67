"""Add today's new names to a module's source at the base. What the base had keeps its behaviour."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterator

from pytest_codegenie.evidence.red.stub_switch import MODULE_NAME
from pytest_codegenie.markers.static.bodies import canonical
from pytest_codegenie.markers.static.values import Definition

_RETURN_IF_EMPTY = f"if __import__({MODULE_NAME!r}).is_empty(): return"


class StubWriter:
    """Builds one module with stubs. It changes the trees that it is given.

    `was_moved` tells the functions that the base has under another name. Those keep their bodies.
    """

    def __init__(self, was_moved: Callable[[Definition], bool]) -> None:
        self._was_moved = was_moved
        #: Whether the base lacked anything.
        self.has_added = False

    def new_module(self, today: ast.Module) -> str:
        """Return the source of a module that the base lacks."""
        for statement in today.body:
            self._emptied(statement)
        return ast.unparse(today)

    def edited_module(self, base: ast.Module, today: ast.Module) -> str:
        """Return the base's source, with the names that only today's binds."""
        had_exports = "__all__" in _names_in(base.body)
        self._add_to_block(base.body, today.body, _names_in(base.body), _after_preamble(base.body))
        if had_exports:
            base.body += _wider_exports(today)
        return ast.unparse(base)

    def _add_to_block(self, base: list[ast.stmt], today: list[ast.stmt], known: set[str], start: int) -> None:
        """Put each new statement after all that stands before it today, and no earlier than `start`."""
        position = start
        for statement in today:
            for index, old in enumerate(base):
                if _is_counterpart(old, statement):
                    self._extend(old, statement, known)
                    position = max(position, index + 1)
            new = _new_part(statement, known)
            if new is not None and not any(_is_same_branch(old, statement) for old in base):
                base.insert(position, self._emptied(new))
                position += 1

    def _extend(self, old: ast.stmt, today: ast.stmt, known: set[str]) -> None:
        """Add what is new inside a statement that both sides have."""
        if isinstance(old, ast.ClassDef) and isinstance(today, ast.ClassDef):
            members = _names_in(old.body)
            for member in today.body:
                # The base's code makes instances without the new field.
                if isinstance(member, ast.AnnAssign) and member.value is None:
                    member.value = ast.Constant(None)
            # At the end, so that fields and the members of an enum keep their order.
            self._add_to_block(old.body, today.body, members, len(old.body))
        elif isinstance(old, Definition) and isinstance(today, Definition):
            self._add_parameters(old.args, today.args)
        elif isinstance(old, ast.If) and isinstance(today, ast.If) and _is_same_branch(old, today):
            self._add_to_block(old.body, today.body, known, 0)
            self._add_to_block(old.orelse, today.orelse, known, 0)

    def _add_parameters(self, old: ast.arguments, today: ast.arguments) -> None:
        """Let a function take its new parameters, and ignore them."""
        if old.vararg or old.kwarg:
            return
        had = {each.arg for each in (*old.posonlyargs, *old.args, *old.kwonlyargs)}
        for position, parameter in enumerate((*today.args, *today.kwonlyargs)):
            if parameter.arg in had:
                continue
            self.has_added = True
            if position == len(old.args) and position < len(today.args):
                old.args.append(ast.arg(parameter.arg))
                old.defaults.append(ast.Constant(None))
            else:
                old.kwonlyargs.append(ast.arg(parameter.arg))
                old.kw_defaults.append(ast.Constant(None))

    def _emptied(self, statement: ast.stmt) -> ast.stmt:
        """Make each function in a new statement return before it does anything."""
        self.has_added = True
        waiting: list[ast.AST] = [statement]
        while waiting:
            node = waiting.pop()
            if isinstance(node, Definition):
                if self._was_moved(node):
                    continue
                node.body.insert(_after_preamble(node.body), ast.parse(_RETURN_IF_EMPTY).body[0])
            waiting += ast.iter_child_nodes(node)
        return statement


def _new_part(statement: ast.stmt, known: set[str]) -> ast.stmt | None:
    """Return as much of a statement as binds only names that the base lacks, or None if nothing does."""
    if isinstance(statement, ast.Import | ast.ImportFrom):
        aliases = [alias for alias in statement.names if _imported_name(statement, alias) not in known]
        if not aliases:
            return None
        if isinstance(statement, ast.Import):
            return ast.Import(aliases)
        return ast.ImportFrom(statement.module, aliases, statement.level)
    names = _names_in([statement])
    if names and names.isdisjoint(known):
        return statement
    return None


def _is_counterpart(old: ast.stmt, today: ast.stmt) -> bool:
    return _is_same_branch(old, today) or not _names_in([old]).isdisjoint(_names_in([today]))


def _is_same_branch(old: ast.stmt, today: ast.stmt) -> bool:
    """Return whether both are an `if` with one condition, such as `if TYPE_CHECKING`."""
    if isinstance(old, ast.If) and isinstance(today, ast.If):
        return canonical(old.test) == canonical(today.test)
    return False


def _names_in(block: list[ast.stmt]) -> set[str]:
    """Return the names that a block binds in its own scope."""
    names: set[str] = set()
    for statement in block:
        names.update(_names_bound_by(statement))
    return names


def _names_bound_by(node: ast.AST) -> Iterator[str]:
    if isinstance(node, Definition):
        yield node.name + _accessor_of(node)
    elif isinstance(node, ast.ClassDef):
        yield node.name
    elif isinstance(node, ast.Import | ast.ImportFrom):
        yield from (_imported_name(node, alias) for alias in node.names)
    elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
        yield node.id
    elif not isinstance(node, ast.comprehension):
        for child in ast.iter_child_nodes(node):
            yield from _names_bound_by(child)


def _accessor_of(function: Definition) -> str:
    """Return `.setter` or `.deleter` for that part of a property, which shares its getter's name."""
    for decorator in function.decorator_list:
        if isinstance(decorator, ast.Attribute) and decorator.attr in ("setter", "deleter"):
            return f".{decorator.attr}"
    return ""


def _imported_name(statement: ast.Import | ast.ImportFrom, alias: ast.alias) -> str:
    """Return the name that an import binds. A `*` stands for the names of its module."""
    if isinstance(statement, ast.ImportFrom) and alias.name == "*":
        return f"{'.' * statement.level}{statement.module}.*"
    return alias.asname or alias.name


def _wider_exports(today: ast.Module) -> list[ast.stmt]:
    """Return statements that add today's `__all__` to the base's, for those who import `*`."""
    statements = []
    for statement in today.body:
        is_assignment = isinstance(statement, ast.Assign | ast.AnnAssign | ast.AugAssign)
        value = getattr(statement, "value", None)
        if is_assignment and value and _names_in([statement]) == {"__all__"}:
            statements += ast.parse(f"__all__ = [*__all__, *({ast.unparse(value)})]").body
    return statements


def _after_preamble(block: list[ast.stmt]) -> int:
    """Return the position after a block's docstring and its imports from `__future__`."""
    for position, statement in enumerate(block):
        is_constant = isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
        if not is_constant and not _is_future_import(statement):
            return position
    return len(block)


def _is_future_import(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.ImportFrom) and statement.module == "__future__"
