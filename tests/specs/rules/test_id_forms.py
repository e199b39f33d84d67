"""Ways to write an ID, and things that only look like one."""

import pytest

from harness import by_key
from spec_samples import texts

LOCK = "The door shall lock."


def table(*rows):
    head, *body = (f"| {row} |" for row in rows)
    return "\n".join([head, "|-" * (head.count("|") - 1) + "|", *body, ""])


@pytest.mark.req("REQ-SPEC-25")
@pytest.mark.parametrize(
    ("written", "identifier"),
    [
        ("**SÉCU-02**", "SÉCU-02"),
        ("**ТР-01**", "ТР-01"),
        ("`(OV-DR1)`", "OV-DR1"),
        ("(FR-13)", "FR-13"),
        ("/F10/", "F10"),
        ("**[MUST]** FR-14", "FR-14"),
        ("[P1] FR-3:", "FR-3"),
        ("Req 1:", "Req1"),
        ("FR - 4:", "FR-4"),
    ],
)
def test_written_ids(project, written, identifier):
    catalog = project.read(f"- {written} {LOCK}")
    assert (texts(catalog), catalog.findings) == ({identifier: LOCK}, [])


@pytest.mark.req("REQ-SPEC-25")
def test_a_space_after_a_prefix_of_their_own(project):
    assert texts(project.read(f"ESR 4: {LOCK}\n\nESR 5: {LOCK}")) == {"ESR4": LOCK, "ESR5": LOCK}


@pytest.mark.req("REQ-SPEC-25")
@pytest.mark.parametrize("text", ["- (FR-13)", "- PART 2: The door", "- P0: Now\n- P1: Soon\n- P2: Later"])
def test_what_is_no_id(project, text):
    assert texts(project.read(f"## Requirements\n\n{text}")) == {}


@pytest.mark.req("REQ-SPEC-26")
class TestNumbers:
    @pytest.mark.parametrize("header", ["ID", "No.", "№", ""])
    def test_in_a_table_of_requirements(self, project, header):
        rows = [f"{number} | | The door shall do thing {number}." for number in (1, 2, 3)]
        catalog = project.read("## Requirements\n\n" + table(f"{header} | Done | Description", *rows))
        assert texts(catalog) == {number: f"The door shall do thing {number}." for number in "123"}

    @pytest.mark.parametrize(
        "header", ["# | Step", "No. | Risk", "Version | What was changed", "Volts | Effect on the door"]
    )
    def test_in_another_table(self, project, header):
        rows = [f"{number} | Turn the knob {number} times" for number in (1, 2, 3)]
        assert texts(project.read(table(header, *rows), "srs.md")) == {}

    def test_that_head_groups_of_rows(self, project):
        catalog = project.read(table("ID | Text", "1 | Doors", f"FR-1 | {LOCK}", "FR-2 | It shall open."))
        assert (list(texts(catalog)), catalog.findings) == (["FR-1", "FR-2"], [])

    def test_in_two_halves_of_one_table(self, project):
        rows = f"1 | {LOCK} | 1.1 | It shall click.", "| | 1.2 | It shall hold."
        catalog = project.read(table("ID | Requirement | ID | Requirement", *rows))
        assert texts(catalog) == {"1": LOCK, "1.1": "It shall click.", "1.2": "It shall hold."}

    def test_with_only_a_note(self, project):
        catalog = project.read(table("ID | Requirement | Notes", f"1 | {LOCK} |", "2 | | See the drawing"))
        assert list(by_key(catalog)) == ["1", "2"]

    def test_at_the_head_of_a_form(self, project):
        catalog = project.read(table("Use Case #2 | Lock", "Actors | Cook", f"Description | {LOCK}"))
        assert by_key(catalog)["2"].title == "Lock"

    def test_after_the_word(self, project):
        catalog = project.read(f"Requirement 1: {LOCK}\n\nRequirement 2: It shall open.")
        assert texts(catalog) == {"1": LOCK, "2": "It shall open."}

    def test_after_a_qualified_word(self, project):
        text = f"## Requirement 1.1\n\n{LOCK}\n\n## Conditional Requirement 1.2.1\n\nIt shall open."
        assert texts(project.read(text)) == {"1.1": LOCK, "1.2.1": "It shall open."}


@pytest.mark.req("REQ-SPEC-08")
def test_a_column_that_tells_stories(project):
    story = "As a cook, I want the door to lock."
    assert texts(project.read(table("ID | Story | Status", f"OV-1 | {story} | Done"))) == {"OV-1": story}


@pytest.mark.req("REQ-SPEC-08")
def test_the_only_one_of_its_family_among_others_like_it(project):
    lines = [f"{name} - It is quick." for name in ("SE1", "SE2", "SE3", "PE1")]
    assert "PE1" in texts(project.read("\n\n".join(["## Requirements", *lines])))


@pytest.mark.req("REQ-SPEC-08")
@pytest.mark.parametrize(
    "row", [f"FR-1<br>FR-2 | {LOCK}<br>It shall open wide.", f"FR-1 | {LOCK}<br>FR-2 It shall open wide."]
)
def test_two_requirements_in_one_row(project, row):
    catalog = project.read(table("ID | Requirement", row))
    assert (texts(catalog)["FR-2"], catalog.findings) == ("It shall open wide.", [])


@pytest.mark.req("REQ-SPEC-15")
def test_new_words_under_struck_ones(project):
    requirement = by_key(project.read(f"FR-1 ~~It shall hum.~~\n\n{LOCK}"))["FR-1"]
    assert (requirement.status, requirement.text) == ("active", LOCK)


@pytest.mark.req("REQ-SPEC-27")
class TestCriteria:
    def test_keyed(self, project):
        catalog = project.read(f"- **FR-1** {LOCK}\n  - **AC2.Hot** When hot.\n  - **AC2.Cold** When cold.")
        assert list(by_key(catalog)) == ["FR-1", "FR-1-AC2.Cold", "FR-1-AC2.Hot"]

    def test_that_start_again(self, project):
        catalog = project.read(
            "## HU-01 Cerrar\n\n- CA1: Debe cerrar.\n\n## HU-02 Abrir\n\n- CA1: Debe abrir."
        )
        assert (list(by_key(catalog)), catalog.findings) == (["HU-01", "HU-01-CA1", "HU-02", "HU-02-CA1"], [])

    def test_a_section_number_is_no_requirement(self, project):
        text = "## 2. Stories\n\n### US-1: Lock\n\n**Acceptance Criteria:**\n1. It locks\n"
        assert {name[:4] for name in by_key(project.read(text, "requirements.md"))} == {"US-1"}


@pytest.mark.req("REQ-SPEC-28")
@pytest.mark.parametrize(
    "text",
    [f"### FR-1\n\n{LOCK}", f"**FR-1**\n\n{LOCK}", table("ID | Title | Text", f"FR-1 | FR-1 | {LOCK}")],
)
def test_a_title_has_words(project, text):
    assert by_key(project.read(text))["FR-1"].title.rstrip(".") == "The door shall lock"


@pytest.mark.req("REQ-SPEC-31")
class TestWhatDefinesNothing:
    @pytest.mark.parametrize(
        "other",
        [
            table("ID | Item | Due", "TBD-001 | Length of the cord | May"),
            table(
                "Variable | Purpose", "`LOG_LEVEL_2` | Says more", "`OVEN_API_V2` | Turns on the new client"
            ),
        ],
    )
    def test_tables_beside_requirements(self, project, other):
        catalog = project.read(table("ID | Requirement", f"SRS-001 | {LOCK}") + f"\n## More\n\n{other}")
        assert (list(by_key(catalog)), catalog.findings) == (["SRS-001"], [])

    def test_evidence(self, project):
        text = table(
            "Criteria | Automated evidence | Manual evidence", "AC-03 | `a.test.ts` | It was seen to lock"
        )
        assert texts(project.read(text)) == {}

    def test_notes(self, project):
        project.spec("FR-001", name="specs/001-door/spec.md")
        project.write("specs/001-door/reviews/first.md", "- **FR-001**: Too vague.\n- **FR-002**: Dropped.")
        catalog = project.catalog()
        assert (list(by_key(catalog)), catalog.findings) == (["FR-001"], [])

    def test_a_feature_about_reviews_has_no_notes(self, project):
        project.spec("FR-001", name="specs/004-review-queue/spec.md")
        project.spec("NFR-001", name="specs/004-review-queue/review-speed.md")
        assert list(texts(project.catalog())) == ["NFR-001", "FR-001"]
