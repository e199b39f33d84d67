"""`codegenie show`: what it says of a requirement, and when its last result is out of date."""

import os
import shutil
import sys

import pytest

from evidence_projects import mutated_shop, use_plain_pytest
from lending_project import write_lending_project

SPEC = """
- **FR-1** A member may hold five books.
  - **FR-1.1** The sixth is refused.
- **FR-2** A loan lasts three weeks.
- **FR-3** Fines are waived for children.
"""
TESTS = """
import loans
@pytest.mark.req("FR-1.1")
def test_limit(): assert loans.limit() == 5
@pytest.mark.req("FR-2")
@pytest.mark.parametrize("days", [1, 21])
def test_period(days):
    if loans.os.environ.get("KILL"): loans.os._exit(0)
    if loans.os.environ.get("EXIT"): pytest.exit("enough")
    assert days < loans.limit() * 7
"""
LOANS = "import os\ndef limit():\n    return int(os.environ.get('LIMIT', 5))\n"


@pytest.fixture
def library(project):
    use_plain_pytest(project)
    project.write("specs/a.md", SPEC)
    project.write("loans.py", LOANS)
    project.write("data/rates.csv", "1\n")
    project.write("helpers/unused.py", "")
    project.tests(TESTS)
    project.commit()
    return project


def show(project, written, *args, **options):
    run = project.codegenie("show", written, "--json", *args, **options)
    assert run.status == 0, run.words
    (shown,) = run.envelope["data"]["requirements"]
    return shown


def outcomes(shown):
    return {test["nodeid"].partition("::")[2]: test["outcome"] for test in shown["tests"]}


def standing(project, key):
    result = show(project, key)["result"]
    assert result["current"] == (not result["outdated"])
    return result["verdict"], "; ".join(result["outdated"])


@pytest.mark.req("REQ-SHOW-01", "REQ-SHOW-02")
def test_before_and_after_a_run(library):
    shown = show(library, "FR-2")
    assert (shown["result"], shown["code"], outcomes(shown)) == (None, None, {"test_period": None})
    text = library.codegenie("show", "FR-2").words
    assert "A loan lasts three weeks." in text
    assert "none is known" in text
    assert "by the source" in text
    assert [each["key"] for each in show(library, "FR-1")["children"]] == ["FR-1.1"]
    assert [each["key"] for each in show(library, "FR-1.1")["parents"]] == ["FR-1"]

    before = library.files()
    library.pytest("--req-require=checked", LIMIT="6")
    assert all(name.startswith(".pytest_cache/") for name in library.files() - before)
    shown = show(library, "FR-2")
    assert outcomes(shown) == {"test_period[1]": "passed", "test_period[21]": "passed"}
    assert (shown["result"]["checked"], shown["tests_from_source"]) == (True, False)
    assert 0 <= shown["result"]["age_seconds"] < 300
    assert [standing(library, key) for key in ("FR-1", "FR-3")] == [("failed", ""), ("untested", "")]
    assert "test_limit failed: assert 6 == 5" in library.codegenie("show", "FR-1.1").words


@pytest.mark.req("REQ-SHOW-02")
def test_it_imports_neither_pytest_nor_the_project(library):
    library.write("conftest.py", "open('imported', 'w')")
    code = "import sys, pytest_codegenie.cli.main as m; m.main(['show', 'FR-2']); print(*sys.modules)"
    printed = library.run(sys.executable, "-c", code).stdout.split()
    assert "tests/test_it.py::test_period" in printed
    assert "pytest" not in printed
    assert "imported" not in library.files()


@pytest.mark.req("REQ-SHOW-02")
def test_the_source_gives_the_tests_that_a_run_does(project):
    project.write("pytest.ini", "[pytest]\ntestpaths = qa\npython_files = check_*.py\npythonpath = .\n")
    project.write("codegenie.toml", 'exclude_tests = ["manual"]')
    project.spec("FR-1", "FR-10")
    project.write("ids.py", 'LIMIT = "FR-1"')
    project.tests('@pytest.mark.req("FR-1")\nclass Base:\n    def test_base(self): pass', "base.py")
    for name, source in {
        "qa/check_a.py": "from ids import LIMIT\n@pytest.mark.req(LIMIT)\ndef test_constant(): pass",
        "qa/check_b.py": "from base import Base\nclass TestChild(Base): pass",
        "qa/check_c.py": 'pytestmark = pytest.mark.req("FR-10, FR‑1")\ndef test_module(): pass',
        "qa/check_d.py": '@pytest.mark.req("FR-10")\ndef test_other(): "FR-1"',
        "qa/check_e.py": '@pytest.mark.manual\n@pytest.mark.req("FR-1")\ndef test_excluded(): pass',
        "qa/build/check_f.py": '@pytest.mark.req("FR-1")\ndef test_built(): pass',
        "check_g.py": '@pytest.mark.req("FR-1")\ndef test_outside(): pass',
    }.items():
        project.tests(source, name)
    shown = show(project, "FR-1")
    assert (list(outcomes(shown)), shown["uncertain"]) == (
        ["test_constant", "TestChild::test_base", "test_module"],
        [],
    )
    assert [test["nodeid"] for test in shown["tests"]] == project.trace().requirement("FR-1")["tests"]


@pytest.mark.req("REQ-SHOW-02")
def test_it_says_where_the_source_cannot_tell(library):
    library.tests(
        "import os\n@pytest.mark.req(f'FR-{os.cpu_count() * 0 + 3}')\ndef test_x(): pass", "tests/test_x.py"
    )
    assert show(library, "FR-3")["uncertain"] == [
        "tests/test_x.py:3 might link it: the IDs of test_x are computed"
    ]
    library.pytest("--req-matrix")
    library.tests("@pytest.mark.req('FR-3'", "tests/test_y.py")
    shown = show(library, "FR-3")
    assert outcomes(shown) == {"test_x": "passed"}
    assert "tests/test_y.py:1 might link it: it is not valid Python" in shown["uncertain"][1]


@pytest.mark.req("REQ-SHOW-03")
def test_ids_as_a_marker_writes_them(project):
    project.spec("FR-1", "FR-2", name="specs/loans.md")
    project.write(
        "specs/fines.md",
        "| ID | Text | Tests |\n|-|-|-|\n| FR-1 | It shall fine | TC-1 |\n\n## TC-1: Form\n## TC-2: Alone",
    )
    project.tests('@pytest.mark.req("TC-1")\ndef test_form(): pass')
    assert show(project, "loans:FR-1")["source"]["path"] == "specs/loans.md"
    shown = show(project, "TC-1")
    assert (shown["key"], shown["cases"][0]["title"], list(outcomes(shown))) == (
        "fines:FR-1",
        "Form",
        ["test_form"],
    )
    assert show(project, "FR-1", "--spec=specs/fines.md")["key"] == "FR-1"
    for written, message in {
        "FR-1": "FR-1 could be any of fines:FR-1 (specs/fines.md:3), loans:FR-1 (specs/loans.md:1).",
        "fr-02": "No spec defines fr-02. Did you mean FR-2?",
        "TC-2": "TC-2 is a case (specs/fines.md:6) that no requirement lists.",
    }.items():
        run = project.codegenie("show", written)
        assert (run.status, message in run.words) == (2, True), run.words


def keep_the_time(project):
    file = project.root / "loans.py"
    status = file.stat()
    project.edit("loans.py", "5", "6")
    os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))


@pytest.mark.req("REQ-SHOW-04")
@pytest.mark.parametrize("options", [["--req-matrix"], ["--req-report=json", "-p", "no:cacheprovider"]])
@pytest.mark.parametrize(
    ("change", "named"),
    [
        (keep_the_time, "loans.py"),
        (lambda project: project.edit("specs/a.md", "three", "four"), "specs/a.md"),
        (lambda project: project.spec("FR-9", name="specs/b.md"), "specs/b.md"),
        (lambda project: project.write("conftest.py", ""), "conftest.py"),
        (lambda project: project.write("codegenie.toml", ""), "codegenie.toml"),
        (lambda project: project.write("data/rates.csv", "2\n"), "data/rates.csv"),
        (lambda project: (project.root / "data/rates.csv").unlink(), "data/rates.csv"),
        (lambda project: (project.root / "helpers").rename(project.root / "tools"), "tools/unused.py"),
        (lambda project: project.git("commit", "--allow-empty", "-m", "y"), "another commit"),
    ],
)
def test_a_change_outdates_the_result(library, options, change, named):
    library.pytest(*options)
    library.write("tests/out.log", "unrelated")
    assert standing(library, "FR-2") == ("verified", "")
    change(library)
    assert named in standing(library, "FR-2")[1]


@pytest.mark.req("REQ-SHOW-04")
def test_without_git_and_with_a_removed_test(project):
    write_lending_project(project).pytest("--req-matrix", "--req-report=md:matrix.md")
    assert standing(project, "FR-1") == ("verified", "")
    (project.root / "tests/test_it.py").unlink()
    assert show(project, "FR-1")["tests"] == []
    text = project.codegenie("show", "FR-1").words
    assert "Result out of date; it was verified" in text
    assert "removed: tests/test_it.py" in text


@pytest.mark.req("REQ-SHOW-04")
def test_an_edit_while_the_run_starts_outdates_it(library):
    library.write("conftest.py", "import loans\nopen('loans.py', 'a').write('# more')")
    library.pytest("--req-matrix")
    assert standing(library, "FR-2") == ("verified", "changed: loans.py")


@pytest.mark.req("REQ-SHOW-04")
@pytest.mark.parametrize("how", ["KILL", "EXIT"])
def test_a_run_that_did_not_finish(library, how):
    library.pytest("--req-matrix")
    library.pytest("--req-matrix", **{how: "1"})
    library.pytest("--req-matrix", "-k", "limit")
    assert "did not finish" in standing(library, "FR-2")[1]
    assert standing(library, "FR-1") == ("verified", "")
    library.pytest("--req-matrix")
    assert standing(library, "FR-2") == ("verified", "")


@pytest.mark.req("REQ-SHOW-05")
def test_a_partial_run_replaces_only_what_it_ran(library):
    library.pytest("--req-matrix", "-n2")
    library.pytest("--req-matrix", "--collect-only")
    library.pytest("--req-matrix", "-k", "limit", LIMIT="6")
    assert [standing(library, key) for key in ("FR-1", "FR-2")] == [("failed", ""), ("verified", "")]
    library.edit("loans.py", "5", "5 + 0")
    library.pytest("--req-select=FR-1")
    assert [standing(library, key) for key in ("FR-1", "FR-2")] == [
        ("verified", ""),
        ("verified", "changed: loans.py"),
    ]
    library.pytest("--req-select=FR-1.1", LIMIT="6")
    assert standing(library, "FR-1") == ("verified", "FR-1.1, which it rests on, is failed in a later run")


@pytest.mark.req("REQ-SHOW-05")
def test_a_shared_test_that_fails_later(library):
    library.edit("tests/test_it.py", '"FR-1.1"', '"FR-1.1", "FR-3"')
    library.pytest("--req-matrix")
    library.pytest("--req-select=FR-1.1", LIMIT="6")
    assert "test_limit has another outcome in a later run: failed" in standing(library, "FR-3")[1]


@pytest.mark.req("REQ-SHOW-05")
def test_another_cache_folder_and_a_damaged_file(library):
    library.write("pytest.ini", "[pytest]\npythonpath = .\ncache_dir = my cache\n")
    library.pytest("--req-matrix")
    assert show(library, "FR-2", cwd="tests")["result"]["current"]
    (file,) = library.root.glob("my cache/d/codegenie/results-*")
    file.write_bytes(file.read_bytes().replace(b"untested", b"verified"))
    assert show(library, "FR-3")["result"] is None
    assert library.pytest("--req-matrix", "-k", "limit").status == 0
    assert standing(library, "FR-1") == ("verified", "")


@pytest.mark.req("REQ-SHOW-05")
def test_a_newer_trace_is_used(library):
    library.save_trace("a.json", "-k", "limit", "-p", "no:cacheprovider", LIMIT="6")
    library.save_trace("b.json", "-k", "period", "-p", "no:cacheprovider")
    library.pytest("--req-matrix")
    library.codegenie("merge", "a.json", "b.json", "--output=reports/req-trace.json")
    result = show(library, "FR-1")["result"]
    assert (result["verdict"], result["current"], result["trace"]) == (
        "failed",
        True,
        "reports/req-trace.json",
    )
    library.write("reports/req-trace.json", "{")
    run = library.codegenie("show", "FR-1")
    assert "verified" in run.stdout
    assert "req-trace.json:1: It is not whole JSON" in run.stderr


@pytest.mark.req("REQ-SHOW-01")
def test_lock_waivers_and_mutation(project, tmp_path_factory):
    shutil.copytree(mutated_shop(tmp_path_factory).project.root, project.root, dirs_exist_ok=True)
    use_plain_pytest(project).codegenie("lock")
    assert (show(project, "R-1")["lock"], show(project, "R-1")["mutation"]["outdated"]) == ("current", "")
    project.edit("tests/test_it.py", '"R-2"', '"R-2", waive="a smoke test"')
    project.edit("shop/prices.py", "+ 3", "+ 4")
    project.edit("specs/spec.md", "R-2** The system", "R-2** The shop")
    text = project.codegenie("show", "R-2").words
    assert "Lock its text changed since it was locked: The [-system-]{+shop+} shall do it." in text
    assert "Mutation hollow" in text
    assert "out of date: " in text
    assert "Waivers a smoke test (tests/test_it.py:" in text
    project.pytest("--req-matrix")
    assert [waiver["reason"] for waiver in show(project, "R-2")["waivers"]] == ["a smoke test"]


@pytest.mark.req("REQ-SHOW-01")
def test_code_is_ranked_cut_and_marked(library):
    steps = "".join(f"def step_{n}():\n    return log()\n" for n in range(12))
    library.write("steps.py", f"def log():\n    return 1\n{steps}")
    library.tests(
        """
        import steps
        @pytest.mark.req("FR-3")
        def test_all(): assert all(getattr(steps, f"step_{n}")() for n in range(12))
        @pytest.mark.req("FR-2")
        def test_log(): assert steps.log()
        """,
        "tests/test_steps.py",
    )
    library.pytest("--req-code", fresh=True)
    text = library.codegenie("show", "FR-3").words
    assert "its tests run 13 functions, the most specific first steps.py:3 step_0 steps.py:5" in text
    assert text.endswith("step_9 and 3 more; -v lists them")
    library.edit("steps.py", "return 1", "return 2")
    run = library.codegenie("show", "FR-3", "-v")
    assert run.stdout.endswith("steps.py:1 log (out of date)\n")
    assert "The map is out of date for 1 test" in run.stderr
    assert show(library, "FR-1.1")["code"] == [{"path": "loans.py", "function": "limit", "line": 2}]
