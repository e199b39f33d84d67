"""List every decision about a project's specs, or those about one ID or file."""

from __future__ import annotations

from collections import Counter

from pytest_codegenie._util.words import natural_key, plural
from pytest_codegenie.findings import Code, Source
from pytest_codegenie.specs.accounting.model import Decision, Rule
from pytest_codegenie.specs.accounting.shapes import key_of
from pytest_codegenie.specs.model import Catalog


def all_decisions(catalog: Catalog, decisions: list[Decision]) -> list[Decision]:
    """Return the accounting's decisions together with those of the readers, by file and line."""
    everything = [*_about_read_files(catalog), *decisions]
    for requirement in catalog.requirements:
        detail = ""
        if requirement.status != "active":
            detail = f"{requirement.status}, so it is not counted"
        if requirement.status_reason:
            detail += f": {requirement.status_reason}"
        source = requirement.source
        everything.append(Decision("id", requirement.id, source, "requirement", Rule.DEFINITION, detail))
    for case in catalog.cases:
        everything.append(Decision("id", case.id, case.source, "case", Rule.DEFINITION))
    return sorted(everything, key=_by_place)


def about_id(name: str, catalog: Catalog, decisions: list[Decision]) -> list[Decision]:
    """Return the decisions about an ID in any spelling, or about the requirement with this key or alias."""
    sources = {item.source for item in catalog.requirements if name in (item.key, *item.aliases)}
    found = []
    for decision in decisions:
        is_meant = decision.outcome == "requirement" and decision.source in sources
        if is_meant or (decision.kind == "id" and key_of(decision.name) == key_of(name)):
            found.append(decision)
    return found


def about_path(name: str, decisions: list[Decision]) -> list[Decision]:
    """Return the decisions about a file or folder and what it holds, or about the folder that it is in."""
    found = []
    for decision in decisions:
        path = decision.source.path
        if name in (path, ".") or path.startswith(f"{name}/") or name.startswith(f"{path}/"):
            found.append(decision)
    return found


def _about_read_files(catalog: Catalog) -> list[Decision]:
    errors = {item.source.path: item for item in catalog.findings if item.code == Code.UNREADABLE_SPEC}
    counts = Counter(requirement.source.path for requirement in catalog.requirements)
    decisions = []
    for spec in catalog.specs:
        error = errors.get(spec.path)
        if error:
            decisions.append(
                Decision("file", spec.path, error.source, "reported", Rule.UNREADABLE, "", error)
            )
        else:
            detail = plural(counts[spec.path], "requirement")
            decisions.append(Decision("file", spec.path, Source(spec.path, 1), "read", Rule.READER, detail))
    for path in catalog.passed_over:
        decisions.append(Decision("file", path, Source(path, 1), "read", Rule.NOTHING_DEFINED))
    return decisions


def _by_place(decision: Decision) -> tuple[str, bool, int]:
    return natural_key(decision.source.path), decision.kind == "id", decision.source.line
