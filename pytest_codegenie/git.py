"""What git knows about the project."""

from __future__ import annotations

import subprocess
from collections.abc import Iterable
from pathlib import Path

from pytest_codegenie.files import relative


def describe(root: Path, ignoring: Iterable[Path] = ()) -> tuple[str | None, bool]:
    """The commit, and whether the project differs from it. Without git: `(None, False)`."""
    excluded = [f":(exclude,literal){relative(p, root)}" for p in ignoring if p.is_relative_to(root)]
    command = ["git", "--no-optional-locks", "status", "--porcelain=v2", "--branch", "--", ".", *excluded]
    try:
        done = subprocess.run(command, cwd=root, capture_output=True, check=True, timeout=60)
    except (OSError, subprocess.SubprocessError):
        return None, False
    lines = done.stdout.decode("utf-8", "replace").splitlines()
    commit = next((line.split()[-1] for line in lines if line.startswith("# branch.oid ")), None)
    return (None if commit == "(initial)" else commit), any(not line.startswith("#") for line in lines)
