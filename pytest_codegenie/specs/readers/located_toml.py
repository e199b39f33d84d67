"""Parse TOML into the shape that `safe_yaml` gives YAML: each scalar is text that knows its line."""

from __future__ import annotations

import re
import tomllib
from collections import defaultdict, deque

from pytest_codegenie._util.located_text import Text
from pytest_codegenie._util.safe_yaml import MAX_DEPTH, Value
from pytest_codegenie.errors import UnreadableError
from pytest_codegenie.specs.readers.source_lines import matches_with_lines

# A comment, a string of several lines, a string, or else a bare key or number.
_TOKEN = re.compile(
    r"""\#.*|"{3}(?s:\\.|[^\\])*?"{3,5}|'{3}(?s:.*?)'{3,5}"""
    r"""|"(?P<basic>(?:[^"\\\n]|\\.)*+)"|'(?P<literal>[^'\n]*+)'|(?P<bare>[\w-]++)(?P<rest>(?:\.\d++)*+)"""
)
_ERROR_PLACE = re.compile(r" \(at (?:line (\d+), column \d+|end of document)\)")


def load_toml(text: str) -> Value:
    """Return the value in the text. Raise `UnreadableError` if it is invalid."""
    try:
        data = tomllib.loads(text, parse_float=str)
    except tomllib.TOMLDecodeError as error:
        place = _ERROR_PLACE.search(str(error))
        line = int(place[1]) if place and place[1] else text.rstrip().count("\n") + 1
        problem = _ERROR_PLACE.sub("", str(error))
        raise UnreadableError(f"It is not valid TOML: {problem}. Correct that line.", line) from error
    except RecursionError as error:
        raise UnreadableError("It nests too deeply. Flatten it.") from error
    return _Locator(text).with_lines(data, line=1, depth=0)


class _Locator:
    """Finds lines, which tomllib does not give, by where each key and value is written next."""

    def __init__(self, text: str) -> None:
        self._lines: dict[str, deque[int]] = defaultdict(deque)
        for line, token in matches_with_lines(_TOKEN, text):
            word = token["basic"] or token["literal"] or token["bare"]
            if word:
                self._lines[word].append(line)
            if token["rest"]:
                self._lines[token[0]].append(line)

    def with_lines(self, value: object, line: int, depth: int) -> Value:
        """Return the value with each key and scalar placed, at `line` or below."""
        if depth > MAX_DEPTH:
            raise UnreadableError(f"It nests deeper than {MAX_DEPTH} levels. Flatten it.", line)
        if isinstance(value, list):
            return [self.with_lines(item, line, depth + 1) for item in value]
        if not isinstance(value, dict):
            return self._next(str(value), line)
        mapping: dict[Text, Value] = {}
        for name, item in value.items():
            key = self._next(name, line)
            mapping[key] = self.with_lines(item, key.line, depth + 1)
        return mapping

    def _next(self, word: str, line: int) -> Text:
        lines = self._lines.get(word)
        while lines and lines[0] < line:
            lines.popleft()
        return Text.at(word, lines.popleft() if lines else line)
