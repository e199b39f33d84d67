"""Reading markers from source must agree with pytest, or say that it cannot tell."""

import re

import pytest

from harness import Sandbox

HELPERS = """
import enum, functools, pytest, unittest
LOGIN = "R-{n}-1"
class Ids(enum.StrEnum):
    LOGIN = "R-{n}-1"
req = pytest.mark.req
partial = functools.partial(req, note="x")
CASES = [pytest.param(1, marks=req(LOGIN)), 2]
def covers(*ids):
    "A team's own decorator."
    return pytest.mark.req(*ids)
def wraps(test):
    marked = pytest.mark.req(LOGIN)(test)
    return marked
@pytest.fixture(params=CASES)
def shared(request): pass
@req(LOGIN)
class Marked: pass
class Contract:
    @req(LOGIN)
    def test_contract(self): pass
class Checks(unittest.TestCase):
    @req(LOGIN)
    def test_check(self): pass
@req(LOGIN)
def test_shared(): pass
"""
TEST = "\ndef test_x(): pass"
PARAMETRIZED = "\ndef test_x(n): pass"
METHOD = "\n    def test_x(self): pass"

EXACT = {
    "plain": '@pytest.mark.req("R-{n}-1")' + TEST,
    "async": '@pytest.mark.req("R-{n}-1")\n@pytest.mark.skip\nasync def test_x(): pass',
    "aliased-import": 'import pytest as pt\n@pt.mark.req(id="R-{n}-1")' + TEST,
    "mark-import": 'from pytest import mark as m\n@m.req(["R-{n}-1"])' + TEST,
    "constant": 'AREA = "R-{n}"\n@pytest.mark.req(f"{AREA}-{1:d}")' + TEST,
    "sum": 'IDS = dict_ = {"a": ["R-{n}" + "-1"]}\n@pytest.mark.req(*IDS["a"])' + TEST,
    "module": 'pytestmark = [pytest.mark.filterwarnings("error")]\npytestmark += [pytest.mark.req("R-{n}-1")]'
    + TEST,
    "class": 'class TestA:\n    pytestmark = pytest.mark.req("R-{n}-1")' + METHOD,
    "nested-class": '@pytest.mark.req("R-{n}-1")\nclass TestA:\n  class TestB:' + METHOD,
    "unittest": 'import unittest\n@pytest.mark.req("R-{n}-1")\nclass Check(unittest.TestCase):' + METHOD,
    "conditional": 'if True:\n  @pytest.mark.req("R-{n}-1")\n  def test_x(): pass',
    "param": '@pytest.mark.parametrize("n", [pytest.param(1, marks=[pytest.mark.req("R-{n}-1")])])'
    + PARAMETRIZED,
    "comprehension": 'C = [pytest.param(v, marks=pytest.mark.req(i)) for i, v in [("R-{n}-1", 1)]]\n'
    '@pytest.mark.parametrize("n", C)' + PARAMETRIZED,
    "imported-constant": "from helpers{n} import LOGIN\n@pytest.mark.req(LOGIN)" + TEST,
    "imported-enum": "import helpers{n} as h\n@h.req(h.Ids.LOGIN.value)" + TEST,
    "imported-partial": "from helpers{n} import partial, LOGIN\n@partial(LOGIN)" + TEST,
    "imported-decorator": 'from helpers{n} import covers\n@covers("R-{n}-1")' + TEST,
    "imported-cases": 'from helpers{n} import CASES\n@pytest.mark.parametrize("n", CASES)' + PARAMETRIZED,
    "imported-base": "from helpers{n} import Marked\nclass TestA(Marked):" + METHOD,
    "inherited-test": "from helpers{n} import Contract\nclass TestA(Contract): pass",
    "imported-testcase": "from helpers{n} import Checks",
    "imported-test": "from helpers{n} import test_shared",
    "star": "from only_tests import *",
}
UNSURE = {
    "format": '@pytest.mark.req("R-{n}-" + str(1))' + TEST,
    "either": '@pytest.mark.req("R-{n}-1" if pytest else "R-{n}-9")' + TEST,
    "wrapper": "from helpers{n} import wraps\n@wraps" + TEST,
    "fixture": "from helpers{n} import shared\ndef test_x(shared): pass",
    "own-fixture": '@pytest.fixture(params=[pytest.param(1, marks=pytest.mark.req("R-{n}-1"))])'
    "\ndef n(): pass" + PARAMETRIZED,
    "fixture-chain": "from helpers{n} import shared\n@pytest.fixture\ndef n(shared): pass" + PARAMETRIZED,
    "globals": 'pytestmark = pytest.mark.req("R-{n}-1")\nglobals()["test_x"] = lambda: None',
    "dunder-test": '@pytest.mark.req("R-{n}-1")\ndef check(): pass\ncheck.__test__ = True',
    "call": TEST + '\ntest_x = pytest.mark.req("R-{n}-1")(test_x)',
    "statement": TEST + '\npytest.mark.req("R-{n}-1")(test_x)',
    "append": 'pytestmark = []\npytestmark.append(pytest.mark.req("R-{n}-1"))' + TEST,
    "loop": "for k in (1,):\n    def make(): pass\n"
    '    globals()[f"test_{k}"] = pytest.mark.req(f"R-{n}-{k}")(make)',
    "generate": "def pytest_generate_tests(metafunc):\n"
    '    metafunc.parametrize("n", [pytest.param(1, marks=pytest.mark.req("R-{n}-1"))])' + PARAMETRIZED,
    "getattr": '@getattr(pytest.mark, "qer"[::-1])("R-{n}-1")' + TEST,
}
NOTHING = {
    "comment": '# @pytest.mark.req("R-{n}-1")' + TEST,
    "string": 'SAMPLE = """\n@pytest.mark.req("R-{n}-1")\ndef test_y(): pass\n"""' + TEST,
    "data-named-test": "test_dir = pytest.__file__.upper()" + TEST,
    "metadata": '@pytest.mark.req(spec="spec", note="R-{n}-1")' + TEST,
    "data": '@pytest.mark.parametrize("n", ["R-{n}-1", *sorted("ab")])' + PARAMETRIZED,
    "other-decorator": 'from unittest import mock\n@mock.patch("os.getcwd")\ndef test_x(m): pass',
}
LOST = {
    "helper": '@pytest.mark.req("R-{n}-1")\ndef check(): pass' + TEST,
    "not-a-test-class": '@pytest.mark.req("R-{n}-1")\nclass Mixin:' + METHOD,
    "switched-off": '@pytest.mark.req("R-{n}-1")\nclass TestA:\n    __test__ = False' + METHOD,
    "main-guard": "from helpers{n} import wraps" + TEST + '\nif __name__ == "__main__": wraps(test_x)()',
    "unused-import": "from helpers{n} import LOGIN, covers" + TEST,
}
ALL = EXACT | UNSURE | NOTHING | LOST


def area(name):
    return re.sub("-", "", name).upper()


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    project = Sandbox(tmp_path_factory.mktemp("scan") / "project")
    project.write("pytest.ini", "[pytest]\npythonpath = support")
    project.spec(*(f"R-{area(name)}-1" for name in ALL))
    for name, source in ALL.items():
        project.write(f"support/helpers{area(name)}.py", HELPERS.replace("{n}", area(name)))
        project.tests(source.replace("{n}", area(name)), f"tests/test_{area(name)}.py")
    project.write("support/only_tests.py", "from helpersSTAR import test_shared")
    project.tests("def test_nothing(): pass", "test_first.py")
    return project.trace(), project.trace("test_first.py")


def linked(run, name):
    return {nodeid.partition("[")[0] for nodeid in run.requirement(f"R-{area(name)}-1")["tests"]}


@pytest.mark.req("REQ-VERDICT-04")
@pytest.mark.parametrize("name", EXACT)
def test_finds_the_tests_that_pytest_finds(runs, name):
    collected, from_source = runs
    assert linked(from_source, name) == linked(collected, name) != set()
    assert from_source.verdicts[f"R-{area(name)}-1"] == "incomplete"
    assert "might link" not in from_source.reasons(f"R-{area(name)}-1")


@pytest.mark.req("REQ-VERDICT-05")
@pytest.mark.parametrize("name", UNSURE)
def test_says_what_it_cannot_tell(runs, name):
    collected, from_source = runs
    assert linked(collected, name) != set()
    assert from_source.verdicts[f"R-{area(name)}-1"] == "incomplete"
    assert re.match(
        rf"tests/test_{area(name)}.py:\d+ might link it", from_source.reasons(f"R-{area(name)}-1")
    )


@pytest.mark.req("REQ-VERDICT-04")
@pytest.mark.parametrize("name", NOTHING)
def test_invents_no_link(runs, name):
    assert [run.verdicts[f"R-{area(name)}-1"] for run in runs] == ["untested", "untested"]


@pytest.mark.req("REQ-VERDICT-04", "REQ-LOST-01")
@pytest.mark.parametrize("name", LOST)
def test_a_marker_that_no_test_gets_links_none(runs, name):
    for run in runs:
        assert (linked(run, name), run.verdicts[f"R-{area(name)}-1"]) == (set(), "incomplete")
        assert "reached no test" in run.reasons(f"R-{area(name)}-1")
        assert "might link" not in run.reasons(f"R-{area(name)}-1")


@pytest.mark.req("REQ-VERDICT-04")
def test_base_class_from_an_installed_package(project):
    project.spec("R-A-1")
    project.write("../site-packages/contracts/__init__.py", "from .base import Contract")
    project.write("../site-packages/contracts/base.py", HELPERS.replace("{n}", "A"))
    project.tests("import contracts\nclass TestMine(contracts.Contract): pass")
    project.tests('@pytest.mark.req("R-A-1")' + TEST, "test_first.py")
    run = project.trace("test_first.py", PYTHONPATH=str(project.root.parent / "site-packages"))
    assert "tests/test_it.py::TestMine::test_contract did not run" in run.reasons("R-A-1")


@pytest.mark.req("REQ-VERDICT-05")
def test_a_list_that_changes_is_no_constant(project):
    project.spec("R-A-1", "R-A-2")
    project.tests('IDS = ["R-A-1"]\nIDS.append("R-A-2")\n@pytest.mark.req(IDS)' + TEST)
    project.tests('@pytest.mark.req("R-A-2")' + TEST, "test_first.py")
    assert project.trace("test_first.py").verdicts["R-A-2"] == "incomplete"


@pytest.mark.req("REQ-VERDICT-03")
@pytest.mark.parametrize(
    "source",
    [
        '@pytest.mark.req("R-A-1")' + TEST + TEST,
        'if not pytest:\n  @pytest.mark.req("R-A-1")\n  def test_x(): pass',
        'class TestA:\n    def __init__(self): pass\n    @pytest.mark.req("R-A-1")' + METHOD,
    ],
    ids=["redefined", "conditional", "class-with-init"],
)
def test_a_marked_test_that_pytest_passes_over(project, source):
    project.spec("R-A-1")
    project.tests(source + '\n@pytest.mark.req("R-A-1")\ndef test_other(): pass')
    run = project.trace()
    assert run.verdicts == {"R-A-1": "incomplete"}
    assert "did not run: pytest did not collect it" in run.reasons("R-A-1")


@pytest.mark.req("REQ-VERDICT-05")
@pytest.mark.parametrize(
    ("name", "source"),
    [
        (
            "tests/test_more.py",
            'def describe_login():\n    @pytest.mark.req("R-A-1")\n    def it_works(): pass',
        ),
        ("tests/conftest.py", "from helpers import shared"),
    ],
    ids=["nested-functions", "fixture-imported-by-conftest"],
)
def test_marks_that_belong_to_no_test_that_we_know(project, name, source):
    project.spec("R-A-1")
    project.write("helpers.py", HELPERS.replace("{n}", "A"))
    project.tests(TEST)
    project.tests(source, name)
    project.tests('@pytest.mark.req("R-A-1")' + TEST, "test_first.py")
    assert f"{name}:1 might link it" in project.trace("test_first.py").reasons("R-A-1")
