"""Results that are slow to work out, kept between runs. Losing one costs only time.

An entry counts only for the same content, settings and code, never for a file's size or time.
"""

from __future__ import annotations

import io
import os
import pickle
import sys
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from blake3 import blake3

from pytest_codegenie._util.files import write_atomically


class _OnlyRecords(pickle.Unpickler):
    """Plain pickle would run whatever the file names."""

    def __init__(self, content: bytes, records: Mapping[tuple[str, str], type]) -> None:
        super().__init__(io.BytesIO(content))
        self._records = records

    def find_class(self, module: str, name: str) -> type:
        if (module, name) not in self._records:
            raise pickle.UnpicklingError(f"{module}.{name} is not a record that this cache holds")
        return self._records[module, name]


class Cache:
    def __init__(self, folder: Path | None, name: str, settings: object, records: Iterable[type]) -> None:
        """`records` are the classes that results may hold. Without a folder it keeps nothing."""
        self._records = {(record.__module__, record.__qualname__): record for record in records}
        self._file = folder and folder / name
        self._seal = ascii((settings, _code_version())).encode()
        #: From a key to a fingerprint of the input, and the pickled result.
        self._entries: dict[str, tuple[bytes, bytes]] = {}
        self._is_changed = False
        with suppress(Exception):
            content = self._file.read_bytes() if self._file and self._file.is_file() else b""
            if content[:32] == self._checksum(payload := content[32:]):
                self._entries = _OnlyRecords(payload, {}).load()

    def get(self, key: str, fingerprint: bytes) -> Any:
        """A new copy of the result each time, or None."""
        known, result = self._entries.get(key, (None, b""))
        with suppress(Exception):
            return _OnlyRecords(result, self._records).load() if known == fingerprint else None
        return None

    def put(self, key: str, fingerprint: bytes, result: object) -> None:
        if self._file:
            self._entries[key] = fingerprint, pickle.dumps(result, pickle.HIGHEST_PROTOCOL)
            self._is_changed = True

    def clear(self) -> None:
        self._entries = {}

    def save(self) -> None:
        """Whole or not at all, so of two runs at once the later one wins."""
        if self._file and self._is_changed:
            payload = pickle.dumps(self._entries, pickle.HIGHEST_PROTOCOL)
            with suppress(OSError):
                write_atomically(self._file, [self._checksum(payload), payload])
            self._is_changed = False

    def _checksum(self, payload: bytes) -> bytes:
        return blake3(self._seal).update(payload).digest()


def default_folder(root: Path) -> Path:
    """The one that pytest gives us by default, and that `pytest --cache-clear` removes."""
    # pytest marks its cache for git only where it made the folder itself.
    with suppress(OSError):
        if not os.path.lexists(root / ".pytest_cache"):
            write_atomically(root / ".pytest_cache/.gitignore", b"*\n")
    return root / ".pytest_cache/d/codegenie"


def fingerprint_of(content: bytes) -> bytes:
    return blake3(content).digest(16)


@cache
def _code_version() -> bytes:
    """Our readers' source, and the installs of the parsers that they use."""
    hasher, package = blake3(sys.version.encode()), Path(__file__).parent.parent
    for file in sorted(package.rglob("*.py")):
        hasher.update(file.read_bytes())
    for library in ("markdown_it", "yaml"):
        if (spec := find_spec(library)) and spec.origin:
            hasher.update(b"%d" % os.stat(spec.origin).st_mtime_ns)
    return hasher.digest()
