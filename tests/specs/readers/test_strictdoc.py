"""StrictDoc files."""

import pytest

from harness import by_key, codes
from tool_samples import DRY_SOIL_TEXT, SDOC_HEADER, details, parents, read_sample, statuses_and_parents


@pytest.mark.req("REQ-TOOLS-04")
class TestStrictDoc:
    def test_what_the_tool_wrote(self, project):
        catalog = read_sample(project, "strictdoc")
        assert statuses_and_parents(catalog) == {
            "GH-1": ("active", []),
            "GH-2": ("active", ["GH-1"]),
            "GH-3": ("withdrawn", []),
            "GH-4": ("active", ["GH-1"]),
        }
        text = DRY_SOIL_TEXT.replace("below", "<")
        assert details(catalog, "GH-1") == ("Dry soil", text, "specs/greenhouse.sdoc:52")

    @pytest.mark.parametrize(
        ("start", "end"),
        [("[[FEATURE]]", "[[/FEATURE]]"), ("[COMPOSITE_REQUIREMENT]", "[/COMPOSITE_REQUIREMENT]")],
    )
    def test_nesting_and_older_forms(self, project, start, end):
        text = (
            f"{SDOC_HEADER}[FREETEXT]\nProse.\n[/FREETEXT]\n\n{start}\nUID: A\n\n[REQUIREMENT]\nUID: B\n"
            f"STATEMENT: >>>\n[REQUIREMENT]\nUID: EXAMPLE\n<<<\n\n{end}\n\n[TEST_CASE]\nUID: T\n\n"
            "[REQUIREMENT]\nUID: C\nREFS:\n- TYPE: File\n  VALUE: a.py\n- TYPE: Parent\n  VALUE: B\n"
        )
        catalog = project.read(text, "a.sdoc")
        assert (parents(catalog), catalog.findings) == ({"A": [], "B": ["A"], "C": ["B"]}, [])

    def test_included_documents_at_any_depth(self, project):
        node = SDOC_HEADER + "[REQUIREMENT]\nUID: {}\n\n[DOCUMENT_FROM_FILE]\nFILE: {}\n"
        project.write("parts/b.sdoc", node.format("B", "c.sdoc"))
        project.write("parts/c.sdoc", node.format("C", "../a.sdoc"))
        catalog = project.read(node.format("A", "parts/b.sdoc"), "a.sdoc")
        assert (list(by_key(catalog)), catalog.findings) == (["A", "B", "C"], [])

    def test_child_in_another_file_is_reported(self, project):
        text = SDOC_HEADER + "[REQUIREMENT]\nUID: A\nRELATIONS:\n- TYPE: Child\n  VALUE: B\n"
        assert codes(project.read(text, "a.sdoc")) == [("unknown-parent", "a.sdoc:4")]


@pytest.mark.req("REQ-TOOLS-12")
def test_markdown(project):
    catalog = project.read("""
        # Pump

        **UID**: DOC-1

        ## Start

        **MID**: 0123456789abcdef0123456789abcdef \\
        **UID**: pump_start

        **Statement**: The pump shall start.

        ## Prime

        **UID**: REQ-2

        **Statement**: It shall prime first.

        **Relations**:
        - **Type**: `Parent` \\
          **ID**: `pump_start`
    """)
    assert (parents(catalog), catalog.findings) == ({"pump_start": [], "REQ-2": ["pump_start"]}, [])
    assert details(catalog, "pump_start") == ("Start", "The pump shall start.", "spec.md:5")
