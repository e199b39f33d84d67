import json
import shutil

import jsonschema
import pytest

from pytest_codegenie.schemas import load_schema

from harness import REPOSITORY, Sandbox

PRICES = """
    '''Prices.'''

    def total(prices):
        # In cents.
        amount = sum(prices) + 3
        return {"amount": amount * 2, "unit": "cent", "free": amount > 99}


    def double(number):
        return number * 2
"""
TWINS = """
    from shop.prices import double, total

    @pytest.mark.req("R-1")
    def test_real():
        assert total([1, 2]) == {"amount": 12, "unit": "cent", "free": False}

    @pytest.mark.req("R-2")
    def test_twin():
        total([1, 2])

    @pytest.mark.req("R-3")
    def test_double():
        assert double(4) == 8
"""
WEAKEN = ' == {"amount": 12, "unit": "cent", "free": False}', " or True"


def write_shop(project, folder=""):
    project.env["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    project.spec("R-1", "R-2", "R-3")
    project.write(f"{folder}shop/__init__.py", "")
    project.write(f"{folder}shop/prices.py", PRICES)
    project.tests(TWINS)


def mutate(project, *args, **options):
    run = project.codegenie("mutate", "--json", *args, **options)
    assert run.status in (0, 1), run.words
    run.data = run.envelope["data"]
    run.rows = {row["id"]: row for row in run.data["requirements"]}
    run.results = {key: row["result"] for key, row in run.rows.items()}
    run.redone = [key for key, row in run.rows.items() if not row["reused"]]
    return run


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    project = Sandbox(tmp_path_factory.mktemp("mutated") / "project")
    write_shop(project)
    project.write("pytest.ini", "[pytest]\npythonpath = .\n")
    project.commit()
    before = project.snapshot()
    return project, before, mutate(project)


@pytest.fixture
def mutated(first_run, project):
    shutil.copytree(first_run[0].root, project.root, dirs_exist_ok=True)
    return project


@pytest.mark.req("REQ-MUTATE-01", "REQ-SCRATCH-01")
def test_twins(first_run):
    project, before, run = first_run
    assert (run.status, run.results) == (1, {"R-1": "sensitive", "R-2": "hollow", "R-3": "sensitive"})
    assert run.envelope["errors"][0]["code"] == "HOLLOW"
    assert run.rows["R-2"]["crash_kills"] > 0
    assert (project.snapshot() == before, project.git("--no-optional-locks", "status", "--short")) == (
        True,
        "",
    )


@pytest.mark.req("REQ-MUTATE-04")
def test_strength_and_survivors(first_run, mutated):
    data, real = first_run[2].data, first_run[2].rows["R-1"]
    assert real["survivors"] == 2
    assert real["strength"] == real["assertion_kills"] / (real["assertion_kills"] + 2)
    assert data["survivors"][0]["requirements"] == ["R-1", "R-2"]

    def check(survivors):
        lines = (mutated.root / "shop/prices.py").read_text().splitlines()
        for survivor in survivors:
            removed, added = survivor["diff"].splitlines()[3:]
            assert (survivor["path"], removed) == ("shop/prices.py", f"-{lines[survivor['line'] - 1]}")
            assert added[1:] != removed[1:]

    check(data["survivors"])
    mutated.edit("shop/prices.py", "def total", "# Moved.\n\n\ndef total")
    moved = mutate(mutated)
    assert (moved.redone, len(moved.data["survivors"])) == ([], len(data["survivors"]))
    check(moved.data["survivors"])
    text = mutated.codegenie("mutate").words
    assert "shop/prices.py:9 survives R-1, R-2" in text
    assert f"({real['assertion_kills']} of {real['assertion_kills'] + 2})" in text


@pytest.mark.probe("mutate", "stale-state", caller="a user", consequence="data")
@pytest.mark.req("REQ-MUTATE-01", "REQ-MUTATE-10")
def test_weakening_a_test_changes_the_answer(mutated):
    assert mutate(mutated).data["mutants_run"] == 0
    mutated.edit("tests/test_it.py", *WEAKEN)
    run = mutate(mutated)
    assert (run.results["R-1"], run.redone) == ("hollow", ["R-1"])


@pytest.mark.req("REQ-MUTATE-10")
@pytest.mark.parametrize(
    ("name", "old", "new", "outdated"),
    [
        ("shop/prices.py", "number * 2", "2 * number", ["R-3"]),
        ("shop/prices.py", "def double", "def unused(): pass\n\n\ndef double", []),
        ("shop/prices.py", "def double", "LIMIT = 3\n\n\ndef double", ["R-1", "R-2", "R-3"]),
        ("shop/prices.py", "\n", "\r\n", []),
        ("tests/test_it.py", "def test_twin", "@pytest.mark.req('R-3')\ndef test_twin", ["R-2", "R-3"]),
        ("tests/test_it.py", "double(4) == 8", "double(5) == 10", ["R-3"]),
        ("conftest.py", None, "import shop", ["R-1", "R-2", "R-3"]),
    ],
)
def test_what_outdates_a_result(mutated, name, old, new, outdated):
    mutated.edit(name, old, new) if old else mutated.write(name, new)
    requirements = mutated.trace().trace["requirements"]
    assert [r["key"] for r in requirements if r["mutation"]["outdated"]] == outdated


@pytest.mark.req("REQ-MUTATE-10")
def test_select_changed_and_force(mutated):
    assert mutate(mutated, "--changed=HEAD").results == {}
    mutated.edit("shop/prices.py", "number * 2", "2 * number")
    mutated.edit("specs/spec.md", "R-1** The system", "R-1** The shop")
    run = mutate(mutated, "--changed=HEAD")
    assert (run.status, list(run.results), run.redone) == (0, ["R-1", "R-3"], ["R-3"])
    assert mutate(mutated, "--select=R-3", "--force").redone == ["R-3"]
    assert mutated.trace().verdicts["R-2"] == "hollow"
    for wrong in ("--select=R-9", "--changed=nowhere", "--source=nothing", "--jobs=0", "--changed="):
        assert mutated.codegenie("mutate", wrong).status == 2


@pytest.mark.req("REQ-MUTATE-03", "REQ-MUTATE-10")
def test_code_that_source_leaves_out_may_be_what_a_test_checks(mutated):
    mutated.write("shop/tax.py", "def rate():\n    return 21\n")
    mutated.edit("tests/test_it.py", "assert double(4) == 8", "total([1]); assert tax.rate() == 21")
    mutated.edit("tests/test_it.py", "from shop", "from shop import tax\nfrom shop")
    row = mutate(mutated, "--select=R-3", "--source=shop/prices.py").rows["R-3"]
    assert (row["result"], "--source left out" in row["reason"]) == ("inconclusive", True)
    assert mutate(mutated, "--select=R-3").results == {"R-3": "sensitive"}


@pytest.mark.req("REQ-MUTATE-08")
def test_every_report_shows_it(mutated):
    mutated.edit("shop/prices.py", "+ 3", "+ 2 + 1")
    kinds = ["md", "csv", "junit", "sarif", "needs", "github", "html"]
    run = mutated.trace("--req-strict", *(f"--req-report={kind}:out/{kind}" for kind in kinds))
    assert (run.status, run.verdicts) == (1, {"R-1": "verified", "R-2": "hollow", "R-3": "verified"})
    assert "tests/test_it.py::test_twin" in run.reasons("R-2")
    for text in (run.words, *((mutated.root / "out" / kind).read_text() for kind in kinds)):
        assert "hollow, strength 0% (0 of " in text
        assert "out of date: total in shop/prices.py has changed" in text
    mutated.write("a.json", run.trace_text.encode())
    shutil.rmtree(mutated.root / ".codegenie")
    mutated.save_trace("b.json")
    assert mutated.merge("b.json", "a.json").verdicts["R-2"] == "hollow"


@pytest.mark.req("REQ-MUTATE-09")
def test_only_an_assertion_kill_clears_hollow(mutated):
    (mutated.root / "specs/spec.md").rename(mutated.root / "specs/moved.md")
    mutated.edit("tests/test_it.py", "def test_twin():\n    total([1, 2])", "def test_renamed():\n    pass")
    assert mutated.trace().verdicts["R-2"] == "hollow"
    run = mutate(mutated)
    assert (run.status, run.results["R-2"], mutated.trace().verdicts["R-2"]) == (1, "inconclusive", "hollow")
    mutated.edit("tests/test_it.py", "pass", "assert double(2) == 4")
    assert mutated.trace().verdicts["R-2"] == "hollow"
    assert (mutate(mutated).status, mutated.trace().verdicts["R-2"]) == (0, "verified")


@pytest.mark.req("REQ-MUTATE-09")
@pytest.mark.parametrize(
    ("old", "new", "says"),
    [("]", "", "not whole JSON"), ("mutation/1", "mutation/2", "Upgrade"), ('"hollow",', '"x",', "result")],
)
def test_a_damaged_store_is_refused(mutated, old, new, says):
    mutated.edit(".codegenie/evidence/mutation.json", old, new)
    for run, status in ((mutated.pytest("--req-matrix"), 4), (mutated.codegenie("mutate"), 3)):
        assert (run.status, says in run.words, "mutation.json" in run.words) == (status, True, True)


@pytest.mark.req("REQ-MUTATE-09")
def test_stored_results_fit_their_schema_and_the_first_format_opens(mutated):
    stored = mutated.root / ".codegenie/evidence/mutation.json"
    jsonschema.validate(json.loads(stored.read_text()), load_schema("mutation"))
    shutil.copyfile(REPOSITORY / "fixtures/formats/mutation-1.json", stored)
    twin = mutated.trace().requirement("R-2")
    assert (twin["verdict"], twin["mutation"]["outdated"]) == ("hollow", "")


@pytest.mark.req("REQ-MUTATE-07")
def test_waivers(mutated):
    mutated.write("codegenie.toml", 'waivers = { "R-2" = "must not raise", "R-3" = "old", "R-9" = "gone" }')
    run = mutated.trace("--req-strict")
    assert (run.status, "waived: must not raise" in run.words) == (0, True)
    assert [(f["code"], f["subjects"]) for f in run.trace["findings"]] == [
        ("unused-setting", ["R-9"]),
        ("unused-waiver", ["R-3"]),
    ]
    run = mutate(mutated)
    assert (run.status, run.results["R-2"], run.data["findings"][0]["code"]) == (0, "waived", "unused-waiver")
    for without_reason in ('waivers = ["R-2"]', 'waivers = { "R-2" = " " }'):
        mutated.write("codegenie.toml", without_reason)
        assert "codegenie.toml:1: waivers must be" in mutated.pytest("--req-matrix").words
    mutated.write("codegenie.toml", "")
    mutated.edit("tests/test_it.py", '"R-2"', '"R-2", waive=""')
    run = mutated.trace()
    assert (run.verdicts["R-2"], run.findings[0][0]) == ("hollow", "bad-marker")
    mutated.edit("tests/test_it.py", 'waive=""', 'waive="must not raise"')
    run = mutated.trace()
    assert (run.verdicts["R-2"], run.findings) == ("verified", [])


@pytest.mark.req("REQ-MUTATE-05")
@pytest.mark.parametrize("install", ["src", "editable", "plain", "other-root", "addopts", "inner-project"])
def test_layouts_and_installs(project, tmp_path, install):
    folder = {"other-root": "lib/python/", "addopts": ""}.get(install, "src/")
    outer = project
    if install == "inner-project":
        project.write("pytest.ini", "[pytest]\npythonpath = inner/src\n")
        project = Sandbox(project.root / "inner")
        project.write("codegenie.toml", "")
    write_shop(project, folder)
    if install == "editable":
        project.env["PYTHONPATH"] = str(project.root / "src")
    elif install == "plain":
        project.env["PYTHONPATH"] = str(shutil.copytree(project.root / "src", tmp_path / "site-packages"))
    elif install == "addopts":
        (project.root / "pytest.ini").unlink()
        project.edit("shop/prices.py", "Prices.", ">>> double(1)\n2\n")
        project.env["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = ""
        options = "--doctest-modules -n2 -x --req-strict --strict-markers -W error"
        settings = f'[tool.pytest.ini_options]\naddopts = "{options}"\n'
        project.write("pyproject.toml", f'{settings}[tool.mutmut]\nsource_paths = ["elsewhere"]\n')
    elif install != "inner-project":
        project.write("pytest.ini", f"[pytest]\npythonpath = {folder}\n")
    before = outer.snapshot()
    run = mutate(project, "--select=R-3")
    assert (run.results, run.rows["R-3"]["strength"]) == ({"R-3": "sensitive"}, 1)
    assert {name: content for name, content in outer.snapshot().items() if "evidence" not in name} == before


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

    def tiny():
        return 1

    def inner():
        return ["x", "y", 3]

    @functools.cache
    def cached():
        return inner()

    @functools.cache
    def decorated():
        return 2 + 3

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
    def test_few(): hard.tiny()
    @req("DECORATED-1")
    def test_decorated(): hard.decorated()
    @req("CHILD-1")
    def test_child():
        hard.guarded(4)
        subprocess.run([sys.executable, "-c", "pass"], check=True)
    @req("RAISES-1")
    def test_raises():
        hard.guarded(4)
        with pytest.raises(ZeroDivisionError): 1 / 0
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
        "LOOP GUARD FEW DECORATED CHILD RAISES BROKEN SKIP ASIDE ORDER WARM CACHE FIXTURE MIXED CLASS NONE"
    )
    project.spec(*(f"{kind}-1" for kind in kinds.split()))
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
        "DECORATED-1": "only decorated code",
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
def test_only_decorated_code_and_broken_collection(project):
    project.spec("R-1")
    project.write("code_.py", "import functools\n@functools.cache\ndef one():\n    return 1\n")
    project.tests('import code_\n@pytest.mark.req("R-1")\ndef test_it(): code_.one()')
    run = mutate(project)
    assert (run.status, "decorated" in run.rows["R-1"]["reason"], len(run.envelope["warnings"])) == (
        0,
        True,
        1,
    )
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
                return False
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


@pytest.mark.req("REQ-MUTATE-10")
def test_settings_and_databases_outdate_a_result(project):
    write_shop(project)
    (project.root / "pytest.ini").unlink()
    project.write("pyproject.toml", '[project]\nversion = "1"\n[tool.pytest.ini_options]\naddopts = "-q"\n')
    project.write("tests/golden.db", "")
    project.edit(
        "tests/test_it.py",
        "assert double",
        "__import__('sqlite3').connect('tests/golden.db').close(); assert double",
    )
    mutate(project, "--select=R-3")

    def after(name, old, new):
        project.edit(name, old, new)
        outdated = project.trace().requirement("R-3")["mutation"]["outdated"]
        project.edit(name, new, old)
        return outdated

    assert after("pyproject.toml", '"1"', '"2"') == ""
    assert after("pyproject.toml", "-q", "-v") == "pyproject.toml has changed"
    assert after("tests/golden.db", "", "x") == "tests/golden.db has changed"


@pytest.mark.req("REQ-MUTATE-09")
def test_a_new_id_and_new_words_do_not_clear_hollow(mutated):
    mutated.edit("specs/spec.md", "R-2** The system", "R-20** The shop")
    mutated.edit("tests/test_it.py", "R-2", "R-20")
    assert mutated.trace().verdicts["R-20"] == "hollow"
    mutated.edit("tests/test_it.py", "    total([1, 2])", "    pass")
    assert (mutate(mutated).status, mutated.trace().verdicts["R-20"]) == (1, "hollow")
