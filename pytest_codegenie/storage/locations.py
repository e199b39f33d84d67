"""Where stored evidence lives in a project."""

from __future__ import annotations

from pathlib import Path

from pytest_codegenie._util.files import write_file

#: Where results that took extra runs are kept, from the project.
EVIDENCE = ".codegenie/evidence"


def evidence_folder(root: Path) -> Path:
    """It hides itself from git, so that gathering evidence does not change the tree that it is about."""
    folder = root / EVIDENCE
    if not folder.is_dir():
        write_file(folder / ".gitignore", b"*\n")
    return folder
