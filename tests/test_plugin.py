import re

import pytest

from harness import REPOSITORY

HEAVY = ["pydantic", "yaml", "jsonschema", "hypothesis", "jinja2", "markdown_it", "requests", "blake3"]


@pytest.mark.req("REQ-PKG-01")
def test_costs_nothing_until_asked(project):
    project.spec("FR-1")
    project.write("codegenie.toml", "strict = true")
    project.tests(f"""
        import sys
        @pytest.mark.req("FR-1")
        def test_imports(): assert [name for name in {HEAVY} if name in sys.modules] == []
    """)
    run = project.pytest("--strict-markers", "-W", "error", fresh=True)
    assert (run.status, "requirements" in run.stdout.partition("collected")[2]) == (0, False)
    assert "markdown_it" in project.pytest("--req-matrix").stdout.partition("FAILURES")[2]


@pytest.mark.req("REQ-PKG-01")
def test_the_matrix_writes_no_file(project):
    project.spec("FR-1")
    project.tests("def test_a(): pass")
    before = project.files()
    assert project.pytest("--req-matrix", "-p", "no:cacheprovider", PYTHONDONTWRITEBYTECODE="1").status == 0
    assert project.files() == before


@pytest.mark.req("REQ-PKG-02", "REQ-REPORT-09")
def test_third_party_reader_and_report(project):
    project.write("../site/extra-1.dist-info/METADATA", "Name: extra\nVersion: 1")
    project.write("../site/extra-1.dist-info/entry_points.txt", "[codegenie]\nextra = extra")
    manual = (REPOSITORY / "docs/extending.md").read_text(encoding="utf-8")
    project.write("../site/extra.py", re.findall(r"(?s)```python\n(.*?)```", manual)[0])
    project.env = {"PYTHONPATH": str(project.root.parent / "site")}
    project.write("specs/a.reqs", "login = Users sign in.\n\nlogout = Users sign out.")
    project.tests('@pytest.mark.req("login")\ndef test_a(): pass')
    project.pytest("--req-report=badge")
    assert (project.root / "reports/badge.txt").read_text() == "50% verified"
    project.write("specs/a.reqs", "login = Users sign in.\nlogout")
    assert "specs/a.reqs:2: error unreadable-spec" in project.codegenie("specs").stdout
