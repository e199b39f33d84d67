"""The arguments of the commands that gather evidence by running tests."""

from __future__ import annotations

import argparse

from pytest_codegenie.cli.commands import Commands, add_command, on_first_use, positive, seconds, words
from pytest_codegenie.probe_terms import FLOORS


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

    probes = add_command(
        commands, "probes", "run the probes, and show what nobody has probed", on_first_use("probes.run")
    )
    probes.add_argument("--timeout", type=seconds, metavar="SECONDS", help="for one probe")
    probes.add_argument("--budget", type=seconds, metavar="SECONDS", help="for all probes and replays")
    probes.add_argument(
        "--floor",
        choices=tuple(FLOORS),
        metavar="CONSEQUENCE",
        help="the least worth promoting: user-visible (default), data or sensitive",
    )
    probes.add_argument(
        "--select", action="append", type=words, metavar="GLOB", help="only these entry points; repeatable"
    )
    probes.add_argument("--plan", action="store_true", help="run nothing, and list every probe as not run")
    probes.add_argument(
        "--output", type=words, metavar="PATH", help="write findings.tsv in this folder, or as this .tsv file"
    )


def _add_shared(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--select", action="append", type=words, metavar="GLOB", help="only these requirements; repeatable"
    )
    parser.add_argument(
        "--timeout", type=seconds, default=300, metavar="SECONDS", help="for one test; default: 300"
    )
