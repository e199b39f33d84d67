"""Copy as much around a project as its traced runs need: pytest's settings, and the specs."""

from __future__ import annotations

import os
import re
from pathlib import Path

from pytest_codegenie import extensions
from pytest_codegenie._util import git
from pytest_codegenie._util.files import absolute, write_file
from pytest_codegenie._util.scratch import Scratch
from pytest_codegenie.config import Project
from pytest_codegenie.evidence.mutation.fingerprints import read_file
from pytest_codegenie.specs.loading import load_catalog
from pytest_codegenie.workspace.copy import Workspace

_SETTINGS_FILES = ("pytest.toml", "pytest.ini", ".pytest.ini", "pyproject.toml", "tox.ini", "setup.cfg")
# The header of pytest's section in any of those files.
_PYTEST_SECTION = re.compile(rb"(?m)^\[(tool[.:])?pytest\b")


def copy_project(project: Project, scratch: Scratch) -> Workspace:
    """Return a copy of the project, with the specs that lie outside it where its settings expect them."""
    root = project.root
    top = _folder_with_pytest_settings(root)
    outside = _specs_outside(project)
    for name in outside:
        common = Path(os.path.commonpath([top, absolute(root / name)]))
        # Above the repository there may be any amount of other things.
        if common != top and common.resolve().is_relative_to(git.top_folder(root)):
            top = common
    workspace = Workspace(project, top, scratch)
    for name in outside:
        copy = absolute(workspace.root / name)
        if copy.is_relative_to(scratch.folder) and not os.path.lexists(copy):
            write_file(copy, read_file(root / name))
    return workspace


def _specs_outside(project: Project) -> list[str]:
    """Return the files that the `specs` setting reaches through a folder above the project."""
    if not any(pattern.startswith("../") for pattern in project.config.specs):
        return []
    catalog = load_catalog(project, extensions.spec_readers())
    names = [*catalog.passed_over, *(spec.path for spec in catalog.specs)]
    return [name for name in names if name.startswith("../")]


def _folder_with_pytest_settings(root: Path) -> Path:
    """Return the folder to copy. pytest's settings may be those of a larger tree around the project."""
    for folder in (root, *root.parents):
        if any(_PYTEST_SECTION.search(read_file(folder / name)) for name in _SETTINGS_FILES):
            return folder
        if (folder / ".git").exists():
            break
    return root
