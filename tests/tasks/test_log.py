"""The log file: its format, and what becomes of a damaged one."""

import json
import os
import shutil
import sqlite3
from contextlib import closing
from dataclasses import asdict

import jsonschema
import pytest
from pydantic import TypeAdapter

from pytest_codegenie.cli.main import main
from pytest_codegenie.schemas import load_schema
from pytest_codegenie.tasks.bundle import Bundle

from harness import REPOSITORY
from schema_check import assert_schema_matches
from task_driver import LOG, START

COMMANDS = [
    START,
    ["advance", "BUG-1"],
    ["review", "BUG-1", "--stage=spec", "--verdict=pass", "--by=bo"],
    ["excuse", "BUG-1", "tests", "--reason=meant"],
    ["disprove", "BUG-1", "the cache"],
    ["replan", "BUG-1", "bisect"],
    ["status", "BUG-1"],
    ["bundle", "BUG-1"],
    ["metrics"],
]
RESTORE = "restore it, or move it away and start the tasks again"


def execute(file, statement, *values):
    with closing(sqlite3.connect(file, isolation_level=None)) as connection:
        connection.execute(statement, values)


def add_event(kind, details, at=1.0):
    """Return a function that adds this row to a log."""
    statement = "INSERT INTO events (task, at, kind, details) VALUES ('BUG-1', ?, ?, ?)"
    return lambda file: execute(file, statement, at, kind, details)


#: From a kind of damage to how to cause it, and what the error says.
DAMAGE = {
    "emptied": (lambda file: os.truncate(file, 0), ["it is empty", RESTORE]),
    "one-byte-left": (lambda file: os.truncate(file, 1), [RESTORE]),
    "cut-in-the-header": (lambda file: os.truncate(file, 50), [RESTORE]),
    "cut-between-pages": (lambda file: os.truncate(file, 4096), [RESTORE]),
    "cut-in-a-page": (lambda file: os.truncate(file, 5000), [RESTORE]),
    "last-byte-missing": (
        lambda file: os.truncate(file, file.stat().st_size - 1),
        ["end is missing", RESTORE],
    ),
    "garbage": (lambda file: file.write_text("not a database" * 100), [RESTORE]),
    "no-table": (lambda file: execute(file, "DROP TABLE events"), [RESTORE]),
    "newer": (lambda file: execute(file, "PRAGMA user_version = 2"), ["format 2", "Upgrade"]),
    "broken-json": (add_event("hypothesis", '{"text": "a'), ["event 2 is not valid JSON", RESTORE]),
    "deep-json": (add_event("hypothesis", "[" * 100_000), ["event 2 is not valid JSON", RESTORE]),
    "not-an-object": (add_event("hypothesis", "[]"), ["event 2 has no valid `details`", RESTORE]),
    "missing-key": (add_event("claimed", '{"owner": "ann"}'), ["event 2 has no valid `ref`", RESTORE]),
    "unknown-gate": (add_event("gate", '{"gate": "X", "run": "1"}'), ["no valid `gate`", RESTORE]),
    "unknown-kind": (add_event("reviev", "{}"), ["unknown kind 'reviev'", RESTORE]),
    "bytes": (add_event("hypothesis", b"\xff"), ["event 2 is not text", RESTORE]),
    "no-time": (add_event("hypothesis", '{"text": "a"}', at="noon"), ["no valid time", RESTORE]),
}


@pytest.mark.req("REQ-TASK-08", "REQ-TASK-11")
@pytest.mark.probe("task", "malformed-input", caller="a user", consequence="data")
@pytest.mark.parametrize("kind", DAMAGE)
def test_every_command_refuses_a_damaged_log(project, task_at, monkeypatch, capsys, kind):
    task_at("CLAIMED")
    damage, says = DAMAGE[kind]
    file = project.root / LOG
    damage(file)
    before = file.read_bytes()
    monkeypatch.chdir(project.root)
    for command in COMMANDS:
        assert main(["task", *command, "--json"]) == 3
        stdout, stderr = capsys.readouterr()
        envelope = json.loads(stdout)
        (error,) = envelope["errors"]
        assert (error["code"], envelope["data"], stderr) == ("TASKS_INVALID", {}, "")
        for words in ["tasks.sqlite", *says]:
            assert words in f"{error['message']} {error['hint']}"
        assert file.read_bytes() == before


@pytest.mark.req("REQ-TASK-11")
def test_tasks_start_again_once_a_damaged_log_is_moved_away(project, task_at):
    task = task_at("CLAIMED")
    log = project.write(LOG, "not a database" * 100)
    assert task.status() == (3, None)
    log.rename(log.with_suffix(".damaged"))
    assert task.status() == (2, None)
    assert task.run("status", "../x") == (2, None)
    assert task.start() == (0, "CLAIMED")


@pytest.mark.req("REQ-TASK-08")
@pytest.mark.parametrize("written_by", ["this release", "the first release"])
def test_the_log_is_append_only(project, task_at, written_by):
    task_at("CLAIMED")
    if written_by == "the first release":
        shutil.copyfile(REPOSITORY / "fixtures/formats/tasks-1.sqlite", project.root / LOG)
    for change in ("DELETE FROM events", "UPDATE events SET task = 'x'"):
        with pytest.raises(sqlite3.IntegrityError, match="append-only"):
            execute(project.root / LOG, change)


@pytest.mark.req("REQ-TASK-08")
def test_the_log_keeps_text_that_is_not_utf8(task_at):
    workflow = task_at("CLAIMED").workflow()
    hypothesis = os.fsdecode(b"caf\xe9")
    workflow.disprove(hypothesis)
    assert workflow.status().task.hypotheses == [hypothesis]


@pytest.mark.req("REQ-TASK-08")
def test_an_event_that_could_not_be_read_is_never_written(task_at):
    task = task_at("SPEC_REVIEW")
    with pytest.raises(ValueError, match="verdict"):
        task.workflow().review("spec", "maybe", "bo", note="")
    assert task.status() == (0, "SPEC_REVIEW")


@pytest.mark.req("REQ-TASK-08", "REQ-TASK-12")
def test_a_log_of_the_first_release(project, task_at):
    task_at("CLAIMED")
    shutil.copyfile(REPOSITORY / "fixtures/formats/tasks-1.sqlite", project.root / LOG)
    assert project.codegenie("task", "metrics").words.count("100% ") == 5


@pytest.mark.req("REQ-TASK-09", "REQ-TASK-12")
def test_a_bundle_of_the_first_release():
    stored = json.loads((REPOSITORY / "fixtures/formats/bundle-1.json").read_text())
    jsonschema.validate(stored, load_schema("bundle"))
    opened = asdict(TypeAdapter(Bundle).validate_python(stored))
    assert (opened.pop("old_test_failures"), opened.pop("omitted_checks")) == ([], [])
    added = {"gates": ["at"], "reviews": ["at", "stands"], "requirements": ["checked", "mutation", "waiver"]}
    for part, keys in added.items():
        for row in opened[part]:
            assert [row.pop(key) for key in keys] == [None] * len(keys)
    for gate in opened["gates"]:
        assert {command.pop("about") for command in gate["commands"]} <= {None}
    assert opened == stored


@pytest.mark.req("REQ-TASK-09")
def test_the_bundle_schema_matches_its_record():
    assert_schema_matches("bundle", Bundle)


@pytest.mark.req("REQ-TASK-10")
def test_metrics_without_a_log(project):
    assert project.codegenie("task", "metrics").words.count("no data") == 5
    assert LOG not in project.files()


@pytest.mark.req("REQ-TASK-12", "REQ-TASK-16")
def test_a_task_that_the_first_release_began_goes_on(project, task_at):
    task = task_at("REGRESSION_GREEN")
    with closing(sqlite3.connect(project.root / LOG, isolation_level=None)) as connection:
        connection.execute("DROP TRIGGER no_update")
        added = "'$.checks', '$.omitted_checks', '$.old_test_failures', '$.stubbed'"
        added += ", '$.requirements[0].checked', '$.requirements[0].mutation', '$.requirements[0].waiver'"
        connection.execute(f"UPDATE events SET details = json_remove(details, {added})")
    assert task.advance("--all") == (0, "SPEC_REVIEW")
    task.review("spec")
    task.review("quality")
    assert task.bundle() == (0, "READY_FOR_TEST")
    assert [each["check"] for each in task.data["omitted_checks"]] == ["checked", "mutation", "old-tests"]
    assert "an earlier release passed REGRESSION_GREEN without it" in task.data["remaining_risks"][-1]
