"""Read a Markdown or text file."""

from __future__ import annotations

import re
from dataclasses import replace

from pytest_codegenie.specs.ids import normalise
from pytest_codegenie.specs.model import BASELINE_MARK, GENERATED_MARK, Document, Row, SpecFile
from pytest_codegenie.specs.readers.directives import DeclaredItems
from pytest_codegenie.specs.readers.git_conflicts import check_no_conflict_in_prose
from pytest_codegenie.specs.readers.markdown.block_parser import parse_blocks
from pytest_codegenie.specs.readers.markdown.exports import without_export_markup
from pytest_codegenie.specs.readers.markdown.pasted_text import pasted_text_to_markdown
from pytest_codegenie.specs.readers.markdown.strictdoc import with_strictdoc_items
from pytest_codegenie.specs.rules.blocks.document import document_from_blocks
from pytest_codegenie.specs.rules.tables.headers import header_name

_FRONT_MATTER = re.compile(r"(?s)---[ \t]*\n(?=[\w#\"'])(.{0,65536}?)\n(?:---|\.\.\.)[ \t]*(?:\n|$)")
# A top-level key and its value, which may be a list. This spares most projects the import of YAML.
_FRONT_MATTER_FIELD = re.compile(r"(?m)^([\w-]+):[ \t]*(.*(?:\n[ \t]*- .*)*)")
_LIST_OF_REQUIREMENTS = re.compile(r"(?m)^requirements:\s++- id:")
_TOP_LEVEL_ID_KEY = re.compile(r"(?m)^id:")
# An option such as `-r dev.txt`, or a package with a version or an address.
_PIP_LINE = re.compile(r"(?m)^(?:-[rce] |--\w|[\w.\[\],-]++ ?(?:[=~<>!]=|@ ))")


def read(file: SpecFile) -> Document | None:
    """Return what the file defines and links, or None if it is a report of ours or a list for pip."""
    is_plain_text = file.path.suffix.lower() == ".txt"
    if file.text.startswith((GENERATED_MARK, BASELINE_MARK)) or (is_plain_text and _is_for_pip(file.text)):
        return None

    text = normalise(file.text)
    lines = list(enumerate(text.split("\n"), 1))
    metadata, front_matter_length = _parse_front_matter(text)
    body = without_export_markup(lines[front_matter_length:], text, file.ids)
    body = pasted_text_to_markdown(body, file.ids, is_plain_text)
    items = DeclaredItems(file.name)
    blocks = parse_blocks(body, file, items)
    items.link()
    if "UID" in text:
        blocks = with_strictdoc_items(blocks)
    check_no_conflict_in_prose(text, [block.text for block in blocks if block.kind == "code"])

    # Where the front matter lists requirements, its other fields do not describe one.
    if metadata.get("requirements", "").startswith("- id:"):
        metadata = {}
    document = document_from_blocks(blocks, file, metadata)
    items.add_findings_and_includes(document)
    if front_matter_length:
        front_matter = "\n".join(line for _, line in lines[: front_matter_length - 1])
        document.rows += _requirements_in_front_matter(front_matter, file)
    return document


def _is_for_pip(text: str) -> bool:
    """Return whether every line could be one of pip's `requirements.txt`."""
    for line in map(str.strip, text.split("\n")):
        if not line or line.startswith("#"):
            continue
        is_one_word = len(line.partition("#")[0].split()) == 1 and ":" not in line
        if not (is_one_word or _PIP_LINE.match(line)):
            return False
    return True


def _parse_front_matter(text: str) -> tuple[dict[str, str], int]:
    """Return the top-level fields of the front matter as text, and how many lines it takes."""
    found = _FRONT_MATTER.match(text)
    if not found:
        return {}, 0
    content = found[1]
    pairs = _FRONT_MATTER_FIELD.findall(content)
    # A document may also start with a horizontal line and a heading.
    if not pairs or (content.startswith("#") and "\n\n" in content):
        return {}, 0
    fields = {header_name(key): " ".join(value.split()).strip("\"'") for key, value in pairs}
    return fields, found[0].rstrip("\n").count("\n") + 1


def _requirements_in_front_matter(front_matter: str, file: SpecFile) -> list[Row]:
    """Return the rows that a `requirements:` list in the front matter gives."""
    if not _LIST_OF_REQUIREMENTS.search(front_matter):
        return []
    # Imported here, because it imports YAML.
    from pytest_codegenie.specs.readers.data_register import read_yaml

    # The top-level `id` names the file, and must not become the parent of its requirements.
    register = read_yaml(replace(file, text=_TOP_LEVEL_ID_KEY.sub("file:", front_matter)))
    if register is None:
        return []
    return register.rows
