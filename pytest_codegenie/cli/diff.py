"""`codegenie diff`."""

from __future__ import annotations

import argparse
from functools import partial
from pathlib import Path

from pytest_codegenie.cli.arguments import Commands, add_command
from pytest_codegenie.cli.output import Answer


def register(commands: Commands) -> None:
    """Declare the command and its arguments."""
    parser = add_command(commands, "diff", "show what changed between two traces", run)
    parser.add_argument("old", type=Path, metavar="OLD", help="a trace or a baseline")
    parser.add_argument("new", type=Path, metavar="NEW", help="a trace")
    parser.add_argument("--format", choices=("text", "md", "json"), default="text", type=_format_name)


def run(options: argparse.Namespace) -> Answer:
    """Show the differences, for a terminal or for a pull request."""
    from pytest_codegenie.commands.diff import diff
    from pytest_codegenie.reports.changes import render_markdown, render_text

    result = diff(options.old, options.new)
    answer = Answer(
        vars(result.changes), partial(render_text, result.changes), result.warnings, result.errors
    )
    if options.format == "md":
        answer.content = render_markdown(result.changes, result.warnings).encode(errors="backslashreplace")
    return answer


def _format_name(written: str) -> str:
    if written == "markdown":
        return "md"
    return written
