"""`codegenie skills cache list` and `refresh`."""

from __future__ import annotations

import argparse
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from pytest_codegenie.cli.arguments import Commands, add_command, add_group
from pytest_codegenie.cli.output import Answer, show_progress
from pytest_codegenie.reports.text_table import table

if TYPE_CHECKING:
    from pytest_codegenie.commands.skills.cache import CatalogsResult
    from pytest_codegenie.reports.terminal import Terminal


def register(commands: Commands) -> None:
    """Declare `cache`, its subcommands and their arguments."""
    group = add_group(commands, "cache", "the providers' catalogs on this machine")
    listing = add_command(group, "list", "list the catalogs", run_list)
    refresh = add_command(group, "refresh", "rebuild the catalogs", run_refresh)
    for parser in (listing, refresh):
        parser.add_argument("--provider", metavar="NAME", help="only this provider")
    refresh.add_argument(
        "--skip-invalid", action="store_true", help="leave out invalid manifests, with a warning"
    )


def run_list(options: argparse.Namespace) -> Answer:
    """Answer with the stored catalogs."""
    from pytest_codegenie.commands.skills.cache import list_catalogs

    result = list_catalogs(provider=options.provider)
    return Answer(
        {"entries": _catalogs_data(result)},
        lambda terminal: _catalogs_table(result, terminal) or ["Nothing is cached."],
        result.warnings,
    )


def run_refresh(options: argparse.Namespace) -> Answer:
    """Rebuild the catalogs, and answer with those that were rebuilt."""
    from pytest_codegenie.commands.skills.cache import refresh_catalogs

    result = refresh_catalogs(
        provider=options.provider, skip_invalid=options.skip_invalid, progress=show_progress
    )
    return Answer(
        {"entries": _catalogs_data(result), "skill_count": result.skill_count},
        lambda terminal: _catalogs_table(result, terminal),
        result.warnings,
        result.errors,
    )


def _catalogs_data(result: CatalogsResult) -> list[dict[str, Any]]:
    return [asdict(catalog) | {"cache_dir": str(catalog.cache_dir)} for catalog in result.catalogs]


def _catalogs_table(result: CatalogsResult, terminal: Terminal) -> list[str]:
    """Return the lines of a table of the catalogs. Without a catalog there are none."""
    if not result.catalogs:
        return []
    rows = [
        [catalog.provider, catalog.repo, catalog.commit[:7], catalog.generated_at, str(catalog.skill_count)]
        for catalog in result.catalogs
    ]
    return table(["Provider", "Repo", "Commit", "Refreshed", "Skills"], rows, terminal.width)
