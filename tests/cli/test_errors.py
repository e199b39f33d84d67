"""How a mistake is shown, as text and as JSON."""

import pytest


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
