"""What each gate decides. These tests run pytest for real."""

import pytest

from pytest_codegenie.commands import task as commands
from pytest_codegenie.config import find_project
from pytest_codegenie.tasks import gates

from harness import Sandbox, wait_until
from task_driver import NEW_TEST

FIX_THAT_BREAKS_HALF = "def add(a, b): return a + b\ndef half(a): return 0\n"


@pytest.mark.req("REQ-TASK-04")
@pytest.mark.probe("task", "dependency-failure", caller="a user", consequence="data")
@pytest.mark.parametrize("name", ["conftest.py", "tests/test_more.py"])
def test_blocked_environment(project, task_at, tmp_path, name):
    task = task_at("CONTEXT_READY")
    project.write(name, "import a_dependency\n")
    project.commit()
    task.start()
    assert task.advance() == (1, "BLOCKED_ENVIRONMENT")
    assert "a_dependency" in task.said
    Sandbox(tmp_path / "site").write("a_dependency.py", "")
    project.env["PYTHONPATH"] = str(tmp_path / "site")
    assert task.advance() == (0, "BASELINE_VERIFIED")


@pytest.mark.req("REQ-TASK-04")
def test_a_baseline_in_which_no_test_starts(project, task_at):
    task = task_at("CONTEXT_READY")
    fixture = "import pytest\n@pytest.fixture(autouse=True)\ndef db(): raise OSError('down')"
    project.write("conftest.py", fixture)
    project.commit()
    task.start()
    assert task.advance() == (1, "BLOCKED_ENVIRONMENT")
    assert "down" in task.said


@pytest.mark.req("REQ-TASK-02")
@pytest.mark.parametrize(
    ("test", "says"),
    [
        ("", ["Write one that fails"]),
        (NEW_TEST.replace("(1, 2) == 3", "(2, 0) == 2"), ["passes-on-base"]),
        (
            NEW_TEST.replace("calc.add", "calc.plus"),
            ["Define it in the working tree", "with that commit as --base"],
        ),
    ],
    ids=["no-test", "passes-already", "needs-a-stub"],
)
def test_red_needs_a_valid_red(project, task_at, test, says):
    task = task_at("BASELINE_VERIFIED")
    project.tests(test, "tests/test_sum.py")
    assert task.advance() == (1, "BASELINE_VERIFIED")
    for words in says:
        assert words in task.said


@pytest.mark.req("REQ-TASK-02")
def test_green_needs_the_fix_and_no_new_failure(project, task_at):
    task = task_at("CONTEXT_READY")
    assert task.advance() == (0, "BASELINE_VERIFIED")
    task.write_the_test()
    task.skip_gate()
    task.skip_gate()
    assert task.advance() == (1, "IMPLEMENTING")
    assert "fails-on-head" in task.said
    project.write("calc.py", FIX_THAT_BREAKS_HALF)
    assert task.advance() == (0, "NARROW_GREEN")
    assert task.advance() == (1, "NARROW_GREEN")
    assert "1 new failure: tests/test_it.py::test_half" in task.said


@pytest.mark.req("REQ-TASK-02")
def test_every_selected_requirement_must_be_verified(project, task_at):
    task = task_at("NARROW_GREEN")
    project.spec("R-1", "R-2", "R-3")
    task.start("--select=R-3")
    assert task.advance() == (1, "CLAIMED")
    assert task.advance() == (0, "BASELINE_VERIFIED")
    assert task.skip_gate() == "RED_VERIFIED"
    assert task.advance() == (0, "IMPLEMENTING")
    assert task.advance() == (1, "IMPLEMENTING")
    assert "R-3 is untested" in task.said


@pytest.mark.req("REQ-TASK-02", "REQ-TASK-06")
@pytest.mark.probe("task", "dependency-slowness", caller="a user", consequence="data")
@pytest.mark.parametrize(
    ("layer", "says"),
    [
        ('"test -e no-lint-error"', "T0 failed with exit status 1"),
        ('{ command = "sleep 600", timeout = 0.2 }', "T0 did not finish"),
        ('["no-such-program"]', "no-such-program: No such file"),
        ('"true && date > stamp"', "stamp changed while the gate ran"),
    ],
    ids=["fails", "too-slow", "missing", "edits-the-tree"],
)
def test_layers_that_do_not_pass(project, task_at, monkeypatch, layer, says):
    task = task_at("BASELINE_VERIFIED")
    task.write_the_test()
    task.fix_the_bug()
    project.write("codegenie.toml", f"layers.T0 = {layer}")
    task.skip_gate()
    task.skip_gate()
    # Only the layers run. The test of the whole path has them after the gate's own pytest runs.
    monkeypatch.delitem(gates._CHECKS, "NARROW_GREEN")
    result = commands.advance(find_project(project.root, project.root), "BUG-1")
    (error,) = result.errors
    assert (error.exit_status, result.task.state) == (1, "IMPLEMENTING")
    assert says in error.message


def go_to_narrow_green(task, more_tests):
    """Go on from CONTEXT_READY, with more tests on the base commit, and a fix that breaks `half`."""
    project = task.project
    project.tests(f"import calc, os\n{more_tests}", "tests/test_more.py")
    project.edit("tests/test_it.py", "def test_half", "def unused_half")
    project.commit()
    task.start()
    assert task.advance() == (0, "BASELINE_VERIFIED")
    assert "test_known_failure" in task.said
    task.write_the_test()
    project.write("calc.py", FIX_THAT_BREAKS_HALF)
    assert [task.skip_gate() for _ in range(3)][-1] == "NARROW_GREEN"


@pytest.mark.req("REQ-TASK-02")
@pytest.mark.parametrize("needs", ["os.stat('env/pyvenv.cfg')", "os.environ['DATABASE']"])
def test_an_earlier_failure_excuses_no_other(project, task_at, needs):
    task = task_at("CONTEXT_READY")
    project.write("env/pyvenv.cfg", "")
    go_to_narrow_green(task, f"def test_it():\n    {needs}\n    assert calc.half(4) == 2\n")
    project.env["DATABASE"] = "up"
    assert task.advance() == (1, "NARROW_GREEN")
    assert "1 new failure: tests/test_more.py" in task.said


@pytest.mark.req("REQ-TASK-09")
def test_tests_that_the_settings_leave_out_are_a_risk(project, task_at):
    task = task_at("CONTEXT_READY")
    project.edit("pytest.ini", "-p codegenie", "-p codegenie -k 'not slow'")
    go_to_narrow_green(task, "def test_slow(): assert calc.half(4) == 2\n")
    task.advance()
    task.bundle()
    assert "pytest left out 1 test: tests/test_more.py::test_slow" in task.data["remaining_risks"]


@pytest.mark.req("REQ-TASK-08")
@pytest.mark.probe("task", "interrupted-sequence", caller="a user", consequence="data")
def test_a_kill_loses_nothing(project, task_at, tmp_path):
    task = task_at("IMPLEMENTING")
    pause = "import os, signal\nif path := os.environ.get('PAUSE'):\n    os.mkdir(path)\n    signal.pause()\n"
    project.write("calc.py", f"{pause}def add(a, b): return a + b\n")
    process = project.start("task", "advance", "BUG-1", PAUSE=str(tmp_path / "paused"))
    wait_until((tmp_path / "paused").exists)
    assert task.advance() == (1, "IMPLEMENTING")
    assert "BUSY" in task.said
    process.kill()
    process.communicate()
    assert task.advance() == (0, "NARROW_GREEN")
    assert "matches its checkpoint" in task.said
