"""Look at a setting before the first `conftest.py` loads, when it is too early to report a mistake."""

from __future__ import annotations

from pathlib import Path

import pytest

from pytest_codegenie._util.files import absolute
from pytest_codegenie.config.settings_file import settings_tables
from pytest_codegenie.errors import CodegenieError
from pytest_codegenie.run.options import starting_folder


def written_setting(config: pytest.Config, key: str, inner_key: str = "") -> tuple[Path, list[str]]:
    """Return the project's root and the strings of one setting, even if another setting is wrong.

    With `inner_key` the setting is a list of tables, and the strings are their values under that key.
    """
    start = starting_folder(config.invocation_params.dir, config.known_args_namespace.file_or_dir)
    for folder in (start, *start.parents):
        try:
            tables = settings_tables(folder)
        except CodegenieError:
            return folder, []
        if not tables:
            continue
        values = []
        for table in tables.values():
            written = table.get(key, [])
            values += written if isinstance(written, list) else [written]
        if inner_key:
            values = [each[inner_key] for each in values if isinstance(each, dict) and inner_key in each]
        return folder, [str(value).strip().replace("\\", "/") for value in values]
    return absolute(config.rootpath), []
