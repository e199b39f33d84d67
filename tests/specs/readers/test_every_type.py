"""What holds for every type of file."""

import pytest

from pytest_codegenie import extensions
from pytest_codegenie.config import Project
from pytest_codegenie.specs.loading import load_catalog
from pytest_codegenie.specs.rules import document

from office_samples import saved, word_file, workbook
from spec_samples import meaning, texts

ROWS = [
    ["ID", "Requirement", "Status"],
    ["FR-3", "It shall beep.", "Done"],
    ["FR-4", "It shall hum.", "Deferred"],
]
MARKDOWN = """
# Oven

## FR-1: Door

It shall lock.

## Lamp

- FR-2: It shall light.

| ID | Requirement | Status |
|---|---|---|
| FR-3 | It shall beep. | Done |
| FR-4 | It shall hum. | Deferred |

## Risks

- RK-1: Fire.
"""
RST = """
Oven
====

FR-1: Door
----------

It shall lock.

Lamp
----

- FR-2: It shall light.

+------+----------------+----------+
| ID   | Requirement    | Status   |
+======+================+==========+
| FR-3 | It shall beep. | Done     |
+------+----------------+----------+
| FR-4 | It shall hum.  | Deferred |
+------+----------------+----------+

Risks
-----

- RK-1: Fire.
"""
ASCIIDOC = """
= Oven

== FR-1: Door

It shall lock.

== Lamp

* FR-2: It shall light.

|===
|ID |Requirement |Status
|FR-3 |It shall beep. |Done
|FR-4 |It shall hum. |Deferred
|===

== Risks

* RK-1: Fire.
"""
HTML = f"""
<h1>Oven</h1><h2>FR-1: Door</h2><p>It shall lock.<h2>Lamp</h2><ul><li>FR-2: It shall light.</ul>
<table>{"".join("<tr><td>" + "<td>".join(row) for row in ROWS)}</table>
<h2>Risks</h2><ul><li>RK-1: Fire.</ul>
"""
WORD = word_file(
    "# Oven",
    "## FR-1: Door",
    "It shall lock.",
    "## Lamp",
    "- FR-2: It shall light.",
    ROWS,
    "## Risks",
    "- RK-1: Fire.",
)
TWINS = {"a.rst": RST, "a.adoc": ASCIIDOC, "a.html": HTML, "a.docx": WORD}
OTHERS = {"a.xlsx": saved(workbook(Oven=ROWS)), "a.toml": "[[req]]\nid = 'FR-3'\ntext = 'It shall beep.'"}


@pytest.mark.req("REQ-TYPES-01")
@pytest.mark.parametrize("name", TWINS)
def test_it_means_what_the_markdown_does(project, name):
    expected = project.read(MARKDOWN)
    assert list(texts(expected)) == ["FR-1", "FR-2", "FR-3", "FR-4"]
    assert meaning(project.read(TWINS[name], name)) == meaning(expected)


@pytest.mark.req("REQ-TYPES-01", "REQ-SPEC-16")
@pytest.mark.parametrize("name", ["a.rst", "a.adoc", "a.html"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_as_windows_saves_it(project, name, encoding):
    content = TWINS[name].replace("\n", "\r\n").encode(encoding)
    assert meaning(project.read(content, name)) == meaning(project.read(MARKDOWN))


@pytest.mark.req("REQ-TYPES-12")
@pytest.mark.parametrize("name", TWINS | OTHERS)
def test_it_is_cached(project, tmp_path, monkeypatch, name):
    project.write(f"specs/{name}", (TWINS | OTHERS)[name])

    def load():
        return load_catalog(Project(project.root), extensions.spec_readers(), cache_folder=tmp_path / "cache")

    first = load()
    # Every reader would now fail.
    monkeypatch.delattr(document, "_DocumentBuilder")
    assert "FR-3" in texts(first)
    assert load() == first


@pytest.mark.req("REQ-TYPES-11")
class TestInDocs:
    @pytest.mark.parametrize("name", TWINS | OTHERS)
    def test_a_file_that_defines_requirements_counts(self, project, name):
        project.write(f"docs/{name}", (TWINS | OTHERS)[name])
        assert "FR-3" in texts(project.catalog())

    @pytest.mark.parametrize("name", TWINS | OTHERS)
    def test_a_copy_of_the_spec_does_not(self, project, name):
        project.write("docs/srs.md", MARKDOWN)
        project.write(f"docs/{name}", (TWINS | OTHERS)[name])
        catalog = project.catalog()
        assert ([spec.path for spec in catalog.specs], catalog.findings) == (["docs/srs.md"], [])

    @pytest.mark.parametrize("spec", ["docs/srs.md", "specs/srs.md"])
    def test_other_files_fail_no_gate(self, project, spec):
        project.spec("FR-1", name=spec)
        project.tests('@pytest.mark.req("FR-1")\ndef test_it(): assert len("a") == 1')
        project.write("docs/broken.docx", b"PK\x03\x04 damaged")
        project.write(
            "docs/orders.xlsx", saved(workbook(A=[["ID", "Name"], ["ORD-1", "Book"], ["ORD-2", "Pen"]]))
        )
        project.write(
            "docs/index.rst",
            "Errors\n======\n\n- E-101: No door.\n- E-102: No lamp.\n\n.. include:: gone.rst",
        )
        project.write("docs/site.toml", "broken =")
        run = project.trace("--req-strict")
        assert (run.status, run.verdicts, run.findings) == (0, {"FR-1": "verified"}, [])
