"""Parse JSON into the shape that `safe_yaml` gives YAML: each scalar is text that knows its line."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator

from pytest_codegenie._util.located_text import Text
from pytest_codegenie._util.safe_yaml import MAX_DEPTH, Value
from pytest_codegenie.errors import UnreadableError
from pytest_codegenie.specs.ids import normalise
from pytest_codegenie.specs.readers.source_lines import matches_with_lines

# A string, or else a number, `true`, `false` or `null`.
_SCALAR = re.compile(r'"(?:[^"\\]++|\\.)*+"|[^\s,:\[\]{}"]++')


class _JsonObject(list[tuple[str, object]]):
    """The keys and values of a JSON object in their order, repeats included."""


def load_json(text: str) -> Value:
    """Return the value in the text. Raise `UnreadableError` if it is invalid or repeats a key."""
    try:
        data = json.loads(text, object_pairs_hook=_JsonObject, parse_int=str, parse_float=str, strict=False)
    except json.JSONDecodeError as error:
        message = f"It is not valid JSON: {error.msg}. Correct that line."
        raise UnreadableError(message, error.lineno) from error
    except RecursionError as error:
        raise UnreadableError("It nests too deeply. Flatten it.") from error
    # The json module gives no lines, but it keeps the scalars in the order of the text.
    scalar_lines = (line for line, _ in matches_with_lines(_SCALAR, text))
    return _with_lines(data, scalar_lines, depth=0)


def _with_lines(value: object, scalar_lines: Iterator[int], depth: int) -> Value:
    """Return the value with each key and scalar placed at the next of `scalar_lines`."""
    if depth > MAX_DEPTH:
        raise UnreadableError(f"It nests deeper than {MAX_DEPTH} levels. Flatten it.")
    if isinstance(value, _JsonObject):
        mapping: dict[Text, Value] = {}
        for name, item in value:
            key = Text.at(normalise(name), next(scalar_lines))
            if key in mapping:
                raise UnreadableError(f"The key {name!r} is given twice. Remove or rename one.", key.line)
            mapping[key] = _with_lines(item, scalar_lines, depth + 1)
        return mapping
    if isinstance(value, list):
        return [_with_lines(item, scalar_lines, depth + 1) for item in value]
    line = next(scalar_lines)
    if value is None:
        return None
    return Text.at(normalise(str(value)), line)
