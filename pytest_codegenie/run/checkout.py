"""The state of the project as a run begins, for reports to show and for `report` and `merge` to compare."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from pytest_codegenie._util.files import absolute, relative
from pytest_codegenie.config import Project
from pytest_codegenie.evidence.checkout.describing import describe_commit
from pytest_codegenie.evidence.checkout.facts import CheckoutEvidence
from pytest_codegenie.evidence.checkout.files import (
    code_files,
    edited_files,
    hash_files,
    settings_files,
    spec_files,
)
from pytest_codegenie.reports.targets import ReportTarget
from pytest_codegenie.run.options import RunOptions
from pytest_codegenie.specs.model import Catalog


def describe_checkout(options: RunOptions, reports: list[Path]) -> dict[str, Any]:
    """Return the fields of `Run` that say what was run."""
    project = options.project
    specs = [absolute(options.cwd / Path(written).expanduser()) for written in options.specs]
    return {
        "spec_paths": [relative(path, project.root) for path in specs],
        **describe_commit(project, reports),
    }


def record_checkout(
    project: Project, catalog: Catalog, described: dict[str, Any], targets: list[ReportTarget]
) -> CheckoutEvidence:
    """Return the hashes of the specs, code and settings, and of the other files with uncommitted edits."""
    names = [*code_files(project.root), *settings_files(project.root), *spec_files(catalog)]
    if described.get("dirty"):
        names += edited_files(project, described["commit"], [target.path for target in targets])
    return CheckoutEvidence(hash_files(project.root, names))
