"""The skill, and `codegenie init --agent`."""

import json
import os
import re
import sys
import tomllib
from importlib.resources import files

import pytest

from pytest_codegenie.cli.main import build_parser

from agent_projects import append

SKILLS = files("pytest_codegenie.agents") / "skill"
HOOK_FILES = {"claude": ".claude/settings.json", "codex": ".codex/hooks.json"}


def read_json(project, name):
    return json.loads((project.root / name).read_bytes())


@pytest.mark.req("REQ-AGENT-11")
def test_our_indexer_loads_the_skill(project):
    run = project.codegenie("skills", "index", str(SKILLS), "--json")
    assert (run.status, run.envelope["warnings"]) == (0, [])
    assert [skill["id"] for skill in run.envelope["data"]["skills"]] == ["codegenie"]


@pytest.mark.req("REQ-AGENT-11")
def test_the_commands_of_the_skill_exist():
    commands = re.findall(r"`codegenie ([^`<]+)", (SKILLS / "codegenie/SKILL.md").read_text())
    assert len(commands) >= 5
    for command in commands:
        # The skill names `attest` only to forbid it, and gives no arguments.
        if command != "attest":
            assert build_parser().parse_args(command.split()).run


@pytest.mark.req("REQ-AGENT-12")
@pytest.mark.parametrize("name", HOOK_FILES)
def test_it_shows_and_then_writes_hooks_that_work(project, name):
    before = project.snapshot()
    shown = project.codegenie("init", "--agent", name)
    assert (shown.status, "codegenie hook stop" in shown.stdout, project.snapshot()) == (0, True, before)

    # An environment inside the project is found without the PATH.
    (project.root / ".venv").symlink_to(sys.prefix)
    append(project, ".gitignore", ".venv\n")
    init = [project.root / ".venv/bin/python", "-m", "pytest_codegenie", "init", "--agent", name, "--write"]
    assert project.run(*init).status == 0
    assert len([file for file in project.files() if file.endswith("skills/codegenie/SKILL.md")]) == 1
    hooks = read_json(project, HOOK_FILES[name])["hooks"]
    start, stop = (hooks[event][0]["hooks"][0]["command"] for event in ("SessionStart", "Stop"))
    project.git("add", ".")
    project.git("commit", "-m", "Add the agent")
    env = {"PATH": os.defpath, "cwd": "tests"}
    if name == "claude":
        env["CLAUDE_PROJECT_DIR"] = str(project.root)
    assert project.run("sh", "-c", f"echo {{}} | {start}", **env).status == 0
    run = project.run("sh", "-c", f"echo {{}} | {stop}", **env)
    assert (run.status, run.stdout, "0 requirements judged" in run.stderr) == (0, "", True)


@pytest.mark.req("REQ-AGENT-12")
def test_other_settings_are_kept(project):
    theirs = {"hooks": [{"type": "command", "command": "say café"}]}
    tuned = [{"hooks": [{"type": "command", "command": "uv run codegenie hook start"}]}]
    settings = {"model": "x", "hooks": {"Stop": [theirs], "SessionStart": tuned}}
    text = json.dumps(settings, indent=4, ensure_ascii=False).replace("\n", "\r\n")
    file = project.write(".claude/settings.json", text.encode("utf-8-sig"))
    project.write(".mcp.json", '{"mcpServers": {"other": {"command": "other"}}}')
    skill = project.write(".claude/skills/codegenie/SKILL.md", "Ours\n")
    run = project.codegenie("init", "--agent=claude", "--write")
    assert ("is kept" in run.words, skill.read_text()) == (True, "Ours\n")
    ours = {"hooks": [{"type": "command", "command": "codegenie hook stop", "timeout": 600}]}
    settings["hooks"]["Stop"].append(ours)
    assert read_json(project, ".claude/settings.json") == settings
    assert file.read_bytes().startswith(b'\xef\xbb\xbf{\r\n    "model": "x",\r\n')
    assert read_json(project, ".mcp.json")["mcpServers"] == {
        "other": {"command": "other"},
        "codegenie": {"command": "codegenie", "args": ["mcp"]},
    }
    written = project.snapshot()
    assert "has the hooks already" in project.codegenie("init", "--agent=claude", "--write").words
    assert project.snapshot() == written


@pytest.mark.req("REQ-AGENT-12")
@pytest.mark.parametrize(
    "servers",
    [
        '[mcp_servers.other]\ncommand = "x"',
        'mcp_servers = { other = { command = "x" } }\n',
        'mcp_servers.other.command = "x"\n',
    ],
)
def test_codex_keeps_its_comments_and_servers(project, servers):
    file = project.write(".codex/config.toml", f"# Mine\n{servers}")
    assert project.codegenie("init", "--agent=codex", "--write").status == 0
    assert file.read_text().startswith("# Mine\n")
    assert tomllib.loads(file.read_text())["mcp_servers"] == {
        "other": {"command": "x"},
        "codegenie": {"command": "codegenie", "args": ["mcp"], "tool_timeout_sec": 600},
    }


@pytest.mark.req("REQ-AGENT-12")
@pytest.mark.parametrize(
    ("file", "text", "said"),
    [
        (".mcp.json", '{\n"a": 1,,\n}', "line 2"),
        (".mcp.json", "[]", "not a JSON object"),
        (".claude/settings.json", '{"hooks": []}', "`hooks`"),
        (".claude/settings.json", '{"hooks": {"Stop": {}}}', "`hooks.Stop` is not a list"),
    ],
)
def test_a_file_that_cannot_take_it_stops_all(project, file, text, said):
    project.write(file, text)
    before = project.snapshot()
    run = project.codegenie("init", "--agent=claude", "--write")
    assert (run.status, file in run.stderr, said in run.stderr) == (3, True, True)
    assert project.snapshot() == before
