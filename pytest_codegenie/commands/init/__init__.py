"""`codegenie init`: propose a configuration from what the project already has."""

from __future__ import annotations

from dataclasses import dataclass

from pytest_codegenie import extensions
from pytest_codegenie.commands.init.config_file import config_file_name, settings_as_toml, write_settings
from pytest_codegenie.commands.init.survey import survey_project
from pytest_codegenie.config import Project


@dataclass
class InitResult:
    """What the project has, and the configuration that fits it. `--json` prints these fields."""

    #: Each marker that links requirements, and how many IDs it names.
    markers: dict[str, int]
    spec_files: list[str]
    #: Files that define requirements too, but that no test and no usual folder points to.
    left_out: list[str]
    #: IDs that a marker names and no file defines.
    undefined_ids: list[str]
    #: The proposed settings.
    config: dict[str, list[str]]
    #: The name of the file that they belong in, and their text for it.
    file: str
    toml: str
    written: bool


def init(project: Project, *, write: bool = False) -> InitResult:
    """Propose the settings that fit the project's specs and markers. With `write`, save them too."""
    survey = survey_project(project.root, extensions.spec_readers())
    settings = {"specs": survey.spec_paths}
    other_markers = [name for name in survey.markers if name != "req"]
    if other_markers:
        settings["markers"] = other_markers
    if write:
        write_settings(project, settings)
    file_name = config_file_name(project)
    return InitResult(
        markers=survey.markers,
        spec_files=survey.spec_files,
        left_out=survey.left_out,
        undefined_ids=survey.undefined_ids,
        config=settings,
        file=file_name,
        toml=settings_as_toml(settings, file_name),
        written=write,
    )
