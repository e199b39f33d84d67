"""Note where each marker is made, so that those which no test ends up with can be named.

pytest keeps no such record, and drops a mark together with whatever it was put on.
"""

from __future__ import annotations

import sys
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable
from inspect import CO_OPTIMIZED
from operator import itemgetter
from types import CodeType, FrameType
from typing import Any, NamedTuple

import pytest

#: A file, some of its code, and the offset of a call in that. Asking a frame for its line is slow.
Call = tuple[str, CodeType, int]


class MadeMark(NamedTuple):
    """A mark, with the calls that led to it."""

    mark: pytest.Mark
    #: From the one that made it, out to the module, class body, hook or fixture that began it.
    calls: list[Call]
    #: It derives from a mark with IDs that was made before the log began, as in the first `conftest.py`.
    is_from_before: bool


class MarkLog:
    """Watches pytest's marker decorators until the run ends."""

    def __init__(self, config: pytest.Config, marker_names: frozenset[str]) -> None:
        #: By the mark's identity. A mark from which another is made hands its place on to that.
        self.marks: dict[int, MadeMark] = {}
        #: The marks that have handed their place on.
        self.used: dict[int, MadeMark] = {}
        self._marker_names = marker_names
        self._line_tables: dict[int, list[tuple[int, int, int | None]]] = {}
        self._watch(config)

    def find(self, mark: pytest.Mark) -> MadeMark | None:
        """Return how a mark was made, if that was seen."""
        return self.marks.get(id(mark)) or self.used.get(id(mark))

    def line_of(self, call: Call) -> int:
        """Return the line of a call."""
        _, code, offset = call
        if id(code) not in self._line_tables:
            self._line_tables[id(code)] = list(code.co_lines())
        table = self._line_tables[id(code)]
        return table[bisect_right(table, offset, key=itemgetter(0)) - 1][2] or code.co_firstlineno

    def calls_by_file(self) -> dict[str, list[Call]]:
        """Return every call that led to a mark."""
        calls = defaultdict(list)
        for made in (*self.marks.values(), *self.used.values()):
            for call in made.calls:
                calls[call[0]].append(call)
        return calls

    def forget_lines(self) -> None:
        """Free the tables that `line_of` made."""
        self._line_tables.clear()

    def _watch(self, config: pytest.Config) -> None:
        names = self._marker_names
        original_call: Any = pytest.MarkDecorator.__call__
        original_with_args = pytest.MarkDecorator.with_args

        def call(decorator: pytest.MarkDecorator, /, *args: object, **kwargs: object) -> object:
            __tracebackhide__ = True
            if decorator.mark.name in names and args and not isinstance(args[0], str):
                # Each function or class gets an equal mark of its own, as one constant may be put on many.
                decorator = decorator.with_args()
            return original_call(decorator, *args, **kwargs)

        def with_args(decorator: pytest.MarkDecorator, /, *args: object, **kwargs: object) -> object:
            result = original_with_args(decorator, *args, **kwargs)
            if result.mark.name in names:
                caller = sys._getframe(1)
                while caller.f_back and id(caller.f_code) in passing_through:
                    caller = caller.f_back
                self._add(result.mark, decorator.mark, caller)
            return result

        passing_through = (id(call.__code__), id(original_call.__code__))
        patch = pytest.MonkeyPatch()
        patch.setattr(pytest.MarkDecorator, "__call__", call)
        patch.setattr(pytest.MarkDecorator, "with_args", with_args)
        config.add_cleanup(patch.undo)

    def _add(self, mark: pytest.Mark, parent: pytest.Mark, caller: FrameType) -> None:
        is_from_before = False
        if id(parent) in self.marks:
            self.used[id(parent)] = self.marks.pop(id(parent))
        elif parent.args or parent.kwargs:
            is_from_before = id(parent) not in self.used
        self.marks[id(mark)] = MadeMark(mark, _calls_up_from(caller), is_from_before)


def _calls_up_from(frame: FrameType | None) -> list[Call]:
    calls = []
    while frame is not None:
        namespace = frame.f_globals
        if namespace.get("__package__") == "pluggy":
            break
        # Not the code's file name, which in cached bytecode may be that of a folder since moved.
        calls.append((namespace.get("__file__") or "", frame.f_code, frame.f_lasti))
        if not frame.f_code.co_flags & CO_OPTIMIZED:
            break
        frame = frame.f_back
    return calls


def marks_on(items: Iterable[pytest.Item], marker_names: frozenset[str]) -> dict[int, pytest.Mark]:
    """Return the marks that the items have or inherit, by their identity."""
    marks = {}
    seen = set()
    for item in items:
        node: Any = item
        while node is not None and id(node) not in seen:
            seen.add(id(node))
            for mark in node.own_markers:
                if mark.name in marker_names:
                    marks[id(mark)] = mark
            node = node.parent
    return marks
