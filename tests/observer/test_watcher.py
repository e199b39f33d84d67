"""What the watcher inside a child process makes of pytest's reports, exceptions and calls."""

import sys

import pytest

from pytest_codegenie._util.scratch import Scratch
from pytest_codegenie.observer.layout import Layout
from pytest_codegenie.workspace.observing import Observer

from evidence_projects import use_plain_pytest
from harness import Sandbox

CODE = """
    def one(): return 1
    def crash(): return {}["key"]
    def guarded(): assert False
    def assert_positive(number): assert number > 0
"""
TESTS = """
    import multiprocessing, unittest, warnings
    import calc
    from pytest_codegenie import assert_peak_memory, assert_source_forbids
    pytestmark = pytest.mark.req("R-1")

    @pytest.fixture
    def broken(): raise OSError("no server")
    @pytest.fixture
    def untidy():
        yield
        raise OSError("still open")

    def test_passed(): assert calc.one() == 1
    def test_skipped(): pytest.skip("later")
    @pytest.mark.xfail(reason="known")
    def test_xfailed(): assert calc.one() == 2
    @pytest.mark.xfail(reason="known")
    def test_xpassed(): assert calc.one() == 1
    @pytest.mark.xfail(strict=True)
    def test_strict(): assert calc.one() == 1
    def test_setup(broken): pass
    def test_teardown(untidy): pass
    def test_assert(): assert calc.one() == 2
    def test_fail(): pytest.fail("no")
    def test_crash(): calc.crash()
    def test_guard(): calc.guarded()
    def test_helper(): calc.assert_positive(0)
    def test_name(): calc.absent()
    def test_hasattr(): assert hasattr(calc, "absent")
    async def test_async(): pass

    def test_raises():
        with pytest.raises(KeyError): calc.crash()
    def test_warns():
        with pytest.warns(UserWarning): warnings.warn("old")
    class Case(unittest.TestCase):
        def test_unittest(self): self.assertRaises(KeyError, calc.crash)
    def test_process():
        process = multiprocessing.Process(target=calc.one)
        process.start()
        process.join()
    def test_interdict(): assert_source_forbids(calc, "os.open")
    def test_memory():
        with assert_peak_memory("10 MiB"): calc.one()
    @pytest.mark.parametrize("expectation", [pytest.raises(KeyError)], ids=["raises"])
    def test_given(expectation):
        with expectation: calc.crash()
    def test_after_memory(): assert calc.guarded and calc.one() == 1
"""


@pytest.fixture(scope="module")
def scenarios(tmp_path_factory):
    project = use_plain_pytest(Sandbox(tmp_path_factory.mktemp("watched") / "project"))
    project.spec("R-1")
    project.write("calc.py", CODE)
    project.tests(TESTS)
    return project


@pytest.fixture(scope="module")
def seen(scenarios):
    """The observation of each test, by its name without `test_`."""
    root = scenarios.root.resolve()
    with Scratch() as scratch:
        observer = Observer(scratch, root, root, Layout([]), env=scenarios.env)
        observed = observer.observe(None, limit=60, footprints=True)
    return {nodeid.rpartition("::test_")[2]: each for nodeid, each in observed.tests.items()}


@pytest.mark.req("REQ-EVIDENCE-01")
def test_outcomes_are_those_of_a_traced_run(scenarios, seen):
    traced = {test["nodeid"]: test["outcome"] for test in scenarios.trace().trace["tests"]}
    assert {each.test: each.outcome for each in seen.values()} == traced
    for outcome in ("passed", "skipped", "xfailed", "xpassed"):
        assert seen[outcome].outcome == outcome
    assert (seen["skipped"].message, seen["xpassed"].message) == ("later", "known")


@pytest.mark.req("REQ-MUTATE-02", "REQ-RED-02")
def test_how_each_test_failed(seen):
    failed = {name: each for name, each in seen.items() if each.outcome == "failed"}
    assert {name: (each.phase, each.kind) for name, each in failed.items()} == {
        "setup": ("setup", "assertion"),
        "teardown": ("teardown", "assertion"),
        "strict": ("call", "assertion"),
        "assert": ("call", "assertion"),
        "fail": ("call", "assertion"),
        "helper": ("call", "assertion"),
        "hasattr": ("call", "assertion"),
        "async": ("call", "assertion"),
        "crash": ("call", "crash"),
        "guard": ("call", "crash"),
        "name": ("call", "crash"),
    }
    assert [name for name, each in failed.items() if each.missing_name] == ["name", "hasattr"]
    assert [name for name, each in failed.items() if each.missing_async_plugin] == ["async"]
    assert seen["crash"].summary == "KeyError: 'key' (calc.py:2)"


@pytest.mark.req("REQ-MUTATE-03", "REQ-MUTATE-06")
def test_footprints(seen):
    assert seen["passed"].body["lines"]["calc.py"] == [1]
    assert seen["after_memory"].body["lines"] == {"calc.py": [1], "tests/test_it.py": [49]}
    assert {name: each.body["signs"] for name, each in seen.items() if each.body["signs"]} == {
        "raises": ["expects-exception"],
        "warns": ["expects-exception"],
        "unittest": ["expects-exception"],
        "process": ["child-process"],
        "interdict": ["source-interdict"],
        "memory": ["memory-limit", "unwatched"],
        "given[raises]": ["expects-exception"],
    }


def test_the_shared_modules_need_neither_pytest_nor_a_plan(project):
    imports = "from pytest_codegenie.observer import attempts, layout, outcomes, signs"
    run = project.run(sys.executable, "-c", f"import sys; {imports}; print('pytest' in sys.modules)")
    assert run.stdout == "False\n"
