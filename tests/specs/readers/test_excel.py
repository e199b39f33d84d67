"""Excel workbooks."""

import pytest
from openpyxl.styles import Font

from harness import by_key, codes
from office_samples import saved, workbook
from spec_samples import texts

pytestmark = pytest.mark.req("REQ-TYPES-03")

HEADER = ["ID", "Requirement"]


def read(project, book, name="oven.xlsx"):
    project.write(f"specs/{name}", saved(book))
    return project.catalog()


@pytest.mark.req("REQ-TYPES-04")
def test_every_sheet_with_a_title_above_its_header(project):
    book = workbook(
        Cover=[["Oven"], ["Version", 2]],
        Door=[["Door requirements"], [], HEADER, ["FR-1", "Lock."]],
        Lamp=[[None, *HEADER], [None, "FR-2", "Light."]],
    )
    book["Lamp"].sheet_state = "hidden"
    catalog = read(project, book)
    assert [(item.id, item.text, str(item.source)) for item in catalog.requirements] == [
        ("FR-1", "Lock.", "specs/oven.xlsx, sheet Door, row 4"),
        ("FR-2", "Light.", "specs/oven.xlsx, sheet Lamp, row 2"),
    ]
    assert catalog.findings == []


@pytest.mark.parametrize(
    ("value", "number_format", "shown"),
    [(7, "General", "7"), (1.1 + 0.1, "General", "1.2"), (2.1, "0.00", "2.10"), (7, '"REQ-"000', "REQ-007")],
)
def test_a_number_is_the_id_that_excel_shows(project, value, number_format, shown):
    book = workbook(Door=[HEADER, [value, "It shall lock."]])
    book["Door"]["A2"].number_format = number_format
    assert texts(read(project, book)) == {shown: "It shall lock."}


def test_merged_cells(project):
    rows = [
        [*HEADER, "Tests"],
        ["FR-1", "Lock.", "test_a"],
        [None, None, "test_b"],
        ["FR-2", "Light."],
        [None, "Dim."],
    ]
    book = workbook(Door=rows)
    for cells in ("A2:A3", "B2:B3", "A4:A5"):
        book["Door"].merge_cells(cells)
    catalog = read(project, book)
    assert (texts(catalog), catalog.findings) == ({"FR-1": "Lock.", "FR-2": "Light.\nDim."}, [])
    assert by_key(catalog)["FR-1"].named_tests == ["test_a", "test_b"]


def test_a_struck_row_is_withdrawn(project):
    book = workbook(Door=[HEADER, ["FR-1", "Lock."], ["FR-2", "Hum."]])
    book["Door"]["B3"].font = Font(strike=True)
    assert [item.status for item in read(project, book).requirements] == ["active", "withdrawn"]


def test_sheets_that_each_count_from_one(project):
    catalog = read(project, workbook(Door=[HEADER, [1, "Lock."]], Lamp=[HEADER, [1, "Light."]]))
    assert ({key: item.text for key, item in by_key(catalog).items()}, catalog.findings) == (
        {"Door:1": "Lock.", "Lamp:1": "Light."},
        [],
    )


def test_sheets_of_other_things_define_nothing(project):
    book = workbook(
        Door=[HEADER, ["FR-1", "Lock."]],
        Risks=[["ID", "Description"], ["R-1", "The door must not jam."], ["R-2", "Fire."]],
        Orders=[["ID", "Name"], ["ORD-1", "Book"], ["ORD-2", "Pen"]],
    )
    catalog = read(project, book)
    assert (list(texts(catalog)), catalog.findings) == (["FR-1"], [])


@pytest.mark.req("REQ-TYPES-04")
def test_a_row_without_an_id(project):
    catalog = read(project, workbook(Door=[HEADER, ["FR-1", "Lock."], [None, "It shall light."]]))
    assert codes(catalog) == [("missing-id", "specs/oven.xlsx, sheet Door, row 3")]


def test_an_id_that_was_never_calculated(project):
    catalog = read(project, workbook(Door=[HEADER, ["FR-1", "Lock."], ['="FR-"&ROW()', "Light."]]))
    (finding,) = catalog.findings
    assert (finding.code, catalog.requirements) == ("unreadable-spec", [])
    assert "A formula in sheet Door, row 3 has no stored result" in finding.message
