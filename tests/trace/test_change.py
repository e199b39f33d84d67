import shutil
import tomllib

import pytest

from pytest_codegenie import assert_matches_schema

from harness import REPOSITORY

SPEC = """
- [ ] **FR-1** A member may hold five books.
- [ ] **FR-2** A loan lasts three weeks.
"""
TESTS = """
def check(value):
    assert value > 0

@pytest.mark.req("FR-1")
def test_limit():
    assert 2 + 3 == 5
    with pytest.raises(ZeroDivisionError): 1 / 0

@pytest.mark.req("FR-2")
@pytest.mark.parametrize("days", [1, 21])
def test_period(days):
    check(days)
"""
VERIFIED = {"FR-1": "verified", "FR-2": "verified"}


@pytest.fixture
def project(project):
    # For the pytest that `codegenie lock` starts. Loading every installed plugin would take most of its time.
    project.env["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    project.write("specs/a.md", SPEC)
    project.tests(TESTS)
    return project


@pytest.fixture
def locked(project):
    assert project.codegenie("lock").status == 0
    return project


@pytest.mark.probe("lock", "stale-state", caller="a user", consequence="data")
@pytest.mark.req("REQ-CHANGE-01", "REQ-CHANGE-04")
def test_rewording_is_suspect_until_locked_again(locked):
    before = (locked.root / "codegenie.lock").read_text()
    assert_matches_schema(tomllib.loads(before), "lock")
    locked.write("specs/a.md", SPEC.replace("five", "three").replace("weeks", "days"))
    run = locked.trace("--req-strict")
    assert (run.status, set(run.verdicts.values())) == (1, {"suspect"})
    assert "A member may hold [-five-]{+three+} books." in run.reasons("FR-1")
    check = locked.codegenie("lock", "--check")
    assert (check.status, "[-five-]{+three+}" in check.stdout) == (1, True)
    assert (locked.root / "codegenie.lock").read_text() == before
    locked.codegenie("lock", "FR-1")
    assert locked.trace().verdicts == {"FR-1": "verified", "FR-2": "suspect"}


@pytest.mark.req("REQ-CHANGE-01")
def test_a_requirement_that_the_lock_lacks(project):
    assert project.codegenie("lock", "--check").status == 1
    assert "suspect until they are locked" in project.codegenie("lock", "FR-2").stderr
    assert "not in codegenie.lock" in project.trace().reasons("FR-1")
    project.write("specs/a.md", SPEC.replace("FR-2", "FR-3"))
    assert project.codegenie("lock", "--json").envelope["data"]["removed"] == ["FR-2"]


@pytest.mark.req("REQ-CHANGE-02", "REQ-CHANGE-03")
def test_what_changes_nothing(locked):
    locked.write("specs/a.md", "# Loans\n\n**FR-2**: A loan\nlasts *three*   `weeks`.")
    locked.write("specs/moved.md", "- [x] **FR-1** A member may\n  hold **five** books.")
    locked.edit("tests/test_it.py", "def test_limit():\n", 'def test_renamed():\n    "Why."\n    # Note.\n')
    locked.edit("tests/test_it.py", "check(days)", "assert days > 0")
    run = locked.trace("--req-strict")
    assert (run.status, run.verdicts, locked.codegenie("lock", "--check").status) == (0, VERIFIED, 0)


@pytest.mark.req("REQ-CHANGE-02", "REQ-CHANGE-04")
def test_the_stored_sample_fits_on_this_python(project):
    shutil.copytree(REPOSITORY / "fixtures/lending-library", project.root, dirs_exist_ok=True)
    for name in ("pytest.ini", "specs/a.md", "tests/test_it.py"):
        (project.root / name).unlink()
    sample = shutil.copy(REPOSITORY / "fixtures/formats/codegenie-1.lock", project.root / "codegenie.lock")
    stored = sample.read_text()
    assert (project.codegenie("lock").status, sample.read_text()) == (0, stored)


@pytest.mark.req("REQ-CHANGE-03")
@pytest.mark.parametrize(
    ("old", "new", "where", "says"),
    [
        ("assert 2 + 3 == 5", "pass", "tests/test_it.py:5", "test_limit has 1 of the 2 assertions"),
        ("2 + 3 == 5", "2 + 3 == 5 or True", "tests/test_it.py:5", "has 1 of the 2"),
        ("    assert 2", "    return\n    assert 2", "tests/test_it.py:5", "has 0 of the 2"),
        ("    assert 2", "    if False:\n        assert 2", "tests/test_it.py:5", "has 1 of the 2"),
        ("assert value > 0", "pass", "tests/test_it.py:10", "test_period has 0 of the 1 assertion"),
        ('@pytest.mark.req("FR-1")\n', "", "specs/a.md:1", "test_limit no longer links FR-1"),
    ],
)
def test_weakened(locked, old, new, where, says):
    locked.edit("tests/test_it.py", old, new)
    run = locked.trace("--req-strict")
    emptied = [("no-assertion", where)] if old == "assert value > 0" else []
    assert (run.status, run.findings, says in run.words) == (1, [("test-weakened", where), *emptied], True)
    assert locked.codegenie("lock", "--check").status == 1


@pytest.mark.req("REQ-CHANGE-03")
def test_a_test_that_did_not_run_is_not_weakened(locked):
    locked.tests("def test_other(): pass", "test_other.py")
    assert [locked.trace(*args).findings for args in (["test_other.py"], ["--req-select=FR-1"])] == [[], []]


@pytest.mark.req("REQ-CHANGE-04")
def test_branches_merge_and_a_conflict_is_clear(locked):
    def relock(branch, old, new):
        locked.git("checkout", "-b", branch, "main")
        locked.edit("specs/a.md", old, new)
        locked.codegenie("lock")
        locked.commit()

    locked.edit("specs/a.md", "books.\n", "books.\n\n")
    locked.commit()
    for args in (("one", "five", "six"), ("rival", "five", "ten"), ("two", "weeks", "days")):
        relock(*args)
    locked.git("merge", "one", "-m", "x")
    assert locked.codegenie("lock", "--check").status == 0
    with pytest.raises(AssertionError):
        locked.git("merge", "rival", "-m", "x")
    locked.git("checkout", "--ours", "specs/a.md")
    for run, status in ((locked.pytest("--req-matrix"), 4), (locked.codegenie("lock"), 3)):
        assert (run.status, "codegenie.lock:5: It holds git conflict markers" in run.stderr) == (status, True)


@pytest.mark.req("REQ-CHANGE-04")
@pytest.mark.parametrize(
    ("name", "content", "says"),
    [
        ("codegenie.lock", "", "is not a lock file: the key 'schema' is missing"),
        ("codegenie.lock", 'schema = "codegenie.lock/2"', "codegenie.lock/2"),
        ("tests/test_broken.py", "import not_installed", "would miss some requirements or links"),
    ],
)
def test_lock_refuses(locked, name, content, says):
    locked.write(name, content)
    before = (locked.root / "codegenie.lock").read_text()
    run = locked.codegenie("lock")
    assert (run.status, says in run.stderr, (locked.root / "codegenie.lock").read_text()) == (3, True, before)


@pytest.mark.req("REQ-CHANGE-05")
def test_diff(project):
    project.write("specs/a.md", SPEC + "- FR-3: Fines.\n- FR-4: Receipts.\n- FR-5: Moves.\n")
    project.save_trace("old.json")
    project.write("specs/a.md", SPEC.replace("five", "three") + "- FR-3: Fines.\n- FR-6: New.\n")
    project.write("specs/b.md", "- FR-5: Moves.")
    project.edit("tests/test_it.py", '"FR-2"', '"FR-3"')
    project.save_trace("new.json")
    run = project.codegenie("diff", "old.json", "new.json", "--format=json")
    names = ("newly_verified", "regressed", "added", "reworded", "removed")
    assert [[change["key"] for change in run.envelope["data"][name]] for name in names] == [
        ["FR-3"],
        ["FR-2", "FR-4"],
        ["FR-6"],
        ["FR-1"],
        ["FR-4"],
    ]
    text, markdown = (
        project.codegenie("diff", "old.json", "new.json", f"--format={f}") for f in ("text", "md")
    )
    assert (run.status, text.status, markdown.status) == (1, 1, 1)
    assert "[-five-]{+three+}" in text.stdout
    assert "### Removed (1)\n" in markdown.stdout
    assert "| FR-4 | untested → removed |" in markdown.stdout
    same = project.codegenie("diff", "new.json", "new.json")
    assert (same.status, "No requirement changed" in same.stdout) == (0, True)


@pytest.mark.req("REQ-CHANGE-06")
@pytest.mark.parametrize(
    ("name", "old", "new", "says"),
    [
        ("specs/a.md", "Old gap", "Old gap, reworded", None),
        ("tests/test_it.py", "def check", "\n\ndef check", None),
        ("tests/test_it.py", '"FR-1"', '"FR-1", "FR-3"', None),
        ("specs/a.md", "- FR-3", "- FR-4: New.\n- FR-3", "1 new gap (FR-4)"),
        ("specs/a.md", "- FR-3: Old gap.", "", "FR-3: untested to removed"),
        ("specs/a.md", "Old gap.", "Old gap (deferred)", "FR-3: untested to deferred"),
        ("tests/test_it.py", "check(days)", "pytest.skip()", "FR-2: verified to skipped"),
        ("tests/test_it.py", '"FR-1"', '"FR-1", "FR-8"', "1 new error (unknown-id"),
    ],
)
def test_baseline(project, name, old, new, says):
    project.write("codegenie.toml", "strict = true")
    project.write("specs/a.md", SPEC + "- FR-3: Old gap.\n")
    project.edit("tests/test_it.py", '"FR-2"', '"FR-2", "OLD-9"')
    project.save_trace("baseline.json")
    project.edit(name, old, new)
    run = project.pytest("--req-baseline=baseline.json")
    assert (run.status, (says or "Passed requirements gate baseline") in run.words) == (
        1 if says else 0,
        True,
    )


@pytest.mark.req("REQ-CHANGE-06")
def test_baselines_that_are_refused(project):
    project.save_trace("partial.json", "-k", "limit")
    project.save_trace("reports/req-trace.json")
    for args, says in (
        (["--req-baseline=partial.json"], "of a partial run"),
        (["--req-baseline=reports/req-trace.json", "--req-report=json"], "overwrite its own baseline"),
        (["--req-baseline=gone.json"], "There is no trace"),
    ):
        run = project.pytest(*args)
        assert (run.status, says in run.stderr) == (4, True)
    assert project.pytest("--req-baseline=reports/req-trace.json", "--req-select=FR-1").status == 0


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


@pytest.mark.req("REQ-CHANGE-02")
@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        ("Lend **five**  _books_, 2*3*4", "verified"),
        ("Lend five books, 234", "suspect"),
        ("Lend `*five*` books, 2*3*4", "suspect"),
    ],
)
def test_emphasis_in_a_register(project, text, verdict):
    project.write("specs/a.md", SPEC.partition("books.")[2])
    project.write("specs/r.yaml", "FR-1: Lend five books, 2*3*4")
    project.codegenie("lock")
    project.write("specs/r.yaml", f"FR-1: {text}")
    assert project.trace().verdicts["FR-1"] == verdict


@pytest.mark.req("REQ-CHANGE-03")
def test_each_class_has_its_own_helper(project):
    group = (
        "class Test{}:\n    def check(self): {}\n"
        "    @pytest.mark.req('FR-1')\n    def test_a(self): self.check()\n"
    )
    project.tests(group.format("A", "assert len('a')") + group.format("B", "assert len('b')"))
    project.codegenie("lock")
    project.edit("tests/test_it.py", "assert len('a')", "pass")
    assert project.trace().findings == [("test-weakened", "tests/test_it.py:4")]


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
