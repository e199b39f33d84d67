import json

import pytest

from pytest_codegenie._util.files import why_unwritable

from harness import no_assertion, without_privileges


@pytest.fixture
def project(project):
    project.spec("R-A-1", "R-A-2", "R-B-1")
    project.tests("""
        import pathlib
        @pytest.mark.req("R-A-1")
        def test_one(): pathlib.Path("ran").touch()
        @pytest.mark.req("R-A-2")
        def test_two(): pass
    """)
    return project


@pytest.mark.req("REQ-GATE-01")
@pytest.mark.parametrize(
    ("args", "status"),
    [
        (["--req-matrix"], 0),
        (["--req-strict"], 1),
        (["--req-strict", "--no-summary"], 1),
        (["--req-strict", "-n2"], 1),
        (["--req-fail-under=66.6"], 0),
        (["--req-fail-under=66.7"], 1),
        (["--req-strict", "-k", "nothing"], 5),
    ],
)
def test_gates(project, args, status):
    run = project.pytest(*args)
    assert run.status == status
    assert run.stdout.splitlines()[-1].startswith("FAILED requirements gate") == (status != 0)


@pytest.mark.req("REQ-GATE-01")
def test_strict_fails_on_an_error_finding_alone(project):
    project.spec("R-A-1")
    run = project.pytest("--req-strict", "--req-fail-under=100")
    assert run.status == 1
    assert "gate strict: 1 error finding (unknown-id)" in run.words
    assert "Passed requirements gate fail-under=100" in run.words


@pytest.mark.req("REQ-GATE-01")
def test_gate_outlasts_a_plugin_that_resets_the_status(project):
    project.write("conftest.py", "def pytest_sessionfinish(session): session.exitstatus = 0")
    assert project.pytest("--req-strict").status == 1


@pytest.mark.req("REQ-GATE-01")
@pytest.mark.parametrize("hook", ["configure", "sessionstart", "collection_finish", "sessionfinish"])
def test_gate_outlasts_an_exit_from_a_hook(project, hook):
    project.tests(f"def pytest_{hook}(): pytest.exit('no database', returncode=0)", "conftest.py")
    gated, plain = project.pytest("--req-strict"), project.pytest("--req-matrix")
    assert (gated.status, "FAILED requirements gate" in gated.words, plain.status) == (1, True, 0)


@pytest.mark.req("REQ-GATE-03")
@pytest.mark.parametrize("option", ["--markers", "--fixtures", "--help"])
def test_asking_pytest_for_information_is_no_run(project, option):
    assert project.pytest("--req-strict", option).status == 0


@pytest.mark.req("REQ-GATE-02")
@pytest.mark.parametrize(
    ("name", "content", "says"),
    [
        ("specs/spec.md", "Nothing here.", "no requirement to count"),
        ("specs/more.md", b"\x00\x01", "cannot read specs/more.md"),
        (
            "conftest.py",
            "import pytest_codegenie.run.controller as c\nc.judge = None",
            "pytest-codegenie failed",
        ),
    ],
)
def test_no_gate_passes_on_unsound_totals(project, name, content, says):
    project.write(name, content)
    run = project.pytest("--req-fail-under=0")
    assert (run.status, says in run.words, "2 passed" in run.words) == (1, True, True)


@pytest.mark.req("REQ-GATE-03")
def test_configured_gates_and_reports(project):
    project.write("pyproject.toml", '[tool.codegenie]\nstrict = true\nreports = ["json:out/t.json"]')
    assert (project.pytest().status, "out/t.json" in project.files()) == (0, False)
    assert (project.pytest("--req-matrix", cwd="tests").status, "out/t.json" in project.files()) == (1, True)
    assert project.pytest("--req-no-gate").status == 0
    assert project.pytest("--req-no-gate", "--req-fail-under=90").status == 1


@pytest.mark.req("REQ-GATE-04")
@pytest.mark.parametrize("workers", [[], ["-n2"]], ids=["serial", "xdist"])
def test_select(project, workers):
    project.tests('@pytest.mark.req("R-C-9")\ndef test_typo(): assert False', "tests/test_more.py")
    run = project.trace("--req-select=R-?-2", "--req-strict", *workers)
    assert (run.status, run.verdicts, run.findings) == (0, {"R-A-2": "verified"}, no_assertion(5))
    assert run.trace["run"]["partial_reasons"] == ["narrowed by --req-select=R-?-2"]
    assert "ran" not in project.files()


@pytest.mark.req("REQ-GATE-04")
def test_select_brings_children_and_cases(project):
    project.write(
        "specs/spec.md", "- R-A-3: Parent\n  - R-A-2: Child\n  - R-A-4: Other\n\n## TC-1: x\nCovers: R-A-4"
    )
    project.tests('@pytest.mark.req("TC-1")\ndef test_case(): pass', "tests/test_more.py")
    run = project.trace("--req-select=spec:R-A-3")
    assert run.verdicts == dict.fromkeys(["R-A-2", "R-A-3", "R-A-4"], "verified")
    assert "2 passed, 1 deselected" in run.stdout


@pytest.mark.req("REQ-GATE-05")
@pytest.mark.parametrize(
    ("option", "says"),
    [
        ("--req-spec=nowhere", "The spec path nowhere matches nothing"),
        ("--req-spec=specs/*.rst", "matches nothing"),
        ("--req-spec=", "--req-spec is empty"),
        ("--req-fail-under=101", "from 0 to 100"),
        ("--req-fail-under=nan", "from 0 to 100"),
        ("--req-report=jsno", "Did you mean json?"),
        ("--req-report=json:tests", "it is a folder"),
        ("--req-report=json:pytest.ini/t.json", "pytest.ini is a file"),
        ("--req-report=json:specs/spec.md", "would overwrite"),
        ("--req-report=json:tests/test_it.py", "would overwrite"),
        ("--req-select=R-A-01", "Did you mean R-A-1?"),
    ],
)
def test_usage_errors_come_before_any_test(project, option, says):
    before = project.files()
    run = project.pytest(option)
    assert (run.status, says in run.words, "Traceback" in run.words) == (4, True, False)
    # The specs may have been read and cached. pytest writes to `.pytest_cache/v` only once a session began.
    cache = {".gitignore", "CACHEDIR.TAG", "README.md", "d/codegenie/specs"}
    assert project.files() - {f".pytest_cache/{name}" for name in cache} == before


@pytest.mark.req("REQ-GATE-05")
@pytest.mark.parametrize(
    ("settings", "says"),
    [
        ("allow_skip = true", "pyproject.toml:3: unknown key 'allow_skip'. Did you mean allow_skips?"),
        ('strict = "yes"', "pyproject.toml:3: strict must be true or false"),
        ("fail_under = 200", "pyproject.toml:3: fail_under must be a number from 0 to 100"),
        ("id_pattern = '('", "pyproject.toml:3: id_pattern must be a regular expression"),
        ('specs = ["gone"]', "pyproject.toml:3: The spec path gone matches nothing"),
        ('exclude_tests = ["a +"]', "pyproject.toml:3: 'a +' is neither a path nor a marker expression"),
    ],
)
def test_bad_settings(project, settings, says):
    project.write("pyproject.toml", f"[tool.other]\n[tool.codegenie]\n{settings}")
    run = project.pytest("--req-matrix")
    assert (run.status, says in run.words, "ran" in project.files()) == (4, True, False)


@pytest.mark.req("REQ-GATE-05")
def test_report_in_a_folder_that_may_not_be_written(public_project):
    public_project.root.chmod(0o555)
    path = public_project.root / "reports/trace.json"
    assert without_privileges(lambda: why_unwritable(path)) == "permission denied"


@pytest.mark.req("REQ-OUT-04")
def test_trace_file(project):
    project.spec("R-A-10", "R-A-2", "R-A-1")
    project.write(".gitignore", "ran\n__pycache__\n")
    project.git("init")
    project.git("add", ".")
    project.git("commit", "-m", "x")
    for _ in range(2):
        assert project.pytest("--req-report=json", "--req-label=linux", cwd="tests").status == 0
    trace = json.loads((project.root / "reports/req-trace.json").read_text())
    assert [requirement["id"] for requirement in trace["requirements"]] == ["R-A-1", "R-A-2", "R-A-10"]
    assert trace["summary"] == {
        "total": 3,
        "verified": 2,
        "percent": 66.7,
        "by_verdict": {"untested": 1, "verified": 2},
    }
    assert (trace["run"]["commit"], trace["run"]["dirty"]) == (project.git("rev-parse", "HEAD"), False)
    assert trace["tests"][0]["attempts"][0]["label"] == "linux"
    assert trace["tests"][0]["source"] == {"path": "tests/test_it.py", "line": 3}
    project.spec("R-A-1")
    assert project.trace().trace["run"]["dirty"] is True


@pytest.mark.req("REQ-OUT-04")
def test_a_failed_write_keeps_the_old_report(project):
    project.write("reports/req-trace.json", "old")
    project.write(
        "conftest.py",
        """
        import resource, signal
        def pytest_runtest_logfinish():
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500))
        """,
    )
    run = project.pytest("--req-report=json", "-p", "no:cacheprovider", fresh=True)
    assert (run.status, "Cannot write" in run.words) == (3, True)
    assert [(file.name, file.read_text()) for file in (project.root / "reports").iterdir()] == [
        ("req-trace.json", "old")
    ]
