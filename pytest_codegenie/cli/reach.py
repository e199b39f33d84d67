"""`codegenie reach`."""

from __future__ import annotations

import argparse
import json
import shutil
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any

from pytest_codegenie._util.hashing import content_hash_bytes
from pytest_codegenie._util.words import plural
from pytest_codegenie.cli.arguments import (
    Commands,
    add_command,
    words,
)
from pytest_codegenie.cli.output import Answer, show_progress
from pytest_codegenie.errors import CodegenieError
from pytest_codegenie.guidance.measuring import Measured, Reach, Request, measure
from pytest_codegenie.guidance.profile import read_profile
from pytest_codegenie.guidance.scenarios import KINDS
from pytest_codegenie.reports.terminal import Terminal
from pytest_codegenie.reports.text_table import table, width_of

RECEIPT = "codegenie.reach/1"
_COLOURS = {"loaded": "green", "not_loaded": "dim", "error": "red"}
_WIDEST_CLASS = len("read_by_tool")


def register(commands: Commands) -> None:
    reach = add_command(commands, "reach", "see which guidance files an agent harness loads", run)
    reach.add_argument("tree", nargs="?", type=Path, metavar="TREE", help="default: this folder")
    reach.add_argument("--harness", required=True, type=Path, metavar="PROFILE", help="a YAML file")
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
    written, tree = list(options.scenarios or ()), options.tree
    # argparse gives --scenarios the TREE that follows it.
    if tree is None and written[1:] and written[-1] not in KINDS and Path(written[-1]).is_dir():
        tree = Path(written.pop())
    kinds = [kind.strip() for listed in written for kind in listed.split(",")]
    is_receipt, profile = options.format == "receipt", read_profile(options.harness)
    work_folder = Path(options.work_dir) if options.work_dir else None
    request = Request(kinds, options.only or (), work_folder, not is_receipt, options.dry_run)
    reach = measure(tree or Path(), profile, request, progress=show_progress)
    harness = {"name": profile.name, "version": reach.version}
    data = {
        "harness": harness,
        "files": [file.path for file in reach.tree.files],
        "scenarios": reach.scenarios,
    }
    answer = Answer(data | {"dry_run": options.dry_run}, partial(_text, reach, profile.name), reach.notes)
    if options.dry_run:
        answer.text = partial(_plan_text, reach)
        if not shutil.which(profile.command[0]):
            answer.warnings.append(f"{profile.command[0]} is not installed, so every scenario would fail.")
    elif is_receipt:
        answer.data = _receipt(reach, harness)
        answer.content = f"{json.dumps(answer.data, indent=2)}\n".encode()
    answer.errors += [
        CodegenieError("HARNESS_FAILED", f"The harness failed in {s.name}: {s.error}.")
        for s in reach.scenarios
        if s.error
    ]
    return answer


def _receipt(reach: Reach, harness: dict[str, Any]) -> dict[str, Any]:
    """For sharing, so it has no text of a file or of the harness, and no path of the machine."""
    return {
        "schema": RECEIPT,
        "measured_at": datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ"),
        "harness": harness,
        "files": [
            {"path": f.path, "bytes": len(f.content), "fingerprint": content_hash_bytes(f.content)}
            for f in reach.tree.files
        ],
        "scenarios": [{"name": s.name, "files": s.files, "failed": bool(s.error)} for s in reach.scenarios],
    }


def _plan_text(reach: Reach, terminal: Terminal) -> list[str]:
    return [
        *terminal.say(f"Guidance: {terminal.names([file.path for file in reach.tree.files])}"),
        *terminal.say(f"Scenarios: {terminal.names([scenario.name for scenario in reach.scenarios])}"),
        f"Every check passed. A real run makes {plural(len(reach.scenarios), 'call')} to the harness.",
    ]


def _text(reach: Reach, name: str, terminal: Terminal) -> list[str]:
    paths = [file.path for file in reach.tree.files]
    lines = terminal.say(f"Harness: {name} {reach.version or ''}".strip())
    # As many tables as the width needs.
    groups: list[list[Measured]] = []
    room = 0
    for scenario in reach.scenarios:
        width = max(width_of(scenario.name) + 2, _WIDEST_CLASS) + 2
        if width > room:
            groups.append([])
            room = terminal.width - min(max(6, *map(width_of, paths)), terminal.width // 2)
        groups[-1].append(scenario)
        room -= width

    def style(column: int, line: str) -> str:
        return terminal.paint(line, _COLOURS.get(line, "yellow")) if column else line

    for group in groups:
        rows = [[path, *(scenario.files.get(path, "error") for scenario in group)] for path in paths]
        lines += ["", *table(["File", *(scenario.name for scenario in group)], rows, terminal.width, style)]
    shadows = [
        f"{s.name}: its own {s.shadow['path']} is {s.shadow['class']}" for s in reach.scenarios if s.shadow
    ]
    return lines + (["", *terminal.say("\n".join(shadows))] if shadows else [])
