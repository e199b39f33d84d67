"""Where a reader may look for the other files that a spec depends on."""

from __future__ import annotations

from itertools import islice
from pathlib import Path

from pytest_codegenie.specs.model import SpecFile


def folders_above(file: SpecFile) -> list[Path]:
    """Return the folders from the file's own up to the project, or up to the one that holds them both."""
    depth = sum(part != ".." for part in file.name.split("/"))
    return list(islice(file.path.parents, depth))
