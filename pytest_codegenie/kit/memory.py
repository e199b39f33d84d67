"""A limit on the memory that a block of code takes at its peak."""

from __future__ import annotations

import gc
import re
import sys
import tracemalloc
from contextlib import suppress
from types import TracebackType
from typing import Self

from pytest_codegenie.observer.signs import SIGN_EVENT, Sign

# A number and a unit, such as "1.5 MiB" or "10_000 B".
_SIZE = re.compile(r"\s*(?P<number>\d[\d_]*(?:\.\d+)?)\s*(?P<unit>(?:[kmg]i?)?b)\s*", re.IGNORECASE)
_BYTES_PER_UNIT = {"b": 1, "kb": 10**3, "mb": 10**6, "gb": 10**9, "kib": 2**10, "mib": 2**20, "gib": 2**30}


class assert_peak_memory:
    """Fail if Python's allocations rise by more than `limit` at any moment in the block.

    `limit` is a number of bytes, or text such as `"1 MiB"` or `"500 kB"`. Afterwards, `peak` holds
    the rise in bytes.
    """

    def __init__(self, limit: int | str) -> None:
        __tracebackhide__ = True
        self.limit = _parse_limit(limit)
        self.peak = 0
        #: The error that this limit raised, by which a caller can tell it from the block's own.
        self.failure: AssertionError | None = None
        self._is_measuring = False

    def __enter__(self) -> Self:
        if self._is_measuring:
            raise RuntimeError("This limit is already measuring. Call assert_peak_memory again to nest one.")
        self._is_measuring = True
        sys.audit(SIGN_EVENT, Sign.MEMORY_LIMIT)
        self._was_tracing = tracemalloc.is_tracing()
        if self._was_tracing:
            self._frames = tracemalloc.get_traceback_limit()
            # Traced garbage that is freed inside the block would hide as much growth.
            gc.collect()
        else:
            tracemalloc.start(1)
        # Stopping or clearing tracemalloc forgets every allocation, and so this one.
        self._witness = object()
        self._earlier_peak = _traced_peak()
        self._reset_peak = tracemalloc.reset_peak
        self._reset_peak()
        self._start, _ = tracemalloc.get_traced_memory()
        self._highest = self._start
        tracemalloc.reset_peak = self._note_peak_then_reset
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        __tracebackhide__ = True
        self._highest = max(self._highest, _traced_peak())
        self.peak = self._highest - self._start
        was_disturbed = tracemalloc.get_object_traceback(self._witness) is None
        self._restore_tracemalloc(was_disturbed)
        self._is_measuring = False
        if was_disturbed:
            problem = "tracemalloc was stopped or cleared inside the block, so its peak is unknown"
        elif self.peak > self.limit:
            problem = f"peak memory {_format_size(self.peak)} is over the limit of {_format_size(self.limit)}"
        else:
            return
        if may_replace_error(error):
            self.failure = AssertionError(problem)
            raise self.failure

    def _note_peak_then_reset(self) -> None:
        """Stand in for `reset_peak`, which a nested measurement calls and which would erase our peak."""
        self._highest = max(self._highest, _traced_peak())
        self._reset_peak()

    def _restore_tracemalloc(self, was_disturbed: bool) -> None:
        """Leave tracemalloc as it was found, its own peak included."""
        tracemalloc.reset_peak = self._reset_peak
        if not self._was_tracing:
            tracemalloc.stop()
        elif not tracemalloc.is_tracing():
            tracemalloc.start(self._frames)
        elif not was_disturbed:
            _raise_peak_to(max(self._earlier_peak, self._highest))


def may_replace_error(error: BaseException | None) -> bool:
    """Return whether an assertion may raise its own failure over the error that ended its block.

    `pytest.raises` may expect that error, and the failure must not be lost with it. Another failure,
    a skip or an interrupt is left alone.
    """
    return error is None or (isinstance(error, Exception) and not isinstance(error, AssertionError))


def _traced_peak() -> int:
    _, peak = tracemalloc.get_traced_memory()
    return peak


def _raise_peak_to(size: int) -> None:
    """Make tracemalloc's peak at least `size`. It has no setter, but zeroed bytes cost no real memory."""
    current, peak = tracemalloc.get_traced_memory()
    if peak < size:
        missing = max(size - current - sys.getsizeof(b""), 0)
        with suppress(MemoryError):
            # A little more, for the small objects that are freed in between.
            bytes(missing + 256)


def _parse_limit(limit: int | str) -> int:
    """Return a limit in bytes."""
    __tracebackhide__ = True
    # Not `isinstance`, for which True is an int.
    if type(limit) is int and limit >= 0:
        return limit
    if isinstance(limit, str):
        found = _SIZE.fullmatch(limit)
        if found:
            return int(float(found["number"]) * _BYTES_PER_UNIT[found["unit"].lower()])
    raise ValueError(f'{limit!r} is not a memory limit. Give a number of bytes, or text such as "1 MiB".')


def _format_size(size: int) -> str:
    for unit in ("GiB", "MiB", "KiB"):
        scale = _BYTES_PER_UNIT[unit.lower()]
        if size >= scale:
            return f"{size / scale:.4g} {unit} ({size:,} bytes)"
    return f"{size} bytes"
