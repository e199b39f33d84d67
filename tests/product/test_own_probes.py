"""Our own commands, pushed. Tests elsewhere that already push one carry its probe marker there."""

import json
import shutil

import pytest

from harness import REPOSITORY, wait_until

pytestmark = pytest.mark.req("REQ-PROBE-09")
TRACE = REPOSITORY / "fixtures/formats/trace-1.json"
COMMANDS = {
    "specs": ["specs"],
    "init": ["init", "--write"],
    "report": ["report", "t.json", "--format=html", "--output=t.html"],
    "merge": ["merge", "t.json", "--output=m.json"],
    "diff": ["diff", "t.json", "t.json"],
    "lock": ["lock"],
    "mutate": ["mutate", "--select=R-1"],
    "red": ["red", "--base=HEAD", "--select=R-1"],
    "probes": ["probes", "--timeout=60"],
    "task": ["task", "start", "T", "--base=HEAD", "--select=R-*", "--owner=ann"],
}


def probing(category, *names):
    cases = [
        pytest.param(
            name, marks=pytest.mark.probe(name, category, caller="a user", consequence="user-visible")
        )
        for name in names
    ]
    return pytest.mark.parametrize("name", cases)


@pytest.fixture
def project(project):
    project.env["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    project.write("pytest.ini", "[pytest]\npythonpath = .\naddopts = -p codegenie\n")
    project.spec("R-1")
    project.write("calc.py", "def one():\n    return 0\n")
    project.commit()
    project.write("calc.py", "def one():\n    return 1\n")
    project.tests("""
        import os, time, calc
        if path := os.environ.get("PAUSE"):
            os.mkdir(path)
            while os.path.exists(path): time.sleep(0.05)
        @pytest.mark.req("R-1")
        @pytest.mark.probe("calc", "extreme-size", caller="a user", consequence="data")
        def test_one():
            time.sleep(int(os.environ.get("SLOW", 0)))
            assert calc.one() == 1
    """)
    shutil.copyfile(TRACE, project.root / "t.json")
    return project


def run(project, name, *args, **env):
    done = project.codegenie(*COMMANDS[name], "--json", *args, **env)
    assert "Traceback" not in done.stderr
    return done


@probing("malformed-input", *sorted(COMMANDS.keys() - {"task"}))
def test_binary_junk_is_named(project, name):
    file = (
        "t.json"
        if "t.json" in COMMANDS[name]
        else "codegenie.toml"
        if name in ("init", "probes")
        else "specs/spec.md"
    )
    project.write(file, bytes(range(256)) * 4)
    done = run(project, name)
    assert (done.status, file in done.stdout) == (3, True)


@probing("extreme-size", *COMMANDS)
def test_five_thousand_requirements(project, name):
    project.spec(*(f"R-{number}" for number in range(1, 5001)))
    if "t.json" in COMMANDS[name]:
        project.save_trace("t.json")
    assert run(project, name).status == 0


@probing("repeat-replay", "lock", "mutate", "red")
def test_a_second_run_changes_nothing(project, name):
    first, files = run(project, name), project.snapshot()
    assert (first.status, run(project, name).status, project.snapshot()) == (0, 0, files)


@probing("interrupted-sequence", "lock", "mutate", "red")
def test_a_killed_run_keeps_the_earlier_result(project, tmp_path, name):
    run(project, name)
    before = {file: (project.root / file).read_bytes() for file in project.files() if "cache" not in file}
    process = project.start(*COMMANDS[name], PAUSE=str(tmp_path / "paused"))
    wait_until((tmp_path / "paused").exists)
    process.kill()
    process.communicate()
    assert {
        file: (project.root / file).read_bytes() for file in before if project.root.joinpath(file).exists()
    } == before
    assert run(project, name).status == 0


@probing("concurrent-actors", "lock", "mutate")
def test_two_at_once(project, name):
    racing = [project.start(*COMMANDS[name], "--json") for _ in range(2)]
    answers = [json.loads(process.communicate()[0]) for process in racing]
    assert any(answer["ok"] for answer in answers)
    assert {error["code"] for answer in answers for error in answer["errors"]} <= {"BUSY"}
    assert project.trace("--req-strict").status == 0


@probing("dependency-failure", "mutate", "red", "probes")
def test_pytest_cannot_start(project, name):
    project.write("conftest.py", "import a_dependency\n")
    done = run(project, name)
    assert (done.status, "a_dependency" in done.stdout) == (3, True)


@probing("dependency-slowness", "mutate", "red", "probes")
def test_a_test_that_hangs(project, name):
    assert "did not finish within 0.5 s" in run(project, name, "--timeout=0.5", SLOW="600").stdout


@pytest.mark.probe("skills index", "malformed-input", caller="a user", consequence="user-visible")
def test_a_skill_file_of_junk(project, tmp_path):
    project.write(".codegenie/skills/junk/SKILL.md", bytes(range(256)))
    done = project.codegenie("skills", "index", HOME=str(tmp_path))
    assert ("junk/SKILL.md" in done.words, "Traceback" in done.words) == (True, False)
