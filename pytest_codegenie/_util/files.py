"""Read text as people save it, and write files whole or not at all."""

from __future__ import annotations

import json
import os
import stat
from collections.abc import Iterable
from pathlib import Path

from pytest_codegenie.errors import CodegenieError, UnreadableError

MAX_TEXT_BYTES = 32 * 2**20

# What editors and spreadsheets save. Each further candidate is one more way to misread a short file, and
# some, such as UTF-7, HZ and ISO-2022, would claim plain ASCII.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"),
    *("cp874", "cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257", "koi8-r"),
    *("cp932", "euc_jis_2004", "cp949", "gb18030", "big5hkscs"),
)
_BINARY_DATA = "It holds binary data. Save it as UTF-8 text."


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
    """Return the text in the encoding that chardet detects, with no BOM and with `\\n` line ends.

    Raise `UnreadableError` for binary data. The first call loads chardet's models, which takes about 0.1 s.
    """
    import chardet

    # By default chardet looks only at the start, and would miss an accent far into the file.
    detected = chardet.detect(
        data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS, compat_names=False
    )["encoding"]
    try:
        # It names no encoding for ASCII that is rich in control characters, such as terminal colours.
        text = data.decode(detected or "utf-8")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        if detected is None:
            raise UnreadableError(_BINARY_DATA, line) from error
        raise UnreadableError(f"It is not whole {error.encoding} text. Save it as UTF-8.", line) from error
    return _plain_text(text)


def decode_unicode(data: bytes) -> str:
    """Like `decode`, but cheap, for a format that prescribes UTF-8, such as TOML or JSON.

    Windows tools add a BOM or write UTF-16 all the same, and the json module's rule tells those apart.
    Only a file that is not Unicode at all pays for chardet.
    """
    try:
        text = data.decode(json.detect_encoding(data))
    except UnicodeDecodeError:
        return decode(data)
    return _plain_text(text)


def _plain_text(text: str) -> str:
    """Drop the BOM and end every line in `\\n`. Refuse a NUL, which only binary data has."""
    if "\0" in text:
        raise UnreadableError(_BINARY_DATA, text.count("\n", 0, text.index("\0")) + 1)
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def relative(path: Path, root: Path) -> str:
    """Return the path as reports show it: from `root`, with `/` between its parts."""
    text = str(path)
    prefix = f"{root}{os.sep}"
    # This is called for every test, and slicing is much faster than `relpath`.
    if text.startswith(prefix) and ".." not in text:
        return text[len(prefix) :].replace(os.sep, "/")
    try:
        return Path(os.path.relpath(path, root)).as_posix()
    except ValueError:  # another drive on Windows
        return path.as_posix()


def absolute(path: Path) -> Path:
    """Return the absolute path without `..`. Links stay, so a linked folder keeps its familiar name."""
    return Path(os.path.abspath(path))


def write_file(file: Path, content: bytes) -> None:
    """Like `write_atomically`, but report a failure as the error `WRITE_FAILED`."""
    try:
        write_atomically(file, content)
    except OSError as error:
        raise CodegenieError("WRITE_FAILED", f"Cannot write {file}: {error.strerror}.") from error


def write_atomically(path: Path, data: bytes | Iterable[bytes]) -> None:
    """Replace the file in one step, so that no reader or crash sees half of it.

    Missing folders are made. A link is followed, and the file keeps its permissions.
    """
    if isinstance(data, bytes):
        data = [data]
    if _is_stream(path):
        with path.open("ab") as stream:
            stream.writelines(data)
        return
    target = path.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    # A rename is atomic only within one file system, so the draft goes beside the target.
    draft = _temporary_path_in(target.parent)
    try:
        with draft.open("xb") as file:
            file.writelines(data)
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            draft.chmod(stat.S_IMODE(target.stat().st_mode))
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def why_unwritable(path: Path) -> str | None:
    """Return why `write_atomically` would fail, or None if it would work. It leaves nothing behind."""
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
        trial = _temporary_path_in(folder)
        trial.touch(exist_ok=False)
        trial.unlink()
    except OSError as error:
        return str(error.strerror).lower()
    return None


def _temporary_path_in(folder: Path) -> Path:
    return folder / f".codegenie-{os.urandom(6).hex()}.tmp"


def _is_stream(path: Path) -> bool:
    """Tell whether the path is a device or a pipe, which must be written to and not replaced."""
    return path.as_posix().startswith("/dev/std") or path.is_char_device() or path.is_fifo()
