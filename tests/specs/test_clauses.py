"""Clauses and scenarios that a marker may name, and the spellings of an ID in a marker."""

import pytest

CART = "### REQ-1: Totals\n\n1. It MUST add.\n2. It MUST round.\n\n### REQ-2: Tax\n\n1. It MUST tax.\n"
DOOR = """
## Requirements

### Requirement: Lock
The door SHALL lock.

#### Scenario: Success
- **THEN** it is locked

#### Scenario: Hot oven
- **THEN** it stays locked

### Requirement: Open
The door SHALL open.

#### Scenario: Success
- **THEN** it is open
"""


def marking(project, *ids):
    project.tests(f"@pytest.mark.req{ids!r}\ndef test_it(): assert len('a') == 1".replace(",)", ")"))
    return project.trace("--req-strict")


@pytest.mark.req("REQ-SPEC-29")
class TestClauses:
    def test_raise_nothing_until_one_is_named(self, project):
        project.write("specs/a.md", CART)
        run = marking(project, "REQ-1", "REQ-2")
        assert (run.status, run.verdicts) == (0, {"REQ-1": "verified", "REQ-2": "verified"})

    def test_count_once_one_is_named(self, project):
        project.write("specs/a.md", CART)
        run = marking(project, "REQ-1.1", "REQ-2")
        assert run.status == 1
        assert run.verdicts == {
            "REQ-1": "incomplete",
            "REQ-1.1": "verified",
            "REQ-1.2": "untested",
            "REQ-2": "verified",
        }

    def test_a_second_list_counts_on_if_it_demands_something(self, project):
        project.write(
            "specs/a.md", "### REQ-1\n\n1. It MUST add.\n\nElse:\n\n1. It MUST warn.\n\nTry:\n\n1. Click."
        )
        verdicts = marking(project, "REQ-1.1").verdicts
        assert verdicts == {"REQ-1": "incomplete", "REQ-1.1": "verified", "REQ-1.2": "untested"}

    def test_one_that_is_not_there(self, project):
        project.write("specs/a.md", CART)
        assert marking(project, "REQ-1.3").findings == [("unknown-id", "tests/test_it.py:2")]

    def test_scenarios(self, project):
        project.write("openspec/specs/door/spec.md", DOOR)
        assert marking(project, "Hot oven", "Open:Success").verdicts == {
            "Lock": "incomplete",
            "Lock:Hot oven": "verified",
            "Lock:Success": "untested",
            "Open": "verified",
            "Open:Success": "verified",
        }

    def test_a_name_that_two_scenarios_have(self, project):
        project.write("openspec/specs/door/spec.md", DOOR)
        run = marking(project, "Success")
        assert (run.findings[0][0], set(run.verdicts.values())) == ("ambiguous-id", {"untested"})


@pytest.mark.req("REQ-SPEC-30")
@pytest.mark.parametrize("written", ["AC 1", "AC #1", "Req 1", "FR - 4", "/F10/", "[FR-1]", "Requirement 1"])
def test_a_marker_spells_the_id_as_the_spec_does(project, written):
    project.write("specs/a.md", f"# Requirements\n\n### {written}: Lock\n\nThe door shall lock.\n")
    run = marking(project, written)
    assert (run.status, list(run.verdicts.values())) == (0, ["verified"])
