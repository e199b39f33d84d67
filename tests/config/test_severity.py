import pytest

from harness import no_assertion

OTHER_PACKAGE = """
    from pytest_codegenie.findings import Finding, Source
    from pytest_codegenie.hookspecs import SpecReader, hookimpl
    from pytest_codegenie.specs.model import Document, SpecInfo

    def read(file):
        return Document(SpecInfo(file.name), findings=[Finding.of("no_owner", "Who?", Source(file.name, 1))])

    @hookimpl
    def codegenie_spec_readers():
        return [SpecReader((".own",), read)]
"""


@pytest.fixture
def project(project):
    """One test, which checks nothing and also names an unknown ID."""
    project.spec("FR-1")
    project.tests('@pytest.mark.req("FR-1", "FR-9")\ndef test_a(): pass')
    return project


def set_severity(project, *entries):
    project.write("codegenie.toml", "\n".join(["[severity]", *entries]))


def severities(run):
    return {finding["code"]: finding["severity"] for finding in run.trace["findings"]}


@pytest.mark.req("REQ-FINDING-01")
def test_a_run_and_its_reports(project):
    set_severity(project, 'no_assertion = "error"', 'unknown-id = "ignore"')
    kinds = ("md", "html", "sarif", "github")
    run = project.trace("--req-strict", *(f"--req-report={kind}:{kind}.out" for kind in kinds))
    assert (run.status, severities(run)) == (1, {"no-assertion": "error"})
    assert "verified (100%); 1 error finding, 1 ignored finding" in run.words
    for text in [run.stdout, *((project.root / f"{kind}.out").read_text() for kind in kinds)]:
        assert ("no-assertion" in text, "unknown-id" in text) == (True, False)

    set_severity(project, 'unknown-id = "warning"')
    run = project.trace("--req-strict")
    assert (run.status, severities(run)) == (0, {"no-assertion": "warning", "unknown-id": "warning"})


@pytest.mark.req("REQ-FINDING-01")
def test_report_and_merge_lay_the_setting_over_the_traces(project):
    project.save_trace("plain.json")
    set_severity(project, 'unknown-id = "ignore"')
    project.save_trace("ignoring.json")
    assert project.codegenie("report", "plain.json", "--strict").status == 0
    assert project.merge("plain.json", "ignoring.json", "--strict").status == 0

    (project.root / "codegenie.toml").unlink()
    assert project.codegenie("report", "ignoring.json", "--strict").status == 0
    refused = project.merge("plain.json", "ignoring.json")
    assert (refused.status, "differ in severity (unknown-id: ignore and unset)" in refused.words) == (3, True)


@pytest.mark.req("REQ-FINDING-01")
def test_what_a_run_ignored_can_be_raised_afterwards(project):
    set_severity(project, 'unknown-id = "ignore"')
    project.save_trace("trace.json")
    assert "1 ignored finding" in project.merge("trace.json").words
    set_severity(project, 'unknown-id = "error"')
    run = project.codegenie("report", "merged.json", "--strict")
    assert (run.status, "error unknown-id: No spec defines FR-9" in run.words) == (1, True)


@pytest.mark.req("REQ-FINDING-01")
def test_raising_a_finding_makes_no_old_one_new(project):
    project.save_trace("baseline.json")
    set_severity(project, 'no-assertion = "error"')
    assert project.pytest("--req-baseline=baseline.json").status == 0
    project.tests('@pytest.mark.req("FR-1")\ndef test_b(): pass', "tests/test_b.py")
    assert (
        "1 new error (no-assertion at tests/test_b.py" in project.pytest("--req-baseline=baseline.json").words
    )


@pytest.mark.req("REQ-FINDING-01", "REQ-FINDING-03")
def test_the_codes_of_another_package(project):
    project.write("../site/extra-1.dist-info/METADATA", "Name: extra\nVersion: 1")
    project.write("../site/extra-1.dist-info/entry_points.txt", "[codegenie]\nextra = extra")
    project.write("../site/extra.py", OTHER_PACKAGE)
    project.write("specs/a.own", "")
    set_severity(project, 'no_owner = "error"', 'missing-owner = "error"', 'unknown-id = "ignore"')
    run = project.trace(PYTHONPATH=str(project.root.parent / "site"))
    assert severities(run) == {"no_owner": "error", "no-assertion": "warning"}


@pytest.mark.req("REQ-FINDING-02")
@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ('unreadable-spec = "warning"', "severity must be a table that leaves unreadable-spec an error"),
        ('unreadable_spec = "ignore"', "severity must be a table that leaves unreadable-spec an error"),
        ('no-assertion = "off"', ':2: severity.no-assertion must be "error", "warning" or "ignore", not'),
    ],
)
def test_refused_entries(project, entry, message):
    set_severity(project, entry)
    run = project.pytest("--req-matrix")
    assert (run.status, message in run.words) == (4, True)


@pytest.mark.req("REQ-FINDING-02")
def test_an_ignored_finding_still_counts_against_its_requirement(project):
    project.write(
        "specs/spec.md", "| ID | Requirement | Tests |\n|-|-|-|\n| FR-1 | It works | test_a, test_b |"
    )
    set_severity(project, 'missing-test = "ignore"', 'unknown-id = "ignore"')
    run = project.save_trace("trace.json")
    assert (run.verdicts, run.findings) == ({"FR-1": "incomplete"}, no_assertion(2))
    assert project.merge("trace.json").verdicts == {"FR-1": "incomplete"}


@pytest.mark.req("REQ-FINDING-02")
def test_an_ignored_lost_marker_leaves_its_requirement_incomplete(project):
    project.tests('@pytest.mark.req("FR-1")\ndef check_b(): assert 0', "tests/test_b.py")
    set_severity(project, 'lost-marker = "ignore"', 'unknown-id = "ignore"')
    run = project.save_trace("trace.json", "--req-strict")
    assert (run.status, run.verdicts, run.findings) == (1, {"FR-1": "incomplete"}, no_assertion(2))
    assert project.merge("trace.json").verdicts == {"FR-1": "incomplete"}


@pytest.mark.req("REQ-FINDING-03")
def test_an_unknown_code(project):
    set_severity(project, 'unknown-id = "ignore"', 'no-asertion = "error"', 'colour = "ignore"')
    run = project.trace("--req-strict")
    assert run.status == 1
    assert "toml:3: error unused-setting: severity names no-asertion, which is no finding's" in run.words
    assert "Did you mean no-assertion?" in run.words
    assert "toml:4: warning unused-setting: severity names colour" in run.words
