"""Read a Doorstop item: one YAML or Markdown file, named by its ID."""

from __future__ import annotations

import os
import re
from typing import TYPE_CHECKING

from pytest_codegenie._util.files import read_text
from pytest_codegenie.errors import UnreadableError
from pytest_codegenie.specs.ids import normalise
from pytest_codegenie.specs.model import Document, SpecFile, SpecInfo
from pytest_codegenie.specs.other_files import depend_on
from pytest_codegenie.specs.readers.git_conflicts import check_no_conflict
from pytest_codegenie.specs.readers.tools.folders import folders_above
from pytest_codegenie.specs.readers.tools.item_entries import add_other_fields, entry_from_item, one_line
from pytest_codegenie.specs.rules.document import document_from_entries

if TYPE_CHECKING:
    from pytest_codegenie._util.safe_yaml import Value

_SETTINGS_FILE = ".doorstop.yml"
_ITEM_FORMATS = {".yml": "yaml", ".yaml": "yaml", ".md": "markdown"}
# What follows the prefix in the name of an item, as in `SYS001` and `SYS-NAME`.
_DIGIT_OR_SEPARATOR = re.compile(r"[\d_.-]")
# Patterns tell whether a file is an item, so that other Markdown files never cause the import of YAML.
_DOORSTOP_KEY = re.compile(r"(?m)^(active|derived|level|links|normative|reviewed):")
_TEXT_KEY = re.compile(r"(?m)^text:")
_SETTING = re.compile(r"""(?m)^[ \t]++(prefix|itemformat):[ \t]*+["']?([\w.-]++)""")
_FRONT_MATTER_START = re.compile(r"\s*+---[ \t]*+\n")
_FRONT_MATTER_END = re.compile(r"(?m)^---[ \t]*+$")
# `level` is the item's place in the outline, and `reviewed` is Doorstop's own hash of it.
_NOT_ATTRIBUTES = ("text", "header", "links", "active", "normative", "level", "reviewed")
_TRUE_WORDS = ("true", "yes", "on", "1", "enabled")
_FALSE_WORDS = ("false", "no", "off", "0", "disabled")


def read(file: SpecFile) -> Document | None:
    """Return the requirement in a Doorstop item, or None if the file is not an item."""
    item_format = _ITEM_FORMATS.get(file.path.suffix.lower())
    if not item_format or not _DIGIT_OR_SEPARATOR.search(file.path.stem):
        return None
    yaml_text = normalise(file.text)
    body = ""
    if item_format == "markdown":
        yaml_text, body = _split_front_matter(yaml_text)
    if not (_has_doorstop_keys(yaml_text) or _is_in_doorstop_folder(file, item_format)):
        return None

    check_no_conflict(file.text)
    if not yaml_text and _FRONT_MATTER_START.match(body):
        raise UnreadableError("Its front matter does not end. Close it with a line of ---.")
    if not file.text.strip():
        raise UnreadableError("This Doorstop item is empty. Restore or remove it.")
    return _document_from_item(_parse_fields(yaml_text), body, file)


def _document_from_item(fields: dict[str, Value], body: str, file: SpecFile) -> Document:
    if not _flag_field(fields, "normative"):
        return Document(SpecInfo(file.name))
    title, text = _split_heading(body)
    if not body.strip():
        text = _text_field(fields, "text")
    title = title or _text_field(fields, "header")
    entry = entry_from_item(file.path.stem, 1, title, text, _text_field(fields, "status"))
    entry.parents = _linked_ids(fields.get("links"))
    add_other_fields(entry, fields, _NOT_ATTRIBUTES)
    if not _flag_field(fields, "active"):
        entry.update_status("withdrawn", "inactive in Doorstop")
    return document_from_entries([entry], SpecInfo(file.name))


def _has_doorstop_keys(yaml_text: str) -> bool:
    keys = set(_DOORSTOP_KEY.findall(yaml_text))
    return "normative" in keys and len(keys) > 2


def _is_in_doorstop_folder(file: SpecFile, item_format: str) -> bool:
    """Return whether the nearest `.doorstop.yml` makes the file an item.

    An item that Doorstop has not yet rewritten may lack every key that would give it away.
    """
    settings = _nearest_settings(file)
    if settings is None or settings.get("itemformat", "yaml") != item_format:
        return False
    name = file.path.stem.lower()
    prefix = settings.get("prefix", "").lower()
    if name.startswith(prefix) and _DIGIT_OR_SEPARATOR.match(name, len(prefix)):
        return True
    return item_format == "yaml" and _TEXT_KEY.search(file.text) is not None


def _nearest_settings(file: SpecFile) -> dict[str, str] | None:
    for folder in folders_above(file):
        settings_file = folder / _SETTINGS_FILE
        depend_on(file, settings_file)
        if os.path.isfile(settings_file):
            return dict(_SETTING.findall(read_text(settings_file)))
    return None


def _split_front_matter(text: str) -> tuple[str, str]:
    """Return the front matter and the body. The first `---` stays, so that errors name the right line."""
    start = _FRONT_MATTER_START.match(text)
    end = start and _FRONT_MATTER_END.search(text, start.end())
    if not end:
        return "", text
    return text[: end.start()], text[end.end() :]


def _split_heading(body: str) -> tuple[str, str]:
    """Return the title in the body's first heading, and the text under it."""
    first_line, _, rest = body.strip().partition("\n")
    if first_line.startswith(("# ", "#\t")):
        return first_line[2:], rest
    return "", body


def _parse_fields(yaml_text: str) -> dict[str, Value]:
    from pytest_codegenie._util import safe_yaml

    documents = [document for document in safe_yaml.load_all(yaml_text) if document is not None]
    if not documents:
        return {}
    if len(documents) > 1 or not isinstance(documents[0], dict):
        raise UnreadableError("A Doorstop item is one mapping, with keys such as text. Rewrite it as one.")
    return {one_line(key): value for key, value in documents[0].items()}


def _text_field(fields: dict[str, Value], key: str) -> str:
    value = fields.get(key)
    if isinstance(value, str):
        return str(value)
    # `status` is not Doorstop's own key, so a team may keep anything in it.
    if value is None or key == "status":
        return ""
    raise UnreadableError(f"Its {key} is not text. Write `{key}: |` and indent it.", _line_of(value))


def _flag_field(fields: dict[str, Value], key: str) -> bool:
    """Return the value of a field that is true or false, and true by default."""
    word = one_line(str(fields.get(key, "true"))).lower()
    # Doorstop takes any other word for false, which would let a typo drop the requirement.
    if word not in _TRUE_WORDS + _FALSE_WORDS:
        raise UnreadableError(f"Its {key} is neither true nor false. Write one.", _line_of(fields[key]))
    return word in _TRUE_WORDS


def _linked_ids(links: Value) -> list[str]:
    """Return the IDs in `links`. Each link is an ID, or a mapping from the ID to the parent's fingerprint."""
    if not isinstance(links, list):
        links = [links]
    names: list[str] = []
    for link in links:
        if isinstance(link, list):
            raise UnreadableError("A link is a list. Write one ID per link.", _line_of(link))
        if isinstance(link, dict):
            names += link.keys()
        elif link is not None:
            names.append(link)
    return [one_line(name) for name in names if name]


def _line_of(value: Value) -> int:
    """Return the line of a value. Only scalars know theirs, so a list or mapping goes by its first one."""
    while isinstance(value, list | dict):
        value = next(iter(value), None)
    if value is None:
        return 1
    return value.line
