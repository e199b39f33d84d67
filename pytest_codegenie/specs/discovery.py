"""Find the files to read as specs."""

from __future__ import annotations

import glob
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path

from pytest_codegenie._util.files import absolute, relative
from pytest_codegenie.config import Project, is_project

#: Where specs are looked for without configuration.
USUAL_FOLDERS = ("specs", ".kiro/specs", "openspec/specs", "requirements")
#: Where they are looked for if the usual folders define nothing.
LAST_RESORT = ("docs", "*.md")

_NEVER_ENTERED = {".git", ".hg", ".tox", ".nox", "node_modules", "__pycache__", "_build", "site-packages"}
# spec-kit's working papers, which number their own items and repeat the spec's.
_SPEC_KIT_PAPERS = {"plan.md", "research.md", "quickstart.md", "tasks.md", "checklists"}


@dataclass
class FoundFiles:
    """The result of a search."""

    #: Each file, and whether it was named itself and not just its folder.
    files: dict[Path, bool] = field(default_factory=dict)
    unreadable_folders: list[OSError] = field(default_factory=list)


def expand(pattern: str, base: Path) -> list[Path]:
    """Return the files and folders that a path or glob names.

    A name that exists is taken as it is, brackets and all.
    """
    path = _as_path(pattern, base)
    if os.path.lexists(path):
        return [path]
    return [absolute(base / match) for match in sorted(glob.glob(pattern, root_dir=base, recursive=True))]


def find_files(
    project: Project, patterns: Sequence[str], base: Path, suffixes: tuple[str, ...]
) -> FoundFiles:
    """Return the files that the patterns name, and those with one of the suffixes in the folders named."""
    found = FoundFiles()
    first_paths: dict[str, Path] = {}
    for pattern in patterns:
        for path, named in _files_of(pattern, base, project, found.unreadable_folders):
            is_wanted = path.name.lower().endswith(suffixes) and not _is_excluded(path, project)
            if named or is_wanted or _is_lost_folder(path):
                # Links can give one file several paths.
                first = first_paths.setdefault(os.path.realpath(path), path)
                found.files[first] = named or found.files.get(first, False)
    return found


def matches_path(name: str, pattern: str) -> bool:
    """Return whether a configured path or glob covers the file: itself, a folder above it, or its name."""
    pattern = pattern.removeprefix("./").rstrip("/")
    forms = {pattern, pattern.replace("**/", "")}
    if "/" not in pattern:
        forms.add(f"*/{pattern}")
    return any(fnmatchcase(name, form) or fnmatchcase(name, f"{form}/*") for form in forms)


def _as_path(pattern: str, base: Path) -> Path:
    return absolute(base / Path(pattern).expanduser())


def _files_of(
    pattern: str, base: Path, project: Project, errors: list[OSError]
) -> Iterator[tuple[Path, bool]]:
    """Yield each file that the pattern leads to, and whether the pattern is that file's own path."""
    as_written = _as_path(pattern, base)
    for match in expand(pattern, base):
        named = match == as_written
        if not named and _is_archived(match) and "archive" not in pattern:
            continue
        if os.path.isdir(match):
            for path in _walk(match, project, errors):
                yield path, False
        else:
            yield match, named


def _walk(top: Path, project: Project, errors: list[OSError]) -> Iterator[Path]:
    """Yield the files below a folder. Folders that cannot be listed are added to `errors`."""
    visited = {os.path.realpath(top)}
    for folder, subfolders, names in os.walk(top, onerror=errors.append, followlinks=True):
        skipped: set[str] = set()
        if "spec.md" in names:
            skipped = _SPEC_KIT_PAPERS
        entered = []
        for name in sorted(set(subfolders) - _NEVER_ENTERED - skipped):
            path = Path(folder, name)
            real_path = os.path.realpath(path)
            if real_path not in visited and _may_enter(path, top, project):
                visited.add(real_path)
                entered.append(name)
        subfolders[:] = entered
        for name in sorted(set(names) - skipped):
            # Editors and macOS leave hidden twins of a file, and lock files, beside it.
            if not name.startswith((".", "~$")):
                yield Path(folder, name)


def _may_enter(folder: Path, top: Path, project: Project) -> bool:
    """Return False for a virtual environment, another project, an archive or an excluded folder."""
    if os.path.exists(folder / "pyvenv.cfg") or is_project(folder):
        return False
    if _is_archived(folder) and not _is_archived(top):
        return False
    return not _is_excluded(folder, project)


def _is_lost_folder(path: Path) -> bool:
    """Return whether this looks like a link to a folder that is gone, which may have held any specs."""
    return not path.suffix and path.is_symlink() and not os.path.exists(path)


def _is_archived(path: Path) -> bool:
    """Return whether the path is in OpenSpec's archive of finished changes."""
    return "/changes/archive/" in f"{path.as_posix()}/"


def _is_excluded(path: Path, project: Project) -> bool:
    return any(matches_path(relative(path, project.root), pattern) for pattern in project.config.exclude)
