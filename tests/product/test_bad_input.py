"""Damaged and oversized files."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pytest_codegenie.skills.files import read_skill

from harness import REPOSITORY, by_key, codes
from office_samples import saved, word_file, workbook, zip_of
from readers import READERS, read

FIXTURES = REPOSITORY / "fixtures"
SAMPLES = {
    "spec.md": "lending-library/specs/loans.md",
    "needs.json": "other-tools/sphinx-needs/needs.json",
    "spec.sdoc": "other-tools/strictdoc/greenhouse.sdoc",
    "spec.reqif": "other-tools/reqif/greenhouse.reqif",
    "SYS001.yml": "other-tools/doorstop/sys/SYS001.yml",
    "SKILL.md": "formats/codegenie-home-1/skills/uds_trace_minimal/SKILL.md",
    "skill.yaml": "skills/j1939_compare_triage.skill.yaml",
    "profile.yaml": "toy-harness/toy.yaml",
    "codegenie.toml": "lending-library/pyproject.toml",
    "codegenie.lock": "formats/codegenie-1.lock",
    "trace.json": "formats/trace-1.json",
    "test_it.py": "lending-library/tests/test_loans.py",
    "spec.csv": b"ID,Text,Tests\nFR-1,Users sign in,test_login\n",
    "spec.feature": b"@FR-1\nFeature: a\nRule: b\nScenario: c\nGiven <d>\n@FR-2\nExamples:\n|d|\n|1|\n",
    "spec.yaml": b"- id: FR-1\n  text: Users sign in\n  tests: [test_login]\n",
    "spec.rst": b"A\n=\n\n.. req:: B\n   :id: R_1\n\n   *c*\n\n== ====\nID Text\n== ====\n1  d\n== ====\n",
    "spec.adoc": b"= A\n:p: FR\n\n* *{p}-1* b\n\n[cols=2]\n|===\n|ID|Text\n.2+|FR-2 a|c\n|d\n|===\n",
    "spec.html": b"<h1>A</h1><ol start=2><li><b>FR-1</b> b</ol><table><tr><td rowspan=2>FR-2<td>c<tr><td>d",
    "spec.toml": b'[[req]]\nid = \'FR-1\'\ntext = \'Users sign in\'\n[FR-2]\ntext = """a\nb"""\n',
    "spec.docx": word_file("FR-1: Users sign in"),
    "spec.xlsx": saved(workbook(A=[["ID", "Text"], ["FR-1", "Users sign in"]])),
    "spec.reqifz": zip_of({"a.reqif": (FIXTURES / "other-tools/reqif/greenhouse.reqif").read_bytes()}),
    "transcript.txt": b'{"type": "tool_use", "input": "cd a && cat *.md"}\n',
}
BOMB = "a: &a [x, x, x, x, x, x, x, x]\n" + "".join(
    f"{new}: &{new} [{', '.join([f'*{old}'] * 8)}]\n"
    for old, new in zip("abcdefghi", "bcdefghij", strict=True)
)
LIMITS = {
    "32 MiB": ("spec.md", lambda: "x" * (2**25 + 1)),
    "10,000 IDs": (
        "spec.md",
        lambda: "| ID | Text | Tests |\n|-|-|-|\n| REQ-1 | a | TEST-1..TEST-999999999 |",
    ),
    "nest too deeply": ("spec.md", lambda: "- " * 5000 + "FR-1 a"),
    "100,000 characters": ("spec.rst", lambda: "FR-1 " + "*a " * 100_000),
    "1,000 columns": ("spec.csv", lambda: "ID,Text\nFR-1" + ",a" * 500_000),
    "131072": ("spec.csv", lambda: "ID,Text\nFR-1," + "a" * 200_000),
    "64 levels": ("requirements.yaml", lambda: "[" * 100_000),
    "100,000 values": ("requirements.yaml", lambda: BOMB),
}


@pytest.mark.req("REQ-SAFE-01", waive="`read` raises on any fault, and there is no right answer to compare")
@pytest.mark.parametrize("name", READERS)
@given(data=st.data())
def test_a_damaged_file_crashes_no_reader(tmp_path, name, data):
    sample = SAMPLES[name]
    if isinstance(sample, str):
        sample = (FIXTURES / sample).read_bytes()
    start = data.draw(st.integers(0, len(sample)))
    end = start + data.draw(st.integers(0, 40))
    read(tmp_path, name, sample[:start] + data.draw(st.binary(max_size=8)) + sample[end:])


@pytest.mark.req("REQ-SAFE-02")
@pytest.mark.parametrize("limit", LIMITS)
def test_limits(project, limit):
    name, content = LIMITS[limit]
    (finding,) = project.read(content().encode(), name).findings
    assert (finding.code, limit in finding.message) == ("unreadable-spec", True)


@pytest.mark.req("REQ-SAFE-02")
def test_empty_columns_and_wide_data_pass_no_limit(project):
    project.write("specs/a.csv", f"ID,Text{',' * 16_000}\nFR-1,Users sign in{',' * 16_000}\n")
    project.write("specs/data.csv", "1.5," * 5000 + "\n" + "2.5," * 5000)
    catalog = project.catalog()
    assert (list(by_key(catalog)), catalog.findings) == (["FR-1"], [])


@pytest.mark.req("REQ-SAFE-01")
def test_a_register_that_lost_its_text(project):
    project.write("specs/a.csv", "ID,Status,Tests\nREQ-1,Active,test_limit\n")
    assert codes(project.catalog()) == [("unread-id", "specs/a.csv:2"), ("empty-spec", "specs/a.csv:2")]


@pytest.mark.req("REQ-SAFE-01")
def test_no_break_spaces(project):
    skill = project.write("SKILL.md", "---\nname:\xa0review\napplies_to_tasks:\n\xa0\xa0-\xa0audit\n---\n")
    assert (
        dict(read_skill(str(skill), None)).items() >= {"id": "review", "applies_to_tasks": ["audit"]}.items()
    )
    project.write("codegenie.toml", "strict =\xa0true")
    assert "Replace its no-break spaces" in project.codegenie("specs").words


@pytest.mark.req("REQ-SAFE-01")
def test_a_row_that_ends_in_a_backslash(project):
    assert by_key(project.read("| ID | Text |\n|-|-|\n| FR-1 | Save to C:\\"))["FR-1"].text == "Save to C:\\"
