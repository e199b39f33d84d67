"""Our own cost at 100,000 tests against that at 10,000. Linear growth would be 10."""

from __future__ import annotations

import json
from functools import partial
from pathlib import Path

from benchmarks.environments import codegenie, pytest_in
from benchmarks.measuring import Cost, Ratio, cost_of, cpu_ratio, in_turns, memory_ratio, require
from benchmarks.projects import write_project

SMALL_AREAS = 100
SHARDS = 50
_MAX_RUNS = 3
_MAX_MERGE_RUNS = 2
_REPORT_KINDS = ("json", "html", "md", "csv", "junit", "sarif", "needs", "github")
# pytest's own cost varies by more than ours amounts to, so the difference of two runs would be noise. This
# records each test as passed without running it, and times the hooks in which we do our work.
_CONFTEST = """
import json, resource, time
import pytest

OUR_HOOKS = ("pytest_collection_finish", "pytest_runtestloop", "pytest_sessionfinish")
spent = {"cpu": 0.0, "kib": 0}

def measured():
    usage = resource.getrusage(resource.RUSAGE_SELF)
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss

def pytest_configure(config):
    def before(name, *_):
        if name in OUR_HOOKS:
            spent["before"] = measured()

    def after(_, name, *__):
        if name in OUR_HOOKS:
            cpu, kib = measured()
            cpu_before, kib_before = spent.pop("before")
            spent["cpu"] += cpu - cpu_before
            spent["kib"] += kib - kib_before

    config.pluginmanager.add_hookcall_monitoring(before, after)
    config.add_cleanup(lambda: open("spent.json", "w").write(json.dumps(spent)))

def pytest_runtestloop(session):
    controller = session.config.pluginmanager.get_plugin("codegenie-controller")
    for item in session.items:
        for when in ("setup", "call", "teardown"):
            report = pytest.TestReport(item.nodeid, item.location, {}, "passed", None, when)
            controller.pytest_runtest_logreport(report)
    return True
"""


def _cost_of_tracing(project: Path) -> Cost:
    """Return the cost of our hooks in a run that writes every report, plus that of reading the specs."""
    cost_of(pytest_in("ours", "--req-matrix", *(f"--req-report={kind}" for kind in _REPORT_KINDS)), project)
    spent = json.loads((project / "spent.json").read_text())
    reading = cost_of(codegenie("specs"), project)
    return Cost(spent["cpu"] + reading.cpu_seconds, spent["kib"] + reading.peak_kib)


def _write_shards(project: Path) -> None:
    """Split the project's trace as a test splitter would: each shard lists every test, and ran its share."""
    trace = json.loads((project / "reports/req-trace.json").read_text())
    require(trace["summary"]["percent"] == 100, "the traced run")
    tests = trace.pop("tests")
    ran = [json.dumps(test) for test in tests]
    idle = [
        json.dumps(test | {"outcome": "not-run", "message": "deselected", "attempts": []}) for test in tests
    ]
    # The tests are serialized once, and not for each shard. They go in before the closing brace.
    head = json.dumps(trace).removesuffix("}")
    for shard in range(SHARDS):
        rows = list(idle)
        rows[shard::SHARDS] = ran[shard::SHARDS]
        (project / f"shard{shard}.json").write_text(f'{head}, "tests": [{",".join(rows)}]}}')


def run(folder: Path, runs: int) -> list[Ratio]:
    """Trace a project and one ten times its size, and then merge the shards of each."""
    projects = [write_project(folder / str(areas), areas) for areas in (SMALL_AREAS, SMALL_AREAS * 10)]
    for project in projects:
        (project / "conftest.py").write_text(_CONFTEST)
    tracing = [partial(_cost_of_tracing, project) for project in projects]
    small_traced, large_traced = in_turns(tracing, min(runs, _MAX_RUNS))

    for project in projects:
        _write_shards(project)
    merge = codegenie("merge", *(f"shard{n}.json" for n in range(SHARDS)), "--output=merged.json", "--strict")
    merging = [partial(cost_of, merge, project) for project in projects]
    small_merged, large_merged = in_turns(merging, min(runs, _MAX_MERGE_RUNS), warm_up=False)

    title = "100,000 tests against 10,000"
    return [
        cpu_ratio(f"{title}, all reports", small_traced, large_traced, 12),
        memory_ratio(f"{title}, all reports", small_traced, large_traced, 12),
        cpu_ratio(f"{title}, merging {SHARDS} shards", small_merged, large_merged, 12),
        memory_ratio(f"{title}, merging {SHARDS} shards", small_merged, large_merged, 12),
    ]
