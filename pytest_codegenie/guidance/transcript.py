"""What a harness's output shows of each guidance file."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal

from pytest_codegenie.guidance.records import (
    is_tool_call,
    is_tool_result,
    read_records,
    reported_error,
    strings_in,
)

FileClass = Literal["loaded", "truncated", "not_loaded", "read_by_tool"]

_CLASS_BY_TOKENS_SEEN: dict[int, FileClass] = {0: "not_loaded", 1: "truncated", 2: "loaded"}

#: Under these keys, the record of a call holds its result too.
_RESULT_KEYS = {"output", "result", "aggregated_output", "tool_use_result"}

#: With one of these, a shell command may read more than the one file that it names.
_SHELL_OPERATOR_OR_GLOB = re.compile(r"[;|&*]")
#: `cd FOLDER`, where the folder may be in quotes.
_CD_TARGET = re.compile(r"""\bcd +["']?([^\s"';&|]+)""")
#: Text between two quotes of one kind, on one line.
_QUOTED = re.compile(r"""(["'`])(?P<text>[^"'`\n]++)\1""")
#: Characters up to a space, a quote, a bracket or a shell operator.
_WORD = re.compile(r"""[^\s"'`,;|&<>(){}\[\]=]+""")
_LONGEST_PATH = 4096
_MOST_CD_TARGETS = 8


class Transcript:
    """A harness's output for one scenario, with the tool calls and results that it shows."""

    def __init__(
        self, output: str, cwd: Path, probe: Path | None, tool_pattern: str | None, guidance: Iterable[str]
    ) -> None:
        """`probe` is the file that the harness was asked to read. `tool_pattern` finds calls outside JSON.

        `guidance` has the texts that the harness may repeat.
        """
        self._output = output
        #: The strings in each tool call, and those in all results.
        self._calls: list[list[str]] = []
        self._results: list[str] = []
        if tool_pattern:
            self._calls += [[found[0]] for found in re.finditer(tool_pattern, output, re.MULTILINE)]
        records = read_records(output, guidance)
        self._find_tool_use(records)
        #: What the harness says went wrong, though its exit status may not.
        self.error = reported_error(records)
        self._named_paths: set[Path] = set()
        # A harness may hand over a folder's guidance within the result of reading the probe there.
        self._only_read_the_probe = bool(self._calls)
        for call in self._calls:
            paths = _paths_in(call, cwd)
            self._named_paths |= paths
            if probe not in paths or any(_SHELL_OPERATOR_OR_GLOB.search(text) for text in call):
                self._only_read_the_probe = False

    def class_of(self, file: Path, tokens: tuple[str, str]) -> FileClass:
        """Return how the file with these two tokens reached the harness, if it did."""
        if self._is_named_in_a_call(file):
            return "read_by_tool"
        if not self._only_read_the_probe and any(self._is_in_a_result(token) for token in tokens):
            return "read_by_tool"
        return _CLASS_BY_TOKENS_SEEN[sum(token in self._output for token in tokens)]

    def _is_named_in_a_call(self, file: Path) -> bool:
        if file in self._named_paths:
            return True
        return any(file.match(str(path)) for path in self._named_paths if "*" in str(path))

    def _is_in_a_result(self, token: str) -> bool:
        return any(token in result for result in self._results)

    def _find_tool_use(self, value: Any) -> None:
        """Note each tool call and result in a JSON value, at any depth."""
        if isinstance(value, list):
            for item in value:
                self._find_tool_use(item)
        elif isinstance(value, dict):
            if is_tool_result(value):
                self._results += strings_in(value)
            elif is_tool_call(value):
                # Some harnesses put the result into the record of the call.
                call = list(strings_in(value, skipped_keys=_RESULT_KEYS))
                self._calls.append(call)
                self._results += set(strings_in(value)) - set(call)
            else:
                for item in value.values():
                    self._find_tool_use(item)


def _paths_in(call: list[str], cwd: Path) -> set[Path]:
    """Return every path that a tool call may name, from `cwd` or from a folder that it changes to."""
    words = set(call)
    folders = [cwd]
    for text in call:
        words.update(found["text"] for found in _QUOTED.finditer(text))
        words.update(_WORD.findall(text))
        folders += [cwd / name for name in _CD_TARGET.findall(text)[:_MOST_CD_TARGETS]]
    names = [word.removeprefix("file://") for word in words if len(word) < _LONGEST_PATH]
    paths: set[Path] = set()
    for folder in folders:
        paths.update(Path(os.path.normpath(folder / name)) for name in names)
    return paths
