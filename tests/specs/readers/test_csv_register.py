"""Registers of requirements in CSV."""

import pytest

from harness import codes

pytestmark = pytest.mark.req("REQ-SPEC-10")

CSV = """req_id,category,requirement_text,test_module,test_function,status,dependencies
REQ-A-01,Café,"Detect XML, quickly",tests/test_a.py,test_xml,COMPLETE,
REQ-A-02,Café,"Two
lines",,,Deferred,REQ-A-01
REQ-A-03,Café,Décode,,,Removed,
"""

ROWS = [
    ("REQ-A-01", "Detect XML, quickly", "active", ["tests/test_a.py::test_xml"]),
    ("REQ-A-02", "Two\nlines", "deferred", []),
    ("REQ-A-03", "Décode", "withdrawn", []),
]


def rows(catalog):
    return [(r.id, r.text, r.status, r.named_tests) for r in catalog.requirements]


def test_csv(project):
    catalog = project.read(CSV, "rtm.csv")
    assert rows(catalog) == ROWS
    assert [requirement.source.line for requirement in catalog.requirements] == [2, 3, 5]


@pytest.mark.req("REQ-SPEC-16")
@pytest.mark.parametrize(
    "saved",
    [
        CSV.replace(",", ";").replace("XML;", "XML,").encode("cp1252"),
        CSV.replace(",", "\t").replace("XML\t", "XML,").encode("utf-16"),
        ("sep=;\n" + CSV.replace(",", ";").replace("XML;", "XML,")).encode(),
        CSV.replace("\n", "\r\n").encode("utf-8-sig"),
        ("Requirements, as of Q4-2026,,,,,\n\n" + CSV).encode(),
        CSV.replace("REQ-A-02,", ",,,,,,\n\nREQ-A-02,").encode(),
        CSV.replace("-A-", "\u2011A\u2011").encode(),
        CSV.replace("REQ-A-02", "ＲＥＱ－Ａ－０２").replace("Deferred", "Ｄｅｆｅｒｒｅｄ").encode(),
        (CSV + "Total,3,,,,,\n").encode(),
    ],
    ids=["semicolons", "tabs", "sep-line", "bom-crlf", "title", "empty-rows", "hyphens", "wide", "total"],
)
def test_csv_as_spreadsheets_save_it(project, saved):
    catalog = project.read(saved, "rtm.csv")
    assert (rows(catalog), catalog.findings) == (ROWS, [])


def test_register_with_plain_numbers_and_a_row_without_id(project):
    catalog = project.read("ID,Requirement\n1,Sign in\n2.10,Sign out\n,Reset a password\n", "r.csv")
    assert [requirement.id for requirement in catalog.requirements] == ["1", "2.10"]
    assert codes(catalog) == [("missing-id", "r.csv:4")]
