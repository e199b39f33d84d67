"""What `--req-code` costs beside pytest-cov, and how it grows."""

from __future__ import annotations

import json
import re
import shutil
from functools import partial
from pathlib import Path

from benchmarks.environments import pytest_in
from benchmarks.measuring import Cost, Ratio, cost_of, cpu_ratio, in_turns, require
from benchmarks.projects import REQUIREMENTS_PER_AREA, TESTS_PER_REQUIREMENT, write_project

_MAP = ".codegenie/evidence/code.json"
_TESTS_PER_AREA = REQUIREMENTS_PER_AREA * TESTS_PER_REQUIREMENT
_SHARED = "def log(text):\n    return text.strip()\n"
_FUNCTION = '\n\ndef price_{number}(n):\n    log("price")\n    total = n * {number}\n    return total + 1\n'


def beside_cov(folder: Path, runs: int) -> list[Ratio]:
    """Record a suite with no earlier map, and measure it with pytest-cov and a context for each test."""
    areas = 30
    _write_suite(folder, areas)
    theirs = partial(cost_of, pytest_in("with-cov", "--cov", "--cov-context=test"), folder)
    by_cov, by_us = in_turns([theirs, partial(_record, folder)], runs)
    return [
        cpu_ratio(f"{areas * _TESTS_PER_AREA:,} tests against --cov --cov-context=test", by_cov, by_us, 1.15)
    ]


def growth(folder: Path, runs: int) -> list[Ratio]:
    """Record 100,000 tests, and a tenth of them. The code grows with the suite. It runs once, and cold."""
    projects = [_write_suite(folder / str(areas), areas) for areas in (100, 1000)]
    small, large = in_turns([partial(_record, project) for project in projects], 1, warm_up=False)
    sizes = [(project / _MAP).stat().st_size / 1e6 for project in projects]
    title = "100,000 tests against a tenth of the size"
    return [
        cpu_ratio(title, small, large, 12),
        Ratio(f"{title}, the map's size", "MB", sizes[:1], sizes[1:], 12),
    ]


def _record(folder: Path) -> Cost:
    shutil.rmtree(folder / ".codegenie", ignore_errors=True)
    cost = cost_of(pytest_in("with-cov", "--req-code"), folder)
    stored = json.loads((folder / _MAP).read_bytes())
    last = stored["footprints"][stored["tests"][-1]["footprint"]]
    require("shop/shared.py::log" in [stored["places"][position] for position in last], "the map")
    return cost


def _write_suite(folder: Path, areas: int) -> Path:
    """Write a project in which each requirement has a function of its own, and all call one more."""
    write_project(folder, areas)
    with (folder / "pytest.ini").open("a") as settings:
        settings.write("pythonpath = .\n")
    (folder / "shop").mkdir()
    (folder / "shop/__init__.py").touch()
    (folder / "shop/shared.py").write_text(_SHARED)
    functions = "".join(_FUNCTION.format(number=number) for number in range(REQUIREMENTS_PER_AREA))
    for area in range(areas):
        (folder / f"shop/area{area}.py").write_text(f"from shop.shared import log\n{functions}")
        file = folder / f"tests/test_area{area}_0.py"
        source = re.sub(
            r"(def test_(\d+)_.*\n).*", r"\1    assert area.price_\2(1) == \2 + 1", file.read_text()
        )
        file.write_text(f"from shop import area{area} as area\n{source}")
    return folder
