"""A marker that reaches no test, beside one on a test that passed."""

import pytest

from harness import Sandbox
from marker_forms import DECORATES, LOST, MARK, METHOD, MISNAMED, REACHED, TEST, requirement_of, write_forms


def lost(run):
    return [place for code, place in run.findings if code == "lost-marker"]


def lost_keys(run):
    return {key for f in run.trace["findings"] if f["code"] == "lost-marker" for key in f["subjects"]}


def run_in_every_way(folder, forms):
    project = Sandbox(folder / "project")
    write_forms(project, forms)
    runs = {
        "whole": project.trace(),
        "xdist": project.trace("-n2"),
        "selected": project.trace("--req-select=R-*"),
        "first": project.save_trace("first.json", "test_first.py"),
        "cached": project.trace("test_first.py"),
        "rest": project.save_trace("rest.json", "tests"),
    }
    runs["merged"] = project.merge("first.json", "rest.json")
    return runs


@pytest.fixture(scope="module")
def reached(tmp_path_factory):
    return run_in_every_way(tmp_path_factory.mktemp("reached"), REACHED)


@pytest.fixture(scope="module")
def unreached(tmp_path_factory):
    return run_in_every_way(tmp_path_factory.mktemp("unreached"), LOST)


@pytest.mark.req("REQ-LOST-01", "REQ-LOST-04")
def test_every_form_that_is_lost(unreached):
    for way, run in unreached.items():
        assert {key: v for key, v in run.verdicts.items() if v != "incomplete"} == {}, way
    for way in ("whole", "xdist", "selected", "rest", "merged"):
        assert set(map(requirement_of, LOST)) - lost_keys(unreached[way]) == set(), way
    assert lost(unreached["whole"]) == lost(unreached["xdist"]) == lost(unreached["merged"])
    # No form may hide another by casting doubt on every requirement.
    first = unreached["first"].trace["run"]
    assert all(len(spot["could_link"]) == 1 for spot in first["blind_spots"])
    assert all(len(marker["requirements"]) == 1 for marker in first["lost_markers"])
    assert unreached["first"].trace["findings"] == unreached["cached"].trace["findings"]


@pytest.mark.req("REQ-LOST-02", "REQ-LOST-04")
def test_every_form_that_reaches_a_test(reached):
    for way in ("whole", "xdist", "merged"):
        assert {key: v for key, v in reached[way].verdicts.items() if v != "verified"} == {}, way
    for way in ("whole", "xdist", "rest", "merged"):
        assert lost(reached[way]) == [], way
    # Only running shows that a helper's marker gets to the test that calls it.
    assert lost_keys(reached["first"]) == {requirement_of("imported-late"), requirement_of("tagged")}
    verified = [key for key, verdict in reached["first"].verdicts.items() if verdict == "verified"]
    assert verified == [requirement_of("only-in-text")]


@pytest.fixture
def green(project):
    project.write("pytest.ini", "[pytest]\npythonpath = .\nmarkers = windows")
    project.spec("ID-1", "ID-2")
    project.tests('@pytest.mark.req("ID-1", "ID-2")\ndef test_ok(): assert id(0)', "test_ok.py")
    return project


def one(source):
    return source.replace('"ID"', '"ID-1"')


ONE_IS_INCOMPLETE = {"ID-1": "incomplete", "ID-2": "verified"}
ALL_VERIFIED = {"ID-1": "verified", "ID-2": "verified"}


@pytest.mark.req("REQ-LOST-01")
def test_what_the_user_is_told(green):
    green.tests(one(f"class LoanTests:\n    @{MARK}{METHOD}"))
    run = green.save_trace("trace.json", "--req-fail-under=50")
    assert (run.verdicts, lost(run)) == (ONE_IS_INCOMPLETE, ["tests/test_it.py:3"])
    assert run.reasons("ID-1") == "its marker at tests/test_it.py:3 reached no test"
    assert "The marker of ID-1 on LoanTests::test_x reached no test." in run.words
    assert green.codegenie("report", "trace.json", "--fail-under=50").status == 0
    assert green.codegenie("report", "trace.json", "--strict").status == 1
    assert green.merge("trace.json", "trace.json").trace["findings"] == run.trace["findings"]


@pytest.mark.req("REQ-LOST-01")
def test_a_qualifier_a_case_and_a_deferred_requirement(project):
    project.spec("AC-1", name="specs/a.md")
    project.spec("AC-1", name="specs/b.md")
    project.write(
        "specs/c.md",
        "| REQ ID | Summary | TEST IDs |\n|-|-|-|\n| REQ-1 | Now | TEST-1 |\n| REQ-2 | Later | Deferred |",
    )
    project.tests(
        f'pytestmark = pytest.mark.req(spec="a")\n@pytest.mark.req("AC-1, TEST-1, REQ-2"){MISNAMED}'
    )
    project.tests(TEST, "test_other.py")
    verdicts = {"a:AC-1": "incomplete", "b:AC-1": "untested", "REQ-1": "incomplete", "REQ-2": "incomplete"}
    assert project.trace().verdicts == project.trace("test_other.py").verdicts == verdicts


@pytest.mark.req("REQ-LOST-01", "REQ-LOST-04")
def test_generated_tests_in_a_file_that_did_not_run(green):
    library = "import sys\ndef scenarios(): sys._getframe(1).f_globals['test_made'] = lambda: 1 / 1"
    green.write("../site-packages/stories.py", library)
    green.env["PYTHONPATH"] = str(green.root.parent / "site-packages")
    green.tests(one(f"from stories import scenarios\npytestmark = {MARK}\nscenarios()"))
    run = green.save_trace("a.json", "test_ok.py")
    assert (run.verdicts, lost(run)) == (ONE_IS_INCOMPLETE, ["tests/test_it.py:3"])
    assert "Its file did not run (outside the paths on the command line)" in run.words
    green.save_trace("b.json", "tests")
    merged = green.merge("a.json", "b.json")
    assert (merged.verdicts, lost(merged)) == (ALL_VERIFIED, [])


@pytest.mark.req("REQ-LOST-04", "REQ-LOST-05")
@pytest.mark.parametrize("args", [[], ["--req-select=ID-*"]], ids=["whole", "selected"])
def test_a_test_that_only_one_platform_defines(green, args):
    green.tests(one(f"import os\nif os.environ.get('WINDOWS'):\n  @{MARK}\n  def test_x(): assert os"))
    assert lost(green.save_trace("a.json", *args)) == ["tests/test_it.py:4"]
    green.save_trace("b.json", *args, WINDOWS="1")
    merged = green.merge("a.json", "b.json")
    assert (merged.verdicts, lost(merged)) == (ALL_VERIFIED, [])


@pytest.mark.req("REQ-LOST-05")
def test_a_selection_keeps_its_own(green):
    green.tests(one(f"@{MARK}{MISNAMED}"))
    assert lost(green.save_trace("1.json", "--req-select=ID-1")) == ["tests/test_it.py:2"]
    other = green.save_trace("2.json", "--req-select=ID-2")
    assert (other.verdicts, other.findings) == ({"ID-2": "verified"}, [])
    assert green.merge("1.json", "2.json").verdicts == ONE_IS_INCOMPLETE


@pytest.mark.req("REQ-LOST-05")
@pytest.mark.parametrize(
    ("entry", "source"),
    [
        ("tests", f"@{MARK}{MISNAMED}"),
        ("tests/test_it.py::Old", f"class Old:\n    @{MARK}{METHOD}"),
        ("windows", f"if not pytest:\n  @pytest.mark.windows\n  @{MARK}\n  def test_x(): pass"),
        ("windows", f"@pytest.mark.windows\ndef test_x(request): request.applymarker({MARK})"),
        ("windows", f"pytestmark = [pytest.mark.windows, {MARK}]\npytest.importorskip('winreg'){TEST}"),
        (
            "windows",
            f"@pytest.fixture\ndef n(request): request.applymarker({MARK})\n"
            "@pytest.mark.windows\ndef test_x(n): pass",
        ),
    ],
)
def test_what_is_excluded_is_not_lost(green, entry, source):
    green.write("codegenie.toml", f"exclude_tests = [{entry!r}]")
    green.tests(one(source))
    for args in (["-m", "not windows"], ["test_ok.py"]):
        run = green.trace(*args)
        assert lost(run) == [], args


@pytest.mark.req("REQ-LOST-05")
def test_a_base_class_that_only_excluded_tests_use(green):
    green.write("codegenie.toml", 'exclude_tests = ["manual"]')
    green.tests(one(f"class Contract:\n    @{MARK}{METHOD}"), "contracts.py")
    green.tests("from contracts import Contract\nclass TestA(Contract): pass", "manual/test_it.py")
    green.write("conftest.py", "import contracts")
    run = green.trace("--ignore=manual")
    assert (run.verdicts, run.findings) == (ALL_VERIFIED, [])


@pytest.mark.req("REQ-LOST-01", "REQ-LOST-02")
def test_markers_made_before_tracing_starts(green):
    green.tests('USED = pytest.mark.req("ID-2")\nUNUSED = pytest.mark.req("ID-1")', "marks.py")
    green.write("conftest.py", "import marks")
    green.tests(f"from marks import USED\n@USED{TEST}")
    run = green.trace()
    assert (run.verdicts, lost(run)) == (ONE_IS_INCOMPLETE, ["marks.py:3"])


@pytest.mark.req("REQ-LOST-02")
def test_a_teams_own_decorator(green):
    source, _, helper = f'from shared import covers\n@covers("ID-1", "a note"){TEST}{DECORATES}'.partition(
        "---\n"
    )
    green.tests(helper.replace("(name):", "(name, note):"), "shared.py")
    green.tests(f"{source}# So that the file is parsed: req()")
    whole = green.trace()
    assert (whole.verdicts, lost(whole), lost(green.trace("test_ok.py"))) == (ALL_VERIFIED, [], [])


@pytest.mark.req("REQ-LOST-02")
def test_a_module_that_is_imported_under_two_names(green):
    green.tests(one(f"@{MARK}\ndef test_x(): assert id(0)\nVALUE = 1"))
    green.tests("from tests.test_it import VALUE\ndef test_y(): assert VALUE", "tests/test_more.py")
    run = green.trace()
    assert (run.verdicts, run.findings) == (ALL_VERIFIED, [])


MARKING_FIXTURE = one(f"@pytest.fixture\ndef tagged(request): request.node.add_marker({MARK})")


@pytest.mark.req("REQ-LOST-03", "REQ-LOST-04")
@pytest.mark.parametrize(
    ("second", "args"),
    [
        ("def test_b(tagged): assert 1 > 2", ["-k", "not test_b"]),
        ("@pytest.mark.skip\ndef test_b(tagged): pass", []),
        ("@pytest.fixture\ndef broken(): 1 / 0\ndef test_b(broken, tagged): pass", []),
    ],
    ids=["deselected", "skipped", "broken"],
)
def test_a_plugins_fixture_that_marked_one_test_and_not_another(green, second, args):
    green.write("conftest.py", 'pytest_plugins = ["tags"]')
    green.tests(MARKING_FIXTURE, "tags.py")
    green.tests(f"def test_a(tagged): assert id(0)\n{second}")
    assert green.save_trace("trace.json", *args).verdicts == ONE_IS_INCOMPLETE
    assert green.merge("trace.json").verdicts == ONE_IS_INCOMPLETE


@pytest.mark.req("REQ-LOST-03")
def test_one_parameter_that_fails_before_it_marks_itself(green):
    green.tests("""
        @pytest.mark.parametrize("n", [1, 2])
        def test_x(request, n):
            assert n == 2
            request.applymarker(pytest.mark.req(f"ID-{n}"))
    """)
    assert green.trace().verdicts["ID-1"] == "incomplete"


@pytest.mark.req("REQ-LOST-06")
def test_marked_files_outside_the_suite(green):
    green.write("pytest.ini", "[pytest]\ntestpaths = test_ok.py tests\nnorecursedirs = old")
    outside = ["integration/test_x.py", "tests/login_tests.py", "tests/old/test_y.py"]
    for name in (*outside, "build/test_x.py", "manual/test_x.py", "sample/test_x.py"):
        green.tests(one(f"@{MARK}{TEST}"), name)
    green.write("sample/codegenie.toml", "")
    green.write("codegenie.toml", 'exclude_tests = ["manual"]')
    green.write("tool.py", f"TEMPLATE = '@{MARK}'")
    run = green.save_trace("a.json")
    assert (run.verdicts, lost(run)) == (ALL_VERIFIED, [f"{name}:2" for name in outside])
    assert "This file marks ID-1, but lies outside the suite" in run.words
    green.save_trace("b.json", "integration")
    assert lost(green.merge("a.json", "b.json")) == [f"{name}:2" for name in outside[1:]]


@pytest.mark.req("REQ-LOST-01")
@pytest.mark.parametrize("options", [(), ("-n1",)])
@pytest.mark.parametrize("conftest", ["import contracts", 'pytest_plugins = ["contracts"]'])
def test_in_what_the_first_conftest_loads(green, conftest, options):
    green.write("codegenie.toml", 'markers = ["covers"]')
    green.write("conftest.py", conftest)
    base = f"class Used:\n    @{MARK}{METHOD}    @{MARK}\n    def check_y(self): assert 1 > 2"
    green.tests(one(base).replace("mark.req", "mark.covers"), "contracts.py")
    green.tests("import contracts\nclass TestA(contracts.Used): pass")
    run = green.trace(*options)
    assert (run.verdicts, lost(run)) == (ONE_IS_INCOMPLETE, ["contracts.py:5"])


@pytest.mark.req("REQ-LOST-02")
def test_a_pythonpath_with_dots(green):
    green.write("pytest.ini", "[pytest]\npythonpath = tests/../support")
    green.tests(one(f"class Base:\n    @{MARK}{METHOD}"), "support/contracts.py")
    green.tests("import contracts\nclass TestA(contracts.Base): pass")
    run = green.trace()
    assert (run.verdicts, lost(run)) == (ALL_VERIFIED, [])


@pytest.mark.req("REQ-LOST-02")
@pytest.mark.parametrize(
    ("body", "verdicts"), [("super().test_x()", ALL_VERIFIED), ("assert 1", ONE_IS_INCOMPLETE)]
)
def test_an_override_stands_in_only_if_it_runs_the_method(green, body, verdicts):
    override = f"class TestA(Base):\n    @{MARK}\n    def test_x(self): {body}"
    green.tests(one(f"class Base:\n    @{MARK}{METHOD}{override}"))
    assert green.trace().verdicts == verdicts
