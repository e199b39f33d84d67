"""What the form of a check shows: that it cannot be false, or that it notices next to nothing."""

from __future__ import annotations

import ast
import builtins
import re

from .sites import Site
from .syntax import Try, With, calls_in_chain, holds_line, last_name

_UNITTEST_OPERATORS: dict[str, type[ast.cmpop]] = {
    "assertEqual": ast.Eq,
    "assertNotEqual": ast.NotEq,
    "assertIs": ast.Is,
    "assertIsNot": ast.IsNot,
    "assertIn": ast.In,
    "assertLess": ast.Lt,
    "assertGreater": ast.Gt,
    "assertGreaterEqual": ast.GtE,
}
_OPPOSITES = [
    (ast.Eq, ast.NotEq),
    (ast.Is, ast.IsNot),
    (ast.In, ast.NotIn),
    (ast.Lt, ast.GtE),
    (ast.Gt, ast.LtE),
]
_ALWAYS_TRUE = (ast.Lambda, ast.GeneratorExp, ast.JoinedStr)
_ANY_EXCEPTION = ("Exception", "BaseException")
# The name of something that is true or false, so that asking for it asks for all of it.
_PREDICATE = re.compile(r"_*(?:is|has|can|should|was|contains|matches)\w*|\w+ed|any|all|exists|\w+swith")
_CLIENT_ERROR = 400
_SERVER_ERROR = 500


def condition_of(site: Site) -> ast.expr | None:
    """Return what must be true for an `assert` to pass, or for the unittest method that says the same."""
    statement = site.statement
    if site.kind == "assert" and isinstance(statement, ast.Assert):
        return statement.test
    call = next(calls_in_chain(getattr(statement, "value", None)), None)
    if site.kind != "call" or call is None or not call.args:
        return None
    name = last_name(call)
    if name == "assertTrue":
        return call.args[0]
    if name == "assertIsNotNone":
        return ast.Compare(call.args[0], [ast.IsNot()], [ast.Constant(None)])
    if name == "assertIsInstance":
        return ast.Call(ast.Name("isinstance", ast.Load()), call.args[:2], [])
    if name in _UNITTEST_OPERATORS and len(call.args) > 1:
        return ast.Compare(call.args[0], [_UNITTEST_OPERATORS[name]()], [call.args[1]])
    return None


def cannot_fail(site: Site) -> bool:
    """Return whether a check passes whatever values it sees."""
    if isinstance(site.statement, With):
        return site.kind == "with" and isinstance(site.statement.body[-1], ast.Raise)
    condition = condition_of(site)
    return condition is not None and _is_always_true(condition)


def notices_only_a_crash(site: Site) -> bool:
    """Return whether a check only turns an exception into a failure, as an empty test would."""
    if site.kind == "guard" and isinstance(site.anchor, Try):
        handlers = [each for each in site.anchor.handlers if holds_line(each.body, site.statement.lineno)]
        return any(each.type is None or last_name(each.type) in _ANY_EXCEPTION for each in handlers)
    match condition_of(site):
        case ast.Compare(left, [ast.NotEq() | ast.Lt()], [ast.Constant(status)]):
            return status == _SERVER_ERROR and last_name(left).startswith("status")
        case ast.Compare(left, [ast.In()], [ast.Tuple(codes) | ast.List(codes) | ast.Set(codes)]):
            return _takes_success_and_failure(last_name(left), codes)
    return False


def expects_any_exception(site: Site) -> bool:
    """Return whether this is `with pytest.raises(Exception)`, or unittest's form of it."""
    if not isinstance(site.statement, With):
        return False
    for item in site.statement.items:
        match item.context_expr:
            case ast.Call(function, [ast.Name(name)], []) if name in _ANY_EXCEPTION:
                return last_name(function) in ("raises", "assertRaises")
    return False


def asks_little(condition: ast.expr) -> bool:
    """Return whether a condition asks only for truth, some content, a type, no failure, or itself."""
    match condition:
        case ast.Compare(ast.Attribute(_, "exit_code"), [ast.Eq()], [ast.Constant(0)]):
            return True
        case ast.Compare(ast.Attribute(_, "exception"), [ast.Is()], [ast.Constant(None)]):
            return True
        case ast.Compare(ast.Call(ast.Name("len")), [ast.Gt() | ast.NotEq()], [ast.Constant(0)]):
            return True
        case ast.Compare(ast.Call(ast.Name("len")), [ast.GtE()], [ast.Constant(1)]):
            return True
        case ast.Compare(_, [ast.NotEq()], [ast.Constant("" | b"")]):
            return True
        case ast.Compare(left, [operator], [right]):
            is_itself = isinstance(operator, ast.Eq) and ast.dump(left) == ast.dump(right)
            return is_itself or (isinstance(left, ast.Call) and last_name(left) == "type")
        case ast.Call(ast.Name("isinstance")):
            return True
        case ast.Await(awaited):
            return asks_little(awaited)
    is_plain = isinstance(condition, ast.Name | ast.Attribute | ast.Subscript | ast.Call)
    return is_plain and not _PREDICATE.fullmatch(last_name(condition))


def compares_two_calls(condition: ast.expr) -> bool:
    """Return whether a condition equates what two different calls of one function give."""
    match condition:
        case ast.Compare(left, [ast.Eq()], [right]) if ast.dump(left) != ast.dump(right):
            first = [last_name(call) for call in calls_in_chain(left)]
            second = [last_name(call) for call in calls_in_chain(right)]
            return bool(first) and first[-1:] == second[-1:] and not hasattr(builtins, first[-1])
    return False


def only_present(condition: ast.expr) -> ast.expr | None:
    """Return `x` for a condition that says only that `x` is there, such as `x is not None`."""
    match condition:
        case ast.Compare(left, [ast.IsNot() | ast.NotEq()], [ast.Constant(None)]):
            return left
        case ast.UnaryOp(ast.Not(), ast.Compare(left, [ast.Is() | ast.Eq()], [ast.Constant(None)])):
            return left
        case ast.Compare(left, [ast.In()], [ast.Tuple(values) | ast.List(values) | ast.Set(values)]):
            if {"True", "False"}.issubset(map(ast.unparse, values)):
                return left
        case ast.Call(ast.Name("hasattr" | "callable"), [subject, *_]):
            return subject
    return None


def _takes_success_and_failure(name: str, codes: list[ast.expr]) -> bool:
    """Return whether a list of the statuses or exit codes that pass has good and bad ones."""
    if name.startswith("status"):
        first_failure = _CLIENT_ERROR
    elif name in ("exit_code", "returncode"):
        first_failure = 1
    else:
        return False
    numbers = [code.value for code in codes if isinstance(code, ast.Constant) and isinstance(code.value, int)]
    return bool(numbers) and min(numbers) < first_failure <= max(numbers)


def _is_always_true(condition: ast.expr) -> bool:
    match condition:
        case ast.Constant(value):
            return bool(value)
        case ast.Tuple(elements) | ast.List(elements):
            return any(not isinstance(element, ast.Starred) for element in elements)
        case ast.BoolOp(ast.And(), parts):
            return all(_is_always_true(part) for part in parts)
        case ast.BoolOp(ast.Or(), parts):
            return any(_is_always_true(part) or _has_opposite(part, parts) for part in parts)
        case ast.IfExp(_, body, otherwise):
            return _is_always_true(body) and _is_always_true(otherwise)
        case ast.Call(ast.Name("isinstance"), [subject, kind]):
            is_own_type = last_name(kind) == "type" and _are_same(getattr(kind, "args", [kind])[0], subject)
            return is_own_type or (isinstance(kind, ast.Name) and kind.id == "object")
        case ast.Compare(left, [operator], [right]):
            return _always_compares(left, operator, right)
    return isinstance(condition, _ALWAYS_TRUE)


def _always_compares(left: ast.expr, operator: ast.cmpop, right: ast.expr) -> bool:
    match left, operator, right:
        case ast.Call(ast.Name("len" | "abs")), ast.GtE(), ast.Constant(0):
            return True
        case ast.Call(ast.Name("len" | "abs")), ast.Gt() | ast.GtE(), ast.UnaryOp(
            ast.USub(), ast.Constant(1)
        ):
            return True
        case ast.Constant(""), ast.In(), _:
            return True
        case _, ast.Eq(), ast.Name("ANY") | ast.Attribute(_, "ANY"):
            return True
        case _, ast.In(), ast.Tuple(elements) | ast.List(elements):
            return any(_are_same(left, element) for element in elements)
    return isinstance(operator, ast.Eq | ast.Is | ast.GtE | ast.LtE) and _are_same(left, right)


def _has_opposite(part: ast.expr, parts: list[ast.expr]) -> bool:
    """Return whether one of the parts is true whenever this one is false."""
    for other in parts:
        match part, other:
            case _, ast.UnaryOp(ast.Not(), operand) if ast.dump(operand) == ast.dump(part):
                return True
            case ast.Compare(left, [first], [right]), ast.Compare(other_left, [second], [other_right]):
                sides = [ast.dump(side) for side in (left, right, other_left, other_right)]
                if sides[:2] == sides[2:] and (type(first), type(second)) in _OPPOSITES:
                    return True
    return False


def _are_same(left: ast.expr, right: ast.expr) -> bool:
    """Return whether both are one variable. Two calls, or two reads of a property, may differ."""
    return isinstance(left, ast.Name) and isinstance(right, ast.Name) and left.id == right.id
