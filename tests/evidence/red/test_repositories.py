"""`codegenie red` in repositories of each shape, and with each kind of install."""

import shutil

import pytest

from evidence_projects import AFTER, BEFORE, red
from harness import Sandbox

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
