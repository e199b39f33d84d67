"""`codegenie mutate` against a plain `mutmut run` on the same mutants, both from nothing."""

from __future__ import annotations

import json
import shutil
import sys
from pathlib import Path

from benchmarks.measuring import Cost, Ratio, cost_of, in_turns, require, wall_ratio

MODULES = 4
_MAX_RUNS = 5
_CODE = """
import functools


def fine(days, member):
    if days <= 0:
        return 0
    cents = days * 20
    return min(cents // 2 if member else cents, 1000)


@functools.cache
def label(days, member):
    cents = fine(days, member)
    return "free" if not cents else f"{cents / 100:.2f} EUR"
"""
# mutmut skips a decorated function, so it gets the same one in a form that it mutates.
_UNDECORATED_CODE = _CODE.replace("@functools.cache\n", "") + "\n\nlabel = functools.cache(label)\n"
_TESTS = """
import pytest
from library.area{area} import fine, label

@pytest.mark.req("REQ-A{area}-1")
@pytest.mark.parametrize(("days", "cents"), [(-1, 0), (0, 0), (1, 20), (7, 140)])
def test_fine(days, cents):
    assert fine(days, False) == cents

@pytest.mark.req("REQ-A{area}-2")
def test_member():
    assert fine(4, True) == 40

@pytest.mark.req("REQ-A{area}-3")
def test_label():
    assert (label(0, False), label(5, False)) == ("free", "1.00 EUR")

@pytest.mark.req("REQ-A{area}-4")
def test_cap():
    fine(90, False)
"""


def _write_library(folder: Path, code: str) -> Path:
    for name in ("library", "specs", "tests"):
        (folder / name).mkdir(parents=True)
    (folder / "library/__init__.py").touch()
    for area in range(MODULES):
        (folder / f"library/area{area}.py").write_text(code)
        (folder / f"tests/test_area{area}.py").write_text(_TESTS.format(area=area))
        items = "".join(f"- **REQ-A{area}-{number}** It shall work.\n" for number in range(1, 5))
        (folder / f"specs/area{area}.md").write_text(items)
    (folder / "pyproject.toml").write_text(
        '[tool.codegenie]\nwaivers = { "*-4" = "smoke" }\n'
        '[tool.mutmut]\nsource_paths = ["library"]\nprocess_isolation = "forkserver"\n'
    )
    return folder


def run(folder: Path, runs: int) -> list[Ratio]:
    """Mutate a small library with each tool, and remove its results after every run."""
    plain = _write_library(folder / "plain", _UNDECORATED_CODE)
    decorated = _write_library(folder / "decorated", _CODE)
    mutants = set()

    def with_mutmut() -> Cost:
        cost = cost_of([sys.executable, "-m", "mutmut", "run"], plain)
        results = (json.loads(file.read_bytes()) for file in plain.glob("mutants/**/*.meta"))
        mutants.add(frozenset(name for result in results for name in result["exit_code_by_key"]))
        shutil.rmtree(plain / "mutants")
        return cost

    def with_codegenie() -> Cost:
        cost = cost_of([sys.executable, "-m", "pytest_codegenie", "mutate"], decorated)
        stored = json.loads((decorated / ".codegenie/evidence/mutation.json").read_bytes())
        mutants.add(frozenset(name for entry in stored["requirements"] for name in entry["mutants"]))
        shutil.rmtree(decorated / ".codegenie")
        return cost

    theirs, ours = in_turns([with_mutmut, with_codegenie], min(runs, _MAX_RUNS))
    counts = sorted(len(names) for names in mutants)
    require(len(mutants) == 1, f"the same mutants on both sides, which ran {counts}")
    return [wall_ratio(f"{counts[0]} mutants against mutmut run", theirs, ours, 1.5)]
