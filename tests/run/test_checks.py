import pytest

HELPERS = """
    def same(a, b):
        assert a == b
    def relay(a):
        same(a, 1)
    def build():
        return 1
    class Rig:
        def run(self): return 1
        def holds(self): same(1, 1)
"""
TESTS = '''
    import functools, subprocess, sys, unittest
    from unittest import mock
    import jsonschema
    from hypothesis import given, strategies
    import calc, helpers
    from calc import check_password
    from helpers import Rig, build, relay

    pytestmark = pytest.mark.req("R-1")

    @pytest.fixture
    def rig(): return Rig()
    @pytest.fixture
    def watched():
        yield
        assert calc.one()
    def twice(test):
        @functools.wraps(test)
        def wrapper(): assert test() == test()
        return wrapper

    def test_no_pass(): pass
    def test_no_call(): calc.one()
    def test_no_comparison(): calc.one() == 2
    def test_no_truth():
        calc.one()
        assert True, "done"
    def test_no_doubt(): assert 1 == 1
    def test_no_comment():
        """assert that it works"""
        calc.one()  # assert calc.one()
    def test_no_production(): check_password(); calc.check_password()
    def test_no_helper(): build(); helpers.build()
    def test_no_fixture(rig): rig.run()
    @pytest.mark.parametrize("expected", [1, 2])
    def test_no_parameters(expected): calc.one()
    @given(strategies.none())
    def test_no_property(n): calc.one()
    class TestIt:
        def ask(self): assert calc.one()
        def test_no_method(self): calc.one()
        def test_method(self): self.ask()
    class Case(unittest.TestCase):
        def test_no_case(self): calc.one()
        def test_case(self): self.assertEqual(calc.one(), 1)

    def test_assert(): assert calc.one()
    def test_nested():
        def inner(): assert calc.one()
        inner()
    def test_helper(): relay(1)
    def test_module(): helpers.same(1, 1)
    def test_local_import():
        from helpers import relay as passing_on
        passing_on(1)
    def test_fixture(rig): rig.holds()
    def test_teardown(watched): calc.one()
    def test_no_own_mock(): mock.Mock().assert_not_called()
    def test_mock():
        with mock.patch("calc.check_password") as checking:
            calc.one()
        checking.assert_not_called()
    def test_raises():
        with pytest.raises(TypeError): calc.one(1)
    def test_fail(): calc.one() or pytest.fail("none")
    def test_raise():
        if not calc.one(): raise AssertionError
    def test_process(): subprocess.run([sys.executable, "-V"], check=True)
    def test_library(): jsonschema.validate(1, {})
    @twice
    def test_decorator(): calc.one()
    @pytest.mark.parametrize("judge", [build, relay])
    def test_given(judge): judge(1) if judge is relay else None
    @pytest.mark.parametrize("judge", [relay])
    def test_parameter(judge): judge(1)
    @given(strategies.none())
    def test_property(n): assert n is None
    @pytest.mark.peak_memory("1 MiB")
    def test_marker(): calc.one()
    @pytest.mark.req("R-1", waive="it must not raise")
    def test_waived(): calc.one()
'''


@pytest.mark.req("REQ-MUTATE-11")
@pytest.mark.parametrize("args", [[], ["-n2"], ["--assert=plain"]], ids=["serial", "xdist", "plain"])
def test_no_assertion(project, args):
    project.spec("R-1")
    project.write("calc.py", "def one(): return 1\ndef check_password(): assert one()\n")
    project.write("tests/helpers.py", HELPERS)
    project.tests(TESTS)
    project.tests("def test_unlinked(): pass", "tests/test_other.py")
    run = project.trace("--req-strict", *args)
    warned = [f["message"].split()[0].rpartition("::")[2] for f in run.trace["findings"]]
    assert (run.status, warned) == (
        0,
        [word.partition("(")[0] for word in TESTS.split() if "test_no_" in word],
    )
