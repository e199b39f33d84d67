"""Compare a stored trace with the checkout that is at hand."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from pytest_codegenie import extensions
from pytest_codegenie._util import cache, git
from pytest_codegenie._util.words import first_few, natural_key
from pytest_codegenie.config import Project, find_project
from pytest_codegenie.errors import CodegenieError
from pytest_codegenie.evidence.checkout.files import (
    CODE_SUFFIXES,
    code_files,
    edited_files,
    hash_files,
    settings_files,
    spec_files,
)
from pytest_codegenie.specs.loading import load_catalog
from pytest_codegenie.trace.model import Trace


def checkout_warnings(project: Project, trace: Trace, reports: Sequence[Path]) -> list[str]:
    """Return a warning if the project differs from what the trace's run began with.

    There is none if the project is no checkout of it. `reports` are the command's own inputs and outputs.
    """
    project = _project_of(trace, project)
    root = project.root
    known = [spec.path for spec in trace.specs]
    known += [file.path for file in trace.files if file.path.endswith(CODE_SUFFIXES)]
    if not any(os.path.lexists(root / name) for name in known):
        return []

    names = files_unlike(trace, project, _specs(project, trace), reports)
    if names:
        return [f"This checkout differs from the trace in {first_few(names)}. Run the tests again."]
    commit = trace.run.commit
    if commit and not git.has_commit(root, commit):
        head, _ = git.describe(root)
        if head:
            return [
                f"The trace is of commit {commit[:7]}, and this checkout of {head[:7]}. Run the tests again."
            ]
    return []


def files_unlike(trace: Trace, project: Project, specs: Iterable[str], reports: Sequence[Path]) -> list[str]:
    """Return the project's files that differ from what the trace's run began with. `specs` are today's."""
    root = project.root
    outputs = {os.path.realpath(path) for path in reports}
    differing = _differing_files(project, trace, specs)
    commit = trace.run.commit
    is_known_commit = commit is not None and git.has_commit(root, commit)
    # Without hashes, there is no telling which edits the run had already.
    if commit and is_known_commit and (trace.files or not trace.run.dirty):
        recorded = {file.path for file in trace.files}
        differing.update(name for name in edited_files(project, commit, reports) if name not in recorded)
    return sorted(
        (name for name in differing if os.path.realpath(root / name) not in outputs), key=natural_key
    )


def _project_of(trace: Trace, project: Project) -> Project:
    """Return the project that the trace is of, which in a monorepo may be beside or below the command's."""
    if trace.run.commit is None:
        return project
    root = git.top_folder(project.root) / trace.run.folder
    if not os.path.isdir(root) or root.resolve() == project.root.resolve():
        return project
    other = find_project(root, root)
    if other.root != root:
        return Project(root)
    return other


def _differing_files(project: Project, trace: Trace, specs: Iterable[str]) -> set[str]:
    """Return the recorded files that are edited or gone, and the code and specs that are new."""
    if not trace.files:
        return set()
    recorded = {file.path for file in trace.files}
    now = hash_files(project.root, recorded)
    edited = {file.path for file in set(now).difference(trace.files)}
    present = {*code_files(project.root), *settings_files(project.root), *specs}
    return edited | (present - recorded)


def _specs(project: Project, trace: Trace) -> list[str]:
    """Return the specs that the trace's run would read now."""
    cache_folder = None
    if os.path.isdir(project.root / ".pytest_cache"):
        cache_folder = cache.default_folder(project.root)
    try:
        catalog = load_catalog(project, extensions.spec_readers(), trace.run.spec_paths, None, cache_folder)
    except CodegenieError:
        # A spec path that matches nothing. The specs that it had are missed by their hashes.
        return []
    return spec_files(catalog)
