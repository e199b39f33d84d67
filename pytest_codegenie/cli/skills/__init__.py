"""The arguments of `codegenie skills`. Each command's code is imported only when it runs."""

from __future__ import annotations

from pytest_codegenie.cli.arguments import Commands, add_command, add_group
from pytest_codegenie.cli.skills import index as index_commands
from pytest_codegenie.cli.skills import providers

_PATHS_HELP = "folders in order of precedence; default: the user, repo and org tiers"
_PROVIDER_HELP = "only this provider"


def register(commands: Commands) -> None:
    group = add_group(commands, "skills", "index skills, and get them from providers")
    _register_index(group)
    _register_lookups(group)
    _register_providers(add_group(group, "provider", "the places that skills come from"))
    _register_cache(add_group(group, "cache", "the providers' catalogs on this machine"))


def _register_index(group: Commands) -> None:
    index = add_command(group, "index", "list the skills, without their bodies", index_commands.index)
    index.add_argument("paths", nargs="*", metavar="PATH", help=_PATHS_HELP)
    index.add_argument("--task", metavar="T", help="only skills that apply to this task")
    index.add_argument("--language", metavar="L", action="append", help="only skills for it; repeatable")
    show = add_command(group, "show", "print a skill's body", index_commands.show)
    show.add_argument("id", metavar="ID")
    show.add_argument("paths", nargs="*", metavar="PATH", help=_PATHS_HELP)


def _register_lookups(group: Commands) -> None:
    search = add_command(group, "search", "search the providers' skills", providers.search)
    search.add_argument("query", nargs="+", metavar="QUERY", help='words that must all match; "" lists all')
    search.add_argument("--provider", metavar="NAME", help=_PROVIDER_HELP)
    search.add_argument("--limit", type=int, default=20, metavar="N", help="most results; default: 20")
    fetch = add_command(group, "fetch", "download a skill to the cache", providers.fetch)
    fetch.add_argument("ref", metavar="REF", help="PROVIDER:NAME, or a name that only one provider has")
    fetch.add_argument("--install", choices=("user", "repo", "org"), help="also put it into this tier")
    fetch.add_argument("--force", action="store_true", help="overwrite an edited skill in that tier")


def _register_providers(group: Commands) -> None:
    add_command(group, "list", "list the providers", providers.provider_list)
    add = add_command(group, "add", "add a provider", providers.provider_add)
    add.add_argument("name", metavar="NAME")
    add.add_argument("source", metavar="SOURCE", help="github:OWNER/REPO[@REF], or a folder")
    add.add_argument("--api-url", metavar="URL", help="for GitHub Enterprise, such as https://HOST/api/v3")
    add.add_argument("--timeout", type=float, metavar="SECONDS", help="for each wait on GitHub; default: 30")
    add.add_argument(
        "--auto-refresh", action="store_true", default=None, help="refresh a cold cache when needed"
    )
    remove = add_command(group, "remove", "remove a provider", providers.provider_remove)
    remove.add_argument("name", metavar="NAME")


def _register_cache(group: Commands) -> None:
    listing = add_command(group, "list", "list the catalogs", providers.cache_list)
    refresh = add_command(group, "refresh", "rebuild the catalogs", providers.cache_refresh)
    for parser in (listing, refresh):
        parser.add_argument("--provider", metavar="NAME", help=_PROVIDER_HELP)
    refresh.add_argument(
        "--skip-invalid", action="store_true", help="leave out invalid manifests, with a warning"
    )
