"""The `codegenie reach` command."""

from __future__ import annotations

import shutil
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from pytest_codegenie._util.progress import Progress, no_progress
from pytest_codegenie.errors import CodegenieError
from pytest_codegenie.guidance.measuring import ScenarioResult, measure
from pytest_codegenie.guidance.profile import read_profile
from pytest_codegenie.guidance.receipt import HarnessIdentity, Receipt, build_receipt


@dataclass
class ReachResult:
    """What the harness loaded. Each scenario in which it failed is among the errors."""

    harness: HarnessIdentity
    #: The paths of the guidance files, from the root of the tree.
    files: list[str]
    scenarios: list[ScenarioResult]
    #: Only if one was asked for, and not in a dry run.
    receipt: Receipt | None = None
    warnings: list[str] = field(default_factory=list)
    errors: list[CodegenieError] = field(default_factory=list)


def reach(
    tree: Path,
    profile_file: Path,
    *,
    kinds: Sequence[str] = (),
    only: Sequence[str] = (),
    work_folder: Path | None = None,
    dry_run: bool = False,
    receipt: bool = False,
    progress: Progress = no_progress,
) -> ReachResult:
    """Measure which of a tree's guidance files a harness loads. All paths are absolute.

    `kinds` chooses scenarios by their kind, and `only` by their name. A receipt leaves shadow scenarios out.
    A dry run makes every check, and calls no harness. A refusal raises CodegenieError.
    """
    profile = read_profile(profile_file)
    measurement = measure(
        tree,
        profile,
        kinds=kinds,
        only=only,
        with_shadows=not receipt,
        work_folder=work_folder,
        dry_run=dry_run,
        progress=progress,
    )
    harness = HarnessIdentity(profile.name, measurement.harness_version)
    files = [file.path for file in measurement.tree.files]
    result = ReachResult(harness, files, measurement.scenarios, warnings=measurement.notes)
    program = profile.command[0]
    if dry_run and not shutil.which(program):
        result.warnings.append(f"{program} is not installed, so every scenario would fail.")
    if receipt and not dry_run:
        result.receipt = build_receipt(measurement, harness)
    for scenario in measurement.scenarios:
        if scenario.error:
            result.errors.append(CodegenieError("HARNESS_FAILED", scenario.failure))
    return result
