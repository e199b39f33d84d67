"""The project and the commit that a run is of."""

from __future__ import annotations

import tomllib
from contextlib import suppress
from pathlib import Path
from typing import Any

from pytest_codegenie._util import git
from pytest_codegenie.config import Project
from pytest_codegenie.storage.unfinished import NOTE_SUFFIX


def describe_commit(project: Project, reports: list[Path]) -> dict[str, Any]:
    """Return the fields of `Run` that say so. The run's own reports do not make it dirty."""
    commit, dirty = git.describe(project.root, reports, NOTE_SUFFIX)
    if commit is None:
        return {"project": _name_of(project.root)}
    return {
        "project": _name_of(project.root),
        "commit": commit,
        "dirty": dirty,
        "repository": project.config.repository_url or git.web_address(project.root),
        "folder": git.folder_in_repository(project.root),
    }


def _name_of(root: Path) -> str:
    """Return the name in `pyproject.toml`, else the folder's."""
    with suppress(OSError, ValueError, KeyError, TypeError):
        return str(tomllib.loads((root / "pyproject.toml").read_text("utf-8-sig"))["project"]["name"])
    return root.name
