"""A folder at one moment, in the shapes that git gives it: a tree, blobs and an archive."""

from __future__ import annotations

import hashlib
import io
import os
import tarfile
from collections.abc import Container, Iterable
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

_LINK, _SUBMODULE, _EXECUTABLE, _FILE = "120000", "160000", "100755", "100644"


def _object_id(kind: str, content: bytes) -> str:
    return hashlib.sha1(f"{kind} {len(content)}\0".encode() + content, usedforsecurity=False).hexdigest()


@dataclass(frozen=True)
class Commit:
    sha: str
    #: From a path to its mode and its blob's ID.
    entries: dict[str, tuple[str, str]]
    blobs: dict[str, bytes]

    @classmethod
    def of(cls, folder: Path, submodules: Iterable[str]) -> Commit:
        entries = {path: (_SUBMODULE, _object_id("commit", path.encode())) for path in submodules}
        blobs = {}
        for path in folder.rglob("*"):
            name = path.relative_to(folder)
            if ".git" not in name.parts and (path.is_symlink() or path.is_file()):
                content = os.fsencode(path.readlink()) if path.is_symlink() else path.read_bytes()
                mode = _LINK if path.is_symlink() else _EXECUTABLE if path.stat().st_mode & 0o100 else _FILE
                blobs[blob := _object_id("blob", content)] = content
                entries[name.as_posix()] = mode, blob
        entries = dict(sorted(entries.items()))
        return cls(_object_id("commit", ascii(entries).encode()), entries, blobs)

    def tree(self) -> list[dict[str, object]]:
        folders = {str(folder) for path in self.entries for folder in PurePosixPath(path).parents[:-1]}
        listed: list[dict[str, object]] = [
            {"path": path, "mode": "040000", "type": "tree", "sha": _object_id("tree", os.fsencode(path))}
            for path in folders
        ]
        for path, (mode, sha) in self.entries.items():
            kind = (
                {"type": "commit"} if mode == _SUBMODULE else {"type": "blob", "size": len(self.blobs[sha])}
            )
            listed.append({"path": path, "mode": mode, "sha": sha, **kind})
        return sorted(listed, key=lambda entry: str(entry["path"]))

    def archive(self, top: str, left_out: Container[str]) -> bytes:
        buffer = io.BytesIO()
        with tarfile.open(fileobj=buffer, mode="w:gz", pax_headers={"comment": self.sha}) as tar:
            for path, (mode, sha) in {"": (_SUBMODULE, ""), **self.entries}.items():
                member = tarfile.TarInfo(f"{top}/{path}")
                member.mode = 0o664 if mode == _FILE else 0o775
                if mode == _SUBMODULE:
                    member.type = tarfile.DIRTYPE
                elif mode == _LINK:
                    member.type, member.linkname = tarfile.SYMTYPE, os.fsdecode(self.blobs[sha])
                else:
                    member.size = len(self.blobs[sha])
                if path not in left_out:
                    tar.addfile(member, io.BytesIO(self.blobs[sha]) if member.isfile() else None)
        return buffer.getvalue()
