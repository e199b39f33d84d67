import json
import re
import shutil
import sys
from pathlib import Path

import pytest

from pytest_codegenie import assert_matches_schema

from code_projects import functions_of, impact
from harness import REPOSITORY

MAP = ".codegenie/evidence/code.json"
OTHERS = Path(sys.prefix, "company")
FUNCTIONS = {
    "TAX-1": ["tax", "log"],
    "OFF-1": ["discount", "log"],
    "CART-1": ["Base.total"],
    "DB-1": ["connect"],
    "THREAD-1": ["in_thread"],
    "NOTE-1": [],
}


def assert_whole(run):
    assert FUNCTIONS.items() <= functions_of(run).items()


def listed(project, *args):
    run = project.codegenie("code", "--json", *args)
    return {each["function"]: each for each in run.envelope["data"]["functions"]}, run.envelope["warnings"]


@pytest.mark.req("REQ-CODE-01", "REQ-CODE-02", "REQ-CODE-03")
@pytest.mark.parametrize("args", [[], ["-n2"], ["--req-require=checked"], ["--assert=plain"]], ids=str)
def test_each_requirement_gets_its_functions(unmapped, args):
    run = unmapped.trace("--req-code", *args)
    assert_whole(run)
    assert run.requirement("TAX-1")["code"][0] == {"path": "shop/tax.py", "function": "tax", "line": 3}
    assert {"export", "main"} <= {each["function"] for each in run.trace["untraced"]} - {"tax", "later"}
    assert_matches_schema(json.loads((unmapped.root / MAP).read_text()), "code")


@pytest.mark.req("REQ-CODE-03")
@pytest.mark.parametrize("args", [[], ["--cov-branch", "--cov-context=test"], ["-n2"]], ids=str)
def test_beside_pytest_cov(unmapped, args):
    if not OTHERS.is_dir():
        pytest.skip("`make test` installs pytest-cov")
    unmapped.env["PYTHONPATH"] = str(OTHERS)
    options = ["-p", "pytest_cov.plugin", "--cov=shop", "--cov-report=term-missing", *args]
    runs = [unmapped.trace(*options, *ours) for ours in ([], ["--req-code"])]
    before, after = [re.findall(r"(?m)^(?:shop/|TOTAL).*", run.stdout) for run in runs]
    assert (after, len(before), runs[1].status) == (before, 7, 0)
    assert_whole(runs[1])
    unmapped.edit("shop/tax.py", "n - 2", "n - 3")
    assert set(impact(unmapped).because) == {"OFF-1"}
    # `--cov` left the helpers out.
    unmapped.edit("tests/helpers.py", "2\n", "3\n")
    assert "the map has not seen that file run" in impact(unmapped).because["TAX-1"]


@pytest.mark.req("REQ-CODE-03")
def test_shards_are_merged(unmapped):
    for name, selection in (("a.json", "tax"), ("b.json", "not tax")):
        unmapped.save_trace(name, "--req-code", "-k", selection)
        (unmapped.root / MAP).unlink()
    assert_whole(unmapped.merge("a.json", "b.json"))
    unmapped.edit("shop/tax.py", "n - 2", "n - 3")
    assert set(impact(unmapped).because) == {"OFF-1"}


@pytest.mark.req("REQ-CODE-04", "REQ-CODE-06")
def test_a_partial_run_updates_only_its_own_tests(mapped):
    mapped.edit("shop/tax.py", 'log("tax")', "export(n)")
    mapped.edit("shop/tax.py", "n - 2", "n - 1 - 1")
    functions, warnings = listed(mapped)
    assert (functions["tax"]["outdated"], functions["connect"]["outdated"]) == (["TAX-1"], [])
    assert "out of date for 2 tests" in warnings[0]
    run = mapped.trace("--req-code", "tests/test_tax.py::test_tax")
    assert (functions_of(run)["TAX-1"], functions_of(run)["DB-1"]) == (["tax", "export"], ["connect"])
    assert [each.get("outdated") for each in run.requirement("OFF-1")["code"]] == [True, True]
    assert "discount OFF-1 (out of date)" in mapped.codegenie("code", "shop/tax.py").words


@pytest.mark.req("REQ-CODE-04")
def test_a_removed_test_leaves_the_map(mapped):
    (mapped.root / "tests/test_cart.py").unlink()
    mapped.edit(
        "tests/test_tax.py", "test_discount(): assert tax.discount(10) == 8", "test_other(): assert tax"
    )
    mapped.trace("--req-code", "tests/test_tax.py")
    assert {"discount", "Base.total"} <= set(listed(mapped, "--untraced")[0])


@pytest.mark.req("REQ-CODE-04")
@pytest.mark.parametrize(
    ("old", "new"), [('"footprint":', '"footprint":99'), ("code/1", "code/7"), ("}", "")]
)
def test_a_damaged_or_newer_map_is_refused(mapped, old, new):
    mapped.edit(MAP, old, new)
    before = (mapped.root / MAP).read_text()
    runs = [mapped.pytest("--req-code"), mapped.pytest("--req-affected=HEAD"), mapped.codegenie("code")]
    assert [(run.status, "code.json" in run.words) for run in runs] == [(4, True), (4, True), (3, True)]
    assert (mapped.root / MAP).read_text() == before


@pytest.mark.req("REQ-CODE-04")
def test_the_stored_sample_opens(project):
    (project.root / "pytest.ini").unlink()
    shutil.copytree(REPOSITORY / "fixtures/lending-library", project.root, dirs_exist_ok=True)
    project.write(MAP, (REPOSITORY / "fixtures/formats/code-1.json").read_bytes())
    functions, warnings = listed(project)
    assert any("REQ-LOAN-01" in each["requirements"] for each in functions.values())
    assert not any("out of date" in warning for warning in warnings)


@pytest.mark.req("REQ-CODE-05")
def test_nothing_is_recorded_or_read_unless_it_is_asked_for(mapped):
    mapped.write(MAP, "damaged")
    mapped.tests("import sys\ndef test_plain(): assert not sys.gettrace() and 'coverage' not in sys.modules")
    run = mapped.trace(fresh=True)
    assert (run.status, "code" in run.requirement("TAX-1"), "code_map" in run.trace) == (0, False, False)


@pytest.mark.req("REQ-CODE-05")
def test_without_coverage_the_error_says_what_to_install(unmapped):
    unmapped.write("hide.py", "import sys\nsys.modules['coverage'] = None\n")
    run = unmapped.pytest("-p", "hide", "--req-code", fresh=True)
    assert (run.status, "pip install 'pytest-codegenie[code]'" in run.words) == (4, True)


@pytest.mark.req("REQ-CODE-06")
def test_code_lists_functions_with_their_requirements(mapped):
    functions, warnings = listed(mapped, "shop/log.py")
    assert ({name: each["requirements"] for name, each in functions.items()}, warnings) == (
        {"log": ["OFF-1", "TAX-1"]},
        [],
    )
    assert list(listed(mapped, "--untraced", "shop/tax.py")[0]) == ["export"]
    assert "shop/tax.py:7 export" in mapped.codegenie("code", "--untraced", "tax.py", cwd="shop").words
    assert mapped.codegenie("code", "nowhere").status == 2
    (mapped.root / MAP).unlink()
    assert "Run `pytest --req-code` first" in mapped.codegenie("code").words
