"""The arguments and the output of `codegenie red`."""

from __future__ import annotations

import argparse
from dataclasses import asdict
from functools import partial
from typing import TYPE_CHECKING

from pytest_codegenie._util.words import plural
from pytest_codegenie.cli.arguments import (
    Commands,
    add_command,
    add_select_and_timeout,
    current_project,
    words,
)
from pytest_codegenie.cli.output import Answer, show_progress

if TYPE_CHECKING:
    from pytest_codegenie.commands.red import RedCommandResult
    from pytest_codegenie.reports.terminal import Terminal


def register(commands: Commands) -> None:
    """Declare the command and its arguments."""
    parser = add_command(commands, "red", "see whether new tests fail without the change", run)
    parser.add_argument(
        "--base", required=True, type=words, metavar="REF", help="the commit before the change"
    )
    add_select_and_timeout(parser)
    parser.add_argument(
        "--stub-new", action="store_true", help="give the functions that REF lacks an empty body"
    )


def run(options: argparse.Namespace) -> Answer:
    """Run the command in the current project."""
    from pytest_codegenie.commands.red import red

    result = red(
        current_project(),
        base=options.base,
        select=options.select or (),
        stub_new=options.stub_new,
        timeout=options.timeout,
        progress=show_progress,
    )
    tests = [asdict(test) for test in result.tests]
    for test in tests:
        # A result that was just made cannot be outdated.
        del test["outdated"]
    data = {
        "base": result.base,
        "tests": tests,
        "reverted": result.reverted,
        "steps": result.steps,
        "stubbed": result.stubbed,
    }
    return Answer(data, partial(_text, result), result.warnings, result.errors)


def _text(result: RedCommandResult, terminal: Terminal) -> list[str]:
    """Return what was reverted, each test's result with its reason, and the total."""
    if not result.tests:
        return []
    lines = terminal.say(f"Reverted to {result.base[:7]}: {terminal.names(result.reverted) or 'nothing'}")
    if result.stubbed:
        lines += terminal.say(f"Given stubs: {terminal.names(result.stubbed)}")
    for test in result.tests:
        heading = terminal.say(f"{test.result} {test.nodeid}")
        painted = terminal.paint(test.result, "green" if test.holds else "red")
        heading[0] = heading[0].replace(test.result, painted, 1)
        lines += ["", *heading, *terminal.say(f"  {test.reason}")]
    held = sum(test.holds for test in result.tests)
    total = f"{held} of {plural(len(result.tests), 'test')} held."
    return [*lines, "", *terminal.say(f"{total} The commands and their output are in {result.file}.")]
