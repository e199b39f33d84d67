"""`codegenie show` on 2,000 requirements with 10,000 tests, against one second."""

from __future__ import annotations

import json
import shutil
import subprocess
from pathlib import Path
from typing import Any

from benchmarks.environments import codegenie, pytest_in
from benchmarks.measuring import Ratio, cost_of, in_turns, require
from benchmarks.projects import REQUIREMENTS_PER_AREA, TESTS_PER_REQUIREMENT, write_project

_AREAS = 100
_KEY = "FS-1234"


def run(folder: Path, runs: int) -> list[Ratio]:
    """Show one requirement before any run, after one with a map, after an edit, and from a trace alone."""
    write_project(folder, _AREAS)
    _add_code(folder)
    subprocess.run(["git", "init", "--quiet"], cwd=folder, check=True)
    ratios = [_measure("before any run", folder, runs)]
    require(_shown(folder)["result"] is None, "no result")

    cost_of(pytest_in("mapping", "--req-code", "--req-report=json", "-o", "pythonpath=."), folder)
    ratios.append(_measure("with a result and a map", folder, runs))
    require(_shown(folder)["result"]["current"], "a current result")

    helpers = folder / "shop/helpers.py"
    helpers.write_text(helpers.read_text().replace("return text", "return text[:]"))
    ratios.append(_measure("after an edit that every test runs", folder, runs))
    shown = _shown(folder)
    require(not shown["result"]["current"] and shown["code"][0]["outdated"], "outdated evidence")

    shutil.rmtree(folder / ".pytest_cache")
    ratios.append(_measure("the same, with the result in a trace", folder, runs))
    require(_shown(folder)["result"]["trace"] is not None, "a result from the trace")
    return ratios


def _add_code(folder: Path) -> None:
    """Give each requirement a function of its own, which calls one that all of them share."""
    (folder / "shop").mkdir()
    (folder / "shop/helpers.py").write_text("def clean(text):\n    return text\n")
    functions = [
        f"\n\ndef size_{n}(text):\n    return len(clean(text))\n" for n in range(REQUIREMENTS_PER_AREA)
    ]
    for area in range(_AREAS):
        (folder / f"shop/area{area}.py").write_text("from shop.helpers import clean\n" + "".join(functions))
        tests = folder / f"tests/test_area{area}_0.py"
        source = f"from shop import area{area}\n{tests.read_text()}"
        for number in range(REQUIREMENTS_PER_AREA):
            source = source.replace("assert len(", f"assert area{area}.size_{number}(", TESTS_PER_REQUIREMENT)
        tests.write_text(source)


def _shown(folder: Path) -> Any:
    printed = subprocess.check_output(codegenie("show", _KEY, "--json"), cwd=folder)
    return json.loads(printed)["data"]["requirements"][0]


def _measure(state: str, folder: Path, runs: int) -> Ratio:
    (costs,) = in_turns([lambda: cost_of(codegenie("show", _KEY), folder)], runs)
    require(len(_shown(folder)["tests"]) == TESTS_PER_REQUIREMENT, "all of its tests")
    return Ratio(f"show, {state}, wall time", "s", [1.0], [cost.wall_seconds for cost in costs], 1)
