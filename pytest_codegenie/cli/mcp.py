"""The arguments of `codegenie mcp`."""

from __future__ import annotations

import argparse
from importlib.util import find_spec
from pathlib import Path

from pytest_codegenie.cli.arguments import Commands, add_command, seconds
from pytest_codegenie.cli.output import Answer
from pytest_codegenie.errors import CodegenieError


def register(commands: Commands) -> None:
    """Declare the command and its arguments."""
    parser = add_command(commands, "mcp", "serve the requirements to a coding agent, over MCP on stdio", run)
    parser.add_argument(
        "--timeout", type=seconds, default=540, metavar="SECONDS", help="for one call's tests; default: 540"
    )


def run(options: argparse.Namespace) -> Answer:
    """Serve the project that holds the working folder."""
    if find_spec("mcp") is None:
        hint = "Run `pip install 'pytest-codegenie[mcp]'`."
        raise CodegenieError("MCP_MISSING", "`codegenie mcp` needs the MCP SDK.", hint)
    from pytest_codegenie.agents.hooks import project_folder
    from pytest_codegenie.agents.server import serve

    serve(project_folder(Path.cwd()), options.timeout)
    # The SDK has closed standard output, which was the protocol's.
    raise SystemExit(0)
