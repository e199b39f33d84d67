"""What git says of the project, for reports to show and for `merge` to compare."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from pytest_codegenie._util import git
from pytest_codegenie.config import Project


def describe_checkout(project: Project, reports: list[Path]) -> dict[str, Any]:
    """Return the fields of `Run` that come from git. The run's own reports do not make it dirty."""
    commit, dirty = git.describe(project.root, reports)
    if commit is None:
        return {}
    return {
        "commit": commit,
        "dirty": dirty,
        "repository": project.config.repository_url or git.web_address(project.root),
        "folder": git.folder_in_repository(project.root),
    }
