"""Specs as Kiro, OpenSpec, BMAD and Spec Kit write them."""

import pytest

from harness import by_key, codes
from spec_samples import texts


@pytest.mark.req("REQ-SPEC-09")
@pytest.mark.parametrize(
    ("word", "label"),
    [
        ("Requirement ", "#### Acceptance Criteria"),
        ("Requirement ", "**Acceptance Criteria:**"),
        ("要件", "#### 受け入れ基準"),
        ("Vaatimus ", "#### Hyväksymiskriteerit"),
        ("", "#### Acceptance Criteria"),
    ],
)
def test_kiro(project, word, label):
    project.write(".kiro/specs/albums/tasks.md", "- [ ] 1. Set up\n- [ ] 1.1 Model\n  - _Requirements: 1.2_")
    project.write(".kiro/specs/albums/design.md", "### Requirement 1: Albums\n\nStored in a table.")
    project.write(
        ".kiro/specs/albums/requirements.md",
        f"# Albums\n\n### {word}1: Albums\n\nAs a user.\n\n{label}\n\n1. WHEN a\n1. WHEN b\n   1. detail\n\n"
        f"### {word}2\n\n{label}\n\n1. WHEN c\n",
    )
    assert [(r.key, r.text, r.parents) for r in project.catalog().requirements] == [
        ("1", "As a user.", []),
        ("1.1", "WHEN a", ["1"]),
        ("1.2", "WHEN b\n1. detail", ["1"]),
        ("2", "", []),
        ("2.1", "WHEN c", ["2"]),
    ]


@pytest.mark.req("REQ-SPEC-09")
def test_openspec(project):
    archived = "openspec/changes/archive/2026-01-01-x/specs/cli/spec.md"
    project.write(
        "openspec/specs/cli/spec.md", "### Requirement: Verb–Noun, always\nIt SHALL.\n#### Scenario: One\n"
    )
    project.write(
        archived, "## ADDED Requirements\n### Requirement: New\n## REMOVED Requirements\n### Requirement: Old"
    )
    assert texts(project.catalog("openspec")) == {"Verb–Noun, always": "It SHALL.\nScenario: One"}
    assert list(by_key(project.catalog("openspec/**/*.md"))) == ["Verb–Noun, always"]
    assert [(r.id, r.status) for r in project.catalog(archived).requirements] == [
        ("New", "active"),
        ("Old", "withdrawn"),
    ]


@pytest.mark.req("REQ-SPEC-09")
def test_bmad_story(project):
    catalog = project.read("""
        # Story 1.2: Sign in

        ## Acceptance Criteria

        1. The form shows.
        2. Errors show.

        ## Tasks / Subtasks

        1. Build the form (AC: 1)

        ## QA Results

        - **AC1**: met
        - SEC-001: no rate limit
    """)
    assert [(r.id, r.text, r.aliases) for r in catalog.requirements] == [
        ("1", "The form shows.", ["AC1", "AC-1", "1.2.1"]),
        ("2", "Errors show.", ["AC2", "AC-2", "1.2.2"]),
    ]


@pytest.mark.req("REQ-SPEC-09")
def test_bmad_epic_and_sharded_prd(project):
    story = "## Story 1.{}: x\n\n### Acceptance Criteria\n\n1. It works.\n\n"
    project.write("docs/epic-1.md", story.format(1) + story.format(2))
    project.write("docs/prd.md", "- FR1: Users sign in.")
    project.write("docs/prd/requirements.md", "- FR1: Users sign in.")
    assert list(by_key(project.catalog())) == ["1.1.1", "1.2.1", "FR1"]


@pytest.mark.req("REQ-SPEC-09", "REQ-SPEC-14")
def test_spec_kit_folder(project):
    project.write(
        "specs/001-login/spec.md",
        """
        ### User Story 1 - Sign in (Priority: P1)

        **Acceptance Scenarios**:

        1. **Given** a user, **When** they sign in, **Then** it works.

        ## Requirements *(mandatory)*

        - **FR-001**: The system MUST sign users in.
        - **SC-001**: It takes under a second.
        """,
    )
    project.write("specs/001-login/tasks.md", "- [ ] T001 Build it\n- FR-001: The system MUST be built")
    project.write("specs/001-login/research.md", "## R-1: Which hash")
    project.write("specs/001-login/data-model.md", "- **FR-001**: needs a users table")
    project.write(
        "specs/001-login/contracts/a.md", "# RTM\n| ID | Description |\n|-|-|\n| FR-001 | POST /in |"
    )
    project.write("specs/001-login/checklists/requirements.md", "- [ ] CHK001 Is it clear?")
    project.write("specs/001-login/contracts/api.yaml", "openapi: 3.1.0\npaths: {}")
    catalog = project.catalog()
    assert list(by_key(catalog)) == ["FR-001", "SC-001"]
    assert codes(catalog) == []
