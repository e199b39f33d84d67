"""The commit that a run is of."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from pytest_codegenie._util import git
from pytest_codegenie.config import Project
from pytest_codegenie.storage.unfinished import NOTE_SUFFIX


def describe_commit(project: Project, reports: list[Path]) -> dict[str, Any]:
    """Return the fields of `Run` that git gives, if any. The run's own reports do not make it dirty."""
    commit, dirty = git.describe(project.root, reports, NOTE_SUFFIX)
    if commit is None:
        return {}
    return {
        "commit": commit,
        "dirty": dirty,
        "repository": project.config.repository_url or git.web_address(project.root),
        "folder": git.folder_in_repository(project.root),
    }
