"""`codegenie impact`: the requirements that a change can affect, and the changed code that none covers."""

from __future__ import annotations

import json
import sys
from dataclasses import dataclass, field

from pytest_codegenie import extensions
from pytest_codegenie._util import git
from pytest_codegenie._util.scratch import Scratch
from pytest_codegenie.config import Project
from pytest_codegenie.evidence.code.store import read_map
from pytest_codegenie.specs.loading import load_catalog
from pytest_codegenie.specs.model import Catalog
from pytest_codegenie.trace.evidence_records import CodePlace
from pytest_codegenie.workspace.observing import error_line


@dataclass
class AffectedRequirement:
    """One requirement that the change can affect."""

    id: str
    key: str
    title: str
    because: list[str]


@dataclass
class ImpactResult:
    """What `impact` found."""

    requirements: list[AffectedRequirement]
    untraced: list[CodePlace]
    #: The size of the whole catalog.
    total: int
    #: Why the whole suite is affected, if it is.
    everything: str
    warnings: list[str] = field(default_factory=list)


def impact(project: Project, base: str, timeout: float | None = None) -> ImpactResult:
    """Return what the change between a git ref and the working tree can affect. No test runs."""
    git.resolve(project.root, base)
    catalog = load_catalog(project, extensions.spec_readers())
    warnings = []
    if read_map(project.root) is None:
        warnings.append(
            "There is no map of the code, so untraced code is not known. Run `pytest --req-code`."
        )
    # Only pytest knows which files are tests, and `--req-affected` must give the same answer.
    with Scratch() as scratch:
        file = scratch.folder / "impact.json"
        job = json.dumps({"impact": str(file), "base": base})
        command = [
            sys.executable,
            "-m",
            "pytest",
            "-p",
            "codegenie",
            "--req-no-gate",
            f"--codegenie-job={job}",
        ]
        run = scratch.run(command, project.root, timeout=timeout)
        if file.exists():
            found = json.loads(file.read_bytes())
        else:
            everything = f"pytest does not start: {error_line(run)}"
            because = {requirement.key: [everything] for requirement in catalog.requirements}
            found = {"because": because, "everything": everything, "untraced": []}
    because = _with_parents(found["because"], catalog)
    requirements = []
    for each in catalog.requirements:
        if each.key in because:
            requirements.append(AffectedRequirement(each.id, each.key, each.title, because[each.key]))
    untraced = [CodePlace(**place) for place in found["untraced"]]
    return ImpactResult(requirements, untraced, len(catalog.requirements), found["everything"], warnings)


def _with_parents(because: dict[str, list[str]], catalog: Catalog) -> dict[str, list[str]]:
    """Add the requirements above the affected ones, since a parent's verdict follows its children."""
    parents = {each.key: each.parents for each in [*catalog.requirements, *catalog.clauses]}
    because = dict(because)
    waiting = sorted(because)
    while waiting:
        key = waiting.pop()
        for parent in parents.get(key, ()):
            if parent not in because:
                because[parent] = [f"its child {key} is affected"]
                waiting.append(parent)
    return because
