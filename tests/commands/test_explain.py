"""`codegenie specs --explain` says what was decided about each file and ID."""

import pytest

pytestmark = pytest.mark.req("REQ-ACCOUNT-08")


@pytest.fixture(autouse=True)
def specs(project):
    project.write(
        "specs/a.md", "- **REQ-1** It shall lock.\n- ~~**REQ-2** It shall hum.~~\n\n### TEST-1 — Lock"
    )
    project.write(
        "specs/b.md", "REQ-1 was hard.\n\n- ADR-7: Use a relay\n- :red_circle: (P1) REQ-3 It shall light."
    )
    project.write("specs/srs.pdf", "%PDF-1.4\n")
    project.write("specs/door.png", "picture")
    project.write("specs/_build/a.md", "- **REQ-1** It shall lock.")
    project.write("notes/c.md", "- **REQ-4** It shall beep.")


def explained(project, *arguments):
    decisions = project.codegenie("specs", "--json", "--explain", *arguments).envelope["data"]["decisions"]
    return [(item["name"], item["source"]["line"], item["outcome"], item["rule"]) for item in decisions]


def test_everything(project):
    assert explained(project) == [
        ("specs/_build", 1, "set aside", "hidden"),
        ("specs/a.md", 1, "read", "reader"),
        ("REQ-1", 1, "requirement", "definition"),
        ("REQ-2", 2, "requirement", "definition"),
        ("TEST-1", 4, "case", "definition"),
        ("specs/b.md", 1, "read", "nothing-defined"),
        ("REQ-1", 1, "mention", "defined-elsewhere"),
        ("ADR-7", 3, "set aside", "other-item"),
        ("REQ-3", 4, "reported", "no-rule"),
        ("specs/door.png", 1, "set aside", "no-document"),
        ("specs/srs.pdf", 1, "reported", "no-reader"),
    ]


def test_one_id_in_any_spelling(project):
    assert [row[2] for row in explained(project, "req 1")] == ["requirement", "mention"]


def test_one_file_and_a_file_in_a_folder_that_is_left_out(project):
    assert [row[0] for row in explained(project, "specs/b.md")] == ["specs/b.md", "REQ-1", "ADR-7", "REQ-3"]
    assert explained(project, "specs/_build/a.md") == [("specs/_build", 1, "set aside", "hidden")]


def test_the_text_gives_the_reason_and_the_finding(project):
    assert (
        "withdrawn, so it is not counted: struck out"
        in project.codegenie("specs", "--explain", "REQ-2").words
    )
    words = project.codegenie("specs", "--explain", "REQ-3").words
    assert "specs/b.md:4 REQ-3 reported no-rule" in words
    assert "error unread-id" in words
    assert "srs.pdf" not in words


@pytest.mark.parametrize(
    ("subject", "reason"), [("notes/c.md", "is not among the specs"), ("REQ-4", "opens no")]
)
def test_what_nothing_was_decided_about(project, subject, reason):
    assert reason in project.codegenie("specs", "--explain", subject).words


@pytest.mark.req("REQ-ACCOUNT-09")
def test_the_last_line_counts_what_was_not_read_even_if_it_is_ignored(project):
    project.write("codegenie.toml", 'severity = { unread-id = "ignore" }')
    run = project.codegenie("specs")
    assert run.status == 0
    assert run.stdout.splitlines()[-1].endswith("; 1 file and 1 ID not read")
