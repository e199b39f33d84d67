"""The baseline file: TOML with one sorted line per requirement, so that git merges it well."""

from __future__ import annotations

import os
import re
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pytest_codegenie._util.files import decode_unicode, read_bytes
from pytest_codegenie._util.toml_text import conflict_line, quoted
from pytest_codegenie._util.words import natural_key
from pytest_codegenie.errors import CodegenieError, UnreadableError, UsageError
from pytest_codegenie.storage.trace_file import TRACE_FORMAT, parse_trace
from pytest_codegenie.storage.versioned import Format, InvalidFieldError
from pytest_codegenie.trace.baseline.model import Baseline, Entry
from pytest_codegenie.trace.model import Trace

_WRITE = "pytest --req-no-gate --req-report=baseline:PATH"
_HEADING = f"# Written by pytest-codegenie. Update it with `{_WRITE}`."
# Enough of a file to hold the name of its format, also below a merge conflict or a user's comment.
_HEAD_BYTES = 4096
_OPENING = re.compile(rb"""(?m)^\W*(?:# Written by pytest-codegenie\.|schema *= *["']codegenie\.baseline/)""")


def _migrate(data: dict[str, Any]) -> None:
    del data["schema"]
    if data.get("end") == {}:
        del data["end"]


BASELINE_FORMAT = Format(
    schema="codegenie.baseline/1",
    record=Baseline,
    noun="baseline",
    error_code="BASELINE_INVALID",
    fix=f"Restore it from git, or write it again with `{_WRITE}`.",
    migrate=_migrate,
)


def dump_baseline(baseline: Baseline) -> str:
    """Return the file's text."""
    # git takes edits to neighbouring lines for a conflict, so an empty line parts them.
    return f"{_HEADING}\n" + "\n\n".join(_lines(baseline)) + "\n"


def is_baseline_file(file: Path) -> bool:
    """Return whether a file is a baseline, whole or damaged. A pipe is left unread."""
    try:
        return _is_baseline(read_bytes(file))
    except UnreadableError:
        return False


def read_trace_or_baseline(file: Path) -> Trace | Baseline:
    """Return what a file holds, whatever its name."""
    if not os.path.exists(file):
        raise UsageError(f"There is no trace or baseline {file}.", f"`{_WRITE}` writes a baseline.")
    content = TRACE_FORMAT.read_bytes(file)
    if _is_baseline(content):
        return _parse_baseline(file, content)
    if not content:
        raise BASELINE_FORMAT.error(f"{file} is empty.")
    return parse_trace(file, content)


def _is_baseline(content: bytes) -> bool:
    # Without its NULs, UTF-16 reads as ASCII.
    return _OPENING.search(content[:_HEAD_BYTES].replace(b"\0", b"")) is not None


def _parse_baseline(file: Path, content: bytes) -> Baseline:
    try:
        text = decode_unicode(content)
    except UnreadableError as error:
        raise BASELINE_FORMAT.error(f"{file}:{error.line}: {error}") from error
    conflict = conflict_line(text)
    if conflict:
        message = f"{file}:{conflict}: It holds git conflict markers."
        hint = f"Keep the better verdict of each requirement, or write it again with `{_WRITE}`."
        raise CodegenieError(BASELINE_FORMAT.error_code, message, hint)
    try:
        data = tomllib.loads(text)
        has_end = "end" in data
        baseline = BASELINE_FORMAT.validate(file, data)
    except (ValueError, RecursionError) as error:
        raise BASELINE_FORMAT.error(f"{file}: {str(error).rstrip('.')}.") from error
    except InvalidFieldError as error:
        raise BASELINE_FORMAT.error(f"{file}:{_line_of(text, error.keys)}: {error}.") from error
    if not has_end:
        raise BASELINE_FORMAT.error(f"{file}:{len(text.splitlines())}: It is cut short, and lacks `[end]`.")
    return baseline


def _line_of(text: str, keys: tuple[str, ...]) -> int:
    """Return the line that the keys lead to, as far as they can be followed."""
    position = 0
    for key in keys[:3]:
        # All but the outermost are written in quotes.
        if position:
            key = quoted(key)
        position = max(text.find(key, position), position)
    return text.count("\n", 0, position) + 1


def _lines(baseline: Baseline) -> Iterator[str]:
    yield f"schema = {quoted(BASELINE_FORMAT.schema)}"
    if baseline.select:
        yield f"select = {_array(baseline.select)}"
    if baseline.exclude_tests:
        yield f"exclude_tests = {_array(baseline.exclude_tests)}"
    if baseline.blind_spots:
        yield from _table("blind_spots", baseline.blind_spots)
    for code in sorted(baseline.errors):
        yield from _table(f"errors.{quoted(code)}", baseline.errors[code])
    for path in sorted(baseline.requirements, key=natural_key):
        entries = {name: _inline_table(entry) for name, entry in baseline.requirements[path].items()}
        yield from _table(f"requirements.{quoted(path)}", entries)
    # A count or a hash would also show a file that was cut short, but would conflict in every merge.
    yield "[end]"


def _table(name: str, values: dict[str, int] | dict[str, str]) -> Iterator[str]:
    yield f"[{name}]"
    for key in sorted(values, key=natural_key):
        yield f"{quoted(key)} = {values[key]}"


def _inline_table(entry: Entry) -> str:
    fields = f"verdict = {quoted(entry.verdict)}"
    if isinstance(entry.ran, list):
        fields += f", ran = {_array(entry.ran)}"
    elif entry.ran:
        fields += f", ran = {quoted(entry.ran)}"
    return f"{{ {fields} }}"


def _array(names: list[str]) -> str:
    return f"[{', '.join(map(quoted, names))}]"
