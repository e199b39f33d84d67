"""`codegenie merge`."""

from __future__ import annotations

import argparse
from pathlib import Path

from pytest_codegenie.cli.arguments import Commands, add_command, current_project
from pytest_codegenie.cli.gate_arguments import add_gate_arguments, gate_options
from pytest_codegenie.cli.output import Answer
from pytest_codegenie.errors import UsageError
from pytest_codegenie.reports.terminal import render_matrix, render_totals


def register(commands: Commands) -> None:
    """Declare the command and its arguments."""
    parser = add_command(commands, "merge", "join traces and other runners' JUnit XML, and judge again", run)
    parser.add_argument(
        "traces", type=Path, nargs="+", metavar="TRACE", help="a trace, or JUnit XML as FILE or LABEL=FILE"
    )
    parser.add_argument("--output", required=True, metavar="PATH")
    parser.add_argument(
        "--expect", action="append", metavar="NAME,...", help="fail unless these labels are there"
    )
    parser.add_argument(
        "--report", "--req-report", action="append", metavar="KIND[:PATH]", help="also write this report"
    )
    add_gate_arguments(parser)


def run(options: argparse.Namespace) -> Answer:
    """Show the totals, or the whole matrix if something fell short."""
    from pytest_codegenie.commands.merge import merge

    result = merge(
        current_project(),
        options.traces,
        options.output,
        base=Path.cwd(),
        reports=options.report or (),
        expect=_labels(options.expect),
        gate_options=gate_options(options),
    )
    data = {"summary": result.trace.summary, "run": result.trace.run, "output": str(result.output)}
    render = render_matrix if result.errors else render_totals
    return Answer(
        data, lambda terminal: render(result.trace, terminal) + result.console, result.warnings, result.errors
    )


def _labels(expect: list[str] | None) -> list[str]:
    if expect is None:
        return []
    labels = [label.strip() for label in ",".join(expect).split(",") if label.strip()]
    if not labels:
        raise UsageError("--expect names no run.", "Give the names from --req-label.")
    return labels
