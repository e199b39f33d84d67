"""The arguments and the text of `codegenie check`."""

from __future__ import annotations

import argparse
from functools import partial
from typing import TYPE_CHECKING

from pytest_codegenie._util.words import plural
from pytest_codegenie.cli.arguments import Commands, add_command, current_project
from pytest_codegenie.cli.output import Answer, show_progress
from pytest_codegenie.reports.terminal import Terminal, render_findings

if TYPE_CHECKING:
    from pytest_codegenie.commands.check import CheckResult


def register(commands: Commands) -> None:
    """Declare the command."""
    add_command(commands, "check", "check the specs, the markers and the lock, and run no test", run)


def run(options: argparse.Namespace) -> Answer:
    """Check the project that holds the working folder."""
    from pytest_codegenie.commands.check import check

    result = check(current_project(), show_progress)
    data = {"requirements": result.requirements, "findings": result.findings, "unreviewed": result.unreviewed}
    return Answer(data, partial(_text, result), errors=result.errors)


def _text(result: CheckResult, terminal: Terminal) -> list[str]:
    read = f"Read {plural(result.requirements, 'requirement')} and their markers. No test was run."
    return [*render_findings(result.findings, terminal), read]
