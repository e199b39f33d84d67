"""Which of a project's files can bear on its tests, and their hashes."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from pathlib import Path

from pytest_codegenie._util import git
from pytest_codegenie._util.files import absolute, read_bytes, relative
from pytest_codegenie._util.hashing import content_hash_bytes
from pytest_codegenie.config import Project
from pytest_codegenie.errors import UnreadableError
from pytest_codegenie.findings import Code
from pytest_codegenie.specs.model import Catalog
from pytest_codegenie.storage.locations import ATTESTATIONS, LOCK_FILE
from pytest_codegenie.storage.unfinished import NOTE_SUFFIX
from pytest_codegenie.trace.evidence_records import FileHash

CODE_SUFFIXES = (".py", ".feature")

_SETTINGS_FILES = ("codegenie.toml", "pyproject.toml", "pytest.toml", "pytest.ini", "tox.ini", "setup.cfg")
_INSTALLED = {"node_modules", "site-packages"}
_BUILT = {"build", "_build", "dist"}
_NOT_RUN = re.compile(
    r"""
      .* \. (?: md | rst | adoc | pdf | docx | png | jpe?g | gif | svg )  # documents and pictures
    | (?:.*/)? (?: LICEN[CS]E | NOTICE | AUTHORS | README | CHANGELOG ) (?:\.txt)?
    | (?:.*/)? \. [^/]+ (?:/.*)?                                          # hidden files and folders
    | codegenie-attestations/.*                                           # records, which no test reads
    | reports/req-.*                                                      # our reports, by default
    """,
    re.VERBOSE,
)


def code_files(root: Path) -> list[str]:
    """Return the project's test and production code, without what git ignores."""
    names = git.visible_files(root, *(f"*{suffix}" for suffix in CODE_SUFFIXES)) or _walk(root)
    return [name for name in names if _is_own_code(name)]


def input_files(root: Path) -> set[str]:
    """Return the project's code, settings and packages' data, and all else that git tracks."""
    tracked, untracked = git.present_files(root)
    others = untracked
    if not (tracked or untracked):
        others = set(_walk(root))
    folders = {name.removesuffix("__init__.py") for name in tracked if name.endswith("/__init__.py")}
    package_data = [
        name for name in untracked if name.startswith(tuple(folders)) and "__pycache__" not in name
    ]
    return {*tracked, *filter(_is_own_code, others), *package_data, *settings_files(root)}


def spec_files(catalog: Catalog) -> list[str]:
    """Return the specs, and the files among them that may hold requirements which were not read."""
    unread = [f.source.path for f in catalog.findings if f.code in (Code.UNREAD_FILE, Code.UNREAD_ID)]
    return [*(spec.path for spec in catalog.specs), *unread]


def settings_files(root: Path) -> list[str]:
    """Return the project's files that may hold pytest's settings or ours, its lock and its attestations."""
    names = [name for name in (*_SETTINGS_FILES, LOCK_FILE) if os.path.isfile(root / name)]
    return names + [relative(file, root) for file in (root / ATTESTATIONS).rglob("*.toml")]


def edited_files(project: Project, commit: str, reports: Iterable[Path]) -> list[str]:
    """Return the files of a commit that have been edited or deleted since, and that tests may depend on."""
    return _may_affect_tests(project, git.edited_files(project.root, commit), reports)


def changed_sources(project: Project, commit: str, changed: list[str], reports: Iterable[Path]) -> list[str]:
    """Return those of the `changed` files that tests may depend on, and changed code beside the project.

    An untracked file counts only if it is code, since any other is most likely some tool's output.
    """
    untracked = set(git.untracked_files(project.root))
    names = [name for name in changed if name not in untracked or _is_own_code(name)]
    names += [name for name in git.changed_files_outside(project.root, commit) if _is_own_code(name)]
    return _may_affect_tests(project, names, reports)


def _may_affect_tests(project: Project, names: Iterable[str], reports: Iterable[Path]) -> list[str]:
    """Return the names but for those of documents, hidden files, reports and the baseline."""
    outputs = output_files(project, reports)
    kept = []
    for name in names:
        in_its_folder = name.replace("../", "")
        if not (name in outputs or name.endswith(NOTE_SUFFIX) or _NOT_RUN.fullmatch(in_its_folder)):
            kept.append(name)
    return kept


def output_files(project: Project, reports: Iterable[Path]) -> set[str]:
    """Return the names of these reports, of the configured ones and of the baseline."""
    configured = [written.partition(":")[2] for written in project.config.reports]
    paths = [*map(str, reports), *configured, project.config.baseline or ""]
    return {relative(absolute(project.root / path), project.root) for path in paths}


def hash_files(root: Path, names: Iterable[str]) -> list[FileHash]:
    """Return the hash of each file. It is empty for one that is missing or cannot be read."""
    hashes = []
    for name in set(names):
        try:
            # git may give each platform its own line ends.
            fingerprint = content_hash_bytes(read_bytes(root / name).replace(b"\r\n", b"\n"))
        except UnreadableError:
            fingerprint = ""
        hashes.append(FileHash(name, fingerprint))
    return hashes


def _is_own_code(name: str) -> bool:
    """Return whether a file is code, and not part of an environment that git was not told to ignore."""
    return name.endswith(CODE_SUFFIXES) and _INSTALLED.isdisjoint(name.split("/"))


def _walk(root: Path) -> list[str]:
    """Return the code below the folder, but for hidden folders, environments and the project's builds."""
    names = []
    for folder, subfolders, files in os.walk(root):
        skipped = {"__pycache__", *_INSTALLED}
        if folder == str(root):
            skipped |= _BUILT
        elif "pyvenv.cfg" in files or "conda-meta" in subfolders:
            subfolders.clear()
            continue
        subfolders[:] = [name for name in subfolders if not name.startswith(".") and name not in skipped]
        prefix = Path(folder).relative_to(root)
        names += [(prefix / name).as_posix() for name in files if name.endswith(CODE_SUFFIXES)]
    return names
