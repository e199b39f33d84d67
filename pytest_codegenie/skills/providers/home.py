"""The folder that holds the providers' settings and caches, and the locks that guard writing there."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from pytest_codegenie._util.files import absolute
from pytest_codegenie._util.progress import Progress
from pytest_codegenie.errors import CodegenieError

_LONGEST_WAIT_SECONDS = 600


def codegenie_home() -> Path:
    """Return `$CODEGENIE_HOME`, or `~/.codegenie` where that is not set."""
    home = os.environ.get("CODEGENIE_HOME") or "~/.codegenie"
    return absolute(Path(os.path.expanduser(home)))


@contextmanager
def write_lock(file: Path, progress: Progress) -> Iterator[None]:
    """Let one process at a time run the block, and report an `OSError` in it as a failed write.

    The system frees the lock if its holder is killed.
    """
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        lock = FileLock(file)
        try:
            lock.acquire(timeout=0)
        except Timeout:
            progress("Waiting for another codegenie")
            lock.acquire(timeout=_LONGEST_WAIT_SECONDS)
        try:
            yield
        finally:
            lock.release()
    except Timeout:
        raise CodegenieError("SKILL_CACHE_BUSY", f"Another process holds {file}.", "Let it finish.") from None
    except OSError as error:
        message = f"Cannot write {error.filename or file.parent}: {error.strerror}."
        raise CodegenieError("WRITE_FAILED", message) from error
