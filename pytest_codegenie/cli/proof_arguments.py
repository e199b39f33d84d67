"""The arguments of the commands that gather evidence by running tests."""

from __future__ import annotations

import argparse

from pytest_codegenie.cli.commands import Commands, add_command, on_first_use, positive, seconds, words


def register(commands: Commands) -> None:
    mutate = add_command(
        commands,
        "mutate",
        "see whether each requirement's tests notice broken code",
        on_first_use("mutate.run"),
    )
    _add_shared(mutate)
    mutate.add_argument(
        "--changed",
        type=words,
        metavar="REF",
        help="only requirements whose text, tests or code differ from REF",
    )
    mutate.add_argument(
        "--source", action="append", type=words, metavar="PATH", help="mutate only this; repeatable"
    )
    mutate.add_argument("--force", action="store_true", help="redo results that are up to date too")
    mutate.add_argument("--jobs", type=positive, metavar="N", help="mutants at a time; default: one per core")

    red = add_command(
        commands, "red", "see whether new tests fail without the change", on_first_use("red.run")
    )
    red.add_argument("--base", required=True, type=words, metavar="REF", help="the commit before the change")
    _add_shared(red)


def _add_shared(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--select", action="append", type=words, metavar="GLOB", help="only these requirements; repeatable"
    )
    parser.add_argument(
        "--timeout", type=seconds, default=300, metavar="SECONDS", help="for one test; default: 300"
    )
