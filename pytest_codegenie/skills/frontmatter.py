"""The YAML between a SKILL.md's fences."""

from __future__ import annotations

import codecs
import re
from collections.abc import Mapping
from typing import Any

from pytest_codegenie._util import safe_yaml
from pytest_codegenie._util.files import decode
from pytest_codegenie._util.located_text import Text
from pytest_codegenie._util.safe_yaml import UnsafeYamlError, Value
from pytest_codegenie.errors import UnreadableError
from pytest_codegenie.skills.model import (
    WILDCARD,
    FrontmatterUnterminated,
    RefusedError,
    SchemaViolation,
    UnsafeYaml,
)
from pytest_codegenie.skills.plain_yaml import read_plain

MAX_BYTES = 256 * 1024

_OPENING = re.compile(rb"(?:\xef\xbb\xbf)?\s{0,64}?---[ \t]*(?=[\r\n]|\Z)")
_CLOSING = re.compile(rb"---(?<=[\r\n]---)[ \t]*+(?:\r\n|\n|\r|\Z)")
_UTF16 = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
_FENCE_ROOM = 1024
_TEXTS = ("id", "name", "description")
_LISTS = ("applies_to_tasks", "applies_to_languages")
_NOT_IN_AN_ID = re.compile(r"[/\\\x00-\x1f\x7f]|^\.\.?$|^[A-Za-z]:$")
# A top-level value that is plain text to its author, with the lines that continue it.
_PLAIN_VALUE = re.compile(
    r"""(?m)^([\w-]++):[ \t]++((?:[^\s"'\[{&*!|>#]|\[[^\]\n]*+\][ \t]++[^\s#]).*+(?:\n[ \t]++\S.*+)*+)"""
)
_LIST_VALUE = re.compile(r"(?m)^applies_to_\w++:.*+(?:\n[ \t-].*+)*+")
_BARE_WILDCARD = re.compile(r"""(?<![\w"'*])\*(?![\w"'*])""")


def split(head: bytes, is_whole: bool) -> tuple[str, int] | None:
    """The frontmatter, with its lines numbered as in the file, and the body's offset.

    None means that `head`, the start of the file, is too short to tell.
    """
    encoding = _UTF16.get(head[:2])
    data = head[2:].decode(encoding, "replace").encode() if encoding else head
    opening = _OPENING.match(data)
    if opening is None:
        raise RefusedError(SchemaViolation, "It has no frontmatter. Start it with ---, a name, and ---.", 1)
    closing = _CLOSING.search(data, opening.end())
    # At the end of what was read, the fence may yet go on as "----" or "\r\n".
    if (
        closing
        and (is_whole or closing.end() < len(data) - 3)
        and closing.start() - opening.end() <= MAX_BYTES
    ):
        offset = 2 + len(data[: closing.end()].decode().encode(encoding)) if encoding else closing.end()
        try:
            return decode(
                b"\n" * opening[0].count(b"\n")
                + data[opening.end() : closing.start() - 1].removesuffix(b"\r")
            ), offset
        except UnreadableError as error:
            raise RefusedError(SchemaViolation, error.message, error.line) from error
    if len(head) > MAX_BYTES + _FENCE_ROOM or (closing and is_whole):
        message = (
            f"Its frontmatter does not close within {MAX_BYTES >> 10} KiB. Close it with ---, or shorten it."
        )
        raise RefusedError(FrontmatterUnterminated, message, 1)
    if is_whole:
        raise RefusedError(
            FrontmatterUnterminated, "Its frontmatter never closes. End it with a --- line.", 1
        )
    return None


def split_whole(content: bytes) -> tuple[str, int]:
    """`split` for a whole file, which is never too short to tell."""
    return split(content, is_whole=True) or ("", 0)


def read_fields(text: str) -> dict[str, Any]:
    """The fields of a `Skill` that come from the frontmatter."""
    if plain := read_plain(text, _TEXTS, _LISTS):
        try:
            return _skill_fields(plain)
        except RefusedError:
            pass  # The parser knows the line.
    return _skill_fields(parse(text))


def parse(text: str) -> dict[Any, Value]:
    try:
        documents = _load(text)
    except UnreadableError as error:
        raise RefusedError(UnsafeYaml, error.message, error.line) from error
    fields = documents[0] if len(documents) == 1 else None
    if not isinstance(fields, dict):
        raise RefusedError(SchemaViolation, "Its frontmatter holds no keys. Add a line `name: my-skill`.", 2)
    return fields


def _skill_fields(fields: Mapping[Any, object]) -> dict[str, Any]:
    key = "id" if "id" in fields or "name" not in fields else "name"
    written, description = fields.get(key), fields.get("description")
    if not isinstance(written, str) or not written.strip():
        wanted = key if key in fields else "name or id"
        raise RefusedError(SchemaViolation, f"It needs a non-empty {wanted}, as text.", _line(fields, key))
    if not is_skill_id(identifier := written.strip()):
        message = f"Its {key} {identifier[:80]!r} holds a path or a control character. Use a plain name."
        raise RefusedError(SchemaViolation, message, _line(fields, key))
    return {
        "id": identifier,
        "applies_to_tasks": _names(fields, "applies_to_tasks"),
        "applies_to_languages": _names(fields, "applies_to_languages"),
        "description": description.strip() if isinstance(description, str) else None,
    }


def is_skill_id(text: str) -> bool:
    """An ID may become a folder's name."""
    return bool(text) and _NOT_IN_AN_ID.search(text) is None


def _load(text: str) -> list[Value]:
    try:
        return safe_yaml.load_all(text, unique_keys_to_depth=1)
    except UnsafeYamlError:
        raise
    except UnreadableError:
        # People write `description: Use when: asked` and `[*]`, and other clients accept them.
        mended = _LIST_VALUE.sub(lambda found: _BARE_WILDCARD.sub('"*"', found[0]), text)
        return safe_yaml.load_all(_PLAIN_VALUE.sub(_quoted, mended), unique_keys_to_depth=1)


def _quoted(found: re.Match[str]) -> str:
    key, value = found.groups()
    if key in _LISTS or not (re.search(r":(?:\s|$)", value) or value[0] in "[`@%"):
        return found[0]
    escaped = value.rstrip().replace("'", "''")
    return f"{key}: '{escaped}'"


def _names(fields: Mapping[Any, object], key: str) -> list[str]:
    value = fields.get(key)
    if value is None:
        return [WILDCARD]
    items = value.split(",") if isinstance(value, str) else value
    if isinstance(items, list):
        names = [item.strip() for item in items if isinstance(item, str) and item.strip()]
        if len(names) == len(items):
            return names
    raise RefusedError(SchemaViolation, f'{key} must be a list of names, such as ["*"].', _line(fields, key))


def _line(fields: Mapping[Any, object], key: str) -> int:
    return next((name.line for name in fields if isinstance(name, Text) and name == key), 1)
