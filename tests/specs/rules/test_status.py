"""The ways in which a spec withdraws or defers a requirement."""

import pytest

from spec_samples import LOANS_SPEC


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
        "### FR-1: Login\n\nThe form shall ask for:\n\n- a name\n\n**Status:** Withdrawn",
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


@pytest.mark.req("REQ-SPEC-04")
def test_deferred_with_and_without_reason(project):
    statuses = [(r.status, r.status_reason) for r in project.read(LOANS_SPEC).requirements]
    assert statuses == [("active", ""), ("deferred", "needs the catalogue"), ("deferred", "")]


def status_beside(project, column, cell, text="A card shall be checked."):
    table = f"| ID | Requirement | {column} |\n|-|-|-|\n| FR-1 | {text} | {cell} |"
    (requirement,) = project.read(table).requirements
    return requirement.status


@pytest.mark.req("REQ-ACCOUNT-10")
@pytest.mark.parametrize("column", ["Test", "Verification", "Status"])
@pytest.mark.parametrize(
    ("cell", "status"),
    [
        ("Rejected card shows an error", "active"),
        ("Withdrawn amount is debited", "active"),
        ("Future-dated booking is refused", "active"),
        ("Deleted/archived files are listed", "active"),
        ("Out of scope values are clamped", "active"),
        ("Deferred -> Active", "active"),
        ("Deferred?", "active"),
        ("Withdrawn in v2, reinstated in v3", "active"),
        ("~~Deferred~~", "active"),
        ("~~Deferred~~ Approved", "active"),
        ("Withdrawn", "withdrawn"),
        ("❌ Removed.", "withdrawn"),
        ("Rejected: too costly", "withdrawn"),
        ("Superseded by FR-9", "withdrawn"),
        ("Deferred - needs a rig", "deferred"),
        ("Deferred, needs a rig", "deferred"),
        ("Deferred (needs a rig)", "deferred"),
        ("Deferred to v2", "deferred"),
        ("Future release", "deferred"),
    ],
)
def test_a_status_is_the_whole_value_or_has_a_separator(project, column, cell, status):
    assert status_beside(project, column, cell) == status


@pytest.mark.req("REQ-ACCOUNT-10")
@pytest.mark.parametrize(
    ("cell", "status"),
    [
        ("Rejected by the bank", "withdrawn"),
        ("Deleted, then restored", "withdrawn"),
        ("Deferred until the card clears", "deferred"),
        ("Deleted: test_bin", "withdrawn"),
    ],
)
def test_only_a_status_column_takes_any_reason(project, cell, status):
    assert status_beside(project, "Status", cell) == status
    assert status_beside(project, "Test", cell) == "active"


@pytest.mark.req("REQ-ACCOUNT-10")
def test_a_state_that_the_text_is_about_is_the_products(project):
    assert status_beside(project, "State", "Cancelled", "A cancelled order is refunded.") == "active"
    assert status_beside(project, "State", "Cancelled") == "withdrawn"
    record = "- id: FR-1\n  state: cancelled\n  text: A cancelled order shall be refunded."
    assert project.read(record, "a.yaml").requirements[0].status == "active"


@pytest.mark.req("REQ-ACCOUNT-10")
@pytest.mark.parametrize(
    "text",
    [
        "- **FR-1**: Deleted in 30 days is what the bin shows.",
        "- **FR-1**: DELETED, ARCHIVED and ACTIVE are the states.",
        "- **FR-1**: DELETED-state records are hidden.",
        "- **FR-1**: REMOVED to the bin means kept.",
        "- **FR-1**: [deleted] shall stand in for the author.",
        "- **FR-1**: An order ends in one state (DELETED or ARCHIVED)",
        "- **FR-1**: The API returns the last state (DELETED).",
        "- **FR-1**: ~~Old~~ Deleted files go to the bin.",
        "### FR-1: Bin — DELETED items view",
        "### FR-1: Orders\n\n#### Status\n\n- Open\n- Cancelled\n- Deleted",
        "- **FR-1**: Deferred - or scheduled - jobs shall run.",
        "### FR-1: Card\n\nThe API shall answer with:\n\n- Code: 402\n- Status: Rejected",
        "### FR-1: Order\n\nThe API shall return these:\n\n| Field | Value |\n|-|-|\n| status | cancelled |",
        "### FR-1: Order\n\nThe page shall then show:\n\n> Order: 1234\n> Status: Cancelled",
        "- **FR-1** A payment shall be stored with:\n  - status: rejected",
        "### Requirement: ~~Old~~ New name\n\nIt SHALL work.",
        "## Deleted\n\n- **FR-1**: Deleted mail is kept for a month.",
        "## Deferred (lazy) loading\n\n- **FR-1**: Images load late.",
        "## Deferred/async jobs\n\n- **FR-1**: Jobs run at night.",
        "## Tax\n\nDeferred until checkout, tax is added last.\n\n- **FR-1**: Tax is shown.",
        "| ID | Title | Description |\n|-|-|-|\n| FR-1 | Deleted | Deleted mail is kept. |",
        "- **FR-1**: Users sign in.\n\n## Future work\n\n- FR-1: test_passkeys",
        "## Future work\n\n- FR-1: Passkeys too\n\n## Login\n\n### FR-1: Login\n\nUsers shall sign in.",
        "- **FR-1**: Cards.\n\n|ID|Text|Test|Status|\n|-|-|-|-|\n|FR-1|Bad card|test_a|Rejected|",
    ],
)
def test_nothing_else_leaves_the_total(project, text):
    assert [requirement.status for requirement in project.read(text).requirements] == ["active"]
