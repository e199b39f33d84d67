"""IDs that are only mentioned or restated define nothing."""

import pytest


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
def test_a_restatement_is_not_a_second_definition(project):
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
