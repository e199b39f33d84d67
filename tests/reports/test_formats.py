import csv
import io
import json
import re
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

from harness import REPOSITORY

NAMES = {
    "json": "req-trace.json",
    "html": "req-matrix.html",
    "md": "req-matrix.md",
    "csv": "req-matrix.csv",
    "junit": "req-junit.xml",
    "sarif": "req-findings.sarif",
    "needs": "req-needs.json",
    "github": "req-summary.md",
}
FIRST_LINE = r"=1+1 </script><img src=x onerror=alert(1)> a|b \x07 [[x()]] é"
SECOND_LINE = "::error::boom ##[error]x"


def report(project, kind, *args, **env):
    run = project.codegenie("report", "trace.json", "--format", kind, *args, **env)
    assert run.status == 0, run.stderr
    return run.stdout


@pytest.mark.req("REQ-REPORT-01")
def test_each_report_comes_from_the_trace_alone(sample, tmp_path):
    assert sample.pytest(*(f"--req-report={kind}" for kind in NAMES)).status == 0
    written = {kind: (sample.root / "reports" / name).read_bytes() for kind, name in NAMES.items()}
    (tmp_path / "trace.json").write_bytes(written["json"])
    for kind in NAMES:
        report(sample, kind, f"--output=again.{kind}", cwd="..")
        assert (tmp_path / f"again.{kind}").read_bytes() == written[kind], kind


@pytest.mark.req("REQ-REPORT-03")
def test_markdown_changes_only_with_the_evidence(sample):
    def matrix(*args):
        sample.commit()
        sample.pytest("--req-report=md:specs/matrix.md", *args)
        return (sample.root / "specs/matrix.md").read_text()

    first = matrix()
    assert "| REQ-LOAN-03 | **incomplete** |" in first
    assert "- Loans between branches" in first
    assert matrix("-n2") == first
    assert "**Partial run.**" in matrix("-k", "renewal")


@pytest.mark.req("REQ-REPORT-02")
@pytest.mark.parametrize("kind", ["md", "github"])
def test_markdown_keeps_text_as_text(hostile, kind):
    report(hostile, kind, "--output=out.md")
    tokens = (
        MarkdownIt("commonmark")
        .enable(["table", "strikethrough"])
        .parse((hostile.root / "out.md").read_text())
    )
    cells = [
        token.children
        for token in tokens
        if token.type == "inline" and token.content.startswith((r"\=", "="))
    ]
    assert [[(part.type, part.content) for part in cell] for cell in cells] == [
        [("text", FIRST_LINE), ("html_inline", "<br>"), ("text", SECOND_LINE)]
    ]
    assert {
        part.content for token in tokens for part in token.children or () if part.type == "html_inline"
    } == {"<br>"}


@pytest.mark.req("REQ-REPORT-02", "REQ-REPORT-04")
def test_csv(hostile):
    report(hostile, "csv", "--output=specs/out.csv")
    data = (hostile.root / "specs/out.csv").read_bytes()
    (row,) = csv.DictReader(io.StringIO(data.decode("utf-8-sig"), newline=""))
    assert data.startswith(b"\xef\xbb\xbf")
    assert (row["key"], row["verdict"], row["text"]) == ("FR-1", "failed", f"'{FIRST_LINE}\n{SECOND_LINE}")
    assert [cell for cell in row.values() if cell.startswith(("=", "+", "-", "@"))] == []
    assert hostile.catalog().passed_over == ["specs/out.csv"]


@pytest.mark.req("REQ-REPORT-02", "REQ-REPORT-06")
def test_xml_and_json_formats_keep_text_as_text(hostile):
    assert ElementTree.fromstring(report(hostile, "junit")).findtext(".//system-out").startswith(FIRST_LINE)
    (need,) = json.loads(report(hostile, "needs"))["versions"]["trace"]["needs"].values()
    assert need["content"] == f"::\n\n   {FIRST_LINE.replace('[[', '[ [')}\n   {SECOND_LINE}"
    (result,) = json.loads(report(hostile, "sarif"))["runs"][0]["results"]
    assert "</script>" in result["message"]["text"]
    assert json.loads(report(hostile, "json"))["requirements"][0]["text"].count("\x07") == 1


@pytest.mark.req("REQ-REPORT-02", "REQ-REPORT-07")
def test_no_log_line_is_a_workflow_command_but_ours(hostile):
    summary = hostile.write("summary", "Earlier step.\n")
    lines = report(hostile, "github", GITHUB_STEP_SUMMARY=str(summary)).splitlines()
    assert [
        line.partition("::")[2].partition("::")[0] for line in lines if line.lstrip().startswith("::")
    ] == [
        "error file=tests/test_it.py,line=2,title=unknown-id",
        "error file=specs/r.csv,line=2,title=FR-1 is failed",
    ]
    assert summary.read_text().startswith("Earlier step.\n# Requirements matrix")
    for width in range(40, 100, 13):
        text = report(hostile, "text", COLUMNS=str(width))
        assert (re.search(r"(?m)^\s*::|##\[|\x07", text), "boom" in text) == (None, True)


@pytest.mark.req("REQ-REPORT-07")
def test_github_limits(project):
    project.write("sub/codegenie.toml", "")
    project.write("sub/specs/a.md", "".join(f"- FR-{n}: {'Wörds ' * 200}\n" for n in range(1, 1001)))
    project.tests('@pytest.mark.req("FR-999")\ndef test_a(): assert False', "sub/test_a.py")
    project.commit()
    run = project.pytest("--req-report=github", cwd="sub", GITHUB_STEP_SUMMARY=str(project.root / "summary"))
    summary = (project.root / "summary").read_bytes()
    assert len(summary) < 2**20
    assert summary.index(b"FR-999") < summary.index(b"FR-1 ") < summary.index(b"rest is left out")
    assert "\n::error file=sub/specs/a.md,line=999," in run.stdout
    assert (run.stdout.count("\n::warning "), "::989 more" in run.stdout) == (10, True)


@pytest.mark.req("REQ-REPORT-05")
def test_junit(traced_sample):
    root = ElementTree.fromstring(report(traced_sample, "junit"))
    results = {case.get("name"): case[0].tag for case in root.iter("testcase")}
    assert [name for name, tag in results.items() if tag == "failure"] == ["REQ-LOAN-03", "AC-2", "AC-3"]
    assert (results["REQ-LOAN-04"], root.get("tests"), root.get("failures")) == ("skipped", "7", "3")
    allowed_by_xunit2 = {
        "testsuites": {"name", "time", "tests", "failures", "errors"},
        "testsuite": {"name", "time", "timestamp", "tests", "failures", "errors", "skipped"},
        "testcase": {"name", "time", "classname"},
        "failure": {"type", "message"},
        "skipped": {"type", "message"},
        "system-out": set(),
    }
    assert all(element.attrib.keys() <= allowed_by_xunit2[element.tag] for element in root.iter())


@pytest.mark.req("REQ-REPORT-05")
@pytest.mark.parametrize("workers", [[], ["-n2"]])
def test_property_in_pytests_own_junit(sample, workers):
    def properties():
        sample.pytest("--req-matrix", "--junitxml=out.xml", "tests/test_it.py", *workers)
        return [element.attrib for element in ElementTree.parse(sample.root / "out.xml").iter("property")]

    sample.tests('@pytest.mark.req("TEST-LOAN-04", "AC-3")\ndef test_a(): pass\ndef test_b(): pass')
    assert properties() == []
    with (sample.root / "pyproject.toml").open("a") as settings:
        settings.write("junit_property = true\n")
    assert properties() == [{"name": "requirements", "value": "AC-3,REQ-LOAN-03"}]


@pytest.mark.req("REQ-REPORT-06")
def test_sarif_and_needs(project):
    project.write("specs/my spec.md", "- FR-1.1: Lend.\n  - FR-2: Renew.\n- FR-1.1: Again.\n- FR-1_1: Twin.")
    project.save_trace("trace.json")
    log = json.loads(report(project, "sarif"))
    (result,) = log["runs"][0]["results"]
    assert (log["version"], result["ruleId"], result["level"]) == ("2.1.0", "duplicate-id", "error")
    assert result["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "specs/my%20spec.md"},
        "region": {"startLine": 3},
    }
    data = json.loads(report(project, "needs"))
    need = data["versions"][data["current_version"]]["needs"]["FR-2"]
    assert (need["content"], need["status"], need["links"]) == ("Renew.", "untested", ["FR-1_1_"])


@pytest.mark.req("REQ-REPORT-08")
@pytest.mark.parametrize(
    ("damage", "says"),
    [
        (lambda text: text[:900], "not whole JSON"),
        (lambda text: "[]", "is not a trace"),
        (lambda text: text.replace("trace/1", "trace/2"), "codegenie.trace/2, and this version reads"),
        (lambda text: text.replace('"outcome": "xfailed"', '"outcome": 1'), "tests.0.outcome"),
        (lambda text: text.replace('"verified": 3, "percent"', '"verified": 6, "percent"'), "do not agree"),
    ],
    ids=["cut", "list", "newer", "field", "edited"],
)
def test_bad_trace(project, damage, says):
    project.write("trace.json", damage((REPOSITORY / "fixtures/formats/trace-1.json").read_text()).encode())
    run = project.codegenie("report", "trace.json")
    assert (run.status, run.stderr.startswith("error: trace.json"), says in run.stderr) == (3, True, True)


@pytest.mark.req("REQ-REPORT-08")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_stored_sample_opens_even_with_fields_from_the_future(project, encoding):
    text = (REPOSITORY / "fixtures/formats/trace-1.json").read_text().replace('"dirty"', '"new": 1, "dirty"')
    project.write("trace.json", text.encode(encoding))
    assert "3 of 6 requirements verified" in report(project, "text")


@pytest.mark.req("REQ-REPORT-08")
def test_stored_sample_with_every_kind_of_evidence_opens_whole(project):
    stored = (REPOSITORY / "fixtures/formats/trace-1-proof.json").read_bytes()
    project.write("trace.json", stored)
    expected = json.loads(stored) | {"gates": []}
    for requirement in expected["requirements"]:
        requirement |= {"checked": None, "attributes": {}, "level": "must", "methods": ["test"]}
    assert json.loads(report(project, "json")) == expected
    assert "Red first: 1 of 2 tests held" in report(project, "text")
