"""The folders in which coding agents keep their skills."""

from __future__ import annotations

import os
from dataclasses import replace
from pathlib import Path

from pytest_codegenie._util import git
from pytest_codegenie.skills.model import LoadOutcome, SymlinkRefused
from pytest_codegenie.skills.tiers import TierFolder, expand_path
from pytest_codegenie.skills.walk import SKILL_FILE

#: Claude Code's own, and the one that Codex and other clients share.
_AGENT_PATHS = (".claude/skills", ".agents/skills")


def agent_folders(project_folder: Path) -> list[TierFolder]:
    """Return the agents' folders: the home folder's as `user`, and then the project's as `repo`."""
    folders = [TierFolder("user", expand_path(f"~/{path}", project_folder)) for path in _AGENT_PATHS]
    for parent in _up_to_repository_top(project_folder):
        folders += [TierFolder("repo", parent / path) for path in _AGENT_PATHS]
    return folders


def without_second_names(outcome: LoadOutcome) -> LoadOutcome:
    """Return the outcome without the errors for links to skills that were read where they really are.

    People keep a skill in one agent's folder and link it into the other's. Refusing that link loses nothing.
    """
    files = [skill.path for skill in outcome.skills]
    files += [shadowed.shadowed_path for shadowed in outcome.shadowed_skills]
    real_files = {os.path.realpath(file) for file in files if file}
    errors = []
    for error in outcome.per_file_errors:
        targets = {os.path.realpath(error.path), os.path.realpath(error.path / SKILL_FILE)}
        if not isinstance(error, SymlinkRefused) or targets.isdisjoint(real_files):
            errors.append(error)
    return replace(outcome, per_file_errors=errors)


def _up_to_repository_top(folder: Path) -> list[Path]:
    """Return the folder and its parents within the repository, since agents look in each of them."""
    top = git.top_folder(folder).resolve()
    parents = [parent for parent in folder.resolve().parents if parent.is_relative_to(top)]
    return [folder, *parents]
