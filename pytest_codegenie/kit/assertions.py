"""Assertions about a value: that it repeats, fits a schema, or points at the right bytes."""

from __future__ import annotations

import asyncio
import codecs
import copy
import difflib
import inspect
import io
import json
import os
import pprint
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

from blake3 import blake3

from pytest_codegenie._util.hashing import format_hash
from pytest_codegenie._util.words import plural
from pytest_codegenie.schemas import load_schema

_MOST_LINES_SHOWN = 40
_CHUNK_BYTES = 64 * 1024
_UTF16_BY_MARK = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}


def assert_deterministic(
    function: Callable[[], Any], *, runs: int = 3, key: Callable[[Any], object] = lambda result: result
) -> Any:
    """Call `function`, which may be async, `runs` times. Fail unless `key` of each result is equal.

    Return the last result.
    """
    __tracebackhide__ = True
    if runs < 2:
        raise ValueError("One run cannot differ from itself. Give runs=2 or more.")
    for run in range(1, runs + 1):
        result = _call_and_wait(function)
        compared = key(result)
        if isinstance(compared, Iterator):
            compared = list(compared)
        if run == 1:
            first = _snapshot(compared)
        elif compared != first:
            raise AssertionError(_describe_difference(first, compared, run))
    return result


def _call_and_wait(function: Callable[[], Any]) -> Any:
    """Return the result of a plain or an async function."""
    __tracebackhide__ = True
    result = function()
    if not inspect.iscoroutine(result):
        return result
    # On a thread of its own, since the caller may have a running loop.
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(asyncio.run, result).result()


def _snapshot(value: Any) -> Any:
    """Return a copy that equals the value. Without one, a result that is changed in place equals itself."""
    with suppress(TypeError, copy.Error):
        clone = copy.deepcopy(value)
        if clone == value:
            return clone
    # Something in it compares by identity. That stays, and the rest is copied.
    if isinstance(value, dict):
        return {key: _snapshot(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_snapshot(item) for item in value]
    if isinstance(value, tuple):
        return tuple(_snapshot(item) for item in value)
    return value


def _describe_difference(first: object, later: object, run: int) -> str:
    before = pprint.pformat(first, sort_dicts=False).splitlines()
    after = pprint.pformat(later, sort_dicts=False).splitlines()
    diff = list(difflib.unified_diff(before, after, "run 1", f"run {run}", lineterm=""))
    return "\n".join([f"run {run} differs from run 1:", *diff[:_MOST_LINES_SHOWN]])


def assert_matches_schema(value: object, schema: Mapping[str, Any] | str | os.PathLike[str]) -> None:
    """Fail unless JSON data, or a pydantic model, fits a JSON Schema.

    `schema` is the schema itself, its file, or the name of one that we ship, such as `"skills_index"`.
    """
    __tracebackhide__ = True
    from jsonschema import validators
    from referencing import Registry

    rules = _read_schema(schema)
    validator_class = validators.validator_for(rules)
    validator_class.check_schema(rules)
    # An empty registry, so that a remote $ref is an error and never a download.
    validator = validator_class(rules, registry=Registry(), format_checker=validator_class.FORMAT_CHECKER)
    data: Any = value
    if hasattr(value, "model_dump"):
        data = value.model_dump(mode="json", by_alias=True)
    problems = sorted(f"  {error.json_path}: {error.message[:300]}" for error in validator.iter_errors(data))
    if problems:
        heading = f"{plural(len(problems), 'violation')} of the schema:"
        raise AssertionError("\n".join([heading, *problems[:_MOST_LINES_SHOWN]]))


def _read_schema(schema: Mapping[str, Any] | str | os.PathLike[str]) -> Any:
    """Return a schema that is given as a mapping, a file, or the name of a shipped one."""
    __tracebackhide__ = True
    if isinstance(schema, Mapping):
        return dict(schema)
    if isinstance(schema, str) and not os.path.exists(schema):
        name = schema.removesuffix(".schema.json")
        if name.isidentifier():
            return load_schema(name)
    return json.loads(Path(schema).read_bytes())


def assert_anchors_match(skill: object, path: str | os.PathLike[str] | None = None) -> None:
    """Fail unless `body_offset`, `body_size` and `body_blake3` describe all that follows the frontmatter.

    `skill` is an object or a mapping. `path` defaults to its own.
    """
    __tracebackhide__ = True
    path = path or field_of(skill, "path")
    if path is None:
        raise ValueError("This skill has no path. Pass its SKILL.md as the second argument.")
    anchors = _true_anchors(path)
    if anchors is None:
        raise AssertionError(f"{path} has no closed frontmatter, and so no body to anchor.")
    wrong = [
        f"  {name} is {field_of(skill, name)!r}, but the file gives {value!r}"
        for name, value in anchors.items()
        if field_of(skill, name) != value
    ]
    if wrong:
        raise AssertionError("\n".join([f"the anchors do not match {path}:", *wrong]))


def field_of(skill: object, name: str) -> Any:
    """Return a field of a skill that is a mapping or an object, or None if it has no such field."""
    if isinstance(skill, Mapping):
        return skill.get(name)
    return getattr(skill, name, None)


def _true_anchors(path: str | os.PathLike[str]) -> dict[str, object] | None:
    """Return the offset, size and hash of a file's body, or None if its frontmatter is not closed.

    This shares no code with the loader, so that it can catch the loader's mistakes.
    """
    __tracebackhide__ = True
    with open(path, "rb") as file:
        offset = _body_offset(file)
        if offset is None:
            return None
        file.seek(offset)
        hasher = blake3()
        while chunk := file.read(_CHUNK_BYTES):
            hasher.update(chunk)
        return {"body_offset": offset, "body_size": file.tell() - offset, "body_blake3": format_hash(hasher)}


def _body_offset(file: io.BufferedReader) -> int | None:
    """Read line by line, and return the number of bytes up to the end of the second fence, or None."""
    encoding = _UTF16_BY_MARK.get(file.peek(2)[:2], "utf-8")
    # With either, a bad character encodes back to as many bytes as it had.
    errors = "surrogateescape" if encoding == "utf-8" else "replace"
    text = io.TextIOWrapper(file, encoding, errors, newline="")
    offset = 0
    is_open = False
    at_line_start = True
    try:
        # A long line comes in several parts.
        for part in iter(lambda: text.readline(_CHUNK_BYTES), ""):
            offset += len(part.encode(encoding, errors))
            content = part.rstrip(" \t\r\n")
            if at_line_start and is_open and content == "---":
                return offset
            if at_line_start and content.lstrip("\ufeff \t") == "---":
                is_open = True
            at_line_start = part.endswith(("\n", "\r"))
        return None
    finally:
        text.detach()  # Or it would close the caller's file.
