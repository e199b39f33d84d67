import tomllib

import pytest


@pytest.mark.req("REQ-OUT-05", "REQ-OUT-07")
def test_specs_is_shaped_as_the_trace(project):
    project.write(
        "specs/a.md", "| ID | Text | Tests |\n|-|-|-|\n| FR-1 | Sign in | TC-1, TC-2 |\n\n## TC-1: Form"
    )
    project.tests("open('imported', 'w')")
    run = project.codegenie("specs", "--json", cwd="tests")
    assert "imported" not in project.files()
    assert (run.status, run.envelope["ok"], run.envelope["command"], run.stderr) == (0, True, "specs", "")
    data, trace = run.envelope["data"], project.trace().trace
    for name in ("requirements", "cases", "findings"):
        assert data[name][0].items() <= trace[name][0].items()
    text = project.codegenie("specs").words
    assert "FR-1 active Sign in specs/a.md:3" in text
    assert "1 requirement, 2 cases, 1 finding" in text


@pytest.mark.req("REQ-OUT-07")
@pytest.mark.parametrize(
    ("args", "status", "code"),
    [
        (["specs", "twice.md"], 1, "SPEC_ERRORS"),
        (["specs", "gone.md"], 2, "USAGE"),
        (["specs", "--nope"], 2, "USAGE"),
        (["nope"], 2, "USAGE"),
        (["specs", "binary.md"], 3, "SPEC_UNREADABLE"),
    ],
)
def test_errors(project, args, status, code):
    project.write("twice.md", "- FR-1: One\n- FR-1: Two")
    project.write("binary.md", b"\0\0\0")
    as_text, as_json = project.codegenie(*args), project.codegenie(*args, "--json")
    assert (as_text.status, as_json.status) == (status, status)
    assert as_text.stderr.startswith("error: ")
    assert list(as_json.envelope) == ["ok", "command", "data", "warnings", "errors"]
    assert (as_json.envelope["ok"], as_json.envelope["errors"][0]["code"]) == (False, code)


@pytest.mark.req("REQ-OUT-07")
def test_broken_configuration(project):
    project.write("codegenie.toml", "specs = [\n")
    run = project.codegenie("specs")
    assert (run.status, "codegenie.toml" in run.stderr, "Traceback" in run.stderr) == (3, True, False)


@pytest.mark.req("REQ-OUT-06")
def test_init(project):
    project.write("pyproject.toml", '[project]\nname = "x"')
    project.spec("S3-001", "S3-002", name="sdd/storage/s3.md")
    project.spec("GCS-001", name="sdd/storage/gcs.md")
    project.spec("OLD-001", name="attic/old.md")
    project.tests("""
        @pytest.mark.spec("S3-001", "S3-009")
        @pytest.mark.skipif("False")
        @pytest.mark.browser("firefox")
        def test_a(): pass
    """)
    before = project.files()
    data = project.codegenie("init", "--json").envelope["data"]
    assert (data["markers"], data["undefined_ids"]) == ({"spec": 2}, ["S3-009"])
    assert data["left_out"] == ["attic/old.md"]
    assert data["config"] == {"specs": ["sdd/storage"], "markers": ["spec"]}
    assert data["toml"] in project.codegenie("init").stdout
    assert project.files() == before

    assert project.codegenie("init", "--write").status == 0
    written = tomllib.loads((project.root / "pyproject.toml").read_text())
    assert written == {"project": {"name": "x"}, "tool": {"codegenie": data["config"]}}
    assert project.trace().verdicts == {"GCS-001": "untested", "S3-001": "verified", "S3-002": "untested"}
    assert project.codegenie("init", "--write").status == 3
