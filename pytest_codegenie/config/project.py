"""The project and its settings: `codegenie.toml`, or `[tool.codegenie]` in `pyproject.toml`.

Checked here rather than with pydantic, whose import alone would double a one-file test run.
"""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pytest_codegenie._util.files import absolute, read_text, relative
from pytest_codegenie._util.words import did_you_mean
from pytest_codegenie.config.settings import CHECKS, Layer, ProbeSettings
from pytest_codegenie.errors import CodegenieError, UnreadableError
from pytest_codegenie.findings import Source


@dataclass(frozen=True)
class Config:
    specs: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    prefixes: tuple[str, ...] = ()
    id_pattern: str | None = None
    markers: tuple[str, ...] = ()
    #: From a glob of requirement keys to the reason, which may be empty.
    deferred: Mapping[str, str] = field(default_factory=dict)
    allow_skips: bool = False
    exclude_tests: tuple[str, ...] = ()
    docstrings: bool = False
    reports: tuple[str, ...] = ()
    strict: bool = False
    fail_under: float | None = None
    baseline: str | None = None
    junit_property: bool = False
    repository_url: str | None = None
    #: From `id`, `title`, `text` or `status` to the ReqIF attribute that holds it.
    reqif_fields: Mapping[str, str] = field(default_factory=dict)
    #: The production code, where the names of files and folders would mislead.
    source: tuple[str, ...] = ()
    #: From a glob of requirement keys to why its tests need not notice broken code.
    waivers: Mapping[str, str] = field(default_factory=dict)
    probes: ProbeSettings = field(default_factory=ProbeSettings)
    layers: Mapping[str, Layer] = field(default_factory=dict)

    @property
    def marker_names(self) -> frozenset[str]:
        return frozenset({"req", *self.markers})


@dataclass(frozen=True)
class Project:
    root: Path
    config: Config = field(default_factory=Config)
    config_file: Path | None = None

    def where(self, key: str) -> str:
        """The file and line of a setting, for messages."""
        return _where(self.config_file, key) if self.config_file else key

    def source_of(self, key: str) -> Source:
        file = self.config_file
        return Source(relative(file, self.root), _line_of(file, key)) if file else Source(key, 1)


def find_project(start: Path, fallback: Path) -> Project:
    """The nearest folder at or above `start` that has our configuration, else `fallback`."""
    start = absolute(start)
    for folder in (start, *start.parents):
        tables = [(file, table) for file in _candidates(folder) if (table := _table(file)) is not None]
        if len(tables) > 1:
            message = f"{folder} is configured in both codegenie.toml and pyproject.toml."
            raise CodegenieError("CONFIG_INVALID", message, "Keep one of the two.")
        for file, table in tables:
            return Project(folder, _checked(table, file), file)
    return Project(absolute(fallback))


def project_at(folder: Path) -> Project:
    """Return the project of a command that is run in `folder`: the one that pytest would trace there."""
    from pytest_codegenie.config.rootdir import pytest_rootdir

    return find_project(folder, pytest_rootdir(absolute(folder)))


def is_project(folder: Path) -> bool:
    try:
        return any(_table(file) is not None for file in _candidates(folder))
    except CodegenieError:
        return True


def _candidates(folder: Path) -> list[Path]:
    try:
        return [file for name in ("codegenie.toml", "pyproject.toml") if (file := folder / name).is_file()]
    except OSError:
        return []


def _table(file: Path) -> dict[str, Any] | None:
    import tomllib

    own_file = file.name == "codegenie.toml"
    try:
        text = read_text(file)
        if not own_file and "codegenie" not in text:
            return None
        data = tomllib.loads(text)
    except UnreadableError as error:
        raise CodegenieError("CONFIG_INVALID", f"{file}:{error.line}: {error}") from error
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        hint = "Replace its no-break spaces with plain ones." if "\xa0" in text else "Correct the TOML there."
        raise CodegenieError("CONFIG_INVALID", f"{file}: {error}.", hint) from error
    tools = data.get("tool")
    table = tools.get("codegenie") if isinstance(tools, dict) else None
    if own_file:
        # People paste the table from pyproject.toml with its header.
        return table if isinstance(table, dict) and len(data) == 1 else data
    if table is not None and not isinstance(table, dict):
        raise CodegenieError("CONFIG_INVALID", f"{file}: tool.codegenie must be a table.")
    return table


def _checked(table: dict[str, Any], file: Path) -> Config:
    values = {}
    for written, value in table.items():
        key = written.replace("-", "_")
        if key not in CHECKS:
            hint = did_you_mean(key, CHECKS) or f"The keys are {', '.join(CHECKS)}."
            raise CodegenieError("CONFIG_INVALID", f"{_where(file, written)}: unknown key {written!r}.", hint)
        try:
            values[key] = CHECKS[key](value)
        except ValueError as error:
            given = "" if key in ("probes", "layers") else f", not {value!r}"
            message = f"{_where(file, written)}: {written} must be {error}{given}"
            message += "" if message.endswith("?") else "."
            raise CodegenieError("CONFIG_INVALID", message) from error
    return Config(**values)


def _where(file: Path, key: str) -> str:
    return f"{file}:{_line_of(file, key)}"


def _line_of(file: Path, key: str) -> int:
    text = read_text(file)
    start = max(text.find("[tool.codegenie"), 0)
    found = re.compile(rf"""(?m)(?:^[ \t]*|[.\[])["']?{re.escape(key)}["']?[ \t]*[=.\]]""").search(
        text, start
    )
    return text.count("\n", 0, found.end() if found else start) + 1
