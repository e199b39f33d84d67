"""What a traced run, and an untraced one, cost beside plain pytest."""

from __future__ import annotations

import json
from functools import partial
from pathlib import Path

from benchmarks.environments import installed_package, pytest_in
from benchmarks.measuring import Job, Ratio, cost_of, cpu_ratio, in_turns, memory_ratio, require
from benchmarks.projects import REQUIREMENTS_PER_AREA, TESTS_PER_REQUIREMENT, write_project

AREAS = 100
_OPTIONS = {
    "plain": [],
    "ours": ["--req-matrix", "--req-report=json:out/trace.json"],
    "pytest-verifies": ["--verifies-baseline=specs/baseline.json", "--verifies-json=out/trace.json"],
    "pytest-gxp": ["--gxp", "--gxp-spec-files=specs", "--gxp-report-files=out", "--gxp-output-formats=json"],
}
_PEERS = ("pytest-verifies", "pytest-gxp")
_SMALL_SETTINGS = 'specs = ["specs"]\nfail_under = 80\n'
# A run of a third of a second is noisier, and cheap to repeat.
_SHORT_RUN_FACTOR = 7


def whole_suite(folder: Path, runs: int) -> list[Ratio]:
    """Trace a large suite, in a project without settings and in one with a few."""
    jobs = [
        _suite_job(folder / "plain", "plain"),
        _suite_job(folder / "bare", "ours"),
        _suite_job(folder / "configured", "ours"),
    ]
    (folder / "configured/codegenie.toml").write_text(_SMALL_SETTINGS)
    # Single runs vary by more than the cost that is measured.
    plain, bare, configured = in_turns(jobs, runs * 2)
    for name in ("bare", "configured"):
        trace = json.loads((folder / name / "out/trace.json").read_text())
        require(trace["summary"]["verified"] == _requirement_count(), f"the verdicts of the {name} project")
        require(len(trace["tests"]) == _test_count(), f"the tests of the {name} project")
    title = f"{_test_count():,} tests against plain pytest"
    return [
        cpu_ratio(f"{title}, no settings", plain, bare, 1.1),
        memory_ratio(f"{title}, no settings", plain, bare, 1.3),
        cpu_ratio(f"{title}, with settings", plain, configured, 1.1),
        memory_ratio(f"{title}, with settings", plain, configured, 1.3),
    ]


def peers(folder: Path, runs: int) -> list[Ratio]:
    """Trace the same suite with this plugin and with each of its peers."""
    contenders = ("ours", *_PEERS)
    ours, *theirs = in_turns([_suite_job(folder / name, name) for name in contenders], runs)
    last_id = f"FS-{_requirement_count():03}"
    for name in contenders:
        require(any(last_id in file.read_text() for file in (folder / name).glob("out/*.json")), name)
    ratios = []
    for name, costs in zip(_PEERS, theirs, strict=True):
        title = f"{_test_count():,} tests against {name}"
        ratios += [cpu_ratio(title, costs, ours, 1), memory_ratio(title, costs, ours, 1)]
    return ratios


def unused(folder: Path, runs: int) -> list[Ratio]:
    """Run one test with the plugin installed but not asked for."""
    (folder / "pytest.ini").touch()
    (folder / "test_one.py").write_text("def test_one():\n    assert len('ab') == 2\n")
    jobs = [partial(cost_of, pytest_in(name), folder) for name in ("plain", "ours")]
    plain, ours = in_turns(jobs, runs * _SHORT_RUN_FACTOR)
    return [cpu_ratio("Installed but unused, against not installed", plain, ours, 1.03)]


def one_file(folder: Path, runs: int) -> list[Ratio]:
    """Trace one test file of a large suite, whose other files' markers must still be known."""
    write_project(folder, AREAS, files_per_area=10)
    command = pytest_in("ours", f"tests/test_area{AREAS // 2}_0.py")
    jobs = [partial(cost_of, command, folder), partial(cost_of, [*command, "--req-matrix"], folder)]
    untraced, traced = in_turns(jobs, runs * 2)
    cost_of([*command, "--req-report=json"], folder)
    summary = json.loads((folder / "reports/req-trace.json").read_text())["summary"]
    expected = {"incomplete": _requirement_count() - 2, "verified": 2}
    require(summary["by_verdict"] == expected, "the other files' markers")
    return [cpu_ratio(f"One file of {AREAS * 10:,}, against no --req-matrix", untraced, traced, 1.5)]


def no_bytecode(folder: Path, runs: int) -> list[Ratio]:
    """Trace a small suite where pytest cannot keep bytecode, as in many containers.

    pytest rewrites the assertions in a plugin's modules, so it ignores the bytecode that pip compiled. If it
    cannot save its own, it compiles every module that a run imports, on every run.
    """
    write_project(folder, 1)
    package = installed_package()
    for file in package.rglob("*-pytest-*.pyc"):
        file.unlink()
    jobs = [
        partial(cost_of, pytest_in("ours", *options), folder, write_bytecode=False)
        for options in (_OPTIONS["plain"], _OPTIONS["ours"])
    ]
    untraced, traced = in_turns(jobs, runs * 2)
    require(not any(package.rglob("*-pytest-*.pyc")), "running without pytest's bytecode")
    summary = json.loads((folder / "out/trace.json").read_text())["summary"]
    require(summary["verified"] == REQUIREMENTS_PER_AREA, "the verdicts")
    return [cpu_ratio("A small suite without bytecode, against no --req-matrix", untraced, traced)]


def _suite_job(folder: Path, contender: str) -> Job:
    """Write the large suite for a contender, and return the job that runs it."""
    write_project(folder, AREAS, contender)
    return partial(cost_of, pytest_in(contender, *_OPTIONS[contender]), folder)


def _requirement_count() -> int:
    return AREAS * REQUIREMENTS_PER_AREA


def _test_count() -> int:
    return _requirement_count() * TESTS_PER_REQUIREMENT
