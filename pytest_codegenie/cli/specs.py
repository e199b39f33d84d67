"""The arguments and the text of `codegenie specs`."""

from __future__ import annotations

import argparse
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from pytest_codegenie._util.words import plural
from pytest_codegenie.cli.arguments import Commands, add_command, current_project
from pytest_codegenie.cli.output import Answer
from pytest_codegenie.reports.terminal import Terminal, render_findings
from pytest_codegenie.reports.text_table import table

if TYPE_CHECKING:
    from pytest_codegenie.specs.model import Catalog


def register(commands: Commands) -> None:
    """Declare the command and its arguments."""
    parser = add_command(commands, "specs", "list the requirements, cases and findings of the specs", run)
    parser.add_argument(
        "paths", nargs="*", metavar="PATH", help="file, folder or glob; default: the project's specs"
    )


def run(options: argparse.Namespace) -> Answer:
    """Read the specs, with paths that start at the working folder."""
    from pytest_codegenie.commands.specs import specs

    result = specs(current_project(), paths=options.paths, base=Path.cwd())
    text = partial(_text, result.catalog)
    return Answer(vars(result.catalog), text, warnings=result.warnings, errors=result.errors)


def _text(catalog: Catalog, terminal: Terminal) -> list[str]:
    lines = []
    if catalog.requirements:
        lines += [*_requirements_table(catalog, terminal.width), ""]
    if catalog.cases:
        lines += [*_cases_table(catalog, terminal.width), ""]
    if catalog.findings:
        lines += [*render_findings(catalog.findings, terminal), ""]
    if catalog.specs:
        lines += terminal.say("Read " + terminal.names([spec.path for spec in catalog.specs]))
    if catalog.passed_over:
        lines += terminal.say("Nothing is defined in " + terminal.names(catalog.passed_over), "dim")
    counts = [
        plural(len(catalog.requirements), "requirement"),
        plural(len(catalog.cases), "case"),
        plural(len(catalog.findings), "finding"),
    ]
    return [*lines, ", ".join(counts)]


def _requirements_table(catalog: Catalog, width: int) -> list[str]:
    rows = [[item.key, item.status, item.title, str(item.source)] for item in catalog.requirements]
    return table(["Requirement", "Status", "Title", "Source"], rows, width)


def _cases_table(catalog: Catalog, width: int) -> list[str]:
    covers: dict[str, list[str]] = {case.key: [] for case in catalog.cases}
    for requirement in catalog.requirements:
        for key in requirement.cases:
            covers[key].append(requirement.key)
    rows = [[case.key, ", ".join(covers[case.key]), case.title, str(case.source)] for case in catalog.cases]
    return table(["Case", "Covers", "Title", "Source"], rows, width)
