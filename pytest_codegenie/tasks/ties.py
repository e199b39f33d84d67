"""Fingerprints of what a task's evidence is tied to."""

from __future__ import annotations

import os
from dataclasses import dataclass
from pathlib import Path

from pytest_codegenie import extensions
from pytest_codegenie._util import git
from pytest_codegenie._util.files import relative
from pytest_codegenie._util.hashing import content_hash_bytes
from pytest_codegenie.config import Project
from pytest_codegenie.errors import CodegenieError
from pytest_codegenie.evidence.mutation.fingerprints import read_file
from pytest_codegenie.findings import Code
from pytest_codegenie.observer.layout import Layout
from pytest_codegenie.specs.loading import load_catalog
from pytest_codegenie.specs.model import GENERATED_MARK, Requirement
from pytest_codegenie.specs.wording import words_of
from pytest_codegenie.tasks.task import Task
from pytest_codegenie.trace.selection import with_children


@dataclass(frozen=True)
class Checkpoint:
    base: str
    #: Each file that differs from the base commit, with its fingerprint.
    changed: dict[str, str]
    requirements: list[Requirement]
    #: Why the requirements cannot be worked on.
    problem: str
    source: tuple[str, ...]

    def ties(self, test_files: list[str]) -> dict[str, str]:
        layout = Layout(test_files, self.source)
        tests = {name: value for name, value in self.changed.items() if not layout.is_production(name)}
        keys = [requirement.key for requirement in self.requirements]
        words = [(r.id, words_of(r), r.status) for r in self.requirements]
        tied = {
            "requirements": (words, self.problem),
            "base": self.base,
            "tests": (self.base, keys, tests),
            "tree": (self.base, keys, words, self.changed),
        }
        return {name: content_hash_bytes(ascii(value).encode()) for name, value in tied.items()}

    def ties_of(self, task: Task) -> dict[str, str]:
        return self.ties(task.evidence.get("RED_VERIFIED", {}).get("test_files", []))


def checkpoint(project: Project, task: Task) -> Checkpoint:
    """By content, so that a commit changes nothing."""
    top, root = git.top_folder(project.root), project.root.resolve()
    bundles = {name for details in task.details("bundled") for name in details["files"]}
    bundles = {name for name in bundles if is_bundle(root / name)}
    changed = {
        name: _fingerprint(top / path)
        for path in git.changed_files(top, task.base)
        if (name := relative(top / path, root)) not in bundles and "__pycache__" not in path
    }
    try:
        requirements, problem = _selected(project, task.select), ""
    except CodegenieError as error:
        requirements, problem = [], str(error)
    return Checkpoint(task.base, changed, requirements, problem, project.config.source)


def is_bundle(file: Path) -> bool:
    head = read_file(file)[:200]
    return head.startswith(GENERATED_MARK.encode()) or b'"schema": "codegenie.bundle/' in head


def _fingerprint(path: Path) -> str:
    if path.is_symlink():
        return content_hash_bytes(b"link" + os.fsencode(os.readlink(path)))
    if path.is_dir():
        return content_hash_bytes(ascii(git.describe(path)).encode())  # A submodule.
    return content_hash_bytes((b"x" if os.access(path, os.X_OK) else b"-") + read_file(path))


def _selected(project: Project, globs: list[str]) -> list[Requirement]:
    catalog = load_catalog(project, extensions.spec_readers(), (), project.root)
    chosen = with_children(catalog.requirements, globs)
    names = {name for requirement in chosen for name in (requirement.id, requirement.key)}
    problems = [
        f"{finding.source}: {finding.message}"
        for finding in catalog.findings
        if finding.code == Code.UNREADABLE_SPEC
        or (finding.severity == "error" and names & set(finding.subjects))
    ]
    for name in (part.strip() for glob in globs for part in (glob, *glob.split(","))):
        if len(keys := [requirement.key for requirement in chosen if requirement.id == name]) > 1:
            problems.append(f"{name} is ambiguous. Select one of {', '.join(keys)}.")
    live = [requirement for requirement in chosen if requirement.status != "withdrawn"]
    if problems or not live:
        raise CodegenieError("BLOCKED", next(iter(problems), "Every selected requirement is withdrawn."))
    return live
