"""Find the `---` fences of a SKILL.md, which part its frontmatter from its body."""

from __future__ import annotations

import codecs
import re

from pytest_codegenie._util.files import decode_unicode
from pytest_codegenie.errors import UnreadableError
from pytest_codegenie.skills.model import FrontmatterUnterminated, RefusedError, SchemaViolation

MAX_FRONTMATTER_BYTES = 256 * 1024

# How much the two fences may add to the frontmatter's size.
_FENCE_BYTES = 1024
# `---` at the start of the file, after an optional UTF-8 byte order mark and some blank space.
_OPENING_FENCE = re.compile(rb"(?:\xef\xbb\xbf)?\s{0,64}?---[ \t]*(?=[\r\n]|\Z)")
# `---` on a line of its own, with its line break. The dashes come first, since a literal is found fastest.
_CLOSING_FENCE = re.compile(rb"---(?<=[\r\n]---)[ \t]*+(?:\r\n|\n|\r|\Z)")
_UTF16_BY_MARK = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
_UTF16_MARK_BYTES = 2


def split_file(content: bytes) -> tuple[str, int]:
    """Return the frontmatter of a whole file, and the offset of its body in bytes."""
    found = split_head(content, is_whole_file=True)
    assert found is not None  # A whole file is never too short to tell.
    return found


def split_head(head: bytes, is_whole_file: bool) -> tuple[str, int] | None:
    """Return the frontmatter and the body's offset, or None if `head` is too short to tell.

    `head` is the start of the file. The frontmatter's lines are numbered as in the file.
    """
    utf16 = _UTF16_BY_MARK.get(head[:_UTF16_MARK_BYTES])
    data = head
    if utf16:
        data = head[_UTF16_MARK_BYTES:].decode(utf16, "replace").encode()

    opening = _OPENING_FENCE.match(data)
    if opening is None:
        raise RefusedError(SchemaViolation, "It has no frontmatter. Start it with ---, a name, and ---.", 1)
    closing = _CLOSING_FENCE.search(data, opening.end())
    # At the end of what was read, the fence may yet go on as "----" or "\r\n".
    if closing is None or (not is_whole_file and closing.end() >= len(data) - 3):
        _check_may_still_close(head, is_whole_file)
        return None
    if closing.start() - opening.end() > MAX_FRONTMATTER_BYTES:
        raise _too_long()

    body_offset = closing.end()
    if utf16:
        body_offset = _UTF16_MARK_BYTES + len(data[:body_offset].decode().encode(utf16))
    return _text_between(data, opening, closing), body_offset


def _check_may_still_close(head: bytes, is_whole_file: bool) -> None:
    """Raise unless more of the file could bring the closing fence."""
    if len(head) > MAX_FRONTMATTER_BYTES + _FENCE_BYTES:
        raise _too_long()
    if is_whole_file:
        message = "Its frontmatter never closes. End it with a --- line."
        raise RefusedError(FrontmatterUnterminated, message, 1)


def _too_long() -> RefusedError:
    """Return the error for a frontmatter that is over the size limit."""
    limit = f"{MAX_FRONTMATTER_BYTES // 1024} KiB"
    message = f"Its frontmatter does not close within {limit}. Close it with ---, or shorten it."
    return RefusedError(FrontmatterUnterminated, message, 1)


def _text_between(data: bytes, opening: re.Match[bytes], closing: re.Match[bytes]) -> str:
    """Return the text between the fences, after one empty line for each line above the opening fence."""
    lines_above = b"\n" * opening[0].count(b"\n")
    frontmatter = data[opening.end() : closing.start() - 1].removesuffix(b"\r")
    try:
        return decode_unicode(lines_above + frontmatter)
    except UnreadableError as error:
        raise RefusedError(SchemaViolation, error.message, error.line) from error
