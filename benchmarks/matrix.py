"""What a traced run, and an untraced one, cost beside plain pytest."""

from __future__ import annotations

import json
from collections.abc import Callable
from functools import partial
from pathlib import Path

from benchmarks.environments import pytest_in
from benchmarks.pairs import Cost, Ratio, cost_of, cpu_ratio, in_turns, memory_ratio, paired
from benchmarks.projects import require, write_project

_OPTIONS = {
    "ours": ["--req-matrix", "--req-report=json:out/trace.json"],
    "pytest-verifies": ["--verifies-baseline=specs/baseline.json", "--verifies-json=out/trace.json"],
    "pytest-gxp": ["--gxp", "--gxp-spec-files=specs", "--gxp-report-files=out", "--gxp-output-formats=json"],
}
# A run of a third of a second is noisier, and cheap to repeat.
_SHORT_RUNS = 7


def _suite_run(folder: Path, name: str) -> Callable[[], Cost]:
    project = write_project(folder / name, 100, "ours" if name == "plain" else name)
    return partial(cost_of, pytest_in(name, *_OPTIONS.get(name, ())), project)


def whole_suite(folder: Path, pairs: int) -> list[Ratio]:
    # Single pairs vary by more than the cost that is measured.
    results = paired(_suite_run(folder, "plain"), _suite_run(folder, "ours"), pairs * 2)
    trace = json.loads((folder / "ours/out/trace.json").read_text())
    require((trace["summary"]["verified"], len(trace["tests"])) == (2000, 10_000), "our trace")
    title = "10,000 tests against plain pytest"
    return [cpu_ratio(title, results, 1.1), memory_ratio(title, results, 1.3)]


def peers(folder: Path, pairs: int) -> list[Ratio]:
    rounds = in_turns([_suite_run(folder, name) for name in _OPTIONS], pairs)
    for name in _OPTIONS:
        require(any("FS-2000" in file.read_text() for file in (folder / name).glob("out/*.json")), name)
    return [
        ratio(f"10,000 tests against {name}", [(costs[position], costs[0]) for costs in rounds], 1)
        for position, name in enumerate(_OPTIONS)
        if name != "ours"
        for ratio in (cpu_ratio, memory_ratio)
    ]


def unused(folder: Path, pairs: int) -> list[Ratio]:
    (folder / "pytest.ini").touch()
    (folder / "test_one.py").write_text("def test_one():\n    assert len('ab') == 2\n")
    plain, ours = (partial(cost_of, pytest_in(name), folder) for name in ("plain", "ours"))
    return [
        cpu_ratio(
            "Installed but unused, against not installed", paired(plain, ours, pairs * _SHORT_RUNS), 1.03
        )
    ]


def one_file(folder: Path, pairs: int) -> list[Ratio]:
    write_project(folder, 100, files_per_area=10)
    plain = pytest_in("ours", "tests/test_area50_0.py")
    results = paired(
        partial(cost_of, plain, folder), partial(cost_of, [*plain, "--req-matrix"], folder), pairs * 2
    )
    cost_of([*plain, "--req-report=json"], folder)
    summary = json.loads((folder / "reports/req-trace.json").read_text())["summary"]
    require(summary["by_verdict"] == {"incomplete": 1998, "verified": 2}, "the other files' markers")
    return [cpu_ratio("One file of 1,000, against no --req-matrix", results, 1.5)]
