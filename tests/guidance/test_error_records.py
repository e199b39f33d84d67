"""A harness that exits 0, though its transcript reports an error."""

import json

import pytest

from pytest_codegenie.guidance.records import read_records, reported_error

pytestmark = pytest.mark.req("REQ-REACH-12")

START = {"type": "system", "subtype": "init", "tools": ["Read"]}
END = {"type": "usage", "errors": [], "error": None, "is_error": False}
LAYOUTS = {
    "lines": lambda records: "\r\n".join(map(json.dumps, records)),
    "array": json.dumps,
    "indented array after a banner": lambda records: f"[info] Hello\n{json.dumps(records, indent=2)}\nBye",
    "array cut short": lambda records: json.dumps(records)[:-9],
    "prefixed": lambda records: "".join(f"data: {json.dumps(record)}" for record in records),
}


def error_in(records, layout):
    return reported_error(read_records(LAYOUTS[layout]([START, *records, END]), []))


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize(
    ("record", "reason"),
    [
        ({"type": "result", "subtype": "success", "is_error": True, "result": "API Error"}, "API Error"),
        ({"type": "result", "subtype": "error_max_turns", "is_error": False}, "error_max_turns"),
        ({"type": "result", "is_error": True, "tool_calls": [{}], "result": "Gave up"}, "Gave up"),
        ({"type": "turn.failed", "error": {"message": "No credit"}}, "No credit"),
        ({"type": "item.completed", "item": {"type": "error", "message": "No model"}}, "No model"),
        ({"events": [[{"type": "error"}]]}, "no reason given"),
        ({"error": {"type": "AuthError", "message": "Log in"}}, "Log in"),
    ],
)
def test_an_error_anywhere(record, reason, layout):
    assert error_in([record], layout) == reason


@pytest.mark.parametrize("layout", LAYOUTS)
def test_what_is_not_the_harness_failing(layout):
    failed_read = {"type": "tool_result", "is_error": True, "content": "No such file"}
    records = [
        {"type": "user", "message": {"content": [failed_read]}, "tool_use_result": {"type": "error"}},
        {"type": "item.completed", "item": {"type": "mcp_tool_call", "error": {"type": "error"}}},
        {"tool": "read", "error": "No such file"},
        {"type": "system", "subtype": "api_retry", "error": "rate_limit"},
        {"type": "assistant", "text": 'An error looks like {"type": "error"}.'},
    ]
    assert error_in(records, layout) == ""


def test_an_error_gives_no_classes(bench):
    output = json.dumps([START, {"type": "result", "subtype": "error_during_execution"}, END])
    bench.harness(f"print({output!r})")
    scenario = bench.scenarios("--scenarios=root")["cwd=."]
    assert (bench.last.status, scenario["files"]) == (3, {})
    assert scenario["error"] == "it reported an error: error_during_execution"


def test_an_example_in_the_guidance_is_no_error(bench):
    bench.tree.write("AGENTS.md", b'Our API fails with:\r\n{\r\n  "type": "error"\r\n}\r\n')
    bench.harness("print(Path('AGENTS.md').read_text())")
    assert bench.scenarios("--scenarios=root")["cwd=."]["files"]["AGENTS.md"] == "loaded"
