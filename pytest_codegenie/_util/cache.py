"""Results that are slow to work out, kept between runs. Losing one costs only time.

An entry counts only for the same content, settings and code, never for the size or time of its input.
"""

from __future__ import annotations

import io
import os
import pickle
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from blake3 import blake3

from pytest_codegenie._util.files import write_atomically

_CHECKSUM_BYTES = 32
#: Another version of one of these may read the same spec differently.
_READING_LIBRARIES = ("chardet", "docutils", "docx", "gherkin", "markdown_it", "openpyxl", "reqif", "yaml")


class Cache:
    """One file of results, each under a key and the fingerprint of its input."""

    def __init__(self, folder: Path | None, name: str, settings: object, records: Iterable[type]) -> None:
        """Open the cache `name`. Without a folder it keeps nothing.

        `settings` is whatever else the results depend on, and `records` are the classes that they may hold.
        """
        self._records = {(record.__module__, record.__qualname__): record for record in records}
        self._settings = ascii(settings)
        self._file: Path | None = None
        #: From a key to the fingerprint of the input, and the pickled result.
        self._entries: dict[str, tuple[bytes, bytes]] = {}
        self._is_changed = False
        if folder is not None:
            self._file = folder / name
            # Whatever is wrong with the file, an empty cache is the right answer.
            with suppress(Exception):
                self._load(self._file)

    def get(self, key: str, fingerprint: bytes) -> Any:
        """Return a new copy of the result, or None if there is none for this fingerprint."""
        stored_fingerprint, pickled = self._entries.get(key, (None, b""))
        if stored_fingerprint != fingerprint:
            return None
        try:
            return _RecordUnpickler(pickled, self._records).load()
        except Exception:
            return None

    def put(self, key: str, fingerprint: bytes, result: object) -> None:
        """Keep a copy of the result, in place of any other under that key."""
        if self._file is not None:
            self._entries[key] = (fingerprint, pickle.dumps(result, pickle.HIGHEST_PROTOCOL))
            self._is_changed = True

    def clear(self) -> None:
        """Forget every result."""
        self._entries = {}

    def save(self) -> None:
        """Write the file if anything was added. It is replaced whole, so of two runs the later one wins."""
        if self._file is None or not self._is_changed:
            return
        payload = pickle.dumps(self._entries, pickle.HIGHEST_PROTOCOL)
        with suppress(OSError):
            write_atomically(self._file, [self._checksum(payload), payload])
        self._is_changed = False

    def _load(self, file: Path) -> None:
        if not file.is_file():
            return
        content = file.read_bytes()
        checksum = content[:_CHECKSUM_BYTES]
        payload = content[_CHECKSUM_BYTES:]
        if checksum == self._checksum(payload):
            self._entries = _RecordUnpickler(payload, {}).load()

    def _checksum(self, payload: bytes) -> bytes:
        """Return a hash that changes with the payload, and with the settings and code that made it."""
        hasher = blake3(ascii((self._settings, _code_version())).encode())
        return hasher.update(payload).digest(_CHECKSUM_BYTES)


class _RecordUnpickler(pickle.Unpickler):
    """An unpickler that builds only the given classes. Plain pickle would run whatever the file names."""

    def __init__(self, content: bytes, records: Mapping[tuple[str, str], type]) -> None:
        super().__init__(io.BytesIO(content))
        self._records = records

    def find_class(self, module: str, name: str) -> type:
        """Return the class that the pickle names, if it is one of the records."""
        if (module, name) not in self._records:
            raise pickle.UnpicklingError(f"{module}.{name} is not a record that this cache holds")
        return self._records[module, name]


def default_folder(root: Path) -> Path:
    """Return the folder that pytest gives our caches by default, and that `pytest --cache-clear` removes."""
    # pytest hides its cache from git only where it made the folder itself.
    with suppress(OSError):
        if not os.path.lexists(root / ".pytest_cache"):
            write_atomically(root / ".pytest_cache/.gitignore", b"*\n")
    return root / ".pytest_cache/d/codegenie"


def fingerprint_of(content: bytes) -> bytes:
    """Return a short hash of an input, for `Cache.get` and `Cache.put`."""
    return blake3(content).digest(16)


@cache
def _code_version() -> bytes:
    """Return a hash that changes with Python, with our source, and with the libraries that read specs.

    Reading every module would slow each traced run, so this takes the files' status. An installer can keep
    a file's size and mtime, but not its ctime, which the system sets on every write. On Windows the ctime is
    when the file was made, so it catches an install, and the mtime catches an edit.
    """
    stamps: list[object] = [sys.version]
    for file in (*_own_modules(), *_library_modules()):
        status = os.stat(file)
        stamps.append((file, status.st_size, status.st_mtime_ns, status.st_ctime_ns))
    return blake3(ascii(stamps).encode()).digest()


def _own_modules() -> Iterator[str]:
    """Yield the path of each of our source files, in a fixed order."""
    for folder, subfolders, names in os.walk(Path(__file__).parent.parent):
        subfolders[:] = sorted(name for name in subfolders if name != "__pycache__")
        for name in sorted(names):
            if name.endswith(".py"):
                yield os.path.join(folder, name)


def _library_modules() -> Iterator[str]:
    """Yield the `__init__.py` of each library that reads specs, which every install writes anew."""
    for library in _READING_LIBRARIES:
        spec = find_spec(library)
        if spec is not None and spec.origin is not None:
            yield spec.origin
