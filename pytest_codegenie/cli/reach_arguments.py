"""The arguments of `codegenie reach`."""

from __future__ import annotations

from pathlib import Path

from pytest_codegenie.cli.commands import Commands, add_command, on_first_use, words


def register(commands: Commands) -> None:
    reach = add_command(
        commands, "reach", "see which guidance files an agent harness loads", on_first_use("reach.run")
    )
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
