"""`codegenie.lock` on disk: TOML with one sorted block per requirement, so that git merges it well."""

from __future__ import annotations

import json
import os
import re
import tomllib
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from typing import Any

from pytest_codegenie._util.files import read_text, write_atomically
from pytest_codegenie._util.words import natural_key
from pytest_codegenie.errors import CodegenieError, UnreadableError
from pytest_codegenie.evidence.lock.model import Lock, Locked
from pytest_codegenie.markers.static.bodies import Body, ModuleBodies
from pytest_codegenie.markers.static.modules import parse_file
from pytest_codegenie.trace.linking import without_parameters
from pytest_codegenie.trace.model import TracedTest

NAME = "codegenie.lock"
SCHEMA = "codegenie.lock/1"

_CONFLICT = re.compile(r"(?m)^(?:<{7}|={7}|>{7}|\|{7})")
_REMEDY = "Restore it from git, or delete it, review the specs and run `codegenie lock`."


def read_lock(root: Path) -> Lock | None:
    file = root / NAME
    if not os.path.lexists(file):
        return None
    try:
        text = read_text(file)
        if conflict := _CONFLICT.search(text):
            line = text.count("\n", 0, conflict.start()) + 1
            hint = "Keep either side, then run `codegenie lock --check` to see what needs a review."
            raise CodegenieError("LOCK_INVALID", f"{file}:{line}: It holds git conflict markers.", hint)
        data = tomllib.loads(text)
        if (schema := data["schema"]) != SCHEMA:
            message = f"{file} is in the format {schema}, and this version reads {SCHEMA}."
            raise CodegenieError("LOCK_INVALID", message, "Upgrade pytest-codegenie.")
        specs = data.get("requirements", {})
        entries = [
            _entry(path, name, table) for path, tables in specs.items() for name, table in tables.items()
        ]
    except UnreadableError as error:
        raise CodegenieError("LOCK_INVALID", f"{file}:{error.line}: {error}") from error
    except tomllib.TOMLDecodeError as error:
        raise CodegenieError("LOCK_INVALID", f"{file}: {str(error).rstrip('.')}.", _REMEDY) from error
    except (KeyError, TypeError, ValueError, AttributeError, RecursionError) as error:
        cause = f"the key {error} is missing" if isinstance(error, KeyError) else str(error)
        raise CodegenieError("LOCK_INVALID", f"{file} is no whole lock file: {cause}.", _REMEDY) from error
    return Lock(entries, body_reader(root))


def write_lock(root: Path, entries: Iterable[Locked]) -> None:
    lines = [
        "# The requirements as last reviewed. Update it with `codegenie lock`.",
        f"schema = {_quoted(SCHEMA)}",
    ]
    for entry in sorted(entries, key=lambda entry: (natural_key(entry.path), natural_key(entry.id))):
        lines += ["", f"[requirements.{_quoted(entry.path)}.{_quoted(entry.id)}]"]
        lines += [f"text = {_quoted(entry.text)}", f"fingerprint = {_quoted(entry.fingerprint)}"]
        for name in sorted(entry.tests, key=natural_key):
            body = entry.tests[name]
            fields = f"assertions = {body.assertions}, fingerprint = {_quoted(body.fingerprint)}"
            lines.append(f"tests.{_quoted(name)} = {{ {fields} }}")
    try:
        write_atomically(root / NAME, "".join(f"{line}\n" for line in lines).encode(errors="replace"))
    except OSError as error:
        raise CodegenieError("WRITE_FAILED", f"Cannot write {root / NAME}: {error.strerror}.") from error


def body_reader(root: Path) -> Callable[[TracedTest], Body]:
    @cache
    def bodies_in(path: str) -> dict[int | str, Body]:
        # The bodies and not the tree, which would keep every test file in memory.
        try:
            module = ModuleBodies(parse_file(root / path)) if path.endswith(".py") else None
            return module.by_line_and_name() if module else {}
        except (UnreadableError, RecursionError):
            return {}

    def body_of(test: TracedTest) -> Body:
        bodies, name = bodies_in(test.source.path), without_parameters(test.nodeid).rpartition("::")[2]
        return bodies.get(test.source.line) or bodies.get(name) or Body()

    return body_of


def _entry(path: str, identifier: str, table: dict[str, Any]) -> Locked:
    tests = {
        name: Body(str(t["fingerprint"]), int(t["assertions"])) for name, t in table.get("tests", {}).items()
    }
    return Locked(path, identifier, str(table["text"]), str(table["fingerprint"]), tests)


def _quoted(text: str) -> str:
    """A JSON string is a TOML one, but for DEL."""
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")
