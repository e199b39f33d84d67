"""Every ID that stands where a definition would is used, set aside by a rule, or reported."""

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from pytest_codegenie import extensions
from pytest_codegenie.config import find_project
from pytest_codegenie.specs.loading import load_and_account

from disguises import DISGUISES, FOREIGN_SPELLINGS, SPELLINGS

SPEC = "- **REQ-1** The door shall lock.\n- **REQ-2** The lamp shall light.\n"
DEMAND = "The list shall be sorted by title."


@pytest.fixture(autouse=True)
def spec(project):
    project.write("specs/a.md", SPEC)


def codes(catalog):
    return [finding.code for finding in catalog.findings]


def is_noticed(catalog):
    """Tell whether the total has grown, or an error says why not."""
    active = [requirement for requirement in catalog.requirements if requirement.status == "active"]
    return len(active) > 2 or any(finding.severity == "error" for finding in catalog.findings)


@pytest.mark.req("REQ-ACCOUNT-01")
@pytest.mark.parametrize("text", [DEMAND, "Lists are sorted by title."])
@pytest.mark.parametrize(("suffix", "form"), DISGUISES)
def test_no_disguise_hides_a_requirement(project, suffix, form, text):
    project.write(f"specs/b{suffix}", form.format(id="REQ-3", text=text))
    assert is_noticed(project.catalog())


@pytest.mark.req("REQ-ACCOUNT-01")
@pytest.mark.parametrize(
    "spelling", [*SPELLINGS, *FOREIGN_SPELLINGS, "**REQ**-{n}", "REQ&#45;{n}", "Requirement {n}"]
)
def test_no_spelling_hides_a_requirement(project, spelling):
    project.write("specs/b.md", f"- ({spelling.format(n=3)}) {DEMAND}")
    assert is_noticed(project.catalog())


@pytest.mark.req("REQ-ACCOUNT-01")
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("b.md", "- REQ-3 shall sort the list."),
        ("b.md", "- The list shall be sorted. [REQ-3]"),
        ("b.md", "## Requirements\n\n### Sorting {#REQ-3}\n\nBy title."),
        ("b.md", "- (R3) The list shall be sorted."),
        ("b.md", "REQ-3系统应当排序。"),
        ("b.md", "- (要求3) 系统应当排序。\n- (要求4) 系统应当过滤。\n- (REQ-4)系统应当排序。"),
        ("b.md", "- (PAY-1) Cards work.\n- (PAY-2) Cash works."),
        ("b.md", "| ID | Kind | Description |\n|-|-|-|\n| 1 | Safety | It shall stop. |"),
        ("b.md", "| Requirement | Test |\n|-|-|\n| REQ-1 | test_a |\n| NFR-1 | test_speed |"),
        ("b.md", "## Errors\n\n- (REQ-3) Errors are logged."),
        ("b.md", "## Dependencies\n\n- (REQ-3) A task shall wait for those that it needs."),
        ("b.md", "## Email templates\n\n- (REQ-3) A footer is added."),
        ("b.md", "# Generic examples\n\n## Requirements\n\n- (REQ-3) They are listed."),
        ("b.md", "# Generic examples\n\n## Lists\n\n- (REQ-3) They are listed."),
        ("todo.md", "- TODO-1: The app shall add an item.\n- TODO-2: The app shall tick it."),
        ("b.md", "# Requirements\n\n- **TASK-1** The app shall add a task."),
        ("b.md", "需求3：系统应支持导出发票。"),
        ("b.md", "- متطلب-3: يجب أن يصدر النظام الفواتير."),
        ("b.md", "## Export {#REQ-3}\n\nInvoices are exported."),
        ("b.md", '## Export <a id="REQ-3"></a>\n\nInvoices are exported.'),
        ("b.md", '<a name="REQ-3"></a>Invoices are exported.'),
        ("b.md", "- **REQ-export-pdf**: Invoices are exported."),
        ("b.md", "## Dependencies\n\n- **NFR-3** The service runs on PostgreSQL 15."),
        ("b.ipynb", '{"cells": [{"source": "# Export\\n- **REQ-3** It shall export."}]}'),
        ("b.rst", "REQ-2: The system shall export invoices."),
        ("a.md", f"{SPEC}- ~~**REQ-3** Login by fax.~~\n\n## Export\n\nREQ-3: Invoices are exported."),
        ("history.md", "- (REQ-3) Orders shall be kept for a year."),
        ("a.md", f"{SPEC}\n## Speed\n\n3.2.1 Search shall answer in a second."),
        ("b.yml", "- id: r-1\n  what: It shall stop.\n- id: r-2\n  what: It shall beep."),
    ],
)
def test_other_ways_to_lose_one(project, name, text):
    project.write(f"specs/{name}", text)
    assert is_noticed(project.catalog())


@pytest.mark.req("REQ-ACCOUNT-01", "REQ-ACCOUNT-02")
def test_strict_never_passes_with_a_disguised_definition(project):
    """The three requirements are real, and the tests verify only those that are written plainly."""
    project.tests('@pytest.mark.req("REQ-1", "REQ-2")\ndef test_it(): assert len("a") == 1')
    assert project.pytest("--req-strict").status == 0

    @seed(1)
    @settings(max_examples=25, deadline=None, database=None)
    @given(
        disguise=st.sampled_from(DISGUISES),
        spelling=st.sampled_from(SPELLINGS),
        number=st.integers(3, 999),
        heading=st.sampled_from(["", "# Spec\n\n", "## Requirements\n\n", "## Sorting\n\nSome words.\n\n"]),
        line_end=st.sampled_from(["\n", "\r\n"]),
        is_in_same_file=st.booleans(),
    )
    def check(disguise, spelling, number, heading, line_end, is_in_same_file):
        suffix, form = disguise
        text = form.format(id=spelling.format(n=number), text=DEMAND)
        name = f"specs/b{suffix}"
        if suffix == ".md":
            text = heading + text
            if is_in_same_file:
                name, text = "specs/a.md", f"{SPEC}\n## More\n\n{text}"
        project.write(name, text.replace("\n", line_end).encode())
        status = project.pytest("--req-strict").status
        (project.root / name).unlink()
        project.write("specs/a.md", SPEC)
        assert status == 1

    check()


@pytest.mark.req("REQ-ACCOUNT-01")
@pytest.mark.parametrize("spelling", SPELLINGS + FOREIGN_SPELLINGS)
def test_every_spelling_in_every_disguise(project, spelling):
    missed = []
    for suffix, form in DISGUISES:
        if spelling in FOREIGN_SPELLINGS and "{text}" not in form:
            continue
        project.write(f"specs/b{suffix}", form.format(id=spelling.format(n=3), text=DEMAND))
        if not is_noticed(project.catalog()):
            missed.append(form)
        (project.root / f"specs/b{suffix}").unlink()
    assert missed == []


@pytest.mark.req("REQ-ACCOUNT-02")
def test_the_finding_has_the_line_and_both_ways_out(project):
    project.write("specs/b.md", f"# Lists\n\n- :red_circle: (P1) REQ-3 {DEMAND}")
    (finding,) = project.catalog().findings
    assert (finding.code, finding.severity, str(finding.source)) == ("unread-id", "error", "specs/b.md:3")
    assert "`- **REQ-3** text`" in finding.message
    assert "ignore_ids" in finding.message


@pytest.mark.req("REQ-ACCOUNT-02")
@pytest.mark.parametrize(
    "setting",
    ['ignore_ids = ["PRÜF-*"]', 'exclude = ["b.md"]', 'prefixes = ["REQ"]', "id_pattern = 'REQ-\\d+'"],
)
def test_each_setting_excludes_it(project, setting):
    project.write("specs/b.md", f"- :red_circle: (P1) PRÜF-02 {DEMAND}")
    assert codes(project.catalog()) == ["unread-id"]
    project.write("codegenie.toml", setting)
    assert codes(project.catalog()) == []


@pytest.mark.req("REQ-ACCOUNT-02")
def test_a_prefix_that_is_asked_for_is_still_accounted_for(project):
    project.write("codegenie.toml", 'prefixes = ["REQ"]\nignore_ids = ["OLD-*"]')
    project.write("specs/b.md", "- :red_circle: (P1) REQ-TÜR-1 Sie sperrt.")
    assert codes(project.catalog()) == ["unread-id", "unused-setting"]


@pytest.mark.req("REQ-ACCOUNT-03")
@pytest.mark.parametrize(
    ("name", "text", "rule"),
    [
        ("b.md", "- ADR-0001: We must use Postgres\n- ADR-0002: Use queues", "other-item"),
        ("b.md", "## Decisions\n\n- D-1: We must use Postgres\n- D-2: Use queues", "other-item"),
        ("b.md", "| ID | Risk |\n|-|-|\n| R-1 | A supplier must not be late |\n| R-2 | Fire |", "other-item"),
        ("b.md", "### Story E1-S1: Build it\n\n### Story E1-S2: Ship it", "other-item"),
        ("b.md", "**Risks**\n\n- (RK-01) Fire\n- (RK-02) Flood", "other-item"),
        (
            "b.md",
            "<table><tr><th>ID<th>Hazard<tr><td>(H-1)<td>Fire<tr><td>(H-2)<td>Flood</table>",
            "other-item",
        ),
        (
            "b.yaml",
            "risks:\n  - id: RK-01\n    text: It must not burn\n  - id: RK-02\n    text: Flood",
            "other-item",
        ),
        ("b.md", "- SHA-256 shall be used.\n- UTF-8 text\n- ISO 8601 dates must be used", "look-alike"),
        ("b.md", "- REQ-XXX: A template row\n- REQ-1.md has more\n- v1.2: Release", "look-alike"),
        (
            "b.md",
            "- S3: it must scale\n- EC2: compute\n- req7-core: a\n- python3 is needed\n- LLAMA-3: local",
            "no-sign",
        ),
        ("b.md", "| Variable | Purpose |\n|-|-|\n| `(SHOP_V2)` | Turns it on |", "no-sign"),
        ("b.csv", "id,name\nORD-001,Book\nORD-002,Pen", "no-sign"),
        (
            "b.md",
            "```\n- **REQ-9** It shall be code.\n```\n\n<!--\n- REQ-8: It shall be gone.\n-->",
            "code-or-comment",
        ),
        ("b.yaml", "# - id: REQ-9\nname: x", "code-or-comment"),
        ("b.md", "For example:\n\n    - **REQ-9** It shall be indented.", "example"),
        ("b.yaml", "paths:\n  /a:\n    example:\n      id: REQ-123", "example"),
        ("b.rst", ".. code-block:: text\n\n   REQ-9: only an example", "code-or-comment"),
        ("b.md", "## Related\n\n- SYS-4: the other product's door", "citation"),
        ("b.md", "It was asked for in\nSYS-4 by the customer.\n\nSee: SYS-5", "citation"),
        ("tasks.md", "- [ ] FR-9: Build it", "citation"),
        ("b.md", "REQ-1 is the hard one.\n\n- REQ-1, REQ-2: both\n- [REQ-2-lamp](x.md)", "defined-elsewhere"),
    ],
)
def test_what_is_set_aside_has_a_rule(project, name, text, rule):
    project.write(f"specs/{name}", text)
    catalog, decisions = load_and_account(find_project(project.root, project.root), extensions.spec_readers())
    assert len(catalog.requirements) == 2
    assert [finding for finding in catalog.findings if finding.severity == "error"] == []
    assert {decision.rule for decision in decisions if decision.kind == "id"} == {rule}


@pytest.mark.req("REQ-ACCOUNT-04")
def test_another_features_number_is_not_this_ones(project):
    project.write("specs/cart/spec.md", "- **FR-001** Carts add up.\n- **FR-002** Carts round.")
    project.write("specs/tax/spec.md", "- **FR-001** Tax is added.\n- :red_circle: (P1) FR-002 Tax is shown.")
    project.write("specs/cart/notes.md", "FR-002 was hard.")
    assert [(f.code, str(f.source)) for f in project.catalog().findings] == [
        ("unread-id", "specs/tax/spec.md:2")
    ]


@pytest.mark.req("REQ-ACCOUNT-04")
def test_another_requirements_criterion_is_not_this_ones(project):
    criteria = "  - **AC1** It is seen.\n  - {} It is heard.\n"
    text = f"- **FR-1** Doors.\n{criteria.format('**AC2**')}- **FR-2** Lamps.\n{criteria.format('New: AC2')}"
    project.write("specs/b.md", text)
    assert [(f.code, str(f.source)) for f in project.catalog().findings] == [("unread-id", "specs/b.md:6")]


@pytest.mark.req("REQ-ACCOUNT-03")
@pytest.mark.parametrize(
    "table",
    [
        "| # | Attack | Mitigation |\n|-|-|-|\n| 1 | Bad input | REQ-1, REQ-2 |\n| 2 | Slow input | REQ-1 |",
        "| File | Change | FR |\n|-|-|-|\n| a.py | Add the lock | REQ-1 |\n| b.py | Call the lock | REQ-1 |",
        "| Screen | Purpose | Related |\n|-|-|-|\n| Home | Shows the door | REQ-1 |",
        "| Requirements | What we chose |\n|-|-|\n| REQ-1, REQ-2 | One relay |\n| REQ-2 | A white LED |",
    ],
)
def test_rows_that_only_cite_requirements(project, table):
    project.write("specs/a.md", f"{SPEC}\n## Notes\n\n{table}")
    project.write("specs/notes.md", table)
    catalog = project.catalog()
    assert ([requirement.key for requirement in catalog.requirements], codes(catalog)) == (
        ["REQ-1", "REQ-2"],
        [],
    )


@pytest.mark.req("REQ-ACCOUNT-03")
def test_citing_rows_do_not_join_the_text_of_the_requirement_above(project):
    table = "| Attack | Mitigation |\n|-|-|\n| Bad input | FR-1 |\n| Slow input | FR-1, FR-2 |"
    catalog = project.read(f"### FR-1: Door\n\nIt locks.\n\n{table}")
    assert [requirement.text for requirement in catalog.requirements] == ["It locks."]


@pytest.mark.req("REQ-ACCOUNT-02")
def test_an_unread_id_counts_against_a_percentage(project):
    project.write("specs/b.md", f"- :red_circle: (P1) REQ-3 {DEMAND}")
    project.write("specs/c.org", f"REQ-4: {DEMAND}")
    project.tests('@pytest.mark.req("REQ-1", "REQ-2")\ndef test_it(): assert len("a") == 1')
    assert project.pytest("--req-fail-under=50").status == 0
    run = project.pytest("--req-fail-under=51")
    assert run.status == 1
    assert "2 of 2 verified, with 2 IDs not read, is below 51%" in run.words
    project.write("codegenie.toml", 'severity = { unread-id = "warning", unread-file = "ignore" }')
    assert project.pytest("--req-fail-under=100").status == 0


@pytest.mark.req("REQ-ACCOUNT-02")
@pytest.mark.parametrize(
    ("name", "text", "advice"),
    [
        ("b.md", f"- **REQ–3** {DEMAND}", "a plain hyphen, not a dash"),
        ("b.md", f"- :red_circle: (P1) REQ-3 {DEMAND}", "`- **REQ-3** text`"),
        ("b.org", f"** REQ-3 {DEMAND}", "It shows REQ-3,"),
        ("b.rtf", rf"\pard\f0\fs24 REQ-3 {DEMAND}\par", "It shows REQ-3,"),
    ],
)
def test_the_finding_names_the_id_and_nothing_else(project, name, text, advice):
    project.write(f"specs/{name}", text)
    (finding,) = project.catalog().findings
    assert finding.subjects == ("REQ-3",)
    assert advice in finding.message


@pytest.mark.req("REQ-ACCOUNT-03")
def test_a_numbered_requirement_in_a_script_without_spaces_is_accounted_for(project):
    catalog = project.read("### 要件1: 扉\n\n#### 受け入れ基準\n\n1. WHEN hot it SHALL lock")
    assert ([requirement.id for requirement in catalog.requirements], codes(catalog)) == (["1", "1.1"], [])
