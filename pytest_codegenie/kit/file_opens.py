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
from pytest_codegenie.kit.memory import may_replace

_MOST_SHOWN = 20
_STANDARD_LIBRARY = (sysconfig.get_path("stdlib"), "<frozen ")
_watching: list[assert_no_file_opens] = []


class assert_no_file_opens:
    """Fail if Python opens, or tries to open, a file at or under `under` in the block, on any thread."""

    def __init__(self, under: str | os.PathLike[str]) -> None:
        under = os.path.expanduser(under)
        self._under = Path(os.path.abspath(under))
        self._roots = {self._under, Path(os.path.realpath(under))}
        self._opens: list[str] = []

    def __enter__(self) -> Self:
        _install_hook()
        self._opens = []
        _watching.append(self)
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        __tracebackhide__ = True
        _watching.remove(self)
        # Here and not in the hook, whose exception the code under test could swallow.
        if self._opens and may_replace(error):
            heading = f"{plural(len(self._opens), 'file open')} under {self._under}:"
            raise AssertionError("\n  ".join([heading, *self._opens[:_MOST_SHOWN]]))

    def _saw(self, name: str, frame: FrameType | None) -> None:
        paths = [Path(os.path.abspath(name)), Path(os.path.realpath(name))]
        if any(path.is_relative_to(root) for path in paths for root in self._roots):
            while frame and frame.f_back and _is_standard(frame.f_code.co_filename):
                frame = frame.f_back
            place = f", by {frame.f_code.co_filename}:{frame.f_lineno}" if frame else ""
            self._opens.append(f"{paths[0]}{place}")


def _is_standard(file: str) -> bool:
    return file.startswith(_STANDARD_LIBRARY) and "site-packages" not in file


@cache
def _install_hook() -> None:
    """Once, since an audit hook cannot be removed."""

    def hook(event: str, args: tuple[object, ...]) -> None:
        if _watching and event == "open" and isinstance(args[0], str | bytes | os.PathLike):
            name = os.fsdecode(args[0])
            for watcher in tuple(_watching) if "\0" not in name else ():
                watcher._saw(name, sys._getframe().f_back)

    sys.addaudithook(hook)
