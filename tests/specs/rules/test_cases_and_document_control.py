"""The parts of a test spec: its traceability table, its cases and what it says about itself."""

import pytest

from harness import by_key
from spec_samples import LOANS_SPEC


@pytest.mark.req("REQ-SPEC-01", "REQ-SPEC-02")
def test_traceability_table_defines_and_links(project):
    catalog = project.read(LOANS_SPEC)
    first = catalog.requirements[0]
    assert list(by_key(catalog)) == ["REQ-LOAN-01", "REQ-LOAN-02", "REQ-LOAN-03"]
    assert (first.title, first.text, str(first.source)) == ("Lend a book", "Lend a book", "spec.md:14")
    assert first.cases == ["TEST-LOAN-01", "TEST-LOAN-02"]
    assert catalog.findings == []


@pytest.mark.req("REQ-SPEC-03")
def test_cases_keep_steps_and_fixture(project):
    fenced, unfenced = project.read(LOANS_SPEC).cases
    assert (fenced.title, fenced.fixture, fenced.source.line) == ("Due date", "`library`", 20)
    assert fenced.steps == [
        "Given a book on the shelf and a member",
        "When the member borrows it",
        "Then it is due in 21 days",
    ]
    assert unfenced.steps == [
        "Given a member with five books",
        "When they borrow another",
        "Then it is refused",
    ]
    assert unfenced.fixture == "none"


@pytest.mark.req("REQ-SPEC-03")
@pytest.mark.parametrize(
    "body",
    ["- Given a\n- When b\n- Then c", "**Given** a, **When** b, **Then** c", "Given a\n\nWhen b\n\nThen c"],
)
def test_steps_in_other_layouts(project, body):
    assert project.read(f"### TEST-A-01 — x\n\n{body}\n").cases[0].steps == ["Given a", "When b", "Then c"]


@pytest.mark.req("REQ-SPEC-02")
def test_a_case_can_name_what_it_covers(project):
    catalog = project.read(
        "- REQ-A-01: Lend.\n- REQ-A-02: Renew.\n\n### TC-1: Both\n\nCovers: REQ-A-01, REQ-A-02"
    )
    assert [requirement.cases for requirement in catalog.requirements] == [["TC-1"], ["TC-1"]]


@pytest.mark.req("REQ-SPEC-05")
def test_document_control_and_non_coverage(project):
    (info,) = project.read(LOANS_SPEC).specs
    assert info.control == {"Status": "Partial", "Test file": "tests/test_loans.py"}
    assert info.non_coverage == ["Loans between branches", "REQ-LOAN-09: self-service kiosks"]


@pytest.mark.req("REQ-SPEC-05")
@pytest.mark.parametrize(
    "fields",
    ["Status: Draft\nOwner: Ada\nVersion: 2", "| Status | Owner | Version |\n|-|-|-|\n| Draft | Ada | 2 |"],
)
def test_document_control_in_other_layouts(project, fields):
    (info,) = project.read(f"## Document Control\n\n{fields}\n\n## Loans\n\n- FR-1: Lend.").specs
    assert info.control == {"Status": "Draft", "Owner": "Ada", "Version": "2"}
