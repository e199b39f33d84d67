"""Whether a call is a check, by its name and by whose function it calls."""

from __future__ import annotations

import ast
import dis
import re
from collections.abc import Container
from functools import cache
from types import CodeType, FunctionType

from . import values
from .scenes import Scene
from .sites import has_name_of_check
from .sources import SOURCES
from .syntax import dotted, last_name
from .vocabulary import CHECK, MOCK_RECORD

_INSTALLED = re.compile(r"[/\\](?:site-packages|dist-packages|[Ll]ib[/\\]python3[\w.]*)[/\\]")
_HELPER_MODULE = re.compile(r"test|help|support|assert|matcher")
# What a library's function has in its code if it is made to fail tests.
_NAMES_IN_A_CHECK = frozenset({"__tracebackhide__", "@pytest_ar", "failureException"})


def is_check(call: ast.Call, scene: Scene, own_packages: Container[str]) -> bool:
    """Return whether a call is one of a check. A helper of the tests is none: its own sites will tell."""
    names = dotted(call.func)
    callee = scene.value_of(names)
    if values.mock_in(callee) is not None:
        return MOCK_RECORD.fullmatch(last_name(call)) is not None
    function = values.function_in(callee)
    if function is not None and function.__code__.co_filename in SOURCES:
        return False
    if CHECK.fullmatch(last_name(call)):
        return True
    if function is None:
        return has_name_of_check(call) and not _is_of_project(scene, names, own_packages)
    module = str(function.__module__)
    is_installed = module.startswith("pytest_") or _INSTALLED.search(function.__code__.co_filename)
    if module.partition(".")[0] in own_packages or not is_installed:
        return is_stray_helper(function)
    if has_name_of_check(call):
        return True
    code = function.__code__
    return not module.startswith("_pytest") and not _NAMES_IN_A_CHECK.isdisjoint(
        code.co_names + code.co_varnames
    )


def is_stray_helper(function: FunctionType) -> bool:
    """Return whether a function among the production code is a helper that checks for the tests."""
    return _HELPER_MODULE.search(str(function.__module__)) is not None and _has_assert(function.__code__)


def _is_of_project(scene: Scene, names: list[str], own_packages: Container[str]) -> bool:
    """Return whether a callee that is no plain function belongs to the project, or may."""
    owners = [scene.value_of(names[:length]) for length in range(len(names), 0, -1)]
    for owner in owners:
        if owner is values.UNKNOWN:
            continue
        module = values.member(owner, "__module__")
        if type(module) is not str:
            module = values.member(owner, "__name__")
        if type(module) is str:
            return module.partition(".")[0] in own_packages
    # As in `Account(5).validate()`.
    return not names


@cache
def _has_assert(code: CodeType) -> bool:
    if "AssertionError" in code.co_names:
        return True
    # Its name from Python 3.14 on is LOAD_COMMON_CONSTANT.
    return any(
        "ASSERTION" in step.opname or step.argrepr == "AssertionError" for step in dis.get_instructions(code)
    )
