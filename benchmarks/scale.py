"""Our own cost at 100,000 tests against that at 10,000. Linear growth would be 10."""

from __future__ import annotations

import json
from pathlib import Path

from benchmarks.environments import codegenie, pytest_in
from benchmarks.pairs import Cost, Ratio, cost_of, cpu_ratio, memory_ratio, paired
from benchmarks.projects import require, write_project

_SHARDS, _MOST_PAIRS = 50, 3
_KINDS = ("json", "html", "md", "csv", "junit", "sarif", "needs", "github")
# pytest's own cost varies by more than ours amounts to, so the difference of two runs would be noise. This
# records each test as passed without running it, and times the hooks in which we do our work.
_CONFTEST = """
import json, resource, time
import pytest

spent = {"cpu": 0.0, "kib": 0}

def measured():
    usage = resource.getrusage(resource.RUSAGE_SELF)
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss

def pytest_configure(config):
    def before(name, *_):
        if name in ("pytest_collection_finish", "pytest_runtestloop", "pytest_sessionfinish"):
            spent["before"] = measured()

    def after(_, name, *__):
        if name in ("pytest_collection_finish", "pytest_runtestloop", "pytest_sessionfinish"):
            (cpu, kib), (cpu_before, kib_before) = measured(), spent.pop("before")
            spent.update(cpu=spent["cpu"] + cpu - cpu_before, kib=spent["kib"] + kib - kib_before)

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


def _traced(project: Path) -> Cost:
    cost_of(pytest_in("ours", "--req-matrix", *(f"--req-report={kind}" for kind in _KINDS)), project)
    spent = json.loads((project / "spent.json").read_text())
    reading = cost_of(codegenie("specs"), project)
    return Cost(spent["cpu"] + reading.cpu_seconds, spent["kib"] + reading.peak_kib)


def _write_shards(project: Path) -> None:
    """As a splitter's shards would be: each lists every test, and ran a fiftieth of them."""
    trace = json.loads((project / "reports/req-trace.json").read_text())
    require(trace["summary"]["percent"] == 100, "the traced run")
    tests = trace.pop("tests")
    ran = [json.dumps(test) for test in tests]
    idle = [
        json.dumps(test | {"outcome": "not-run", "message": "deselected", "attempts": []}) for test in tests
    ]
    for shard in range(_SHARDS):
        rows = (ran[n] if n % _SHARDS == shard else idle[n] for n in range(len(tests)))
        (project / f"shard{shard}.json").write_text(
            f'{json.dumps(trace)[:-1]}, "tests": [{",".join(rows)}]}}'
        )


def run(folder: Path, pairs: int) -> list[Ratio]:
    small, large = (write_project(folder / str(areas), areas) for areas in (100, 1000))
    for project in (small, large):
        (project / "conftest.py").write_text(_CONFTEST)
    traced = paired(lambda: _traced(small), lambda: _traced(large), min(pairs, _MOST_PAIRS))
    for project in (small, large):
        _write_shards(project)
    merge = codegenie(
        "merge", *(f"shard{n}.json" for n in range(_SHARDS)), "--output=merged.json", "--strict"
    )
    merged = [(cost_of(merge, small), cost_of(merge, large))]
    return [
        ratio(f"100,000 tests against 10,000, {name}", results, 12)
        for name, results in (("all reports", traced), ("merging 50 shards", merged))
        for ratio in (cpu_ratio, memory_ratio)
    ]
