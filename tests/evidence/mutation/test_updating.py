"""Which stored results still hold, and which a later run redoes."""

import json

import pytest

from evidence_projects import mutate, write_shop


@pytest.mark.probe("mutate", "stale-state", caller="a user", consequence="data")
@pytest.mark.req("REQ-MUTATE-01", "REQ-MUTATE-10")
def test_weakening_a_test_changes_the_answer(mutated):
    assert mutate(mutated).data["mutants_run"] == 0
    mutated.edit("tests/test_it.py", ' == {"amount": 12, "unit": "cent", "free": False}', " or True")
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
    if old is None:
        mutated.write(name, new)
    else:
        mutated.edit(name, old, new)
    requirements = mutated.trace().trace["requirements"]
    assert [r["key"] for r in requirements if r["mutation"]["outdated"]] == outdated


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
    mutated.edit("tests/test_it.py", "assert double(4) == 8", "double(4); assert tax.rate() == 21")
    mutated.edit("tests/test_it.py", "from shop", "from shop import tax\nfrom shop")
    row = mutate(mutated, "--select=R-3", "--source=shop/prices.py").rows["R-3"]
    assert (row["result"], "--source left out" in row["reason"]) == ("inconclusive", True)
    assert mutate(mutated, "--select=R-3").results == {"R-3": "sensitive"}


def changed(project):
    run = project.codegenie("mutate", "--changed=HEAD", "--json", PYTEST_DISABLE_PLUGIN_AUTOLOAD="1")
    return [each["key"] for each in run.envelope["data"]["requirements"]], " ".join(run.envelope["warnings"])


@pytest.mark.req("REQ-STALE-06")
@pytest.mark.parametrize("name", ["specs/spec.md", "tests/test_it.py"])
def test_changed_takes_what_git_cannot_compare(mutated, name):
    mutated.write(".git/info/exclude", name)
    mutated.git("rm", "--cached", name)
    mutated.commit()
    assert changed(mutated) == (
        ["R-1", "R-2", "R-3"],
        f"git cannot compare {name}, so all there counts as changed.",
    )


@pytest.mark.req("REQ-STALE-07", "REQ-STALE-08")
def test_changed_says_what_it_did_not_look_at(mutated):
    mutated.spec("R-9", name="specs/more.md")
    mutated.save_trace("base.json")
    (mutated.root / "specs/more.md").unlink()
    mutated.write("codegenie.toml", 'baseline = "base.json"')
    mutated.commit()
    mutated.edit("shop/prices.py", "def double", "def unused(): pass\n\n\ndef double")
    mutated.write("shop/tax.py", "RATE = 21")
    keys, warnings = changed(mutated)
    assert keys == []
    assert "test runs it: unused in shop/prices.py, shop/tax.py. Removed since the baseline: R-9." in warnings


@pytest.mark.req("REQ-STALE-06")
@pytest.mark.parametrize("is_in_the_repository", [True, False])
def test_changed_takes_a_spec_outside_the_project(mutated, is_in_the_repository):
    (mutated.root / "specs").rename(mutated.root.parent / "specs")
    mutated.write("codegenie.toml", 'specs = "../specs"')
    if is_in_the_repository:
        (mutated.root / ".git").rename(mutated.root.parent / ".git")
    mutated.git("add", "--all")
    mutated.git("commit", "-m", "x")
    keys, warnings = changed(mutated)
    assert (keys, "git cannot compare ../specs/spec.md" in warnings) == (["R-1", "R-2", "R-3"], True)


@pytest.mark.req("REQ-MUTATE-12")
def test_a_narrowed_run_gives_the_same_result_for_a_test_that_swallows_exceptions(project):
    write_shop(project)
    swallowing = "    try: assert total([1, 2]) == 99\n    except Exception: pass"
    project.edit("tests/test_it.py", "    total([1, 2])", swallowing)
    narrowed = mutate(project, "--select=R-2").rows["R-2"]
    assert narrowed["result"] == "hollow"
    assert mutate(project, "--force").rows["R-2"] == narrowed


@pytest.mark.req("REQ-MUTATE-17")
@pytest.mark.parametrize(("folder", "exists"), [(".pytest_cache", True), ("build", True), ("build", False)])
def test_pytests_cache_outdates_nothing(project, folder, exists):
    write_shop(project)
    project.write("pytest.ini", f"[pytest]\npythonpath = .\ncache_dir = {folder}\n")
    counting = """
        def pytest_sessionstart(session):
            session.config.cache.set("runs", session.config.cache.get("runs", 0) + 1)
    """
    project.write("conftest.py", counting)
    if exists:
        # pytest does not tag a folder that is there already.
        project.write(f"{folder}/notes.txt", "")
        project.pytest()
    mutate(project, "--select=R-3")
    assert folder not in (project.root / ".codegenie/evidence/mutation.json").read_text()
    project.tests("def test_new(): assert False", "tests/test_new.py")
    project.pytest()
    assert project.trace().requirement("R-3")["mutation"]["outdated"] == ""


@pytest.mark.req("REQ-MUTATE-17")
@pytest.mark.parametrize(
    ("names", "outdated"),
    [
        ([".pytest_cache/v/plugin/state"], ""),
        (["build/v/cache/nodeids", "build/v/plugin/state", "build/d/plugin/state"], ""),
        (["build/v/cache/nodeids", "build/prices.csv"], "build/prices.csv has changed"),
        (["data/v/cache/prices.csv"], "data/v/cache/prices.csv has changed"),
    ],
)
def test_a_cache_that_an_earlier_release_recorded_outdates_nothing(mutated, names, outdated):
    file = mutated.root / ".codegenie/evidence/mutation.json"
    stored = json.loads(file.read_text())
    for name in names:
        stored["files"][name] = {"fingerprint": "earlier", "rest": "earlier"}
        stored["requirements"][2]["ran"][name] = []
    file.write_text(json.dumps(stored))
    assert mutated.trace().requirement("R-3")["mutation"]["outdated"] == outdated
