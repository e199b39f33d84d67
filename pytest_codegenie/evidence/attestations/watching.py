"""The files that an attestation rests on, and their fingerprints."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

from blake3 import blake3

from pytest_codegenie._util import git
from pytest_codegenie._util.files import relative
from pytest_codegenie._util.hashing import format_hash
from pytest_codegenie.specs.discovery import expand
from pytest_codegenie.storage.locations import ATTESTATIONS

_NEVER_WATCHED = {".git", ".codegenie", ".pytest_cache", "__pycache__", ATTESTATIONS}
# As git does, look this far for a sign that a file is binary.
_TEXT_TEST_BYTES = 8000
_CHUNK_BYTES = 1 << 20


def watched_files(root: Path, globs: Iterable[str]) -> list[str]:
    """Return the files that the paths, folders and globs name. Those that git ignores count only by name."""
    named = set()
    found: set[str] = set()
    for glob in globs:
        if (root / glob).is_file():
            named.add(glob)
        for path in expand(glob, root):
            found.update(relative(file, root) for file in (path, *path.rglob("*")) if file.is_file())
    found = {name for name in found if _NEVER_WATCHED.isdisjoint(name.split("/"))}
    return sorted(named | (found - git.ignored_among(root, found - named)))


def fingerprint_of(file: Path) -> str:
    """Return the hash of a file, whatever line ends git gave it. It is empty for a missing one."""
    hasher = blake3()
    if not file.is_file():
        return ""
    try:
        with file.open("rb") as stream:
            is_text = b"\0" not in stream.peek(_TEXT_TEST_BYTES)[:_TEXT_TEST_BYTES]
            for line in iter(lambda: stream.readline(_CHUNK_BYTES), b""):
                hasher.update(line.replace(b"\r\n", b"\n") if is_text else line)
    except OSError:
        return ""
    return format_hash(hasher)
