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
_LONGEST_PATH = 4096
_DOES_MORE = re.compile(r"[;|&*]")
_CHANGES_FOLDER = re.compile(r"""\bcd +["']?([^\s"';&|]+)""")
_WORD = re.compile(r"""[^\s"'`,;|&<>(){}\[\]=]+""")


class Transcript:
    def __init__(self, output: str, cwd: Path, probe: Path | None, tool_pattern: str | None) -> None:
        self._output = output
        self._cwd = cwd
        self._calls: list[list[str]] = (
            [[found[0]] for found in re.finditer(tool_pattern, output, re.M)] if tool_pattern else []
        )
        self._results: list[str] = []
        records = list(_records(output))
        for record in records:
            self._walk(record)
        #: What it says went wrong, though its exit status may not.
        self.error = _error_in(records[-1]) if records else ""
        self._named = [self._paths_in(call) for call in self._calls]
        # A harness may hand over a folder's guidance within the result of reading the probe there.
        self._only_read_the_probe = bool(self._calls) and all(
            probe in paths and not any(map(_DOES_MORE.search, call))
            for call, paths in zip(self._calls, self._named, strict=True)
        )

    def class_of(self, file: Path, tokens: tuple[str, str]) -> FileClass:
        came_from_a_tool = any(token in result for token in tokens for result in self._results)
        is_named = any(
            path == file or ("*" in str(path) and file.match(str(path)))
            for paths in self._named
            for path in paths
        )
        if is_named or (came_from_a_tool and not self._only_read_the_probe):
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
        words = {word for word in words if len(word) < _LONGEST_PATH}
        folders = [
            self._cwd,
            *(self._cwd / name for text in texts for name in _CHANGES_FOLDER.findall(text)[:8]),
        ]
        return {
            Path(os.path.normpath(folder / word.removeprefix("file://")))
            for folder in folders
            for word in words
        }


def _records(output: str) -> Iterator[Any]:
    """One JSON document, or those lines that are JSON, or indented documents between other lines."""
    with suppress(ValueError, RecursionError):
        yield json.loads(output)
        return
    lines, opened = [line.rstrip() for line in output.split("\n")], None
    for number, line in enumerate(lines):
        with suppress(ValueError, RecursionError):
            if line in ("{", "["):
                opened = number
            elif line in ("}", "]") and opened is not None:
                start, opened = opened, None
                yield json.loads("".join(lines[start : number + 1]))
            elif line.lstrip().startswith(("{", "[")):
                yield json.loads(line)


def _error_in(record: Any) -> str:
    if not isinstance(record, dict) or _RESULT.fullmatch(kind := str(record.get("type", ""))):
        return ""
    failed = record.get("is_error") is True or kind in ("error", "turn.failed")
    return " ".join(_strings(record, leaving_out={"type"}))[:300] or "no reason given" if failed else ""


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
