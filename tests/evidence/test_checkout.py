import shutil

import pytest

TEST = 'import app\n@pytest.mark.req("{}")\ndef test_it(): assert app.LIMIT > 0'


@pytest.fixture
def project(project):
    project.write("pytest.ini", "[pytest]\npythonpath = .")
    project.spec("FR-1", "FR-2")
    project.write("app.py", "LIMIT = 1\n")
    project.write("query.sql", "select 1")
    project.write("notes.md", "Notes")
    project.write("tests/helpers.py", "")
    project.tests(TEST.format("FR-1"), "tests/test_a.py")
    project.tests(TEST.format("FR-2"), "tests/test_b.py")
    return project


def warnings(project, *arguments, **options):
    run = project.codegenie(*(arguments or ["report", "t.json"]), "--strict", "--json", **options)
    assert run.status == 0
    return " ".join(run.envelope["warnings"])


@pytest.mark.req("REQ-STALE-04")
@pytest.mark.parametrize("has_git", [True, False])
def test_a_checkout_that_differs(project, has_git):
    if has_git:
        project.commit()
    project.write("app.py", "LIMIT = 2\n")
    project.save_trace("t.json")
    project.write("app.py", b"LIMIT = 2\r\n")
    project.write("notes.md", "Other notes")
    project.write("junit.xml", "")
    assert warnings(project) == ""

    project.write("app.py", "LIMIT = 1\n")
    project.spec("FR-3", name="specs/new/more.md")
    (project.root / "tests/test_b.py").unlink()
    expected = "This checkout differs from the trace in app.py, specs/new/more.md, tests/test_b.py."
    assert expected in warnings(project)
    assert expected in warnings(project, "merge", "t.json", "--output=merged.json")
    project.write("../elsewhere/pytest.ini", "[pytest]")
    assert warnings(project, "report", str(project.root / "t.json"), cwd="../elsewhere") == ""


@pytest.mark.req("REQ-STALE-04")
def test_a_new_spec_that_is_not_read(project):
    project.write("specs/old.pdf", "%PDF-1.4")
    project.save_trace("t.json")
    project.write("specs/new.pdf", "%PDF-1.4")
    assert "differs from the trace in specs/new.pdf. " in warnings(project)


@pytest.mark.req("REQ-STALE-04")
def test_commits_count_by_what_they_change(project):
    project.spec("HW-1", name="specs/other.md")
    project.commit()
    project.write("query.sql", "select 2")
    project.save_trace("t.json", "--req-spec=spec.md", "..", cwd="specs")
    project.git("add", "--force", "t.json")
    project.commit()
    assert warnings(project) == ""
    project.save_trace("t.json", "--req-spec=specs/spec.md")
    assert warnings(project) == ""
    project.write("query.sql", "select 3")
    project.commit()
    assert "differs from the trace in query.sql." in warnings(project)

    shutil.rmtree(project.root / ".git")
    assert f"and this checkout of {project.commit()[:7]}" in warnings(project)


@pytest.mark.req("REQ-STALE-04")
def test_a_project_in_a_larger_repository(project):
    for arguments in (["init"], ["add", "."], ["commit", "-m", "x"]):
        project.git("-C", "..", *arguments)
    project.save_trace("t.json")
    project.write("venv/lib/site-packages/other.py", "")
    assert warnings(project, "report", "project/t.json", cwd="..") == ""
    project.write("app.py", "LIMIT = 2")
    assert "differs from the trace in app.py." in warnings(project, "report", "project/t.json", cwd="..")


@pytest.mark.req("REQ-STALE-05")
@pytest.mark.parametrize(
    ("name", "status"), [("tests/test_a.py", 1), ("tests/helpers.py", 1), ("app.py", 0), ("conftest.py", 0)]
)
def test_shards_of_different_code(project, name, status):
    project.save_trace("a.json", "tests/test_a.py")
    with open(project.root / name, "a") as file:
        file.write("\nOTHER = 1")
    project.save_trace("b.json", "tests/test_b.py")
    run = project.merge("a.json", "b.json", "--strict")
    assert (run.status, f"not of the same code: they differ in {name}." in run.words) == (status, True)
    assert project.codegenie("report", "merged.json", "--fail-under=0").status == status
