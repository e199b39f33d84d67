"""Files that have been edited or damaged in ways that could hide a requirement."""

import pytest
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.styles import Font

from harness import by_key, codes
from office_samples import saved, word_file, workbook

HEADER = ["ID", "Requirement"]


@pytest.mark.req("REQ-TYPES-03")
class TestExcel:
    def test_new_words_in_a_struck_cell(self, project):
        book = workbook(A=[HEADER, ["FR-1"]])
        cell = book["A"]["B2"]
        cell.font = Font(strike=True)
        cell.value = CellRichText(
            TextBlock(InlineFont(strike=True), "Hum."), TextBlock(InlineFont(), "Lock.")
        )
        assert by_key(project.read(saved(book), "a.xlsx"))["FR-1"].status == "active"

    def test_two_ids_beside_one_text(self, project):
        catalog = project.read(saved(workbook(A=[HEADER, ["FR-1\nFR-2", "It shall lock."]])), "a.xlsx")
        assert [(finding.code, *finding.subjects) for finding in catalog.findings] == [("unread-id", "FR-2")]

    def test_any_number_may_have_its_sheet_before_it(self, project):
        book = workbook(Pump=[HEADER, [1, "Start"], [2, "Stop"]], Valve=[HEADER, [1, "Close"]])
        project.write("specs/a.xlsx", saved(book))
        project.tests("@pytest.mark.req('Pump:2')\ndef test_it(): assert len('a') == 1")
        assert project.trace().verdicts["Pump:2"] == "verified"


@pytest.mark.req("REQ-TYPES-02")
def test_a_bold_line_ends_what_is_out_of_scope(project):
    bold = "<w:p><w:r><w:rPr><w:b/></w:rPr><w:t>Power requirements</w:t></w:r></w:p>"
    file = word_file("## Goals", "## Out of scope", "FR-1: Billing.", bold, "FR-2: It shall last.")
    assert [item.status for item in project.read(file, "a.docx").requirements] == ["deferred", "active"]


@pytest.mark.req("REQ-TYPES-09")
def test_a_page_that_ends_in_a_table(project):
    page = "<table>\n<tr><th>ID<th>Text\n<tr><td>FR-1<td>It sh"
    assert codes(project.read(page, "a.html")) == [("unreadable-spec", "a.html:3")]


@pytest.mark.req("REQ-TYPES-06")
def test_a_unit_test_among_mlx_items(project):
    catalog = project.read(".. item:: SW-1 Stop\n\n.. item:: UTEST-1 Try\n   :validates: SW-1\n", "a.rst")
    assert {item.id: item.cases for item in catalog.requirements} == {"SW-1": ["UTEST-1"]}


@pytest.mark.req("REQ-TYPES-07")
@pytest.mark.parametrize(("folder", "severity"), [("specs", "error"), ("docs", "warning")])
def test_an_include_that_is_missing(project, folder, severity):
    project.write(f"{folder}/a.rst", "FR-1: It shall lock.\n\n.. include:: gone.rst\n")
    assert [(item.code, item.severity) for item in project.catalog().findings] == [("unread-file", severity)]


@pytest.mark.req("REQ-TYPES-11")
def test_a_damaged_specification_in_docs(project):
    project.spec("FR-1")
    project.write("docs/requirements.docx", word_file("FR-2: It shall lock.")[:500])
    assert [(item.code, item.severity) for item in project.catalog().findings] == [("unread-file", "warning")]
