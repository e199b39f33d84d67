"""Open a zip archive of XML, such as a Word file, once it is known to be within the limits."""

from __future__ import annotations

import io
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager

from pytest_codegenie.errors import UnreadableError

MAX_FILES = 10_000
MAX_XML_BYTES = 100 * 2**20
MAX_BYTES = 256 * 2**20

# Office keeps an encrypted file, and one of its old formats, in a container that starts so.
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
_XML_ENDINGS = (".xml", ".rels", ".reqif")
_DOCTYPES = [b"<!DOCTYPE", "<!DOCTYPE".encode("utf-16-le")[:-1]]
_ENCRYPTED = 0x1


def open_archive(data: bytes, kind: str) -> zipfile.ZipFile:
    """Return the archive, or raise `UnreadableError`. `kind` is what the file should be: "a Word file"."""
    if data.startswith(_COMPOUND_FILE):
        problem = f"It is encrypted, or in an older format than that of {kind}."
        raise UnreadableError(f"{problem} Save it again without a password.")
    with reporting_damage(kind):
        archive = zipfile.ZipFile(io.BytesIO(data))
        members = archive.infolist()
        xml_members = [member for member in members if member.filename.lower().endswith(_XML_ENDINGS)]
        # zipfile unpacks no more than the size that a member declares.
        _check_limit(len(members), MAX_FILES, f"{MAX_FILES:,} files")
        _check_limit(_size_of(xml_members), MAX_XML_BYTES, f"{MAX_XML_BYTES >> 20} MiB of XML")
        _check_limit(_size_of(members), MAX_BYTES, f"{MAX_BYTES >> 20} MiB")
        if any(member.flag_bits & _ENCRYPTED for member in members):
            raise UnreadableError("It is encrypted. Save it again without a password.")
        for member in xml_members:
            content = archive.read(member)
            if any(doctype in content for doctype in _DOCTYPES):
                raise UnreadableError(f"Its part {member.filename} has a DOCTYPE. Save the file again.")
    return archive


@contextmanager
def reporting_damage(kind: str) -> Iterator[None]:
    """Turn a library's failure into `UnreadableError`. None of them has one error for a damaged file."""
    try:
        yield
    except UnreadableError:
        raise
    except Exception as error:
        problem = str(error).partition("\n")[0].strip("\"'.")[:200] or type(error).__name__
        raise UnreadableError(f"It is damaged, or is not {kind}: {problem}. Save it again.") from error


def _size_of(members: list[zipfile.ZipInfo]) -> int:
    return sum(member.file_size for member in members)


def _check_limit(amount: int, limit: int, in_words: str) -> None:
    if amount > limit:
        raise UnreadableError(f"It unpacks to more than {in_words}. Split it.")
