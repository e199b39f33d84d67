"""A limit on the memory that a block of code takes at its peak."""

from __future__ import annotations

import gc
import re
import sys
import tracemalloc
from contextlib import suppress
from types import TracebackType
from typing import Self

_SIZE = re.compile(r"(?i)\s*(\d[\d_]*(?:\.\d+)?)\s*(?:([kmg])(i?))?b\s*")


class assert_peak_memory:
    """Fail if Python's allocations rise by more than `limit` at any moment in the block.

    `limit` is a number of bytes, or text such as `"1 MiB"` or `"500 kB"`. Afterwards, `peak` holds
    the rise in bytes.
    """

    def __init__(self, limit: int | str) -> None:
        __tracebackhide__ = True
        self.limit = _bytes_in(limit)
        self.peak = 0
        self._is_open = False
        self.failure: AssertionError | None = None

    def __enter__(self) -> Self:
        if self._is_open:
            raise RuntimeError("This limit is already measuring. Call assert_peak_memory again to nest one.")
        self._is_open = True
        self._was_tracing = tracemalloc.is_tracing()
        self._frames = tracemalloc.get_traceback_limit() if self._was_tracing else 1
        if self._was_tracing:
            # Traced garbage that is freed inside the block would hide as much growth.
            gc.collect()
        else:
            tracemalloc.start(self._frames)
        self._witness = object()
        self._earlier_peak = tracemalloc.get_traced_memory()[1]
        self._reset_peak = tracemalloc.reset_peak
        self._reset_peak()
        self._start = self._highest = tracemalloc.get_traced_memory()[0]
        tracemalloc.reset_peak = self._note_then_reset
        return self

    def _note_then_reset(self) -> None:
        """Stands in for `reset_peak`, which a nested measurement calls and which would erase our peak."""
        self._highest = max(self._highest, tracemalloc.get_traced_memory()[1])
        self._reset_peak()

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        __tracebackhide__ = True
        self._highest = max(self._highest, tracemalloc.get_traced_memory()[1])
        self.peak = self._highest - self._start
        # Stopping or clearing forgets every allocation, this one too.
        was_disturbed = tracemalloc.get_object_traceback(self._witness) is None
        tracemalloc.reset_peak, self._is_open = self._reset_peak, False
        if not self._was_tracing:
            tracemalloc.stop()
        elif not tracemalloc.is_tracing():
            tracemalloc.start(self._frames)
        elif not was_disturbed:
            _raise_peak_to(max(self._earlier_peak, self._highest))
        if may_replace(error) and (was_disturbed or self.peak > self.limit):
            self.failure = AssertionError(
                "tracemalloc was stopped or cleared inside the block, so its peak is unknown"
                if was_disturbed
                else f"peak memory {_shown(self.peak)} is over the limit of {_shown(self.limit)}"
            )
            raise self.failure


def may_replace(error: BaseException | None) -> bool:
    """`pytest.raises` may expect the block's error, and our failure must not be lost with it."""
    return error is None or (isinstance(error, Exception) and not isinstance(error, AssertionError))


def _raise_peak_to(size: int) -> None:
    """Give the caller its own peak back. tracemalloc has no setter, but zeroed bytes cost no real memory."""
    current, peak = tracemalloc.get_traced_memory()
    if peak < size:
        with suppress(MemoryError):
            bytes(max(size - current - sys.getsizeof(b""), 0) + 256)


def _bytes_in(limit: int | str) -> int:
    __tracebackhide__ = True
    if type(limit) is int and limit >= 0:
        return limit
    if isinstance(limit, str) and (found := _SIZE.fullmatch(limit)):
        power = " kmg".index((found[2] or " ").lower())
        return int(float(found[1]) * (1024 if found[3] else 1000) ** power)
    raise ValueError(f'{limit!r} is no memory limit. Give a number of bytes, or text such as "1 MiB".')


def _shown(size: int) -> str:
    for unit, scale in (("GiB", 2**30), ("MiB", 2**20), ("KiB", 2**10)):
        if size >= scale:
            return f"{size / scale:.4g} {unit} ({size:,} bytes)"
    return f"{size} bytes"
