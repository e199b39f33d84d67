"""The arguments and the output of `codegenie code`."""

from __future__ import annotations

import argparse
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from pytest_codegenie._util.files import absolute, relative
from pytest_codegenie._util.words import plural
from pytest_codegenie.cli.arguments import Commands, add_command, current_project, words
from pytest_codegenie.cli.output import Answer
from pytest_codegenie.reports.terminal import Terminal
from pytest_codegenie.reports.text_table import table

if TYPE_CHECKING:
    from pytest_codegenie.commands.code import MappedFunction


def register(commands: Commands) -> None:
    """Declare the command and its arguments."""
    parser = add_command(commands, "code", "list functions with the requirements whose tests run them", run)
    parser.add_argument("path", nargs="?", type=words, metavar="PATH", help="only this file or folder")
    parser.add_argument("--untraced", action="store_true", help="only those that no requirement's tests run")


def run(options: argparse.Namespace) -> Answer:
    """Run the command in the current project."""
    from pytest_codegenie.commands.code import code

    project = current_project()
    path = None
    if options.path is not None:
        path = relative(absolute(Path(options.path)), project.root)
    result = code(project, path, untraced=options.untraced)
    return Answer(
        {"functions": result.functions}, partial(_text, result.functions, options.untraced), result.warnings
    )


def _text(functions: list[MappedFunction], untraced: bool, terminal: Terminal) -> list[str]:
    count = plural(len(functions), "function")
    if untraced:
        lines = []
        for each in functions:
            lines += terminal.say(f"{each.path}:{each.line} {each.function}")
        return lines + terminal.say(f"{count} that no requirement's tests run.")
    rows = []
    for each in functions:
        keys = terminal.names(each.requirements)
        if each.outdated:
            keys += " (out of date)"
        rows.append([f"{each.path}:{each.line}", each.function, keys])
    lines = []
    if rows:
        lines = [*table(["Place", "Function", "Run by the tests of"], rows, terminal.width), ""]
    traced = sum(bool(each.requirements) for each in functions)
    return lines + terminal.say(f"A requirement's tests run {traced} of {count}.")
