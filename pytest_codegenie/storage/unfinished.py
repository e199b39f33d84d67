"""The note beside a trace which says that a later run set out to replace it, and did not.

The trace itself is never touched, since it may be committed, or be someone's baseline.
"""

from __future__ import annotations

import os
import re
from contextlib import suppress
from pathlib import Path

from pytest_codegenie._util.hashing import content_hash_bytes

NOTE_SUFFIX = ".unfinished"

_TEXT = """\
A run began that was to replace the trace beside this file, and has not written it. Until one does, the trace
passes no gate. It still serves as a baseline. Delete this file to accept it as it is.
"""
_SCHEMA = re.compile(rb'"schema":\s*"codegenie\.trace/')
_HASH = re.compile(rb"blake3:[0-9a-f]{64}")


def note_of(trace: Path) -> Path:
    """Return where the note of a trace file is, if it has one."""
    return Path(os.path.realpath(trace) + NOTE_SUFFIX)


def mark_unfinished(trace: Path) -> bool:
    """Leave the note beside a trace, if there is a trace and it has none. Return whether that was done."""
    if not os.path.isfile(trace) or is_unfinished(trace):
        return False
    # Where no note can be written no trace can, and the run says that itself.
    with suppress(OSError):
        content = trace.read_bytes()
        if _SCHEMA.search(content):
            note_of(trace).write_text(f"{_TEXT}{content_hash_bytes(content)}\n", encoding="utf-8")
            return True
    return False


def mark_finished(trace: Path) -> None:
    """Remove the note of a trace."""
    with suppress(OSError):
        note_of(trace).unlink()


def is_unfinished(trace: Path) -> bool:
    """Return whether a trace has a note, and has not been replaced since, as by `git pull`."""
    if not os.path.lexists(note_of(trace)):
        return False
    # A note that a full disk cut short, or that cannot be read, still counts.
    with suppress(OSError):
        named = _HASH.search(note_of(trace).read_bytes())
        if named:
            return named[0].decode() == content_hash_bytes(trace.read_bytes())
    return True
