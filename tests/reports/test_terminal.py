import re

import pytest
from wcwidth import wcswidth


def section(run):
    return run.stdout.partition("= requirements =")[2].splitlines()[1:-1]


@pytest.mark.req("REQ-PKG-03")
def test_sample_project(sample):
    run = sample.trace()
    assert run.status == 0
    assert run.verdicts == {
        "REQ-LOAN-01": "verified",
        "REQ-LOAN-02": "verified",
        "REQ-LOAN-03": "incomplete",
        "REQ-LOAN-04": "deferred",
        "AC-1": "verified",
        "AC-2": "skipped",
        "AC-3": "untested",
    }


@pytest.mark.req("REQ-OUT-01")
@pytest.mark.parametrize("width", [50, 80, 160])
def test_matrix_fits_and_shows_the_evidence(sample, width):
    sample.write("specs/wide.md", f"- **FR-1** {'利用者は本を借りられる' * 9}\n- **FR-2** {'x' * 100}")
    lines = section(sample.pytest("--req-matrix", COLUMNS=str(width)))
    for line in lines:
        # Only a word that is never cut may reach past the edge: the long one, a path or a node ID.
        assert wcswidth(re.sub(r"(x{100}|\S+/\S+)$", "", line)) <= width
    assert "x" * 100 in "\n".join(lines)
    assert any(re.match(r"REQ-LOAN-03 +incomplete", line) for line in lines)
    for wanted in ("specs/loans.md", "TEST-LOAN-04", "(unbound)", "test_renewal", "xfailed:"):
        assert wanted in "\n".join(lines)


@pytest.mark.req("REQ-OUT-01")
@pytest.mark.parametrize("width", [80, 100, 160])
def test_no_line_of_the_sample_is_too_long(traced_sample, width):
    lines = traced_sample.codegenie("report", "trace.json", COLUMNS=str(width)).stdout.splitlines()
    assert max(map(wcswidth, lines)) <= width
    assert ("Cases" in lines[2]) == (width == 160)


@pytest.mark.req("REQ-REPORT-10")
def test_node_ids_can_be_copied(project):
    path = "tests/integration/test_door_locking_mechanism.py"
    name = "test_the_door_locks_when_the_oven_is_hotter_than_its_limit"
    project.spec("FR-1")
    project.tests(f'@pytest.mark.req("FR-1")\ndef {name}(): assert 2 > 1', path)
    assert f" {path}::{name}\n" in project.save_trace("trace.json", COLUMNS="110").stdout
    narrow = project.codegenie("report", "trace.json", COLUMNS="80")
    assert f"test: {path}:: {name}" in narrow.words
    wide = project.codegenie("report", "trace.json", COLUMNS="160")
    assert f"test: {path}::{name}\n" in wide.stdout
    assert max(map(len, wide.stdout.splitlines())) <= 160


@pytest.mark.req("REQ-OUT-01")
def test_colour_is_ours_alone(project):
    project.write("specs/a.md", "- **FR-1** Ring \x07 and \x1b[2J clear.")
    project.tests('@pytest.mark.req("FR-1")\ndef test_a(): pass')
    plain, coloured = project.pytest("--req-matrix"), project.pytest("--req-matrix", "--color=yes")
    assert r"Ring \x07 and \x1b[2J clear" in plain.stdout
    assert "\x1b" not in plain.stdout
    assert "\x1b[32mverified" in coloured.stdout


@pytest.mark.req("REQ-OUT-02")
def test_large_catalog(project):
    project.spec(*(f"FR-{n}" for n in range(1, 61)))
    project.tests("""
        CASES = [pytest.param(n, marks=pytest.mark.req(f"FR-{n}")) for n in range(2, 61)]
        @pytest.mark.parametrize("n", CASES)
        def test_a(n): assert n != 30
    """)

    def rows(*args):
        lines = section(project.pytest("--req-matrix", "-rN", *args))
        return [line.split()[:2] for line in lines if line.startswith(("FR-", "specs/"))]

    assert rows() == [["specs/spec.md", "58/60"], ["FR-30", "failed"], ["FR-1", "untested"]]
    assert len(rows("-v")) == 60


@pytest.mark.req("REQ-OUT-03")
def test_without_specs(project):
    project.tests('@pytest.mark.req("REQ-A-01")\ndef test_a(): pass')
    run = project.trace()
    assert "REQ-A-01 tests/test_it.py::test_a (passed)" in run.words
    assert "gaps cannot be seen" in run.words
    assert (run.status, run.trace["summary"]["verified"]) == (0, 0)


@pytest.mark.req("REQ-OUT-02")
def test_one_file_of_a_large_suite(project):
    for n in range(50):
        project.spec(f"FR-{n}", name=f"specs/area{n}.md")
        project.tests(f'@pytest.mark.req("FR-{n}")\ndef test_it(): assert {n} != 2', f"tests/test_{n}.py")
    run = project.pytest("--req-matrix", "-rN", "tests/test_1.py", "tests/test_2.py")
    rows = [line.split()[:2] for line in section(run) if line.startswith("FR-")]
    assert rows == [["FR-2", "failed"], ["FR-1", "verified"]]
    assert ("Not listed: 48 that are incomplete" in run.words, "40 of 50 specs" in run.words) == (True, True)
