"""The values around a check: those of a running function, or the few that are known before it runs."""

from __future__ import annotations

import builtins
import sys
from collections.abc import Mapping
from functools import cached_property
from types import CodeType, FrameType, FunctionType
from typing import Any

from .sources import SOURCES, ParsedFunction, Source
from .values import UNKNOWN, is_immutable, is_self_contained, member

#: A file, a line and a column.
Position = tuple[str, int, int]


class Scene:
    """A function that is not running. Only its module's values are known."""

    is_running = False

    def __init__(self, source: Source, function: ParsedFunction, namespace: Mapping[str, object]) -> None:
        self.source = source
        self.function = function
        self.namespace = namespace
        #: The calls that went to a mock which has since been taken away.
        self.mocked_calls: set[Position] = set()
        arguments = function.node.args
        named = [
            *arguments.posonlyargs,
            *arguments.args,
            *arguments.kwonlyargs,
            arguments.vararg,
            arguments.kwarg,
        ]
        self.parameters = {argument.arg for argument in named if argument}

    @cached_property
    def variables(self) -> Mapping[str, object]:
        """The local variables whose values are known."""
        return {}

    def is_local(self, name: str) -> bool:
        """Return whether a name is the function's own, and not its module's."""
        return name in self.parameters or name in self.variables or bool(self.function.bindings(name))

    def value_of(self, names: list[str]) -> object:
        """Return the value of a dotted name, or `UNKNOWN`."""
        if not names:
            return UNKNOWN
        if self.is_local(names[0]):
            value = self.variables.get(names[0], UNKNOWN)
        else:
            value = self.namespace.get(names[0], vars(builtins).get(names[0], UNKNOWN))
        for name in names[1:]:
            value = member(value, name)
        return value

    def caller(self) -> RunningScene | None:
        """Return the function of the tests that called this one, if that is known."""
        return None

    def is_own_fixture(self, name: str) -> bool:
        """Return whether a parameter is a fixture that gives only values of the tests' own."""
        return False


class RunningScene(Scene):
    """A function that is running as part of the test `item`."""

    is_running = True

    def __init__(
        self, frame: FrameType, function: ParsedFunction, item: Any, mocked_calls: set[Position]
    ) -> None:
        super().__init__(SOURCES[frame.f_code.co_filename], function, frame.f_globals)
        self.frame = frame
        self.mocked_calls = mocked_calls
        self._item = item

    @cached_property
    def variables(self) -> Mapping[str, object]:
        """The local variables."""
        code = self.frame.f_code
        kept_by_frame = self.frame.f_locals
        variables = dict(kept_by_frame)
        # Before 3.13 the frame holds on to this snapshot, and so to objects that the test wants freed.
        may_use_it = self.function.uses("locals") or self.function.uses("vars")
        if sys.version_info < (3, 13) and not may_use_it:
            for name in (*code.co_varnames, *code.co_cellvars, *code.co_freevars):
                kept_by_frame.pop(name, None)
        return variables

    def is_local(self, name: str) -> bool:
        """Return whether a name is the function's own. The compiler knows of most, which saves a search."""
        code = self.frame.f_code
        if code.co_name != self.function.node.name or any(type(each) is CodeType for each in code.co_consts):
            return super().is_local(name)
        return name in code.co_varnames or name in self.variables

    def caller(self) -> RunningScene | None:
        """Return the function of the tests that called this one, if one did."""
        frame = self.frame.f_back
        if frame is None or self.frame.f_code.co_name != self.function.node.name:
            return None
        function = function_of(frame)
        if function is None:
            return None
        return RunningScene(frame, function, self._item, self.mocked_calls)

    def is_own_fixture(self, name: str) -> bool:
        """Return whether a parameter is a fixture that gives only values of the tests' own."""
        if self.function.node.name != getattr(self._item, "originalname", None):
            return False
        fixtures = fixtures_of(self._item)
        if name not in fixtures or fixtures[name].argnames or type(fixtures[name].func) is not FunctionType:
            return False
        # Another fixture or an earlier test may have handed it to the production code.
        is_shared = fixtures[name].scope != "function" or any(name in f.argnames for f in fixtures.values())
        if is_shared and not is_immutable(self.variables.get(name, UNKNOWN)):
            return False
        return is_self_contained(fixtures[name].func)


def function_of(frame: FrameType) -> ParsedFunction | None:
    """Return the function of the tests that a frame is in, or None if it is in other code."""
    source = SOURCES.get(frame.f_code.co_filename)
    if source is None:
        return None
    return source.function_at(frame.f_lineno)


def fixtures_of(item: Any) -> dict[str, Any]:
    """Return pytest's definition of each fixture that a test uses, by name."""
    definitions = getattr(getattr(item, "_fixtureinfo", None), "name2fixturedefs", {})
    return {name: overridden[-1] for name, overridden in definitions.items() if overridden}
