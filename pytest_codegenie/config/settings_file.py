"""Read the settings as written, from `codegenie.toml` or from `[tool.codegenie]` in `pyproject.toml`."""

from __future__ import annotations

import os
import re
from pathlib import Path
from typing import Any

from pytest_codegenie._util.files import decode_unicode, read_bytes
from pytest_codegenie.errors import CodegenieError, UnreadableError

Table = dict[str, Any]

# A key starts a line, or follows `.` or `[` in a dotted key or a header. It may be quoted.
_BEFORE_KEY = r"""(?:^[ \t]*|[.\[])["']?"""
_AFTER_KEY = r"""["']?[ \t]*[=.\]]"""


def settings_tables(folder: Path) -> dict[Path, Table]:
    """Return each file in the folder that holds settings, with those settings, not yet validated."""
    tables = {}
    own_file = folder / "codegenie.toml"
    if os.path.isfile(own_file):
        tables[own_file] = _table_of_own_file(own_file)
    pyproject = folder / "pyproject.toml"
    if os.path.isfile(pyproject):
        table = _table_of_pyproject(pyproject)
        if table is not None:
            tables[pyproject] = table
    return tables


def line_of(file: Path, *keys: str) -> int:
    """Return the line of a setting. Further keys lead into its table, as far as they can be found."""
    text = _read(file)
    position = max(text.find("[tool.codegenie"), 0)
    for key in keys:
        found = re.compile(_BEFORE_KEY + re.escape(key) + _AFTER_KEY, re.MULTILINE).search(text, position)
        if found is None:
            break
        # The match's last character may be the dot before the next key.
        position = found.end() - 1
    return text.count("\n", 0, position) + 1


def _table_of_own_file(file: Path) -> Table:
    document = _parse(_read(file), file)
    table = _tool_codegenie(document)
    # People paste the table from pyproject.toml with its header.
    if isinstance(table, dict) and len(document) == 1:
        return table
    return document


def _table_of_pyproject(file: Path) -> Table | None:
    text = _read(file)
    if "codegenie" not in text:
        return None
    table = _tool_codegenie(_parse(text, file))
    if table is None or isinstance(table, dict):
        return table
    message = f"{file}: tool.codegenie must be a table."
    raise CodegenieError("CONFIG_INVALID", message, "Put the settings under [tool.codegenie].")


def _tool_codegenie(document: Table) -> object:
    """Return the value of `tool.codegenie`, or None."""
    tools = document.get("tool")
    if isinstance(tools, dict):
        return tools.get("codegenie")
    return None


def _read(file: Path) -> str:
    try:
        return decode_unicode(read_bytes(file))
    except UnreadableError as error:
        raise CodegenieError("CONFIG_INVALID", f"{file}:{error.line}: {error}") from error


def _parse(text: str, file: Path) -> Table:
    import tomllib

    try:
        return tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        hint = "Correct the TOML there."
        if "\xa0" in text:
            hint = "Replace its no-break spaces with plain ones."
        raise CodegenieError("CONFIG_INVALID", f"{file}: {error}.", hint) from error
