"""Doorstop items."""

import pytest

from harness import by_key, codes
from tool_samples import DOORSTOP_ITEM, DRY_SOIL_TEXT, details, parents, read_sample, statuses_and_parents


@pytest.mark.req("REQ-TOOLS-01")
class TestDoorstop:
    def test_what_the_tool_wrote(self, project):
        catalog = read_sample(project, "doorstop")
        assert statuses_and_parents(catalog) == {
            "SW-001": ("active", ["SYS002"]),
            "SW-002": ("active", ["SYS002"]),
            "SYS002": ("active", []),
            "SYS003": ("withdrawn", []),
        }
        assert details(catalog, "SYS002") == ("Dry soil", DRY_SOIL_TEXT, "specs/sys/SYS002.yml:1")
        text = "The controller shall open the valve within 5 s.\n\n- even at 0 °C"
        assert details(catalog, "SW-001") == ("Open the valve", text, "specs/sw/SW-001.md:1")

    def test_spaces_that_editors_leave(self, project):
        text = f"---\n{DOORSTOP_ITEM}---\n# Title\n\nOne. \nTwo.\n".replace(" ", "\u00a0")
        assert details(project.read(text, "S1.md"), "S1")[:2] == ("Title", "One.\nTwo.")

    def test_items_that_the_tool_has_not_rewritten(self, project):
        project.write("specs/.doorstop.yml", "settings:\n  prefix: SYS\n")
        project.write("specs/SYS001.yml", "text: no\n")
        project.write("specs/deep/SYS-NAME.yml", "text: Two.\nlinks: [SYS001]\n")
        project.write("specs/ci-2.yml", "jobs: []\n")
        catalog = project.catalog()
        assert parents(catalog) == {"SYS001": [], "SYS-NAME": ["SYS001"]}
        assert by_key(catalog)["SYS001"].text == "no"

    @pytest.mark.req("REQ-TOOLS-09")
    @pytest.mark.parametrize("text", ["", "---\nactive: true\n\nWater.\n"])
    def test_truncated_item(self, project, text):
        project.write("specs/.doorstop.yml", "settings:\n  prefix: SW\n  itemformat: markdown\n")
        project.write("specs/SW1.md", text)
        assert codes(project.catalog()) == [("unreadable-spec", "specs/SW1.md:1")]
