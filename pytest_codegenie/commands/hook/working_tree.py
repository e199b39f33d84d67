"""What the hook can learn of the working tree without pytest."""

from __future__ import annotations

import os
from pathlib import Path

from blake3 import blake3

from pytest_codegenie._util import cache, git
from pytest_codegenie.config import Project


def fingerprint_of_change(root: Path, commit: str) -> str:
    """Return a hash of how the repository differs from a commit. It is empty if it does not."""
    top = git.top_folder(root)
    names = [name for name in git.changed_files(top, commit) if "__pycache__" not in name.split("/")]
    if not names:
        return ""
    digest = blake3(commit.encode())
    for name in names:
        file = top / name
        content = b"gone"
        if file.is_file() and os.access(file, os.R_OK):
            content = blake3().update_mmap(file).digest()
        elif os.path.lexists(file):
            # Such as a submodule. What cannot be compared never counts as the same.
            content = os.urandom(16)
        digest.update(os.fsencode(name) + b"\0" + content)
    return digest.hexdigest()


def requirements_in(project: Project) -> list[list[str]]:
    """Return the spec, ID and key of each requirement."""
    from pytest_codegenie import extensions
    from pytest_codegenie.specs.loading import load_catalog

    catalog = load_catalog(project, extensions.spec_readers(), (), None, cache.default_folder(project.root))
    return [[r.source.path, r.name_in_file, r.key] for r in catalog.requirements]
