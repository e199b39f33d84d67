"""The MCP server: a few tools over `commands/`. None can attest, lock, waive or edit."""

from __future__ import annotations

import inspect
import json
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

from pytest_codegenie import __version__
from pytest_codegenie.commands.change import check_change
from pytest_codegenie.commands.gaps import GapsResult, gaps, run_tests
from pytest_codegenie.commands.hook import usual_base
from pytest_codegenie.commands.impact import impact
from pytest_codegenie.commands.link import link
from pytest_codegenie.commands.show import show
from pytest_codegenie.config import Project, project_at
from pytest_codegenie.errors import CodegenieError, UsageError
from pytest_codegenie.storage.trace_file import as_data

_INSTRUCTIONS = (
    "This project traces its requirements to pytest tests. Read a requirement with `show` before you work on "
    "it, mark its tests with @pytest.mark.req(ID), and call `check_change` before you say that you are done."
)
# A model reads every entry, so long lists are cut, and say so.
_USUAL_LIMIT = 50


class Tools:
    """The tools for the project in one folder. The model reads their docstrings."""

    def __init__(self, folder: Path, timeout: float) -> None:
        self._folder = folder
        self._timeout = timeout

    @property
    def _project(self) -> Project:
        # Read for each call, since the settings may change while the server runs.
        return project_at(self._folder)

    def gaps(self, limit: int = _USUAL_LIMIT) -> dict[str, Any]:
        """List the requirements that are not known to be verified and checked, with the reasons.

        It runs no test. The state `unknown` means that no result is current: call `run`.
        """
        return _first_gaps(gaps(self._project, self._timeout), limit)

    def show(self, id: str) -> dict[str, Any]:
        """Give one requirement: its text, attributes, relatives, tests, last result and code."""
        return vars(show(self._project, id))

    def impact(self, base: str | None = None, limit: int = _USUAL_LIMIT) -> dict[str, Any]:
        """List the requirements that the change since a git ref can affect, and why. It runs no test.

        `base` is by default the merge base with the default branch.
        """
        project = self._project
        result = impact(project, base or usual_base(project.root).commit, self._timeout)
        return vars(result) | _cut("requirements", result.requirements, limit)

    def suggest(
        self, tests: list[str] | None = None, id: str | None = None, limit: int = _USUAL_LIMIT
    ) -> dict[str, Any]:
        """Suggest requirements for the tests that link none, or with `id` the likeliest tests for one.

        `tests` are folders, files or node IDs. A suggestion is a guess: read both before you add a marker.
        """
        result = link(self._project, tests or (), requirement=id)
        answer = _cut("tests", result.tests, limit)
        keys = {each.key for test in answer["tests"] for each in test.suggested}
        titles = {key: title for key, title in result.titles.items() if key in keys}
        return answer | {"titles": titles, "warnings": result.warnings}

    def run(self, ids: list[str] | None = None, limit: int = _USUAL_LIMIT) -> dict[str, Any]:
        """Run the tests of these requirement IDs or globs, or the whole suite, and list their gaps."""
        return _first_gaps(run_tests(self._project, ids or (), self._timeout), limit)

    def check_change(self, base: str | None = None) -> dict[str, Any]:
        """Run what the change since a git ref affects, and say whether it is done.

        Mend the `problems`. The `concessions` are for the user to decide. `base` is as for `impact`.
        """
        project = self._project
        chosen = usual_base(project.root, base)
        result = check_change(project, chosen.commit, self._timeout)
        if chosen.doubt:
            result.notes.append(chosen.doubt)
        return {"done": not (result.problems or result.concessions), **vars(result)}


def serve(folder: Path, timeout: float) -> None:
    """Answer on standard input and output until the client closes them."""
    server = MCPServer("codegenie", instructions=_INSTRUCTIONS, version=__version__, log_level="WARNING")
    tools = Tools(folder, timeout)
    reading: list[Callable[..., dict[str, Any]]] = [tools.gaps, tools.show, tools.impact, tools.suggest]
    running: list[Callable[..., dict[str, Any]]] = [tools.run, tools.check_change]
    for tool in [*reading, *running]:
        annotations = ToolAnnotations(read_only_hint=tool in reading)
        server.add_tool(_as_json(tool), description=inspect.getdoc(tool), annotations=annotations)
    server.run("stdio")


def _as_json(tool: Callable[..., dict[str, Any]]) -> Callable[..., dict[str, Any]]:
    """Return the tool with its result in the form of `--json`, and with errors that the model can read."""

    @wraps(tool)
    def call(**arguments: Any) -> dict[str, Any]:
        try:
            data: dict[str, Any] = json.loads(json.dumps(tool(**arguments), default=as_data))
        except CodegenieError as error:
            raise ToolError(str(error)) from error
        return data

    return call


def _first_gaps(result: GapsResult, limit: int) -> dict[str, Any]:
    return vars(result) | _cut("gaps", result.gaps, limit) | _cut("errors", result.errors, limit)


def _cut(name: str, entries: list[Any], limit: int) -> dict[str, Any]:
    """Return the first entries under a name, and how many more there are."""
    if limit < 0:
        raise UsageError(f"`limit` is {limit}.", "Give how many entries to show: 0 or more.")
    shown = entries[:limit]
    return {name: shown, f"more_{name}": len(entries) - len(shown)}
