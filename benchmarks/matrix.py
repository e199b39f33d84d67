"""What a traced run, and an untraced one, cost beside plain pytest."""

from __future__ import annotations

import json
from functools import partial
from pathlib import Path

from benchmarks.environments import pytest_in
from benchmarks.pairs import Ratio, cost_of, cpu_ratio, in_turns, memory_ratio, paired
from benchmarks.projects import require, write_project

_OPTIONS = {
    "ours": ["--req-matrix", "--req-report=json:out/trace.json"],
    "pytest-verifies": ["--verifies-baseline=specs/baseline.json", "--verifies-json=out/trace.json"],
    "pytest-gxp": ["--gxp", "--gxp-spec-files=specs", "--gxp-report-files=out", "--gxp-output-formats=json"],
}
# A run of a third of a second is noisier, and cheap to repeat.
_SHORT_RUNS = 7


def whole_suite(folder: Path, pairs: int) -> list[Ratio]:
    runs = [partial(cost_of, pytest_in("plain"), write_project(folder / "plain", 100))]
    for name, options in _OPTIONS.items():
        runs.append(partial(cost_of, pytest_in(name, *options), write_project(folder / name, 100, name)))
    rounds = in_turns(runs, pairs)
    trace = json.loads((folder / "ours/out/trace.json").read_text())
    require((trace["summary"]["verified"], len(trace["tests"])) == (2000, 10_000), "our trace")
    for name in _OPTIONS:
        require(any("FS-2000" in file.read_text() for file in (folder / name).glob("out/*.json")), name)
    ratios = []
    for position, name in enumerate(("plain pytest", "", "pytest-verifies", "pytest-gxp")):
        results, title = [(costs[position], costs[1]) for costs in rounds], f"10,000 tests against {name}"
        cpu, memory = (1, 1) if position else (1.1, 1.3)
        ratios += [cpu_ratio(title, results, cpu), memory_ratio(title, results, memory)] if name else []
    return ratios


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
