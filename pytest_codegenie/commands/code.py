"""`codegenie code`: the functions of the production code, each with the requirements whose tests run it."""

from __future__ import annotations

import os
from dataclasses import dataclass, field

from pytest_codegenie._util.words import first_few, natural_key, plural
from pytest_codegenie.config import Project
from pytest_codegenie.errors import UsageError
from pytest_codegenie.evidence.code.ranking import RankedCode
from pytest_codegenie.evidence.code.updating import current_map
from pytest_codegenie.observer.layout import is_under
from pytest_codegenie.trace.code_map import CHILD_PROCESS, SKIPPED, UNWATCHED, CodeMap


@dataclass
class MappedFunction:
    """One function of the production code."""

    path: str
    function: str
    line: int
    #: The keys of the requirements whose tests run it.
    requirements: list[str]
    #: Those of them that only an outdated part of the map gives.
    outdated: list[str]


@dataclass
class CodeResult:
    """What `code` found."""

    functions: list[MappedFunction]
    warnings: list[str] = field(default_factory=list)


def code(project: Project, path: str | None = None, *, untraced: bool = False) -> CodeResult:
    """Return the functions in a file or folder, which starts at the project, or only the untraced ones."""
    code_map = current_map(project)
    if code_map is None:
        raise UsageError("There is no map of the code.", "Run `pytest --req-code` first.")
    if path is not None and not os.path.exists(project.root / path):
        raise UsageError(f"There is no file or folder {path} in {project.root}.")
    ranked = RankedCode(code_map)
    listed = list(ranked.functions.values())
    if untraced:
        listed = ranked.untraced()
    functions = []
    for each in listed:
        if path is None or is_under(each.path, [path]):
            place = f"{each.path}::{each.function}"
            keys = sorted(ranked.requirements.get(place, ()), key=natural_key)
            outdated = [key for key in keys if ranked.is_outdated(key, place)]
            functions.append(MappedFunction(each.path, each.function, each.line, keys, outdated))
    return CodeResult(functions, map_warnings(code_map))


def map_warnings(code_map: CodeMap) -> list[str]:
    """Return the reasons why a map may lack code that a requirement's tests run."""
    linked = [test for test in code_map.tests.values() if test.requirements]
    warnings = []
    outdated = [test.outdated for test in linked if test.outdated]
    if outdated:
        cause = outdated[0].partition(", and ")[0]
        warnings.append(
            f"The map is out of date for {plural(len(outdated), 'test')}: {cause}. Run `pytest --req-code`."
        )
    lacking = sum(test.places is None or not test.places.isdisjoint([SKIPPED, UNWATCHED]) for test in linked)
    if lacking:
        warnings.append(f"The map lacks the code of {plural(lacking, 'test')} that did not run to the end.")
    with_children = sum(CHILD_PROCESS in (test.places or ()) for test in linked)
    if with_children:
        warnings.append(f"The map lacks what the child processes of {plural(with_children, 'test')} run.")
    unwatched = [name for name in sorted(code_map.unwatched) if code_map.files[name].is_production]
    if unwatched:
        warnings.append(
            f"The run did not watch all of {first_few(unwatched)}. If it had --cov, add them to that."
        )
    return warnings
