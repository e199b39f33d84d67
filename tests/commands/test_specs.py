"""`codegenie specs`, as a command and as a function."""

import pytest

from pytest_codegenie.commands.specs import specs
from pytest_codegenie.config import Project

from harness import Sandbox, by_key


@pytest.mark.req("REQ-OUT-05", "REQ-OUT-07")
def test_specs_is_shaped_as_the_trace(project):
    project.write(
        "specs/a.md", "| ID | Text | Tests |\n|-|-|-|\n| FR-1 | Sign in | TC-1, TC-2 |\n\n## TC-1: Form"
    )
    project.tests("open('imported', 'w')")
    run = project.codegenie("specs", "--json", cwd="tests", fresh=True)
    assert "imported" not in project.files()
    assert (run.status, run.envelope["ok"], run.envelope["command"], run.stderr) == (0, True, "specs", "")
    data, trace = run.envelope["data"], project.trace().trace
    for name in ("requirements", "cases", "findings"):
        assert data[name][0].items() <= trace[name][0].items()
    text = project.codegenie("specs").words
    assert "FR-1 active Sign in specs/a.md:3" in text
    assert "1 requirement, 2 cases, 1 finding" in text


@pytest.mark.req("REQ-OUT-05")
def test_paths_start_at_the_working_folder(project):
    project.spec("FR-1", name="a.md")
    project.spec("FR-2", name="docs/a.md")
    before = project.files()
    data = project.codegenie("specs", "a.md", "--json", cwd="docs").envelope["data"]
    assert [requirement["id"] for requirement in data["requirements"]] == ["FR-2"]
    assert project.files() == before


@pytest.mark.req("REQ-OUT-05")
def test_the_function_ignores_the_working_folder(project, tmp_path, monkeypatch, capsys):
    project.spec("FR-1", name="specs/a.md")
    elsewhere = Sandbox(tmp_path / "elsewhere")
    elsewhere.spec("FR-9", name="specs/a.md")
    monkeypatch.chdir(elsewhere.root)
    here = Project(project.root)
    assert list(by_key(specs(here).catalog)) == ["FR-1"]
    assert list(by_key(specs(here, paths=["specs/a.md"]).catalog)) == ["FR-1"]
    assert list(by_key(specs(here, paths=["*.md"], base=project.root / "specs").catalog)) == ["FR-1"]
    assert elsewhere.files() == {"specs/a.md"}
    assert capsys.readouterr() == ("", "")


@pytest.mark.req("REQ-OUT-05")
def test_the_result_says_what_fell_short(project):
    empty = specs(Project(project.root))
    assert empty.errors == []
    assert "No requirement was found" in empty.warnings[0]
    project.write("specs/a.md", "- FR-1: One\n- FR-1: Two")
    assert [error.code for error in specs(Project(project.root)).errors] == ["SPEC_ERRORS"]
