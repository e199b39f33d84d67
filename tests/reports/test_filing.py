"""The run's facts and gates in the trace, the workbook, and SARIF."""

import json
import re

import openpyxl
import pytest

from pytest_codegenie.findings import Code
from pytest_codegenie.reports.finding_help import help_for
from pytest_codegenie.reports.sarif import MOST_RESULTS

from harness import REPOSITORY

EPOCH = {"SOURCE_DATE_EPOCH": "1800000000"}


@pytest.fixture
def half(project):
    project.spec("FR-1", "FR-2")
    project.tests('@pytest.mark.req("FR-1")\ndef test_a(tmp_path): assert tmp_path.is_dir()')
    return project


@pytest.mark.req("REQ-REPORT-14")
def test_only_the_committed_reports_are_free_of_time_and_versions(half):
    kinds = ("json", "html", "github", "junit", "sarif", "needs", "md", "baseline")
    half.pytest(*(f"--req-report={kind}:{kind}.out" for kind in kinds), **EPOCH)
    texts = {kind: (half.root / f"{kind}.out").read_text() for kind in kinds}
    assert [kind for kind in kinds if "2027-01-15" not in texts[kind]] == ["md", "baseline"]
    assert pytest.__version__ not in texts["md"] + texts["baseline"]
    assert set(json.loads(texts["json"])["run"]["environment"]) == {
        "pytest-codegenie",
        "pytest",
        "python",
        "platform",
    }


@pytest.mark.req("REQ-REPORT-14")
def test_a_trace_keeps_its_gates_until_others_judge_it(half):
    def gates(*options):
        run = half.codegenie("report", "t.json", "--format=json", *options)
        return [(gate["name"], gate["passed"]) for gate in json.loads(run.stdout)["gates"]]

    half.pytest("--req-report=json:t.json", "--req-fail-under=40")
    assert (gates(), gates("--strict")) == ([("fail-under=40", True)], [("strict", False)])
    assert half.merge("t.json").trace["gates"] == []
    half.pytest("--req-report=json:t.json", "--req-select=FR-9")
    assert gates() == [("fail-under=40", False)]


@pytest.mark.req("REQ-REPORT-14")
@pytest.mark.parametrize("kind", ["html", "xlsx", "github", "sarif"])
def test_a_trace_without_them_still_renders(project, kind):
    sample = str(REPOSITORY / "fixtures/formats/trace-1-proof.json")
    assert project.codegenie("report", sample, f"--format={kind}", "--output=out").status == 0
    assert (project.root / "out").stat().st_size > 500


@pytest.mark.req("REQ-REPORT-15")
def test_the_workbook(hostile):
    hostile.write("specs/s.csv", "ID,Requirement,Verification,=Part\nFR-2,It is _x000A_ red.,I,@lid\n")
    hostile.codegenie("attest", "FR-2", "--result=pass", "--by=+QA", "--note=Red")
    hostile.pytest("--req-report=xlsx:specs/matrix.xlsx", "--req-strict", **EPOCH)
    workbook = openpyxl.load_workbook(hostile.root / "specs/matrix.xlsx")
    assert workbook.sheetnames == ["Summary", "Matrix", "Tests", "Attestations", "Findings"]
    for sheet in workbook:
        assert (sheet.freeze_panes, sheet.auto_filter.ref) == ("B2", sheet.dimensions)
        assert {cell.data_type for row in sheet for cell in row if cell.value} == {"s"}
    summary = dict(workbook["Summary"].values)
    assert (summary["Gates"], summary["Run"][:10]) == ("The gate failed", "2027-01-15")
    header, first, second = workbook["Matrix"].values
    assert (first[header.index("text")][:4], second[header.index("=part")]) == ("=1+1", "@lid")
    assert "by inspection" in second
    heights = {
        row[0].value: workbook["Summary"].row_dimensions[row[0].row].height for row in workbook["Summary"]
    }
    assert (heights["Gates"], heights["Run"] >= 30) == (None, True)
    assert list(workbook["Attestations"].values)[1][:6] == (
        "FR-2",
        "FR-2",
        "inspection",
        "pass",
        "current",
        "+QA",
    )
    assert list(workbook["Tests"].values)[1][:3] == ("tests/test_it.py::test_a", "failed", "FR-1")
    assert [spec.path for spec in hostile.catalog().specs] == ["specs/r.csv", "specs/s.csv"]


@pytest.mark.req("REQ-REPORT-15")
def test_the_workbook_names_its_extra_before_any_test_runs(half):
    half.write("../site/sitecustomize.py", "import sys; sys.modules['openpyxl'] = None")
    run = half.pytest("--req-report=xlsx", PYTHONPATH=str(half.root.parent / "site"))
    assert (run.status, "pip install 'pytest-codegenie[office]'" in run.words) == (4, True)


@pytest.mark.req("REQ-REPORT-16")
def test_every_code_has_help_of_its_own():
    assert len(
        {help_for(code)[0] for code in Code} - {f"A spec reader reported {code}." for code in Code}
    ) == len(Code)


@pytest.mark.req("REQ-REPORT-16")
def test_sarif_has_help_and_stops_at_githubs_limit(half):
    trace = half.trace().trace
    finding = {"code": "orphan-case", "severity": "warning", "message": "m"}
    trace["findings"] = [finding | {"source": {"path": "a", "line": n + 1}} for n in range(MOST_RESULTS + 1)]
    trace["findings"].append(trace["findings"][-1] | {"code": "duplicate-id", "severity": "error"})
    half.write("t.json", json.dumps(trace))
    (run,) = json.loads(half.codegenie("report", "t.json", "--format=sarif").stdout)["runs"]
    assert (len(run["results"]), run["results"][0]["ruleId"]) == (MOST_RESULTS, "duplicate-id")
    assert re.match(
        "2 findings are left out", run["invocations"][0]["toolExecutionNotifications"][0]["message"]["text"]
    )
    assert all(
        rule["fullDescription"]["text"] and rule["help"]["text"] for rule in run["tool"]["driver"]["rules"]
    )
