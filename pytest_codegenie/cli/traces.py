"""`codegenie report`, `merge`, `diff` and `lock`."""

from __future__ import annotations

import argparse
from functools import partial
from pathlib import Path

from pytest_codegenie import extensions
from pytest_codegenie._util.files import absolute
from pytest_codegenie._util.garbage import garbage_collection_paused
from pytest_codegenie._util.words import first_few, plural
from pytest_codegenie.cli.arguments import (
    Commands,
    add_command,
    current_project,
)
from pytest_codegenie.cli.output import Answer, show_progress
from pytest_codegenie.commands.gating import choose_gates
from pytest_codegenie.errors import CheckFailedError, CodegenieError, UsageError
from pytest_codegenie.evidence.lock import file as lock_file
from pytest_codegenie.evidence.lock import review as locking
from pytest_codegenie.reports import changes
from pytest_codegenie.reports.targets import Target, format_named, target_at
from pytest_codegenie.reports.terminal import Terminal, render_findings, render_matrix, render_totals
from pytest_codegenie.storage.trace_file import read_trace
from pytest_codegenie.trace import gates
from pytest_codegenie.trace.diff import diff as diff_traces
from pytest_codegenie.trace.merge import merge as merge_traces
from pytest_codegenie.trace.merge import sharing_records
from pytest_codegenie.trace.model import Trace


@garbage_collection_paused()
def report(options: argparse.Namespace) -> Answer:
    report_format = (
        None if options.format == "text" else format_named(options.format, extensions.report_formats())
    )
    if options.output and not report_format:
        raise UsageError("--output needs a --format other than text.")
    trace = read_trace(options.trace)
    target = target_at(report_format, options.output, Path.cwd()) if report_format else None
    if target and target.path == absolute(options.trace):
        raise UsageError("--output would overwrite the trace.", "Give another path.")
    answer = _gated(trace, options, target)
    if target:
        target.write(trace)
        answer.data["output"] = str(target.path)
        answer.text = lambda terminal: [*render_totals(trace, terminal), *target.console_lines(trace)]
    elif report_format:
        content = "".join(report_format.render(trace))
        answer.data["content"] = content
        console = "".join(f"{line}\n" for line in report_format.console(trace))
        answer.content = (content + console).encode(errors="backslashreplace")
    else:
        answer.text = partial(render_matrix, trace)
    return answer


@garbage_collection_paused()
def merge(options: argparse.Namespace) -> Answer:
    target = target_at(extensions.report_formats()["json"], options.output, Path.cwd())
    if target is None:
        raise UsageError("--output is empty.", "Give the merged trace a path.")
    expected = [name.strip() for listed in options.expect or () for name in listed.split(",") if name.strip()]
    if options.expect and not expected:
        raise UsageError("--expect names no run.", "Give the names from --req-label.")
    shards = sharing_records((str(file), read_trace(file)) for file in dict.fromkeys(options.traces))
    trace = merge_traces(shards, expected)
    answer = _gated(trace, options, target, is_merged=True)
    target.write(trace)
    if trace.run.lost_runs:
        message = f"No finished run has the label {', '.join(trace.run.lost_runs)}."
        hint = f"The traces' labels are: {', '.join(trace.run.labels) or 'none'}. Set them with --req-label."
        answer.errors.insert(0, CheckFailedError("RUN_MISSING", message, hint))
    if trace.run.dirty:
        answer.warnings.append("A run had uncommitted changes, so the runs may not be of the same code.")
    answer.data["output"] = str(target.path)
    answer.text = partial(render_matrix if answer.errors else render_totals, trace)
    return answer


def _gated(
    trace: Trace, options: argparse.Namespace, target: Target | None, is_merged: bool = False
) -> Answer:
    chosen = choose_gates(
        current_project(),
        strict=options.strict,
        fail_under=options.fail_under,
        baseline=options.baseline,
        no_gate=options.no_gate,
        writes=[target.path] if target else [],
    )
    errors: list[CodegenieError] = [
        CheckFailedError("GATE_FAILED", f"The gate {result.name} failed: {'; '.join(result.shortfalls)}.")
        for result in gates.check(trace, chosen, is_merged)
        if result.shortfalls
    ]
    return Answer({"summary": trace.summary, "run": trace.run}, errors=errors)


def diff(options: argparse.Namespace) -> Answer:
    old, new = read_trace(options.old), read_trace(options.new)
    result = diff_traces(old, new)
    caveats = [
        f"The {name} trace is of a partial run: {first_few(trace.run.partial_reasons, 1)}."
        for name, trace in (("old", old), ("new", new))
        if not trace.run.complete
    ]
    answer = Answer(vars(result), partial(changes.render_text, result), caveats)
    if options.format == "md":
        answer.content = changes.render_markdown(result, caveats).encode(errors="backslashreplace")
    if regressions := gates.regressions(result):
        answer.errors.append(CheckFailedError("REGRESSION", f"{'; '.join(regressions)}."))
    return answer


def lock(options: argparse.Namespace) -> Answer:
    project = current_project()
    existed = (project.root / lock_file.NAME).exists()
    show_progress("Collecting the tests")
    review = locking.review(project, options.ids, write=not options.check)
    answer = Answer(vars(review), partial(_review_text, review, options.check))
    if options.check and review.needs_review:
        message = f"{lock_file.NAME} {'is out of date' if existed else 'does not exist'}."
        answer.errors.append(
            CheckFailedError("LOCK_OUTDATED", message, "Review the above, then run `codegenie lock`.")
        )
    elif options.ids and not existed:
        answer.warnings.append("The other requirements are suspect until they are locked too.")
    return answer


def _review_text(review: locking.Review, only_checked: bool, terminal: Terminal) -> list[str]:
    lines = [
        line for key, change in review.changed.items() for line in terminal.say(f"Reworded {key}: {change}")
    ]
    for label, keys in (
        ("New", review.added),
        ("Removed", review.removed),
        ("Moved, or other tests", review.updated),
    ):
        lines += terminal.say(f"{label}: {terminal.names(keys)}") if keys else []
    lines += render_findings(review.weakened, terminal)
    return [*lines, f"{'Checked' if only_checked else 'Locked'} {plural(review.total, 'requirement')}."]


def register(commands: Commands) -> None:
    report = add_command(commands, "report", "render a stored trace", globals()["report"])
    report.add_argument("trace", type=Path, metavar="TRACE")
    kinds = "text (default), html, md, csv, junit, sarif, needs, github or json"
    report.add_argument("--format", default="text", metavar="KIND", help=kinds)
    report.add_argument("--output", metavar="PATH", help="default: standard output")
    _add_gates(report)

    merge = add_command(commands, "merge", "join the traces of shards, and judge again", globals()["merge"])
    merge.add_argument("traces", type=Path, nargs="+", metavar="TRACE")
    merge.add_argument("--output", required=True, metavar="PATH")
    merge.add_argument(
        "--expect", action="append", metavar="NAME,...", help="fail unless these labels are there"
    )
    _add_gates(merge)

    diff = add_command(commands, "diff", "show what changed between two traces", globals()["diff"])
    diff.add_argument("old", type=Path, metavar="OLD")
    diff.add_argument("new", type=Path, metavar="NEW")
    diff.add_argument("--format", choices=("text", "md", "json"), default="text", type=_format_name)

    lock = add_command(commands, "lock", "record the requirements and tests as reviewed", globals()["lock"])
    lock.add_argument("ids", nargs="*", metavar="ID", help="IDs or globs; default: all")
    lock.add_argument("--check", action="store_true", help="write nothing, and exit 1 if a review is needed")


def _format_name(written: str) -> str:
    return "md" if written == "markdown" else written


def _add_gates(parser: argparse.ArgumentParser) -> None:
    gates = parser.add_argument_group("gates")
    gates.add_argument("--strict", "--req-strict", action="store_true", help="fail on an error or any gap")
    gates.add_argument("--fail-under", "--req-fail-under", metavar="N", help="fail below N percent verified")
    gates.add_argument(
        "--baseline", "--req-baseline", metavar="TRACE", help="fail on a regression or a new gap"
    )
    gates.add_argument("--no-gate", "--req-no-gate", action="store_true", help="switch configured gates off")
