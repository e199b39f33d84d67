"""`codegenie skills fetch`."""

from __future__ import annotations

import argparse
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from pytest_codegenie.cli.arguments import Commands, add_command, words
from pytest_codegenie.cli.output import Answer, show_progress
from pytest_codegenie.reports.text_table import table

if TYPE_CHECKING:
    from pytest_codegenie.commands.skills.fetch import SkillFetchResult
    from pytest_codegenie.reports.terminal import Terminal

# The table is never wrapped, so that a path can be copied.
_UNLIMITED_WIDTH = 10_000


def register(commands: Commands) -> None:
    """Declare `fetch` and its arguments."""
    parser = add_command(commands, "fetch", "download a skill to the cache", run)
    parser.add_argument("ref", metavar="REF", help="PROVIDER:NAME, or a name that only one provider has")
    parser.add_argument(
        "--install",
        type=words,
        metavar="user|repo|org|FOLDER",
        help="also put it into this tier, or into a folder such as .claude/skills",
    )
    parser.add_argument("--force", action="store_true", help="overwrite an edited skill there")


def run(options: argparse.Namespace) -> Answer:
    """Fetch a skill, and answer with where its files are."""
    from pytest_codegenie.commands.skills.fetch import fetch_skill

    result = fetch_skill(
        Path.cwd(), options.ref, install=options.install, force=options.force, progress=show_progress
    )
    data = {
        "provider": result.provider,
        "name": result.name,
        "publisher": result.publisher,
        "version": result.version,
        "commit": result.commit,
        "local_manifest_path": str(result.local_manifest_path),
        "local_entry_path": str(result.local_entry_path),
        "is_cached": result.is_cached,
    }
    if result.installed_path is not None:
        data["installed_path"] = str(result.installed_path)
    return Answer(data, partial(_fetched_text, result), result.warnings)


def _fetched_text(result: SkillFetchResult, terminal: Terminal) -> list[str]:
    rows = [
        ["provider", result.provider],
        ["name", result.name],
        ["publisher", result.publisher],
        ["version", result.version or "none"],
        ["commit", result.commit],
        ["manifest", str(result.local_manifest_path)],
        ["entry", str(result.local_entry_path)],
        ["was cached", "yes" if result.is_cached else "no"],
    ]
    if result.installed_path is not None:
        rows.append(["installed", str(result.installed_path)])
    return table(["Field", "Value"], rows, _UNLIMITED_WIDTH)
