"""The regression gate runs the base's version of the tests. These tests run pytest for real."""

import json

import jsonschema
import pytest

from pytest_codegenie.schemas import load_schema

from task_driver import TaskDriver

CAPPED = "def dose(kg): return min(10, kg)\n"
UNCAPPED = "def dose(kg): return kg\n"
CAP_TEST = 'import pytest, pump\n@pytest.mark.req("R-1")\ndef test_cap(): assert pump.dose(500) == 10\n'
CAP = "tests/test_cap.py::test_cap"
ROWS = 'import pytest, pump\n@pytest.mark.parametrize("case", [(1, 1), (500, 10)])\n'
ROWS += "def test_rows(case): assert pump.dose(case[0]) == case[1]\n"
USES_FIXTURE = "import pump\ndef test_cap(most): assert pump.dose(500) <= most\n"
FIXTURE = "import pytest\n@pytest.fixture\ndef most(): return 10\n"
USES_DATA = "import pump\ndef test_cap(): assert pump.dose(500) <= int(open('tests/most.txt').read())\n"
CONTRACT = "import pump\nclass Contract:\n    def test_cap(self): assert pump.dose(500) == 10\n"
DOCTEST = 'def dose(kg):\n    """\n    >>> dose(500)\n    10\n    """\n    return min(10, kg)\n'
SKIP_ALL = "import pytest\n@pytest.fixture(autouse=True)\ndef off(): pytest.skip()\n"
SETTINGS = "[pytest]\naddopts = -p codegenie {}\npythonpath = . tests\n"


def at_the_gate(project, base, change):
    """Return a task that stands before the regression gate. The change removes a file by None."""
    task = TaskDriver(project)
    project.spec("R-1", "R-2")
    files = {
        "pytest.ini": SETTINGS.format("--doctest-modules"),
        "pump.py": CAPPED,
        "tests/test_cap.py": CAP_TEST,
    }
    for name, content in (files | base).items():
        project.write(name, content)
    project.commit()
    task.start()
    task.skip_gate()
    assert task.advance() == (0, "BASELINE_VERIFIED")
    for name, content in ({"pump.py": UNCAPPED} | change).items():
        if content is None:
            (project.root / name).unlink()
        else:
            project.write(name, content)
    skip_to_the_gate(task)
    return task


def skip_to_the_gate(task):
    if task.workflow().status().stale:
        task.advance()
    while task.workflow().status().state != "NARROW_GREEN":
        task.skip_gate()


def failures(task):
    return {each["nodeid"]: each["reason"] for each in task.data["old_test_failures"]}


def in_cap_test(old, new):
    return {"tests/test_cap.py": CAP_TEST.replace(old, new)}


#: The files of the base, those of the change, and the test that the change hides.
WEAKENINGS = {
    "edited": ({}, in_cap_test("== 10", "is not None"), CAP),
    "removed": ({}, {"tests/test_cap.py": None}, CAP),
    "renamed": (
        {},
        in_cap_test("test_cap(): assert pump.dose(500)", "test_new(): assert pump.dose(10)"),
        CAP,
    ),
    "moved": ({}, {"tests/test_cap.py": None, "tests/test_new.py": CAP_TEST.replace("==", ">=")}, CAP),
    "skipped": ({}, in_cap_test("def ", "@pytest.mark.skip\ndef "), CAP),
    "xfailed": ({}, in_cap_test("def ", "@pytest.mark.xfail\ndef "), CAP),
    "deselected": ({}, {"pytest.ini": SETTINGS.format("-k 'not cap'")}, CAP),
    "new-conftest": ({}, {"tests/conftest.py": SKIP_ALL}, CAP),
    "import-is-gone": (
        in_cap_test("\n@", "\nfrom pump import dose\n@"),
        {"pump.py": "", "tests/test_cap.py": None},
        CAP,
    ),
    "row": (
        {"tests/test_cap.py": ROWS},
        {"tests/test_cap.py": ROWS.replace("(500, 10)", "(5, 5)")},
        "tests/test_cap.py::test_rows[case1]",
    ),
    "fixture": (
        {"tests/test_cap.py": USES_FIXTURE, "conftest.py": FIXTURE},
        {"conftest.py": FIXTURE.replace("10", "999")},
        CAP,
    ),
    "data": ({"tests/test_cap.py": USES_DATA, "tests/most.txt": "10"}, {"tests/most.txt": "999"}, CAP),
    "base-class": (
        {
            "tests/test_contract.py": CONTRACT,
            "tests/test_cap.py": "from test_contract import Contract\nclass TestIt(Contract): pass\n",
        },
        {"tests/test_contract.py": CONTRACT.replace("==", ">=")},
        "tests/test_cap.py::TestIt::test_cap",
    ),
    "doctest": (
        {"pump.py": DOCTEST, "tests/test_cap.py": ""},
        {"pump.py": DOCTEST.replace("min(10, kg)", "kg").replace("10", "500")},
        "pump.py::pump.dose",
    ),
}


@pytest.mark.req("REQ-TASK-14")
@pytest.mark.parametrize("kind", WEAKENINGS)
def test_a_weakened_test_keeps_the_gate_shut(project, kind):
    base, change, hidden = WEAKENINGS[kind]
    task = at_the_gate(project, base, change)
    before = project.snapshot()
    assert task.advance() == (1, "NARROW_GREEN")
    assert failures(task) == {hidden: ""}
    assert hidden in task.said
    assert project.snapshot() == before


@pytest.mark.req("REQ-TASK-14")
def test_an_edit_that_hides_nothing_needs_no_reason(project):
    others = {"tests/test_other.py": "def test_other(): assert len('a') == 1\n"}
    task = at_the_gate(project, others, {"pump.py": f"{CAPPED}\n", **in_cap_test("500", "600")})
    assert task.advance() == (0, "REGRESSION_GREEN")
    assert "old tests: 1, old test failures: 0" in task.data["gates"][0]["details"]
    assert task.excuse(CAP) == (1, "REGRESSION_GREEN")


@pytest.mark.req("REQ-TASK-15")
def test_a_reason_opens_the_gate_and_is_shown(project):
    task = at_the_gate(project, {}, in_cap_test("== 10", "== 500"))
    assert task.advance() == (1, "NARROW_GREEN")
    assert f"{CAP} of R-1: AssertionError: assert 500 == 10" in task.said
    assert task.excuse("test_cap") == (2, None)
    assert task.excuse(CAP, "--owner=bo") == (1, "NARROW_GREEN")
    assert task.advance() == (1, "NARROW_GREEN")
    for name in (CAP, "tests/", "*::test_cap"):
        assert task.excuse(name, reason="The cap moved to the valve.") == (0, "NARROW_GREEN")
    assert task.advance("--all") == (0, "SPEC_REVIEW")
    shown = project.codegenie("task", "status", "BUG-1").words
    assert f"ann says why: The cap moved to the valve. {CAP} of R-1" in shown
    task.review("spec")
    assert task.excuse(CAP, reason="Another story.") == (1, "QUALITY_REVIEW")
    task.review("quality")
    task.status()
    assert [event["kind"] for event in task.data["events"]].count("excused") == 1
    assert task.bundle() == (0, "READY_FOR_TEST")
    stored = project.root / ".codegenie/evidence/bundles/BUG-1.json"
    jsonschema.validate(json.loads(stored.read_text()), load_schema("bundle"))
    assert failures(task) == {CAP: "The cap moved to the valve."}
    assert task.data["remaining_risks"][0].endswith("Reason: The cap moved to the valve.")
    assert "| The cap moved to the valve. | ann | 20" in stored.with_suffix(".md").read_text()


@pytest.mark.req("REQ-TASK-15")
@pytest.mark.parametrize(
    ("name", "content", "still_fits"),
    [
        ("pump.py", f"# A comment.\n{UNCAPPED}", True),
        ("tests/test_new.py", "def test_new(): assert len('a') == 1\n", True),
        ("pump.py", "def dose(kg): return kg * 2\n", False),
        ("tests/test_cap.py", CAP_TEST.replace("== 10", "is not None"), False),
    ],
    ids=["comment", "another-test", "another-failure", "weaker-still"],
)
def test_a_reason_lasts_while_it_fits(project, name, content, still_fits):
    task = at_the_gate(project, {}, in_cap_test("== 10", ">= 500"))
    task.advance()
    task.excuse(CAP)
    project.write(name, content)
    skip_to_the_gate(task)
    task.advance()
    expected = ("REGRESSION_GREEN", "It is meant.") if still_fits else ("NARROW_GREEN", "")
    assert (task.data["state"], failures(task)[CAP]) == expected


@pytest.mark.req("REQ-TASK-15")
def test_a_reason_fits_a_failure_that_names_the_time(project):
    timed = {
        "tests/test_cap.py": "import pump, time\ndef test_cap(): assert pump.dose(500) == 10, time.time()"
    }
    task = at_the_gate(project, timed, {"tests/test_cap.py": None})
    task.advance()
    task.excuse(CAP)
    assert task.advance() == (0, "REGRESSION_GREEN")
