"""Read text as people save it, and write files whole or not at all."""

from __future__ import annotations

import codecs
import os
import re
import stat
from collections.abc import Iterable
from pathlib import Path

from pytest_codegenie.errors import CodegenieError, UnreadableError

MAX_TEXT_BYTES = 32 * 2**20
_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_STRAY_BYTE = re.compile("[\udc80-\udcff]")


def read_bytes(path: Path) -> bytes:
    """Return a file's bytes. Raise `UnreadableError` if it is missing, too large or not a regular file."""
    try:
        status = path.stat()
        # Opening a FIFO would wait for a writer.
        if not stat.S_ISREG(status.st_mode):
            raise UnreadableError("It is not a regular file. Replace it with one.")
        if status.st_size > MAX_TEXT_BYTES:
            raise UnreadableError(f"It is larger than {MAX_TEXT_BYTES >> 20} MiB. Split it.")
        with open(path, "rb", buffering=0) as file:
            return file.read()
    except OSError as error:
        raise UnreadableError(f"{error.strerror}. Check that it exists and may be read.") from error


def read_text(path: Path) -> str:
    """Return a file's text, whatever its encoding. See `read_bytes` and `decode` for the errors."""
    return decode(read_bytes(path))


def decode(data: bytes) -> str:
    """Decode UTF-8, UTF-16, UTF-32 or Windows-1252, and end every line in `\\n`."""
    if data.isascii() and b"\r" not in data and b"\0" not in data:
        return data.decode()
    try:
        text = data.decode(_wide_encoding(data) or "utf-8", "surrogateescape")
    except UnicodeDecodeError as error:
        raise UnreadableError(f"It is not whole {error.encoding} text. Save it as UTF-8.") from error
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise UnreadableError("It holds binary data. Save it as UTF-8 text.", line)
    if not text.isascii():
        # Byte by byte, so that one pasted Windows quote does not garble a UTF-8 file.
        text = _STRAY_BYTE.sub(lambda m: bytes([ord(m[0]) & 0xFF]).decode("cp1252", "replace"), text)
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def _wide_encoding(data: bytes) -> str | None:
    for mark, encoding in _BYTE_ORDER_MARKS:
        if data.startswith(mark):
            return encoding
    if b"\0" not in data[:2000]:
        return None
    even, odd = data[:2000:2], data[1:2000:2]
    for high, low, encoding in ((odd, even, "utf-16-le"), (even, odd, "utf-16-be")):
        if high.count(0) * 2 > len(high) and sum(byte < 9 for byte in low) * 10 < len(low):
            return encoding
    return None


def relative(path: Path, root: Path) -> str:
    """The path as reports show it: from the project, with `/`."""
    text, start = str(path), f"{root}{os.sep}"
    if text.startswith(start) and ".." not in text:
        return text[len(start) :].replace(os.sep, "/")
    try:
        return Path(os.path.relpath(path, root)).as_posix()
    except ValueError:  # another drive on Windows
        return path.as_posix()


def absolute(path: Path) -> Path:
    """Resolve `..` but not links, so that a linked folder keeps the name that the user knows."""
    return Path(os.path.abspath(path))


def write_atomically(path: Path, data: bytes | Iterable[bytes]) -> None:
    """Replace the file in one step, so that no reader or crash sees half of it."""
    pieces = [data] if isinstance(data, bytes) else data
    if _is_stream(path):
        with path.open("ab") as stream:
            stream.writelines(pieces)
        return
    target = path.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".codegenie-{os.urandom(6).hex()}.tmp")
    try:
        with draft.open("xb") as file:
            file.writelines(pieces)
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            draft.chmod(stat.S_IMODE(target.stat().st_mode))
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def why_unwritable(path: Path) -> str | None:
    """Say why `write_atomically` would fail, and leave nothing behind."""
    try:
        if path.is_dir():
            return "it is a folder"
        if path.exists() and not os.access(path, os.W_OK):
            return "it is read-only"
        if _is_stream(path):
            return None
        folder = next(parent for parent in path.resolve().parents if parent.exists())
        if not folder.is_dir():
            return f"{folder.name} is a file, not a folder"
        probe = folder / f".codegenie-{os.urandom(6).hex()}.tmp"
        probe.touch(exist_ok=False)
        probe.unlink()
    except OSError as error:
        return str(error.strerror).lower()
    return None


def _is_stream(path: Path) -> bool:
    """Devices and pipes must be written to, not replaced."""
    return path.as_posix().startswith("/dev/std") or path.is_char_device() or path.is_fifo()


def write_file(file: Path, content: bytes) -> None:
    try:
        write_atomically(file, content)
    except OSError as error:
        raise CodegenieError("WRITE_FAILED", f"Cannot write {file}: {error.strerror}.") from error
