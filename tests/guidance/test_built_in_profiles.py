"""The built-in profiles, with scripts in the place of the real programs."""

import os
import sys

import pytest

from reach_bench import PRELUDE

pytestmark = pytest.mark.req("REQ-REACH-11")

STAND_IN = """
if sys.argv[1:] == ["--version"]:
    sys.exit(print("9.9"))
note(sys.argv[1:], "guidance token" in prompt)
if not Path("CLAUDE.local.md").exists():
    print(json.dumps({"type": "result", "result": Path("AGENTS.md").read_text()}))
"""


@pytest.fixture(autouse=True)
def stand_ins(bench, monkeypatch):
    for name in ("claude", "codex"):
        bench.tools.write(name, f"#!{sys.executable} -S\n{PRELUDE}{STAND_IN}".encode()).chmod(0o755)
    monkeypatch.setenv("PATH", str(bench.tools.root), prepend=os.pathsep)
    monkeypatch.chdir(bench.tree.root)


def test_claude_code(bench):
    bench.profile = "claude-code"
    bench.tree.write(".claude/CLAUDE.md", "Rules")
    bench.tree.write(".claude/rules/api/errors.md", "Rules")
    scenarios = bench.scenarios("--only=cwd=.", "--only=read=sub", "--only=shadow=.")
    data = bench.last.envelope["data"]
    assert data["harness"] == {"name": "claude-code", "version": "9.9"}
    assert data["files"] == [".claude/CLAUDE.md", ".claude/rules/api/errors.md", "AGENTS.md", "sub/AGENTS.md"]
    assert [each["files"]["AGENTS.md"] for each in scenarios.values()] == ["loaded", "loaded", "not_loaded"]
    flags = "--print --output-format stream-json --verbose --no-session-persistence --strict-mcp-config"
    assert bench.calls == [[[*flags.split(), "--tools", tools], True] for tools in ("", "Read", "")]


def test_codex(bench):
    bench.profile = "codex"
    bench.tree.write("sub/AGENTS.override.md", "Rules")
    files = bench.scenarios("--scenarios=root,read")["cwd=."]["files"]
    assert (files["AGENTS.md"], files["sub/AGENTS.override.md"]) == ("loaded", "not_loaded")
    flags = ["exec", "--json", "--ephemeral", "--sandbox", "read-only"]
    assert bench.calls == [[[*flags, "--config", "features.shell_tool=false"], True], [flags, True]]
    refused = bench.run("--scenarios=shadow", "--dry-run")
    assert (refused.status, "the profile codex has none" in refused.words) == (2, True)


def test_a_file_of_that_name_wins_and_a_folder_does_not(bench):
    bench.tree.write("codex", "name: toy\ncommand: [toy]\nguidance: {names: [AGENTS.md]}\n")
    bench.tree.write("claude-code/notes.txt", "Notes")
    for bench.profile, name in [("codex", "toy"), ("claude-code", "claude-code")]:
        assert bench.run("--dry-run", "--json").envelope["data"]["harness"]["name"] == name


def test_an_unknown_name(bench):
    bench.profile = "claude"
    run = bench.run()
    assert (run.status, "one of claude-code, codex" in run.words, bench.calls) == (3, True, [])


def test_the_fixture_takes_a_name(guidance_tree):
    guidance_tree.write("AGENTS.md")
    assert guidance_tree.run("codex") == {"cwd=.": {"AGENTS.md": "loaded"}}
