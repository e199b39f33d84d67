"""The arguments of the commands that work on stored traces and the lock file."""

from __future__ import annotations

import argparse
from pathlib import Path

from pytest_codegenie.cli.commands import Commands, add_command, on_first_use


def register(commands: Commands) -> None:
    report = add_command(commands, "report", "render a stored trace", on_first_use("traces.report"))
    report.add_argument("trace", type=Path, metavar="TRACE")
    kinds = "text (default), html, md, csv, junit, sarif, needs, github or json"
    report.add_argument("--format", default="text", metavar="KIND", help=kinds)
    report.add_argument("--output", metavar="PATH", help="default: standard output")
    _add_gates(report)

    merge = add_command(
        commands, "merge", "join the traces of shards, and judge again", on_first_use("traces.merge")
    )
    merge.add_argument("traces", type=Path, nargs="+", metavar="TRACE")
    merge.add_argument("--output", required=True, metavar="PATH")
    merge.add_argument(
        "--expect", action="append", metavar="NAME,...", help="fail unless these labels are there"
    )
    _add_gates(merge)

    diff = add_command(commands, "diff", "show what changed between two traces", on_first_use("traces.diff"))
    diff.add_argument("old", type=Path, metavar="OLD")
    diff.add_argument("new", type=Path, metavar="NEW")
    diff.add_argument("--format", choices=("text", "md", "json"), default="text", type=_format_name)

    lock = add_command(
        commands, "lock", "record the requirements and tests as reviewed", on_first_use("traces.lock")
    )
    lock.add_argument("ids", nargs="*", metavar="ID", help="IDs or globs; default: all")
    lock.add_argument("--check", action="store_true", help="write nothing, and exit 1 if a review is needed")


def _format_name(written: str) -> str:
    return "md" if written == "markdown" else written


def _add_gates(parser: argparse.ArgumentParser) -> None:
    gates = parser.add_argument_group("gates")
    gates.add_argument("--strict", "--req-strict", action="store_true", help="fail on an error or any gap")
    gates.add_argument("--fail-under", "--req-fail-under", metavar="N", help="fail below N percent verified")
    gates.add_argument(
        "--baseline", "--req-baseline", metavar="TRACE", help="fail on a regression or a new gap"
    )
    gates.add_argument("--no-gate", "--req-no-gate", action="store_true", help="switch configured gates off")
