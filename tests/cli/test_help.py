import re
import sys

import pytest

from lending_project import write_lending_project

pytestmark = pytest.mark.req("REQ-MODEL-06")


def test_the_help_groups_the_commands_by_purpose(project):
    run = project.codegenie("--help", fresh=True)
    groups = {}
    for heading, lines in re.findall(r"(?m)^([A-Z][a-z ]+):\n((?:  .+\n)+)", run.stdout):
        groups[heading] = [line.split()[0] for line in lines.splitlines()]
    assert groups == {
        "Set up": ["init", "specs", "link"],
        "From requirement to code and back": ["show", "code", "impact"],
        "Work with traces": ["report", "merge", "diff"],
        "Gather stronger evidence": ["lock", "attest", "mutate", "red", "probes", "task"],
        "Commit hooks and coding agents": ["check", "hook", "mcp"],
        "Skills and agent guidance": ["skills", "reach"],
    }
    assert project.codegenie("task", "start", "--help").stdout.startswith("usage: codegenie task start")
    assert "required: COMMAND" in project.codegenie().stderr


def test_parsing_imports_no_command(project):
    code = (
        "import sys; from pytest_codegenie.cli.main import build_parser; build_parser(); print(*sys.modules)"
    )
    loaded = project.run(sys.executable, "-c", code).stdout.split()
    assert "pytest_codegenie.cli.task" in loaded
    assert [name for name in loaded if name.startswith(("pytest_codegenie.commands", "pydantic"))] == []


def test_merge_and_diff_in_a_new_process(project):
    write_lending_project(project).save_trace("a.json")
    assert project.codegenie("merge", "a.json", "--output=b.json", "--strict", fresh=True).status == 0
    assert "No requirement changed" in project.codegenie("diff", "a.json", "b.json", fresh=True).stdout
