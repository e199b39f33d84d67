"""10,000 trivial tests over 2,000 requirements, with JSON written, against plain pytest."""

from __future__ import annotations

import json
import sys
from pathlib import Path

from benchmarks.pairs import Ratio, cost_of, cpu_ratio, memory_ratio, paired

# Only the plugin under test is loaded: others would pad both sides and flatter the ratio.
PYTEST = [sys.executable, "-m", "pytest", "-q", "--disable-plugin-autoload"]


def write_project(folder: Path, areas: int = 100, requirements: int = 20, tests: int = 5) -> None:
    (folder / "pytest.ini").write_text("[pytest]\ntestpaths = tests\nmarkers = req\n")
    for name in ("specs", "tests"):
        (folder / name).mkdir()
    for area in range(areas):
        ids = [f"REQ-AREA{area}-{number:02}" for number in range(requirements)]
        items = (f"- **{name}** The system shall handle `case {name}` within a second.\n" for name in ids)
        (folder / f"specs/area{area}.md").write_text(f"# Area {area}\n\n{''.join(items)}")
        functions = (
            f'\n\n@pytest.mark.req("{name}")\ndef test_{number}_{copy}():\n    assert len("ab") == 2\n'
            for number, name in enumerate(ids)
            for copy in range(tests)
        )
        (folder / f"tests/test_area{area}.py").write_text(f"import pytest\n{''.join(functions)}")


def run(folder: Path, pairs: int) -> list[Ratio]:
    write_project(folder)
    traced = [*PYTEST, "-p", "codegenie", "--req-matrix", "--req-report=json"]
    results = paired(lambda: cost_of(PYTEST, folder), lambda: cost_of(traced, folder), pairs)
    trace = json.loads((folder / "reports/req-trace.json").read_text())
    if (trace["summary"]["verified"], len(trace["tests"])) != (2000, 10_000):
        raise SystemExit(f"The traced run did not do the work: {trace['summary']}")
    name = "10,000 tests against plain pytest"
    return [cpu_ratio(name, results, 1.2), memory_ratio(name, results)]
