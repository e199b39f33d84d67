"""Which tests are sensitive, which are hollow, and where mutation cannot tell."""

import pytest

from evidence_projects import mutate, write_shop

HARD = """
    import functools

    def countdown(n):
        while n:
            n -= 1
        return n + 1

    def guarded(n):
        half = n // 2
        assert half == 2
        return [half + 1, "a", "b", True, 7]

    def unmutated():
        return id  # pragma: no mutate

    def tiny():
        return 1

    def inner():
        return ["x", "y", 3]

    @functools.cache
    def cached():
        return inner()

    @functools.cache
    def decorated():
        return 2 + 3  # pragma: no mutate

    def build():
        return {"size": 3}
"""
HARD_TESTS = """
    import inspect, subprocess, sys
    import hard
    from pytest_codegenie import assert_source_forbids

    req = pytest.mark.req
    STATE = []

    @pytest.fixture(scope="module")
    def built(): return hard.build()

    @req("LOOP-1")
    def test_loop(): assert hard.countdown(2) == 1
    @req("GUARD-1")
    def test_guard(): hard.guarded(4)
    @req("MIXED-1")
    def test_checks_decorated(): assert hard.decorated() == 5
    @req("MIXED-1")
    def test_smoke(): hard.guarded(4)
    @req("CLASS-1")
    def test_subclass():
        class Mine(list): pass
        assert type(Mine(hard.guarded(4))) is Mine
    @req("FEW-1")
    def test_few(): assert hard.tiny() > 0
    @req("UNMUTATED-1")
    def test_unmutated(): assert hard.unmutated() is id
    @req("CHILD-1")
    def test_child():
        hard.guarded(4)
        subprocess.run([sys.executable, "-c", "pass"], check=True)
    @req("RAISES-1")
    def test_raises():
        hard.guarded(4)
        with pytest.raises(TypeError): hard.tiny(1)
    @req("BROKEN-1")
    def test_broken(): assert hard.tiny() == 2
    @req("BROKEN-1")
    def test_beside_broken(): assert hard.tiny() == 1
    @req("SKIP-1")
    def test_skipped(): pytest.skip("later")
    @req("SKIP-1", "ASIDE-1")
    def test_beside(): hard.guarded(4)
    @req("ASIDE-1")
    def test_interdict(): assert_source_forbids(hard, "os.open")
    @req("ASIDE-1")
    @pytest.mark.peak_memory("1 MiB")
    def test_memory(): hard.tiny()
    @req("ASIDE-1")
    def test_source(): assert inspect.getsource(hard).count("return 1") == 1
    @req("ORDER-1")
    def test_first(): STATE.append(hard.tiny())
    @req("ORDER-1")
    def test_second(): assert STATE and hard.inner()
    @req("WARM-1")
    def test_warms(built): hard.cached()
    @req("CACHE-1")
    def test_cache(): assert hard.cached() == ["x", "y", 3]
    @req("FIXTURE-1")
    def test_fixture(built): assert built == {"size": 3}
"""


@pytest.mark.req("REQ-MUTATE-02", "REQ-MUTATE-03", "REQ-MUTATE-06")
def test_hard_cases(project):
    kinds = (
        "LOOP GUARD FEW UNMUTATED CHILD RAISES BROKEN SKIP ASIDE ORDER WARM CACHE FIXTURE MIXED CLASS NONE"
    )
    project.spec(*(f"{kind}-1" for kind in kinds.split()))
    project.write("pytest.ini", "[pytest]\npythonpath = .\naddopts = -p codegenie\n")
    project.write("hard.py", HARD)
    project.tests(HARD_TESTS)
    run = mutate(project)
    conclusive = {key: result for key, result in run.results.items() if result != "inconclusive"}
    assert conclusive == {
        "LOOP-1": "sensitive",
        "GUARD-1": "hollow",
        "WARM-1": "hollow",
        "CACHE-1": "sensitive",
        "FIXTURE-1": "sensitive",
    }
    assert (run.rows["LOOP-1"]["timeouts"] > 0, run.rows["GUARD-1"]["crash_kills"] > 2) == (True, True)
    for key, says in {
        "FEW-1": "too few mutants: 1 survived",
        "UNMUTATED-1": "run only code that gave no mutant",
        "CHILD-1": "child process",
        "RAISES-1": "expects an exception",
        "BROKEN-1": "failing baseline: tests/test_it.py::test_broken",
        "SKIP-1": "skipped: later",
        "ASIDE-1": "set aside",
        "MIXED-1": "test_checks_decorated checks only code that gave no mutant",
        "CLASS-1": "a class of its own",
        "NONE-1": "no test links it",
    }.items():
        assert says in run.rows[key]["reason"]
    assert {test["nodeid"].rpartition("::")[2]: test["reason"][:18] for test in run.data["set_aside"]} == {
        "test_interdict": "it inspects source",
        "test_memory": "it limits memory",
        "test_source": "it fails on rewrit",
        "test_second": "it fails when it r",
    }


@pytest.mark.req("REQ-MUTATE-03")
def test_only_unmutated_code_and_broken_collection(project):
    project.spec("R-1")
    project.write(
        "code_.py", "import functools\n@functools.cache\ndef one():\n    return id  # pragma: no mutate\n"
    )
    project.tests('import code_\n@pytest.mark.req("R-1")\ndef test_it(): assert code_.one() is id')
    run = mutate(project)
    assert (run.status, len(run.envelope["warnings"])) == (0, 1)
    assert "no mutant" in run.rows["R-1"]["reason"]
    project.tests("import nothing_of_this_name", "tests/test_broken.py")
    run = project.codegenie("mutate")
    assert (run.status, "tests/test_broken.py" in run.words) == (3, True)


@pytest.mark.req("REQ-MUTATE-02", "REQ-MUTATE-03", "REQ-MUTATE-06")
def test_other_ways_to_check_and_state_left_behind(project):
    write_shop(project)
    project.spec("HELPER-1", "INNER-1", "RAISE-1", "PROPERTY-1", "STATE-1")
    project.write("shop/checks.py", "def assert_amount(bill, cents):\n    assert bill['amount'] == cents\n")
    project.write(
        "shop/cart.py",
        """
        from shop import checks, prices
        class Cart:
            def __init__(self):
                self.bill = prices.total([1, 2])
            @property
            def empty(self):
                return False  # pragma: no mutate
        def order():
            checks.assert_amount(prices.total([1, 2]), 12)
        """,
    )
    project.tests("""
        import os
        from shop import cart, checks, prices
        req = pytest.mark.req
        @req("HELPER-1")
        def test_helper(): checks.assert_amount(prices.total([1, 2]), 12)
        @req("INNER-1")
        def test_inner(): cart.order()
        @req("RAISE-1")
        def test_raise():
            if prices.total([1, 2]) != {"amount": 12, "unit": "cent", "free": False}: raise ValueError
        @req("PROPERTY-1")
        def test_property(): assert cart.Cart().empty is False
        @req("STATE-1")
        def test_state():
            assert not os.path.exists("busy")
            os.mkdir("busy")
            prices.total([1, 2])
            os.rmdir("busy")
    """)
    run = mutate(project, "--jobs=1")
    assert run.results == {
        "HELPER-1": "sensitive",
        "INNER-1": "hollow",
        "RAISE-1": "sensitive",
        "PROPERTY-1": "inconclusive",
        "STATE-1": "inconclusive",
    }
    assert "Cart.empty" in run.rows["PROPERTY-1"]["reason"]
    assert "once mutants have run" in run.rows["STATE-1"]["reason"]
