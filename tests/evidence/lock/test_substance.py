import re
import tomllib

import jsonschema
import pytest

from pytest_codegenie.schemas import load_schema

TABLE = "specs/a.md"
PROSE = "specs/b.md"


@pytest.fixture
def locked(project):
    project.write(
        TABLE,
        """
        | ID | Requirement | Limit | Owner | Status | Due date | Notes |
        |---|---|---|---|---|---|---|
        | FR-1 | The dose shall be capped. | 10 mg | QA | draft | 2026-01-01 | first |
        """,
    )
    project.write(
        PROSE,
        """
        ### FR-2: Stop

        The pump shall stop.

        **Owner:** Firmware

        ### TC-1: Air

        Covers: FR-2

        Given air in the line
        Then it stops in 2 s
        """,
    )
    project.tests('@pytest.mark.req("FR-1", "TC-1")\ndef test_a(tmp_path): assert tmp_path.is_dir()')
    assert project.codegenie("lock").status == 0
    return project


def gates(project, *options):
    return project.codegenie("lock", "--check").status, project.trace("--req-strict", *options).status


@pytest.mark.req("REQ-SUBSTANCE-01")
@pytest.mark.parametrize(
    ("file", "old", "new", "key", "reason"),
    [
        (TABLE, "10 mg", "2 mg", "FR-1", "its limit changed since it was locked: [-10-]{+2+} mg"),
        (TABLE, "10 mg", "", "FR-1", "[-10 mg-]"),
        (PROSE, "2 s", "9 s", "FR-2", "the steps of TC-1 changed since it was locked"),
    ],
)
def test_a_change_beside_the_text_needs_a_review(locked, file, old, new, key, reason):
    locked.edit(file, old, new)
    run = locked.save_trace("t.json")
    assert (run.verdicts[key], reason in run.reasons(key)) == ("suspect", True)
    assert locked.merge("t.json").reasons(key) == run.reasons(key)
    assert gates(locked) == (1, 1)
    assert f"Changed {key}" in locked.codegenie("lock").words
    assert gates(locked) == (0, 0)


@pytest.mark.req("REQ-SUBSTANCE-01")
def test_bookkeeping_needs_none_and_users_choose_what_it_is(locked):
    locked.edit(TABLE, "QA | draft | 2026-01-01", "Ops | done | 2027-02-02")
    locked.edit(PROSE, "Firmware", "Apps")
    assert gates(locked) == (0, 0)
    locked.edit(TABLE, "first", "second")
    assert gates(locked) == (1, 1)
    locked.write("codegenie.toml", 'bookkeeping = ["Notes"]')
    assert gates(locked) == (0, 0)
    locked.write("codegenie.toml", 'bookkeeping = ["notes", "!owner"]')
    assert locked.trace().verdicts == {"FR-1": "suspect", "FR-2": "suspect"}


@pytest.mark.req("REQ-SUBSTANCE-01", "REQ-CHANGE-07")
def test_a_changed_attribute_is_a_change_since_a_ref(locked):
    locked.commit()
    locked.edit(TABLE, "10 mg", "2 mg")
    assert locked.trace("--req-changed=HEAD").verdicts == {"FR-1": "suspect"}


@pytest.mark.req("REQ-SUBSTANCE-02")
@pytest.mark.parametrize(
    ("file", "content"),
    [
        ("specs/c.md", "## Future\n\n- **FR-3** The system shall do it.\n"),
        ("specs/c.md", "- ~~**FR-3** The system shall do it.~~\n"),
        ("specs/c.md", "Nothing.\n"),
        ("codegenie.toml", 'deferred = ["FR-3"]'),
        ("codegenie.toml", 'exclude = ["specs/c.md"]'),
    ],
)
def test_a_gap_cannot_be_dropped_without_a_review(locked, file, content):
    locked.spec("FR-3", name="specs/c.md")
    locked.codegenie("lock")
    locked.write(file, content)
    assert gates(locked) == gates(locked, "--req-where=level=must") == (1, 1)
    assert [code for code, _ in locked.trace().findings] == ["dropped-requirement"]
    assert locked.codegenie("lock", "FR-3").status == 0
    assert gates(locked) == (0, 0)


@pytest.mark.req("REQ-SUBSTANCE-02")
def test_a_run_of_one_spec_drops_nothing(locked):
    codes = [code for code, _ in locked.trace(f"--req-spec={TABLE}").findings]
    assert "dropped-requirement" not in codes


@pytest.mark.req("REQ-SUBSTANCE-03")
def test_a_signature_stays_with_what_was_reviewed(locked):
    def signatures():
        return [(r.get("locked_by"), r.get("locked_at")) for r in locked.trace().trace["requirements"]]

    locked.codegenie("lock", "--by", 'QA "lead"', SOURCE_DATE_EPOCH="0")
    first = ('QA "lead"', "1970-01-01T00:00:00Z")
    assert signatures() == [first, first]
    locked.edit(TABLE, "10 mg", "2 mg")
    locked.codegenie("lock", "--by", "Safety", SOURCE_DATE_EPOCH="86400")
    assert signatures() == [("Safety", "1970-01-02T00:00:00Z"), first]
    jsonschema.validate(tomllib.loads((locked.root / "codegenie.lock").read_text()), load_schema("lock"))
    locked.edit(TABLE, "2 mg", "3 mg")
    locked.codegenie("lock")
    assert signatures() == [(None, None), first]


@pytest.mark.req("REQ-SUBSTANCE-04")
def test_version_1_covers_only_the_text_until_it_is_upgraded(locked):
    locked.edit(PROSE, "**Owner:** Firmware", "")
    locked.spec("FR-3", name="specs/c.md")
    locked.codegenie("lock")
    text = (locked.root / "codegenie.lock").read_text().replace("lock/2", "lock/1")
    locked.write("codegenie.lock", re.sub(r"(?m)^(attributes|steps)\..*\n", "", text))
    locked.edit(TABLE, "10 mg", "2 mg")
    (locked.root / "specs/c.md").unlink()
    run = locked.trace("--req-strict")
    assert (run.status, run.findings) == (0, [("old-lock", "codegenie.lock:1")])

    assert "entries of version 1" in locked.codegenie("lock", "FR-1").words
    locked.edit(TABLE, "2 mg", "3 mg")
    locked.edit(PROSE, "2 s", "9 s")
    assert locked.trace().verdicts == {"FR-1": "suspect", "FR-2": "verified"}
    locked.codegenie("lock")
    assert locked.trace().findings == []
