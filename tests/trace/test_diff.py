import pytest

from lending_project import SPEC, write_lending_project


@pytest.fixture
def project(project):
    return write_lending_project(project)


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
