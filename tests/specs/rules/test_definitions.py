"""The ways in which a document defines a requirement, with its text and parents."""

import pytest

from spec_samples import texts


@pytest.mark.req("REQ-SPEC-07", "REQ-SPEC-01")
def test_story(project):
    catalog = project.read("""
        # S6-01 — Index the skills

        ## Acceptance criteria

        - [ ] **AC-3.** The index is
          sorted.
          - by ID
          - then by path
        - [x] **AC-10a — No bodies.** It reads no body.
        - AC-4 — It is fast.

        **AC-API-2 — Stable names.**

        They never change.

        ## Notes

        AC-3 is the hard one, and **AC-4** follows.
    """)
    assert [(r.id, r.title, r.text, r.source.line, r.parents) for r in catalog.requirements] == [
        ("AC-3", "The index is sorted", "The index is sorted.\n- by ID\n- then by path", 5, []),
        ("AC-4", "It is fast", "It is fast.", 10, []),
        ("AC-10a", "No bodies", "No bodies. It reads no body.", 9, []),
        ("AC-API-2", "Stable names", "Stable names.\nThey never change.", 12, []),
    ]
    assert {requirement.status for requirement in catalog.requirements} == {"active"}


@pytest.mark.req("REQ-SPEC-08")
@pytest.mark.parametrize(
    "form",
    [
        "### {id}: Heading\n\nUsers sign in.",
        "### 3.2.1 {id} Heading\nUsers sign in.",
        "## ✅ [{id}] Heading\nUsers sign in.",
        "- **{id}**: Users sign in.",
        "- **{id}:** Users sign in.",
        "* {id} - Users sign in.",
        "1. {id}: Users sign in.",
        "- [ ] `{id}` Users sign in.",
        "> **{id}** Users sign in.",
        "**{id}:**Users sign in.",
        "__{id}__ Users sign in.",
        "**{id}**\nUsers sign in.",
        '<a id="x"></a>\n**[{id}]** Users sign in.',
        '<a name="x"></a>**[{id}]** Users sign in.',
        "| ID | Requirement |\n|-|-|\n| **{id}** | Users sign in. |",
        "Requirement | Description | Rationale\n-|-|-\n{id} | Users sign in. | Safety first",
        "| Field | Value |\n|-|-|\n| ID | {id} |\n| Description | Users sign in. |",
        "<details>\n<summary>More</summary>\n- **{id}**: Users sign in.\n</details>",
        "!!! note\n\n    **{id}**: Users sign in.",
        "## 機能要件\n\n- **{id}**：Users sign in.",
        "## Toiminnot\n\n\t•\t{id} Users sign in.",
    ],
)
@pytest.mark.parametrize("identifier", ["REQ-SKILLPROV-05", "req-lk-001", "FR1", "FR-004a", "AC-04.7a.1"])
def test_forms_and_shapes(project, form, identifier):
    assert texts(project.read(form.format(id=identifier))) == {identifier: "Users sign in."}


@pytest.mark.req("REQ-SPEC-08")
@pytest.mark.parametrize(
    ("text", "ids"),
    [
        ("## Rakenne\n### S3PA-013: Lazy\n### S3PA-014: Eager", ["S3PA-013", "S3PA-014"]),
        ("- **PAY-1**: Cards work.", ["PAY-1"]),
        ("FR1: Users sign in\nFR2: Users sign out\nNFR1: It is fast", ["FR1", "FR2", "NFR1"]),
        ("**Login**\n**FR-1** Users sign in.\n**FR-2** Users sign out.", ["FR-1", "FR-2"]),
        ("## Requirements\n- **R1** Users sign in.\n- **R2** Users sign out.", ["R1", "R2"]),
        ("- **REQ-AUTH-LOGIN**: Users sign in.", ["REQ-AUTH-LOGIN"]),
        ("## v1 Requirements\n### Testing\n- [ ] **TEST-01**: Unit tests cover the lexer", ["TEST-01"]),
        ("### FR-1: A\n```\ncode\n```\n### FR-2: B\n~~~\n~~~\n### FR-3: C", ["FR-1", "FR-2", "FR-3"]),
        ("## Login\n- **FR-1**: A b.\n## Dependencies\n- **FR-2**: It MUST resolve them.", ["FR-1", "FR-2"]),
        ("# Story 1.1\n## Acceptance Criteria\n### AC 1: Drag\n1. Step\n### AC #2 - Drop", ["AC1", "AC2"]),
        ("# Story 1.1\n## Acceptance Criteria\n1: Repo exists\n2: CI runs", ["1", "2"]),
        ("### Requirement 1\n#### Acceptance Criteria\n1.1 WHEN a\n1.2 WHEN b", ["1", "1.1", "1.2"]),
        ("### Defect\n1.1 WHEN a THEN it crashes\n### Fix\n2.1 WHEN a THEN it SHALL say so", ["2.1"]),
        ("## v1 Requirements\n### Tasks\n- [ ] **TASK-01**: Users add a task", ["TASK-01"]),
        (
            "## Requirements\n### Login (FR-1)\nx\n### Logout\n**ID:** FR-2\n- FR-3 users export",
            ["FR-1", "FR-2", "FR-3"],
        ),
        ("| ID | Requirement |\n|-|-|\n| 1.1 | It shall a |\n| 1.2 | It shall b |", ["1.1", "1.2"]),
        ("## Requirement: FR-2 Logout\nIt shall.", ["FR-2"]),
        ("!!! note\n    - FR-3: It shall c", ["FR-3"]),
        ("---\nid: SPEC-9\nrequirements:\n  - id: REQ-1\n    text: It must.\n---\n# Smoke", ["REQ-1"]),
        ("- **FR-1**: Rendering is lazy (deferred until the tab opens)", ["FR-1"]),
        ("| ID | Text | Tests |\n|-|-|-|\n| FR-6, FR-7 | Both work | TC-3 |", ["FR-6", "FR-7"]),
        ("## Tasks\n- **FR-1**: Users add a task.", ["FR-1"]),
        ("## Deferred payments\n- **FR-1**: They accrue interest.", ["FR-1"]),
    ],
)
def test_definitions(project, text, ids):
    catalog = project.read(text)
    assert [(r.id, r.status) for r in catalog.requirements] == [(identifier, "active") for identifier in ids]


@pytest.mark.req("REQ-SPEC-08")
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("REQ-UX-007.md", "# REQ-UX-007: List view\n\n## Status: Open\n\nIt lists all.\n"),
        ("REQ-UX-007-list.md", "# List view\n\nIt lists all.\n"),
        ("list.md", "---\nid: REQ-UX-007\ntitle: List view\nstatus: draft\n---\n\nIt lists all.\n"),
    ],
)
def test_one_file_per_requirement(project, name, text):
    catalog = project.read(text + "\n## Test Cases\n\n- `tests/test_ux.py::test_list`\n", name)
    (found,) = catalog.requirements
    assert (found.id, found.title, found.named_tests) == (
        "REQ-UX-007",
        "List view",
        ["tests/test_ux.py::test_list"],
    )
    assert found.text.startswith("It lists all.")


@pytest.mark.req("REQ-SPEC-13")
def test_hierarchy(project):
    catalog = project.read("""
        **FR-608** Members renew loans.

        **AC1** Once.

        **AC2** Not when reserved.

        **FR-609** Members reserve books.
        - **AC1** In order.

        **Non-functional**

        - **NFR-1** It is fast.
          - ~~**NFR-1.1** Under a second.~~
            - **NFR-1.1.1** At peak.

        ### SWR-1 Queue

        - Parents: FR-608, FR-609
    """)
    assert {r.id: (r.parents, r.status) for r in catalog.requirements} == {
        "FR-608": ([], "active"),
        "FR-608-AC1": (["FR-608"], "active"),
        "FR-608-AC2": (["FR-608"], "active"),
        "FR-609": ([], "active"),
        "FR-609-AC1": (["FR-609"], "active"),
        "NFR-1": ([], "active"),
        "NFR-1.1": (["NFR-1"], "withdrawn"),
        "NFR-1.1.1": (["NFR-1.1"], "withdrawn"),
        "SWR-1": (["FR-608", "FR-609"], "active"),
    }
    assert catalog.findings == []
