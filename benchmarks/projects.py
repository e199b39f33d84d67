"""Generated projects: for each area a spec of 20 requirements, with five trivial tests each."""

from __future__ import annotations

import json
from pathlib import Path

_REQUIREMENTS = 20
_CHECK = 'assert len("ab") == 2'
_MARKERS = {"pytest-verifies": 'verifies("{}")', "pytest-gxp": 'requirements(["{}"])'}


def write_project(folder: Path, areas: int, contender: str = "ours", files_per_area: int = 1) -> Path:
    """Each peer gets the same tests and requirements, in its own marker and format."""
    for name in ("specs", "tests"):
        (folder / name).mkdir(parents=True)
    (folder / "pytest.ini").write_text("[pytest]\ntestpaths = tests\nmarkers = req\n")
    marker = _MARKERS.get(contender, 'req("{}")')
    texts: dict[str, str] = {}
    for area in range(areas):
        ids = [f"FS-{area * _REQUIREMENTS + number + 1:03}" for number in range(_REQUIREMENTS)]
        texts |= {name: f"The system shall handle `case {name}` within a second." for name in ids}
        if contender == "ours":
            items = "".join(f"- **{name}** {texts[name]}\n" for name in ids)
            (folder / f"specs/area{area}.md").write_text(f"# Area {area}\n\n{items}")
        for part in range(files_per_area):
            functions = (
                f"\n\n@pytest.mark.{marker.format(name)}\ndef test_{number}_{copy}():\n    {_CHECK}\n"
                for number, name in enumerate(ids[part::files_per_area])
                for copy in range(5)
            )
            (folder / f"tests/test_area{area}_{part}.py").write_text(f"import pytest\n{''.join(functions)}")
    if contender == "pytest-verifies":
        listed = [{"id": name, "text": text} for name, text in texts.items()]
        (folder / "specs/baseline.json").write_text(json.dumps({"requirements": listed}))
    elif contender == "pytest-gxp":
        sections = "".join(
            f"### {name}: Case\n\n#### Description\n{text}\n\n" for name, text in texts.items()
        )
        (folder / "specs/functional_specification.md").write_text(
            f"# Functions\n\n## Version: 1.0\n\n{sections}"
        )
    return folder


def require(condition: bool, what: str) -> None:
    if not condition:
        raise SystemExit(f"The benchmark did not do its work: {what}.")
