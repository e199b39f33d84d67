"""What the arguments of every command have in common."""

from __future__ import annotations

import argparse
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeAlias

from pytest_codegenie.cli.output import Answer
from pytest_codegenie.config import Project, project_at

Commands: TypeAlias = "argparse._SubParsersAction[Any]"


def add_command(
    commands: Commands, name: str, summary: str, run: Callable[[argparse.Namespace], Answer]
) -> argparse.ArgumentParser:
    """Add a command that `run` carries out, with the options that all commands have."""
    parser: argparse.ArgumentParser = commands.add_parser(
        name, help=summary, description=summary, allow_abbrev=False
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    parser.add_argument("-v", "--verbose", action="store_true", help="leave nothing out of long lists")
    parser.set_defaults(run=run)
    return parser


def add_group(commands: Commands, name: str, summary: str) -> Commands:
    """Add a command that has commands of its own."""
    parser: argparse.ArgumentParser = commands.add_parser(
        name, help=summary, description=summary, allow_abbrev=False
    )
    return parser.add_subparsers(title="commands", metavar="COMMAND", required=True)


def current_project() -> Project:
    """Return the project that the working folder is in."""
    return project_at(Path.cwd())


def words(written: str) -> str:
    """Accept text that is not empty. An unset shell variable must not read as an option that was left out."""
    if not written.strip():
        raise argparse.ArgumentTypeError("it is empty")
    return written


def seconds(written: str) -> float:
    """Accept a time limit."""
    with suppress(ValueError):
        if 0 < float(written) < 10**7:
            return float(written)
    raise argparse.ArgumentTypeError(f"{written!r} is not a number of seconds above 0 and below 10,000,000")


def positive(written: str) -> int:
    """Accept a whole number above 0."""
    if written.isdecimal() and int(written):
        return int(written)
    raise argparse.ArgumentTypeError(f"{written!r} is not a whole number above 0")


def add_spec_argument(parser: argparse.ArgumentParser) -> None:
    """Add the option that names specs in place of the project's."""
    parser.add_argument(
        "--spec",
        action="append",
        type=words,
        metavar="PATH",
        help="file, folder or glob of specs; repeatable",
    )


def add_select_and_timeout(parser: argparse.ArgumentParser) -> None:
    """Add the options of the commands that run each requirement's tests."""
    parser.add_argument(
        "--select", action="append", type=words, metavar="GLOB", help="only these requirements; repeatable"
    )
    parser.add_argument(
        "--timeout", type=seconds, default=300, metavar="SECONDS", help="for one test; default: 300"
    )
