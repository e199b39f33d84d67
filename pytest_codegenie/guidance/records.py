"""The JSON records in a harness's output: which of them are a tool's, and which report an error."""

from __future__ import annotations

import json
import re
from collections.abc import Container, Iterable, Iterator
from typing import Any, TypeAlias

Record: TypeAlias = dict[str, Any]

# How the JSON records of various harnesses mark a tool's call and its result: by their `type`, or by a key.
_CALL_TYPE = re.compile(r"tool(_?(use|call))?|\w*_call|command_execution")
_RESULT_TYPE = re.compile(r"tool_?(result|output|response)|\w*_call_output")
_CALL_KEYS = {"tool", "tool_name", "tool_use", "tool_call", "tool_calls", "functionCall"}
# Under these keys of any record is what a tool was given or gave back.
_TOOL_DATA_KEYS = {*_CALL_KEYS, "tool_input", "tool_use_result", "functionResponse"}
# A `type` or `subtype` such as `error`, `error_max_turns` or `turn.failed`.
_ERROR_KIND = re.compile(r"error(_\w+)?|turn\.failed")
# The keys that say what went wrong. The rest of an error record is mostly IDs.
_REASON_KEYS = ("error", "errors", "message", "result")
_OBJECT_START = re.compile(r'\{\s*+"')


def read_records(output: str, guidance: Iterable[str]) -> list[Record]:
    """Return the outermost JSON objects: on lines of their own, in an array, or amid other text.

    An object that only repeats an example from one of the `guidance` texts is left out.
    """
    examples = _without_spaces("".join(guidance))
    decoder = json.JSONDecoder()
    records = []
    end = 0
    for opening in _OBJECT_START.finditer(output):
        if opening.start() < end:
            continue
        try:
            record, end = decoder.raw_decode(output, opening.start())
        except (ValueError, RecursionError):
            continue
        if _without_spaces(output[opening.start() : end]) not in examples:
            records.append(record)
    return records


def is_tool_result(record: Record) -> bool:
    """Return whether the record holds what a tool gave back."""
    return bool(_RESULT_TYPE.fullmatch(str(record.get("type")))) or record.get("role") == "tool"


def is_tool_call(record: Record) -> bool:
    """Return whether the record holds a call of a tool."""
    return bool(_CALL_TYPE.fullmatch(str(record.get("type")))) or any(record.get(key) for key in _CALL_KEYS)


def reported_error(records: list[Record]) -> str:
    """Return why the harness says that it failed, or an empty string. A tool's failure does not count."""
    errors = []
    for record in records:
        # A `system` record with an `error` only announces another try.
        if record.get("error") and record.get("type") != "system" and not _belongs_to_a_tool(record):
            errors.append(record)
        else:
            errors += _error_records(record)
    if not errors:
        return ""
    # Earlier ones tend to be warnings and retries, and the last is what ended the run.
    return _reason(errors[-1])[:300]


def strings_in(value: Any, skipped_keys: Container[str] = ()) -> Iterator[str]:
    """Yield each string in a JSON value, at any depth."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, list):
        for item in value:
            yield from strings_in(item, skipped_keys)
    elif isinstance(value, dict):
        for key, item in value.items():
            if key not in skipped_keys:
                yield from strings_in(item, skipped_keys)


def _error_records(value: Any) -> Iterator[Record]:
    """Yield each record that is marked as an error, at any depth outside the tools' records."""
    if isinstance(value, list):
        for item in value:
            yield from _error_records(item)
    elif isinstance(value, dict) and not _belongs_to_a_tool(value):
        kinds = [str(value.get("type")), str(value.get("subtype"))]
        if value.get("is_error") is True or any(map(_ERROR_KIND.fullmatch, kinds)):
            yield value
            return
        for key, item in value.items():
            if key not in _TOOL_DATA_KEYS:
                yield from _error_records(item)


def _belongs_to_a_tool(record: Record) -> bool:
    """Return whether all of the record is a tool's. One of another type may only list the calls so far."""
    if is_tool_result(record):
        return True
    if "type" in record:
        return bool(_CALL_TYPE.fullmatch(str(record["type"])))
    return any(record.get(key) for key in ("tool", "tool_name"))


def _reason(error: Record) -> str:
    """Return what an error record says went wrong."""
    words = list(strings_in([error.get(key) for key in _REASON_KEYS], skipped_keys={"type"}))
    if _ERROR_KIND.fullmatch(str(error.get("subtype"))):
        words.insert(0, error["subtype"])
    if not words:
        words = list(strings_in(error, skipped_keys={"type"}))
    return " ".join(words).strip() or "no reason given"


def _without_spaces(text: str) -> str:
    return "".join(text.split())
