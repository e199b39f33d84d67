import pytest

from code_projects import KEYS, impact
from evidence_projects import use_plain_pytest

TAX = {"TAX-1", "OFF-1"}
KEPT = {"DB-1", "RATE-1", "ZONE-1", "THREAD-1"}
CHILD_TEST = """
    import subprocess, sys
    @pytest.mark.req("NOTE-1")
    def test_tool(): assert not subprocess.call([sys.executable, "-c", "import shop.tool; shop.tool.main()"])
"""


def lost(project):
    """Return the requirements that a whole run does not verify."""
    verdicts = project.trace("--continue-on-collection-errors").verdicts
    return {key for key, verdict in verdicts.items() if verdict != "verified"}


@pytest.mark.req("REQ-IMPACT-01", "REQ-IMPACT-02")
@pytest.mark.parametrize(
    ("file", "old", "new", "named", "says"),
    [
        (
            "shop/tax.py",
            "n / RATE",
            "n * RATE",
            {"TAX-1"},
            "tax in shop/tax.py changed, and tests/test_tax.py::",
        ),
        ("shop/tax.py", "n - 2", "n - 3", {"OFF-1"}, "test_discount runs it"),
        ("shop/log.py", "text.strip()", "text.nothing", TAX, "log in shop/log.py changed"),
        ("shop/kept.py", "return 7", "return 0", {"DB-1"}, "connect in shop/kept.py"),
        ("shop/kept.py", "return 8", "return 0", {"THREAD-1"}, "in_thread in"),
        ("tests/helpers.py", "return 2", "return 0", {"TAX-1"}, "two in tests/helpers.py"),
        ("tests/test_tax.py", "== 8", "== 0", {"OFF-1"}, "its tests changed"),
        ("NOTES.md", "a test", "all", {"NOTE-1"}, "reads that file"),
        ("shop/kept.py", "return 5", "return 6", {"RATE-1"}, "rate in shop/kept.py may keep its result"),
        ("shop/kept.py", '["eu"]', '["us"]', {"ZONE-1"}, "zones in shop/kept.py may keep its result"),
        ("shop/tax.py", "RATE = 5", "RATE = 4", TAX, "code outside the bodies of functions"),
        ("shop/tax.py", "extra=0", "extra=1", TAX, "tax in shop/tax.py changed"),
        ("shop/tax.py", "def tax", "@property\ndef tax", TAX, "shop/tax.py"),
        ("shop/log.py", "def log", "def write", TAX, "log in shop/log.py was removed or renamed"),
        ("shop/tax.py", "def later():", "def log(n): 1 / 0\ndef later():", TAX, "outside the bodies"),
        ("shop/tax.py", "def later():", "def later(:", TAX, "shop/tax.py"),
        ("shop/cart.py", "limit = 9", "limit = 1", {"CART-1"}, "outside the bodies"),
        (
            "shop/cart.py",
            "limit = 9",
            "limit = 9\n    def total(self): return 0",
            {"CART-1"},
            "outside the bodies",
        ),
        ("shop/cart.py", '"fee": 3', '"fee": 4', {"CART-1"}, "importing shop/cart.py uses it"),
        ("shop/__init__.py", "", "1 / 0", TAX | KEPT | {"CART-1"}, "shop/__init__.py"),
    ],
)
def test_it_names_all_that_is_lost_and_little_more(mapped, file, old, new, named, says):
    mapped.edit(file, old, new)
    run = impact(mapped)
    assert set(run.because) == named
    assert all(says in reason for reason in run.because.values())
    assert set() < lost(mapped) <= named


@pytest.mark.req("REQ-IMPACT-02")
@pytest.mark.parametrize(
    ("file", "content"),
    [
        ("shop/prices.json", "[2]"),
        ("pytest.ini", "[pytest]\npythonpath = . shop\n"),
        ("requirements.txt", "click\n"),
        ("shop/template.md", "Hello"),
        ("conftest.py", "def pytest_runtest_setup(): pass\n"),
        ("conftest.py", "import nothing_of_this_name\n"),
    ],
)
def test_data_settings_and_hooks_affect_everything(mapped, file, content):
    mapped.write(file, content)
    assert list(impact(mapped).because) == KEYS


@pytest.mark.req("REQ-IMPACT-02")
def test_a_deleted_module_affects_its_importers(mapped):
    (mapped.root / "shop/log.py").unlink()
    assert set(impact(mapped).because) == TAX == lost(mapped)


@pytest.mark.req("REQ-IMPACT-02")
@pytest.mark.parametrize(
    ("test", "says"),
    [
        (CHILD_TEST, "starts a child process"),
        (
            """
            import sys
            from shop import tool
            @pytest.mark.req("NOTE-1")
            def test_debugged():
                sys.settrace(None)
                assert tool.main() == 0
            """,
            "not watched",
        ),
        (
            """
            import inspect
            from shop import tool
            def test_first(): assert inspect.getsource(tool)
            @pytest.mark.req("NOTE-1")
            def test_source(): assert "return 0" in inspect.getsource(tool)
            """,
            "reads source code",
        ),
    ],
    ids=["child", "untraced", "source"],
)
def test_a_test_that_the_map_cannot_see_into(unmapped, test, says):
    unmapped.tests(test, "tests/test_zed.py")
    unmapped.commit()
    unmapped.pytest("--req-code")
    unmapped.edit("shop/tool.py", "0", "1")
    because = impact(unmapped).because
    assert (list(because), says in because["NOTE-1"]) == (["NOTE-1"], True)


@pytest.mark.req("REQ-IMPACT-02")
def test_a_module_that_is_imported_by_a_computed_name(unmapped):
    for name, key in (("a", "NOTE-1"), ("b", "CART-1")):
        source = f'@pytest.mark.req("{key}")\ndef test_it(): assert import_module("shop." + "tax").RATE == 5'
        unmapped.tests(f"from importlib import import_module\n{source}", f"tests/test_{name}.py")
    unmapped.commit()
    unmapped.pytest("--req-code")
    unmapped.edit("shop/tax.py", "RATE = 5", "RATE = 4")
    assert set(impact(unmapped).because) == TAX | {"NOTE-1", "CART-1"}


@pytest.mark.req("REQ-IMPACT-03")
@pytest.mark.parametrize("has_a_map", [True, False])
def test_a_comment_or_a_reformat_affects_nothing(mapped, has_a_map):
    mapped.edit("shop/tax.py", "return n / RATE + extra", "# A fifth.\n    return (\n n/RATE+extra)")
    mapped.edit("shop/cart.py", '"fee"', "'fee'")
    mapped.edit("tests/test_tax.py", "\n", "\r\n\r\n")
    if has_a_map:
        mapped.edit("README.md", "none", "no test")
    else:
        (mapped.root / ".codegenie/evidence/code.json").unlink()
    assert impact(mapped).because == {}
    run = mapped.trace("--req-affected=HEAD", "--req-strict")
    assert (run.status, run.verdicts, "No requirement is affected" in run.words) == (0, {}, True)


@pytest.mark.req("REQ-IMPACT-01")
def test_changed_code_that_none_covers_is_named(mapped):
    mapped.edit("shop/tax.py", "str(n)", "repr(n)\ndef brand_new():\n    return 1")
    mapped.write("shop/limits.py", "MOST = 3\n")
    run = impact(mapped)
    assert (run.because, run.untraced) == ({}, ["", "export", "brand_new"])
    assert (
        "Changed, and run by no requirement's tests: shop/limits.py, export in"
        in mapped.trace("--req-affected=HEAD").words
    )


@pytest.mark.req("REQ-IMPACT-01")
def test_specs_and_parents_and_the_text_for_a_pull_request(mapped):
    mapped.write("specs/more.md", "- **ALL-1** Tax | all shall hold.\n  - **SUB-1** It shall.\n")
    mapped.edit("tests/test_tax.py", '"TAX-1"', '"TAX-1", "SUB-1"')
    mapped.commit()
    mapped.edit("shop/tax.py", "n / RATE", "n * RATE")
    mapped.edit("specs/spec.md", "**CART-1** The system", "**CART-1** The cart")
    because = impact(mapped).because
    assert (because["CART-1"], because["ALL-1"]) == ("its spec changed", "its child SUB-1 is affected")
    markdown = mapped.codegenie("impact", "--base=HEAD", "--format=md").stdout
    assert "| ALL-1 | Tax \\| all shall hold | its child SUB-1 is affected |" in markdown
    assert "of 10 requirements." in mapped.codegenie("impact", "--base=HEAD").words
    assert mapped.codegenie("impact", "--base=nowhere").status == 2
    mapped.git("branch", "--move", "main")
    mapped.git("switch", "--create", "feature")
    mapped.commit()
    assert "its child SUB-1 is affected" in mapped.codegenie("impact").words


@pytest.mark.req("REQ-IMPACT-04")
def test_with_no_map_the_whole_suite_runs(unmapped):
    unmapped.edit("shop/tax.py", "n - 2", "n - 3")
    run = unmapped.trace("--req-affected=HEAD")
    assert (list(run.verdicts), run.trace["run"]["complete"]) == (KEYS, True)
    assert "takes the whole suite: discount in shop/tax.py changed, and there is no map" in run.words


@pytest.mark.req("REQ-IMPACT-04")
def test_a_map_that_is_older_than_the_base(mapped):
    mapped.edit("shop/cart.py", 'return FEES["fee"]', "from .tax import export; return len(export(100))")
    mapped.tests(
        'from shop import tax\n@pytest.mark.req("NOTE-1")\ndef test_new(): assert tax.export(1) == "1"'
    )
    mapped.commit()
    mapped.edit("shop/tax.py", "str(n)", "str(-n)")
    because = impact(mapped).because
    assert set(because) == {"CART-1", "NOTE-1"} == lost(mapped)
    assert ("out of date" in because["CART-1"], "the map lacks" in because["NOTE-1"]) == (True, True)


@pytest.mark.req("REQ-IMPACT-04")
def test_a_map_of_the_working_tree_serves_too(mapped):
    mapped.edit("shop/tax.py", "n - 2", "n - 3")
    mapped.pytest("--req-code", "--req-affected=HEAD")
    assert set(impact(mapped).because) == {"OFF-1"}


@pytest.mark.req("REQ-IMPACT-04")
def test_a_parameter_that_never_ran(unmapped):
    source = """
        from shop import tax
        @pytest.mark.req("NOTE-1")
        @pytest.mark.parametrize("name", ["tax", "export"])
        def test_each(name): assert getattr(tax, name)(10) in (2, "10")
    """
    unmapped.tests(source)
    unmapped.commit()
    unmapped.pytest("--req-code", "-k", "not export")
    unmapped.edit("shop/tax.py", "str(n)", "n")
    assert set(impact(unmapped).because) == {"NOTE-1"}


@pytest.mark.req("REQ-IMPACT-05")
@pytest.mark.parametrize("args", [[], ["-n2"]], ids=str)
def test_only_the_affected_requirements_run(mapped, args):
    mapped.edit("shop/tax.py", "n - 2", "n - 3")
    run = mapped.trace("--req-affected=HEAD", "--req-strict", *args)
    assert (run.status, run.verdicts) == (1, {"OFF-1": "failed"})
    assert ("1 failed" in run.words, "passed" in run.words) == (True, False)
    assert mapped.pytest("--req-affected=HEAD", "--req-changed=HEAD").status == 4


@pytest.mark.req("REQ-IMPACT-02")
@pytest.mark.parametrize(
    "skip", ['extra = pytest.importorskip("extra")', "@pytest.mark.skipif(not find_spec('extra'), reason='')"]
)
def test_a_skipped_test_counts_where_it_may_run(unmapped, tmp_path, skip):
    test = '@pytest.mark.req("NOTE-1")\ndef test_tool(): assert tool.main() == 0'
    unmapped.tests(f"from importlib.util import find_spec\nfrom shop import tool\n{skip}\n{test}")
    unmapped.commit()
    unmapped.pytest("--req-code")
    unmapped.edit("shop/tool.py", "0", "1")
    assert impact(unmapped).because == {}
    (tmp_path / "site/extra-1.dist-info").mkdir(parents=True)
    unmapped.env["PYTHONPATH"] = str(tmp_path / "site")
    assert "was skipped" in impact(unmapped).because["NOTE-1"]


@pytest.mark.req("REQ-IMPACT-02", "REQ-IMPACT-04")
@pytest.mark.parametrize(
    ("source", "has_a_map"),
    [
        (
            "@pytest.fixture\ndef test_data(): return 41\n"
            "MARK\ndef test_it(test_data): assert test_data == 41",
            False,
        ),
        ("def test_data(): assert 41 == len(41 * 'a')\nMARK\ndef test_it(): test_data()", False),
        (
            "from shop.late import kept\ndef test_a(): assert kept()\n"
            "MARK\ndef test_it(): assert kept() == 41",
            True,
        ),
    ],
    ids=["fixture-named-as-a-test", "test-that-is-called", "cached-by-a-call"],
)
def test_code_that_does_not_look_like_what_it_is(unmapped, source, has_a_map):
    unmapped.write(
        "shop/late.py", "import functools\ndef _find():\n    return 41\nkept = functools.cache(_find)\n"
    )
    file = unmapped.tests(source.replace("MARK", '@pytest.mark.req("NOTE-1")'))
    unmapped.commit()
    if has_a_map:
        unmapped.pytest("--req-code")
        file = unmapped.root / "shop/late.py"
    file.write_text(file.read_text().replace("41", "42", 1))
    assert {"NOTE-1"} == lost(unmapped) <= set(impact(unmapped).because)


@pytest.mark.req("REQ-IMPACT-04")
def test_a_test_that_failed_early_for_the_map(unmapped):
    test = "def test_it(): assert not os.environ.get('DOWN') and tool.main() == 0"
    unmapped.tests(f'import os\nfrom shop import tool\n@pytest.mark.req("NOTE-1")\n{test}')
    unmapped.commit()
    assert unmapped.pytest("--req-code", DOWN="1").status == 1
    unmapped.edit("shop/tool.py", "0", "1")
    assert set(impact(unmapped).because) == {"NOTE-1"}


TWO_TESTS = '@pytest.mark.req("NOTE-1")\ndef test_a(ARGS): assert CHECK\n'
TWO_TESTS += '@pytest.mark.req("DB-1")\ndef test_b(ARGS): assert CHECK\n'
SESSION = '@pytest.fixture(scope="session")\n'


@pytest.mark.req("REQ-IMPACT-02", "REQ-CODE-02")
@pytest.mark.parametrize(
    ("setup", "args", "check", "edit"),
    [
        (
            f"{SESSION}def v(): return tool.main()\n"
            f"{SESSION}def u(request): return request.getfixturevalue('v')",
            "u",
            "u == 0",
            None,
        ),
        (f"{SESSION}def u():\n    yield 1\n    assert tool.main() == 0", "u", "u", None),
        ("kept = functools.lru_cache(None)(tool.main)", "", "kept() == 0", None),
        (
            "T = {}\ndef kept():\n    t = T\n    if not t: t[0] = tool.main()\n    return t[0]",
            "",
            "kept() == 0",
            None,
        ),
        ("P = concurrent.futures.ProcessPoolExecutor(1)", "", "P.submit(tool.main).result() == 0", None),
        (
            "@functools.cache\ndef kept(): return pathlib.Path('README.md').read_text()",
            "",
            "'none' in kept()",
            "doc",
        ),
        ("", "", "b'none' in subprocess.check_output(['cat', 'README.md'])", "doc"),
        ("", "", "os.path.exists('README.md')", "removal"),
        ("from shop import both", "", "both.main() == 0", "shadow"),
    ],
    ids=[
        "asked-by-name",
        "teardown",
        "cached-elsewhere",
        "alias",
        "pool",
        "cached-file",
        "child",
        "exists",
        "star",
    ],
)
def test_ways_in_which_a_second_test_rests_on_a_change(project, setup, args, check, edit):
    use_plain_pytest(project).spec("NOTE-1", "DB-1", "LAST-1")
    project.write("README.md", "Read by none.")
    project.write("shop/tool.py", "def main():\n    return 0\n")
    project.write("shop/other.py", "")
    project.write("shop/both.py", "from .tool import *\nfrom .other import *\n")
    imports = "import concurrent.futures, functools, os, pathlib, subprocess\nfrom shop import tool"
    tests = TWO_TESTS.replace("ARGS", args).replace("CHECK", check)
    project.tests(f'{imports}\n{setup}\n{tests}@pytest.mark.req("LAST-1")\ndef test_last(): pass')
    project.commit()
    assert project.pytest("--req-code", fresh=True).status == 0
    edits = {
        None: lambda: project.edit("shop/tool.py", "0", "1"),
        "doc": lambda: project.write("README.md", "All."),
        "removal": (project.root / "README.md").unlink,
        "shadow": lambda: project.write("shop/other.py", "def main():\n    return 1\n"),
    }
    edits[edit]()
    assert lost(project) | {"NOTE-1", "DB-1"} <= set(impact(project).because)
    assert project.pytest("--req-affected=HEAD", "--req-strict", fresh=True).status == 1
