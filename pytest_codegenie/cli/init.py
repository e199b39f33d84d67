"""`codegenie init`: propose a configuration from what the project already has."""

from __future__ import annotations

import argparse
from functools import partial

from pytest_codegenie import extensions
from pytest_codegenie._util.words import plural, printable
from pytest_codegenie.cli.arguments import Commands, add_command, current_project
from pytest_codegenie.cli.output import Answer
from pytest_codegenie.commands.init.survey import Proposal, propose, write_proposal
from pytest_codegenie.reports.terminal import Terminal


def register(commands: Commands) -> None:
    parser = add_command(
        commands, "init", "find the markers and specs in use, and propose the configuration", _run
    )
    parser.add_argument(
        "--write", action="store_true", help="add the proposal to pyproject.toml or codegenie.toml"
    )


def _run(options: argparse.Namespace) -> Answer:
    project = current_project()
    proposal = propose(project, extensions.spec_readers())
    if options.write:
        write_proposal(project, proposal)
    return Answer({**vars(proposal), "written": options.write}, partial(_text, proposal, options.write))


def _text(proposal: Proposal, written: bool, terminal: Terminal) -> list[str]:
    markers = [f"{name} ({plural(count, 'ID')})" for name, count in proposal.markers.items()]
    lines = terminal.say(f"Markers in use: {', '.join(markers) or 'none yet'}")
    lines += terminal.say(f"Specs: {terminal.names(proposal.spec_files) or 'none found'}")
    if proposal.left_out:
        lines += terminal.say(
            f"Left out, but add any that is a spec: {terminal.names(proposal.left_out)}", "yellow"
        )
    if proposal.undefined_ids:
        lines += terminal.say(
            f"Marked, but defined nowhere: {terminal.names(proposal.undefined_ids)}", "yellow"
        )
    if written:
        lines += terminal.say(f"Wrote {proposal.file}. Now run `pytest --req-matrix`.")
    else:
        lines += terminal.say(f"Put this in {proposal.file}, or run `codegenie init --write`:")
    return [*lines, "", *printable(proposal.toml).splitlines()]
