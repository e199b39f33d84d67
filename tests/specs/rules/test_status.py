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
