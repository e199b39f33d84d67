"""`codegenie init --agent`: the skill, the hooks and the server entry, in the files that each agent reads."""

from __future__ import annotations

import re
import shlex
import shutil
import sys
from dataclasses import dataclass, field
from importlib.resources import files
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Literal

from pytest_codegenie._util import git
from pytest_codegenie._util.files import absolute, why_unwritable, write_file
from pytest_codegenie.agents.settings_files import SettingsFile, refusal
from pytest_codegenie.config import Project

Agent = Literal["claude", "codex"]

# Longer than our own limit. A hook that the agent's program ends is not heard.
_SECONDS = 600


@dataclass
class Addition:
    """What one file needs."""

    file: str
    what: str
    #: The text to add. It is empty if the file has its entry already.
    text: str
    #: The whole new file.
    content: bytes


@dataclass
class SetupResult:
    """The additions for one agent."""

    additions: list[Addition]
    warnings: list[str] = field(default_factory=list)


def set_up(project: Project, agent: Agent, *, write: bool) -> SetupResult:
    """Return what the agent's files lack, and add it if asked. If one cannot take it, none changes."""
    root = project.root
    inside = _program_inside(root)
    program = inside or "codegenie"
    hook_program = "codegenie"
    result = SetupResult([])
    if agent == "claude":
        if inside:
            hook_program = f'"$CLAUDE_PROJECT_DIR"/{shlex.quote(inside)}'
            program = f"${{CLAUDE_PROJECT_DIR:-.}}/{inside}"
        server = {"command": program, "args": ["mcp"]}
        _add_skill(root, ".claude/skills", result)
        result.additions.append(_hooks(SettingsFile(root, ".claude/settings.json"), hook_program))
        result.additions.append(_server(SettingsFile(root, ".mcp.json"), "mcpServers", server))
    else:
        if inside:
            from_top = shlex.quote(git.folder_in_repository(root) + inside)
            hook_program = f'"$(git rev-parse --show-toplevel)"/{from_top}'
        patient = {"command": program, "args": ["mcp"], "tool_timeout_sec": _SECONDS}
        _add_skill(root, ".agents/skills", result)
        result.additions.append(_hooks(SettingsFile(root, ".codex/hooks.json"), hook_program))
        result.additions.append(_server(SettingsFile(root, ".codex/config.toml"), "mcp_servers", patient))

    if not inside and shutil.which("codegenie") is None:
        result.warnings.append(
            "`codegenie` is not on the PATH. Start the agent with this environment active."
        )
    if find_spec("mcp") is None:
        result.warnings.append("The server needs the MCP SDK. Run `pip install 'pytest-codegenie[mcp]'`.")
    if not git.head(root):
        result.warnings.append("The hook compares with a commit, and this project has none yet.")
    if write:
        _write(root, [addition for addition in result.additions if addition.text])
    return result


def _program_inside(root: Path) -> str:
    """Return the path to `codegenie` if its environment is inside the project, and else nothing."""
    program = shutil.which("codegenie", path=str(Path(sys.executable).parent))
    if program is None or not absolute(Path(program)).is_relative_to(root):
        return ""
    return absolute(Path(program)).relative_to(root).as_posix()


def _add_skill(root: Path, folder: str, result: SetupResult) -> None:
    name = f"{folder}/codegenie/SKILL.md"
    shipped = files("pytest_codegenie.agents").joinpath("skill/codegenie/SKILL.md").read_text("utf-8")
    present = SettingsFile(root, name).text
    if present and present.split() != shipped.split():
        result.warnings.append(
            f"{name} differs from this version's, and is kept. Delete it to get the new one."
        )
    result.additions.append(Addition(name, "the skill", "" if present else shipped, shipped.encode()))


def _hooks(file: SettingsFile, program: str) -> Addition:
    lacking = {}
    for event, command in {"SessionStart": "start", "Stop": "stop"}.items():
        # The user may have given ours other options, or another way to start it.
        ours = re.compile(rf"codegenie(?:\.exe)?\W* hook {command}\b")
        if not ours.search(str(file.value_at("hooks", event))):
            handler: dict[str, Any] = {"type": "command", "command": f"{program} hook {command}"}
            if event == "Stop":
                handler["timeout"] = _SECONDS
            lacking[event] = [{"hooks": [handler]}]
    return _addition(file, "the hooks", "hooks", lacking)


def _server(file: SettingsFile, table: str, entry: dict[str, Any]) -> Addition:
    lacking = {}
    if file.value_at(table, "codegenie") is None:
        lacking["codegenie"] = entry
    return _addition(file, "the MCP server", table, lacking)


def _addition(file: SettingsFile, what: str, table: str, entries: dict[str, Any]) -> Addition:
    if not entries:
        return Addition(file.name, what, "", b"")
    return Addition(file.name, what, file.render({table: entries}), file.with_entries(table, entries))


def _write(root: Path, additions: list[Addition]) -> None:
    for addition in additions:
        problem = why_unwritable(root / addition.file)
        if problem:
            raise refusal(addition.file, problem)
    for addition in additions:
        write_file(root / addition.file, addition.content)
