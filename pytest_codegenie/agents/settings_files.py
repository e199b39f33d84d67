"""Add entries to an agent's JSON or TOML settings, keeping all that the file holds."""

from __future__ import annotations

import codecs
import copy
import json
import os
import re
import tomllib
from functools import cached_property
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.items import InlineTable

from pytest_codegenie._util.files import decode_unicode, read_bytes
from pytest_codegenie.errors import CodegenieError, UnreadableError

_FIRST_INDENT = re.compile(r"(?m)^[ \t]+(?=\S)")


class SettingsFile:
    """One file, which may not exist yet."""

    def __init__(self, root: Path, name: str) -> None:
        self.name = name
        self._is_toml = name.endswith(".toml")
        self._bytes = b""
        try:
            if os.path.lexists(root / name):
                self._bytes = read_bytes(root / name)
            self.text = decode_unicode(self._bytes)
        except UnreadableError as error:
            raise refusal(name, str(error)) from error

    def value_at(self, table: str, key: str) -> Any:
        """Return the value of a key in a table at the top, or None if it has none."""
        entries = self._values.get(table, {})
        if not isinstance(entries, dict):
            raise refusal(self.name, f"its `{table}` holds no named entries")
        return entries.get(key)

    def render(self, values: dict[str, Any]) -> str:
        """Return values as this file would write them."""
        if self._is_toml:
            return tomlkit.dumps(values)
        indent = _FIRST_INDENT.search(self.text)
        return json.dumps(values, indent=indent[0] if indent else 2, ensure_ascii=False) + "\n"

    def with_entries(self, table: str, entries: dict[str, Any]) -> bytes:
        """Return the file with these entries in a table. A list is added to the one that is there."""
        values = copy.deepcopy(self._values)
        present = values.setdefault(table, {})
        for key, entry in entries.items():
            if key not in present:
                present[key] = entry
            elif isinstance(present[key], list):
                present[key] += entry
            else:
                raise refusal(self.name, f"its `{table}.{key}` is not a list")
        if self._is_toml:
            text = self._toml_with(table, entries)
            if self._parse(text) != values:
                raise refusal(self.name, "that would change its other values")
        else:
            text = self.render(values)
        if b"\r\n" in self._bytes:
            text = text.replace("\n", "\r\n")
        if self._bytes.startswith(codecs.BOM_UTF8):
            text = "\ufeff" + text
        # Half of a surrogate pair goes back to the escape that JSON had for it.
        return text.encode(errors="backslashreplace")

    def _toml_with(self, table: str, entries: dict[str, Any]) -> str:
        document = tomlkit.parse(self.text)
        present = document.get(table)
        if isinstance(present, InlineTable):
            # No header can add to `table = { ... }`.
            present.update(entries)
            return tomlkit.dumps(document)
        parts = [self.text.removesuffix("\n"), self.render({table: entries})]
        return "\n\n".join(part for part in parts if part)

    @cached_property
    def _values(self) -> dict[str, Any]:
        return self._parse(self.text)

    def _parse(self, text: str) -> dict[str, Any]:
        try:
            if self._is_toml:
                # Floats stay text, since `nan` does not equal itself.
                return tomllib.loads(text, parse_float=str)
            values = json.loads(text.rstrip() or "{}")
        except (ValueError, RecursionError) as error:
            raise refusal(self.name, str(error)) from error
        if not isinstance(values, dict):
            raise refusal(self.name, "it is not a JSON object")
        return values


def refusal(name: str, reason: str) -> CodegenieError:
    """Return the error for a file that cannot be added to."""
    message = f"Cannot add to {name}: {reason.rstrip('.')}."
    return CodegenieError("WRITE_FAILED", message, "Nothing was changed. Fix the file, and run this again.")
