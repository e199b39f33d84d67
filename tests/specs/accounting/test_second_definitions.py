"""A second definition with other text is never dropped without a finding."""

import pytest

SPEC = "## Requirements\n\n- **FR-1** The door shall lock within 10 seconds.\n"
OTHER = "The lamp shall light."


def findings(project, files):
    for name, text in {"spec.md": SPEC, **files}.items():
        project.write(f"specs/{name}", text)
    return [(finding.code, str(finding.source)) for finding in project.catalog().findings]


@pytest.mark.req("REQ-ACCOUNT-11")
@pytest.mark.parametrize(
    ("name", "text", "line"),
    [
        ("spec.md", f"{SPEC}\n### FR-1: Lamp\n\n{OTHER}", 5),
        ("spec.md", f"{SPEC}\nFR-1: {OTHER}", 5),
        ("spec.md", f"{SPEC}\n## Lamp\n\n- **FR-1** {OTHER}", 7),
        ("spec.md", f"{SPEC}\n## Lamp\n\n| ID | Requirement |\n|-|-|\n| FR-1 | {OTHER} |", 9),
        ("spec.md", f"{SPEC}\n## Lamp\n\n| ID | Text | Tests |\n|-|-|-|\n| FR-1 | {OTHER} | test_a |", 9),
        ("spec.md", f"{SPEC}- (FR-1) {OTHER}", 4),
        ("design.md", f"- **FR-1** {OTHER}", 1),
        ("contracts/api.md", f"- **FR-1** {OTHER}", 1),
        ("matrix.csv", f"ID,Description\nFR-1,{OTHER}", 2),
        ("matrix.yaml", f"- id: FR-1\n  text: {OTHER}", 1),
    ],
)
def test_one_that_asks_for_something_else_is_an_error(project, name, text, line):
    assert findings(project, {name: text}) == [("duplicate-id", f"specs/{name}:{line}")]


@pytest.mark.req("REQ-ACCOUNT-11")
@pytest.mark.parametrize(
    ("name", "text", "line"),
    [
        ("design.md", "- **FR-1** The door shall lock within 2 seconds.", 1),
        ("spec.md", f"{SPEC}\n### FR-1: Users export their lists", 5),
        ("spec.md", f"{SPEC}\n## Export\n\nFR-1: Invoices can be exported.", 7),
    ],
)
def test_one_in_other_words_is_a_warning(project, name, text, line):
    assert findings(project, {name: text}) == [("restated-id", f"specs/{name}:{line}")]


@pytest.mark.req("REQ-ACCOUNT-11")
@pytest.mark.parametrize(
    "text",
    [
        "- **FR-1** The door shall lock.",
        "### FR-1: Door lock\n\nThe relay must be fast.",
        "- **FR-1**: A relay does this.",
        "FR-1 must be built first.",
        "| ID | Summary | Tests |\n|-|-|-|\n| FR-1 | Timing | test_a |",
        "| ID | Priority | Phase |\n|-|-|-|\n| FR-1 | Must | Phase 2 |",
        f"## Related\n\n- FR-1: {OTHER}",
    ],
)
def test_a_summary_or_a_remark_is_none(project, text):
    assert findings(project, {"design.md": text}) == []


@pytest.mark.req("REQ-ACCOUNT-11")
def test_a_heading_with_the_number_of_a_criterion(project):
    text = "### Requirement 1\n\n#### Acceptance Criteria\n\n1. WHEN hot it SHALL lock"
    catalog = project.read(f"{text}\n\n### Requirement 1.1: Lamp\n\n{OTHER}")
    assert [(finding.code, finding.source.line) for finding in catalog.findings] == [("duplicate-id", 7)]


@pytest.mark.req("REQ-ACCOUNT-11")
def test_two_files_that_are_named_after_one_id(project):
    files = {"REQ-9-door.md": "# Door\nIt shall lock.", "REQ-9-lamp.md": "# Lamp\nIt shall light."}
    assert findings(project, files) == [("duplicate-id", "specs/REQ-9-lamp.md:1")]
    assert len(project.catalog().requirements) == 3


def test_accents_that_are_saved_apart_from_their_letters(project):
    text = ".. req:: Stop\n   :id: REQ_1\n\n   It shall stop at the cafe\u0301 in Za\u0308ziwil.\n"
    assert project.read(text, "a.rst").findings == []
