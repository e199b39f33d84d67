"""Sources in files that have no lines, such as workbooks."""

import csv
import io
import json
import re

import pytest
from plugin_reader import install_reader, write_workbook_project

from harness import Sandbox

pytestmark = pytest.mark.req("REQ-REPORT-13")

LINE = re.compile(r"\b700\d\b")
ROW_2 = "specs/plant.reqs, sheet Pumps, row 2"


@pytest.fixture(scope="module")
def workbook(tmp_path_factory):
    """The project, with a trace that went through a file and a merge."""
    project = write_workbook_project(Sandbox(tmp_path_factory.mktemp("places") / "project"))
    project.write("pytest.ini", "[pytest]")
    project.save_trace("trace.json")
    assert project.merge("trace.json").status == 0
    return project


def report(project, kind):
    run = project.codegenie("report", "merged.json", f"--format={kind}", COLUMNS="200")
    assert run.status == 0, run.words
    assert not LINE.search(run.stdout)
    return run.stdout


@pytest.mark.parametrize("kind", ["text", "md", "junit", "needs"])
def test_a_report_names_the_place(workbook, kind):
    assert ROW_2 in report(workbook, kind)


def test_folded_findings_list_their_places(workbook):
    run = workbook.pytest("--req-matrix")
    assert "specs/plant.reqs, sheet Pumps, row 5: warning odd-cell" in run.words
    assert "3 like this, at (sheet Pumps, row 5), (sheet Pumps, row 6), (sheet Pumps, row 7);" in run.words
    assert "specs/plant.reqs, the whole file: warning missing-design-doc" in run.words


def test_csv_keeps_its_columns_and_adds_the_place(workbook):
    header, first, _ = csv.reader(io.StringIO(report(workbook, "csv").removeprefix("\ufeff")))
    assert " ".join(header[:15]) == (
        "key id verdict status title text spec line parents cases tests reasons run proof place"
    )
    assert (first[6], first[7], first[14]) == ("specs/plant.reqs", "", "sheet Pumps, row 1")


def test_an_annotation_is_on_the_file(workbook):
    annotation = "::warning file=specs/plant.reqs,title=odd-cell::sheet Pumps, row 5: This cell is odd."
    assert annotation in report(workbook, "github").splitlines()


def test_sarif_has_no_region(workbook):
    result = json.loads(report(workbook, "sarif"))["runs"][0]["results"][0]
    assert result["message"]["text"] == "sheet Pumps, row 5: This cell is odd."
    assert result["locations"] == [
        {
            "physicalLocation": {"artifactLocation": {"uri": "specs/plant.reqs"}},
            "logicalLocations": [{"name": "sheet Pumps, row 5"}],
        }
    ]


def test_specs_names_the_place(workbook):
    for args in ([], ["--explain"], ["--explain=FR-2"]):
        run = workbook.codegenie("specs", *args, COLUMNS="200")
        assert ROW_2 in run.stdout
        assert not LINE.search(run.stdout)
    data = workbook.codegenie("specs", "--explain=FR-2", "--json").envelope["data"]
    source = {"path": "specs/plant.reqs", "line": 7002, "place": "sheet Pumps, row 2"}
    assert data["requirements"][1]["source"] == data["decisions"][0]["source"] == source


def test_a_damaged_workbook_has_no_line(project):
    project.write("specs/plant.xlsx", b"PK\x03\x04\x00")
    run = project.codegenie("specs", "specs/plant.xlsx")
    assert "specs/plant.xlsx, the whole file: error unreadable-spec" in run.words


def test_a_finding_with_only_a_line_gets_the_place_of_the_record_there(project):
    install_reader(
        project,
        """
        def read(file):
            requirement = Requirement("FR-1", "A", "A", Source(file.name, 7001, "paragraph 12"))
            return Document(SpecInfo(file.name), [requirement], design_paths={"gone.md": 7001})
        """,
    )
    project.write("specs/a.reqs", b"\x00")
    assert "specs/a.reqs, paragraph 12: warning missing-design-doc" in project.codegenie("specs").words
