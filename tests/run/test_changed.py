import pytest

from lending_project import SPEC, VERIFIED, write_lending_project


@pytest.fixture
def project(project):
    return write_lending_project(project)


@pytest.mark.req("REQ-CHANGE-07")
@pytest.mark.parametrize(
    ("name", "old", "new", "selected"),
    [
        ("specs/a.md", "five", "three", ["FR-1"]),
        ("specs/a.md", "may hold five", "may\n  hold *five*", []),
        ("app.py", "1", "2", []),
        ("tests/test_it.py", "2 + 3", "(2  +  3)", []),
        ("tests/test_it.py", "2 + 3", "1 + 4", ["FR-1"]),
        ("tests/test_it.py", "[1, 21]", "[1, 20]", ["FR-2"]),
        ("tests/test_it.py", "value > 0", "value >= 1", ["FR-1", "FR-2"]),
        ("tests/test_it.py", '@pytest.mark.req("FR-1")\n', "", ["FR-1"]),
        ("tests/conftest.py", "1", "2", ["FR-1", "FR-2"]),
    ],
)
def test_changed(project, name, old, new, selected):
    project.write("app.py", "LIMIT = 1")
    project.write("tests/conftest.py", "SETTING = 1")
    project.tests('@pytest.mark.req("FR-1")\ndef test_elsewhere(): pass', "other/test_more.py")
    project.commit()
    project.edit(name, old, new)
    run = project.trace("--req-changed=HEAD", "--req-strict")
    assert (run.status, run.verdicts) == (0, dict.fromkeys(selected, "verified"))
    assert ("No requirement differs" in run.stdout) == (not selected)
    assert ("test_elsewhere" in run.stdout) == ("FR-1" in selected)


@pytest.mark.req("REQ-CHANGE-07")
def test_changed_with_new_files_workers_and_bad_refs(project):
    assert "no git repository" in project.pytest("--req-changed=HEAD").stderr
    project.commit()
    assert "git does not know 'nope'" in project.pytest("--req-changed=nope").stderr
    project.spec("FR-3", name="specs/new.md")
    assert project.pytest("--req-changed=main", "--req-strict").status == 1
    project.tests('@pytest.mark.req("FR-" + str(2))\ndef test_new(): pass', "tests/test_new.py")
    assert project.trace("--req-changed=main", "-n2").verdicts == VERIFIED | {"FR-3": "untested"}


@pytest.mark.req("REQ-CHANGE-07")
def test_changed_sees_inherited_tests_and_broken_markers(project):
    project.write("tests/base.py", "class Base:\n    def test_shared(self): assert 1")
    project.tests(
        'from base import Base\n@pytest.mark.req("FR-1")\nclass TestA(Base): pass', "tests/test_a.py"
    )
    project.commit()
    project.edit("tests/base.py", "assert 1", "assert 0")
    assert project.trace("--req-changed=HEAD").verdicts == {"FR-1": "failed"}
    project.commit()
    project.write("specs/a.md", SPEC.partition("- [ ] **FR-2")[0])
    run = project.trace("--req-changed=HEAD", "--req-strict")
    assert (run.status, run.findings) == (1, [("unknown-id", "tests/test_it.py:10")])
