"""A design document defines the requirements that a test spec summarises."""

import pytest

from harness import by_key, codes
from spec_samples import LOANS_SPEC

DESIGN = """
| ID | Type | Requirement |
|---|---|---|
| REQ-LOAN-01 | Event-driven | When a member asks, the library shall lend a book. |
| REQ-LOAN-02 | Event-driven | A member shall be able to reserve a book. |
| REQ-LOAN-04 | Ubiquitous | Loans shall be logged. |
"""


def with_design(path):
    return LOANS_SPEC.replace("| Status |", f"| Design doc | {path} |\n| Status |")


@pytest.mark.req("REQ-SPEC-06")
@pytest.mark.parametrize(
    "written",
    ["`docs/design/loans.md`", "[the design](../docs/design/loans.md#ids)", r"docs\design\loans.md"],
)
def test_design_document_is_followed_and_defines(project, written):
    project.write("docs/design/loans.md", DESIGN)
    project.write("specs/loans.md", with_design(written))
    catalog = project.catalog()
    found = by_key(catalog)
    assert found["REQ-LOAN-01"].text == "When a member asks, the library shall lend a book."
    assert str(found["REQ-LOAN-01"].source) == "docs/design/loans.md:3"
    assert found["REQ-LOAN-01"].cases == ["TEST-LOAN-01", "TEST-LOAN-02"]
    assert (found["REQ-LOAN-02"].status, found["REQ-LOAN-04"].status) == ("deferred", "active")
    assert codes(catalog) == [("missing-in-design", "specs/loans.md:17")]


@pytest.mark.req("REQ-SPEC-06")
def test_design_document_defines_without_being_named(project):
    project.write("specs/design/lending.md", DESIGN)
    project.write("specs/checks.md", LOANS_SPEC)
    found = by_key(project.catalog())
    assert sorted(found) == ["REQ-LOAN-01", "REQ-LOAN-02", "REQ-LOAN-03", "REQ-LOAN-04"]
    assert found["REQ-LOAN-01"].source.path == "specs/design/lending.md"


@pytest.mark.req("REQ-SPEC-06")
@pytest.mark.parametrize("written", ["../../outside.md", "link.md", "gone.md"])
def test_design_path_stays_within_the_project(project, written):
    outside = project.root.parent / "outside.md"
    outside.write_text(DESIGN)
    (project.root / "link.md").symlink_to(outside)
    project.write("specs/loans.md", with_design(written))
    catalog = project.catalog()
    assert "REQ-LOAN-04" not in by_key(catalog)
    assert codes(catalog) == [("missing-design-doc", "specs/loans.md:7")]


@pytest.mark.req("REQ-SPEC-06")
def test_same_number_in_another_feature_is_another_requirement(project):
    project.write("specs/login/spec.md", "- **FR-001**: Users sign in.\n- **FR-002**: Users sign out.")
    project.write(
        "specs/export/spec.md", "| ID | Requirement | Tests |\n|-|-|-|\n| FR-001 | Export | test_a |"
    )
    project.write("specs/export/matrix.md", "| ID | Tests |\n|-|-|\n| FR-002 | test_b |")
    catalog = project.catalog()
    named = {key: requirement.named_tests for key, requirement in by_key(catalog).items()}
    assert named == {"export:FR-001": ["test_a"], "login:FR-001": [], "FR-002": []}
    assert codes(catalog) == [("unknown-id", "specs/export/matrix.md:3")]
