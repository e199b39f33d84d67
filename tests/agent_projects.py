"""A small project with one verified requirement and three old gaps, and a stand-in for an agent's program."""

import json
import sys
import tempfile
from pathlib import Path

from forking import run_forked
from harness import TIMEOUT_SECONDS, Run

#: Where the Makefile installs the MCP SDK and pre-commit.
AGENT_TOOLS = Path(sys.prefix, "agents")
SPEC = "specs/fan.md"
TESTS = "tests/test_it.py"
NEW_REQUIREMENT = "- **REQ-3** The fan shall stop.\n"
HOLLOW_TEST = '@pytest.mark.req("REQ-3")\ndef test_stop(): fan.speed(0)\n'
REAL_TEST = '@pytest.mark.req("REQ-3")\ndef test_stop(): assert fan.speed(0) == 0\n'


def write_fan_project(project):
    project.env |= {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "CLAUDE_PROJECT_DIR": ""}
    project.write("pytest.ini", "[pytest]\npythonpath = .\naddopts = -p codegenie\n")
    project.spec("REQ-1", "REQ-7", "REQ-8", "REQ-9", name=SPEC)
    project.write("fan.py", "def speed(level):\n    return level * 100\n")
    project.tests("""
        import fan
        @pytest.mark.req("REQ-1")
        @pytest.mark.parametrize("level", [1, 2])
        def test_speed(level):
            assert fan.speed(level) > 0
            assert fan.speed(level) == level * 100
        @pytest.mark.req("REQ-1")
        def test_top():
            assert fan.speed(3) == 300
        @pytest.mark.req("REQ-7")
        def test_hollow(): fan.speed(1)
        @pytest.mark.req("REQ-8")
        @pytest.mark.skip(reason="no rig")
        def test_skipped(): assert fan.speed(9) == 900
    """)
    project.commit()
    return project


def append(project, name, text):
    with (project.root / name).open("a") as file:
        file.write(text)


def hook(project, *args, event, cwd=".", **env):
    """Run `codegenie hook` with an event, or any bytes, on its standard input."""
    if isinstance(event, dict):
        event = json.dumps(event).encode()
    command = [sys.executable, "-m", "pytest_codegenie", "hook", *args]
    with tempfile.NamedTemporaryFile() as stdin:
        Path(stdin.name).write_bytes(event)
        environment = project._environment(env)
        return Run(*run_forked(command, project.root / cwd, environment, TIMEOUT_SECONDS, stdin.name))


class Agent:
    """Sends the events of one session, as Claude Code does."""

    def __init__(self, project, session="one"):
        self.project = project
        self.common = {"session_id": session, "cwd": str(project.root), "transcript_path": None}
        self.was_blocked = False

    def start(self, source="startup"):
        event = self.common | {"hook_event_name": "SessionStart", "source": source}
        run = hook(self.project, "start", event=event)
        assert (run.status, run.stdout) == (0, ""), run.words
        return self

    def stop(self, *args, **env):
        event = self.common | {"hook_event_name": "Stop", "stop_hook_active": self.was_blocked}
        run = hook(self.project, "stop", *args, event=event, **env)
        self.was_blocked = run.status == 2
        return run

    def is_blocked_for(self, *args, **env):
        run = self.stop(*args, **env)
        assert (run.status, run.stdout) == (2, ""), run.words
        return run.stderr

    def stops_with(self, *args, **env):
        """What the user is shown."""
        run = self.stop(*args, **env)
        assert run.status == 0, run.words
        return json.loads(run.stdout or '{"systemMessage": ""}')["systemMessage"]
