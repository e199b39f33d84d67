"""`codegenie specs`: list what the specs define, without running a test."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from pytest_codegenie import extensions
from pytest_codegenie._util import cache
from pytest_codegenie._util.files import absolute, relative
from pytest_codegenie._util.words import first_few, plural
from pytest_codegenie.commands.severity import reported_findings
from pytest_codegenie.config import Project
from pytest_codegenie.errors import CheckFailedError, CodegenieError
from pytest_codegenie.findings import Code
from pytest_codegenie.reports.matrix_text import not_read
from pytest_codegenie.specs.accounting import explaining
from pytest_codegenie.specs.accounting.model import Decision
from pytest_codegenie.specs.loading import load_and_account
from pytest_codegenie.specs.model import Catalog


@dataclass
class SpecsResult:
    """The catalog, and what fell short in it."""

    catalog: Catalog
    errors: list[CodegenieError] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    #: How many files and IDs were not read, in words, whatever their findings' severity.
    not_read: str = ""
    #: What was decided about each file and ID, if that was asked for.
    decisions: list[Decision] = field(default_factory=list)


def specs(
    project: Project, *, paths: Sequence[str] = (), base: Path | None = None, explain: str | None = None
) -> SpecsResult:
    """Read the project's specs, or only the files, folders and globs in `paths`.

    Relative paths start at `base`, which is the project's root unless it is given. `explain` asks for the
    decisions about an ID or a path, or for all of them if it is empty.
    """
    base = base or project.root
    only_single_files = bool(paths) and all(os.path.isfile(base / path) for path in paths)
    cache_folder = None
    # Looking at single files leaves nothing behind.
    if not only_single_files:
        cache_folder = cache.default_folder(project.root)
    catalog, decisions = load_and_account(
        project, extensions.spec_readers(), paths, base, cache_folder, with_other_features=not paths
    )

    result = SpecsResult(catalog, not_read=not_read(catalog.findings))
    if explain is not None:
        _explain(explain, decisions, base, project, result)
    catalog.findings = reported_findings(project, catalog.findings)
    errors = [finding for finding in catalog.findings if finding.severity == "error"]
    unreadable = [str(finding.source) for finding in errors if finding.code == Code.UNREADABLE_SPEC]
    if unreadable:
        message = f"Cannot read {first_few(unreadable)}."
        result.errors.append(CodegenieError("SPEC_UNREADABLE", message, "The findings say why."))
    elif errors:
        message = f"The specs have {plural(len(errors), 'error finding')}."
        result.errors.append(CheckFailedError("SPEC_ERRORS", message))
    elif not catalog.requirements:
        result.warnings.append("No requirement was found. Name your specs, or run `codegenie init`.")
    return result


def _explain(
    subject: str, decisions: list[Decision], base: Path, project: Project, result: SpecsResult
) -> None:
    """Add the decisions about the subject to the result, or a warning that says why there is none."""
    result.decisions = explaining.all_decisions(result.catalog, decisions)
    if not subject:
        return
    if os.path.lexists(base / subject):
        name = relative(absolute(base / subject), project.root)
        result.decisions = explaining.about_path(name, result.decisions)
        problem = f"{name} is not among the specs. Add it to the specs setting, or name it as PATH."
    else:
        result.decisions = explaining.about_id(subject, result.catalog, result.decisions)
        problem = (
            f"{subject} is not a file, and opens no heading, item, paragraph, row or record of the specs."
        )
    if not result.decisions:
        result.warnings.append(problem)
