"""`codegenie reach`: its arguments, and its result as text and JSON."""

from __future__ import annotations

import argparse
import json
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from pytest_codegenie._util.words import plural
from pytest_codegenie.cli.arguments import Commands, add_command, words
from pytest_codegenie.cli.output import Answer, show_progress
from pytest_codegenie.reports.text_table import table
from pytest_codegenie.reports.wrapping import width_of

if TYPE_CHECKING:
    from pytest_codegenie.commands.reach import ReachResult
    from pytest_codegenie.guidance.measuring import ScenarioResult
    from pytest_codegenie.reports.terminal import Terminal

_COLOURS = {"loaded": "green", "not_loaded": "dim", "error": "red"}
_WIDEST_CLASS = len("read_by_tool")
#: The spaces between two columns, and those that a table adds to a header.
_GAP = 2
_HEADER_PADDING = 2


def register(commands: Commands) -> None:
    """Declare `reach` and its arguments."""
    reach = add_command(commands, "reach", "see which guidance files an agent harness loads", run)
    reach.add_argument("tree", nargs="?", type=Path, metavar="TREE", help="default: this folder")
    reach.add_argument(
        "--harness", required=True, metavar="PROFILE", help="claude-code, codex, or a YAML file"
    )
    reach.add_argument(
        "--scenarios",
        nargs="+",
        action="extend",
        type=words,
        metavar="KIND",
        help="of root, cwd, read and shadow; default: the first three",
    )
    reach.add_argument(
        "--only",
        action="append",
        type=words,
        metavar="NAME",
        help="one scenario, such as read=sub; repeatable",
    )
    reach.add_argument("--work-dir", type=words, metavar="DIR", help="where to make the scratch workspace")
    reach.add_argument("--dry-run", action="store_true", help="make every check, and call no harness")
    reach.add_argument("--format", choices=("text", "receipt"), default="text")


def run(options: argparse.Namespace) -> Answer:
    """Measure, and answer with tables, a receipt, or the plan of a dry run."""
    from pytest_codegenie.commands.reach import reach
    from pytest_codegenie.guidance.profile import find_profile

    tree, kinds = _tree_and_kinds(options)
    work_folder = None
    if options.work_dir:
        work_folder = Path(options.work_dir).absolute()
    result = reach(
        tree.absolute(),
        find_profile(options.harness, Path.cwd()),
        kinds=kinds,
        only=options.only or (),
        work_folder=work_folder,
        dry_run=options.dry_run,
        receipt=options.format == "receipt",
        progress=show_progress,
    )
    answer = Answer(warnings=result.warnings, errors=result.errors)
    if result.receipt:
        answer.data = asdict(result.receipt)
        answer.content = f"{json.dumps(answer.data, indent=2)}\n".encode()
        return answer
    answer.data = {
        "harness": result.harness,
        "files": result.files,
        "scenarios": result.scenarios,
        "dry_run": options.dry_run,
    }
    if options.dry_run:
        answer.text = partial(_dry_run_text, result)
    else:
        answer.text = partial(_result_text, result)
    return answer


def _tree_and_kinds(options: argparse.Namespace) -> tuple[Path, list[str]]:
    """Return the tree and the kinds of scenario. argparse gives --scenarios the TREE that follows it."""
    from pytest_codegenie.guidance.scenarios import KINDS

    tree = options.tree
    written = list(options.scenarios or ())
    if tree is None and len(written) > 1 and written[-1] not in KINDS and Path(written[-1]).is_dir():
        tree = Path(written.pop())
    kinds = []
    for listed in written:
        kinds += [kind.strip() for kind in listed.split(",")]
    return tree or Path(), kinds


def _dry_run_text(result: ReachResult, terminal: Terminal) -> list[str]:
    names = [scenario.name for scenario in result.scenarios]
    return [
        *terminal.say(f"Guidance: {terminal.names(result.files)}"),
        *terminal.say(f"Scenarios: {terminal.names(names)}"),
        f"Every check passed. A real run makes {plural(len(names), 'call')} to the harness.",
    ]


def _result_text(result: ReachResult, terminal: Terminal) -> list[str]:
    """Return a row for each file and a column for each scenario, then the class of each shadow file."""

    def style(column: int, cell: str) -> str:
        if column == 0:
            return cell
        return terminal.paint(cell, _COLOURS.get(cell, "yellow"))

    lines = terminal.say(f"Harness: {result.harness.name} {result.harness.version or ''}".strip())
    for group in _groups_that_fit(result, terminal.width):
        headers = ["File", *(scenario.name for scenario in group)]
        rows = [[path, *(scenario.files.get(path, "error") for scenario in group)] for path in result.files]
        lines += ["", *table(headers, rows, terminal.width, style)]
    shadows = [
        f"{scenario.name}: its own {scenario.shadow['path']} is {scenario.shadow['class']}"
        for scenario in result.scenarios
        if scenario.shadow
    ]
    if shadows:
        lines += ["", *terminal.say("\n".join(shadows))]
    return lines


def _groups_that_fit(result: ReachResult, width: int) -> list[list[ScenarioResult]]:
    """Split the scenarios over as many tables as the width needs."""
    widest_path = max(len("File") + _HEADER_PADDING, *map(width_of, result.files))
    room_for_scenarios = width - min(widest_path, width // 2)
    groups: list[list[ScenarioResult]] = []
    room = 0
    for scenario in result.scenarios:
        column_width = max(width_of(scenario.name) + _HEADER_PADDING, _WIDEST_CLASS) + _GAP
        if column_width > room:
            groups.append([])
            room = room_for_scenarios
        groups[-1].append(scenario)
        room -= column_width
    return groups
