"""Word, Excel and ReqIF archives that cannot be read."""

import sys

import pytest

from office_samples import saved, word_file, workbook, zip_of

pytestmark = pytest.mark.req("REQ-TYPES-05")

NAMES = ["a.docx", "a.xlsx", "a.reqifz"]


def declaring(size, name):
    """Return an archive whose one member claims this size, which unpacking it would show to be false."""
    content = bytearray(zip_of({name: "x"}))
    start = content.index(b"PK\x01\x02") + 24
    content[start : start + 4] = size.to_bytes(4, "little")
    return bytes(content)


def with_password_flag():
    content = bytearray(zip_of({"a.xml": "x"}))
    content[content.index(b"PK\x01\x02") + 8] |= 1
    return bytes(content)


FAULTS = {
    "It is damaged": lambda: word_file("FR-1: Lock.")[:3000],
    "It is encrypted, or in an older format": lambda: b"\xd0\xcf\x11\xe0" + bytes(600),
    "It is encrypted.": with_password_flag,
    "100 MiB of XML": lambda: declaring(2**27, "a.xml"),
    "256 MiB": lambda: declaring(2**29, "a.png"),
    "10,000 files": lambda: zip_of(dict.fromkeys(map(str, range(10_001)), "")),
    "has a DOCTYPE": lambda: zip_of({"a.xml": '<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>'}),
}


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("problem", FAULTS)
def test_it_is_an_unreadable_spec(project, name, problem):
    project.write(f"specs/{name}", FAULTS[problem]())
    (finding,) = project.catalog().findings
    assert (finding.code, finding.source.path) == ("unreadable-spec", f"specs/{name}")
    assert problem in finding.message


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize(
    "content", [b"", zip_of({"notes.txt": "FR-1: Lock."})], ids=["empty", "another-archive"]
)
def test_something_else_under_that_name(project, name, content):
    project.write(f"specs/{name}", content)
    (finding,) = project.catalog().findings
    assert finding.code == "unreadable-spec"
    assert "Its reader failed" not in finding.message


@pytest.fixture
def no_office_extra(monkeypatch):
    for name in list(sys.modules):
        if name.startswith(("docx", "openpyxl")):
            monkeypatch.setitem(sys.modules, name, None)
        elif name.startswith("pytest_codegenie.specs.readers.office."):
            monkeypatch.delitem(sys.modules, name)


@pytest.fixture
def office_files():
    book = workbook(Door=[["ID", "Requirement"], ["FR-8", "It shall lock."]])
    return {"a.docx": word_file("FR-9: It shall light."), "a.xlsx": saved(book)}


def test_a_spec_names_the_extra_that_it_needs(project, office_files, no_office_extra):
    for name, content in office_files.items():
        (finding,) = project.read(content, name).findings
        assert finding.code == "unreadable-spec"
        assert "pytest-codegenie[office]" in finding.message


@pytest.mark.req("REQ-TYPES-11")
def test_what_docs_merely_holds_needs_no_extra(project, no_office_extra):
    project.spec("FR-1", name="docs/srs.md")
    project.write("docs/manual.docx", zip_of({"word/document.xml": "<w:p><w:t>Open the door.</w:t></w:p>"}))
    project.write("docs/prices.xlsx", zip_of({"xl/sharedStrings.xml": "<si><t>Book</t></si>"}))
    catalog = project.catalog()
    assert ([item.id for item in catalog.requirements], catalog.findings) == (["FR-1"], [])
