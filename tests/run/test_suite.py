"""Which files are the suite: in a monorepo, and where an installed copy runs."""

import shutil

import pytest

PASSING = '@pytest.mark.req("R-A-1")\ndef test_it(): assert id(0)'


@pytest.mark.req("REQ-LOST-07")
@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("pyproject.toml", "[tool.pytest.ini_options]\ntestpaths = ['checks']\npython_files = 'check_*.py'"),
        ("pytest.toml", "[pytest]\ntestpaths = ['checks']\npython_files = ['check_*.py']"),
        ("setup.cfg", "[tool:pytest]\ntestpaths =\n  checks\npython_files = check_*.py"),
    ],
)
def test_each_package_of_a_monorepo_has_its_own_settings(project, name, settings):
    project.spec("R-A-1")
    (project.root / "pytest.ini").unlink()
    project.write("codegenie.toml", 'specs = ["specs"]')
    project.write("a/pytest.ini", "[pytest]\ntestpaths = tests")
    project.write(f"b/{name}", settings)
    for file in ("a/tests/test_a.py", "b/checks/check_b.py", "c/test_c.py"):
        project.tests(PASSING, file)
    for file in ("a/scripts/test_no.py", "b/checks/test_no.py"):
        project.tests("def test_no(): assert 1 > 2", file)
    run = project.save_trace("a.json", cwd="a")
    assert {test["nodeid"]: test["outcome"] for test in run.trace["tests"]} == {
        "a/tests/test_a.py::test_it": "passed",
        "b/checks/check_b.py::test_it": "not-run",
        "c/test_c.py::test_it": "not-run",
    }
    assert "did not run: outside the package that pytest ran in" in run.reasons("R-A-1")
    if name != "pytest.toml":  # pytest 8 does not read it.
        project.save_trace("b.json", cwd="b")
        project.save_trace("c.json", cwd="c")
        merged = project.merge("a.json", "b.json", "c.json")
        assert (merged.verdicts, merged.findings) == ({"R-A-1": "verified"}, [])


@pytest.fixture
def installed(project):
    project.spec("R-A-1")
    project.write("pytest.ini", "[pytest]")
    for package in ("src/shop", "src/shop/tests"):
        project.write(f"{package}/__init__.py", "")
    project.tests(
        "class Base:\n    @pytest.mark.req('R-A-1')\n    def test_x(self): assert self", "src/shop/base.py"
    )
    project.tests(
        f"from shop.base import Base\nclass TestA(Base): pass\n{PASSING}", "src/shop/tests/test_it.py"
    )
    site = project.root.parent / "site-packages"
    shutil.copytree(project.root / "src", site)
    project.env["PYTHONPATH"] = str(site)
    return project


@pytest.mark.req("REQ-LOST-08")
@pytest.mark.parametrize("workers", [[], ["-n1"]], ids=["serial", "xdist"])
def test_an_installed_copy_stands_for_the_project(installed, workers):
    run = installed.trace("--req-strict", "--pyargs", "shop", *workers)
    assert (run.status, run.findings, run.trace["run"]["complete"]) == (0, [], True)
    assert [(test["nodeid"], test["source"]["path"]) for test in run.trace["tests"]] == [
        ("src/shop/tests/test_it.py::TestA::test_x", "src/shop/base.py"),
        ("src/shop/tests/test_it.py::test_it", "src/shop/tests/test_it.py"),
    ]


@pytest.mark.req("REQ-LOST-08")
def test_an_outdated_copy_does_not(installed):
    installed.edit("src/shop/tests/test_it.py", "id(0)", "not id(0)")
    assert installed.trace("--pyargs", "shop").verdicts == {"R-A-1": "incomplete"}
