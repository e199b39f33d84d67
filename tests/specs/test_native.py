import pytest

from harness import by_key, codes

SPEC = """
# Test spec: loans

## Document Control

| Field | Value |
|---|---|
| Status | Partial |
| Test file | `tests/test_loans.py` |

## Requirement Traceability

| REQ ID | Description summary | TEST IDs |
|---|---|---|
| `REQ-LOAN-01` | Lend a book | `TEST-LOAN-01`, `TEST-LOAN-02` |
| `REQ-LOAN-02` | Reserve a book | Deferred — needs the catalogue |
| `REQ-LOAN-03` | Lend to a branch | *Deferred* |

## Test Cases

### `TEST-LOAN-01` — Due date
```gherkin
Given  a book on the shelf
       and a member
When   the member borrows it
Then   it is due in 21 days
```

**Fixture:** `library`

### TEST-LOAN-02 — Limit

**Given** a member with five books
**When** they borrow
another
**Then** it is refused
Fixture: none

## Explicit Non-Coverage

- Loans between branches
- REQ-LOAN-09: self-service kiosks
"""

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

DESIGN = """
| ID | Type | Requirement |
|---|---|---|
| REQ-LOAN-01 | Event-driven | When a member asks, the library shall lend a book. |
| REQ-LOAN-02 | Event-driven | A member shall be able to reserve a book. |
| REQ-LOAN-04 | Ubiquitous | Loans shall be logged. |
"""


def with_design(path):
    return SPEC.replace("| Status |", f"| Design doc | {path} |\n| Status |")


def meaning(catalog):
    return (
        [(r.key, r.title, r.text, r.status, r.status_reason, r.cases) for r in catalog.requirements],
        [(c.key, c.title, c.steps, c.fixture) for c in catalog.cases],
        [(s.title, s.control, s.non_coverage) for s in catalog.specs],
        [finding.code for finding in catalog.findings],
    )


@pytest.mark.req("REQ-SPEC-01", "REQ-SPEC-02")
def test_traceability_table_defines_and_links(project):
    catalog = project.read(SPEC)
    first = catalog.requirements[0]
    assert list(by_key(catalog)) == ["REQ-LOAN-01", "REQ-LOAN-02", "REQ-LOAN-03"]
    assert (first.title, first.text, str(first.source)) == ("Lend a book", "Lend a book", "spec.md:14")
    assert first.cases == ["TEST-LOAN-01", "TEST-LOAN-02"]
    assert catalog.findings == []


@pytest.mark.req("REQ-SPEC-03")
def test_cases_keep_steps_and_fixture(project):
    fenced, unfenced = project.read(SPEC).cases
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


@pytest.mark.req("REQ-SPEC-04")
def test_deferred_with_and_without_reason(project):
    statuses = [(r.status, r.status_reason) for r in project.read(SPEC).requirements]
    assert statuses == [("active", ""), ("deferred", "needs the catalogue"), ("deferred", "")]


@pytest.mark.req("REQ-SPEC-05")
def test_document_control_and_non_coverage(project):
    (info,) = project.read(SPEC).specs
    assert info.control == {"Status": "Partial", "Test file": "tests/test_loans.py"}
    assert info.non_coverage == ["Loans between branches", "REQ-LOAN-09: self-service kiosks"]


@pytest.mark.req("REQ-SPEC-11")
@pytest.mark.parametrize("name", ["pasted.md", "pasted.txt"])
def test_pasted_page_reads_like_its_markdown(project, name):
    pasted = project.read(PASTED, name)
    assert meaning(pasted) == meaning(project.read(SPEC))
    assert [item.source.line for item in pasted.items] == [8, 9, 10, 12, 18]


@pytest.mark.req("REQ-SPEC-16")
@pytest.mark.parametrize(
    "saved",
    [
        SPEC.encode("utf-8-sig"),
        SPEC.replace("\n", "\r\n").encode(),
        SPEC.replace("\n", "\r").encode(),
        SPEC.encode("utf-16"),
        SPEC.encode("utf-16-le"),
        SPEC.encode("utf-16-be"),
        SPEC.encode("cp1252"),
        SPEC.replace("-LOAN-", "\u2011LOAN\u2011").replace("REQ ID", "REQ\u00a0ID").encode(),
        SPEC.replace("\n", "  \n").encode(),
        SPEC.replace("| `REQ-LOAN-02`", "\n| `REQ-LOAN-02`").encode(),
        SPEC.replace("| `REQ-LOAN-02`", "| | | |\n| `REQ-LOAN-02`").encode(),
        SPEC.replace("|---|---|---|", "|---|---|").encode(),
        SPEC.replace("| REQ ID |", "| Loans | | |\n|-|-|-|\n| REQ ID |")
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
    assert meaning(project.read(saved)) == meaning(project.read(SPEC))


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
    project.write("specs/checks.md", SPEC)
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


CASES = "".join(f"\n### TEST-A-0{number} — Case {number}\n" for number in range(1, 6))


@pytest.mark.req("REQ-SPEC-02")
@pytest.mark.parametrize(
    "table",
    [
        "| Tests | Requirement ID | Summary |\n|-|-|-|\n| TEST-A-01, TEST-A-02 | REQ-A-01 | Lend a book |",
        "| Description | Verified by | Req |\n|-|-|-|\n| Lend a book | TEST-A-01<br>TEST-A-02 | REQ-A-01 |",
        "| Kennung | Inhalt | Prüfung |\n|-|-|-|\n| REQ-A-01 | Lend a book | TEST-A-01, TEST-A-02 |",
        "| ID | Text | Test |\n|-|-|-|\n| REQ-A-01 | Lend a book | TEST-A-01 |\n| | | TEST-A-02 |",
        "| ID | Text | Test |\n|-|-|-|\n| REQ-A-01 | Lend a book | TEST-A-01 |\n| REQ-A-01 | | TEST-A-02 |",
        "- REQ-A-01: Lend a book\n\n"
        "| Test | Covers |\n|-|-|\n| TEST-A-01 | REQ-A-01 |\n| TEST-A-02 | REQ-A-01 |",
        "- REQ-A-01: Lend a book\n\n# Matrix\n\n| Test ID | Description | Requirements |\n|-|-|-|\n"
        "| TEST-A-01 | First try | REQ-A-01 |\n| TEST-A-02 | Second try | REQ-A-01 |",
        "<table>\n<tr><th>ID</th><th>Text</th><th>Tests</th></tr>\n"
        "<tr>\n<td>REQ-A-01</td>\n<td>Lend a <b>book</b></td><td>TEST-A-01<br>TEST-A-02</td></tr>\n</table>",
    ],
)
def test_columns_vary(project, table):
    catalog = project.read(f"{table}\n{CASES}")
    assert [(r.id, r.text, r.cases) for r in catalog.requirements] == [
        ("REQ-A-01", "Lend a book", ["TEST-A-01", "TEST-A-02"])
    ]
    assert {finding.code for finding in catalog.findings} == {"orphan-case"}


@pytest.mark.req("REQ-SPEC-02")
def test_a_pipe_in_a_code_span_does_not_shift_the_columns(project):
    catalog = project.read(
        "| ID | Text | Tests |\n|-|-|-|\n| REQ-A-01 | Takes `a|b` or c \\| d | TEST-A-01 |"
    )
    assert [(r.text, r.cases) for r in catalog.requirements] == [("Takes `a|b` or c | d", ["TEST-A-01"])]


@pytest.mark.req("REQ-SPEC-02")
def test_a_case_can_name_what_it_covers(project):
    catalog = project.read(
        "- REQ-A-01: Lend.\n- REQ-A-02: Renew.\n\n### TC-1: Both\n\nCovers: REQ-A-01, REQ-A-02"
    )
    assert [requirement.cases for requirement in catalog.requirements] == [["TC-1"], ["TC-1"]]


@pytest.mark.req("REQ-SPEC-12")
@pytest.mark.parametrize(
    ("cell", "numbers"),
    [
        ("TEST-A-01, TEST-A-03", "13"),
        ("TEST-A-01<br>TEST-A-03", "13"),
        ("TEST-A-02..TEST-A-04", "234"),
        ("`TEST-A-02`..`TEST-A-04`", "234"),
        ("TEST-A-02 ... TEST-A-04", "234"),
        ("TEST-A-02..04", "234"),
        ("TEST-A-02–04", "234"),
        ("TEST-A-02-04", "234"),
        ("TEST-A-02–TEST-A-04", "234"),
        ("TEST-A-02-TEST-A-04", "234"),
        ("TEST-A-02 - TEST-A-04", "234"),
        ("TEST-A-02 — TEST-A-04", "234"),
        ("TEST-A-02 through TEST-A-04", "234"),
        ("TEST-A-02/TEST-A-04", "24"),
        ("TEST-A-02/04", "24"),
        ("TEST-A-01, 03..04", "134"),
        ("TEST-A-*", "12345"),
        ("TEST-A-01 — 3 variants, with SHA-256", "1"),
        ("~~TEST-A-01~~ TEST-A-02", "2"),
    ],
)
def test_references_to_cases(project, cell, numbers):
    catalog = project.read(f"| REQ ID | Summary | TEST IDs |\n|-|-|-|\n| REQ-A-01 | Lend | {cell} |\n{CASES}")
    assert catalog.requirements[0].cases == [f"TEST-A-0{number}" for number in numbers]


@pytest.mark.req("REQ-SPEC-12")
@pytest.mark.parametrize(
    ("cell", "names"),
    [
        ("`test_one`, `test_two`", ["test_one", "test_two"]),
        ("test_one/test_two", ["test_one", "test_two"]),
        ("tests/test_a.py::TestA::test_one[x-1]", ["tests/test_a.py::TestA::test_one[x-1]"]),
        ("TestA::test_one", ["TestA::test_one"]),
        ("tests/test_a.py (test_one)", ["tests/test_a.py::test_one"]),
        ("tests/test_a.py", []),
    ],
)
def test_references_to_tests(project, cell, names):
    catalog = project.read(f"| REQ ID | Summary | Tests |\n|-|-|-|\n| REQ-A-01 | Lend | {cell} |")
    assert catalog.requirements[0].named_tests == names
