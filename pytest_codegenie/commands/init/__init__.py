"""`codegenie init`: propose a configuration from what the project already has."""

from __future__ import annotations

import tempfile
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from pytest_codegenie import extensions
from pytest_codegenie._util.words import natural_key
from pytest_codegenie.commands.init.choosing import choose
from pytest_codegenie.commands.init.config_file import (
    Settings,
    config_file_name,
    settings_as_toml,
    write_settings,
)
from pytest_codegenie.commands.init.proposal import Proposal, propose, unconfigured
from pytest_codegenie.commands.init.survey import survey_project
from pytest_codegenie.commands.init.trial import Trial, errors_of
from pytest_codegenie.config import Project
from pytest_codegenie.findings import Finding


@dataclass
class InitResult:
    """What the project has, and the configuration that fits it. `--json` prints these fields."""

    #: Each marker that links requirements, and how many IDs it names.
    markers: dict[str, int]
    spec_files: list[str]
    #: Files that define requirements too, and are not proposed.
    left_out: list[str]
    #: IDs that a marker names and no proposed file defines.
    undefined_ids: list[str]
    #: The proposed settings.
    config: Settings
    #: The name of the file that they belong in, and their text for it.
    file: str
    toml: str
    written: bool
    #: For each file in `left_out`, why.
    reasons: dict[str, str] = field(default_factory=dict)
    #: IDs that a marker names and several proposed files define.
    ambiguous_ids: list[str] = field(default_factory=list)
    #: What the proposal gives, and what no configuration gives.
    trial: Trial | None = None
    without_config: Trial | None = None
    #: The errors in the proposed specs.
    findings: list[Finding] = field(default_factory=list)


def init(project: Project, *, write: bool = False) -> InitResult:
    """Propose the settings that fit the project's specs and markers. With `write`, save them too."""
    # Looking a project over leaves nothing in it.
    with tempfile.TemporaryDirectory() as cache_folder:
        survey = survey_project(project.root, extensions.spec_readers(), Path(cache_folder))
        choice = choose(survey)
        default = unconfigured(survey)
        proposal = propose(survey, choice, default)
    markers = Counter(marker for marker, _ in sorted({item[:2] for item in survey.marked}))
    settings = _settings(proposal, [name for name in markers if name != "req"])
    if write:
        write_settings(project, settings)
    spec_files = [spec.path for spec in proposal.catalog.specs]
    reasons = {candidate.name: "reading it gives more errors" for candidate in choice.specs} | choice.left_out
    reasons |= {name: f"it cannot be read: {problem}" for name, problem in survey.unreadable.items()}
    left_out = sorted(reasons.keys() - set(spec_files), key=natural_key)
    file_name = config_file_name(project)
    return InitResult(
        markers=dict(markers),
        spec_files=spec_files,
        left_out=left_out,
        undefined_ids=proposal.resolution.undefined_ids,
        config=settings,
        file=file_name,
        toml=settings_as_toml(settings, file_name),
        written=write,
        reasons={name: reasons[name] for name in left_out},
        ambiguous_ids=sorted({item.written for item in proposal.resolution.ambiguous}, key=natural_key),
        trial=proposal.resolution.trial,
        without_config=default.resolution.trial,
        findings=errors_of(proposal.catalog),
    )


def _settings(proposal: Proposal, other_markers: list[str]) -> Settings:
    settings: Settings = {"specs": proposal.specs}
    if other_markers:
        settings["markers"] = other_markers
    if proposal.test_specs:
        settings["test_specs"] = proposal.test_specs
    return settings
