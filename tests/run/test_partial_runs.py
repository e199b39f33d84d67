"""A linked test that never ran, beside one that passed."""

import pytest

pytestmark = pytest.mark.req("REQ-VERDICT-03")
both_ways = pytest.mark.parametrize(
    "workers", [[], pytest.param(["-n2"], marks=pytest.mark.req("REQ-VERDICT-02"))], ids=["serial", "xdist"]
)

SECOND = """
@pytest.mark.slow
@pytest.mark.req("R-A-1")
def test_second(): pass
"""


@pytest.fixture
def project(project):
    project.write("pytest.ini", "[pytest]\nmarkers = slow\n")
    project.spec("R-A-1", "R-A-2")
    project.tests('@pytest.mark.req("R-A-1", "R-A-2")\ndef test_first(): pass', "tests/test_a.py")
    project.tests(SECOND, "tests/test_b.py")
    return project


def assert_incomplete(run, cause, other="verified"):
    assert run.verdicts == {"R-A-1": "incomplete", "R-A-2": other}
    assert "test_second" in run.reasons("R-A-1")
    assert cause in run.reasons("R-A-1")
    assert run.trace["run"]["complete"] is False
    assert any(cause in reason for reason in run.trace["run"]["partial_reasons"])
    assert run.status != 0


@both_ways
@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["-k", "first"], "deselected by -k 'first'"),
        (["-m", "not slow"], "deselected by -m 'not slow'"),
        (["--deselect", "tests/test_b.py"], "deselected by --deselect"),
        (["tests/test_a.py"], "outside the paths on the command line"),
        (["tests/test_a.py::test_first"], "outside the paths on the command line"),
        (["--ignore=tests/test_b.py"], "dropped by --ignore"),
        (["--ignore-glob=*_b.py"], "dropped by --ignore-glob"),
    ],
)
def test_left_out_by_an_option(project, workers, args, cause):
    assert_incomplete(project.trace("--req-strict", *workers, *args), cause)


@both_ways
@pytest.mark.parametrize("flag", ["--setup-only", "--collect-only", "--setup-plan"])
def test_modes_that_run_nothing(project, workers, flag):
    assert_incomplete(project.trace("--req-strict", *workers, flag), flag, other="incomplete")


@both_ways
def test_everything_deselected(project, workers):
    run = project.trace(*workers, "-k", "nothing")
    assert_incomplete(run, "deselected by -k", other="incomplete")


@pytest.mark.req("REQ-VERDICT-07")
@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("pytest.ini", "[pytest]\nmarkers = slow\naddopts = -m 'not slow'", "addopts: -m 'not slow'"),
        ("pytest.ini", "[pytest]\naddopts = --ignore tests/test_b.py", "addopts: --ignore"),
        ("pytest.ini", "[pytest]\naddopts = tests/test_a.py", "the paths in addopts"),
        ("tests/conftest.py", "collect_ignore = ['test_b.py']", "collect_ignore in tests/conftest.py"),
        ("tests/conftest.py", "collect_ignore_glob = ['*_b.py']", "collect_ignore_glob in tests/conftest.py"),
        ("conftest.py", "def pytest_collection_modifyitems(items): del items[1:]", "removed by a plugin"),
    ],
)
def test_left_out_by_a_setting(project, name, text, cause):
    project.write(name, text)
    assert_incomplete(project.trace("--req-strict"), cause)


@both_ways
@pytest.mark.parametrize("same_file", [False, True])
def test_last_failed(project, workers, same_file):
    first = '@pytest.mark.req("R-A-1", "R-A-2")\ndef test_first(): assert {}\n' + (
        SECOND if same_file else ""
    )
    if same_file:
        (project.root / "tests/test_b.py").unlink()
    project.tests(first.format("False"), "tests/test_a.py")
    assert project.pytest().status == 1
    project.tests(first.format("1"), "tests/test_a.py")
    assert_incomplete(project.trace("--req-strict", "--lf", *workers), "--lf")


@pytest.mark.parametrize("workers", [[], ["-n1"]], ids=["serial", "xdist"])
@pytest.mark.parametrize(
    ("statement", "args", "cause"),
    [
        ("assert False", ["-x"], "-x or --maxfail"),
        ("os.kill(os.getpid(), signal.SIGINT); time.sleep(9)", [], "interrupted"),
        ("pytest.exit('enough', returncode=0)", [], "the run"),
    ],
    ids=["exitfirst", "ctrl-c", "exit"],
)
def test_stopped_early(project, workers, statement, args, cause):
    # xdist has tests under way when it stops, so the linked one comes well after.
    fillers = "@pytest.mark.parametrize('n', range(20))\ndef test_filler(n): time.sleep(0.1)"
    project.tests(f"import os, signal, time\ndef test_stop(): {statement}\n{fillers}", "tests/test_aa.py")
    assert_incomplete(project.trace("--req-strict", *workers, *args), cause)


@both_ways
@pytest.mark.parametrize("statement", ["raise KeyboardInterrupt", "pytest.exit('enough', returncode=0)"])
def test_the_interrupted_test_itself_did_not_finish(project, workers, statement):
    project.tests(SECOND.replace("pass", statement), "tests/test_b.py")
    run = project.trace("--req-strict", *workers)
    assert (run.verdicts["R-A-1"], run.status != 0) == ("incomplete", True)


@both_ways
def test_import_error(project, workers):
    project.tests("import not_installed\n" + SECOND, "tests/test_b.py")
    run = project.trace("--continue-on-collection-errors", *workers)
    assert_incomplete(run, "tests/test_b.py could not be collected (ModuleNotFoundError: No module named")
    assert project.trace(*workers).verdicts["R-A-1"] == "incomplete"


@both_ways
def test_module_level_importorskip(project, workers):
    project.tests("numpy = pytest.importorskip('not_installed')\n" + SECOND, "tests/test_b.py")
    assert_incomplete(project.trace("--req-strict", *workers), "was skipped at collection (could not import")


@both_ways
def test_one_parameter_or_class_on_the_command_line(project, workers):
    project.tests(
        """
        @pytest.mark.req("R-A-1")
        @pytest.mark.parametrize("n", [1, 2])
        def test_second(n): pass

        class TestOther:
            @pytest.mark.req("-".join("RA2"))
            def test_other(self): pass
        """,
        "tests/test_b.py",
    )
    run = project.trace("--req-strict", "tests/test_a.py", "tests/test_b.py::test_second[1]", *workers)
    assert_incomplete(run, "outside the paths", other="incomplete")
    assert "test_second[2] did not run" in run.reasons("R-A-1")
    assert "TestOther::test_other did not run" in run.reasons("R-A-2")


def test_a_partial_run_that_misses_no_linked_test_passes(project):
    project.tests("def test_unlinked(): pass", "tests/test_c.py")
    run = project.trace("--req-strict", "tests/test_a.py", "tests/test_b.py")
    assert (run.status, set(run.verdicts.values()), run.trace["run"]["complete"]) == (0, {"verified"}, False)


@pytest.mark.req("REQ-VERDICT-07")
def test_from_a_subfolder(project):
    project.write("codegenie.toml", 'specs = ["specs"]')
    project.write("tests/unit/pytest.ini", "[pytest]")
    project.tests('@pytest.mark.req("R-A-2")\ndef test_unit(): pass', "tests/unit/test_u.py")
    (project.root / "tests/test_a.py").unlink()
    run = project.trace("--req-strict", cwd="tests/unit")
    assert run.verdicts == {"R-A-1": "incomplete", "R-A-2": "verified"}
    assert run.requirement("R-A-2")["tests"] == ["tests/unit/test_u.py::test_unit"]


@pytest.mark.req("REQ-VERDICT-07")
def test_what_is_outside_the_suite(project):
    project.write("pytest.ini", "[pytest]\ntestpaths = tests\nnorecursedirs = data\nmarkers = slow")
    failing = '@pytest.mark.req("R-A-1")\ndef test_no(): assert False'
    for name in ("scripts/test_x.py", "tests/data/test_y.py", "tests/helper.py", "tests/sample/test_z.py"):
        project.tests(failing, name)
    project.write("tests/sample/pyproject.toml", "[tool.codegenie]")
    run = project.trace()
    assert (set(run.verdicts.values()), run.trace["run"]["complete"]) == ({"verified"}, True)
    assert project.trace("tests/sample").trace["requirements"] == []


@pytest.mark.req("REQ-VERDICT-07")
@pytest.mark.parametrize("entry", ["tests/test_b.py", "slow and not smoke", "tests/test_b.py::test_second"])
@pytest.mark.parametrize("args", [["-m", "not slow"], ["tests/test_a.py"]], ids=["collected", "uncollected"])
def test_exclude_tests(project, entry, args):
    project.write("codegenie.toml", f"exclude_tests = [{entry!r}]")
    run = project.trace("--req-strict", *args)
    assert (run.status, run.trace["run"]["complete"], run.trace["run"]["exclude_tests"]) == (0, True, [entry])
    assert f"exclude_tests: {entry}" in run.words


@pytest.mark.req("REQ-VERDICT-05")
@pytest.mark.parametrize(
    ("name", "text", "verdicts"),
    [
        ("tests/test_b.py", "def test_b(:", ["incomplete", "incomplete"]),
        ("tests/test_b.py", "@pytest.mark.req(open('f').read())\ndef test_b(): pass", ["incomplete"] * 2),
        (
            "tests/conftest.py",
            "def pytest_collection_modifyitems(items):\n"
            "    for item in items:\n"
            "        if 'second' in item.name: item.add_marker(pytest.mark.req('R-A-2'))",
            ["incomplete", "incomplete"],
        ),
        (
            "tests/test_b.py",
            "def test_b(request): request.applymarker(pytest.mark.req('R-A-1'))",
            ["incomplete", "verified"],
        ),
    ],
    ids=["syntax-error", "computed", "conftest-hook", "applymarker"],
)
def test_links_that_cannot_be_worked_out(project, name, text, verdicts):
    project.tests(text, name)
    run = project.trace("--req-fail-under=0", "tests/test_a.py")
    assert list(run.verdicts.values()) == verdicts
    assert any(
        reason.startswith(f"cannot tell what {name}") for reason in run.trace["run"]["partial_reasons"]
    )
    assert run.status == 1


@pytest.mark.req("REQ-VERDICT-05")
def test_deselected_test_that_would_have_marked_itself(project):
    project.tests("def test_b(request): request.applymarker(pytest.mark.req('R-A-1'))", "tests/test_b.py")
    assert project.trace("-k", "first").verdicts == {"R-A-1": "incomplete", "R-A-2": "verified"}


@pytest.mark.req("REQ-VERDICT-04")
def test_uncollected_file_is_never_imported(project):
    project.tests("open('imported', 'w')\n" + SECOND, "tests/test_b.py")
    assert project.trace("tests/test_a.py").verdicts["R-A-1"] == "incomplete"
    assert "imported" not in project.files()


MARKING_HOOK = """
@pytest.hookimpl({order})
def pytest_collection_modifyitems(items):
    {before}
    for item in items: item.add_marker(pytest.mark.req("R-A-1"))
"""


@pytest.mark.req("REQ-VERDICT-05", "REQ-GATE-04")
@pytest.mark.parametrize(
    ("order", "args", "verdict"),
    [
        ("", ["tests/test_b.py::test_good", "tests/test_a.py"], "incomplete"),
        ("", ["-k", "not bad"], "incomplete"),
        ("trylast=True", ["-k", "not bad"], "incomplete"),
        ("wrapper=True", ["--req-select=R-A-1"], "failed"),
    ],
)
def test_marks_from_a_hook_that_missed_a_test(project, order, args, verdict):
    project.tests("def test_good(): pass\ndef test_bad(): assert False", "tests/test_b.py")
    project.tests(MARKING_HOOK.format(order=order, before="yield" * ("wrapper" in order)), "conftest.py")
    assert project.trace(*args).verdicts["R-A-1"] == verdict
