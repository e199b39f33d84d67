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

from pytest_codegenie._util.hashing import written
from pytest_codegenie._util.words import plural
from pytest_codegenie.schemas import load_schema

_MOST_LINES = 40
_CHUNK = 64 * 1024


def assert_deterministic(
    function: Callable[[], Any], *, runs: int = 3, key: Callable[[Any], object] = lambda result: result
) -> Any:
    """Call `function`, which may be async, `runs` times. Fail unless `key` of each result is equal.

    Returns the last result.
    """
    __tracebackhide__ = True
    if runs < 2:
        raise ValueError("One run cannot differ from itself. Give runs=2 or more.")
    for run in range(1, runs + 1):
        result = function()
        if inspect.iscoroutine(result):
            # On a thread of its own, since the caller may have a running loop.
            with ThreadPoolExecutor(1) as pool:
                result = pool.submit(asyncio.run, result).result()
        compared = key(result)
        if isinstance(compared, Iterator):
            compared = list(compared)
        if run == 1:
            first = _snapshot(compared)
        elif compared != first:
            shown = [pprint.pformat(value, sort_dicts=False).splitlines() for value in (first, compared)]
            lines = list(difflib.unified_diff(shown[0], shown[1], "run 1", f"run {run}", lineterm=""))
            raise AssertionError("\n".join([f"run {run} differs from run 1:", *lines[:_MOST_LINES]]))
    return result


def _snapshot(value: Any) -> Any:
    """A copy, or a function that changes and returns one object would equal itself."""
    with suppress(TypeError, copy.Error):
        if (clone := copy.deepcopy(value)) == value:
            return clone
    # Something in it compares by identity. That stays, and the rest is copied.
    if isinstance(value, dict):
        return {key: _snapshot(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return (list if isinstance(value, list) else tuple)(map(_snapshot, value))
    return value


def assert_matches_schema(value: object, schema: Mapping[str, Any] | str | os.PathLike[str]) -> None:
    """Fail unless JSON data, or a pydantic model, fits a JSON Schema.

    `schema` is the schema itself, its file, or the name of one that we ship, such as `"skills_index"`.
    """
    __tracebackhide__ = True
    from jsonschema import validators
    from referencing import Registry

    if (
        isinstance(schema, str)
        and schema.removesuffix(".schema.json").isidentifier()
        and not os.path.exists(schema)
    ):
        schema = load_schema(schema.removesuffix(".schema.json"))
    rules = dict(schema) if isinstance(schema, Mapping) else json.loads(Path(schema).read_bytes())
    kind = validators.validator_for(rules)
    kind.check_schema(rules)
    data: Any = value.model_dump(mode="json", by_alias=True) if hasattr(value, "model_dump") else value
    # An empty registry, so that a remote $ref is an error and never a download.
    validator = kind(rules, registry=Registry(), format_checker=kind.FORMAT_CHECKER)
    problems = sorted(f"  {error.json_path}: {error.message[:300]}" for error in validator.iter_errors(data))
    if problems:
        heading = f"{plural(len(problems), 'violation')} of the schema:"
        raise AssertionError("\n".join([heading, *problems[:_MOST_LINES]]))


def assert_anchors_match(skill: object, path: str | os.PathLike[str] | None = None) -> None:
    """Fail unless `body_offset`, `body_size` and `body_blake3` describe all that follows the frontmatter.

    `skill` is an object or a mapping. `path` defaults to its own.
    """
    __tracebackhide__ = True
    if (path := path or field_of(skill, "path")) is None:
        raise ValueError("This skill has no path. Pass its SKILL.md as the second argument.")
    with open(path, "rb") as file:
        offset = _body_offset(file)
        if offset is None:
            raise AssertionError(f"{path} has no closed frontmatter, and so no body to anchor.")
        file.seek(offset)
        hasher = blake3()
        while chunk := file.read(_CHUNK):
            hasher.update(chunk)
        actual = {"body_offset": offset, "body_size": file.tell() - offset, "body_blake3": written(hasher)}
    wrong = [
        f"  {name} is {field_of(skill, name)!r}, but the file gives {value!r}"
        for name, value in actual.items()
        if field_of(skill, name) != value
    ]
    if wrong:
        raise AssertionError("\n".join([f"the anchors do not match {path}:", *wrong]))


def field_of(skill: object, name: str) -> Any:
    return skill.get(name) if isinstance(skill, Mapping) else getattr(skill, name, None)


def _body_offset(file: io.BufferedReader) -> int | None:
    """Worked out line by line, apart from the loader, so that it can catch the loader out."""
    marks = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
    encoding = marks.get(file.peek(2)[:2], "utf-8")
    errors = "surrogateescape" if encoding == "utf-8" else "replace"
    text = io.TextIOWrapper(file, encoding, errors, newline="")
    offset = fences = 0
    at_line_start = True
    while fences < 2 and (line := text.readline(_CHUNK)):
        bare = line.rstrip(" \t\r\n")
        fences += at_line_start and (bare if fences else bare.lstrip("\ufeff \t")) == "---"
        offset += len(line.encode(encoding, errors))
        at_line_start = line.endswith(("\n", "\r"))
    text.detach()
    return offset if fences == 2 else None
