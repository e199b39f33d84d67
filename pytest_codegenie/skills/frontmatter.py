"""Read a skill's fields from the YAML of its frontmatter."""

from __future__ import annotations

import re
from typing import Any, TypeAlias

from pytest_codegenie._util import safe_yaml
from pytest_codegenie._util.safe_yaml import UnsafeYamlError, Value
from pytest_codegenie.errors import UnreadableError
from pytest_codegenie.skills.model import WILDCARD, RefusedError, SchemaViolation, UnsafeYaml

#: The top-level keys and values. Each key is a string that knows its `line`.
Frontmatter: TypeAlias = dict[Any, Value]

_LIST_KEYS = ("applies_to_tasks", "applies_to_languages")
# A path separator or control character anywhere, or all of ".", ".." or a drive such as "C:".
_NOT_IN_AN_ID = re.compile(r"[/\\\x00-\x1f\x7f]|^\.\.?$|^[A-Za-z]:$")
# A top-level entry whose value is plain text to its author.
_UNQUOTED_ENTRY = re.compile(
    r"""
    ^(?P<key>[\w-]++):[ \t]++
    (?P<value>
        (?: [^\s"'\[{&*!|>\#]              # It opens with a character that means nothing to YAML,
          | \[[^\]\n]*+\][ \t]++[^\s\#]    # or with brackets that more text follows: [file] [line]
        ) .*+
        (?:\n[ \t]++\S.*+)*+               # Indented lines continue it.
    )
    """,
    re.MULTILINE | re.VERBOSE,
)
# An `applies_to_` entry, at the top or indented under `metadata`, with the lines that continue it.
_LIST_ENTRY = re.compile(r"(?m)^(?P<indent>[ \t]*+)applies_to_\w++:.*+(?:\n(?P=indent)[ \t-].*+)*+")
# A `*` with no quotes or name beside it, which YAML takes for a broken alias.
_BARE_WILDCARD = re.compile(r"""(?<![\w"'*])\*(?![\w"'*])""")
# A colon that YAML takes for the end of a key.
_KEY_COLON = re.compile(r":(?:\s|$)")


def parse_frontmatter(text: str) -> Frontmatter:
    """Return the keys and values of a frontmatter. Raise `RefusedError` unless it is one YAML mapping."""
    try:
        documents = _load_leniently(text)
    except UnreadableError as error:
        raise RefusedError(UnsafeYaml, error.message, error.line) from error
    if len(documents) != 1 or not isinstance(documents[0], dict):
        raise RefusedError(SchemaViolation, "Its frontmatter holds no keys. Add a line `name: my-skill`.", 2)
    return documents[0]


def skill_fields(frontmatter: Frontmatter) -> dict[str, Any]:
    """Return the fields of a `Skill` that come from the frontmatter, checked and with their defaults."""
    return {
        "id": _skill_id(frontmatter),
        "applies_to_tasks": _list_of_names(frontmatter, "applies_to_tasks"),
        "applies_to_languages": _list_of_names(frontmatter, "applies_to_languages"),
        "description": _description(frontmatter),
    }


def is_skill_id(text: str) -> bool:
    """Return whether the text can be a skill's ID, which may become a folder's name."""
    return bool(text) and _NOT_IN_AN_ID.search(text) is None


def _load_leniently(text: str) -> list[Value]:
    """Return the YAML documents. If the text is invalid, add the quotes that people forget and try again."""
    try:
        return safe_yaml.load_all(text, unique_keys_to_depth=1)
    except UnsafeYamlError:
        raise
    except UnreadableError:
        # People write `description: Use when: asked` and `[*]`, and other clients accept them.
        text = _LIST_ENTRY.sub(_quote_wildcards, text)
        text = _UNQUOTED_ENTRY.sub(_quote_value, text)
        return safe_yaml.load_all(text, unique_keys_to_depth=1)


def _quote_wildcards(entry: re.Match[str]) -> str:
    return _BARE_WILDCARD.sub('"*"', entry[0])


def _quote_value(entry: re.Match[str]) -> str:
    """Return the entry with its value in quotes, if YAML would not read that value as text."""
    key = entry["key"]
    value = entry["value"]
    needs_quotes = _KEY_COLON.search(value) or value[0] in "[`@%"
    if key in _LIST_KEYS or not needs_quotes:
        return entry[0]
    escaped = value.rstrip().replace("'", "''")
    return f"{key}: '{escaped}'"


def _skill_id(frontmatter: Frontmatter) -> str:
    """Return the value of `id`, or of `name` where there is no `id`."""
    if "id" in frontmatter:
        key = "id"
    elif "name" in frontmatter:
        key = "name"
    else:
        raise RefusedError(SchemaViolation, "It needs a non-empty name or id, as text.", 1)
    value = frontmatter[key]
    if not isinstance(value, str) or not value.strip():
        raise _bad_field(frontmatter, key, f"It needs a non-empty {key}, as text.")
    identifier = value.strip()
    if not is_skill_id(identifier):
        message = f"Its {key} {identifier[:80]!r} holds a path or a control character. Use a plain name."
        raise _bad_field(frontmatter, key, message)
    return identifier


def _description(frontmatter: Frontmatter) -> str | None:
    """Return the description, or None where it is missing or is not text."""
    description = frontmatter.get("description")
    if isinstance(description, str):
        return description.strip()
    return None


def _list_of_names(frontmatter: Frontmatter, key: str) -> list[str]:
    """Return the names under `key`: a YAML list, or text with commas. The default is the wildcard.

    The key may be under `metadata`, the only place where the Agent Skills specification allows it.
    """
    value: object = frontmatter.get(key)
    metadata: object = frontmatter.get("metadata")
    if value is None and isinstance(metadata, dict):
        frontmatter = metadata
        value = _unwrap_quoted_list(frontmatter.get(key))
    if value is None:
        return [WILDCARD]
    if isinstance(value, str):
        value = value.split(",")
    if isinstance(value, list) and all(isinstance(name, str) and name.strip() for name in value):
        return [name.strip() for name in value]
    raise _bad_field(frontmatter, key, f'{key} must be a list of names, such as ["*"].')


def _unwrap_quoted_list(value: object) -> object:
    """Return the items of text such as `"[a, b]"`, which people write because `metadata` takes only text."""
    if isinstance(value, str) and value.startswith("[") and value.endswith("]"):
        return [item.strip(" \"'") for item in value[1:-1].split(",") if item.strip()]
    return value


def _bad_field(frontmatter: Frontmatter, key: str, message: str) -> RefusedError:
    """Return an error that points at the line of `key`."""
    lines = {name: name.line for name in frontmatter}
    return RefusedError(SchemaViolation, message, lines[key])
