"""Read the options that `plugin.py` declares, and lay them over the project's configuration."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

import pytest

from pytest_codegenie import extensions
from pytest_codegenie._util.files import absolute
from pytest_codegenie.commands.gating import GateOptions, choose_gates, parse_gate_options
from pytest_codegenie.config import Project, find_project
from pytest_codegenie.errors import UsageError
from pytest_codegenie.reports.targets import ReportTarget, parse_target
from pytest_codegenie.specs.loading import load_catalog
from pytest_codegenie.specs.model import Catalog
from pytest_codegenie.trace.gates import Gate
from pytest_codegenie.trace.where import Condition, parse_condition

_FLAGS_THAT_NEED_A_VALUE = (
    "--req-spec",
    "--req-select",
    "--req-changed",
    "--req-affected",
    "--req-baseline",
    "--req-label",
)


@dataclass(frozen=True)
class RunOptions:
    """What the user asked of this run."""

    project: Project
    cwd: Path
    specs: tuple[str, ...]
    select: tuple[str, ...]
    reports: tuple[str, ...]
    changed: str | None
    affected: str | None
    records_code: bool
    label: str | None
    show_matrix: bool
    gate_options: GateOptions
    cache_folder: Path | None
    #: For `codegenie impact`: write what is affected to this file, and run nothing.
    impact_file: Path | None = None
    where: tuple[Condition, ...] = ()

    @property
    def since(self) -> str | None:
        """The git ref, if the run is narrowed to a change."""
        return self.changed or self.affected

    def gates(self, targets: Iterable[ReportTarget] = ()) -> list[Gate]:
        """Return the gates of a run that writes these reports."""
        return choose_gates(self.project, self.gate_options, [target.path for target in targets])

    def catalog(self) -> Catalog:
        """Read the specs."""
        return load_catalog(self.project, extensions.spec_readers(), self.specs, self.cwd, self.cache_folder)

    def targets(self, catalog: Catalog) -> list[ReportTarget]:
        """Return the reports to write. Refuse one that would overwrite a spec or another report."""
        root = self.project.root
        formats = extensions.report_formats()
        if self.reports:
            targets = [parse_target(written, formats, self.cwd, root) for written in self.reports]
        else:
            targets = [parse_target(written, formats, root, root) for written in self.project.config.reports]
        targets = list(dict.fromkeys(targets))

        taken = {absolute(root / spec.path): "a spec" for spec in catalog.specs}
        for target in targets:
            if target.path in taken:
                message = f"The report would overwrite {target.path}, {taken[target.path]}."
                raise UsageError(message, "Give another path.")
            taken[target.path] = "another report"
        return targets


def read_options(config: pytest.Config) -> RunOptions:
    """Return the options that pytest was given, with the project that they belong to."""
    option = config.option
    cwd = config.invocation_params.dir
    project = find_project(starting_folder(cwd, option.file_or_dir), config.rootpath)
    if option.req_docstrings:
        project = replace(project, config=replace(project.config, docstrings=True))
    _refuse_empty_values(config)
    options = RunOptions(
        project=project,
        cwd=cwd,
        specs=tuple(option.req_spec or ()),
        select=tuple(option.req_select or ()),
        reports=tuple(option.req_report or ()),
        changed=option.req_changed,
        affected=option.req_affected,
        records_code=bool(option.req_code),
        label=option.req_label,
        show_matrix=bool(option.req_matrix) or not option.req_report,
        gate_options=parse_gate_options(
            strict=bool(option.req_strict),
            fail_under=option.req_fail_under,
            baseline=option.req_baseline,
            no_gate=bool(option.req_no_gate),
            cwd=cwd,
            require=option.req_require,
        ),
        cache_folder=cache_folder(config),
        where=tuple(map(parse_condition, option.req_where or ())),
    )
    if option.req_no_gate:
        # The level then only says what to measure, as a shard must for the merge.
        options = replace(options, gate_options=replace(options.gate_options, require=None))
    if option.req_no_report:
        project = replace(project, config=replace(project.config, reports=()))
        options = replace(options, project=project, reports=(), show_matrix=True)
    if option.codegenie_job:
        job = json.loads(option.codegenie_job)
        options = replace(options, changed=None, affected=None, records_code=False, where=())
        if "impact" in job:
            return replace(options, select=(), affected=job["base"], impact_file=Path(job["impact"]))
        return replace(options, select=tuple(job["select"]), reports=(f"json:{job['trace']}",))
    if options.changed and options.affected:
        raise UsageError("--req-affected includes all that --req-changed selects.", "Give only one of them.")
    return options


def cache_folder(config: pytest.Config) -> Path | None:
    """Return our folder in pytest's cache, if there is one. pytest marks it for git and for backups."""
    if not hasattr(config, "cache"):
        return None
    try:
        return config.cache.mkdir("codegenie")
    except OSError:
        return None


def _refuse_empty_values(config: pytest.Config) -> None:
    """An unset shell variable must not read as an option that was left out."""
    for flag in _FLAGS_THAT_NEED_A_VALUE:
        value = config.getoption(flag)
        if value == "" or (isinstance(value, list) and "" in value):
            raise UsageError(f"{flag} is empty.", "Give it a value, or leave it out.")


def starting_folder(cwd: Path, arguments: Iterable[str] | None) -> Path:
    """Return where to look for the project. As for pytest's rootdir, the paths on the command line decide."""
    folders = []
    for argument in arguments or ():
        path = absolute(cwd / argument.partition("::")[0])
        if os.path.isdir(path):
            folders.append(path)
        elif os.path.exists(path):
            folders.append(path.parent)
    try:
        return Path(os.path.commonpath(folders or [cwd]))
    except ValueError:  # several drives on Windows
        return cwd
