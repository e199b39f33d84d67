import shutil
import tomllib

import pytest

from pytest_codegenie import assert_matches_schema

from harness import REPOSITORY, Sandbox
from lending_project import SPEC, VERIFIED, write_lending_project


@pytest.fixture
def project(project):
    return write_lending_project(project)


@pytest.fixture(scope="module")
def first_lock(tmp_path_factory):
    project = write_lending_project(Sandbox(tmp_path_factory.mktemp("locked")))
    project.write("pytest.ini", "[pytest]\n")
    assert project.codegenie("lock", fresh=True).status == 0
    return (project.root / "codegenie.lock").read_bytes()


@pytest.fixture
def locked(project, first_lock):
    project.write("codegenie.lock", first_lock)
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
@pytest.mark.parametrize("version", [1, 2])
def test_the_stored_sample_fits_on_this_python(project, version):
    shutil.copytree(REPOSITORY / "fixtures/lending-library", project.root, dirs_exist_ok=True)
    for name in ("pytest.ini", "specs/a.md", "tests/test_it.py"):
        (project.root / name).unlink()
    samples = REPOSITORY / "fixtures/formats"
    lock = shutil.copy(samples / f"codegenie-{version}.lock", project.root / "codegenie.lock")
    assert project.codegenie("lock", "--check").status == 0
    assert project.codegenie("lock").words == "Locked 7 requirements."
    assert lock.read_text() == (samples / "codegenie-2.lock").read_text()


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
    emptied = [("no-assertion", where)] if "has 0 of" in says else []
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
        ("codegenie.lock", 'schema = "codegenie.lock/3"', "codegenie.lock/3"),
        ("tests/test_broken.py", "import not_installed", "would miss some requirements or links"),
    ],
)
def test_lock_refuses(locked, name, content, says):
    locked.write(name, content)
    before = (locked.root / "codegenie.lock").read_text()
    run = locked.codegenie("lock")
    assert (run.status, says in run.stderr, (locked.root / "codegenie.lock").read_text()) == (3, True, before)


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


@pytest.mark.req("REQ-CHANGE-04")
def test_a_damaged_entry_is_named_by_its_line(locked):
    locked.edit("codegenie.lock", 'text = "A loan', 'words = "A loan')
    header = (
        (locked.root / "codegenie.lock").read_text().splitlines().index('[requirements."specs/a.md"."FR-2"]')
    )
    run = locked.codegenie("lock", "--check")
    assert run.status == 3
    assert f"codegenie.lock:{header + 1}: requirements.specs/a.md.FR-2.text: Field required" in run.words
    assert "Restore it from git" in run.words
