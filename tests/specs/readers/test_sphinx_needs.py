"""The `needs.json` of sphinx-needs."""

import pytest

from harness import by_key
from tool_samples import details, needs_file, parents, read_sample, statuses_and_parents


@pytest.mark.req("REQ-TOOLS-02")
class TestSphinxNeeds:
    def test_what_the_tool_wrote(self, project):
        catalog = read_sample(project, "sphinx-needs")
        assert statuses_and_parents(catalog) == {
            "GH_001": ("active", []),
            "GH_002": ("active", ["GH_001"]),
            "GH_003": ("withdrawn", []),
            "GH_LOG": ("active", ["GH_001"]),
        }
        assert details(catalog, "GH_LOG")[:2] == ("Log", "The controller shall log each watering.")

    def test_only_the_current_version_with_its_own_lines(self, project):
        catalog = project.read(needs_file({"R_1": {"title": "T", "description": "Old name."}}), "n.json")
        assert list(by_key(catalog)) == ["R_1"]
        assert details(catalog, "R_1") == ("T", "Old name.", "n.json:12")

    def test_links(self, project):
        needs = {
            "A": {"links": ["T", "X"], "refined_by": ["D"]},
            "B": {"satisfies": ["A.part"], "links": ["C"]},
            "C": {"type": "test_requirement", "blocks": ["A"], "links": ["B"]},
            "D": {"links": ["GONE"]},
            "T": {"type": "test-case"},
            "X": {"is_external": True},
        }
        catalog = project.read(needs_file(needs), "needs.json")
        assert parents(catalog) == {"A": [], "B": ["A"], "C": [], "D": ["A", "GONE"]}
        assert [finding.code for finding in catalog.findings] == ["unknown-parent"]


@pytest.mark.req("REQ-TOOLS-03")
def test_our_own_needs_report_is_read_only_by_name(project):
    needs = {"REQ-1": {"id": "REQ-1", "content": "It shall."}}
    project.write("specs/needs.json", needs_file(needs, creator={"program": "pytest-codegenie"}))
    assert project.catalog().requirements == []
    assert list(by_key(project.catalog("specs/needs.json"))) == ["REQ-1"]


@pytest.mark.req("REQ-TOOLS-02")
def test_a_version_with_no_needs_is_no_error(project):
    project.spec("FR-1")
    project.write("specs/needs.json", '{"current_version": "1", "project": "oven", "versions": {"1": {}}}')
    assert [finding for finding in project.catalog().findings if finding.severity == "error"] == []
