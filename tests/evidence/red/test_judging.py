"""Which tests `codegenie red` calls proven, and why the others do not hold."""

import os

import pytest

from evidence_projects import PROVEN, add_tests, red


@pytest.mark.req("REQ-RED-01", "REQ-SCRATCH-01")
@pytest.mark.parametrize("committed", [False, True])
def test_proven(fixed, committed):
    more = """
        @req("R-2")
        def test_empty(): assert calc.first([]) is None
        @req("R-2")
        def test_stub(): assert calc.later() == 1
        @req("R-2")
        def test_raises():
            with pytest.raises(TypeError): calc.add({1}, {1})
    """
    add_tests(fixed, PROVEN, more)
    if committed:
        fixed.commit()
    else:
        fixed.git("add", "calc.py")
    os.utime(fixed.root / "pytest.ini", (1, 1))
    before = fixed.snapshot()
    run = red(fixed, base="HEAD~1" if committed else "main")
    names = ["test_empty", "test_raises", "test_stub", "test_sum"]
    assert (run.status, run.results) == (0, dict.fromkeys(names, "proven"))
    assert run.rows["test_empty"]["reason"] == "IndexError: list index out of range (calc.py:2)"
    assert fixed.snapshot() == before


@pytest.mark.req("REQ-RED-02")
def test_results_that_do_not_hold(fixed):
    fixed.write("data.txt", "new")
    fixed.write("extra/__init__.py", "")
    fixed.tests('import extra\n@pytest.mark.req("R-2")\ndef test_module(): assert extra', "tests/test_new.py")
    fixed.tests(
        'import absent\n@pytest.mark.req("R-2")\ndef test_lost(): assert absent', "tests/test_lost.py"
    )
    add_tests(
        fixed,
        """
        import os, pathlib
        @pytest.fixture
        def made(): return calc.first([])
        @req("R-2")
        def test_green(): assert calc.same(2) == 2
        @req("R-2")
        def test_name(): assert calc.brand_new() == 1
        @req("R-2")
        def test_hasattr(): assert hasattr(calc, "brand_new")
        @req("R-2")
        def test_keyword(): assert calc.same(1, strict=True) == 1
        @req("R-2")
        def test_import():
            from calc import brand_new
        @req("R-2")
        def test_fixture(made): assert made is None
        @req("R-2")
        def test_own_error(): assert calc.settings()["new"] == 1
        @req("R-2")
        def test_new_file(): assert calc.read("data.txt") == "new"
        @req("R-2")
        def test_hang(): assert calc.spin() == 1
        @req("R-2")
        def test_exit(): calc.add(1, 2) == 3 or os._exit(1)
        @req("R-2")
        def test_still_failing(): assert calc.add(1, 2) == 4
        @req("R-2")
        def test_skipped():
            assert calc.add(1, 2) == 3
            pytest.skip("later")
        @req("R-2")
        def test_red_only_once():
            was_there = os.path.exists("mark")
            pathlib.Path("mark").touch()
            assert was_there
        """,
    )
    run = red(fixed, "--timeout=1")
    wrong = "name hasattr keyword import fixture own_error new_file hang exit module"
    assert (run.status, run.results) == (
        1,
        {f"test_{name}": "wrong-reason" for name in wrong.split()}
        | dict.fromkeys(["test_green", "test_red_only_once"], "passes-on-base")
        | dict.fromkeys(["test_still_failing", "test_skipped", "test_lost"], "fails-on-head"),
    )
    assert "Commit a stub first" in run.rows["test_name"]["reason"]
    assert "No module named 'extra'" in run.rows["test_module"]["reason"]
    assert ("not-red", "tests/test_it.py:10") in fixed.trace("--ignore=tests/test_lost.py").findings


@pytest.mark.req("REQ-RED-02")
def test_a_missing_name_behind_an_assertion_and_state_left_by_a_failure(fixed):
    wrapped = (
        "def logged(f): return lambda *a, **k: f(*a, **k)\n@logged\ndef scale(a{}): return a\nITEMS = []\n"
    )
    fixed.write("more.py", wrapped.format(""))
    fixed.git("add", "more.py")
    fixed.git("commit", "-m", "more")
    fixed.write("more.py", wrapped.format(", b"))
    fixed.write("tool.py", "")
    fixed.tests(
        """
        import subprocess, sys, unittest
        import calc, more
        pytestmark = pytest.mark.req("R-2")
        def test_positional(): more.scale(2, 3)
        def test_command():
            done = subprocess.run([sys.executable, "-m", "tool"], capture_output=True, text=True)
            assert done.returncode == 0, done.stderr
        class Case(unittest.TestCase):
            def test_has(self): self.assertTrue(hasattr(calc, "brand_new"))
        def test_getattr(): assert callable(getattr(calc, "brand_new", None))
        def test_caught():
            try: calc.brand_new()
            except Exception: pytest.fail("it raised")
        def test_must_not_raise():
            try: calc.first([])
            except Exception: pytest.fail("it raised")
        def test_raise():
            more.ITEMS.append(1)
            if calc.add(1, 2) != 3: raise RuntimeError("wrong sum")
            more.ITEMS.clear()
        def test_bystander(): assert more.ITEMS == []
        """,
        "tests/test_new.py",
    )
    wrong = ["test_positional", "test_command", "test_has", "test_getattr", "test_caught"]
    assert red(fixed).results == dict.fromkeys(wrong, "wrong-reason") | {
        "test_must_not_raise": "proven",
        "test_raise": "proven",
        "test_bystander": "passes-on-base",
    }


@pytest.mark.req("REQ-RED-03")
def test_characterization(fixed):
    add_tests(fixed, PROVEN.replace('"R-2"', '"R-2", characterization=True'))
    run = red(fixed)
    assert (run.status, run.rows["test_sum"]["holds"]) == (1, False)
    fixed.edit("tests/test_it.py", "add(1, 2) == 3", "add(1, 0) == 1")
    run = red(fixed)
    assert (run.status, run.results) == (0, {"test_sum": "passes-on-base"})
    assert run.rows["test_sum"]["holds"] is True


@pytest.mark.req("REQ-RED-09")
def test_a_stub_proves_no_test_without_a_check(fixed):
    add_tests(
        fixed,
        """
        @req("R-1")
        def test_stub(): calc.later()
        @req("R-1")
        def test_crash(): calc.first([])
        @req("R-2", waive="it must only not raise")
        def test_waived_stub(): calc.later()
        """,
    )
    run = red(fixed)
    wrong = ["test_stub", "test_waived_stub"]
    assert (run.status, run.results) == (
        1,
        dict.fromkeys(wrong, "wrong-reason") | {"test_crash": "proven"},
    )
    assert "only a stub made it red" in run.rows["test_stub"]["reason"]
