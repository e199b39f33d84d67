"""YAML from files that we do not trust, in one pass over the parser's events.

`yaml.load` overflows the stack on deep nesting, hangs on alias bombs, raises on `2026-02-30`
and reads `no` as false. Here every scalar stays the text that its author wrote.
"""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Any, TypeAlias

import yaml

from pytest_codegenie._util.located_text import Text
from pytest_codegenie.errors import UnreadableError

MAX_DEPTH = 64
MAX_ALIASED_VALUES = 100_000
_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_CORE_TAGS = {None, "!"} | {
    f"tag:yaml.org,2002:{name}"
    for name in ("str", "int", "float", "bool", "null", "map", "seq", "set", "omap", "timestamp", "binary")
}
_TOO_DEEP = f"It nests deeper than {MAX_DEPTH} levels. Flatten it."
# Text from a web page has no-break spaces, which YAML takes for letters even here.
_LAYOUT = re.compile(r"(?m)^[ \xa0-]*+(?:[\w-]++:[ \xa0]*+)?")
_NULLS = {"", "~", "null", "Null", "NULL"}


Value: TypeAlias = "Text | list[Value] | dict[Text, Value] | None"


class UnsafeYamlError(UnreadableError):
    """The YAML is well formed, but asks for something that a data file has no need of."""


@dataclass(slots=True)
class _Open:
    """A list or mapping whose end has not come yet. A mapping's items alternate key and value."""

    is_mapping: bool
    anchor: str | None
    size_before: int
    items: list[Value]


def load_all(text: str, unique_keys_to_depth: int = MAX_DEPTH) -> list[Value]:
    """Every document of the text. A key given twice is an error, since one value would be lost."""
    loader = None
    if "\xa0" in text:
        text = _LAYOUT.sub(lambda found: found[0].replace("\xa0", " "), text)
    try:
        loader = _LOADER(text)
        return _build(loader, unique_keys_to_depth)
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        line = mark.line + 1 if mark else 1
        if "nesting depth" in str(error.problem):  # newer parsers see it before we do
            raise UnsafeYamlError(_TOO_DEEP, line) from error
        raise UnreadableError(f"It is not valid YAML: {error.problem}. Correct that line.", line) from error
    except (yaml.YAMLError, UnicodeError) as error:
        problem = getattr(error, "reason", error)
        line = text.count("\n", 0, getattr(error, "position", 0)) + 1
        raise UnreadableError(f"It is not valid YAML: {problem}. Remove the character.", line) from error
    finally:
        if loader is not None:
            loader.dispose()


def _build(loader: Any, unique_keys_to_depth: int) -> list[Value]:
    stack = [_Open(False, None, 0, [])]
    anchors: dict[str, tuple[Value, int]] = {}
    size = aliased = 0
    value: Value
    while (event := loader.get_event()) is not None:
        kind = type(event)
        line = event.start_mark.line + 1
        if getattr(event, "tag", None) not in _CORE_TAGS:
            raise UnsafeYamlError(f"The YAML tag {event.tag} is not allowed. Remove it.", line)
        if kind is yaml.ScalarEvent:
            value = None if event.implicit[0] and event.value in _NULLS else Text.at(event.value, line)
            size += 1
            if event.anchor:
                anchors[event.anchor] = value, 1
        elif kind is yaml.MappingStartEvent or kind is yaml.SequenceStartEvent:
            if len(stack) > MAX_DEPTH:
                raise UnsafeYamlError(_TOO_DEEP, line)
            stack.append(_Open(kind is yaml.MappingStartEvent, event.anchor, size, []))
            size += 1
            continue
        elif kind is yaml.MappingEndEvent or kind is yaml.SequenceEndEvent:
            done = stack.pop()
            value = (
                _mapping(done.items, line, len(stack) <= unique_keys_to_depth)
                if done.is_mapping
                else done.items
            )
            if done.anchor:
                anchors[done.anchor] = value, size - done.size_before
        elif kind is yaml.AliasEvent:
            if event.anchor not in anchors:
                raise UnreadableError(f"*{event.anchor} names no finished anchor. Quote it.", line)
            value, weight = anchors[event.anchor]
            size += weight
            aliased += weight
            if aliased > MAX_ALIASED_VALUES:
                message = f"Its aliases expand to over {MAX_ALIASED_VALUES:,} values. Write them out."
                raise UnsafeYamlError(message, line)
        else:
            continue
        stack[-1].items.append(value)
    return stack[0].items


def _mapping(items: list[Value], line: int, unique_keys: bool) -> dict[Text, Value]:
    own: dict[Text, Value] = {}
    merged: dict[Text, Value] = {}
    for key, value in zip(items[::2], items[1::2], strict=True):
        if not isinstance(key, Text):
            key = Text.at("" if key is None else repr(key), line)
        if key == "<<":
            for base in value if isinstance(value, list) else [value]:
                if isinstance(base, dict):
                    merged = base | merged
        elif unique_keys and key in own:
            raise UnreadableError(f"The key {key!r} is given twice. Remove or rename one.", key.line)
        else:
            own[key] = value
    return merged | own if merged else own
