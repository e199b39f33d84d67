"""The hook's base, its limits, and its own errors."""

import json
import sys

import pytest

from agent_projects import NEW_REQUIREMENT, SPEC, TESTS, Agent, append, hook
from harness import Sandbox

UNTESTED = "REQ-3 is new, and is untested"


def commit_a_gap(project):
    append(project, SPEC, NEW_REQUIREMENT)
    project.git("commit", "-am", "Add")


@pytest.fixture
def clone(project):
    project.git("config", "receive.denyCurrentBranch", "ignore")
    project.git("clone", ".", "../clone")
    clone = Sandbox(project.root.with_name("clone"))
    clone.env = project.env
    return clone


@pytest.mark.req("REQ-AGENT-05")
def test_work_that_is_committed_on_a_branch(project):
    project.git("switch", "-c", "work")
    commit_a_gap(project)
    assert UNTESTED in Agent(project).is_blocked_for()
    assert Agent(project, "two").stops_with("--base=HEAD") == ""


@pytest.mark.req("REQ-AGENT-05")
def test_work_that_is_committed_on_the_default_branch(project, agent):
    commit_a_gap(project)
    agent.start("compact")
    assert UNTESTED in agent.is_blocked_for()
    assert Agent(project, "next").start().stops_with() == ""


@pytest.mark.req("REQ-AGENT-05")
def test_without_the_start_hook(project):
    assert "The commits on main so far are not judged." in Agent(project).stops_with()
    commit_a_gap(project)
    assert UNTESTED in Agent(project, "next").is_blocked_for()


@pytest.mark.req("REQ-AGENT-05")
def test_work_that_is_pushed(clone):
    agent = Agent(clone).start()
    commit_a_gap(clone)
    clone.git("push")
    assert UNTESTED in agent.is_blocked_for()


@pytest.mark.req("REQ-AGENT-05")
def test_what_others_have_pushed_is_not_the_agents(project, clone):
    agent = Agent(clone).start()
    commit_a_gap(project)
    clone.git("pull", "--ff-only")
    assert agent.stops_with() == ""


@pytest.mark.req("REQ-AGENT-05")
def test_a_repository_with_no_default_branch_says_so(project):
    project.git("branch", "-m", "line")
    assert "Found no merge base with a default branch" in Agent(project).stops_with()


@pytest.mark.req("REQ-AGENT-05")
def test_the_project_is_where_the_session_began_or_its_worktree(project, agent, tmp_path):
    project.git("worktree", "add", "-b", "work", "../tree")
    project.write(f"../tree/{SPEC}", (project.root / SPEC).read_text() + "- **REQ-4** It shall hum.\n")
    append(project, SPEC, NEW_REQUIREMENT)
    agent.common["cwd"] = str(tmp_path)
    assert UNTESTED in agent.is_blocked_for(CLAUDE_PROJECT_DIR=str(project.root))
    agent.common["cwd"] = str(tmp_path / "tree/tests")
    assert "REQ-4 is new" in agent.is_blocked_for(CLAUDE_PROJECT_DIR=str(project.root))


@pytest.mark.req("REQ-AGENT-06")
def test_it_gives_up_and_tells_the_user(project, agent):
    append(project, SPEC, NEW_REQUIREMENT)
    assert [agent.stop("--max-blocks=2").status for _ in range(2)] == [2, 2]
    shown = agent.stops_with("--max-blocks=2")
    assert shown.startswith("codegenie: NOT DONE.")
    assert UNTESTED in shown
    # The next turn is not held up, unless it changes something.
    assert agent.stops_with() == shown
    append(project, SPEC, "\n")
    assert UNTESTED in agent.is_blocked_for()


@pytest.mark.req("REQ-AGENT-06")
def test_it_blocks_once_if_it_cannot_count(project):
    project.write(".git/codegenie-sessions", "not a folder")
    append(project, SPEC, NEW_REQUIREMENT)
    agent = Agent(project)
    assert UNTESTED in agent.is_blocked_for()
    assert "NOT DONE" in agent.stops_with()


@pytest.mark.req("REQ-AGENT-07")
@pytest.mark.parametrize(
    ("args", "event", "said"),
    [
        (["stop", "--nope"], {}, "--nope"),
        (["stopp"], {}, "stopp"),
        ([], {}, "COMMAND"),
        (["stop", "--base=nope"], {}, "git does not know 'nope'"),
        (["stop"], b"{", "not JSON"),
        (["stop"], b"[]", "not a JSON object"),
        (["start"], {"session_id": 1}, "`session_id`"),
        (["stop"], {"cwd": "../.."}, "no git repository"),
    ],
)
def test_our_own_error_is_no_block_and_no_success(project, args, event, said):
    run = hook(project, *args, event=event)
    assert run.status == 1
    assert run.envelope["systemMessage"].startswith("codegenie: NOT JUDGED.")
    assert said in run.stderr


@pytest.mark.req("REQ-AGENT-07")
def test_an_option_before_the_command_is_no_block(project):
    run = project.codegenie("-v", "hook", "stop")
    assert (run.status, run.envelope["systemMessage"][:22]) == (1, "codegenie: NOT JUDGED.")


@pytest.mark.req("REQ-AGENT-07")
def test_a_test_that_hangs(project, agent):
    project.edit(TESTS, "assert fan.speed(3) == 300", "import time; time.sleep(600)")
    run = agent.stop("--timeout=1.5")
    assert (run.status, "did not finish within 1.5 s" in run.envelope["systemMessage"]) == (1, True)


@pytest.mark.req("REQ-AGENT-07")
def test_as_json(project):
    append(project, SPEC, NEW_REQUIREMENT)
    run = hook(project, "stop", "--json", event=b"")
    data = run.envelope["data"]
    assert (run.status, run.envelope["ok"], data["decision"], data["touched"]) == (
        2,
        False,
        "blocked",
        ["REQ-3"],
    )
    run = hook(project, "stop", "--json", "--base=nope", event=b"\xef\xbb\xbf{}\r\n")
    assert (run.status, run.envelope["errors"][0]["message"]) == (1, "git does not know 'nope'.")


@pytest.mark.req("REQ-AGENT-08")
def test_with_no_change_it_reads_no_spec_and_starts_no_pytest(project, agent):
    code = (
        "import sys; from pytest_codegenie.cli.main import main; print(main(['hook', 'stop']), *sys.modules)"
    )
    event = json.dumps(agent.common)
    run = project.run("sh", "-c", 'echo "$0" | "$1" -c "$2"', event, sys.executable, code)
    status, *loaded = run.stdout.split()
    assert status == "0"
    assert {"pytest_codegenie._util.scratch", "pytest_codegenie.specs.loading", "mcp"}.isdisjoint(loaded)
