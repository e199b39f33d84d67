"""Pick out, without parsing, the few functions whose checks may all be hollow."""

from __future__ import annotations

import re
from importlib.util import decode_source
from pathlib import Path
from types import FunctionType

from pytest_codegenie.run.function_code import nested_code

# Each is searched for apart, since a pattern that starts with plain text is found fastest.
_SIGNS = [
    re.compile(pattern)
    for pattern in (
        r"except\b[^:\n]*(?:Exception|AssertionError)|except:",
        r"suppress\(",
        r"Mock\(",
        r"patch(?:\.object)?\(.*return_value",
        r"if (?:False|0|None):",
        r"in (?:\[\]|\(\)):",
        r"return\n",
        r" or (?:True|1|not |\w+ (?:is not|!=) )",
        r" (?:>= 0|> -1|is object|object\))",
        r"assert(?:\w+\(| \(?| not )(?:[-\d\"'\[{]|True|False|None|lambda)",
        r"assert(?:\w+\(| )(\w+)(?: [=<>]=| is|,) \1\b",
        r"assert \(.*,.*\)\n",
    )
]
_NAME_CHECKED = re.compile(r"assert(?:\w+\(| not | )(\w++)(?![(.])")
_NAME_GIVEN_A_LITERAL = re.compile(r"(\w++) = (?:[-\d\"'\[{(]|True|False|None)")


class SuspectSources:
    """Parses only what the patterns point to, so that most suites pay for one search of each file."""

    def __init__(self) -> None:
        self._is_suspect: dict[str, bool] = {}
        #: The file that was looked at last, with its text and its lines.
        self._file = ""
        self._text = ""
        self._lines: list[str] = []

    def _may_be_hollow(self, file: str) -> bool:
        """Return whether any check in a file may be hollow."""
        if file not in self._is_suspect:
            self._is_suspect[file] = _is_suspect(self._read(file))
        return self._is_suspect[file]

    def has_only_hollow_checks(self, function: FunctionType) -> bool:
        """Return whether the function has checks, and its source shows that none of them can fail."""
        code = function.__code__
        if not self._may_be_hollow(code.co_filename):
            return False
        text = self._read(code.co_filename)
        self._lines = self._lines or text.split("\n")
        last = max(line or 0 for each in nested_code(code) for _, _, line in each.co_lines())
        # Python gives no code to a block that cannot run, so it may lie after the last line.
        while last < len(self._lines) and not _ends_function(
            self._lines[last], self._lines[code.co_firstlineno - 1]
        ):
            last += 1
        if not _is_suspect("\n".join(self._lines[code.co_firstlineno - 1 : last]) + "\n"):
            return False
        from pytest_codegenie.observer.checks.sources import Source
        from pytest_codegenie.run.hollow_source import has_only_hollow_checks

        try:
            source = Source(
                code.co_filename, text.encode(), [(code.co_firstlineno, last)], is_test_side=False
            )
            return has_only_hollow_checks(function, source)
        except (SyntaxError, ValueError, RecursionError):
            # The file has changed since it was imported, or the function is not laid out as usual.
            return False

    def _read(self, file: str) -> str:
        if file != self._file:
            self._file = file
            self._lines = []
            try:
                self._text = decode_source(Path(file).read_bytes())
            except (OSError, SyntaxError, ValueError):
                self._text = ""
        return self._text


def _is_suspect(text: str) -> bool:
    if any(sign.search(text) for sign in _SIGNS):
        return True
    checked = set(_NAME_CHECKED.findall(text))
    return bool(checked) and not checked.isdisjoint(_NAME_GIVEN_A_LITERAL.findall(text))


def _ends_function(line: str, first_line: str) -> bool:
    """Return whether a line is indented no further than the first line of a function."""
    words = line.lstrip()
    return bool(words) and len(line) - len(words) <= len(first_line) - len(first_line.lstrip())
