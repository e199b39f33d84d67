import csv

import pytest

SETTINGS = """
    [probes.entry_points]
    api = ["input", "boundary"]
    queue = "concurrency"
    cron = []
"""
FAILURES = {
    "promoted": ('caller="web", consequence="user-visible"', "promoted"),
    "data": ('caller="web", consequence="data", dismissed="no"', "promoted"),
    "sensitive": ('caller="web", consequence="billing"', "promoted"),
    "gap": ('caller="web", consequence="data", guard="the proxy"', "gap"),
    "gap_dismissed": ('guard="the proxy", dismissed="known"', "dismissed"),
    "no_caller": ('consequence="data"', "dismissed"),
    "minor": ('caller="web", consequence="internal"', "dismissed"),
    "no_consequence": ('caller="web"', "dismissed"),
    "unsure_reach": ('consequence="security", dismissed="no"', "escalated"),
    "once": ('caller="web", consequence="data"', "dismissed"),
    "once_sensitive": ('caller="web", consequence="auth", guard="the proxy", dismissed="no"', "escalated"),
}


def probes(project, *args):
    run = project.codegenie("probes", "--json", *args)
    run.rows = {row["nodeid"].rpartition("::test_")[2]: row for row in run.envelope["data"].get("probes", ())}
    return run


def write_failures(project, *names):
    tests = ["import os\ndef first_time(name):\n    open('calls', 'a').write(f'{name} {os.getpid()}\\n')"]
    tests.append("    return open('calls').read().split().count(name) == 1")
    for name in names:
        check = f"not first_time({name!r})" if "once" in name else f"first_time({name!r}) is None"
        tests.append(f'@pytest.mark.probe("api", "malformed-input", {FAILURES[name][0]})')
        tests.append(f"def test_{name}(): assert {check}")
    project.tests("\n".join(tests))


@pytest.mark.req("REQ-PROBE-04", "REQ-PROBE-05")
def test_dispositions(project):
    write_failures(project, *FAILURES)
    run = probes(project, "--timeout=60")
    assert (run.status, {name: row["disposition"] for name, row in run.rows.items()}) == (
        1,
        {name: disposition for name, (_, disposition) in FAILURES.items()},
    )
    reasons = [run.rows[name]["reason"] for name in ("once", "no_caller", "gap_dismissed")]
    assert reasons == ["did not reproduce", "no caller named", "known"]
    assert len({row["evidence_id"] for row in run.rows.values()}) == len(FAILURES)
    calls = [line.split() for line in (project.root / "calls").read_text().splitlines()]
    assert (len(calls), len({pid for _, pid in calls})) == (2 * len(FAILURES), 1 + len(FAILURES))


@pytest.mark.req("REQ-PROBE-04", "REQ-PROBE-02")
@pytest.mark.parametrize(
    ("names", "floor", "status"),
    [(["gap", "promoted"], "data", 0), (["data"], "data", 1), (["unsure_reach"], "sensitive", 1)],
)
def test_floor_and_exit_status(project, names, floor, status):
    write_failures(project, *names)
    project.write("codegenie.toml", "probes = { budget = 200 }")
    run = project.codegenie("probes", f"--floor={floor}")
    assert (run.status, f"Limits: timeout none, budget 200 s, floor {floor}" in run.words) == (status, True)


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


@pytest.mark.req("REQ-PROBE-03")
def test_probes_that_did_not_run(project):
    project.write("pytest.ini", "[pytest]\naddopts = -p codegenie -x -m 'not probe'\n")
    mark = '@pytest.mark.probe("api", "extreme-size")\n'
    project.tests(f'pytest.importorskip("absent")\n{mark}def test_module(): pass', "tests/test_absent.py")
    project.tests("""
        import os, threading, time
        pytestmark = pytest.mark.probe("api", "extreme-size")
        @pytest.fixture
        def broken(): raise OSError("no server")
        def test_skipped(): pytest.skip("later")
        def test_fixture(broken): pass
        def test_hangs(): time.sleep(600)
        def test_exits(): os._exit(0)
        @pytest.mark.xfail
        def test_expected(): assert False
        def test_gives_up(): pytest.xfail("known crash")
        def test_thread():
            (thread := threading.Thread(target=lambda: 1 / 0)).start()
            thread.join()
        async def test_async(): pass
        def test_last(): pass
    """)
    run = probes(project, "--timeout=1")
    assert (run.status, {name: row["status"] for name, row in run.rows.items()}) == (
        1,
        dict.fromkeys(["module", "skipped", "fixture", "async"], "not-run")
        | dict.fromkeys(["hangs", "exits", "expected", "gives_up", "thread"], "failed")
        | {"last": "passed"},
    )
    assert ("no server" in run.rows["fixture"]["reason"], run.rows["fixture"]["evidence_id"]) == (True, None)
    run = probes(project, "--budget=4")
    assert [run.rows[name]["reason"] for name in ("hangs", "last")] == ["the budget of 4 s ran out"] * 2
    project.tests("import absent")
    assert "COLLECTION_FAILED" in [error["code"] for error in probes(project, "--plan").envelope["errors"]]


@pytest.mark.req("REQ-PROBE-03", "REQ-PROBE-04")
def test_a_failure_that_cannot_be_replayed_does_not_pass(project):
    project.tests("""
        import os
        @pytest.fixture
        def server(): os.mkdir("port")
        @pytest.mark.probe("api", "extreme-size", caller="web", consequence="data")
        def test_it(server): assert False
    """)
    run = probes(project, "--timeout=60")
    assert (run.status, run.rows["it"]["reason"]) == (1, "could not be replayed")


@pytest.mark.req("REQ-PROBE-06")
@pytest.mark.parametrize(
    ("arguments", "settings", "says"),
    [
        ('"api", "malformed"', "", "tests/test_it.py:2: 'malformed' is no category"),
        ('"api", "stale-state", consequence="securty"', "", "Did you mean security?"),
        ('"api", "stale-state", calller="web"', "", "Did you mean caller?"),
        ('"api", "stale-state", dismissed=""', "", "dismissed must be a string"),
        ('"api"', "", "takes an entry point and a category"),
        ('"api", "stale-state"', '\n[probes]\nentry_points = { api = ["inputs"] }', "codegenie.toml:2"),
        ('"api", "stale-state"', "probes = { timout = 1 }", "Did you mean timeout?"),
        ('"api", "stale-state"', "probes = { timeout = 0 }", "above 0"),
    ],
)
def test_slips_are_refused(project, arguments, settings, says):
    project.write("codegenie.toml", settings.encode())
    project.tests(f"@pytest.mark.probe({arguments})\ndef test_it(): pass")
    run = project.codegenie("probes", "--timeout=60")
    assert (run.status, says in run.words) == (3 if settings else 2, True)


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
