"""Which column of a table holds what."""

import pytest

from spec_samples import FIVE_CASES


@pytest.mark.req("REQ-SPEC-02")
@pytest.mark.parametrize(
    "table",
    [
        "| Tests | Requirement ID | Summary |\n|-|-|-|\n| TEST-A-01, TEST-A-02 | REQ-A-01 | Lend a book |",
        "| Description | Verified by | Req |\n|-|-|-|\n| Lend a book | TEST-A-01<br>TEST-A-02 | REQ-A-01 |",
        "| Kennung | Inhalt | Prüfung |\n|-|-|-|\n| REQ-A-01 | Lend a book | TEST-A-01, TEST-A-02 |",
        "| ID | Text | Test |\n|-|-|-|\n| REQ-A-01 | Lend a book | TEST-A-01 |\n| | | TEST-A-02 |",
        "| ID | Text | Test |\n|-|-|-|\n| REQ-A-01 | Lend a book | TEST-A-01 |\n| REQ-A-01 | | TEST-A-02 |",
        "- REQ-A-01: Lend a book\n\n"
        "| Test | Covers |\n|-|-|\n| TEST-A-01 | REQ-A-01 |\n| TEST-A-02 | REQ-A-01 |",
        "- REQ-A-01: Lend a book\n\n# Matrix\n\n| Test ID | Description | Requirements |\n|-|-|-|\n"
        "| TEST-A-01 | First try | REQ-A-01 |\n| TEST-A-02 | Second try | REQ-A-01 |",
        "<table>\n<tr><th>ID</th><th>Text</th><th>Tests</th></tr>\n"
        "<tr>\n<td>REQ-A-01</td>\n<td>Lend a <b>book</b></td><td>TEST-A-01<br>TEST-A-02</td></tr>\n</table>",
    ],
)
def test_columns_vary(project, table):
    catalog = project.read(f"{table}\n{FIVE_CASES}")
    assert [(r.id, r.text, r.cases) for r in catalog.requirements] == [
        ("REQ-A-01", "Lend a book", ["TEST-A-01", "TEST-A-02"])
    ]
    assert {finding.code for finding in catalog.findings} == {"orphan-case"}


@pytest.mark.req("REQ-SPEC-02")
def test_the_shorter_of_two_text_columns_is_the_title(project):
    catalog = project.read("| ID | Summary | Description |\n|-|-|-|\n| FR-1 | Lend | Members borrow books |")
    assert [(r.title, r.text) for r in catalog.requirements] == [("Lend", "Members borrow books")]


@pytest.mark.req("REQ-SPEC-03")
def test_a_row_can_describe_a_case(project):
    catalog = project.read("""
        - FR-1: Members borrow books.

        | Test ID | Test case | Given | Steps | Req |
        |-|-|-|-|-|
        | TC-1 | First loan | a book<br>a member | Borrow it | FR-1 |
    """)
    (case,) = catalog.cases
    assert (case.title, case.steps) == ("First loan", ["Given a book", "Given a member", "Borrow it"])
    assert catalog.requirements[0].cases == ["TC-1"]
