"""`codegenie mcp`, in one session of the SDK's own client."""

import json
import sys
from pathlib import Path

import pytest

from agent_projects import AGENT_TOOLS, HOLLOW_TEST, NEW_REQUIREMENT, SPEC, TESTS, append

pytestmark = pytest.mark.req("REQ-AGENT-10")
CALLS = {
    "before": ("gaps", {}),
    "some": ("run", {"ids": ["REQ-1", "REQ-3"]}),
    "after": ("gaps", {"limit": 3}),
    "shown": ("show", {"id": "REQ-1"}),
    "impact": ("impact", {}),
    "suggested": ("suggest", {}),
    "change": ("check_change", {}),
    "unknown": ("show", {"id": "REQ-77"}),
    "negative": ("gaps", {"limit": -1}),
}


def states(answer):
    return {gap["key"]: gap["state"] for gap in answer["gaps"]}


def test_a_session(project):
    append(project, SPEC, NEW_REQUIREMENT)
    append(project, TESTS, HOLLOW_TEST)
    append(project, TESTS, "def test_the_fan_stops(): pass\n")
    before = project.git("diff"), project.git("status", "--porcelain")
    client = Path(__file__).with_name("mcp_client.py")
    run = project.run(sys.executable, client, json.dumps(CALLS), PYTHONPATH=str(AGENT_TOOLS))
    assert (run.status, run.stderr) == (0, "")
    answers = run.envelope

    assert answers["tools"] == {
        "gaps": True,
        "show": True,
        "impact": True,
        "suggest": True,
        "run": False,
        "check_change": False,
    }
    unknown = dict.fromkeys(["REQ-1", "REQ-3", "REQ-7", "REQ-8"], "unknown")
    assert states(answers["before"]) == unknown | {"REQ-9": "untested"}
    assert (answers["some"]["total"], states(answers["some"])) == (2, {"REQ-3": "not checked"})
    assert ("REQ-1" in states(answers["after"]), answers["after"]["more_gaps"]) == (False, 1)
    (shown,) = answers["shown"]["requirements"]
    assert (shown["text"], shown["result"]["verdict"]) == ("The system shall do it.", "verified")
    assert [each["key"] for each in answers["impact"]["requirements"]] == ["REQ-3"]
    (unlinked,) = answers["suggested"]["tests"]
    assert (unlinked["nodeid"], unlinked["suggested"][0]["key"]) == (
        "tests/test_it.py::test_the_fan_stops",
        "REQ-3",
    )
    assert answers["change"]["done"] is False
    assert "REQ-3 is new, and is not checked" in answers["change"]["problems"][0]
    assert "No spec defines REQ-77" in answers["unknown"]
    assert "`limit` is -1" in answers["negative"]
    assert (project.git("diff"), project.git("status", "--porcelain")) == before


def test_without_the_extra(project):
    run = project.codegenie("mcp")
    assert (run.status, "pip install 'pytest-codegenie[mcp]'" in run.stderr) == (3, True)
