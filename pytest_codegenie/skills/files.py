"""The only place that opens a SKILL.md."""

from __future__ import annotations

import errno
import os
import stat
from pathlib import Path

from blake3 import blake3

from pytest_codegenie._util.hashing import content_hash_bytes, written
from pytest_codegenie.errors import CodegenieError
from pytest_codegenie.skills import frontmatter
from pytest_codegenie.skills.model import IoFailure, RefusedError, Skill, SymlinkRefused
from pytest_codegenie.skills.tiers import Tier

_CHUNK = 64 * 1024
# O_NONBLOCK, so that a file which turns into a FIFO after it was listed cannot hang us.
_FLAGS = os.O_RDONLY | sum(getattr(os, name, 0) for name in ("O_NOFOLLOW", "O_NONBLOCK", "O_BINARY"))


class SkillBodyError(CodegenieError):
    """The body is not the one that was indexed, or cannot be read."""


def symlink_refused() -> RefusedError:
    return RefusedError(SymlinkRefused, "It is a symbolic link, which could lead anywhere. Use a copy.")


def not_a_file() -> RefusedError:
    return RefusedError(IoFailure, "It is not a regular file. Replace it with one.")


def refusal_for(error: OSError) -> RefusedError:
    # FreeBSD answers O_NOFOLLOW with EMLINK.
    if error.errno in (errno.ELOOP, errno.EMLINK):
        return symlink_refused()
    return RefusedError(IoFailure, f"{error.strerror}. Check that it exists and may be read.")


def read_skill(path: str, tier: Tier | None) -> Skill:
    """Open the file once, keep its frontmatter, and stream its body through the hash."""
    try:
        descriptor, size = _open(path)
        try:
            text, offset, head, at_end = _read_head(descriptor, size)
            fields = frontmatter.read_fields(text)
            hasher, body_size = blake3(), 0
            chunk = head[offset:]
            while True:
                # BLAKE3 is faster on whole chunks, counted from the body's start.
                if not at_end and len(chunk) % _CHUNK:
                    chunk += os.read(descriptor, -len(chunk) % _CHUNK)
                hasher.update(chunk)
                body_size += len(chunk)
                if at_end or not (chunk := os.read(descriptor, _CHUNK)):
                    break
        finally:
            os.close(descriptor)
    except OSError as error:
        raise refusal_for(error) from error
    return Skill(
        **fields,
        body_offset=offset,
        body_size=body_size,
        body_blake3=written(hasher),
        path=Path(path),
        tier=tier,
    )


def read_body(skill: Skill) -> bytes:
    """The body's bytes. Raises `SkillBodyError` unless they are still the ones that were indexed."""
    if skill.path is None:
        raise SkillBodyError("SKILL_UNREADABLE", f"The skill {skill.id} has no path.", "Load it from a file.")
    try:
        try:
            descriptor, size = _open(skill.path)
            with open(descriptor, "rb") as file:
                file.seek(skill.body_offset)
                body = file.read(skill.body_size) if size == skill.body_offset + skill.body_size else None
        except OSError as error:
            raise refusal_for(error) from error
    except RefusedError as refusal:
        raise SkillBodyError("SKILL_UNREADABLE", f"{skill.path}: {refusal}") from refusal
    if body is None or content_hash_bytes(body) != skill.body_blake3:
        raise SkillBodyError(
            "SKILL_CHANGED", f"{skill.path} changed after it was indexed.", "Index it again."
        )
    return body


def _open(path: str | Path) -> tuple[int, int]:
    descriptor = os.open(path, _FLAGS)
    status = os.fstat(descriptor)
    if not stat.S_ISREG(status.st_mode):
        os.close(descriptor)
        raise not_a_file()
    return descriptor, status.st_size


def _read_head(descriptor: int, size: int) -> tuple[str, int, bytes, bool]:
    """Read until the frontmatter closes. Also returns all that was read, and whether that is the file."""
    head = b""
    while True:
        before = len(head)
        head += os.read(descriptor, _CHUNK)
        at_end = len(head) == before or len(head) == size < before + _CHUNK
        if found := frontmatter.split(head, at_end):
            return *found, head, at_end
