"""The command functions, called directly, and the text that the terminal gets."""

import re

import pytest

from pytest_codegenie.commands import task as commands
from pytest_codegenie.config import find_project

from task_driver import TaskDriver


@pytest.mark.req("REQ-TASK-01", "REQ-TASK-09")
def test_the_functions_work_from_another_folder_and_print_nothing(project, tmp_path, monkeypatch, capfd):
    TaskDriver(project).commit_the_bug()
    monkeypatch.chdir(tmp_path)
    configured = find_project(project.root, project.root)
    started = commands.start(configured, "BUG-1", base="HEAD", select=["R-2"], owner="ann")
    assert (started.task.state, started.errors) == ("CLAIMED", [])
    assert commands.advance(configured, "BUG-1").task.state == "CONTEXT_READY"
    refused = commands.review(configured, "BUG-1", stage="spec", verdict="pass", by="bo")
    assert [error.code for error in refused.errors] == ["GATE_CLOSED"]
    status = commands.status(configured, "BUG-1")
    assert [event["kind"] for event in status.events] == ["claimed", "gate-began", "gate"]
    bundled = commands.bundle(configured, "BUG-1", output=tmp_path / "out")
    assert [error.code for error in bundled.errors] == ["NOT_DELIVERED"]
    assert sorted((tmp_path / "out").iterdir()) == bundled.files
    assert commands.metrics(configured).rates["verified_delivery_rate"].of == 1
    assert capfd.readouterr() == ("", "")


@pytest.mark.req("REQ-TASK-02", "REQ-TASK-03")
def test_status_shows_each_gate(project, task_at):
    task = task_at("QUALITY_REVIEW")
    project.write("notes.txt", "new")
    shown = project.codegenie("task", "status", "BUG-1").words
    assert "BUG-1 is IMPLEMENTING Owner ann until" in shown
    assert re.search(r"IMPLEMENTING passed [\d-]+T[\d:]+Z NARROW_GREEN stale", shown)
    assert "QUALITY_REVIEW stale spec review by bo" in shown
    assert "The working tree changed since NARROW_GREEN was reached." in shown
    project.spec("R-1")
    task.advance()
    assert task.advance() == (1, "BLOCKED_REQUIREMENT")
    assert "CONTEXT_READY failed No requirement matches" in project.codegenie("task", "status", "BUG-1").words
