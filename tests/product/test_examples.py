"""The examples of the README and the docs. The kit, extending and the CI recipes have tests of their own."""

import os
import re
import shlex
import shutil
import sys
from importlib.metadata import metadata

import pytest

from pytest_codegenie.config import find_project

from harness import REPOSITORY

pytestmark = pytest.mark.req("REQ-COMPAT-04")

PAGES = {path.stem: path for path in [REPOSITORY / "README.md", *sorted(REPOSITORY.glob("docs/*.md"))]}
TOY = REPOSITORY / "fixtures/toy-harness"
SUM = 'import calc\n@pytest.mark.req("REQ-LOAN-01")\ndef test_sum(): assert calc.add(1, 2) == 3\n'

# A line of its own in a console block, for output that the page leaves out.
GAP = "[...]\n"
# In a console block: a command, the output below it, and the exit status if the page asks for that next.
COMMAND = re.compile(r"(?m)^\$ (.*)\n((?:(?!\$ ).*\n)*)(?:\$ echo \$\?\n(\d+)\n)?")
# A code block, and the prose between the block before and this one.
PROSE_AND_BLOCK = re.compile(r"(?ms)(?P<prose>.*?)^```(?P<language>\w+)\n(?P<code>.*?)^```")


def page_text(page):
    return PAGES[page].read_text(encoding="utf-8")


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", page_text(page))


def shape(text):
    """Return the text without what depends on the terminal's width, the commit or a line's number."""
    return " ".join(re.sub(r"\b[0-9a-f]{7}\b|--+|(?<=\.py):\d+", "", text).split())


def run_in_shell(project, command):
    return project.run("bash", "-ec", command)


def run_quickly(project, command):
    """Fork a plain call of pytest or codegenie, and leave any other command to a shell."""
    program, *arguments = shlex.split(command, comments=True)
    if program not in ("pytest", "codegenie") or re.search(r"[$|&;<>]", command):
        return run_in_shell(project, command)
    if program == "pytest":
        return project.pytest(*arguments)
    return project.codegenie(*arguments)


def check_block(project, block, run_command=run_quickly):
    """Run the commands of a console block. Each must print what the block shows, in that order."""
    project.env["PATH"] = os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"]
    for command, shown, status in COMMAND.findall(block):
        run = run_command(project, command)
        assert run.status == int(status or 0), f"{command}\n{run.words}"
        unread = shape(run.stdout)
        for part in shown.split(GAP):
            assert shape(part) in unread, f"{command}\n{run.words}"
            unread = unread[unread.index(shape(part)) + len(shape(part)) :]


def run_console(project, page, run_command=run_quickly):
    for block in blocks(page, "console"):
        check_block(project, block, run_command)


def change_file(project, prose, language, code):
    """Do what the tutorial asks: save, extend or edit the file that it names right before the block."""
    (name,) = re.findall(r"`([^`]+)`:\s*\Z", prose)
    if language == "diff":
        removed, added = code.splitlines()
        project.edit(name, removed.removeprefix("-") + "\n", added.removeprefix("+") + "\n")
    elif (project.root / name).exists():
        project.write(name, (project.root / name).read_text() + "\n\n" + code)
    else:
        project.write(name, code)
    # Python would miss an edit that keeps a file's size and comes within a second of the last.
    shutil.rmtree(project.root / "__pycache__", ignore_errors=True)


@pytest.fixture
def fixed(project):
    """A repository whose working tree holds a fix and its test."""
    project.spec("REQ-LOAN-01", "REQ-LOAN-02")
    project.write("pytest.ini", "[pytest]\npythonpath = .\n")
    project.write("calc.py", "def add(a, b): return a - b\n")
    project.tests('@pytest.mark.req("REQ-LOAN-02")\ndef test_api(): assert 2 > 1', "tests/api/test_api.py")
    project.commit()
    project.git("update-ref", "refs/remotes/origin/main", "HEAD")
    project.edit("calc.py", "-", "+")
    project.tests(SUM, "tests/test_calc.py")
    return project


def test_the_readme_in_an_empty_folder(project):
    (project.root / "pytest.ini").unlink()
    project.write("specs/names.md", *blocks("README", "markdown"))
    project.write("test_names.py", *blocks("README", "python"))
    run_console(project, "README", run_in_shell)


@pytest.mark.req("REQ-REPORT-12")
def test_the_tutorial_in_an_empty_folder(project):
    (project.root / "pytest.ini").unlink()
    install, *steps = PROSE_AND_BLOCK.finditer(page_text("tutorial"))
    # Installing needs a package index, so only the extra's name is checked.
    (extra,) = re.findall(r'pip install "path/to/pytest-codegenie\[(\w+)\]"', install["code"])
    assert extra in metadata("pytest-codegenie").get_all("Provides-Extra")
    for step in steps:
        if step["language"] == "console":
            check_block(project, step["code"])
        else:
            change_file(project, step["prose"], step["language"], step["code"])
    assert {"codegenie.lock", "reports/req-matrix.html"} <= project.files()


def test_no_page_is_left_out():
    with_commands = {page for page in PAGES if blocks(page, "console")}
    assert with_commands == {
        "README",
        "change",
        "ci",
        "device",
        "link",
        "providers",
        "reach",
        "red",
        "reports",
        "skills",
        "tasks",
        "tutorial",
    }
    with_code = {page for page in PAGES if blocks(page, "python")}
    assert with_code == {
        "README",
        "extending",
        "kit",
        "link",
        "mutation",
        "probes",
        "reach",
        "skills",
        "tutorial",
        "verdicts",
    }


@pytest.mark.parametrize("page", ["change", "ci", "reports"])
def test_commands(fixed, page):
    if page == "ci":
        (fixed.root / "tests").joinpath("unit").mkdir()
        (fixed.root / "tests/test_calc.py").rename(fixed.root / "tests/unit/test_calc.py")
    run_console(fixed, page)


def test_link(project):
    project.write("specs/till.md", *blocks("link", "markdown"))
    project.write("test_till.py", *blocks("link", "python"))
    run_console(project, "link")


@pytest.mark.req("REQ-DEVICE-01")
def test_device(project):
    (project.root / "pytest.ini").unlink()
    shutil.copytree(REPOSITORY / "fixtures/infusion-pump", project.root, dirs_exist_ok=True)
    project.env["COLUMNS"] = "200"
    run_console(project, "device")


def test_red(fixed):
    of_a_fix, of_a_new_function = blocks("red", "console")
    check_block(fixed, of_a_fix)
    fixed.commit()
    fixed.write("pump.py", "def dose(kg): return min(10, kg)\n")
    test = 'import pump\n@pytest.mark.req("REQ-LOAN-01")\ndef test_cap(): assert pump.dose(500) == 10\n'
    fixed.tests(test, "test_pump.py")
    check_block(fixed, of_a_new_function)


def test_tasks(fixed):
    whole_path, excuse = blocks("tasks", "console")
    fixed.write("loans.py", "def limit(): return 5\n")
    test = 'import loans\n@pytest.mark.req("REQ-LOAN-02")\ndef test_limit(): assert loans.limit() == 5\n'
    fixed.tests(test, "tests/test_loan.py")
    fixed.git("add", "loans.py", "tests/test_loan.py")
    fixed.git("commit", "-m", "loans")
    check_block(fixed, whole_path)
    for name in ("loans.py", "tests/test_loan.py"):
        fixed.edit(name, "5", "8")
    assert "fails the base's version" in fixed.codegenie("task", "advance", "BUG-7", "--all").words
    check_block(fixed, excuse)


def test_reach(project):
    shutil.copyfile(TOY / "toy.py", project.root / "toy.py")
    project.write("toy.yaml", *blocks("reach", "yaml"))
    for name in ("AGENTS.md", "sub/AGENTS.md"):
        project.write(name, "Rules.")
    run_console(project, "reach")
    project.tests(*blocks("reach", "python"))
    assert "1 passed" in project.pytest().words


def test_skills_and_providers(project, skill_registry, tmp_path):
    project.env |= {"HOME": str(tmp_path / "home"), "CODEGENIE_HOME": ""}
    project.write(".codegenie/skills/code-review/SKILL.md", *blocks("skills", "markdown"))
    run_console(project, "skills")
    assert project.run(sys.executable, "-c", *blocks("skills", "python")).words == "code-review The body."
    ignore = shutil.ignore_patterns("invalid_*")
    shutil.copytree(REPOSITORY / "fixtures/skills", skill_registry.folder, ignore=ignore, dirs_exist_ok=True)
    on_loopback = f"{skill_registry.source} --api-url {skill_registry.api_url}"
    for block in blocks("providers", "console"):
        check_block(project, block.replace("github:acme/skills", on_loopback))
    project.write("../home/.codegenie/providers.toml", *blocks("providers", "toml"))
    listed = project.codegenie("skills", "provider", "list", "--json").envelope["data"]["providers"]
    assert [provider["name"] for provider in listed] == ["acme", "mine"]


def test_markers(project):
    project.write("conftest.py", "import pytest\n@pytest.fixture\ndef client(): pass")
    for page in ("mutation", "probes", "verdicts"):
        project.tests(*blocks(page, "python"), f"test_{page}.py")
    run = project.trace("--strict-markers")
    assert (run.status, {code for code, _ in run.findings}) == (0, {"unknown-id"})
    assert (sum(len(test["claims"]) for test in run.trace["tests"]), len(run.trace["probes"])) == (6, 1)


def test_settings(project):
    examples = [
        block for page in PAGES for block in blocks(page, "toml") if block.startswith("[tool.codegenie")
    ]
    assert len(examples) >= 3
    for example in examples:
        file = project.write("pyproject.toml", example)
        assert find_project(project.root, project.root).config_file == file


def test_the_spec(project):
    catalog = project.read(blocks("specs", "markdown")[0])
    found = [(r.id, r.status, r.cases) for r in catalog.requirements]
    assert found == [("REQ-LOAN-01", "active", ["TEST-LOAN-01"]), ("REQ-LOAN-04", "deferred", [])]


def test_the_clauses(project):
    catalog = project.read(blocks("specs", "markdown")[1])
    assert [clause.id for clause in catalog.clauses] == ["REQ-1.1", "REQ-1.2"]


@pytest.mark.parametrize("page", PAGES)
def test_links(page):
    prose = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", page_text(page))
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        file = PAGES[page].parent / target if target else PAGES[page]
        headings = re.findall(r"(?m)^#+ (.*)", file.read_text(encoding="utf-8")) if anchor else []
        anchors = [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]
        assert (file.exists(), not anchor or anchor in anchors) == (True, True), f"{target}#{anchor}"
