import pytest

HEAVY = ["pydantic", "yaml", "jsonschema", "hypothesis", "jinja2", "markdown_it", "tabulate", "blake3"]


@pytest.mark.req("REQ-PKG-01")
def test_costs_nothing_until_asked(project):
    project.spec("FR-1")
    project.write("codegenie.toml", "strict = true")
    project.tests(f"""
        import sys
        @pytest.mark.req("FR-1")
        def test_imports(): assert [name for name in {HEAVY} if name in sys.modules] == []
    """)
    run = project.pytest("--strict-markers", "-W", "error")
    assert (run.status, "requirements" in run.stdout.partition("collected")[2]) == (0, False)
    assert "markdown_it" in project.pytest("--req-matrix").stdout.partition("FAILURES")[2]


@pytest.mark.req("REQ-PKG-01")
def test_the_matrix_writes_no_file(project):
    project.spec("FR-1")
    project.tests("def test_a(): pass")
    before = project.files()
    assert project.pytest("--req-matrix", "-p", "no:cacheprovider", PYTHONDONTWRITEBYTECODE="1").status == 0
    assert project.files() == before


@pytest.mark.req("REQ-PKG-02")
def test_third_party_reader_and_report(project):
    project.write("../site/extra-1.dist-info/METADATA", "Name: extra\nVersion: 1")
    project.write("../site/extra-1.dist-info/entry_points.txt", "[codegenie]\nextra = extra")
    project.write(
        "../site/extra.py",
        """
        from pytest_codegenie.findings import Source
        from pytest_codegenie.hookspecs import ReportFormat, SpecReader, hookimpl
        from pytest_codegenie.specs.model import Document, Requirement, SpecInfo

        def read(file):
            found = [Requirement(word, word, word, Source(file.name, 1)) for word in file.text.split()]
            return Document(SpecInfo(file.name), found)

        @hookimpl
        def codegenie_spec_readers():
            return [SpecReader((".words",), read)]

        @hookimpl
        def codegenie_report_formats():
            return [ReportFormat("badge", "badge.txt", lambda trace: f"{trace.summary.percent}%")]
        """,
    )
    project.write("specs/a.words", "login logout")
    project.tests('@pytest.mark.req("login")\ndef test_a(): pass')
    project.pytest("--req-report=badge", PYTHONPATH=str(project.root.parent / "site"))
    assert (project.root / "reports/badge.txt").read_text() == "50.0%"
