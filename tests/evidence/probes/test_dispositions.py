"""What becomes of a probe that failed."""

import pytest

from evidence_projects import probes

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
FIRST_TIME = """
import os
def first_time(name):
    open("calls", "a").write(f"{name} {os.getpid()}\\n")
    return open("calls").read().split().count(name) == 1
"""


def write_failures(project, *names):
    """Write a failing probe for each name. Those with `once` in their name pass when they are replayed."""
    lines = [FIRST_TIME]
    for name in names:
        check = f"first_time({name!r}) is None"
        if "once" in name:
            check = f"not first_time({name!r})"
        lines.append(f'@pytest.mark.probe("api", "malformed-input", {FAILURES[name][0]})')
        lines.append(f"def test_{name}(): assert {check}")
    project.tests("\n".join(lines))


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
