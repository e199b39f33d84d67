"""Doorstop: one YAML or Markdown file per item, named by its ID."""

from __future__ import annotations

import os
import re
from typing import TYPE_CHECKING

from pytest_codegenie._util.files import read_text
from pytest_codegenie.errors import UnreadableError
from pytest_codegenie.specs.ids import normalise
from pytest_codegenie.specs.model import Document, SpecFile, SpecInfo
from pytest_codegenie.specs.readers.tools.items import folders_above, new_entry, one_line, refuse_conflict
from pytest_codegenie.specs.rules.entries import document_of

if TYPE_CHECKING:
    from pytest_codegenie._util.safe_yaml import Value

_SETTINGS_FILE = ".doorstop.yml"
_ITEM_FORMATS = {".yml": "yaml", ".yaml": "yaml", ".md": "markdown"}
_NUMBERED_OR_NAMED = re.compile(r"[\d_.-]")
_OWN_KEY = re.compile(r"(?m)^(active|derived|level|links|normative|reviewed):")
_TEXT_KEY = re.compile(r"(?m)^text:")
_SETTING = re.compile(r"""(?m)^[ \t]++(prefix|itemformat):[ \t]*+["']?([\w.-]++)""")
_OPENING_RULE = re.compile(r"\s*+---[ \t]*+\n")
_CLOSING_RULE = re.compile(r"(?m)^---[ \t]*+$")
_FLAGS = dict.fromkeys(("true", "yes", "on", "1", "enabled"), True) | dict.fromkeys(
    ("false", "no", "off", "0", "disabled"), False
)


def read(file: SpecFile) -> Document | None:
    item_format = _ITEM_FORMATS.get(file.path.suffix.lower())
    if not item_format or not _NUMBERED_OR_NAMED.search(file.path.stem):
        return None
    whole = normalise(file.text)
    head, body = _split_front_matter(whole) if item_format == "markdown" else (whole, "")
    keys = set(_OWN_KEY.findall(head))
    if not (("normative" in keys and len(keys) > 2) or _is_in_document(file, item_format)):
        return None
    refuse_conflict(file.text)
    if item_format == "markdown" and not head and _OPENING_RULE.match(whole):
        raise UnreadableError("Its front matter does not end. Close it with a line of ---.")
    if not file.text.strip():
        raise UnreadableError("This Doorstop item is empty. Restore or remove it.")
    fields = _fields(head)
    if not _flag(fields, "normative"):
        return Document(SpecInfo(file.name))
    title, text = _split_heading(body) if body.strip() else ("", _text(fields, "text"))
    entry = new_entry(file.path.stem, 1, title or _text(fields, "header"), text, _text(fields, "status"))
    entry.parents = _links(fields.get("links"))
    if not _flag(fields, "active"):
        entry.take_status("withdrawn", "inactive in Doorstop")
    return document_of([entry], SpecInfo(file.name))


def _is_in_document(file: SpecFile, item_format: str) -> bool:
    """An item that Doorstop has not yet rewritten may lack every key that would give it away."""
    for folder in folders_above(file):
        if os.path.isfile(settings_file := folder / _SETTINGS_FILE):
            settings = dict(_SETTING.findall(read_text(settings_file)))
            if settings.get("itemformat", "yaml") != item_format:
                return False
            name, prefix = file.path.stem.lower(), settings.get("prefix", "").lower()
            has_prefix = name.startswith(prefix) and _NUMBERED_OR_NAMED.match(name, len(prefix))
            return bool(has_prefix or (item_format == "yaml" and _TEXT_KEY.search(file.text)))
    return False


def _split_front_matter(text: str) -> tuple[str, str]:
    """The front matter keeps its opening rule, so that YAML errors name the file's own lines."""
    opening = _OPENING_RULE.match(text)
    closing = opening and _CLOSING_RULE.search(text, opening.end())
    return (text[: closing.start()], text[closing.end() :]) if closing else ("", text)


def _split_heading(body: str) -> tuple[str, str]:
    first, _, rest = body.strip().partition("\n")
    return (first[2:], rest) if first.startswith(("# ", "#\t")) else ("", body)


def _fields(head: str) -> dict[str, Value]:
    from pytest_codegenie._util import safe_yaml

    documents = [document for document in safe_yaml.load_all(head) if document is not None] or [{}]
    if len(documents) > 1 or not isinstance(documents[0], dict):
        raise UnreadableError("A Doorstop item is one mapping, with keys such as text. Rewrite it as one.")
    return {one_line(key): value for key, value in documents[0].items()}


def _line_of(value: Value) -> int:
    """Only scalars know their line, so a list or mapping is placed by its first one."""
    while isinstance(value, list | dict):
        value = next(iter(value), None)
    return 1 if value is None else value.line


def _text(fields: dict[str, Value], key: str) -> str:
    value = fields.get(key)
    # `status` is not Doorstop's own key, so a team may keep anything in it.
    if isinstance(value, list | dict) and key != "status":
        raise UnreadableError(f"Its {key} is not text. Write `{key}: |` and indent it.", _line_of(value))
    return str(value) if isinstance(value, str) else ""


def _flag(fields: dict[str, Value], key: str) -> bool:
    # Doorstop takes any other word for false, which would let a slip drop the requirement.
    flag = _FLAGS.get(one_line(str(fields.get(key, "true"))).lower())
    if flag is None:
        raise UnreadableError(f"Its {key} is neither true nor false. Write one.", _line_of(fields[key]))
    return flag


def _links(value: Value) -> list[str]:
    """Each link is an ID, or a mapping from the ID to the parent's fingerprint."""
    parents = []
    for link in value if isinstance(value, list) else [value]:
        if isinstance(link, list):
            raise UnreadableError("A link is a list. Write one ID per link.", _line_of(link))
        parents += [one_line(name) for name in ([link] if isinstance(link, str) else link or ()) if name]
    return parents
