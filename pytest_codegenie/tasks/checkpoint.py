"""The project as it is now, and the fingerprints by which a task's evidence goes stale."""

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
from pytest_codegenie.findings import Code, apply_severity
from pytest_codegenie.observer.layout import Layout
from pytest_codegenie.specs.loading import load_catalog
from pytest_codegenie.specs.model import GENERATED_MARK, Catalog, Requirement
from pytest_codegenie.specs.wording import words_of
from pytest_codegenie.tasks.events import Bundled, SelectedRequirement
from pytest_codegenie.tasks.state import Dependency, Task
from pytest_codegenie.trace.selection import with_children


@dataclass(frozen=True)
class Checkpoint:
    """Everything that a task's evidence can depend on, at one moment."""

    base: str
    #: Each file that differs from the base commit, with its fingerprint.
    changed: dict[str, str]
    requirements: list[Requirement]
    #: Why the requirements cannot be worked on. Empty if they can.
    problem: str
    #: The `source` setting, which says what is production code.
    source: tuple[str, ...]

    def fingerprints(self, test_files: list[str]) -> dict[Dependency, str]:
        """Return the fingerprint of each dependency. `test_files` are the files that pytest found tests in.

        Logs store these. Any change to what is hashed here makes every open task stale.
        """
        layout = Layout(test_files, self.source)
        tests = {name: value for name, value in self.changed.items() if not layout.is_production(name)}
        keys = [requirement.key for requirement in self.requirements]
        words = [(each.id, words_of(each), each.status) for each in self.requirements]
        return {
            "requirements": fingerprint_of_value((words, self.problem)),
            "base": fingerprint_of_value(self.base),
            "tests": fingerprint_of_value((self.base, keys, tests)),
            "tree": fingerprint_of_value((self.base, keys, words, self.changed)),
        }

    @property
    def tree_fingerprint(self) -> str:
        """The fingerprint of the whole working tree, with the selected requirements."""
        return self.fingerprints([])["tree"]

    def unjudged_requirements(self) -> list[SelectedRequirement]:
        """Return the selected requirements as a report lists them before their tests have run."""
        return [SelectedRequirement(requirement.key, requirement.title) for requirement in self.requirements]


def take_checkpoint(project: Project, task: Task) -> Checkpoint:
    """Compare the project with the task's base. Files count by content, so a commit changes nothing."""
    changed = _changed_files(project, task)
    try:
        requirements = _selected_requirements(project, task.select)
    except CodegenieError as error:
        return Checkpoint(task.base, changed, [], str(error), project.config.source)
    return Checkpoint(task.base, changed, requirements, "", project.config.source)


def is_bundle(file: Path) -> bool:
    """Return whether the file starts as a bundle does, in Markdown or in JSON."""
    head = read_file(file)[:200]
    return head.startswith(GENERATED_MARK.encode()) or b'"schema": "codegenie.bundle/' in head


def fingerprint_of_value(value: object) -> str:
    """Return the fingerprint of plain strings, lists, tuples and dictionaries, as Python prints them."""
    return content_hash_bytes(ascii(value).encode())


def _changed_files(project: Project, task: Task) -> dict[str, str]:
    """Return the fingerprint of each file that differs from the base, except the task's own bundles."""
    top = git.top_folder(project.root)
    root = project.root.resolve()
    bundles: set[str] = set()
    for bundled in task.history(Bundled):
        bundles.update(name for name in bundled.files if is_bundle(root / name))
    changed = {}
    for path in git.changed_files(top, task.base):
        name = relative(top / path, root)
        if name not in bundles and "__pycache__" not in path:
            changed[name] = _fingerprint_of_path(top / path)
    return changed


def _fingerprint_of_path(path: Path) -> str:
    """Return the fingerprint of what git would store: a link's target, a submodule's commit, or a file."""
    if path.is_symlink():
        return content_hash_bytes(b"link" + os.fsencode(os.readlink(path)))
    if path.is_dir():
        return fingerprint_of_value(git.describe(path))
    mode = b"x" if os.access(path, os.X_OK) else b"-"
    return content_hash_bytes(mode + read_file(path))


def _selected_requirements(project: Project, globs: list[str]) -> list[Requirement]:
    """Return the requirements to work on, or raise CodegenieError with the first reason against them."""
    catalog = load_catalog(project, extensions.spec_readers(), (), project.root)
    chosen = with_children(catalog.requirements, globs)
    _check_findings(project, catalog, chosen)
    _check_unambiguous(globs, chosen)
    live = [requirement for requirement in chosen if requirement.status != "withdrawn"]
    if not live:
        raise CodegenieError("BLOCKED", "Every selected requirement is withdrawn.")
    return live


def _check_findings(project: Project, catalog: Catalog, chosen: list[Requirement]) -> None:
    """Refuse a spec that cannot be read, and an error about a chosen requirement."""
    names = {requirement.id for requirement in chosen} | {requirement.key for requirement in chosen}
    findings, _ = apply_severity(catalog.findings, project.config.severity)
    for finding in findings:
        is_about_chosen = finding.severity == "error" and not names.isdisjoint(finding.subjects)
        if finding.code == Code.UNREADABLE_SPEC or is_about_chosen:
            raise CodegenieError("BLOCKED", f"{finding.source}: {finding.message}")


def _check_unambiguous(globs: list[str], chosen: list[Requirement]) -> None:
    """Refuse a bare ID that several specs define."""
    for glob in globs:
        for part in (glob, *glob.split(",")):
            name = part.strip()
            keys = [requirement.key for requirement in chosen if requirement.id == name]
            if len(keys) > 1:
                raise CodegenieError("BLOCKED", f"{name} is ambiguous. Select one of {', '.join(keys)}.")
