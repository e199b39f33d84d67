"""The options of a traced run, laid over the project's configuration."""

from __future__ import annotations

import os
from dataclasses import dataclass, replace
from pathlib import Path

import pytest

from pytest_codegenie import extensions
from pytest_codegenie.config import Project, find_project, percentage
from pytest_codegenie.errors import UsageError
from pytest_codegenie.files import absolute
from pytest_codegenie.reports.targets import Target, parse_target
from pytest_codegenie.specs.loading import load_catalog
from pytest_codegenie.specs.model import Catalog
from pytest_codegenie.trace.gates import Gates


@dataclass(frozen=True)
class Settings:
    project: Project
    cwd: Path
    specs: tuple[str, ...]
    select: tuple[str, ...]
    reports: tuple[str, ...]
    gates: Gates
    label: str | None
    show_matrix: bool

    @classmethod
    def of(cls, config: pytest.Config) -> Settings:
        option = config.option
        project = find_project(_starting_folder(config), config.rootpath)
        if option.req_docstrings:
            project = replace(project, config=replace(project.config, docstrings=True))
        for flag in ("--req-spec", "--req-select", "--req-label"):
            values = config.getoption(flag)
            if values == "" or (isinstance(values, list) and "" in values):
                raise UsageError(f"{flag} is empty.", "Give it a value, or leave it out.")
        configured = (
            Gates() if option.req_no_gate else Gates(project.config.strict, project.config.fail_under)
        )
        fail_under = configured.fail_under if option.req_fail_under is None else _limit(option.req_fail_under)
        return cls(
            project=project,
            cwd=config.invocation_params.dir,
            specs=tuple(option.req_spec or ()),
            select=tuple(option.req_select or ()),
            reports=tuple(option.req_report or ()),
            gates=Gates(bool(option.req_strict) or configured.strict, fail_under),
            label=option.req_label,
            show_matrix=bool(option.req_matrix) or not option.req_report,
        )

    def catalog(self) -> Catalog:
        return load_catalog(self.project, extensions.spec_readers(), self.specs, self.cwd)

    def targets(self, catalog: Catalog) -> list[Target]:
        root, formats = self.project.root, extensions.report_formats()
        written, base = (self.reports, self.cwd) if self.reports else (self.project.config.reports, root)
        targets = list(dict.fromkeys(parse_target(target, formats, base, root) for target in written))
        taken = {absolute(root / spec.path): "a spec" for spec in catalog.specs}
        for target in targets:
            if target.path in taken:
                raise UsageError(
                    f"The report would overwrite {target.path}, {taken[target.path]}.", "Give another path."
                )
            taken[target.path] = "another report"
        return targets


def _limit(written: str) -> float:
    try:
        return percentage(float(written.removesuffix("%")))
    except ValueError:
        raise UsageError(f"--req-fail-under must be a number from 0 to 100, not {written!r}.") from None


def _starting_folder(config: pytest.Config) -> Path:
    """Like pytest's rootdir, the project is looked for from the paths on the command line."""
    cwd = config.invocation_params.dir
    given = (
        absolute(cwd / argument.partition("::")[0]) for argument in config.getoption("file_or_dir") or ()
    )
    paths = [path if os.path.isdir(path) else path.parent for path in given if os.path.exists(path)]
    try:
        return Path(os.path.commonpath(paths)) if paths else cwd
    except ValueError:  # several drives on Windows
        return cwd
