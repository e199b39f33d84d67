"""OpenFastTrace items in Markdown."""

import pytest

from harness import by_key
from tool_samples import DRY_SOIL_TEXT, VALVE_TEXT, details, read_sample, statuses_and_parents


@pytest.mark.req("REQ-TOOLS-05")
class TestOpenFastTrace:
    def test_sample(self, project):
        catalog = read_sample(project, "openfasttrace")
        assert statuses_and_parents(catalog) == {
            "feat~dry-soil~1": ("active", []),
            "req~bell~1": ("withdrawn", []),
            "req~valve.open~2": ("active", ["feat~dry-soil~1"]),
        }
        assert details(catalog, "feat~dry-soil~1") == ("Dry soil", DRY_SOIL_TEXT, "specs/greenhouse.md:4")
        assert details(catalog, "req~valve.open~2")[1] == VALVE_TEXT

    def test_marker_may_leave_out_the_revision_but_not_give_an_old_one(self, project):
        project.write("specs/a.md", "".join(f"`req~{name}~2`\n\nIt shall.\n\n" for name in "abc"))
        marked = enumerate(["req~a", "req~b~2", "req~c~1"])
        project.tests(
            "".join(f"@pytest.mark.req({i!r})\ndef test_{n}(): assert int('1')\n" for n, i in marked)
        )
        run = project.trace()
        assert run.verdicts == {"req~a~2": "verified", "req~b~2": "verified", "req~c~2": "untested"}
        assert "unknown-id" in [code for code, _ in run.findings]

    def test_ordinary_requirements_in_the_same_file_stay(self, project):
        text = (
            "- **REQ-1** It shall.\n\n## REQ-2 Two\n`req~two~1`\n\nIt shall.\n\n- **REQ-3** It shall too.\n"
        )
        found = by_key(project.read(text))
        assert sorted(found) == ["REQ-1", "REQ-3", "req~two~1"]
        assert (found["REQ-1"].text, found["req~two~1"].aliases) == ("It shall.", ["req~two", "REQ-2"])

    def test_status_below_the_description_is_text(self, project):
        (found,) = project.read("`req~a~1`\n\nThe page shall read\n\nStatus: rejected\n").requirements
        assert (found.status, found.text) == ("active", "The page shall read\n\nStatus: rejected")

    def test_examples_and_references_define_nothing(self, project):
        text = (
            "One\n---\nreq~one~1\n\nIt is like\n`req~other~1` in a way.\n\nTwo\n---\n\n"
            "```\n`req~code~1`\n```\n<!-- oft:off -->\n`req~off~1`\n<!-- oft:on -->\n`req~on~1`\n"
        )
        catalog = project.read(text)
        assert sorted(by_key(catalog)) == ["req~one~1", "req~on~1"]
        assert details(catalog, "req~one~1")[:2] == ("One", "It is like\n`req~other~1` in a way.")
