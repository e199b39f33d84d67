"""Assert that running some code opens no file."""

from __future__ import annotations

import os
import sys
import sysconfig
from functools import cache
from pathlib import Path
from types import FrameType, TracebackType
from typing import Self

from pytest_codegenie._util.words import plural
from pytest_codegenie.kit.memory import may_replace_error

_MOST_OPENS_SHOWN = 20
_STANDARD_LIBRARY = (sysconfig.get_path("stdlib"), "<frozen ")
# The assertions whose blocks are running. The one audit hook tells them all.
_watchers: list[assert_no_file_opens] = []


class assert_no_file_opens:
    """Fail if Python opens, or tries to open, a file at or under `under` in the block, on any thread."""

    def __init__(self, under: str | os.PathLike[str]) -> None:
        under = os.path.expanduser(under)
        self._under = Path(os.path.abspath(under))
        self._roots = {self._under, Path(os.path.realpath(under))}
        self._opens: list[str] = []

    def __enter__(self) -> Self:
        _install_audit_hook()
        self._opens = []
        _watchers.append(self)
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        __tracebackhide__ = True
        _watchers.remove(self)
        # Here and not in the hook, whose exception the code under test could swallow.
        if self._opens and may_replace_error(error):
            heading = f"{plural(len(self._opens), 'file open')} under {self._under}:"
            raise AssertionError("\n  ".join([heading, *self._opens[:_MOST_OPENS_SHOWN]]))

    def _record_open(self, name: str, frame: FrameType | None) -> None:
        """Note an open, and the line that made it, if the file is watched by its name or through a link."""
        path = Path(os.path.abspath(name))
        if not (self._is_watched(path) or self._is_watched(Path(os.path.realpath(name)))):
            return
        if frame is None:
            self._opens.append(str(path))
        else:
            caller = _first_caller_outside_standard_library(frame)
            self._opens.append(f"{path}, by {caller.f_code.co_filename}:{caller.f_lineno}")

    def _is_watched(self, path: Path) -> bool:
        return any(path.is_relative_to(root) for root in self._roots)


def _first_caller_outside_standard_library(frame: FrameType) -> FrameType:
    while frame.f_back is not None and _is_in_standard_library(frame.f_code.co_filename):
        frame = frame.f_back
    return frame


def _is_in_standard_library(file: str) -> bool:
    return file.startswith(_STANDARD_LIBRARY) and "site-packages" not in file


@cache
def _install_audit_hook() -> None:
    """Start listening for opens. This runs once, since an audit hook cannot be removed."""
    sys.addaudithook(_on_audit_event)


def _on_audit_event(event: str, args: tuple[object, ...]) -> None:
    """Tell each watcher of a file that is opened by its name."""
    if not _watchers or event != "open" or not isinstance(args[0], str | bytes | os.PathLike):
        return
    name = os.fsdecode(args[0])
    # No file has such a name, and resolving it would raise.
    if "\0" in name:
        return
    # A copy, since another thread may enter or leave a block.
    for watcher in tuple(_watchers):
        watcher._record_open(name, sys._getframe().f_back)
