"""Find the project: its root folder and its settings."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path

from pytest_codegenie._util.files import absolute, relative
from pytest_codegenie.config.settings import Config
from pytest_codegenie.config.settings_file import line_of, settings_tables
from pytest_codegenie.config.validation import validate_settings
from pytest_codegenie.errors import CodegenieError
from pytest_codegenie.findings import Source


@dataclass(frozen=True)
class Project:
    """The folder that paths start at, with its settings."""

    root: Path
    config: Config = field(default_factory=Config)
    #: None if the project has no settings.
    config_file: Path | None = None

    def where(self, key: str) -> str:
        """Return the file and line of a setting, as `path:line`, to start a message with."""
        if self.config_file is None:
            return key
        return f"{self.config_file}:{line_of(self.config_file, key)}"

    def source_of(self, key: str) -> Source:
        """Return the file and line of a setting, for a finding."""
        if self.config_file is None:
            return Source(key, 1)
        return Source(relative(self.config_file, self.root), line_of(self.config_file, key))


def find_project(start: Path, fallback: Path) -> Project:
    """Return the nearest project at or above `start` that has settings, else one without at `fallback`."""
    start = absolute(start)
    for folder in (start, *start.parents):
        tables = settings_tables(folder)
        if len(tables) > 1:
            message = f"{folder} is configured in both codegenie.toml and pyproject.toml."
            raise CodegenieError("CONFIG_INVALID", message, "Keep one of the two.")
        if tables:
            file, table = tables.popitem()
            return Project(folder, validate_settings(table, file), file)
    return Project(absolute(fallback))


def project_at(folder: Path) -> Project:
    """Return the project of a command that is run in `folder`: the one that pytest would trace there."""
    # A traced run has no need of this module, since pytest tells it the rootdir.
    from pytest_codegenie.config.rootdir import pytest_rootdir

    return find_project(folder, pytest_rootdir(absolute(folder)))


def is_project(folder: Path) -> bool:
    """Tell whether the folder has settings of its own, valid or not."""
    try:
        return bool(settings_tables(folder))
    except CodegenieError:
        return True
