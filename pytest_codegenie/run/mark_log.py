"""Note where each marker is made, so that those which no test ends up with can be named.

pytest keeps no such record, and drops a mark together with whatever it was put on.
"""

from __future__ import annotations

import sys
from bisect import bisect_left
from collections.abc import Iterable
from inspect import CO_OPTIMIZED
from types import CodeType, FrameType
from typing import Any

import pytest

#: The file and line of each call that led to a mark, out to the module, class, hook or fixture that began it.
Calls = tuple[tuple[str, int], ...]

#: The bytecode of about 150 marked tests.
_MAX_OFFSET_WITHOUT_A_TABLE = 12_000


class MarkLog:
    """Watches pytest's marker decorators until the run ends. Marks are known by their identity."""

    def __init__(self, config: pytest.Config, marker_names: frozenset[str]) -> None:
        self.marker_names = marker_names
        self.marks: dict[int, pytest.Mark] = {}
        self.calls: dict[int, Calls] = {}
        #: The marks from which another was made, which takes their place.
        self.replaced: set[int] = set()
        #: The marks that derive from one made before the log began, as in a plugin that `-p` loads.
        self.from_before: set[int] = set()
        #: The marks that the running code has made and not yet applied, with the identity of that code.
        self._fresh: dict[int, int] = {}
        self._line_tables: dict[int, tuple[CodeType, list[tuple[int, int, int | None]]]] = {}
        self._watch(config)

    def forget(self, identities: Iterable[int]) -> None:
        """Free the notes on these marks."""
        kept = self.marks.keys() - identities
        self.marks = {identity: self.marks[identity] for identity in kept}
        self.calls = {identity: self.calls[identity] for identity in kept}
        self._fresh.clear()
        self._line_tables.clear()

    def _watch(self, config: pytest.Config) -> None:
        original_call: Any = pytest.MarkDecorator.__call__
        original_with_args = pytest.MarkDecorator.with_args

        def call(decorator: pytest.MarkDecorator, /, *args: object, **kwargs: object) -> object:
            __tracebackhide__ = True
            mark = decorator.mark
            if mark.name not in self.marker_names:
                return original_call(decorator, *args, **kwargs)
            caller = sys._getframe(1)
            if not args or isinstance(args[0], str):
                return self._add(original_with_args(decorator, *args, **kwargs), mark, caller)
            if self._fresh.pop(id(mark), None) != id(caller.f_code):
                # One constant may be put on many functions, so each gets an equal mark of its own.
                decorator = self._add(original_with_args(decorator), mark, caller)
                self._fresh.pop(id(decorator.mark))
            return original_call(decorator, *args, **kwargs)

        def with_args(decorator: pytest.MarkDecorator, /, *args: object, **kwargs: object) -> object:
            result = original_with_args(decorator, *args, **kwargs)
            if result.mark.name not in self.marker_names:
                return result
            caller = sys._getframe(1)
            if caller.f_code is original_call.__code__:
                caller = sys._getframe(3)
            return self._add(result, decorator.mark, caller)

        patch = pytest.MonkeyPatch()
        patch.setattr(pytest.MarkDecorator, "__call__", call)
        patch.setattr(pytest.MarkDecorator, "with_args", with_args)
        config.add_cleanup(patch.undo)

    def _add(
        self, made: pytest.MarkDecorator, parent: pytest.Mark, caller: FrameType
    ) -> pytest.MarkDecorator:
        identity = id(made.mark)
        self.marks[identity] = made.mark
        self.calls[identity] = self._calls_up_from(caller)
        self._fresh[identity] = id(caller.f_code)
        if id(parent) in self.marks:
            self.replaced.add(id(parent))
        if id(parent) in self.from_before or (parent.args and id(parent) not in self.marks):
            self.from_before.add(identity)
        return made

    def _calls_up_from(self, frame: FrameType | None) -> Calls:
        calls: Calls = ()
        while frame is not None and frame.f_globals.get("__package__") != "pluggy":
            # Not the code's file name, which in cached bytecode may be that of a folder since moved.
            calls += ((frame.f_globals.get("__file__") or "", self._line_of(frame)),)
            if not frame.f_code.co_flags & CO_OPTIMIZED:
                break
            frame = frame.f_back
        return calls

    def _line_of(self, frame: FrameType) -> int:
        """Return `frame.f_lineno`, which itself takes longer the further down a module it is."""
        if frame.f_lasti < _MAX_OFFSET_WITHOUT_A_TABLE:
            return frame.f_lineno
        code = frame.f_code
        if id(code) not in self._line_tables:
            self._line_tables[id(code)] = code, list(code.co_lines())
        table = self._line_tables[id(code)][1]
        return table[bisect_left(table, (frame.f_lasti + 1,)) - 1][2] or code.co_firstlineno


_LOG: pytest.StashKey[MarkLog] = pytest.StashKey()


def mark_log_of(config: pytest.Config, marker_names: frozenset[str]) -> MarkLog:
    """Return the run's log, which watches these markers from now on. The first call starts it."""
    if _LOG not in config.stash:
        config.stash[_LOG] = MarkLog(config, marker_names)
    log = config.stash[_LOG]
    log.marker_names = marker_names
    return log


def marks_on(items: Iterable[pytest.Item], marker_names: frozenset[str]) -> dict[int, pytest.Mark]:
    """Return the marks that the items have or inherit, by their identity."""
    nodes: list[Any] = list(items)
    for parent in {id(node.parent): node.parent for node in nodes}.values():
        nodes += parent.listchain()
    return {id(mark): mark for node in nodes for mark in node.own_markers if mark.name in marker_names}
