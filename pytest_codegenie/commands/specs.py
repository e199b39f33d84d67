"""`codegenie specs`: list what the specs define, without running a test."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from pytest_codegenie import extensions
from pytest_codegenie._util import cache
from pytest_codegenie._util.words import first_few, plural
from pytest_codegenie.config import Project
from pytest_codegenie.errors import CheckFailedError, CodegenieError
from pytest_codegenie.findings import Code
from pytest_codegenie.specs.loading import load_catalog
from pytest_codegenie.specs.model import Catalog


@dataclass
class SpecsResult:
    """The catalog, and what fell short in it."""

    catalog: Catalog
    errors: list[CodegenieError] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def specs(project: Project, *, paths: Sequence[str] = (), base: Path | None = None) -> SpecsResult:
    """Read the project's specs, or only the files, folders and globs in `paths`.

    Relative paths start at `base`, which is the project's root unless it is given.
    """
    base = base or project.root
    only_single_files = bool(paths) and all(os.path.isfile(base / path) for path in paths)
    cache_folder = None
    # Looking at single files leaves nothing behind.
    if not only_single_files:
        cache_folder = cache.default_folder(project.root)
    catalog = load_catalog(project, extensions.spec_readers(), paths, base, cache_folder)

    result = SpecsResult(catalog)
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
