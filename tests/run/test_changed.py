import re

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


def move_specs(project, folder):
    (project.root / folder).parent.mkdir(exist_ok=True)
    (project.root / "specs").rename(project.root / folder)


def ignore_specs(project):
    project.git("init")
    project.write(".git/info/exclude", "specs")


def put_specs_outside(project):
    move_specs(project, "../elsewhere")
    project.write("codegenie.toml", 'specs = "../elsewhere"')


def link_specs(project):
    move_specs(project, "real")
    (project.root / "specs").symlink_to("real")


def make_specs_a_submodule(project):
    for arguments in (["init"], ["add", "."], ["commit", "-m", "x"]):
        project.git("-C", "specs", *arguments)


@pytest.mark.req("REQ-STALE-06")
@pytest.mark.parametrize("hide", [ignore_specs, put_specs_outside, link_specs, make_specs_a_submodule])
def test_a_spec_that_git_cannot_compare(project, hide):
    hide(project)
    project.commit()
    run = project.trace("--req-changed=HEAD")
    assert run.verdicts == VERIFIED
    assert re.search(r"git cannot compare \S+/a.md, so all there counts as changed", run.words)


@pytest.mark.req("REQ-STALE-06")
def test_only_what_git_cannot_compare_is_taken(project):
    project.spec("HW-1", name="specs/local.md")
    project.tests('@pytest.mark.req("FR-2")\ndef test_local(): assert 0', "tests/test_local.py")
    project.git("init")
    project.write(".git/info/exclude", "*local*")
    project.commit()
    assert project.trace("--req-changed=HEAD").verdicts == {"FR-2": "failed", "HW-1": "untested"}


@pytest.mark.req("REQ-STALE-07")
def test_a_removed_requirement_against_a_baseline(project):
    for feature in ("one", "two"):
        project.spec("HW-1", "HW-2", name=f"specs/{feature}/spec.md")
    project.save_trace("base.json")
    project.commit()
    for feature in ("one", "two"):
        (project.root / "specs" / feature).rename(project.root / "specs" / f"moved-{feature}")
    assert project.pytest("--req-changed=HEAD", "--req-baseline=base.json").status == 0

    project.commit()
    project.spec("HW-1", name="specs/moved-two/spec.md")
    run = project.save_trace("new.json", "--req-changed=HEAD", "--req-baseline=base.json")
    assert (run.status, "1 regression (two:HW-2: untested to removed)" in run.words) == (1, True)
    assert project.codegenie("report", "new.json", "--baseline=base.json").status == 1
    assert project.merge("new.json", "--baseline=base.json").status == 1


@pytest.mark.req("REQ-STALE-08")
def test_what_was_not_looked_at(project):
    names = ["app.py", "tidied.py", "query.sql", "README.md", "tests/helpers.py", "../lib/shared.py"]
    for name in names:
        project.write(name, "A = 1")
    project.write("tests/conftest.py", "")
    for arguments in (["init"], ["add", "."], ["commit", "-m", "x"]):
        project.git("-C", "..", *arguments)
    for name in [*names, "new.py", "junit.xml"]:
        project.write(name, "A = 2")
    project.write("tidied.py", "A  =  1  # as it was")
    unexamined = ["app.py", "new.py", "query.sql", "tests/helpers.py", "../lib/shared.py"]
    run = project.trace("--req-changed=HEAD", "--req-strict")
    assert (run.status, f"were not looked at: {', '.join(unexamined)}." in run.words) == (0, True)

    project.write("tests/conftest.py", "A = 2")
    run = project.trace("--req-changed=HEAD", "-n2")
    assert (run.verdicts, run.trace["run"]["unexamined_files"]) == (VERIFIED, unexamined)
    assert "were not looked at: app.py, new.py, query.sql and 2 more" in run.words
