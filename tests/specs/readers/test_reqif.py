"""ReqIF files."""

import sys

import pytest

from harness import by_key
from office_samples import zip_of
from tool_samples import REQIF, VALVE_TEXT, details, parents, read_sample, statuses_and_parents


def configure(project, fields):
    project.write("pyproject.toml", f"[tool.codegenie]\nreqif_fields = {{ {fields} }}\n")


@pytest.mark.req("REQ-TOOLS-06")
class TestReqIf:
    def test_what_strictdoc_exported(self, project):
        catalog = read_sample(project, "reqif")
        assert statuses_and_parents(catalog) == {
            "GH-1": ("active", []),
            "GH-2": ("active", ["GH-1"]),
            "GH-3": ("withdrawn", []),
            "GH-4": ("active", ["GH-1"]),
        }
        text = "The greenhouse shall water a bed whose soil is dry.\nDry means < 20 % moisture."
        assert details(catalog, "GH-1") == ("Dry soil", text, "specs/greenhouse.reqif:125")
        assert details(catalog, "GH-2")[1] == VALVE_TEXT

    @pytest.mark.parametrize("encoding", ["UTF-16", "ISO-8859-1"])
    def test_declared_encoding(self, project, encoding):
        saved = REQIF.replace("UTF-8", encoding).replace("Dry soil", "Dürre").encode(encoding)
        assert details(project.read(saved, "a.reqif"), "GH-1")[::2] == ("Dürre", "a.reqif:125")

    def test_other_relations_give_no_parent(self, project):
        catalog = project.read(REQIF.replace('LONG-NAME="Parent"', 'LONG-NAME="conflicts with"'), "a.reqif")
        assert parents(catalog) == {"GH-1": [], "GH-2": [], "GH-3": [], "GH-4": ["GH-1"]}

    def test_deleted_flag(self, project):
        text = REQIF.replace('"RATIONALE"', '"ReqIF.ForeignDeleted"').replace("Seedlings wilt.", "true")
        assert by_key(project.read(text, "a.reqif"))["GH-1"].status == "withdrawn"

    def test_markup_that_changes_the_meaning_stays(self, project):
        marked = "<xhtml:del>5</xhtml:del><!-- c --> 10<xhtml:sup>3</xhtml:sup><xhtml:br/>ppm"
        text = by_key(project.read(REQIF.replace("20 %", marked), "a.reqif"))["GH-1"].text
        assert text.endswith("< ~~5~~ 10^3\nppm moisture.")


@pytest.mark.req("REQ-TOOLS-07")
@pytest.mark.parametrize(("role", "usual"), [("id", "ReqIF.ForeignID"), ("text", "ReqIF.Text")])
def test_reqif_with_other_attribute_names(project, role, usual):
    expected = project.read(REQIF, "a.reqif").requirements
    (finding,) = project.read(REQIF.replace(f'"{usual}"', '"Own Name"'), "a.reqif").findings
    assert finding.code == "unreadable-spec"
    assert f"reqif_fields.{role}" in finding.message
    assert "IDENTIFIER, Own Name, RATIONALE" in finding.message
    configure(project, f'{role} = "Own Name"')
    assert project.catalog("a.reqif").requirements == expected


@pytest.mark.req("REQ-TOOLS-07")
def test_reqif_title_and_status_mapping(project):
    configure(project, 'title = "RATIONALE", status = "Zustand"')
    found = by_key(project.read(REQIF.replace('"STATUS"', '"Zustand"'), "a.reqif"))
    assert (found["GH-1"].title, found["GH-3"].status) == ("Seedlings wilt.", "withdrawn")


@pytest.mark.req("REQ-TOOLS-08")
def test_reqif_without_the_library(project, monkeypatch):
    monkeypatch.setitem(sys.modules, "reqif.parser", None)
    (finding,) = project.read(REQIF, "a.reqif").findings
    assert finding.code == "unreadable-spec"
    assert "pip install 'pytest-codegenie[reqif]'" in finding.message


def reqif_of(*objects):
    """Return a file with these objects. Each is its type's name, and its attributes by name."""
    types = values = ""
    for number, (kind, attributes) in enumerate(objects):
        definitions = fields = ""
        for index, (name, value) in enumerate(attributes.items()):
            definitions += (
                f'<ATTRIBUTE-DEFINITION-STRING IDENTIFIER="a{number}-{index}" LONG-NAME="{name}"><TYPE>'
                "<DATATYPE-DEFINITION-STRING-REF>s</DATATYPE-DEFINITION-STRING-REF>"
                "</TYPE></ATTRIBUTE-DEFINITION-STRING>"
            )
            fields += (
                f'<ATTRIBUTE-VALUE-STRING THE-VALUE="{value}"><DEFINITION>'
                f"<ATTRIBUTE-DEFINITION-STRING-REF>a{number}-{index}</ATTRIBUTE-DEFINITION-STRING-REF>"
                "</DEFINITION></ATTRIBUTE-VALUE-STRING>"
            )
        types += (
            f'<SPEC-OBJECT-TYPE IDENTIFIER="t{number}" LONG-NAME="{kind}">'
            f"<SPEC-ATTRIBUTES>{definitions}</SPEC-ATTRIBUTES></SPEC-OBJECT-TYPE>"
        )
        values += (
            f'<SPEC-OBJECT IDENTIFIER="o{number}"><VALUES>{fields}</VALUES>'
            f"<TYPE><SPEC-OBJECT-TYPE-REF>t{number}</SPEC-OBJECT-TYPE-REF></TYPE></SPEC-OBJECT>"
        )
    return (
        '<REQ-IF xmlns="http://www.omg.org/spec/ReqIF/20110401/reqif.xsd"><CORE-CONTENT><REQ-IF-CONTENT>'
        f"<SPEC-TYPES>{types}</SPEC-TYPES><SPEC-OBJECTS>{values}</SPEC-OBJECTS>"
        "</REQ-IF-CONTENT></CORE-CONTENT></REQ-IF>"
    )


@pytest.mark.req("REQ-ACCOUNT-12")
@pytest.mark.parametrize(
    ("kind", "attributes", "counts"),
    [
        ("Software Requirement", {"ReqIF.ChapterName": "Closes on power loss"}, True),
        ("Anforderung", {"ReqIF.Name": "Schließen"}, True),
        ("Requirement", {"ReqIF.Text": "It shall keep logs.", "Type": "Information"}, True),
        ("Heading", {"ReqIF.ChapterName": "Scope", "ReqIF.Text": "Scope"}, False),
        ("Information", {"ReqIF.Text": "This gives the background."}, False),
        ("Überschrift", {"ReqIF.Text": "Umfang"}, False),
        ("Test Case", {"ReqIF.Text": "Open it."}, False),
        # One type for a whole module.
        ("Valve Requirements", {"ReqIF.ChapterName": "Scope"}, False),
        ("Valve Requirements", {"ReqIF.ChapterName": "It shall close."}, True),
        ("Valve module", {"ReqIF.Text": "Some background.", "Object Type": "Information"}, False),
        ("Valve module", {"ReqIF.ChapterName": "Closing", "Object Type": "Requirement"}, True),
    ],
)
def test_an_object_counts_by_its_type(project, kind, attributes, counts):
    first = ("Requirement", {"ID": "V-1", "ReqIF.Text": "It shall open."})
    catalog = project.read(reqif_of(first, (kind, {"ID": "V-2", **attributes})), "a.reqif")
    assert ("V-2" in by_key(catalog), catalog.findings) == (counts, [])


@pytest.mark.req("REQ-ACCOUNT-12")
@pytest.mark.parametrize(
    ("kind", "attributes"),
    [("Requirement", {"ReqIF.Name": "Opens"}), ("Text", {"ReqIF.Text": "It shall open."})],
)
def test_a_file_with_only_titles_or_only_text_objects(project, kind, attributes):
    assert list(by_key(project.read(reqif_of((kind, {"ID": "V-1", **attributes})), "a.reqif"))) == ["V-1"]


@pytest.mark.req("REQ-TOOLS-11")
class TestArchive:
    def test_reads_like_its_file(self, project):
        expected = statuses_and_parents(project.read(REQIF, "a.reqif"))
        catalog = project.read(zip_of({"a.reqif": REQIF, "soil.png": b"\x89PNG"}), "a.reqifz")
        assert (statuses_and_parents(catalog), catalog.findings) == (expected, [])
        assert by_key(catalog)["GH-1"].source.place == "a.reqif, line 125"

    def test_modules_that_count_alike_stay_apart(self, project):
        shed = (
            REQIF.replace('IDENTIFIER="', 'IDENTIFIER="S')
            .replace("-REF>", "-REF>S")
            .replace("-REF>S\n", "-REF>\n")
        )
        shed = shed.replace("greenhouse shall", "shed shall").replace("Greenhouse", "Shed")
        catalog = project.read(zip_of({"a.reqif": REQIF, "b.reqif": shed}), "a.reqifz")
        assert [key for key in by_key(catalog) if key.endswith("GH-1")] == ["Greenhouse:GH-1", "Shed:GH-1"]

    def test_without_a_reqif_file(self, project):
        (finding,) = project.read(zip_of({"a.txt": "FR-1"}), "a.reqifz").findings
        assert (finding.code, "holds no .reqif file" in finding.message) == ("unreadable-spec", True)
