import pytest

KILL = "import os\ndef pytest_collection(): os.kill(os.getpid(), 9)"
WRITE = "--req-report=json:t.json"


@pytest.fixture
def project(project):
    project.spec("FR-1")
    project.tests('@pytest.mark.req("FR-1")\ndef test_a(): assert id')
    assert project.pytest(WRITE, "--req-label=unit").status == 0
    return project


def passes(project, name="t.json"):
    run = project.codegenie("report", name, "--strict")
    assert ("is of an earlier run" in run.words) == (run.status == 1), run.words
    return run.status == 0


@pytest.mark.req("REQ-STALE-01", "REQ-STALE-02")
@pytest.mark.parametrize(
    ("conftest", "settings", "arguments"),
    [
        (KILL, "", [WRITE]),
        ("import nothing_of_the_kind", "", [WRITE]),
        ("import nothing_of_the_kind", 'reports = "json:t.json"', ["--req-matrix"]),
        ("import pytest\ndef pytest_configure(): pytest.exit('no', 0)", "", [WRITE]),
        ("import pytest\ndef pytest_sessionstart(): pytest.exit('no')", "", [WRITE]),
        ("", "", [WRITE, "--no-such-option"]),
        ("", "", [WRITE, "no_such_file.py"]),
        ("", "", [WRITE, "--req-baseline=t.json"]),
        ("", 'reports = ["html", "json:t.json"]\nstrikt = true', ["--req-matrix"]),
    ],
)
def test_a_run_that_stops(project, conftest, settings, arguments):
    before = (project.root / "t.json").read_bytes()
    written = [project.write("conftest.py", conftest), project.write("codegenie.toml", settings)]
    project.pytest(*arguments)
    for file in written:
        file.unlink()
    assert (passes(project), (project.root / "t.json").read_bytes()) == (False, before)


@pytest.mark.req("REQ-STALE-01", "REQ-STALE-02")
def test_what_a_stale_trace_is_good_for(project):
    project.pytest(WRITE, "--no-such-option")
    shown = project.codegenie("report", "t.json", "--format=json", "--output=copy.json")
    assert (shown.status, "delete t.json.unfinished" in shown.stderr) == (0, True)
    assert not passes(project, "copy.json")
    merged = project.merge("t.json", "--expect=unit")
    assert (merged.status, "No finished run has the label unit" in merged.words) == (1, True)
    assert not passes(project, "merged.json")

    assert project.pytest("--req-baseline=t.json", "--req-report=json:new.json").status == 0
    assert project.codegenie("diff", "t.json", "new.json").status == 0
    assert project.codegenie("diff", "new.json", "t.json").status == 1


@pytest.mark.req("REQ-STALE-02")
def test_a_replaced_trace_passes_again(project):
    project.git("init")
    project.git("add", "pytest.ini", "specs", "tests", "t.json")
    project.git("commit", "-m", "x")
    project.pytest(WRITE, "--no-such-option")
    assert project.git("status", "--porcelain", "--untracked-files=no") == ""
    assert project.pytest(WRITE, "-n2").status == 0
    assert (passes(project), "t.json.unfinished" in project.files()) == (True, False)
    assert not project.codegenie("report", "t.json", "--json").envelope["data"]["run"]["dirty"]

    project.pytest(WRITE, "--no-such-option")
    project.git("checkout", "t.json")
    assert passes(project)


@pytest.mark.req("REQ-STALE-01")
def test_a_refused_merge(project):
    assert project.merge("t.json").status == 0
    assert project.merge("t.json", "absent.json").status == 2
    assert not passes(project, "merged.json")
    assert project.merge("t.json", "--strict").status == 0
    assert project.merge("t.json", "merged.json", "--strict").status == 0


@pytest.mark.req("REQ-STALE-03")
def test_runs_that_write_no_trace_there(project):
    project.write("pytest.ini", f"[pytest]\naddopts = {WRITE}")
    before = (project.root / "t.json").read_bytes()
    assert project.pytest("--help").status == 0
    assert project.codegenie("lock", PYTEST_DISABLE_PLUGIN_AUTOLOAD="1").status == 0
    for reports in (None, ["json:other.json"]):
        hook = f"def pytest_cmdline_main(config): config.option.req_report = {reports}"
        project.write("conftest.py", hook)
        assert project.pytest().status == 0
    assert (passes(project), (project.root / "t.json").read_bytes()) == (True, before)
