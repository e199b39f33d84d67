"""`codegenie lock`."""

from __future__ import annotations

import argparse
from functools import partial
from typing import TYPE_CHECKING

from pytest_codegenie._util.words import plural
from pytest_codegenie.cli.arguments import Commands, add_command, current_project, words
from pytest_codegenie.cli.output import Answer, show_progress
from pytest_codegenie.reports.terminal import Terminal, render_findings

if TYPE_CHECKING:
    from pytest_codegenie.evidence.lock.review import LockChanges


def register(commands: Commands) -> None:
    """Declare the command and its arguments."""
    parser = add_command(commands, "lock", "record the requirements and tests as reviewed", run)
    parser.add_argument("ids", nargs="*", metavar="ID", help="IDs or globs; default: all")
    either = parser.add_mutually_exclusive_group()
    either.add_argument(
        "--check", action="store_true", help="write nothing, and exit 1 if a review is needed"
    )
    either.add_argument("--by", type=words, metavar="NAME", help="record who reviewed them, and when")


def run(options: argparse.Namespace) -> Answer:
    """Show what differed from the lock file."""
    from pytest_codegenie.commands.lock import lock

    result = lock(
        current_project(), options.ids, check=options.check, by=options.by or "", progress=show_progress
    )
    text = partial(_text, result.changes, options.check)
    return Answer(vars(result.changes), text, result.warnings, result.errors)


def _text(changes: LockChanges, only_checked: bool, terminal: Terminal) -> list[str]:
    lines = []
    for key, change in changes.changed.items():
        lines += terminal.say(f"Reworded {key}: {change}")
    for key, phrases in changes.altered.items():
        lines += terminal.say(f"Changed {key}: {'; '.join(phrases)}")
    groups = {"New": changes.added, "Removed": changes.removed, "Moved, or other tests": changes.updated}
    for label, keys in groups.items():
        if keys:
            lines += terminal.say(f"{label}: {terminal.names(keys)}")
    lines += render_findings(changes.weakened, terminal)
    verb = "Checked" if only_checked else "Locked"
    return [*lines, f"{verb} {plural(changes.total, 'requirement')}."]
