"""`codegenie merge`: join the traces of shards, judge them together, and gate the result."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from pytest_codegenie import extensions
from pytest_codegenie._util.garbage import garbage_collection_paused
from pytest_codegenie.commands.gating import GateOptions, choose_gates, gate_errors, gate_notes
from pytest_codegenie.commands.merge_inputs import shards_of, sort_inputs
from pytest_codegenie.commands.stored_traces import StoredTraces
from pytest_codegenie.config import Project
from pytest_codegenie.errors import CheckFailedError, CodegenieError, UsageError
from pytest_codegenie.evidence.attestations.facts import AttestationKind
from pytest_codegenie.reports.targets import ReportTarget, parse_target, target_at
from pytest_codegenie.storage.unfinished import mark_unfinished
from pytest_codegenie.trace.gates import check_gates
from pytest_codegenie.trace.judging import judge
from pytest_codegenie.trace.merge import merge_facts
from pytest_codegenie.trace.model import Run, Trace


@dataclass
class MergeResult:
    """The merged trace, and the file that holds it."""

    trace: Trace
    output: Path
    errors: list[CodegenieError]
    warnings: list[str]
    #: Lines that the reports' formats want on standard output.
    console: list[str]


@garbage_collection_paused()
def merge(
    project: Project,
    trace_files: Sequence[Path],
    output: str,
    *,
    base: Path | None = None,
    reports: Sequence[str] = (),
    expect: Sequence[str] = (),
    gate_options: GateOptions | None = None,
) -> MergeResult:
    """Merge the traces and JUnit files into `output`, which starts at `base`, else at the project.

    `reports` are further ones to write, as `KIND[:PATH]`.
    `expect` are the labels of runs that must be there, beside those of the setting.
    """
    base = base or project.root
    formats = extensions.report_formats()
    target = target_at(formats["json"], output, base)
    if target is None:
        raise UsageError("--output is empty.", "Give the merged trace a path.")
    if all(file.resolve() != target.path.resolve() for file in trace_files) and target.path.suffix != ".xml":
        # If this merge is refused, the last one's result must not pass for it.
        mark_unfinished(target.path)
    others = [parse_target(written, formats, base, project.root) for written in reports]
    inputs = sort_inputs(trace_files)
    if any(file.resolve() == target.path.resolve() for files in inputs.junit.values() for file in files):
        raise UsageError(f"--output would overwrite {target.path}.", "Give another path.")
    _refuse_to_overwrite([*inputs.files, target.path], others)
    writes = [each.path for each in (target, *others)]
    stored = StoredTraces(project)
    facts = merge_facts(shards_of(project, inputs, stored, writes), [*expect, *project.config.expect])
    trace = judge(AttestationKind(project).with_todays_records(facts))
    gates = choose_gates(project, gate_options or GateOptions(), writes)
    trace.gates = check_gates(trace, gates, is_merged=True)
    target.write(trace)

    errors = _missing_runs(trace.run) + gate_errors(trace.gates)
    console: list[str] = []
    for other in others:
        try:
            other.write(trace)
        except CodegenieError as error:
            errors.append(error)
        else:
            console += other.format.console(trace)
    warnings = stored.warnings(trace, [*writes, *inputs.files]) + gate_notes(trace.gates)
    if trace.code_map is not None and any(
        os.path.exists(project.root / name) for name in trace.code_map.files
    ):
        from pytest_codegenie.evidence.code.store import write_map

        write_map(project.root, trace.code_map)
    if trace.run.dirty and inputs.traces:
        warnings.append("A run had uncommitted changes, so the runs may not be of the same code.")
    return MergeResult(trace, target.path, errors, warnings, console)


def _refuse_to_overwrite(traces: Sequence[Path], reports: Sequence[ReportTarget]) -> None:
    taken = {file.resolve() for file in traces}
    for report in reports:
        if report.path.resolve() in taken:
            raise UsageError(
                f"The {report.format.kind} report would overwrite {report.path}.", "Give another path."
            )
        taken.add(report.path.resolve())


def _missing_runs(run: Run) -> list[CodegenieError]:
    if not run.lost_runs:
        return []
    message = f"No finished run has the label {', '.join(run.lost_runs)}."
    hint = f"The labels are: {', '.join(run.labels) or 'none'}. Set them with --req-label, or as LABEL=FILE."
    return [CheckFailedError("RUN_MISSING", message, hint)]
