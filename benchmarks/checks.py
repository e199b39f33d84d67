"""What watching checks costs beside a traced run."""

from __future__ import annotations

import json
from functools import partial
from pathlib import Path

from benchmarks.environments import pytest_in
from benchmarks.measuring import Ratio, cost_of, cpu_ratio, in_turns, require
from benchmarks.projects import REQUIREMENTS_PER_AREA, TESTS_PER_REQUIREMENT, write_project

_AREAS = 30
_CODE = "def cart():\n    return []\n\n\ndef add(cart, price):\n    cart.append(price)\n"
# The check's value takes some following, and a call before it might be a check too.
_BODY = """cart = shop.cart()
    shop.add(cart, 2)
    total = sum(cart)
    assert total == 2"""


def run(folder: Path, runs: int) -> list[Ratio]:
    """Run a suite of short tests with and without `--req-require=checked`, with bytecode kept and not."""
    ratios = []
    for name, write_bytecode in (("kept", True), ("not kept", False)):
        project = _write_suite(folder / name)
        command = pytest_in("ours", "--req-report=json:out/trace.json", "-o", "pythonpath=.")
        jobs = [
            partial(cost_of, [*command, f"--req-require={level}"], project, write_bytecode=write_bytecode)
            for level in ("verified", "checked")
        ]
        traced, watched = in_turns(jobs, runs)
        jobs[1]()
        requirements = json.loads((project / "out/trace.json").read_text())["requirements"]
        require(all(requirement["checked"] for requirement in requirements), "every requirement checked")
        tests = _AREAS * REQUIREMENTS_PER_AREA * TESTS_PER_REQUIREMENT
        ratios.append(
            cpu_ratio(f"{tests:,} tests against a traced run, bytecode {name}", traced, watched, 1.15)
        )
    return ratios


def _write_suite(folder: Path) -> Path:
    write_project(folder, _AREAS)
    (folder / "shop.py").write_text(_CODE)
    for file in folder.glob("tests/*.py"):
        file.write_text("import shop\n" + file.read_text().replace('assert len("ab") == 2', _BODY))
    return folder
