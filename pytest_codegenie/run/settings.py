"""The options of a traced run, laid over the project's configuration."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

import pytest

from pytest_codegenie import extensions
from pytest_codegenie._util.files import absolute
from pytest_codegenie.commands.gating import choose_gates
from pytest_codegenie.config import Project, find_project
from pytest_codegenie.errors import UsageError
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
    changed: str | None
    label: str | None
    show_matrix: bool
    cache_folder: Path | None

    @classmethod
    def of(cls, config: pytest.Config) -> Settings:
        option = config.option
        project = find_project(_starting_folder(config), config.rootpath)
        if option.req_docstrings:
            project = replace(project, config=replace(project.config, docstrings=True))
        for flag in ("--req-spec", "--req-select", "--req-changed", "--req-baseline", "--req-label"):
            values = config.getoption(flag)
            if values == "" or (isinstance(values, list) and "" in values):
                raise UsageError(f"{flag} is empty.", "Give it a value, or leave it out.")
        settings = cls(
            project=project,
            cwd=config.invocation_params.dir,
            specs=tuple(option.req_spec or ()),
            select=tuple(option.req_select or ()),
            reports=tuple(option.req_report or ()),
            changed=option.req_changed,
            label=option.req_label,
            cache_folder=cache_folder(config),
            show_matrix=bool(option.req_matrix) or not option.req_report,
        )
        if option.codegenie_job:
            job = json.loads(option.codegenie_job)
            return replace(
                settings, select=tuple(job["select"]), changed=None, reports=(f"json:{job['trace']}",)
            )
        return settings

    def gates(self, config: pytest.Config, targets: Iterable[Target] = ()) -> Gates:
        option = config.option
        return choose_gates(
            self.project,
            strict=bool(option.req_strict),
            fail_under=option.req_fail_under,
            baseline=option.req_baseline,
            no_gate=bool(option.req_no_gate),
            writes=[target.path for target in targets],
            cwd=self.cwd,
        )

    def catalog(self) -> Catalog:
        return load_catalog(self.project, extensions.spec_readers(), self.specs, self.cwd, self.cache_folder)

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


def cache_folder(config: pytest.Config) -> Path | None:
    """Made by pytest, which marks its cache for git and for backups."""
    try:
        return config.cache.mkdir("codegenie") if hasattr(config, "cache") else None
    except OSError:
        return None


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
