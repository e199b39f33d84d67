"""`codegenie skills provider list`, `add` and `remove`."""

from __future__ import annotations

import argparse
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pytest_codegenie.cli.arguments import Commands, add_command, add_group
from pytest_codegenie.cli.output import Answer, show_progress
from pytest_codegenie.reports.text_table import table

if TYPE_CHECKING:
    from pytest_codegenie.commands.skills.providers import ProviderSummary
    from pytest_codegenie.reports.terminal import Terminal


def register(commands: Commands) -> None:
    """Declare `provider`, its subcommands and their arguments."""
    group = add_group(commands, "provider", "the places that skills come from")
    add_command(group, "list", "list the providers", run_list)

    add = add_command(group, "add", "add a provider", run_add)
    add.add_argument("name", metavar="NAME")
    add.add_argument("source", metavar="SOURCE", help="github:OWNER/REPO[@REF], or a folder")
    add.add_argument("--api-url", metavar="URL", help="for GitHub Enterprise, such as https://HOST/api/v3")
    add.add_argument("--timeout", type=float, metavar="SECONDS", help="for each wait on GitHub; default: 30")
    add.add_argument(
        "--auto-refresh", action="store_true", default=None, help="refresh a cold cache when needed"
    )

    remove = add_command(group, "remove", "remove a provider", run_remove)
    remove.add_argument("name", metavar="NAME")


def run_list(options: argparse.Namespace) -> Answer:
    """Answer with the providers."""
    from pytest_codegenie.commands.skills.providers import list_providers

    providers = list_providers().providers
    data = {"providers": [_provider_data(provider) for provider in providers]}
    return Answer(data, partial(_providers_text, providers))


def run_add(options: argparse.Namespace) -> Answer:
    """Add a provider, and say what to do next."""
    from pytest_codegenie.commands.skills.providers import add_provider

    added = add_provider(
        Path.cwd(),
        options.name,
        options.source,
        api_url=options.api_url,
        timeout=options.timeout,
        auto_refresh=options.auto_refresh,
        progress=show_progress,
    )
    message = f"Added {added.name}."
    if not added.auto_refresh:
        message += f" Now run `codegenie skills cache refresh --provider {added.name}`."
    return Answer({"provider": _provider_data(added)}, lambda terminal: terminal.say(message))


def run_remove(options: argparse.Namespace) -> Answer:
    """Remove a provider, and say what stays."""
    from pytest_codegenie.commands.skills.providers import remove_provider

    removed = remove_provider(options.name, progress=show_progress)
    message = f"Removed {removed.name} and its cache. Installed skills stay."
    return Answer({"removed": removed.name}, lambda terminal: terminal.say(message))


def _provider_data(provider: ProviderSummary) -> dict[str, Any]:
    """Return a provider as JSON data, without the settings that it does not have."""
    return {key: value for key, value in asdict(provider).items() if value is not None}


def _providers_text(providers: list[ProviderSummary], terminal: Terminal) -> list[str]:
    if not providers:
        return ["No provider yet. Run `codegenie skills provider add NAME SOURCE`."]
    rows = []
    for provider in providers:
        auto_refresh = "on" if provider.auto_refresh else "off"
        rows.append([provider.name, provider.kind, provider.repo, provider.ref or "", auto_refresh])
    return table(["Provider", "Kind", "Repo", "Ref", "Auto-refresh"], rows, terminal.width)
