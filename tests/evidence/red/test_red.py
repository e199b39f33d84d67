import json
import os
import shutil

import jsonschema
import pytest

from pytest_codegenie.schemas import load_schema

from harness import REPOSITORY, Sandbox

BEFORE = """
    def add(a, b): return a - b
    def first(items): return items[0]
    def same(a): return a
    def settings(): return {}
    def read(path): return open(path).read()
    def later(): raise NotImplementedError
    def spin():
        while True: pass
"""
AFTER = """
    def add(a, b): return a + b
    def first(items): return items[0] if items else None
    def same(a, strict=False): return a
    def settings(): return {"new": 1}
    def read(path): return open(path).read()
    def later(): return 1
    def spin(): return 1
    def brand_new(): return 1
"""
OLD_TESTS = """
    import calc
    req = pytest.mark.req

    @req("R-1")
    def test_old(): assert calc.same(1) == 1
"""


@pytest.fixture
def fixed(project):
    """The fix is in the working tree, and its tests are yet to be written."""
    project.spec("R-1", "R-2")
    project.write("calc.py", BEFORE)
    project.tests(OLD_TESTS)
    project.commit()
    project.write("calc.py", AFTER)
    return project


def add_tests(project, source):
    project.tests(
        OLD_TESTS + source.removeprefix("\n").replace("\n        ", "\n    ").replace("        ", "    ", 1)
    )


def red(project, *args, base="HEAD", **options):
    run = project.codegenie("red", f"--base={base}", "--json", *args, **options)
    assert run.status in (0, 1), run.words
    run.rows = {test["nodeid"].rpartition("::")[2]: test for test in run.envelope["data"]["tests"]}
    run.results = {name: test["result"] for name, test in run.rows.items()}
    return run


PROVEN = """
        @req("R-2")
        def test_sum(): assert calc.add(1, 2) == 3
"""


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
    add_tests(fixed, PROVEN + more.removeprefix("\n"))
    fixed.commit() if committed else fixed.git("add", "calc.py")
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


@pytest.mark.req("REQ-RED-03")
def test_characterization(fixed):
    add_tests(fixed, PROVEN.replace('"R-2"', '"R-2", characterization=True'))
    run = red(fixed)
    assert (run.status, run.rows["test_sum"]["holds"]) == (1, False)
    fixed.edit("tests/test_it.py", "add(1, 2) == 3", "add(1, 0) == 1")
    run = red(fixed)
    assert (run.status, run.results, run.rows["test_sum"]["holds"]) == (
        0,
        {"test_sum": "passes-on-base"},
        True,
    )


@pytest.mark.req("REQ-RED-04")
def test_which_tests_count(fixed):
    add_tests(
        fixed,
        """
        EXPECTED = -1
        @req("R-2")
        @pytest.mark.parametrize("b", [0])
        def test_cases(b): assert calc.add(1, b) == 1 + b
        @req("R-2")
        def test_constant(): assert calc.add(1, 2) == EXPECTED
        @req("R-2")
        def test_name(): assert calc.same(3) == 3
        def test_gets_a_marker(): assert calc.same(4) == 4
        @req("R-1")
        def test_edited(): assert calc.same(5) == 5
        """,
    )
    fixed.git("commit", "-m", "tests", "tests")
    run = red(fixed)
    assert (run.status, run.results, "nothing was shown" in run.words) == (0, {}, True)
    for old, new in [
        ("[0]", "[0, 2]"),
        ("EXPECTED = -1", "EXPECTED = 3\ndef test_unlinked(): assert calc"),
        ("test_name", "test_renamed"),
        ("def test_gets", '@req("R-2")\ndef test_gets'),
        ("same(5) == 5", "same(6) == 6"),
    ]:
        fixed.edit("tests/test_it.py", old, new)
    proven = {"test_cases[2]": "proven", "test_constant": "proven"}
    assert red(fixed).results == proven | {"test_edited": "passes-on-base"}
    run = red(fixed, "--select=R-2")
    assert (run.status, run.results, len(fixed.trace().trace["red"])) == (0, proven, 3)


FINDER = """
    import sys
    from importlib.machinery import PathFinder
    class Editable:
        def find_spec(self, name, path=None, target=None):
            return PathFinder.find_spec(name, [{!r}]) if name in ("calc", "extra") else None
    sys.meta_path.append(Editable())
"""


@pytest.mark.req("REQ-RED-05")
@pytest.mark.parametrize("install", ["path", "finder", "plain"])
def test_installs_do_not_leak_todays_code(project, tmp_path, install):
    folder = "src" if install == "plain" else "lib"
    project.spec("R-1", "R-2")
    project.write(f"{folder}/calc.py", BEFORE)
    project.commit()
    project.write(f"{folder}/calc.py", AFTER)
    project.write(f"{folder}/extra.py", "")
    site = Sandbox(tmp_path / "site-packages")
    if install == "plain":
        shutil.copytree(project.root / folder, site.root, dirs_exist_ok=True)
    elif install == "finder":
        site.write("sitecustomize.py", FINDER.format(str(project.root / folder)))
    project.tests("""
        import os, subprocess, sys
        import calc
        pytestmark = pytest.mark.req("R-1")
        def test_here(): assert calc.add(1, 2) == 3
        def test_child(): assert subprocess.check_output([sys.executable, "-c", "import calc; print(calc.add(1, 2))"]) == b"3\\n"
        def test_new_module(): assert __import__("extra")
        def test_own_env():
            env = {"PYTHONPATH": os.environ["SITE"]}
            assert subprocess.check_output([sys.executable, "-c", "import calc; print(calc.add(1, 2))"], env=env) == b"3\\n"
    """)  # noqa: E501
    installed = str(project.root / folder if install == "path" else site.root)
    proven = dict.fromkeys(["test_here", "test_child", "test_own_env"], "proven")
    assert red(project, PYTHONPATH=installed, SITE=installed).results == proven | {
        "test_new_module": "wrong-reason"
    }


@pytest.mark.req("REQ-RED-01")
def test_a_project_in_a_subfolder_with_moved_code_and_test_data(project):
    inner = Sandbox(project.root / "services/shop")
    inner.env = project.env
    inner.write("pytest.ini", "[pytest]\npythonpath = ../../common\n")
    inner.spec("R-1")
    project.write("common/calc.py", BEFORE)
    project.commit()
    (project.root / "common/calc.py").unlink()
    project.write("common/calc/__init__.py", AFTER)
    inner.write("tests/data/sum.txt", "3")
    inner.tests("""
        import calc, subprocess
        @pytest.mark.req("R-1")
        def test_sum():
            subprocess.run(["git", "rev-parse", "HEAD"], check=True)
            assert str(calc.add(1, 2)) == calc.read("tests/data/sum.txt")
    """)
    run = red(inner, cwd="tests")
    assert run.results == {"test_sum": "proven"}
    assert run.envelope["data"]["reverted"] == ["../../common/calc.py", "../../common/calc/__init__.py"]


@pytest.mark.req("REQ-RED-06")
def test_evidence_and_reports(fixed):
    add_tests(fixed, PROVEN)
    base = fixed.git("rev-parse", "HEAD")
    assert "proven tests/test_it.py::test_sum" in fixed.codegenie("red", "--base", "HEAD").words
    file = fixed.root / ".codegenie/evidence/red.json"
    stored = json.loads(file.read_text())
    jsonschema.validate(stored, load_schema("red"))
    steps = stored["checks"][0]["steps"]
    assert [(step["step"], step["exit_status"]) for step in steps] == [
        ("base", 1),
        ("head", 0),
        ("revert", 1),
    ]
    assert ("pytest" in steps[0]["command"], "assert -1 == 3" in steps[0]["output"]) == (True, True)
    kinds = ["md", "csv", "junit", "sarif", "needs", "html"]
    run = fixed.trace(*(f"--req-report={kind}:out/{kind}" for kind in kinds))
    assert [(r["result"], r["base"], r["outdated"]) for r in run.trace["red"]] == [("proven", base, "")]
    for text in (run.words, *((fixed.root / "out" / kind).read_text() for kind in kinds)):
        assert f"red: test_sum proven against {base[:7]}" in text
    shutil.copyfile(REPOSITORY / "fixtures/formats/red-1.json", file)
    assert [(r["result"], r["outdated"]) for r in fixed.trace().trace["red"]] == [("proven", "")]
    fixed.edit("tests/test_it.py", "== 3", "!= 0")
    assert "out of date: tests/test_it.py has changed" in fixed.trace().words


@pytest.mark.req("REQ-RED-07")
def test_errors(fixed, tmp_path):
    fixed.commit()
    fixed.git("clone", "--depth=1", fixed.root.as_uri(), str(tmp_path / "shallow"))
    for where, base, env, says in [
        (fixed, "nowhere", {}, "git does not know 'nowhere'"),
        (Sandbox(tmp_path / "shallow"), "HEAD~1", {}, "shallow"),
        (Sandbox(tmp_path / "plain"), "HEAD", {}, "no git repository"),
        (fixed, "HEAD", {"PATH": ""}, "git is not installed"),
    ]:
        run = where.codegenie("red", "--base", base, **env)
        assert (run.status, says in run.words, "Traceback" in run.words) == (2, True, False)
    fixed.write("tests/test_it.py", "def test_broken(:")
    run = fixed.codegenie("red", "--base=HEAD")
    assert (run.status, "tests/test_it.py" in run.words) == (3, True)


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


@pytest.mark.req("REQ-RED-04")
def test_a_parameter_that_changes_under_its_id(fixed):
    fixed.tests("""
        import time
        import calc
        @pytest.mark.req("R-1")
        @pytest.mark.parametrize("case", [{"a": 1}, {"a": 1, "b": object()}, {"a": 1, "at": time.time()}])
        def test_it(case): assert calc.same(case["a"]) == 1
    """)
    fixed.git("commit", "-m", "tests", "tests")
    fixed.edit("tests/test_it.py", '{"a": 1}', '{"a": 2}')
    assert red(fixed).results == {"test_it[case0]": "fails-on-head"}


@pytest.mark.req("REQ-RED-06")
@pytest.mark.parametrize("name", ["fees.json", "tests/helpers.py"])
def test_changed_data_and_helpers_outdate_a_result(fixed, name):
    fixed.write("tests/helpers.py", "")
    fixed.write(".gitignore", "__pycache__\n")
    fixed.git("add", "tests", ".gitignore")
    fixed.git("commit", "-m", "helpers")
    fixed.write("fees.json", "{}")
    fixed.write("README.md", "")
    add_tests(fixed, PROVEN)
    red(fixed)
    fixed.write("README.md", "Words.")
    assert [result["outdated"] for result in fixed.trace().trace["red"]] == [""]
    fixed.write(name, "[]")
    assert [result["outdated"] for result in fixed.trace().trace["red"]] == [f"{name} has changed"]
