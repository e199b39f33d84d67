"""Read a SKILL.md from disk. No other module opens one."""

from __future__ import annotations

import errno
import os
import stat
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from blake3 import blake3

from pytest_codegenie._util.hashing import content_hash_bytes, format_hash
from pytest_codegenie.errors import CodegenieError
from pytest_codegenie.skills.fences import split_head
from pytest_codegenie.skills.frontmatter import parse_frontmatter, skill_fields
from pytest_codegenie.skills.model import IoFailure, RefusedError, Skill, SymlinkRefused
from pytest_codegenie.skills.tiers import Tier

_CHUNK_BYTES = 64 * 1024
# Not every system has each flag.
_OPEN_FLAGS = (
    os.O_RDONLY
    | getattr(os, "O_BINARY", 0)
    | getattr(os, "O_NOFOLLOW", 0)
    # A file that turns into a FIFO after it was listed must not hang us.
    | getattr(os, "O_NONBLOCK", 0)
)


class SkillBodyError(CodegenieError):
    """A skill's body cannot be read, or is not the one that was indexed."""


@dataclass
class UnparsedSkill:
    """What a SKILL.md gives before its YAML is parsed: its frontmatter as text, and its body's anchors."""

    path: str
    frontmatter: str
    body_offset: int
    body_size: int
    body_blake3: str

    def parse(self, tier: Tier | None) -> Skill:
        """Return the skill, or raise `RefusedError` for a bad frontmatter."""
        return Skill(
            **skill_fields(parse_frontmatter(self.frontmatter)),
            body_offset=self.body_offset,
            body_size=self.body_size,
            body_blake3=self.body_blake3,
            path=Path(self.path),
            tier=tier,
        )


def read_skill(path: str, tier: Tier | None) -> Skill:
    """Return the skill in one file, or raise `RefusedError`."""
    return read_unparsed(path).parse(tier)


def read_unparsed(path: str) -> UnparsedSkill:
    """Read a SKILL.md, or raise `RefusedError`. The body is hashed in chunks, and never held."""
    try:
        with _open_regular_file(path) as file:
            frontmatter, body_offset = _read_frontmatter(file)
            body_size, body_hash = _hash_body(file, body_offset)
    except OSError as error:
        raise refusal_for(error) from error
    return UnparsedSkill(path, frontmatter, body_offset, body_size, body_hash)


def read_body(skill: Skill) -> bytes:
    """Return a skill's body. Raise `SkillBodyError` unless it is still the one that was indexed."""
    if skill.path is None:
        raise SkillBodyError("SKILL_UNREADABLE", f"The skill {skill.id} has no path.", "Load it from a file.")
    try:
        body = _read_if_same_size(skill.path, skill.body_offset, skill.body_size)
    except RefusedError as refusal:
        raise SkillBodyError("SKILL_UNREADABLE", f"{skill.path}: {refusal}") from refusal
    if body is None or content_hash_bytes(body) != skill.body_blake3:
        message = f"{skill.path} changed after it was indexed."
        raise SkillBodyError("SKILL_CHANGED", message, "Index it again.")
    return body


def symlink_refusal() -> RefusedError:
    """Return the error for a file or folder that is a symbolic link."""
    return RefusedError(SymlinkRefused, "It is a symbolic link, which could lead anywhere. Use a copy.")


def not_a_file_refusal() -> RefusedError:
    """Return the error for a SKILL.md that is a folder, a FIFO or a device."""
    return RefusedError(IoFailure, "It is not a regular file. Replace it with one.")


def refusal_for(error: OSError) -> RefusedError:
    """Return the error for a file or folder that the system could not open or read."""
    # FreeBSD answers O_NOFOLLOW with EMLINK.
    if error.errno in (errno.ELOOP, errno.EMLINK):
        return symlink_refusal()
    return RefusedError(IoFailure, f"{error.strerror}. Check that it exists and may be read.")


def _open_regular_file(path: str | Path) -> BinaryIO:
    """Open a file for reading, without following a link."""
    descriptor = os.open(path, _OPEN_FLAGS)
    if not stat.S_ISREG(os.fstat(descriptor).st_mode):
        os.close(descriptor)
        raise not_a_file_refusal()
    return open(descriptor, "rb", buffering=0)


def _read_frontmatter(file: BinaryIO) -> tuple[str, int]:
    """Read until the frontmatter closes. Return its text, and the body's offset."""
    head = b""
    while True:
        chunk = file.read(_CHUNK_BYTES)
        head += chunk
        found = split_head(head, is_whole_file=not chunk)
        if found is not None:
            return found


def _hash_body(file: BinaryIO, offset: int) -> tuple[int, str]:
    """Return the size and the hash of all that follows `offset`."""
    hasher = blake3()
    size = 0
    file.seek(offset)
    while chunk := file.read(_CHUNK_BYTES):
        hasher.update(chunk)
        size += len(chunk)
    return size, format_hash(hasher)


def _read_if_same_size(path: Path, offset: int, size: int) -> bytes | None:
    """Return all that follows `offset`, or None if that is not `size` bytes."""
    try:
        with _open_regular_file(path) as file:
            if os.fstat(file.fileno()).st_size != offset + size:
                return None
            file.seek(offset)
            return file.read()
    except OSError as error:
        raise refusal_for(error) from error
