"""The last result of a requirement, as `show` and `gaps` give it."""

from __future__ import annotations

import os
import time
from collections import defaultdict
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from pytest_codegenie._util.files import absolute
from pytest_codegenie.config import Project
from pytest_codegenie.config.packages import packages_in
from pytest_codegenie.config.rootdir import pytest_rootdir, pytest_settings
from pytest_codegenie.evidence.results.latest import LastResults, Latest
from pytest_codegenie.specs.model import Catalog, Requirement
from pytest_codegenie.trace.model import Verdict


@dataclass
class LastResult:
    """The verdict of the last run that had one for the requirement."""

    verdict: Verdict
    reasons: list[str]
    checked: bool | None
    #: In ISO 8601.
    time: str
    age_seconds: int
    commit: str | None
    #: The trace file that it is from. None for one from pytest's cache.
    trace: str | None
    current: bool
    #: Why it is not current.
    outdated: list[str]


class ResultFinder:
    """Finds a requirement's last result, among those of the project and of its packages."""

    def __init__(self, project: Project, catalog: Catalog) -> None:
        self.packages = packages_in(project.root)
        rootdirs = {pytest_rootdir(project.root), *(package.folder for package in self.packages)}
        self.last_results = LastResults(project, catalog, {_cache_folder(each) for each in rootdirs})
        self.children: dict[str, list[Requirement]] = defaultdict(list)
        for each in [*catalog.requirements, *catalog.clauses]:
            for parent in each.parents:
                self.children[parent].append(each)

    def latest(self, requirement: Requirement) -> Latest | None:
        return self.last_results.of(requirement, self.descendants(requirement))

    def descendants(self, requirement: Requirement) -> list[Requirement]:
        found: dict[str, Requirement] = {}
        waiting = [requirement]
        while waiting:
            new = [child for child in self.children[waiting.pop().key] if child.key not in found]
            found |= {child.key: child for child in new}
            waiting += new
        return list(found.values())


def last_results(project: Project, catalog: Catalog) -> dict[str, LastResult | None]:
    """Return the last result of each requirement, by key."""
    finder = ResultFinder(project, catalog)
    return {each.key: as_last_result(finder.latest(each)) for each in catalog.requirements}


def as_last_result(latest: Latest | None) -> LastResult | None:
    if latest is None:
        return None
    seconds = latest.time / 10**9
    return LastResult(
        verdict=latest.result.verdict,
        reasons=latest.result.reasons,
        checked=latest.result.checked,
        time=datetime.fromtimestamp(seconds, UTC).isoformat(timespec="seconds"),
        age_seconds=max(int(time.time() - seconds), 0),
        commit=latest.commit or None,
        trace=latest.trace or None,
        current=not latest.outdated,
        outdated=latest.outdated,
    )


def _cache_folder(rootdir: Path) -> Path:
    """Return our folder in the cache of a pytest that has this rootdir."""
    (written,) = (pytest_settings(rootdir) or {}).get("cache_dir", [".pytest_cache"])
    return absolute(rootdir / os.path.expandvars(os.path.expanduser(written))) / "d/codegenie"
