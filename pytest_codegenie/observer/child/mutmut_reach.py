"""Bring mutants to code that mutmut's own switch misses. No other module uses mutmut's functions.

The switch goes by a module's name, and acts when a function is called. So it misses a file that is imported
under a second name, and an inner function that was made on import, such as a decorator's wrapper.
"""

from __future__ import annotations

import gc
import os
import sys
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from types import CodeType, FunctionType
from typing import Any

from .plan import PLAN, project_name

# mutmut names the unchanged copy of `f` `x_f__mutmut_orig`, and its mutants `x_f__mutmut_1` and so on.
_COPY = "__mutmut_"
_INSIDE_UNCHANGED_COPY = f"{_COPY}orig.<locals>."
#: The names that each file is imported under. Its mutants go by the first.
_MODULES: dict[str, list[str]] = PLAN["modules"]


def accept_module_names() -> None:
    """Have mutmut count calls under any name of a module. By itself it refuses one that starts with `src`."""
    # On import, this reads the variable.
    from mutmut.mutation import trampoline

    # Or a Python that a test starts would count calls too, and fail on the settings or the name.
    os.environ["MUTANT_UNDER_TEST"] = ""
    first_names = {name: names[0] for names in _MODULES.values() for name in names}
    if all(name == first and name.partition(".")[0] != "src" for name, first in first_names.items()):
        return

    def count_call(name: str, **_: object) -> None:
        module, _dot, function = name.rpartition(".")
        _count_as_called(first_names.get(module, module), function)

    vars(trampoline)["record_trampoline_hit"] = count_call


def count_makers_as_called() -> None:
    """Have mutmut try the mutants of the functions that made inner ones on import. It wants a call first."""
    for file, function in inner_functions():
        _count_as_called(_MODULES[file][0], function)


@cache
def inner_functions() -> dict[tuple[str, str], list[FunctionType]]:
    """Return the inner functions that exist on the first call, by the file and mutmut's name of the outer."""
    found = defaultdict(list)
    for each in gc.get_objects():
        if type(each) is FunctionType and _INSIDE_UNCHANGED_COPY in each.__code__.co_qualname:
            file = project_name(each.__code__.co_filename)
            outer = each.__code__.co_qualname.partition(_INSIDE_UNCHANGED_COPY)[0].rpartition(".")[2]
            if file in _MODULES:
                found[file, outer].append(each)
    return found


def switch_on(mutant: str, file: str) -> bool:
    """Put the mutant where mutmut's switch misses it. Return whether that is possible."""
    copy = mutant.rpartition(".")[2]
    function = copy.rpartition(_COPY)[0]
    for inner in inner_functions().get((file, function), ()):
        copies = _copies_of(function, inner.__globals__)
        mutated = _counterpart(inner.__code__, copies["_mutmut_orig"].__code__, copies[copy].__code__)
        # The function keeps the variables that it closed over, so the new code must want the same.
        if mutated is None or mutated.co_freevars != inner.__code__.co_freevars:
            return False
        inner.__code__ = mutated
    for name in _MODULES[file][1:]:
        copies = _copies_of(function, getattr(sys.modules.get(name), "__dict__", {}))
        if copy in copies:
            copies["_mutmut_orig"] = copies[copy]
    return True


def _count_as_called(module: str, function: str) -> None:
    from mutmut.state import state

    state()._stats.add(f"{module}.{function}")


def _copies_of(function: str, namespace: dict[str, Any]) -> Any:
    """Return mutmut's table of a function's copies, from a module's variables."""
    return namespace.get(f"mutants_{function}__mutmut", {})


def _counterpart(inner: CodeType, unchanged: CodeType, mutated: CodeType) -> CodeType | None:
    """Return the code that is to `mutated` what `inner` is to `unchanged`, or None if it is gone."""
    name = inner.co_qualname.removeprefix(unchanged.co_qualname)
    before = list(_code_named(name, unchanged))
    after = list(_code_named(name, mutated))
    if len(before) != len(after) or inner not in before:
        return None
    return after[before.index(inner)]


def _code_named(name: str, outer: CodeType) -> Iterator[CodeType]:
    """Yield the code of each function inside `outer` whose qualified name goes on with this."""
    waiting = [outer]
    while waiting:
        code = waiting.pop()
        if code.co_qualname == outer.co_qualname + name:
            yield code
        waiting += [constant for constant in code.co_consts if isinstance(constant, CodeType)]
