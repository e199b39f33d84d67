"""How files are found, put together into a catalog, and looked up in it."""

import os

import pytest

from pytest_codegenie.specs.lookup import Lookup, Unresolved

from harness import by_key, codes, without_privileges

ALIAS_BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 40))


@pytest.mark.req("REQ-SPEC-17")
def test_findings_have_code_file_and_line(project):
    catalog = project.read("""
        | REQ ID | Summary | TEST IDs |
        |-|-|-|
        | REQ-A-01 | One | TEST-A-01, TEST-A-09 |
        | REQ-A-01 | Another | TEST-B-* |
        | REQ A 02 | Mistyped | |

        ### TEST-A-01 — Listed
        ### TEST-A-02 — Not listed
        ### TEST-A-01 — Again
        ### FR-1 One
        Parents: FR-2
        ### FR-2 Two
        Parents: FR-1, SYS-9
    """)
    assert [(f.code, f.severity, f.source.line) for f in catalog.findings] == [
        ("duplicate-id", "error", 4),
        ("duplicate-id", "error", 9),
        ("parent-cycle", "error", 10),
        ("undefined-case", "warning", 3),
        ("undefined-case", "warning", 4),
        ("missing-id", "warning", 5),
        ("orphan-case", "warning", 8),
        ("unknown-parent", "warning", 12),
    ]


@pytest.mark.req("REQ-SPEC-17")
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.md", "- **FR-1**: Sign in.\n- **FR-1**: Sign out."),
        ("a.md", "- **FR-1**: Sign in.\n- **FR-1 — Leaving.** Sign out."),
        ("a.md", "## FR-1: Sign in\n## FR-1: Sign out"),
        ("a.yaml", "- {id: FR-1, text: Sign in}\n- {id: FR-1, text: Sign out}"),
        ("a.csv", "FR-1,Sign in\nFR-1,Sign out"),
    ],
)
def test_duplicate(project, name, text):
    assert codes(project.read(text, name)) == [("duplicate-id", f"{name}:2")]


@pytest.mark.req("REQ-SPEC-18")
@pytest.mark.parametrize(
    ("name", "content", "line", "says"),
    [
        ("a.md", b"# T\n\x00\x01\x02\xff\xfe", 2, "binary"),
        ("a.md", "- FR-1: x".encode("utf-16")[:-1], 1, "not whole"),
        ("a.md", "- FR-1: A.\n\n```\ncode\n\n- **FR-2**: Hidden.\n", 3, "never closes, which hides FR-2"),
        ("a.md", "- FR-1: A.\n\n<!-- note\n\n- FR-2: Hidden.\n", 3, "never closes, which hides FR-2"),
        ("a.md", "\n\n<<<<<<< ours\n- FR-1: A\n=======\n- FR-1: B\n>>>>>>> theirs\n", 2, "conflict"),
        ("a.md", "version https://git-lfs.example/spec/v1\noid sha256:00\n", 1, "LFS"),
        ("a.md", "> " * 200 + "FR-1: Deep.", 1, "nest too deeply"),
        ("a.md", "| ID | Text | Tests |\n|-|-|-|\n| FR-1 | x | TC-1..TC-999999999 |", 3, "spans more than"),
        ("a.csv", 'ID,Requirement\nFR-1,"open\nFR-2,lost\n', 2, "never closes"),
        ("a.yaml", "requirements:\n  - id: FR-1\n   text: x\n", 3, "not valid YAML"),
        ("a.yaml", "FR-1: one\nFR-1: two\n", 2, "given twice"),
        ("a.yaml", "requirements: " + "[" * 30_000, 1, "nests deeper"),
        ("a.yaml", "requirements: []\n" + ALIAS_BOMB, 16, "aliases expand"),
        ("a.json", '{"requirements": [\n{"id": "FR-1",}]}', 2, "not valid JSON"),
        ("a.json", '{"requirements": ' + "[" * 30_000, 1, "nests too deeply"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 20 else "",
)
def test_unreadable(project, name, content, line, says):
    project.write(f"specs/{name}", content)
    catalog = project.catalog()
    assert codes(catalog) == [("unreadable-spec", f"specs/{name}:{line}")]
    assert says in catalog.findings[0].message


@pytest.mark.req("REQ-SPEC-18")
def test_what_is_not_a_readable_file(project):
    project.spec("FR-1")
    os.mkfifo(project.root / "specs/pipe.md")
    (project.root / "specs/gone.md").symlink_to("nowhere")
    (project.root / "specs/shared").symlink_to("elsewhere")
    (project.root / "specs/loop").symlink_to(".")
    project.write("plan.pdf", "x")
    assert codes(project.catalog("specs", "plan.pdf")) == [
        ("unreadable-spec", f"{name}:1")
        for name in ("plan.pdf", "specs/gone.md", "specs/pipe.md", "specs/shared")
    ]


@pytest.mark.req("REQ-SPEC-18")
def test_no_permission(public_project):
    for name in ("specs/open.md", "specs/secret.md", "specs/vault/a.md"):
        public_project.spec("FR-1", name=name)
    assert codes(public_project.catalog()) == []
    (public_project.root / "specs/secret.md").chmod(0)
    (public_project.root / "specs/vault").chmod(0)
    assert without_privileges(lambda: codes(public_project.catalog())) == [
        ["unreadable-spec", "specs/secret.md:1"],
        ["unreadable-spec", "specs/vault:1"],
    ]


@pytest.mark.req("REQ-SPEC-19")
def test_usual_folders_come_before_docs(project):
    project.spec("FR-1", name="docs/deep/a.md")
    project.spec("FR-2", name="PRD.md")
    project.spec("FR-3", name="src/notes.md")
    project.write("requirements/base.txt", "pytest")
    assert list(by_key(project.catalog())) == ["FR-2", "FR-1"]
    for number, folder in enumerate(["specs", ".kiro/specs/x", "openspec/specs/x", "requirements"], 4):
        project.spec(f"FR-{number}", name=f"{folder}/a.md")
    project.spec("FR-9", name="specs/sample/a.md")
    project.write("specs/sample/codegenie.toml", "")
    assert sorted(by_key(project.catalog())) == ["FR-4", "FR-5", "FR-6", "FR-7"]


@pytest.mark.req("REQ-SPEC-21")
@pytest.mark.parametrize(
    ("settings", "ids"),
    [
        ("", ["FR-1", "FRAME-2", "PAY-1", "FR-9"]),
        ('prefixes = ["FR", "pay"]', ["FR-1", "pay-2", "FR-9"]),
        (r"id_pattern = '\d+/[a-z]+'", ["7/login"]),
        ('exclude = ["specs/old"]', ["FR-1", "FRAME-2", "PAY-1"]),
        ('exclude = ["**/b.md"]', ["FR-1", "FRAME-2", "PAY-1"]),
    ],
)
def test_settings_narrow_the_catalog(project, settings, ids):
    project.spec("FR-1", "FRAME-2", "PAY-1", "pay-2", "7/login", name="specs/a.md")
    project.spec("FR-9", name="specs/old/b.md")
    project.write("codegenie.toml", settings)
    assert list(by_key(project.catalog())) == ids


@pytest.mark.req("REQ-SPEC-04")
def test_configuration_defers(project):
    project.spec("FR-1", "FR-2", "NFR-1")
    project.write("codegenie.toml", '\n\n[deferred]\n"NFR-*" = "no load rig"\n"FR-7" = "gone"')
    catalog = project.catalog()
    assert [r.status_reason for r in catalog.requirements if r.status == "deferred"] == ["no load rig"]
    assert codes(catalog) == [("unused-setting", "codegenie.toml:2")]


@pytest.mark.req("REQ-SPEC-20")
@pytest.mark.parametrize(
    ("written", "spec", "answer"),
    [
        ("018-token-burn:FR-001", None, "018-token-burn:FR-001"),
        ("018:FR-001", None, "018-token-burn:FR-001"),
        ("FR-001", "019-ex", "019-export:FR-001"),
        ("018:FR-001", "019", "018-token-burn:FR-001"),
        ("FR-002", None, "FR-002"),
        ("FR-001", None, "ambiguous-id"),
        ("01:FR-001", None, "ambiguous-id"),
        ("spec:FR-001", None, "ambiguous-id"),
        ("019:FR-002", None, "unknown-id"),
        ("nothing:FR-002", None, "unknown-id"),
        ("AC-1", "S6-01", "S6-01:AC-1"),
        ("AC-2", "S6-01", "unknown-id"),
        ("AC-1", "S6-010", "S6-010-more:AC-1"),
        ("v2/api:SC-1", None, "v2/api:SC-1"),
    ],
)
def test_qualifiers(project, written, spec, answer):
    project.spec("FR-001", "FR-002", name="specs/018-token-burn/spec.md")
    project.spec("FR-001", name="specs/019-export/spec.md")
    project.spec("AC-1", name="specs/S6-01.md")
    project.spec("AC-1", "AC-2", name="specs/S6-010-more.md")
    for name in ("v1/api", "v2/api", "v2/web"):
        project.spec("SC-1", name=f"specs/{name}.md")
    (found,) = Lookup(project.catalog()).resolve(written, spec)
    if isinstance(found, Unresolved):
        assert found.code == answer
    else:
        assert found.key == answer
