"""What a file is that no reader took, and the text that it shows."""

from __future__ import annotations

import io
import re
from pathlib import PurePosixPath

from pytest_codegenie._util.files import MAX_TEXT_BYTES, decode
from pytest_codegenie.errors import UnreadableError
from pytest_codegenie.specs.model import BASELINE_MARK, GENERATED_MARK, SpecFile

_NO_DOCUMENT_SUFFIX = re.compile(
    # Pictures, diagrams, sound and fonts.
    r"png|jpe?g|gif|svg|webp|avif|bmp|ico|tiff?|heic|eps|psd|drawio|excalidraw|puml|plantuml|mmd|mermaid"
    r"|dot|gv|d2|mp[34]|mov|webm|wav|ogg|[to]tf|woff2?"
    # Code, and what tools keep.
    r"|py[ic]?|[mc]?js|[jt]sx|ts|vue|c|h|cc|[ch]pp|cs|csproj|java|kt|go|rs|rb|php|swift|scala|lua|pl|r|sh"
    r"|bash|bat|ps1|sql|proto|graphql|gql|avsc|thrift|xsd|wsdl|[ae]bnf|tla|als|s?css|map|tf|mk|cmake|in|pip"
    r"|lock|cfg|ini|conf|env|properties|j2|jinja|tmpl|patch|diff|log|bak|orig|swp|tmp|pem|crt|so|dll"
)
_NO_DOCUMENT_NAMES = re.compile(
    r"(?i)makefile|dockerfile|licen[cs]e|copying|notice|codeowners|owners|thumbs\.db|py\.typed|.*~"
)
# Office files are archives of XML.
_OFFICE = (".docx", ".docm", ".xlsx", ".xlsm", ".pptx", ".odt", ".ods", ".odp")
_OFFICE_TEXT = re.compile(
    r"content\.xml|word/document\.xml|ppt/slides/[^/]+|xl/(?:sharedStrings\.xml|worksheets/[^/]+)"
)
_OFFICE_PARAGRAPH_END = re.compile(r"</(?:\w+:[ph]|si|is)>")
_XML_TAG = re.compile(r"<[^<>]*+>")
_OUR_OUTPUT = re.compile(
    rb""""schema": ?"codegenie\.|"(?:program|name)": ?"pytest-codegenie"|>pytest-codegenie \d"""
    rb"""|\A\W*key\W+id\W+verdict\W|<testsuites name="requirements"|\A\{\s*"ok": \w+,\s*"command":"""
)


def is_no_document(name: str) -> bool:
    """Return whether the file's name shows that it holds no requirements."""
    path = PurePosixPath(name)
    suffix = path.suffix[1:].lower()
    return bool(_NO_DOCUMENT_SUFFIX.fullmatch(suffix) or _NO_DOCUMENT_NAMES.fullmatch(path.name))


def is_our_output(file: SpecFile) -> bool:
    """Return whether the file is a report or a stored result of this package."""
    if BASELINE_MARK.encode() in file.data[:100]:
        return True
    if file.name.endswith((".json", ".csv", ".html", ".htm", ".xml", ".sarif")):
        return _OUR_OUTPUT.search(file.data) is not None
    return GENERATED_MARK.encode() in file.data[:100]


def visible_text(data: bytes, suffix: str) -> str | None:
    """Return the text that the file shows, or None if that takes a reader of its own."""
    if suffix in _OFFICE:
        return _office_text(data)
    if suffix == ".pdf":
        return None
    try:
        return decode(data)
    except UnreadableError:
        return None


def _office_text(data: bytes) -> str | None:
    """Return each paragraph or cell of an office file on a line of its own."""
    import zipfile

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            parts = [part for part in archive.infolist() if _OFFICE_TEXT.fullmatch(part.filename)]
            if sum(part.file_size for part in parts) > MAX_TEXT_BYTES:
                return None
            xml = b"".join(archive.read(part) for part in parts).decode("utf-8", "replace")
    except Exception:  # zipfile has no one error for a damaged or encrypted archive.
        return None
    return _XML_TAG.sub("", _OFFICE_PARAGRAPH_END.sub("\n\n", xml))
