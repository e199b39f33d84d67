import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness import by_key, codes


def texts(catalog):
    return {requirement.id: requirement.text for requirement in catalog.requirements}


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


@pytest.mark.req("REQ-SPEC-14")
@pytest.mark.parametrize(
    "text",
    [
        "```\n- **FR-1**: In a fence.\n```",
        "- item\n  ~~~md\n  ### FR-1: In a nested fence\n  ~~~",
        "Example:\n\n    - **FR-1**: Indented code.",
        "<!--\n- **FR-1**: In a comment.\n\n- **FR-2**: Still.\n-->",
        "- <!-- FR-1: hidden --> Nothing",
        "| REQ-ID | Description |\n|-|-|\n| REQ-XXX | A template row |",
        "- SHA-256: the hash\n- UTF-8: the encoding\n- **ISO-8601** dates\n- RFC-3339: times",
        "- **S3**: storage\n- **EC2**: compute\n\n### P1: Must have\n### v1.2: Release",
        "FR-1 covers signing in.\n\n**FR-2** is not built yet.",
        "The rule is in\nFR-1: see there.",
        "- FR-1, FR-2: both about login\n- FR-3..FR-5: export\n- FR-6 → login.py\n- FR-7",
        "- [FR-1: Login](#fr-1)\n- [FR-2: Logout](#fr-2)",
        "| FR | Test File | Notes |\n|-|-|-|\n| FR-001 | tests/test_a.py | the happy path |",
        "| Requirement | Phase | Status |\n|-|-|-|\n| LEX-01 | Phase 1 | Not yet done |",
        "- FR-1: tests/test_a.py::test_one, test_two",
        "| ID | Hazard | Mitigation |\n|-|-|-|\n| H-01 | Wrong test ordered | FR-05 blocks it |",
        "## Open questions\n- **OP-1**: Which database?\n- **OP-2**: Which cloud?",
        "## Related\n- REQ-UX-001 — the status view",
        "**Depends on:**\n- REQ-UX-001: the status view",
        "# Tasks: Login\n- [ ] T001 Create the model\n- [ ] FR-001: Build it\n### AUTH-1: Wire it up",
        "# ADR-0007: Postgres\n## Consequences\n- **POS-001**: Transactions\n- **POS-002**: Tools",
        "# Code Review Report\n### CR-01: SQL injection",
        "## Supported models\n- LLAMA-3: local\n- ESP32-S3: board",
        "## Architecture\n### Login service (FR-1)",
        "| Requirement | Has Task? | Task IDs |\n|-|-|-|\n| FR-001 (Contrast) | Yes | T004 |",
        "- ADR-0017: Use a hash chain\n- **TASK-4**: Write it",
    ],
)
def test_mentions(project, text):
    assert project.read(text).requirements == []


@pytest.mark.req("REQ-SPEC-14")
def test_a_restatement_is_no_second_definition(project):
    catalog = project.read("""
        ## REQ-UI-01: Canvas

        | ID | Requirement |
        |-|-|
        | REQ-UI-01.1 | The canvas is dark |

        ### Acceptance Criteria

        **REQ-UI-01.1 — Dark mode**
        - AC-UI-01.1.1: The background is black

        ## Changelog

        - AC-UI-01.1.1: reworded
    """)
    assert [(r.id, r.text, r.source.line, r.parents) for r in catalog.requirements] == [
        ("AC-UI-01.1.1", "The background is black", 10, ["REQ-UI-01.1"]),
        ("REQ-UI-01", "Canvas", 1, []),
        ("REQ-UI-01.1", "The canvas is dark", 5, ["REQ-UI-01"]),
    ]
    assert catalog.findings == []


@pytest.mark.req("REQ-SPEC-14", "REQ-SPEC-17")
@pytest.mark.parametrize(
    ("later", "findings"),
    [
        ("## Notes\n- **FR-1**: is the hard one", []),
        ("## Suunnitelma\n- **FR-1**: first\n- **FR-2**: then", []),
        ("### Export\n- **FR-1**: Users export.", ["duplicate-id"]),
        ("## Export\n- **FR-3**: Users export.\n- **FR-1**: Users import.", ["duplicate-id"]),
    ],
)
def test_restatement_or_duplicate(project, later, findings):
    catalog = project.read(f"## Requirements\n- **FR-1**: Users sign in.\n- **FR-2**: And out.\n{later}")
    assert catalog.requirements[0].text == "Users sign in."
    assert [finding.code for finding in catalog.findings] == findings


@pytest.mark.req("REQ-SPEC-14")
def test_an_overview_gives_way_to_the_section(project):
    catalog = project.read("| ID | Title |\n|-|-|\n| FR-1 | Login |\n\n## FR-1: Login\n\nUsers sign in.")
    assert [(r.text, r.source.line) for r in catalog.requirements] == [("Users sign in.", 5)]


@pytest.mark.req("REQ-SPEC-15")
@pytest.mark.parametrize(
    "text",
    [
        "- ~~**FR-1**~~: (Removed — merged into FR-2)",
        "- ~~**FR-1**: Users sign in.~~",
        "- **FR-1**: ~~Users sign in.~~",
        "- **FR-1**: ~~Users sign in.~~ Removed in v2.",
        "- <del>FR-1: Users sign in.</del>",
        "- **FR-1**: [REMOVED] Users sign in.",
        "- **FR-1**: Removed.",
        "#### FR-1 DELETED",
        "### FR-1: Login (withdrawn)",
        "### ~~FR-1: Login~~",
        "### FR-1: Login\n\n**Status:** Withdrawn",
        "### FR-1: Login\n\n#### Status\n\nObsolete",
        "## Removed requirements\n\n- **FR-1**: Users sign in.",
        "| ID | Requirement |\n|-|-|\n| ~~FR-1~~ | Users sign in. |",
        "| ID | Requirement | Status |\n|-|-|-|\n| FR-1 | Users sign in. | Deleted |",
    ],
)
def test_withdrawn(project, text):
    assert [(r.id, r.status) for r in project.read(text).requirements] == [("FR-1", "withdrawn")]


@pytest.mark.req("REQ-SPEC-15")
@pytest.mark.parametrize(
    "text",
    [
        "- **FR-1**: Deleted files go to the bin.",
        "- **FR-1**: DELETED records are hidden.",
        "- **FR-1**: A removed comment reads [deleted].",
        "- **FR-1**: Loans last ~~five~~ three weeks.",
        "- **FR-1**: ~~Five~~ Three books are the limit.",
        "- **FR-1**: Status: deleted accounts show in grey.",
        "### FR-1: Removed members lose access",
        "### FR-1: Deferred loading",
        "## Deleted items\n\n- **FR-1**: They stay for 30 days.",
    ],
)
def test_words_about_deleting_withdraw_nothing(project, text):
    assert [(r.id, r.status) for r in project.read(text).requirements] == [("FR-1", "active")]


@pytest.mark.req("REQ-SPEC-04")
@pytest.mark.parametrize(
    "text",
    [
        "## v2\n\nDeferred to a later release.\n\n### Language\n\n- **FR-1**: Floats",
        "## Out of scope\n\n- **FR-1**: Floats",
        "- **FR-1** (deferred): Floats",
        "- **FR-1**: Floats (deferred to v2)",
        "### FR-1: Floats\n\nStatus: Postponed",
    ],
)
def test_deferred(project, text):
    assert [(r.id, r.status) for r in project.read(text).requirements] == [("FR-1", "deferred")]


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


@pytest.mark.req("REQ-SPEC-11")
def test_rich_text_that_lost_its_line_breaks(project):
    catalog = project.read(
        "Intro text. ⸻ 4. Journeys UJ-01 Open an account\n"
        "\t1. Ask.\n\t2. Sign, as in UJ-09 Later\n\t3. Done. DR-01 Keep\n"
        "records\n\t• Seven years. ⸻ 5. Matrix UJ-01, DR-01 FR-02 ⸻ 6. End\n\t• FR-01 Accounts nest.\n"
    )
    assert [(r.id, r.title, r.source.line) for r in catalog.requirements] == [
        ("DR-01", "Keep records", 4),
        ("FR-01", "Accounts nest", 7),
        ("UJ-01", "Open an account", 1),
    ]


WORDS = st.sampled_from(
    ["the", "System", "shall", "FR-2", "`code`", "see", "**bold**", "über", "(note)", "end."]
)


@pytest.mark.req("REQ-SPEC-16")
@given(st.lists(WORDS, min_size=1, max_size=30), st.integers(12, 60), st.sampled_from(["- ", "", "> "]))
def test_rewrapping_never_changes_the_catalog(project, words, width, marker):
    line = f"**FR-1**: It {' '.join(words)}"
    indent = marker.replace("-", " ")
    wrapped = textwrap.fill(
        line, width, initial_indent=marker, subsequent_indent=indent, break_on_hyphens=False
    )
    assert texts(project.read(wrapped)) == texts(project.read(marker + line))


@pytest.mark.req("REQ-SPEC-08", "REQ-SPEC-14")
@pytest.mark.parametrize(
    ("name", "title"),
    [("tasks", "Tasks"), ("todo", "Lists"), ("history", "Past orders"), ("changes", "Refunds")],
)
@pytest.mark.parametrize(
    "form",
    ["- **REQ-2** It is kept.", "## REQ-2: It is kept", "| ID | Text |\n|-|-|\n| REQ-2 | It is kept |"],
)
def test_a_feature_with_the_name_of_a_plan(project, name, title, form):
    project.write("specs/main.md", "- **REQ-1** A user signs in.")
    project.write(
        f"specs/{name}.md",
        f"# {title}\n\n- **REQ-1** reworded\n- [ ] **REQ-3** Build it\n- REQ-4 dropped\n\n{form}",
    )
    found = sorted((r.key, r.source.path) for r in project.catalog().requirements)
    assert found == [("REQ-1", "specs/main.md"), ("REQ-2", f"specs/{name}.md")]
