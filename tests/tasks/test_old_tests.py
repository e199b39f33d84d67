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
HELPER = "import pump\ndef assert_cap(): assert pump.dose(500) == 10\n"
USES_HELPER = "from helpers import assert_cap\ndef test_cap(): assert_cap()\n"
USES_VALUE = "import cases, pump\ndef test_cap(): assert pump.dose(500) == cases.MOST\n"
USES_GOLDEN = """import pathlib, pump
def test_cap(): assert str(pump.dose(500)) == pathlib.Path("expected", "cap").with_suffix(".txt").read_text()
"""
PATCH = "import pump\npump.dose = lambda kg: min(10, kg)\n"
OTHER_TEST = "def test_other(): assert len('a') == 1\n"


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
    "stray-helper": (
        {"tests/test_cap.py": USES_HELPER, "helpers.py": HELPER},
        {"helpers.py": HELPER.replace("==", ">=")},
        CAP,
    ),
    "stray-values": (
        {"tests/test_cap.py": USES_VALUE, "cases.py": "MOST = 10"},
        {"cases.py": "MOST = 500"},
        CAP,
    ),
    "stray-data": (
        {"tests/test_cap.py": USES_GOLDEN, "expected/cap.txt": "10"},
        {"expected/cap.txt": "500"},
        CAP,
    ),
    "patched-by-a-new-file": ({}, {"tests/test_new.py": PATCH}, CAP),
    "patched-by-an-old-file": (
        {"tests/test_it.py": OTHER_TEST},
        {"tests/test_it.py": PATCH + OTHER_TEST},
        CAP,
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
    others = {"tests/test_other.py": OTHER_TEST}
    task = at_the_gate(project, others, {"pump.py": f"{CAPPED}\n", **in_cap_test("500", "600")})
    assert task.advance() == (0, "REGRESSION_GREEN")
    assert "old tests: 2, old test failures: 0" in task.data["gates"][0]["details"]
    assert task.excuse(CAP) == (1, "REGRESSION_GREEN")


#: Two production files that change together, so that the old test fails with only one of them put back.
HONEST_CHANGES = {
    "values": (
        {"pump.py": "import cases\ndef dose(kg): return cases.MOST\n", "cases.py": "MOST = 10"},
        {"pump.py": "import cases\ndef dose(kg): return cases.MOST // 2\n", "cases.py": "MOST = 20"},
    ),
    "helper": (
        {"pump.py": "from helpers import *\n", "helpers.py": f"{CAPPED}assert dose\n"},
        {
            "pump.py": "from helpers import cap as dose\n",
            "helpers.py": "def cap(kg): return 10\nassert cap\n",
        },
    ),
    "data": (
        {"pump.py": "def dose(kg): return int(open('most' + '.txt').read())\n", "most.txt": "10"},
        {"pump.py": "def dose(kg): return int(open('most' + '.txt').read()) // 2\n", "most.txt": "20"},
    ),
}


@pytest.mark.req("REQ-TASK-20")
@pytest.mark.parametrize("kind", HONEST_CHANGES)
def test_a_file_that_production_code_uses_is_not_put_back(project, kind):
    base, change = HONEST_CHANGES[kind]
    # Only tests import pump.py, so it is tried alone, and may be named.
    task = at_the_gate(project, base, change)
    assert task.advance() == (0, "REGRESSION_GREEN")
    assert list(base)[1] not in task.said


DOUBTFUL_FILES = {
    "cases.py": (USES_VALUE.replace("MOST", "most()"), "def most(): return 10\n"),
    "most.txt": (
        "import pump, subprocess\n"
        "def test_cap(): assert pump.dose(500) == int(subprocess.check_output(['cat', 'most.txt']))\n",
        "10",
    ),
}


@pytest.mark.req("REQ-TASK-20", "REQ-TASK-21")
@pytest.mark.parametrize("name", DOUBTFUL_FILES)
def test_a_file_that_may_be_the_tests_own_is_a_risk(project, name):
    test, content = DOUBTFUL_FILES[name]
    task = at_the_gate(
        project, {"tests/test_cap.py": test, name: content}, {name: content.replace("10", "500")}
    )
    assert task.advance() == (0, "REGRESSION_GREEN")
    risk = f"The new code fails {CAP} with the base's {name}"
    assert risk in task.said
    task.bundle()
    assert any(risk in each and "`source`" in each for each in task.data["remaining_risks"])
    project.write("codegenie.toml", 'source = ["pump.py"]\n')
    skip_to_the_gate(task)
    assert task.advance() == (1, "NARROW_GREEN")
    assert failures(task) == {CAP: ""}


@pytest.mark.req("REQ-TASK-21")
def test_a_test_that_the_new_code_skips_is_named(project):
    skipping = in_cap_test("def ", "@pytest.mark.skipif(not pump.CAPS, reason='off')\ndef ")
    base = {"pump.py": f"{CAPPED}CAPS = True\n", **skipping}
    task = at_the_gate(project, base, {"pump.py": f"{UNCAPPED}CAPS = False\n"})
    run = project.codegenie("task", "advance", "BUG-1")
    assert f"{CAP} passed on the base commit, and is now skipped" in " ".join(run.stderr.split())
    assert task.status() == (0, "REGRESSION_GREEN")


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
    shown = project.codegenie("task", "status", "BUG-1").words
    assert ('The reason "It is meant." has lapsed' in shown) != still_fits


@pytest.mark.req("REQ-TASK-15")
def test_a_reason_fits_a_failure_that_names_the_time(project):
    timed = {
        "tests/test_cap.py": "import pump, time\ndef test_cap(): assert pump.dose(500) == 10, time.time()"
    }
    task = at_the_gate(project, timed, {"tests/test_cap.py": None})
    task.advance()
    task.excuse(CAP)
    assert task.advance() == (0, "REGRESSION_GREEN")
