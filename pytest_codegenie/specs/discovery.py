"""Which files to read as specs."""

from __future__ import annotations

import glob
import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path

from pytest_codegenie._util.files import absolute, relative
from pytest_codegenie.config import Project, is_project

USUAL_FOLDERS = ("specs", ".kiro/specs", "openspec/specs", "requirements")
LAST_RESORT = ("docs", "*.md")

_NEVER_ENTERED = {".git", ".hg", ".tox", ".nox", "node_modules", "__pycache__", "_build", "site-packages"}
# spec-kit's working papers, which number their own items and repeat the spec's.
_SPEC_KIT_PAPERS = {"plan.md", "research.md", "quickstart.md", "tasks.md", "checklists"}


@dataclass
class Found:
    #: Each file, and whether it was named itself and not just its folder.
    files: dict[Path, bool] = field(default_factory=dict)
    unreadable_folders: list[OSError] = field(default_factory=list)


def expand(pattern: str, base: Path) -> list[Path]:
    """What a path or glob names. A name that exists is taken as it is, brackets and all."""
    path = absolute(base / Path(pattern).expanduser())
    if os.path.lexists(path):
        return [path]
    return [absolute(base / match) for match in sorted(glob.glob(pattern, root_dir=base, recursive=True))]


def find_files(project: Project, patterns: list[tuple[str, Path]], suffixes: tuple[str, ...]) -> Found:
    found = Found()
    seen: dict[str, Path] = {}
    for pattern, base in patterns:
        as_written = absolute(base / Path(pattern).expanduser())
        for match in expand(pattern, base):
            named = match == as_written
            is_folder = os.path.isdir(match)
            if not named and _is_archived(match) and "archive" not in pattern:
                continue
            for path in _walk(match, project, found) if is_folder else [match]:
                is_named_file = named and not is_folder
                wanted = path.name.lower().endswith(suffixes) and not _is_excluded(path, project)
                # A link to a folder that is gone may have held any number of specs.
                is_lost_folder = not path.suffix and path.is_symlink() and not os.path.exists(path)
                if is_named_file or wanted or is_lost_folder:
                    path = seen.setdefault(os.path.realpath(path), path)
                    found.files[path] = is_named_file or found.files.get(path, False)
    return found


def _walk(top: Path, project: Project, found: Found) -> Iterator[Path]:
    visited = {os.path.realpath(top)}
    for folder, folders, names in os.walk(top, onerror=found.unreadable_folders.append, followlinks=True):
        skipped = _SPEC_KIT_PAPERS if "spec.md" in names else set()
        entered = []
        for name in sorted(set(folders) - _NEVER_ENTERED - skipped):
            path = Path(folder, name)
            is_foreign = os.path.exists(path / "pyvenv.cfg") or is_project(path)
            is_archive = _is_archived(path) and not _is_archived(top)
            if not (
                is_foreign or is_archive or _is_excluded(path, project) or os.path.realpath(path) in visited
            ):
                visited.add(os.path.realpath(path))
                entered.append(name)
        folders[:] = entered
        # Editors and macOS leave hidden twins of a file, and lock files, beside it.
        yield from (Path(folder, n) for n in sorted(set(names) - skipped) if not n.startswith((".", "~$")))


def _is_archived(path: Path) -> bool:
    return "/changes/archive/" in f"{path.as_posix()}/"


def _is_excluded(path: Path, project: Project) -> bool:
    return any(matches_path(relative(path, project.root), pattern) for pattern in project.config.exclude)


def matches_path(name: str, pattern: str) -> bool:
    """Whether a configured path or glob covers the file: itself, a folder above it, or its bare name."""
    pattern = pattern.removeprefix("./").rstrip("/")
    forms = {pattern, pattern.replace("**/", "")} | ({f"*/{pattern}"} if "/" not in pattern else set())
    return any(fnmatchcase(name, form) or fnmatchcase(name, f"{form}/*") for form in forms)
