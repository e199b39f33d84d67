"""Generated projects: for each area a spec of 20 requirements, with five trivial tests each."""

from __future__ import annotations

import json
from pathlib import Path

REQUIREMENTS_PER_AREA = 20
TESTS_PER_REQUIREMENT = 5
_PEER_MARKERS = {"pytest-verifies": 'verifies("{}")', "pytest-gxp": 'requirements(["{}"])'}
_TEST = '\n\n@pytest.mark.{marker}\ndef test_{number}_{copy}():\n    assert len("ab") == 2\n'


def write_project(folder: Path, areas: int, contender: str = "ours", files_per_area: int = 1) -> Path:
    """Write a project, and return its folder. A peer gets the same one, in its own marker and format."""
    for name in ("specs", "tests"):
        (folder / name).mkdir(parents=True)
    (folder / "pytest.ini").write_text("[pytest]\ntestpaths = tests\nmarkers = req\n")
    marker = _PEER_MARKERS.get(contender, 'req("{}")')
    for area in range(areas):
        for part in range(files_per_area):
            ids = _ids_of(area)[part::files_per_area]
            (folder / f"tests/test_area{area}_{part}.py").write_text(_test_module(ids, marker))
    if contender == "pytest-verifies":
        _write_verifies_baseline(folder / "specs", areas)
    elif contender == "pytest-gxp":
        _write_gxp_spec(folder / "specs", areas)
    else:
        _write_our_specs(folder / "specs", areas)
    return folder


def _ids_of(area: int) -> list[str]:
    first = area * REQUIREMENTS_PER_AREA + 1
    return [f"FS-{number:03}" for number in range(first, first + REQUIREMENTS_PER_AREA)]


def _all_ids(areas: int) -> list[str]:
    return [name for area in range(areas) for name in _ids_of(area)]


def _text_of(name: str) -> str:
    return f"The system shall handle `case {name}` within a second."


def _test_module(ids: list[str], marker: str) -> str:
    source = "import pytest\n"
    for number, name in enumerate(ids):
        for copy in range(TESTS_PER_REQUIREMENT):
            source += _TEST.format(marker=marker.format(name), number=number, copy=copy)
    return source


def _write_our_specs(folder: Path, areas: int) -> None:
    for area in range(areas):
        items = "".join(f"- **{name}** {_text_of(name)}\n" for name in _ids_of(area))
        (folder / f"area{area}.md").write_text(f"# Area {area}\n\n{items}")


def _write_verifies_baseline(folder: Path, areas: int) -> None:
    requirements = [{"id": name, "text": _text_of(name)} for name in _all_ids(areas)]
    (folder / "baseline.json").write_text(json.dumps({"requirements": requirements}))


def _write_gxp_spec(folder: Path, areas: int) -> None:
    sections = "".join(
        f"### {name}: Case\n\n#### Description\n{_text_of(name)}\n\n" for name in _all_ids(areas)
    )
    (folder / "functional_specification.md").write_text(f"# Functions\n\n## Version: 1.0\n\n{sections}")
