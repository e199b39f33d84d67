"""The arguments and the text of `codegenie init`."""

from __future__ import annotations

import argparse
from functools import partial
from typing import TYPE_CHECKING

from pytest_codegenie._util.words import plural, printable
from pytest_codegenie.cli.arguments import Commands, add_command, current_project
from pytest_codegenie.cli.output import Answer

if TYPE_CHECKING:
    from pytest_codegenie.commands.init import InitResult
    from pytest_codegenie.reports.terminal import Terminal


def register(commands: Commands) -> None:
    """Declare the command and its arguments."""
    summary = "find the markers and specs in use, and propose the configuration"
    parser = add_command(commands, "init", summary, run)
    parser.add_argument(
        "--write", action="store_true", help="add the proposal to pyproject.toml or codegenie.toml"
    )


def run(options: argparse.Namespace) -> Answer:
    """Propose a configuration for the project that holds the working folder."""
    from pytest_codegenie.commands.init import init

    result = init(current_project(), write=options.write)
    return Answer(vars(result), partial(_text, result))


def _text(result: InitResult, terminal: Terminal) -> list[str]:
    markers = [f"{name} ({plural(count, 'ID')})" for name, count in result.markers.items()]
    lines = terminal.say(f"Markers in use: {', '.join(markers) or 'none yet'}")
    lines += terminal.say(f"Specs: {terminal.names(result.spec_files) or 'none found'}")
    if result.left_out:
        left_out = terminal.names(result.left_out)
        lines += terminal.say(f"Left out, but add any that is a spec: {left_out}", "yellow")
    if result.undefined_ids:
        undefined = terminal.names(result.undefined_ids)
        lines += terminal.say(f"Marked, but defined nowhere: {undefined}", "yellow")
    if result.written:
        lines += terminal.say(f"Wrote {result.file}. Now run `pytest --req-matrix`.")
    else:
        lines += terminal.say(f"Put this in {result.file}, or run `codegenie init --write`:")
    return [*lines, "", *printable(result.toml).splitlines()]
