"""`codegenie report`: judge a stored trace again, gate it, and render it."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path

from pytest_codegenie import extensions
from pytest_codegenie._util.files import absolute
from pytest_codegenie.commands.gating import GateOptions, choose_gates, gate_errors, gate_notes
from pytest_codegenie.commands.stored_traces import StoredTraces
from pytest_codegenie.config import Project
from pytest_codegenie.errors import CodegenieError, UsageError
from pytest_codegenie.reports.targets import format_named, render_bytes, target_at
from pytest_codegenie.trace.gates import check_gates
from pytest_codegenie.trace.judging import judge
from pytest_codegenie.trace.model import Trace


@dataclass
class ReportResult:
    """The trace, and its report: in the file `output`, or else in `content`."""

    trace: Trace
    errors: list[CodegenieError]
    output: Path | None = None
    content: bytes | None = None
    #: Lines that the format wants on standard output, beside the report.
    console: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def report(
    project: Project,
    trace_file: Path,
    *,
    kind: str | None = None,
    output: str | None = None,
    base: Path | None = None,
    gate_options: GateOptions | None = None,
) -> ReportResult:
    """Render a trace as a report of this kind, or only judge it.

    `output` starts at `base`, else at the project.
    """
    report_format = None
    target = None
    if kind is not None:
        report_format = format_named(kind, extensions.report_formats())
        target = target_at(report_format, output, base or project.root)
    elif output:
        raise UsageError("--output needs a --format other than text.")
    writes = []
    if target:
        writes.append(target.path)
    if absolute(trace_file) in writes:
        raise UsageError("--output would overwrite the trace.", "Give another path.")

    stored = StoredTraces(project)
    trace = judge(stored.facts_in(trace_file))
    gates = choose_gates(project, gate_options or GateOptions(), writes)
    results = check_gates(trace, gates)
    trace.gates = results or stored.gates
    result = ReportResult(
        trace, gate_errors(results), warnings=stored.warnings(trace, writes) + gate_notes(results)
    )
    if report_format is None:
        return result
    if target:
        target.write(trace)
        result.output = target.path
    else:
        result.content = b"".join(render_bytes(report_format, trace))
    result.console = list(report_format.console(trace))
    return result
