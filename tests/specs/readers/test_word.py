"""Word files."""

import docx
import pytest

from harness import by_key, codes
from office_samples import add_table, saved, word_file
from spec_samples import texts

pytestmark = pytest.mark.req("REQ-TYPES-02")

TRACKED = 'w:id="1" w:author="a"'


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def paragraph(*runs, properties=""):
    return f"<w:p><w:pPr>{properties}</w:pPr>{''.join(runs)}</w:p>"


def numbered(text, level=0, use=90):
    return paragraph(
        run(text), properties=f'<w:numPr><w:ilvl w:val="{level}"/><w:numId w:val="{use}"/></w:numPr>'
    )


def numbering(*patterns, style="decimal"):
    levels = "".join(
        f'<w:lvl w:ilvl="{index}"><w:start w:val="1"/><w:numFmt w:val="{style}"/>'
        f'<w:lvlText w:val="{pattern}"/></w:lvl>'
        for index, pattern in enumerate(patterns)
    )
    return [
        f'<w:abstractNum w:abstractNumId="90">{levels}</w:abstractNum>',
        '<w:num w:numId="90"><w:abstractNumId w:val="90"/></w:num>',
        '<w:num w:numId="91"><w:abstractNumId w:val="90"/>'
        '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="20"/></w:lvlOverride></w:num>',
    ]


def read(project, *parts, **options):
    catalog = project.read(word_file(*parts, **options), "srs.docx")
    assert catalog.findings == []
    return catalog


def test_an_id_that_is_split_over_runs(project):
    text = paragraph(run("F"), run("R"), "<w:r><w:noBreakHyphen/></w:r>", run("1:"), run(" It shall lock."))
    assert texts(read(project, text)) == {"FR-1": "It shall lock."}


def test_automatic_numbers_form_the_ids(project):
    parts = [numbered("Lock."), numbered("At once.", 1), "A remark.", numbered("Light."), numbered("Dim.", 1)]
    catalog = read(project, *parts, numbered("Beep.", use=91), numbering=numbering("FR-%1", "FR-%1.%2"))
    assert {item.id: (item.title, item.parents) for item in catalog.requirements} == {
        "FR-1": ("Lock", []),
        "FR-1.1": ("At once", ["FR-1"]),
        "FR-2": ("Light", []),
        "FR-2.1": ("Dim", ["FR-2"]),
        "FR-20": ("Beep", []),
    }


def test_an_automatic_number_alone_in_a_cell(project):
    rows = [[paragraph(run("ID")), paragraph(run("Requirement"))], [numbered(""), paragraph(run("Lock."))]]
    cells = ["".join(f"<w:tc>{cell}</w:tc>" for cell in row) for row in rows]
    table = f"<w:tbl>{''.join(f'<w:tr>{row}</w:tr>' for row in cells)}</w:tbl>"
    catalog = read(project, table, numbering=numbering("REQ-%1", style="decimalZero"))
    assert texts(catalog) == {"REQ-01": "Lock."}


def test_tracked_changes_are_accepted(project):
    deleted = f"<w:del {TRACKED}><w:r><w:delText>{{}}</w:delText></w:r></w:del>"
    changed = paragraph(
        run("FR-1: Wait "), deleted.format("5"), f"<w:ins {TRACKED}>{run('3')}</w:ins>", run(" s.")
    )
    gone = paragraph(deleted.format("FR-2: Hum."), properties=f"<w:rPr><w:del {TRACKED}/></w:rPr>")
    moved = paragraph(f"<w:moveFrom {TRACKED}>{run('FR-3: Beep here.')}</w:moveFrom>")
    arrived = paragraph(f"<w:moveTo {TRACKED}>{run('FR-3: Beep.')}</w:moveTo>")
    assert texts(read(project, changed, gone, moved, arrived)) == {"FR-1": "Wait 3 s.", "FR-3": "Beep."}


def test_only_a_requirement_that_is_struck_whole_is_withdrawn(project):
    strike = "<w:strike/>"
    catalog = read(
        project,
        paragraph(run("FR-1: It shall hum.", strike)),
        paragraph(run("FR-2: It shall "), run("not", strike), run(" beep.")),
        paragraph(run("FR-3: It shall lock.", '<w:strike w:val="0"/>')),
    )
    assert [item.status for item in catalog.requirements] == ["withdrawn", "active", "active"]


def test_text_boxes_and_content_controls_are_read(project):
    box = f"<w:r><w:pict><w:txbxContent>{paragraph(run('FR-1: Lock.'))}</w:txbxContent></w:pict></w:r>"
    control = f"<w:sdt><w:sdtContent>{paragraph(run('FR-2: Light.'))}</w:sdtContent></w:sdt>"
    assert texts(read(project, paragraph(box), control)) == {"FR-1": "Lock.", "FR-2": "Light."}


def test_a_table_of_contents_defines_nothing(project):
    contents = paragraph(run("FR-1 Lock 4"), properties='<w:pStyle w:val="TOC2"/>')
    assert texts(read(project, contents, "## FR-1 Lock", "It shall lock.")) == {"FR-1": "It shall lock."}


def test_an_id_cell_that_spans_rows(project):
    document = docx.Document()
    table = add_table(
        document, [["ID", "Requirement"], ["FR-1", "Lock."], ["", "Stay locked."], ["FR-2", "Light."]]
    )
    table.cell(1, 0).merge(table.cell(2, 0))
    catalog = project.read(saved(document), "srs.docx")
    assert (texts(catalog), catalog.findings) == ({"FR-1": "Lock.\nStay locked.", "FR-2": "Light."}, [])


@pytest.mark.req("REQ-TYPES-04")
def test_places(project):
    content = word_file(
        "# Oven", "FR-1: Lock.", [["ID", "Requirement"], ["FR-2", "Light."]], "New: FR-3 It shall beep."
    )
    catalog = project.read(content, "srs.docx")
    assert str(by_key(catalog)["FR-1"].source) == "srs.docx, paragraph 2"
    assert str(by_key(catalog)["FR-2"].source) == "srs.docx, table 1, row 2"
    assert codes(catalog) == [("unread-id", "srs.docx, paragraph 3")]
