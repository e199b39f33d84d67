import json
import shutil
import sys

import pytest

from harness import REPOSITORY, by_key, codes

SAMPLES = REPOSITORY / "fixtures/other-tools"
DRY = "The greenhouse shall water a bed whose soil is dry.\n\nDry means below 20 % moisture."
VALVE = "The controller shall open the valve within 5 s, even at 0 °C."
ITEM = "active: true\nlevel: 1\nnormative: true\ntext: Water.\n"
SDOC = "[DOCUMENT]\nTITLE: T\n\n"
REQIF = (SAMPLES / "reqif/greenhouse.reqif").read_text(encoding="utf-8")


def sample(project, tool):
    shutil.copytree(SAMPLES / tool, project.root / "specs")
    catalog = project.catalog()
    assert catalog.findings == []
    return catalog


def outline(catalog):
    return {r.id: (r.status, r.parents) for r in catalog.requirements}


def parents(catalog):
    return {r.id: r.parents for r in catalog.requirements}


def details(catalog, key):
    requirement = by_key(catalog)[key]
    return requirement.title, requirement.text, str(requirement.source)


def needs_file(needs, **version):
    versions = {"1": {"needs": {"OLD_1": {}, "R_1": {}}}, "2": {"needs": needs, **version}}
    return json.dumps({"current_version": "2", "versions": versions}, indent=1)


def configure(project, fields):
    project.write("pyproject.toml", f"[tool.codegenie]\nreqif_fields = {{ {fields} }}\n")


@pytest.mark.req("REQ-TOOLS-01")
class TestDoorstop:
    def test_what_the_tool_wrote(self, project):
        catalog = sample(project, "doorstop")
        assert outline(catalog) == {
            "SW-001": ("active", ["SYS002"]),
            "SW-002": ("active", ["SYS002"]),
            "SYS002": ("active", []),
            "SYS003": ("withdrawn", []),
        }
        assert details(catalog, "SYS002") == ("Dry soil", DRY, "specs/sys/SYS002.yml:1")
        text = "The controller shall open the valve within 5 s.\n\n- even at 0 °C"
        assert details(catalog, "SW-001") == ("Open the valve", text, "specs/sw/SW-001.md:1")

    def test_spaces_that_editors_leave(self, project):
        text = f"---\n{ITEM}---\n# Title\n\nOne. \nTwo.\n".replace(" ", "\u00a0")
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


@pytest.mark.req("REQ-TOOLS-02")
class TestSphinxNeeds:
    def test_what_the_tool_wrote(self, project):
        catalog = sample(project, "sphinx-needs")
        assert outline(catalog) == {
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


@pytest.mark.req("REQ-TOOLS-04")
class TestStrictDoc:
    def test_what_the_tool_wrote(self, project):
        catalog = sample(project, "strictdoc")
        assert outline(catalog) == {
            "GH-1": ("active", []),
            "GH-2": ("active", ["GH-1"]),
            "GH-3": ("withdrawn", []),
            "GH-4": ("active", ["GH-1"]),
        }
        text = DRY.replace("below", "<")
        assert details(catalog, "GH-1") == ("Dry soil", text, "specs/greenhouse.sdoc:52")

    @pytest.mark.parametrize(
        ("start", "end"),
        [("[[FEATURE]]", "[[/FEATURE]]"), ("[COMPOSITE_REQUIREMENT]", "[/COMPOSITE_REQUIREMENT]")],
    )
    def test_nesting_and_older_forms(self, project, start, end):
        text = (
            f"{SDOC}[FREETEXT]\nProse.\n[/FREETEXT]\n\n{start}\nUID: A\n\n[REQUIREMENT]\nUID: B\n"
            f"STATEMENT: >>>\n[REQUIREMENT]\nUID: EXAMPLE\n<<<\n\n{end}\n\n[TEST_CASE]\nUID: T\n\n"
            "[REQUIREMENT]\nUID: C\nREFS:\n- TYPE: File\n  VALUE: a.py\n- TYPE: Parent\n  VALUE: B\n"
        )
        catalog = project.read(text, "a.sdoc")
        assert (parents(catalog), catalog.findings) == ({"A": [], "B": ["A"], "C": ["B"]}, [])

    def test_included_documents_at_any_depth(self, project):
        node = SDOC + "[REQUIREMENT]\nUID: {}\n\n[DOCUMENT_FROM_FILE]\nFILE: {}\n"
        project.write("parts/b.sdoc", node.format("B", "c.sdoc"))
        project.write("parts/c.sdoc", node.format("C", "../a.sdoc"))
        catalog = project.read(node.format("A", "parts/b.sdoc"), "a.sdoc")
        assert (list(by_key(catalog)), catalog.findings) == (["A", "B", "C"], [])

    def test_child_in_another_file_is_reported(self, project):
        text = SDOC + "[REQUIREMENT]\nUID: A\nRELATIONS:\n- TYPE: Child\n  VALUE: B\n"
        assert codes(project.read(text, "a.sdoc")) == [("unknown-parent", "a.sdoc:4")]


@pytest.mark.req("REQ-TOOLS-05")
class TestOpenFastTrace:
    def test_sample(self, project):
        catalog = sample(project, "openfasttrace")
        assert outline(catalog) == {
            "feat~dry-soil~1": ("active", []),
            "req~bell~1": ("withdrawn", []),
            "req~valve.open~2": ("active", ["feat~dry-soil~1"]),
        }
        assert details(catalog, "feat~dry-soil~1") == ("Dry soil", DRY, "specs/greenhouse.md:4")
        assert details(catalog, "req~valve.open~2")[1] == VALVE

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


@pytest.mark.req("REQ-TOOLS-06")
class TestReqIf:
    def test_what_strictdoc_exported(self, project):
        catalog = sample(project, "reqif")
        assert outline(catalog) == {
            "GH-1": ("active", []),
            "GH-2": ("active", ["GH-1"]),
            "GH-3": ("withdrawn", []),
            "GH-4": ("active", ["GH-1"]),
        }
        text = "The greenhouse shall water a bed whose soil is dry.\nDry means < 20 % moisture."
        assert details(catalog, "GH-1") == ("Dry soil", text, "specs/greenhouse.reqif:125")
        assert details(catalog, "GH-2")[1] == VALVE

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
    assert "Install pytest-codegenie[reqif]" in finding.message


NODE = SDOC + "[REQUIREMENT]\nUID: A\n"
DAMAGED = [
    ("S1.yml", ITEM + "links: [\n", "unreadable-spec", 6),
    ("S2.yml", ITEM.replace("active: true", "active: ture"), "unreadable-spec", 1),
    ("S3.yml", ITEM + "header:\n  a: b\n", "unreadable-spec", 6),
    ("S4.md", f"---\n{ITEM}---\n<<<<<<< ours\nA\n=======\nB\n>>>>>>> theirs\n", "unreadable-spec", 7),
    ("cut.json", needs_file({})[:-2], "unreadable-spec", 13),
    ("version.json", needs_file({}).replace('": "2"', '": "3"'), "unreadable-spec", 1),
    ("twice.json", needs_file({"A": {}, "B": {}}).replace('"B"', '"A"'), "unreadable-spec", 13),
    ("empty.sdoc", "", "unreadable-spec", 1),
    ("open.sdoc", NODE + "STATEMENT: >>>\n\n[REQUIREMENT]\nSTATEMENT: >>>\nB\n<<<\n", "unreadable-spec", 6),
    ("untagged.sdoc", NODE + "\nUID: B\n", "unreadable-spec", 7),
    ("joined.sdoc", NODE + "UID: B\n", "unreadable-spec", 6),
    ("wrapped.sdoc", NODE + "STATEMENT: It shall\nnot.\n", "unreadable-spec", 7),
    ("cut.sdoc", SDOC + "[[SECTION]]\nTITLE: S\n", "unreadable-spec", 4),
    ("include.sdoc", NODE + "\n[DOCUMENT_FROM_FILE]\nFILE: gone.sdoc\n", "unreadable-spec", 7),
    ("no-id.sdoc", NODE + "\n[REQUIREMENT]\nSTATEMENT: B\n", "missing-id", 7),
    ("twice.sdoc", NODE + "TITLE: A\n\n[REQUIREMENT]\nUID: A\nTITLE: B\n", "duplicate-id", 8),
    ("fence.md", "`req~a~1`\n\n```\n\n`req~b~1`\n", "unreadable-spec", 3),
    ("revision.md", "## A\n`req~a`\n\nText.\n", "missing-id", 2),
    ("cut.reqif", "\n".join(REQIF.split("\n")[:50]), "unreadable-spec", 50),
    ("doctype.reqif", REQIF.replace("<REQ-IF ", "<!DOCTYPE REQ-IF>\n<REQ-IF ", 1), "unreadable-spec", 2),
    ("no-id.reqif", REQIF.replace('"GH-3"', '""'), "missing-id", 188),
    ("archive.reqifz", b"PK\3\4\0\0", "unreadable-spec", 1),
]


@pytest.mark.req("REQ-TOOLS-09")
@pytest.mark.parametrize(("name", "text", "code", "line"), DAMAGED, ids=[case[0] for case in DAMAGED])
def test_damage_is_reported_at_its_line(project, name, text, code, line):
    project.write(f"specs/{name}", text)
    catalog = project.catalog()
    assert codes(catalog) == [(code, f"specs/{name}:{line}")]
    assert "Please report" not in catalog.findings[0].message


@pytest.mark.req("REQ-TOOLS-10")
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("v1.yml", "active: true\nlevel: 2\nlinks: []\nrequirements:\n- {id: REQ-1, text: It shall.}\n"),
        ("a.json", '{"versions": {"a": {"needs": ["b"]}}, "needs": [{"id": "REQ-1", "text": "It shall."}]}'),
        ("a.md", "- **REQ-1** It shall take\n  about~5 s.\n\n```\n`req~example~1`\n```\n"),
    ],
)
def test_lookalikes_go_to_the_other_readers(project, name, text):
    catalog = project.read(text, name)
    assert (list(by_key(catalog)), catalog.findings) == (["REQ-1"], [])


@pytest.mark.req("REQ-TOOLS-10")
def test_markdown_needs_no_other_library(project):
    project.write("specs/001-a.md", "---\ntitle: A\n---\n- **REQ-1** It shall.\n\n`req~a~1`\n")
    script = """
import sys
from pathlib import Path
from pytest_codegenie.config import find_project
from pytest_codegenie.specs import builtin, loading
catalog = loading.load_catalog(find_project(Path.cwd(), Path.cwd()), builtin.codegenie_spec_readers())
print(len(catalog.requirements), sys.modules.keys() & {"yaml", "pydantic", "reqif", "lxml"})
"""
    assert project.run(sys.executable, "-c", script).words == "2 set()"
