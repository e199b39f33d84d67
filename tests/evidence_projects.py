"""Small projects for `mutate`, `red` and `probes`, and runs of those commands in them."""

import os
import pickle
import textwrap
from dataclasses import dataclass

from filelock import FileLock

from harness import Run, Sandbox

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
PROVEN = """
    @req("R-2")
    def test_sum(): assert calc.add(1, 2) == 3
"""


def use_plain_pytest(project):
    """Keep the processes that a command starts from loading plugins, which would take most of their time."""
    project.env["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    project.write("pytest.ini", "[pytest]\npythonpath = .\n")
    return project


def write_shop(project, folder=""):
    """Write three requirements. R-2's test is R-1's without its assertion."""
    project.env["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    project.spec("R-1", "R-2", "R-3")
    project.write(f"{folder}shop/__init__.py", "")
    project.write(f"{folder}shop/prices.py", PRICES)
    project.tests(TWINS)


def write_fix(project):
    """Commit a module with bugs, and fix them in the working tree. The fix has no tests yet."""
    project.spec("R-1", "R-2")
    project.write("calc.py", BEFORE)
    project.tests(OLD_TESTS)
    project.commit()
    project.write("calc.py", AFTER)
    return project


def add_tests(project, *sources):
    """Add tests of the fix to the committed test file."""
    parts = [textwrap.dedent(source).removeprefix("\n") for source in (OLD_TESTS, *sources)]
    project.tests("".join(parts))


def mutate(project, *args, **options):
    """Run `codegenie mutate`. The run gets its rows and results by ID, and the IDs that it redid."""
    run = project.codegenie("mutate", "--json", *args, **options)
    assert run.status in (0, 1), run.words
    run.data = run.envelope["data"]
    run.rows = {row["id"]: row for row in run.data["requirements"]}
    run.results = {key: row["result"] for key, row in run.rows.items()}
    run.redone = [key for key, row in run.rows.items() if not row["reused"]]
    return run


def red(project, *args, base="HEAD", **options):
    """Run `codegenie red`. The run gets its rows and results by the test's name."""
    run = project.codegenie("red", f"--base={base}", "--json", *args, **options)
    assert run.status in (0, 1), run.words
    run.rows = {test["nodeid"].rpartition("::")[2]: test for test in run.envelope["data"]["tests"]}
    run.results = {name: test["result"] for name, test in run.rows.items()}
    return run


def probes(project, *args, **options):
    """Run `codegenie probes`. The run gets its rows by the test's name, without `test_`."""
    run = project.codegenie("probes", "--json", *args, **options)
    run.rows = {row["nodeid"].rpartition("::test_")[2]: row for row in run.envelope["data"].get("probes", ())}
    return run


@dataclass
class FirstRun:
    """A project after one run of a command, and its snapshot from before. Tests must not change it."""

    project: Sandbox
    before: dict
    run: Run


def mutated_shop(tmp_path_factory):
    """Return the shop after `codegenie mutate` in a new Python."""

    def first_run(project):
        write_shop(project)
        project.commit()
        before = project.snapshot()
        return FirstRun(project, before, mutate(project, fresh=True))

    return _once(tmp_path_factory, "mutated-shop", first_run)


def mutated_once(tmp_path_factory, name, write):
    """Return the project that `write` makes, after `codegenie mutate`."""

    def first_run(project):
        write(project)
        return FirstRun(project, project.snapshot(), mutate(project))

    return _once(tmp_path_factory, name, first_run)


def proven_fix(tmp_path_factory):
    """Return the fix with one new test, after `codegenie red` in a new Python, with its output as text."""

    def first_run(project):
        write_fix(project)
        add_tests(project, PROVEN)
        before = project.snapshot()
        return FirstRun(project, before, project.codegenie("red", "--base", "HEAD", fresh=True))

    return _once(tmp_path_factory, "proven-fix", first_run)


def _once(tmp_path_factory, name, first_run):
    """Call `first_run` on a new project once in a session, however many xdist workers ask for it."""
    shared = tmp_path_factory.getbasetemp()
    if "PYTEST_XDIST_WORKER" in os.environ:
        shared = shared.parent
    saved = shared / f"{name}.pickle"
    with FileLock(shared / f"{name}.lock"):
        if not saved.exists():
            project = use_plain_pytest(Sandbox(tmp_path_factory.mktemp(name) / "project"))
            saved.write_bytes(pickle.dumps(first_run(project)))
    return pickle.loads(saved.read_bytes())
