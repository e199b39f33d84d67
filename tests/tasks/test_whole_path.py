"""One real bug fix, with every gate's checks, and each subcommand once in a new Python."""

import json
import time

import jsonschema
import pytest

from pytest_codegenie.schemas import load_schema
from pytest_codegenie.tasks.state import timestamp

from task_driver import TaskDriver

LAYERS = '[layers]\nT0 = "test ! -e lint-error"\nT3 = ["true"]\nT4 = { skip = "no rig" }\n'


@pytest.mark.req("REQ-TASK-01", "REQ-TASK-06", "REQ-TASK-09", "REQ-TASK-10", "REQ-TASK-18")
def test_a_bug_fix_from_start_to_bundle(project):
    began = timestamp(time.time())
    task = TaskDriver(project)
    task.fresh = {"start", "advance", "disprove", "replan", "review", "bundle", "status", "metrics"}
    project.write("codegenie.toml", LAYERS)
    task.commit_the_bug()
    assert task.start() == (0, "CLAIMED")
    assert task.advance() == (0, "CONTEXT_READY")
    assert task.advance() == (0, "BASELINE_VERIFIED")
    task.write_the_test()
    assert task.advance() == (0, "RED_VERIFIED")
    assert task.advance() == (0, "IMPLEMENTING")
    assert task.run("disprove", "BUG-1", "the cache") == (0, "IMPLEMENTING")
    assert task.run("replan", "BUG-1", "bisect") == (0, "IMPLEMENTING")
    task.fix_the_bug()
    assert task.advance() == (0, "NARROW_GREEN")
    assert task.advance() == (0, "REGRESSION_GREEN")
    assert task.advance() == (0, "SPEC_REVIEW")
    assert task.review("spec") == (0, "QUALITY_REVIEW")
    assert task.review("quality") == (0, "READY_FOR_TEST")
    for _ in range(2):
        assert task.bundle("--output=out") == (0, "READY_FOR_TEST")
    assert task.status() == (0, "READY_FOR_TEST")
    task.run("metrics")
    assert [rate["rate"] for rate in task.data.values()] == [1] * 5

    bundle = json.loads((project.root / "out/BUG-1.json").read_text())
    jsonschema.validate(bundle, load_schema("bundle"))
    assert bundle["base_commit"] == project.git("rev-parse", "HEAD")
    assert bundle["changed_files"] == ["calc.py", "tests/test_sum.py"]
    assert [(run["name"], run["exit_status"]) for gate in bundle["gates"] for run in gate["commands"]] == [
        *[("baseline", 1), ("base", 1), ("base", 1), ("head", 0), ("revert", 1), ("mutate", 0)],
        *[("requirements", 0), ("T0", 0), ("suite", 1), ("earlier failures", 1), ("old tests", 0), ("T3", 0)],
    ]
    assert [(each["key"], each["verdict"], each["tests"]) for each in bundle["requirements"]] == [
        ("R-2", "verified", ["tests/test_sum.py::test_sum"])
    ]
    assert {each["layer"]: each["reason"] for each in bundle["omitted_layers"]} == {
        "T1": "no command is configured",
        "T2": "no command is configured",
        "T4": "no rig",
    }
    assert bundle["disproved_hypotheses"] == ["the cache"]
    assert bundle["remaining_risks"] == [
        "tests/test_it.py::test_known_failure fails, as it did on the base commit"
    ]
    assert [(each["checked"], each["mutation"]["result"]) for each in bundle["requirements"]] == [
        (True, "sensitive")
    ]
    assert (bundle["omitted_checks"], bundle["old_test_failures"]) == ([], [])
    times = [each["at"] for each in [*bundle["gates"], *bundle["reviews"]]]
    assert [began, *times, timestamp(time.time())] == sorted([began, *times, timestamp(time.time())])
    assert times[0] < times[-1]
    page = (project.root / "out/BUG-1.md").read_text()
    assert f"| spec | pass | bo | this tree | yes | {times[-2]} |" in page
    assert f"| CONTEXT_READY | {times[0]} |" in page.replace("\\", "")
    assert "| NARROW_GREEN | revert | tests/test_sum.py::test_sum | 1 |" in page.replace("\\", "")
