"""Find the files to read as specs."""

from __future__ import annotations

import glob
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path

from pytest_codegenie._util.files import absolute, relative
from pytest_codegenie.config import Project, is_project
from pytest_codegenie.specs.accounting.model import Rule

#: Where specs are looked for without configuration.
USUAL_FOLDERS = ("specs", ".kiro/specs", "openspec/specs", "requirements")
#: Where they are looked for if the usual folders define nothing.
LAST_RESORT = ("docs", "*.md")

_NEVER_ENTERED = {
    ".git",
    ".hg",
    ".tox",
    ".nox",
    ".pytest_cache",
    "node_modules",
    "__pycache__",
    "_build",
    "site-packages",
}
# spec-kit's working papers, which number their own items and repeat the spec's.
_SPEC_KIT_PAPERS = {"plan.md", "research.md", "quickstart.md", "tasks.md", "checklists"}


@dataclass
class FoundFiles:
    """The result of a search."""

    #: Each file, and whether it was named itself and not just its folder.
    files: dict[Path, bool] = field(default_factory=dict)
    unreadable_folders: list[OSError] = field(default_factory=list)
    empty_folders: list[Path] = field(default_factory=list)
    #: The other files and folders that the search came upon, each with why it is not read.
    left_out: dict[Path, Rule] = field(default_factory=dict)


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
        for path, named in _files_of(pattern, base, project, found):
            if not named and is_excluded(path, project):
                found.left_out[path] = Rule.EXCLUDED
            elif named or path.name.lower().endswith(suffixes) or _is_lost_folder(path):
                # Links can give one file several paths.
                first = first_paths.setdefault(os.path.realpath(path), path)
                found.files[first] = named or found.files.get(first, False)
            else:
                found.left_out[path] = Rule.NO_READER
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


def _files_of(pattern: str, base: Path, project: Project, found: FoundFiles) -> Iterator[tuple[Path, bool]]:
    """Yield each file that the pattern leads to, and whether the pattern is that file's own path."""
    as_written = _as_path(pattern, base)
    for match in expand(pattern, base):
        named = match == as_written
        if not named and _is_archived(match) and "archive" not in pattern:
            found.left_out[match] = Rule.ARCHIVE
        elif os.path.isdir(match):
            for path in _walk(match, project, found):
                yield path, False
        else:
            yield match, named


def _walk(top: Path, project: Project, found: FoundFiles) -> Iterator[Path]:
    """Yield the files below a folder. What is left out, or cannot be listed, is added to `found`."""
    visited = {os.path.realpath(top)}
    for folder, subfolders, names in os.walk(top, onerror=found.unreadable_folders.append, followlinks=True):
        if not subfolders and not names:
            found.empty_folders.append(Path(folder))
        papers: set[str] = set()
        if "spec.md" in names:
            papers = _SPEC_KIT_PAPERS
        entered = []
        for name in sorted(subfolders):
            path = Path(folder, name)
            rule = Rule.WORKING_PAPER if name in papers else _why_not_entered(path, top, project)
            real_path = os.path.realpath(path)
            if rule:
                found.left_out[path] = rule
            elif real_path not in visited:
                visited.add(real_path)
                entered.append(name)
        subfolders[:] = entered
        for name in sorted(names):
            path = Path(folder, name)
            # Editors and macOS leave hidden twins of a file, and lock files, beside it.
            if name.startswith((".", "~$")):
                found.left_out[path] = Rule.HIDDEN
            elif name in papers and not is_excluded(path, project):
                found.left_out[path] = Rule.WORKING_PAPER
            else:
                yield path


def _why_not_entered(folder: Path, top: Path, project: Project) -> Rule | None:
    """Return the rule that keeps a search out of the folder, if there is one."""
    if folder.name in _NEVER_ENTERED:
        return Rule.HIDDEN
    if os.path.exists(folder / "pyvenv.cfg") or is_project(folder):
        return Rule.OTHER_PROJECT
    if _is_archived(folder) and not _is_archived(top):
        return Rule.ARCHIVE
    if is_excluded(folder, project):
        return Rule.EXCLUDED
    return None


def is_submodule(folder: Path) -> bool:
    """Return whether a `.gitmodules` above the folder lists it."""
    for parent in folder.parents:
        modules = parent / ".gitmodules"
        if os.path.isfile(modules):
            path = re.escape(folder.relative_to(parent).as_posix().encode())
            return re.search(rb"(?m)^\s*path\s*=\s*\"?%b\"?\s*$" % path, modules.read_bytes()) is not None
    return False


def _is_lost_folder(path: Path) -> bool:
    """Return whether this looks like a link to a folder that is gone, which may have held any specs."""
    return not path.suffix and path.is_symlink() and not os.path.exists(path)


def _is_archived(path: Path) -> bool:
    """Return whether the path is in OpenSpec's archive of finished changes."""
    return "/changes/archive/" in f"{path.as_posix()}/"


def is_excluded(path: Path, project: Project) -> bool:
    """Return whether the `exclude` setting covers the path."""
    return any(matches_path(relative(path, project.root), pattern) for pattern in project.config.exclude)
