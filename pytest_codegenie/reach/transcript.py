"""What a harness's output shows of each file."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

FileClass = Literal["loaded", "truncated", "not_loaded", "read_by_tool"]

_CALL = re.compile(r"tool(_?(use|call))?|\w*_call|command_execution")
_RESULT = re.compile(r"tool_?(result|output|response)|\w*_call_output")
_CALL_KEYS = {"tool", "tool_name", "tool_use", "tool_call", "tool_calls", "functionCall"}
_RESULT_KEYS = {"output", "result", "aggregated_output", "tool_use_result"}
_WORD = re.compile(r"""[^\s"'`,;|&<>(){}\[\]=]+""")


class Transcript:
    def __init__(self, output: str, cwd: Path, probe: Path | None, tool_pattern: str | None) -> None:
        self._output = output
        self._cwd = cwd
        self._calls: list[list[str]] = (
            [[found[0]] for found in re.finditer(tool_pattern, output, re.M)] if tool_pattern else []
        )
        self._results: list[str] = []
        for record in _records(output):
            self._walk(record)
        self._named = [self._paths_in(call) for call in self._calls]
        # A harness may hand over a folder's guidance within the result of reading the probe there.
        self._only_read_the_probe = bool(self._calls) and all(probe in paths for paths in self._named)

    def class_of(self, file: Path, tokens: tuple[str, str]) -> FileClass:
        came_from_a_tool = any(token in result for token in tokens for result in self._results)
        if any(file in paths for paths in self._named) or (
            came_from_a_tool and not self._only_read_the_probe
        ):
            return "read_by_tool"
        classes: tuple[FileClass, ...] = ("not_loaded", "truncated", "loaded")
        return classes[sum(token in self._output for token in tokens)]

    def _walk(self, value: Any) -> None:
        if isinstance(value, dict):
            kind = str(value.get("type", ""))
            if _RESULT.fullmatch(kind) or value.get("role") == "tool":
                self._results += _strings(value)
                return
            if _CALL.fullmatch(kind) or any(value.get(key) for key in _CALL_KEYS):
                self._calls.append(list(_strings(value, leaving_out=_RESULT_KEYS)))
                self._results += set(_strings(value)) - set(self._calls[-1])
                return
        for inner in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
            self._walk(inner)

    def _paths_in(self, texts: list[str]) -> set[Path]:
        quoted = (match[2] for text in texts for match in re.finditer(r"""(["'`])([^"'`\n]++)\1""", text))
        words = {*texts, *quoted, *(word for text in texts for word in _WORD.findall(text))}
        return {Path(os.path.normpath(self._cwd / word.removeprefix("file://"))) for word in words}


def _records(output: str) -> Iterator[Any]:
    """One JSON document, or those lines that are JSON."""
    with suppress(ValueError, RecursionError):
        yield json.loads(output)
        return
    for line in output.split("\n"):
        with suppress(ValueError, RecursionError):
            yield json.loads(line) if line.lstrip().startswith(("{", "[")) else None


def _strings(value: Any, leaving_out: frozenset[str] | set[str] = frozenset()) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        inner = (
            [item for key, item in value.items() if key not in leaving_out]
            if isinstance(value, dict)
            else value
        )
        yield from (text for item in inner for text in _strings(item, leaving_out))
