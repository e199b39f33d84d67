"""Read YAML from files that we do not trust, in one pass over the parser's events.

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

Value: TypeAlias = "Text | list[Value] | dict[Text, Value] | None"

# PyYAML has the fast parser only where it was built with libyaml.
_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_DATA_TYPES = ("str", "int", "float", "bool", "null", "map", "seq", "set", "omap", "timestamp", "binary")
_ALLOWED_TAGS = {None, "!", *(f"tag:yaml.org,2002:{name}" for name in _DATA_TYPES)}
_NULLS = {"", "~", "null", "Null", "NULL"}
_TOO_DEEP = f"It nests deeper than {MAX_DEPTH} levels. Flatten it."
#: The part of a line that gives it structure: the indent, a list's dashes, and a key with the gap after it.
_LINE_START = re.compile(r"^[ \xa0-]*+(?:[\w-]++:[ \xa0]*+)?", re.MULTILINE)


class UnsafeYamlError(UnreadableError):
    """The YAML is well formed, but asks for something that a data file has no need of."""


def load_all(text: str, unique_keys_to_depth: int = MAX_DEPTH) -> list[Value]:
    """Return every document of the text. Raise `UnreadableError` if it is not valid, or not safe.

    A key given twice is an error, since one value would be lost. Below `unique_keys_to_depth` the last wins.
    """
    if "\xa0" in text:
        # Text from a web page has no-break spaces, which YAML takes for letters even in an indent.
        text = _LINE_START.sub(lambda found: found[0].replace("\xa0", " "), text)
    try:
        return _ValueBuilder(unique_keys_to_depth).build(text)
    except yaml.MarkedYAMLError as error:
        raise _syntax_error(error) from error
    except (yaml.YAMLError, UnicodeError) as error:
        problem = getattr(error, "reason", error)
        line = text.count("\n", 0, getattr(error, "position", 0)) + 1
        raise UnreadableError(f"It is not valid YAML: {problem}. Remove the character.", line) from error


def _syntax_error(error: yaml.MarkedYAMLError) -> UnreadableError:
    """Return our error for a mistake that the parser found."""
    line = 1
    mark = error.problem_mark or error.context_mark
    if mark is not None:
        line = mark.line + 1
    # Newer parsers see deep nesting before we do, and only their wording tells that error from others.
    if "nesting depth" in str(error.problem):
        return UnsafeYamlError(_TOO_DEEP, line)
    return UnreadableError(f"It is not valid YAML: {error.problem}. Correct that line.", line)


@dataclass(slots=True)
class _UnfinishedCollection:
    """A list or mapping whose end has not come yet. A mapping's items alternate key and value."""

    anchor: str | None
    #: How many values the text had before this one.
    values_before: int
    items: list[Value]


class _ValueBuilder:
    """Turns the parser's events into values, and counts them to stop a text that would explode."""

    def __init__(self, unique_keys_to_depth: int) -> None:
        self._unique_keys_to_depth = unique_keys_to_depth
        #: The collections around the next value, outermost first. The first holds the documents.
        self._stack = [_UnfinishedCollection(None, 0, [])]
        #: From an anchor's name to its value, and to how many values that holds.
        self._anchors: dict[str, tuple[Value, int]] = {}
        self._value_count = 0
        self._aliased_count = 0

    def build(self, text: str) -> list[Value]:
        """Return the documents of the text."""
        loader = _LOADER(text)
        try:
            for event in iter(loader.get_event, None):
                kind = type(event)
                if kind is yaml.ScalarEvent:
                    self._add_scalar(event)
                elif kind is yaml.MappingStartEvent or kind is yaml.SequenceStartEvent:
                    self._start_collection(event)
                elif kind is yaml.MappingEndEvent or kind is yaml.SequenceEndEvent:
                    self._end_collection(event)
                elif kind is yaml.AliasEvent:
                    self._add_alias(event)
        finally:
            loader.dispose()
        return self._stack[0].items

    def _add_scalar(self, event: Any) -> None:
        if event.tag not in _ALLOWED_TAGS:
            raise _tag_error(event)
        value: Value = None
        # `implicit[0]` is true for a scalar with no quotes and no tag.
        if not (event.implicit[0] and event.value in _NULLS):
            value = Text.at(event.value, event.start_mark.line + 1)
        self._value_count += 1
        if event.anchor:
            self._anchors[event.anchor] = (value, 1)
        self._stack[-1].items.append(value)

    def _start_collection(self, event: Any) -> None:
        if event.tag not in _ALLOWED_TAGS:
            raise _tag_error(event)
        if len(self._stack) > MAX_DEPTH:
            raise UnsafeYamlError(_TOO_DEEP, _line_of(event))
        self._stack.append(_UnfinishedCollection(event.anchor, self._value_count, []))
        self._value_count += 1

    def _end_collection(self, event: Any) -> None:
        collection = self._stack.pop()
        value: Value = collection.items
        if type(event) is yaml.MappingEndEvent:
            unique_keys = len(self._stack) <= self._unique_keys_to_depth
            value = _mapping(collection.items, _line_of(event), unique_keys)
        if collection.anchor:
            self._anchors[collection.anchor] = (value, self._value_count - collection.values_before)
        self._stack[-1].items.append(value)

    def _add_alias(self, event: Any) -> None:
        if event.anchor not in self._anchors:
            message = f"*{event.anchor} is not an anchor that ends before this line. If it is text, quote it."
            raise UnreadableError(message, _line_of(event))
        value, count = self._anchors[event.anchor]
        self._value_count += count
        self._aliased_count += count
        if self._aliased_count > MAX_ALIASED_VALUES:
            message = f"Its aliases expand to over {MAX_ALIASED_VALUES:,} values. Write them out."
            raise UnsafeYamlError(message, _line_of(event))
        self._stack[-1].items.append(value)


def _line_of(event: Any) -> int:
    line: int = event.start_mark.line
    return line + 1


def _tag_error(event: Any) -> UnsafeYamlError:
    return UnsafeYamlError(f"The YAML tag {event.tag} is not allowed. Remove it.", _line_of(event))


def _mapping(items: list[Value], line: int, unique_keys: bool) -> dict[Text, Value]:
    """Return the mapping whose keys and values alternate in `items`, with any `<<` merged in."""
    own: dict[Text, Value] = {}
    merged: dict[Text, Value] = {}
    for key, value in zip(items[::2], items[1::2], strict=True):
        if key is None:
            key = Text.at("", line)
        elif not isinstance(key, Text):
            key = Text.at(repr(key), line)
        if key == "<<":
            # Of two merged mappings with one key, the earlier wins.
            for base in _mappings_to_merge(value):
                merged = base | merged
        elif unique_keys and key in own:
            raise UnreadableError(f"The key {key!r} is given twice. Remove or rename one.", key.line)
        else:
            own[key] = value
    if merged:
        return merged | own
    return own


def _mappings_to_merge(value: Value) -> list[dict[Text, Value]]:
    """Return the mappings that a `<<` key names: one, or a list of them."""
    if not isinstance(value, list):
        value = [value]
    return [item for item in value if isinstance(item, dict)]
