"""Markdown and pasted text read the same, however they are saved or wrapped."""

import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spec_samples import LOANS_SPEC, meaning, texts

PASTED = """Test spec: loans¶
Document Control¶
Field\tValue
Status\tPartial
Test file\ttests/test_loans.py
Requirement Traceability¶
REQ ID\tDescription summary\tTEST IDs
REQ-LOAN-01\tLend a book\tTEST-LOAN-01, TEST-LOAN-02
REQ-LOAN-02\tReserve a book\tDeferred — needs the catalogue
REQ-LOAN-03\tLend to a branch\tDeferred
Test Cases¶
TEST-LOAN-01 — Due date¶
Given  a book on the shelf
       and a member
When   the member borrows it
Then   it is due in 21 days
Fixture: `library`
TEST-LOAN-02 — Limit¶
Given a member with five books
When they borrow another
Then it is refused
Fixture: none
Explicit Non-Coverage¶
• Loans between branches
• REQ-LOAN-09: self-service kiosks
"""


@pytest.mark.req("REQ-SPEC-11")
@pytest.mark.parametrize("name", ["pasted.md", "pasted.txt"])
def test_pasted_page_reads_like_its_markdown(project, name):
    pasted = project.read(PASTED, name)
    assert meaning(pasted) == meaning(project.read(LOANS_SPEC))
    assert [item.source.line for item in pasted.items] == [8, 9, 10, 12, 18]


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


@pytest.mark.req("REQ-SPEC-16")
@pytest.mark.parametrize(
    "saved",
    [
        LOANS_SPEC.encode("utf-8-sig"),
        LOANS_SPEC.replace("\n", "\r\n").encode(),
        LOANS_SPEC.replace("\n", "\r").encode(),
        LOANS_SPEC.encode("utf-16"),
        LOANS_SPEC.encode("utf-16-le"),
        LOANS_SPEC.encode("utf-16-be"),
        LOANS_SPEC.encode("cp1252"),
        LOANS_SPEC.replace("-LOAN-", "\u2011LOAN\u2011").replace("REQ ID", "REQ\u00a0ID").encode(),
        LOANS_SPEC.replace("\n", "  \n").encode(),
        LOANS_SPEC.replace("| `REQ-LOAN-02`", "\n| `REQ-LOAN-02`").encode(),
        LOANS_SPEC.replace("| `REQ-LOAN-02`", "| | | |\n| `REQ-LOAN-02`").encode(),
        LOANS_SPEC.replace("|---|---|---|", "|---|---|").encode(),
        LOANS_SPEC.replace("| REQ ID |", "| Loans | | |\n|-|-|-|\n| REQ ID |")
        .replace("|---|---|---|\n", "")
        .encode(),
    ],
    ids=[
        "bom",
        "crlf",
        "cr",
        "utf16",
        "utf16le",
        "utf16be",
        "cp1252",
        "hyphens",
        "spaces",
        "gap",
        "empty-row",
        "short-rule",
        "title",
    ],
)
def test_saved_any_way_reads_the_same(project, saved):
    assert meaning(project.read(saved)) == meaning(project.read(LOANS_SPEC))


@pytest.mark.req("REQ-SPEC-02")
def test_a_pipe_in_a_code_span_does_not_shift_the_columns(project):
    catalog = project.read(
        "| ID | Text | Tests |\n|-|-|-|\n| REQ-A-01 | Takes `a|b` or c \\| d | TEST-A-01 |"
    )
    assert [(r.text, r.cases) for r in catalog.requirements] == [("Takes `a|b` or c | d", ["TEST-A-01"])]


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
