"""What `red.json` keeps, and how traced runs show it."""

import json
import shutil

import jsonschema
import pytest

from pytest_codegenie.commands import red as red_command
from pytest_codegenie.config import find_project
from pytest_codegenie.schemas import load_schema

from evidence_projects import PROVEN, add_tests, proven_fix, red
from harness import REPOSITORY


@pytest.mark.req("REQ-RED-06")
def test_evidence_and_reports(project, tmp_path_factory):
    shutil.copytree(proven_fix(tmp_path_factory).project.root, project.root, dirs_exist_ok=True)
    base = project.git("rev-parse", "HEAD")
    file = project.root / ".codegenie/evidence/red.json"
    stored = json.loads(file.read_text())
    jsonschema.validate(stored, load_schema("red"))
    steps = stored["checks"][0]["steps"]
    assert [(step["step"], step["exit_status"]) for step in steps] == [
        ("base", 1),
        ("head", 0),
        ("revert", 1),
    ]
    assert ("pytest" in steps[0]["command"], "assert -1 == 3" in steps[0]["output"]) == (True, True)
    kinds = ["md", "csv", "junit", "sarif", "needs", "html"]
    run = project.trace(*(f"--req-report={kind}:out/{kind}" for kind in kinds))
    assert [(r["result"], r["base"], r["outdated"]) for r in run.trace["red"]] == [("proven", base, "")]
    for text in (run.words, *((project.root / "out" / kind).read_text() for kind in kinds)):
        assert f"red: test_sum proven against {base[:7]}" in text
    shutil.copyfile(REPOSITORY / "fixtures/formats/red-1.json", file)
    assert [(r["result"], r["outdated"]) for r in project.trace().trace["red"]] == [("proven", "")]
    project.edit("tests/test_it.py", "== 3", "!= 0")
    assert "out of date: tests/test_it.py has changed" in project.trace().words


@pytest.mark.req("REQ-RED-06")
def test_changed_data_and_helpers_outdate_a_result(fixed):
    fixed.write("tests/helpers.py", "")
    fixed.write(".gitignore", "__pycache__\n")
    fixed.git("add", "tests", ".gitignore")
    fixed.git("commit", "-m", "helpers")
    fixed.write("fees.json", "{}")
    fixed.write("README.md", "")
    add_tests(fixed, PROVEN)
    red(fixed)
    fixed.write("README.md", "Words.")
    assert [result["outdated"] for result in fixed.trace().trace["red"]] == [""]
    for name in ("fees.json", "tests/helpers.py"):
        original = (fixed.root / name).read_bytes()
        fixed.write(name, "[]")
        assert [result["outdated"] for result in fixed.trace().trace["red"]] == [f"{name} has changed"]
        fixed.write(name, original)


@pytest.mark.req("REQ-RED-02", "REQ-EVIDENCE-02")
def test_the_function_works_from_another_folder(fixed, tmp_path, monkeypatch, capfd):
    fixed.commit()
    add_tests(fixed, PROVEN)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    result = red_command.red(find_project(fixed.root, fixed.root), base="HEAD")
    assert [test.result for test in result.tests] == ["passes-on-base"]
    assert [error.code for error in result.errors] == ["NOT_RED"]
    assert result.warnings == ["No production file differs from HEAD. Name the commit before the change."]
    assert result.file in fixed.files()
    assert capfd.readouterr() == ("", "")
