"""The grid, the refusals and the output of `codegenie probes`."""

import csv
from pathlib import Path

import pytest

from pytest_codegenie.commands import probes as probes_command
from pytest_codegenie.config import find_project

from evidence_projects import probes

SETTINGS = """
    [probes.entry_points]
    api = ["input", "boundary"]
    queue = "concurrency"
    cron = []
"""
WRONG_MARKERS = {
    '"api", "malformed"': "tests/test_it.py:2: 'malformed' is not a category",
    '"api", "stale-state", consequence="securty"': "Did you mean security?",
    '"api", "stale-state", calller="web"': "Did you mean caller?",
    '"api", "stale-state", dismissed=""': "dismissed must be a string",
    '"api"': "takes an entry point and a category",
}


@pytest.mark.req("REQ-PROBE-01", "REQ-PROBE-02", "REQ-PROBE-08")
def test_grid_plan_and_ordinary_runs(project):
    project.write("codegenie.toml", SETTINGS)
    project.tests("""
        @pytest.mark.probe("api", "extreme-size")
        def test_size(): open("ran", "w").close()
        @pytest.mark.probe("api", "stale-state")
        def test_misfit(): assert False
        @pytest.mark.probe(entry_point="<b>new", category="extreme-size")
        def test_unlisted(): pass
    """)
    refused = project.codegenie("probes")
    assert (refused.status, "--timeout" in refused.words, "--budget" in refused.words) == (2, True, True)
    plan = probes(project, "--plan")
    assert (plan.status, {row["status"] for row in plan.rows.values()}) == (0, {"not-run"})
    assert "ran" not in project.files()
    run = probes(project, "--timeout=60")
    assert [
        (c["entry_point"], c["category"], c["status"], c["applies"]) for c in run.envelope["data"]["grid"]
    ] == [
        ("api", "malformed-input", "unprobed", True),
        ("api", "extreme-size", "passed", True),
        ("api", "stale-state", "failed", False),
        ("api", "dependency-failure", "unprobed", True),
        ("api", "dependency-slowness", "unprobed", True),
        ("queue", "concurrent-actors", "unprobed", True),
        ("cron", "unclassified", "unprobed", True),
        ("<b>new", "unclassified", "passed", True),
    ]
    assert list(probes(project, "--plan", "--select=<*").rows) == ["unlisted"]
    assert project.codegenie("probes", "--plan", "--select=apy").status == 2
    assert "1 failed, 2 passed" in project.pytest("--strict-markers").words
    project.trace("-n2", "--req-report=html", "--req-report=md")
    page, markdown = ((project.root / f"reports/req-matrix.{kind}").read_text() for kind in ("html", "md"))
    assert ("1 of 5 cells that apply" in page, "&lt;b&gt;new</th>" in page) == (True, True)
    assert "| api | **unprobed** | passed | **failed** |" in markdown


@pytest.mark.req("REQ-PROBE-06")
def test_slips_in_markers_are_refused(project):
    lines = []
    for number, arguments in enumerate(WRONG_MARKERS):
        lines += [f"@pytest.mark.probe({arguments})", f"def test_{number}(): pass"]
    project.tests("\n".join(lines))
    run = project.codegenie("probes", "--timeout=60")
    assert run.status == 2
    for says in WRONG_MARKERS.values():
        assert says in run.words


@pytest.mark.req("REQ-PROBE-06")
@pytest.mark.parametrize(
    ("settings", "says"),
    [
        ('\n[probes]\nentry_points = { api = ["inputs"] }', "codegenie.toml:3"),
        ("probes = { timout = 1 }", "Did you mean timeout?"),
        ("probes = { timeout = 0 }", "above 0"),
    ],
)
def test_slips_in_settings_are_refused(project, settings, says):
    project.write("codegenie.toml", settings.encode())
    project.tests('@pytest.mark.probe("api", "stale-state")\ndef test_it(): pass')
    run = project.codegenie("probes", "--timeout=60")
    assert (run.status, says in run.words) == (3, True)


@pytest.mark.req("REQ-PROBE-07")
def test_findings_file(project):
    project.tests("""
        @pytest.mark.probe("=cmd|a\\tb", "extreme-size", caller='"web', dismissed="one\\ntwo")
        def test_it(): assert False
    """)
    assert project.codegenie("probes", "--timeout=60", "--output=out").status == 0
    (row,) = csv.DictReader((project.root / "out/findings.tsv").read_text().splitlines(), delimiter="\t")
    assert (row["entry_point"], row["caller"], row["disposition"]) == ("'=cmd|a b", "'\"web", "dismissed")
    assert project.codegenie("probes", "--plan", "--output=pytest.ini").status == 2


@pytest.mark.req("REQ-PROBE-07", "REQ-EVIDENCE-02")
def test_the_function_works_from_another_folder(project, tmp_path, monkeypatch, capfd):
    project.tests('@pytest.mark.probe("café", "extreme-size", caller="it\'s us")\ndef test_it(): pass')
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    result = probes_command.probes(find_project(project.root, project.root), timeout=60, output=Path("out"))
    # The ID is the one that version 0.1.0 gives.
    assert [(probe.status, probe.evidence_id) for probe in result.probes] == [("passed", "EV-1da087c71ee9")]
    assert (result.errors, result.entry_points) == ([], ["café"])
    assert "out/findings.tsv" in project.files()
    assert capfd.readouterr() == ("", "")
