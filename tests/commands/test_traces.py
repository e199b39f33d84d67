import pytest

from pytest_codegenie.commands.diff import diff
from pytest_codegenie.commands.gating import GateOptions
from pytest_codegenie.commands.lock import lock
from pytest_codegenie.commands.merge import merge
from pytest_codegenie.commands.report import report
from pytest_codegenie.config import project_at

from lending_project import write_lending_project


def codes(result):
    return [error.code for error in result.errors]


@pytest.mark.req("REQ-MODEL-06")
def test_the_functions_work_from_any_folder_and_print_nothing(project, tmp_path, monkeypatch, capfd):
    write_lending_project(project)
    project.save_trace("whole.json")
    project.save_trace("part.json", "-k", "limit")
    whole = project.root / "whole.json"
    part = project.root / "part.json"
    elsewhere = tmp_path / "elsewhere"
    elsewhere.mkdir()
    monkeypatch.chdir(elsewhere)
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    found = project_at(project.root)
    strict = GateOptions(strict=True)

    rendered = report(found, part, kind="md", output="out.md", gate_options=strict)
    assert (rendered.output, codes(rendered)) == (project.root / "out.md", ["GATE_FAILED"])
    merged = merge(found, [part, whole], "merged.json", gate_options=strict)
    assert (merged.output, codes(merged)) == (project.root / "merged.json", [])
    assert codes(diff(whole, part)) == ["REGRESSION"]
    assert lock(found).changes.added == ["FR-1", "FR-2"]
    assert {"out.md", "merged.json", "codegenie.lock"} <= project.files()
    assert (list(elsewhere.iterdir()), capfd.readouterr()) == ([], ("", ""))
