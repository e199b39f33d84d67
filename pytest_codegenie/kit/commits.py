"""A folder at one moment, in the shapes that git gives it: a tree, blobs and an archive."""

from __future__ import annotations

import hashlib
import io
import os
import stat
import tarfile
from collections.abc import Container, Iterable
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

# The modes of a git tree's entries.
_FOLDER = "040000"
_FILE = "100644"
_EXECUTABLE = "100755"
_LINK = "120000"
_SUBMODULE = "160000"


@dataclass(frozen=True)
class FakeCommit:
    """The files of a folder, with the IDs that git would give their contents."""

    sha: str
    #: From a path to its mode and its blob's ID.
    entries: dict[str, tuple[str, str]]
    #: From a blob's ID to its content.
    blobs: dict[str, bytes]

    @classmethod
    def from_folder(cls, folder: Path, submodules: Iterable[str]) -> FakeCommit:
        """Return the commit of a folder as it is, with submodules added at the given paths."""
        entries = {path: (_SUBMODULE, _object_id("commit", path.encode())) for path in submodules}
        blobs = {}
        for path in folder.rglob("*"):
            name = path.relative_to(folder)
            if ".git" not in name.parts and (path.is_symlink() or path.is_file()):
                mode, content = _mode_and_content(path)
                blob_id = _object_id("blob", content)
                blobs[blob_id] = content
                entries[name.as_posix()] = (mode, blob_id)
        entries = dict(sorted(entries.items()))
        return cls(_object_id("commit", ascii(entries).encode()), entries, blobs)

    def tree(self) -> list[dict[str, object]]:
        """Return every folder and file in path order, as GitHub lists a recursive tree."""
        folders: set[str] = set()
        for path in self.entries:
            folders.update(str(folder) for folder in PurePosixPath(path).parents[:-1])
        tree = [_folder_entry(folder) for folder in folders]
        for path, (mode, sha) in self.entries.items():
            entry: dict[str, object] = {"path": path, "mode": mode, "sha": sha}
            if mode == _SUBMODULE:
                entry.update(type="commit")
            else:
                entry.update(type="blob", size=len(self.blobs[sha]))
            tree.append(entry)
        return sorted(tree, key=lambda entry: str(entry["path"]))

    def archive(self, top_folder: str, left_out: Container[str]) -> bytes:
        """Return a `.tar.gz` that holds the files, except those `left_out`, in one top folder."""
        buffer = io.BytesIO()
        with tarfile.open(fileobj=buffer, mode="w:gz", pax_headers={"comment": self.sha}) as tar:
            _add_to_archive(tar, f"{top_folder}/", _FOLDER, b"")
            for path, (mode, sha) in self.entries.items():
                if path not in left_out:
                    _add_to_archive(tar, f"{top_folder}/{path}", mode, self.blobs.get(sha, b""))
        return buffer.getvalue()


def _object_id(kind: str, content: bytes) -> str:
    """Return the ID that git gives an object of this kind and content."""
    return hashlib.sha1(f"{kind} {len(content)}\0".encode() + content, usedforsecurity=False).hexdigest()


def _mode_and_content(path: Path) -> tuple[str, bytes]:
    """Return how git stores a file. The content of a link is its target."""
    if path.is_symlink():
        return _LINK, os.fsencode(path.readlink())
    if path.stat().st_mode & stat.S_IXUSR:
        return _EXECUTABLE, path.read_bytes()
    return _FILE, path.read_bytes()


def _folder_entry(path: str) -> dict[str, object]:
    return {"path": path, "mode": _FOLDER, "type": "tree", "sha": _object_id("tree", os.fsencode(path))}


def _add_to_archive(tar: tarfile.TarFile, name: str, mode: str, content: bytes) -> None:
    """Add one entry as `git archive` does. A submodule becomes an empty folder."""
    member = tarfile.TarInfo(name)
    member.mode = 0o664 if mode == _FILE else 0o775
    if mode in (_FOLDER, _SUBMODULE):
        member.type = tarfile.DIRTYPE
        tar.addfile(member)
    elif mode == _LINK:
        member.type = tarfile.SYMTYPE
        member.linkname = os.fsdecode(content)
        tar.addfile(member)
    else:
        member.size = len(content)
        tar.addfile(member, io.BytesIO(content))
