"""Judge one site that a test has reached."""

from __future__ import annotations

import ast
import re
from collections.abc import Container, Iterator
from types import FrameType
from typing import Literal, get_args

from . import values
from .callees import is_check
from .conditions import (
    asks_little,
    cannot_fail,
    compares_two_calls,
    condition_of,
    expects_any_exception,
    notices_only_a_crash,
    only_present,
)
from .origins import Origins
from .scenes import RunningScene, Scene, function_of
from .sites import Site, raised_by
from .sources import SOURCES
from .swallowing import is_swallowed
from .syntax import Loop, Try, With, arguments, calls_in_chain, dotted, header, last_name
from .vocabulary import MOCK_RECORD, PLAIN_CHECK, PYTEST_CHECKS

#: What a check notices, the least first. `little` is a crash or a missing result, and `presence` may be more.
#: `agreement` is that two calls give the same.
Reach = Literal["little", "presence", "any-exception", "agreement", "values"]

ALWAYS_TRUE = "is always true"
SWALLOWED = "has its failure swallowed"
OWN_VALUES = "sees only the test's own values"
OWN_MOCK = "sees only the test's own mock"

# Where these give None, they say something about their argument.
_LOOKUP = re.compile(
    r"search|(full)?match|get(attr)?|find|fetchone|first|one_or_none|scalar|select_one|next|which"
)


def checking_calls(site: Site, scene: Scene, own_packages: Container[str]) -> list[ast.Call]:
    """Return the calls of a `call` or `with` site that are checks."""
    statement = site.statement
    if isinstance(statement, With):
        calls = [item.context_expr for item in statement.items if isinstance(item.context_expr, ast.Call)]
    else:
        calls = list(calls_in_chain(getattr(statement, "value", None)))
    return [call for call in calls if is_check(call, scene, own_packages)]


def fault_of(site: Site, calls: list[ast.Call], scene: Scene) -> str:
    """Return why a check could not have failed its test. It is empty if it could."""
    if site.kind == "trap":
        return ""
    if cannot_fail(site):
        return ALWAYS_TRUE
    exception = _exception_of(site, calls)
    if is_swallowed(scene.function.node, site.statement.lineno, exception):
        return SWALLOWED
    if isinstance(scene, RunningScene) and _is_swallowed_by_a_caller(scene.frame, exception):
        return SWALLOWED
    origins = Origins(scene, site.statement)
    if origins.any_is_outside(_subjects(site, calls)):
        return ""
    if origins.saw_a_mock:
        return OWN_MOCK
    return OWN_VALUES


def is_a_fakes_error(site: Site, frame: FrameType) -> bool:
    """Return whether a `raise` is in a function that other code called, and so is how a fake behaves."""
    if site.kind != "guard" or raised_by(site.statement) in ("", "AssertionError", "Failed"):
        return False
    is_tests_own = [each.f_code.co_filename in SOURCES for each in callers(frame)]
    return any(is_tests_own) and not is_tests_own[0]


def reach_of(site: Site, scene: Scene) -> Reach:
    """Return how much a check can notice."""
    if notices_only_a_crash(site):
        return "little"
    if expects_any_exception(site):
        return "any-exception"
    condition = condition_of(site)
    if condition is None:
        return "values"
    parts = [condition]
    if isinstance(condition, ast.BoolOp):
        parts = condition.values
    reaches = {_reach_of_condition(part, scene) for part in parts}
    in_order: list[Reach] = [reach for reach in get_args(Reach) if reach in reaches]
    if isinstance(condition, ast.BoolOp) and isinstance(condition.op, ast.Or):
        return in_order[0]
    return in_order[-1]


def callers(frame: FrameType) -> Iterator[FrameType]:
    """Yield the frames above this one, the nearest first."""
    while frame.f_back is not None:
        frame = frame.f_back
        yield frame


def _reach_of_condition(condition: ast.expr, scene: Scene) -> Reach:
    subject = only_present(condition)
    if _is_lookup(subject or condition, scene):
        return "values"
    if subject is not None:
        return "little"
    if compares_two_calls(condition):
        return "agreement"
    if asks_little(condition) and type(scene.value_of(dotted(condition))) is not bool:
        return "presence"
    return "values"


def _is_lookup(subject: ast.expr, scene: Scene) -> bool:
    """Return whether a value is what a search in some result gave, as in `re.search(pattern, result)`."""
    if isinstance(subject, ast.Name):
        given = [getattr(each.statement, "value", None) for each in scene.function.bindings(subject.id)]
        return any(isinstance(each, ast.Call) and _is_lookup(each, scene) for each in given)
    if not isinstance(subject, ast.Call) or not _LOOKUP.fullmatch(last_name(subject)):
        return False
    # A Python method of such a name may be the code under test, or a client that calls it.
    function = values.function_in(scene.value_of(dotted(subject.func)))
    return function is None or last_name(subject) != "get"


def _exception_of(site: Site, calls: list[ast.Call]) -> str:
    if site.kind == "guard":
        return raised_by(site.statement) or "Failed"
    if any(last_name(call) in PYTEST_CHECKS for call in calls):
        return "Failed"
    return "AssertionError"


def _is_swallowed_by_a_caller(frame: FrameType, exception: str) -> bool:
    outermost = frame
    for caller in callers(frame):
        if caller.f_code.co_filename not in SOURCES:
            continue
        outermost = caller
        function = function_of(caller)
        if function is not None and is_swallowed(function.node, caller.f_lineno, exception):
            return True
    # A failure in a thread of the test's own ends only that thread.
    return outermost.f_back is not None and outermost.f_back.f_code.co_qualname == "Thread.run"


def _subjects(site: Site, calls: list[ast.Call]) -> list[ast.AST]:
    """Return the code whose values decide whether a check fails."""
    statement = site.statement
    if site.kind == "guard":
        if isinstance(site.anchor, Try | Loop | ast.Match):
            return [site.anchor]
        return header(site.anchor)
    if isinstance(statement, ast.Assert):
        return [statement.test]
    if isinstance(statement, With):
        return [*statement.body]
    subjects: list[ast.AST] = []
    for call in calls:
        if MOCK_RECORD.fullmatch(last_name(call)):
            subjects.append(call.func)
        elif _looks_only_at_its_arguments(call):
            subjects += arguments(call)
        else:
            # A library's check may look at anything, such as files or a database.
            subjects += [call.func, *arguments(call)]
    return subjects


def _looks_only_at_its_arguments(call: ast.Call) -> bool:
    return PLAIN_CHECK.fullmatch(".".join(dotted(call.func))) is not None
