"""The arguments and the output of `codegenie attest`."""

from __future__ import annotations

import argparse
from datetime import date
from pathlib import Path

from pytest_codegenie._util.words import plural
from pytest_codegenie.cli.arguments import Commands, add_command, add_spec_argument, current_project, words
from pytest_codegenie.cli.output import Answer
from pytest_codegenie.config.value_types import METHODS


def register(commands: Commands) -> None:
    """Declare the command and its arguments."""
    parser = add_command(commands, "attest", "record a verification that is no test", run)
    parser.add_argument("id", type=words, metavar="ID", help="a requirement, or a planned manual case")
    parser.add_argument("--result", required=True, choices=("pass", "fail"))
    parser.add_argument("--by", required=True, type=words, metavar="NAME", help="declared, not authenticated")
    parser.add_argument("--note", required=True, type=words, metavar="TEXT", help="what was done and seen")
    parser.add_argument("--method", type=str.lower, choices=METHODS[1:], help="default: the spec's")
    parser.add_argument("--file", action="append", type=words, metavar="PATH", help="attach it; repeatable")
    parser.add_argument(
        "--watch", action="append", type=words, metavar="GLOB", help="a change here outdates it; repeatable"
    )
    parser.add_argument("--expires", type=_day, metavar="DATE", help="its last day, as YYYY-MM-DD")
    add_spec_argument(parser)


def run(options: argparse.Namespace) -> Answer:
    """Write the record, and say where it is."""
    from pytest_codegenie.commands.attest import attest

    result = attest(
        current_project(),
        options.id,
        result=options.result,
        by=options.by,
        note=options.note,
        method=options.method,
        files=options.file or (),
        watch=options.watch or (),
        expires=options.expires,
        paths=options.spec or (),
        base=Path.cwd(),
    )
    message = f"Recorded a {result.result} of {result.key} by {result.method} in {result.record}."
    if result.supersedes:
        message += f" It takes the place of {plural(len(result.supersedes), 'earlier record')}."
    data = {name: value for name, value in vars(result).items() if name != "warnings"}
    return Answer(data, lambda terminal: terminal.say(f"{message} Commit it."), result.warnings)


def _day(written: str) -> date:
    try:
        return date.fromisoformat(written)
    except ValueError:
        raise argparse.ArgumentTypeError(f"{written!r} is not a date such as 2027-06-30") from None
