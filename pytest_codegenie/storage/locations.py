"""Where a project keeps what we store."""

from __future__ import annotations

from pathlib import Path

from pytest_codegenie._util.files import write_file

LOCK_FILE = "codegenie.lock"
#: One file for each record, so that two branches never conflict.
ATTESTATIONS = "codegenie-attestations"
#: The suggestions of `codegenie link` that were rejected for good.
REJECTED_FILE = "codegenie-rejected.toml"
#: The folder for results that took extra runs.
EVIDENCE = ".codegenie/evidence"
CODE_FILE = f"{EVIDENCE}/code.json"
MUTATION_FILE = f"{EVIDENCE}/mutation.json"
RED_FILE = f"{EVIDENCE}/red.json"


def make_evidence_folder(root: Path) -> Path:
    """Make the project's evidence folder if it is not there, and return it."""
    folder = root / EVIDENCE
    if not folder.is_dir():
        # Hidden from git, so that gathering evidence does not change the tree that it is about.
        write_file(folder / ".gitignore", b"*\n")
    return folder
