"""The caches of specs and of uncollected test files."""

import os
import pickle
import shutil
import subprocess
import sys

import pytest

from pytest_codegenie import extensions
from pytest_codegenie._util.cache import Cache
from pytest_codegenie.config import Project
from pytest_codegenie.specs.loading import load_catalog

from harness import REPOSITORY, without_privileges

pytestmark = pytest.mark.req("REQ-CACHE-02")

FOLDER = ".pytest_cache/d/codegenie"
ONE_FILE = "tests/test_one.py"


@pytest.fixture
def warm(project):
    project.spec("FR-1", "FR-2", "FR-3", "FR-4")
    project.tests('@pytest.mark.req("FR-1")\ndef test_a(): assert 2 > 1', ONE_FILE)
    project.write("ids.py", 'ID = "FR-3"')
    project.tests("""
        from ids import ID
        @pytest.mark.req("FR-2")
        def test_b(): assert 2 > 1
        @pytest.mark.req(ID)
        def test_c(): assert 2 > 1
        @pytest.mark.covers("FR-4")
        def test_d(): assert 2 > 1
    """)
    project.cold = project.trace(ONE_FILE)
    assert sorted(name.partition("-")[0] for name in os.listdir(project.root / FOLDER)) == [
        "results",
        "specs",
        "tests",
    ]
    return project


def evidence(run):
    # The runs that are compared start at other times, and with other plugins.
    facts = run.trace["run"] | {"started": None, "rerun_with": None}
    return run.trace["requirements"], run.trace["findings"], facts


@pytest.mark.req("REQ-CACHE-01")
def test_a_warm_run_parses_nothing(warm):
    spy = """
        import sys
        from pytest_codegenie.markers.static import scan
        scan.Scanner.tests = None
        def pytest_unconfigure():
            print("Markdown parser:", "markdown_it" in sys.modules)
            print("Decoder:", "chardet" in sys.modules)
    """
    warm.write("../site/spy.py", spy)
    options = {"fresh": True, "PYTHONPATH": str(warm.root.parent / "site")}
    run = warm.trace(ONE_FILE, "-p", "spy", **options)
    assert (evidence(run), "parser: False" in run.words) == (evidence(warm.cold), True)
    assert "Decoder: False" in run.words
    cleared = warm.trace(ONE_FILE, "-p", "spy", "--cache-clear", **options).words
    assert ("not callable" in cleared, "parser: True" in cleared) == (True, True)


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("specs/spec.md", "FR-4", "FR-5"),
        ("tests/test_it.py", "FR-2", "FR-1"),
        ("ids.py", "FR-3", "FR-1"),
        ("tests/ids.py", None, 'ID = "FR-1"'),
        ("codegenie.toml", None, 'markers = ["covers"]'),
        ("codegenie.toml", None, 'id_pattern = "FR-[1-3]"'),
        ("pytest.ini", None, "[pytest]\npython_functions = test_a test_b"),
    ],
)
def test_an_edit_that_keeps_size_and_time(warm, name, old, new):
    if old:
        before = (warm.root / name).stat()
        warm.edit(name, old, new)
        os.utime(warm.root / name, ns=(before.st_atime_ns, before.st_mtime_ns))
    else:
        warm.write(name, new)
    cached, fresh = warm.trace(ONE_FILE), warm.trace(ONE_FILE, "-p", "no:cacheprovider")
    assert evidence(cached) == evidence(fresh) != evidence(warm.cold)


@pytest.mark.parametrize(
    "damage",
    [lambda data: b"", lambda data: data[:-20], lambda data: data.replace(b"FR-2", b"FR-1"), None],
    ids=["empty", "cut", "altered", "folder"],
)
def test_a_damaged_cache(warm, damage):
    for file in (warm.root / FOLDER).iterdir():
        content = file.read_bytes()
        file.unlink()
        if damage:
            file.write_bytes(damage(content))
        else:
            file.mkdir()
    assert evidence(warm.trace(ONE_FILE)) == evidence(warm.cold)


@pytest.mark.req("REQ-CACHE-03")
@pytest.mark.parametrize("module", ["pytest_codegenie/new/folder/rules.py", "chardet/__init__.py"])
def test_other_code_of_the_same_size_and_time_finds_nothing(project, module):
    script = (
        "import pathlib\n"
        "from pytest_codegenie._util.cache import Cache\n"
        "cache = Cache(pathlib.Path('cache'), 'specs', None, ())\n"
        "print(cache.get('key', b''))\n"
        "cache.put('key', b'', 'result')\n"
        "cache.save()"
    )

    def cached():
        return project.run(sys.executable, "-c", script).stdout.strip()

    # What is in the working folder is imported in place of what is installed.
    shutil.copytree(REPOSITORY / "pytest_codegenie", project.root / "pytest_codegenie")
    file = project.write(module, "VERSION = 1")
    assert (cached(), cached()) == ("None", "result")
    before = file.stat()
    project.write(module, "VERSION = 2")
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert cached() == "None"


def test_a_cache_runs_no_code(tmp_path):
    class Trap:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "sprung"),)

    def open_cache():
        return Cache(tmp_path, "specs", settings=None, records=())

    cache = open_cache()
    cache.put("key", b"", Trap())
    cache.save()
    assert (open_cache().get("key", b""), (tmp_path / "sprung").exists()) == (None, False)
    pickle.loads(pickle.dumps(Trap()))
    assert (tmp_path / "sprung").exists()


def test_a_read_only_folder(public_project):
    root = public_project.root

    def ids():
        catalog = load_catalog(Project(root), extensions.spec_readers(), cache_folder=root / "cache")
        return [requirement.id for requirement in catalog.requirements]

    public_project.spec("FR-1")
    assert ids() == ["FR-1"]
    public_project.spec("FR-2")
    (root / "cache").chmod(0o555)
    before = public_project.snapshot()
    assert (without_privileges(ids), public_project.snapshot()) == (["FR-2"], before)


def test_no_place_for_a_cache(warm):
    run = warm.trace(ONE_FILE, "-o", "cache_dir=pytest.ini/cache")
    assert (run.status, evidence(run)) == (0, evidence(warm.cold))


def test_two_runs_at_once(warm):
    warm.edit("tests/test_it.py", "FR-2", "FR-4")
    warm.edit("specs/spec.md", "shall", "must")
    command = [sys.executable, "-m", "pytest", ONE_FILE]
    racing = [subprocess.Popen([*command, f"--req-report=md:{n}.md"], cwd=warm.root) for n in range(3)]
    assert [process.wait() for process in racing] == [0, 0, 0]
    warm.pytest(ONE_FILE, "--req-report=md:after.md")
    warm.pytest(ONE_FILE, "--req-report=md:fresh.md", "-p", "no:cacheprovider")
    assert len({file.read_text() for file in warm.root.glob("*.md")}) == 1


@pytest.mark.req("REQ-CACHE-01")
def test_the_command_shares_the_cache_and_git_does_not_see_it(project):
    project.spec("FR-1")
    project.commit()
    assert (project.codegenie("specs").status, f"{FOLDER}/specs" in project.files()) == (0, True)
    project.pytest()
    assert project.git("status", "--short") == ""
