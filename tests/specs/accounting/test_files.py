"""Every file among the specs is read, is plainly no document, or is reported."""

import io
import zipfile

import pytest

SPEC = "- **REQ-1** The door shall lock.\n"
MORE = "- **REQ-2** The lamp shall light.\n"
POINTER = "version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 12345\n"


@pytest.fixture(autouse=True)
def spec(project):
    project.write("specs/a.md", SPEC)


def findings(project):
    return [(item.code, item.severity, str(item.source)) for item in project.catalog().findings]


def archive(member, xml):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as file:
        file.writestr(member, xml)
    return content.getvalue()


@pytest.mark.req("REQ-ACCOUNT-05")
@pytest.mark.parametrize(
    "name",
    ["a.PNG", "flow.drawio", "gen.py", "api.proto", "dev.in", "LICENSE", "a.md~", ".a.md.swp", "~$a.docx"],
)
def test_what_is_plainly_no_document(project, name):
    project.write(f"specs/{name}", MORE)
    assert findings(project) == []


@pytest.mark.req("REQ-ACCOUNT-05")
@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("srs.pdf", b"%PDF-1.4\n"),
        ("srs.doc", b"\xd0\xcf\x11\xe0\0\0"),
        ("srs.odt", b"PK\x03\x04 damaged"),
        ("all.zip", archive("a.md", MORE)),
        ("srs.tex", "Only prose.\n"),
        ("NOTES", "REQ-1 was hard.\n"),
        ("large.odt", archive("content.xml", " " * 2**25 + MORE)),
    ],
    ids=["pdf", "doc", "damaged", "zip", "tex", "no-suffix", "past-the-limit"],
)
def test_a_document_that_is_not_read_is_a_warning(project, name, content):
    project.write(f"specs/{name}", content)
    assert findings(project) == [("unread-file", "warning", f"specs/{name}:1")]
    project.write("codegenie.toml", f'exclude = ["{name}"]')
    assert findings(project) == []


@pytest.mark.req("REQ-ACCOUNT-05")
@pytest.mark.parametrize(
    ("name", "member", "xml"),
    [
        (
            "a.docm",
            "word/document.xml",
            "<w:p><w:t>Spec</w:t></w:p><w:p><w:t>REQ</w:t><w:t>-2 Lamp</w:t></w:p>",
        ),
        ("a.ods", "content.xml", "<text:p>ID</text:p><text:p>REQ-2</text:p>"),
        ("a.odt", "content.xml", "<text:h>Spec</text:h><text:p>REQ-2: The lamp shall light.</text:p>"),
    ],
)
def test_an_office_file_that_shows_ids_is_an_error(project, name, member, xml):
    project.write(f"specs/{name}", archive(member, xml))
    assert findings(project) == [("unread-file", "error", f"specs/{name}:1")]
    assert "It shows REQ-2" in project.catalog().findings[0].message


@pytest.mark.req("REQ-ACCOUNT-06")
@pytest.mark.parametrize("name", ["b.md", "b.csv", "b.yaml", "b.json", "b.reqif", "b.docx", "b.pdf"])
def test_a_git_lfs_pointer_is_an_error(project, name):
    project.write(f"specs/{name}", POINTER)
    project.write("specs/picture.png", POINTER)
    (finding,) = project.catalog().findings
    assert (finding.code, finding.severity, finding.source.path) == (
        "unreadable-spec",
        "error",
        f"specs/{name}",
    )
    assert "git lfs pull" in finding.message


@pytest.mark.req("REQ-ACCOUNT-06")
def test_a_submodule_that_is_not_checked_out_is_an_error(project):
    (project.root / "specs/shared").mkdir()
    assert findings(project) == []
    project.write(".gitmodules", '[submodule "shared"]\n\tpath = specs/shared\n\turl = ../specs.git\n')
    assert findings(project) == [("unreadable-spec", "error", "specs/shared:1")]


@pytest.mark.req("REQ-ACCOUNT-07")
@pytest.mark.parametrize(
    ("name", "text", "severity"),
    [
        ("docs/srs.md", MORE, "error"),
        ("docs/export.md", "- **REQ-1** Invoices shall be exported.", "error"),
        ("REQUIREMENTS.md", "- **PAY-1** Cards shall work.", "error"),
        ("docs/srs.rst", "REQ-2: The lamp shall light.", "warning"),
    ],
)
def test_specs_hides_what_docs_defines(project, name, text, severity):
    project.write(name, text)
    assert findings(project) == [("unread-file", severity, f"{name}:1")]
    project.write("codegenie.toml", 'specs = ["specs"]')
    assert findings(project) == []


@pytest.mark.req("REQ-ACCOUNT-07")
def test_docs_that_define_nothing_new_raise_nothing(project):
    project.write("docs/guide.md", f"{SPEC}\n```\n{MORE}```\n\n- ADR-1: Postgres\n- ADR-2: Queues")
    project.write("docs/manual.pdf", "%PDF-1.4\n")
    project.write("docs/a.md", SPEC)
    project.write("README.md", "REQ-1 is about doors.")
    assert findings(project) == []


@pytest.mark.req("REQ-ACCOUNT-05")
def test_in_docs_only_what_may_hold_requirements_is_reported(project):
    (project.root / "specs/a.md").unlink()
    project.write("docs/srs.md", SPEC)
    project.write("docs/index.org", "Welcome\n=======\n")
    project.write("docs/more.org", "Lamp\n====\n\nREQ-2: The lamp shall light.")
    assert findings(project) == [("unread-file", "error", "docs/more.org:4")]


@pytest.mark.req("REQ-ACCOUNT-05")
def test_a_plan_beside_a_spec_is_reported_only_for_a_new_demand(project):
    project.write("specs/spec.md", "- **FR-1** Carts shall add up.")
    project.write("specs/plan.md", "- **FR-1** first\n- [ ] T001 It must build\n- FR-2 should come later")
    assert findings(project) == []
    project.write("specs/plan.md", "- **FR-2** A plan shall be billed monthly.")
    assert findings(project) == [("unread-file", "error", "specs/plan.md:1")]


@pytest.mark.req("REQ-ACCOUNT-05")
def test_our_own_reports_among_the_specs_raise_nothing(project):
    project.write("specs/b.md", MORE)
    project.tests('@pytest.mark.req("REQ-1", "REQ-2")\ndef test_it(): assert len("a") == 1')
    names = {"md": "md", "csv": "csv", "json": "json", "html": "html", "junit": "xml", "sarif": "sarif"}
    reports = [f"--req-report={kind}:specs/out/{kind}.{suffix}" for kind, suffix in names.items()]
    assert project.pytest(*reports, "--req-report=needs:specs/out/needs.json").status == 0
    (project.root / "specs/b.md").unlink()
    assert findings(project) == []
