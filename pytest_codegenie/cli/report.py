"""`codegenie report`."""

from __future__ import annotations

import argparse
import base64
from functools import partial
from pathlib import Path

from pytest_codegenie.cli.arguments import Commands, add_command, current_project
from pytest_codegenie.cli.gate_arguments import add_gate_arguments, gate_options
from pytest_codegenie.cli.output import Answer
from pytest_codegenie.reports.terminal import render_matrix, render_totals


def register(commands: Commands) -> None:
    """Declare the command and its arguments."""
    parser = add_command(commands, "report", "render a stored trace", run)
    parser.add_argument("trace", type=Path, metavar="TRACE")
    kinds = "text (default), html, md, csv, xlsx, junit, sarif, needs, github, baseline or json"
    parser.add_argument("--format", default="text", metavar="KIND", help=kinds)
    parser.add_argument("--output", metavar="PATH", help="default: standard output")
    add_gate_arguments(parser)


def run(options: argparse.Namespace) -> Answer:
    """Show the matrix or the report, or the totals where the report went to a file."""
    from pytest_codegenie.commands.report import report

    result = report(
        current_project(),
        options.trace,
        kind=None if options.format == "text" else options.format,
        output=options.output,
        base=Path.cwd(),
        gate_options=gate_options(options),
    )
    trace = result.trace
    answer = Answer(
        {"summary": trace.summary, "run": trace.run}, warnings=result.warnings, errors=result.errors
    )
    if result.output:
        answer.data["output"] = str(result.output)
        answer.text = lambda terminal: render_totals(trace, terminal) + result.console
    elif result.content is not None:
        answer.data |= _as_json_fields(result.content)
        console = "".join(f"{line}\n" for line in result.console)
        answer.content = result.content + console.encode(errors="backslashreplace")
    else:
        answer.text = partial(render_matrix, trace)
    return answer


def _as_json_fields(content: bytes) -> dict[str, str]:
    try:
        return {"content": content.decode()}
    except UnicodeDecodeError:
        return {"content_base64": base64.b64encode(content).decode()}
