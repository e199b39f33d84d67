"""`codegenie skills`. Each command's code is imported only when it runs."""

from __future__ import annotations

from pytest_codegenie.cli.arguments import Commands, add_group
from pytest_codegenie.cli.skills import cache, fetch, index, providers, search


def register(commands: Commands) -> None:
    """Declare `skills` and its subcommands."""
    group = add_group(commands, "skills", "index skills, and get them from providers")
    for module in (index, search, fetch, providers, cache):
        module.register(group)
