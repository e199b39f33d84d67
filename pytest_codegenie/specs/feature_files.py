"""Find a project's feature files wherever they lie, and see their tags without parsing them."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from pathlib import Path

SUFFIX = ".feature"

_NEVER_ENTERED = {"__pycache__", "node_modules", "site-packages"}
_BUILT = {"build", "_build", "dist"}
_TAG = re.compile(r"@([^\s@]+)")


def is_feature_file(name: str) -> bool:
    """Return whether a file of this name holds Gherkin."""
    return name.lower().endswith(SUFFIX)


def feature_files_below(root: Path) -> Iterator[Path]:
    """Yield the feature files in a fixed order, but for hidden, installed and built ones."""
    for folder, subfolders, names in os.walk(root):
        skipped = _NEVER_ENTERED
        if folder == str(root) or "pyproject.toml" in names:
            skipped = _NEVER_ENTERED | _BUILT
        elif "pyvenv.cfg" in names or "conda-meta" in subfolders:
            subfolders.clear()
            continue
        subfolders[:] = sorted(name for name in subfolders if name not in skipped and name[0] != ".")
        for name in sorted(filter(is_feature_file, names)):
            if name[0] != ".":
                yield Path(folder, name)


def tags_in(line: str) -> list[str]:
    """Return the names of the tags on a line, or none if it is not a line of tags."""
    if not line.lstrip().startswith("@"):
        return []
    return _TAG.findall(line.partition(" #")[0])
