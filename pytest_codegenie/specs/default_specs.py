"""The `test_specs` setting: the qualifier that the IDs of a test file have unless they give their own."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping

from pytest_codegenie._util.words import first_few
from pytest_codegenie.config import Project
from pytest_codegenie.findings import Code, Finding
from pytest_codegenie.specs.discovery import matches_path
from pytest_codegenie.specs.lookup import Qualifiers
from pytest_codegenie.specs.model import Catalog

# `tests/cart/**/*.py` says no more than `tests/cart`.
_ANY_FILE_BELOW = re.compile(r"(?:(?:^|/)\*+(?:\.py)?)+/?$")
_WILDCARD = re.compile(r"\*+/?|\?|\[[^\]]*\]")


class DefaultSpecs:
    """Gives each file the qualifier of the most specific entry that covers it."""

    def __init__(self, table: Mapping[str, str]) -> None:
        self._table = table
        self._best: dict[str, list[str]] = {}

    def qualifier_for(self, name: str) -> str | None:
        """Return the qualifier of a file, by its path from the project. Entries that tie give none."""
        if not self._table:
            return None
        qualifiers = {self._table[pattern] for pattern in self.best_entries(name)}
        if len(qualifiers) == 1:
            return qualifiers.pop()
        return None

    def best_entries(self, name: str) -> list[str]:
        """Return the most specific of the paths and globs that cover the file."""
        if name not in self._best:
            ranks = {pattern: _rank(name, pattern) for pattern in self._table if _covers(pattern, name)}
            highest = max(ranks.values(), default=None)
            self._best[name] = [pattern for pattern, rank in ranks.items() if rank == highest]
        return self._best[name]


def _covers(pattern: str, name: str) -> bool:
    return pattern in (".", "./") or matches_path(name, pattern)


def _rank(name: str, pattern: str) -> tuple[int, int]:
    """Return how deep in the file's path the pattern ends, and how many characters it spells out."""
    telling = _ANY_FILE_BELOW.sub("", pattern.removeprefix("./")).rstrip("/")
    parts = name.split("/")
    for depth in range(1, len(parts) + 1):
        if matches_path("/".join(parts[:depth]), telling):
            return depth, len(_WILDCARD.sub("", telling))
    return 0, 0


def unknown_qualifiers(catalog: Catalog, project: Project) -> list[Finding]:
    """Report each entry whose qualifier picks no spec, or could pick several."""
    if not project.config.test_specs:
        return []
    qualifiers = Qualifiers({item.source.path for item in catalog.items})
    findings = []
    for pattern, qualifier in project.config.test_specs.items():
        groups = qualifiers.matches(qualifier)
        entry = f"test_specs gives {pattern} the spec {qualifier!r}"
        if not groups:
            findings.append(_finding(f"{entry}, and no spec has that name. Correct or remove it.", project))
        elif len(groups) > 1:
            paths = first_few(sorted(set().union(*groups)))
            findings.append(_finding(f"{entry}, which fits {paths}. Give more of the name.", project))
    return findings


def unused_paths(files: Iterable[str], project: Project) -> list[Finding]:
    """Report each entry that covers none of the suite's files, and entries that tie for one."""
    table = project.config.test_specs
    names = sorted(files)
    messages = []
    for pattern in table:
        if not any(_covers(pattern, name) for name in names):
            messages.append(f"test_specs names {pattern}, which matches no test file. Correct or remove it.")
    defaults = DefaultSpecs(table)
    first_of_tie: dict[str, str] = {}
    for name in names:
        entries = defaults.best_entries(name)
        if entries and defaults.qualifier_for(name) is None:
            first_of_tie.setdefault(" and ".join(entries), name)
    for tie, name in first_of_tie.items():
        messages.append(
            f"In test_specs, {tie} fit {name} equally well, so none applies. Name the file itself."
        )
    return [_finding(message, project) for message in messages]


def _finding(message: str, project: Project) -> Finding:
    return Code.UNUSED_SETTING.finding(message, project.source_of("test_specs"))
