"""Complete each requirement's attributes from other rows, and work out its level and methods."""

from __future__ import annotations

from collections.abc import Sequence

from pytest_codegenie.config import Project
from pytest_codegenie.findings import Code, Finding
from pytest_codegenie.specs.model import AttributeRow, Catalog, Requirement
from pytest_codegenie.specs.rules.attributes import add_attribute
from pytest_codegenie.specs.rules.levels import is_priority_key, level_of
from pytest_codegenie.specs.rules.methods import is_method_key, methods_in


def take_attributes(requirement: Requirement, row: AttributeRow) -> None:
    """Add a row's attributes. A plan or review that only names the ID says no more than level and method."""
    is_about_it = row.has_text or row.source.path == requirement.source.path
    for key, value in row.attributes.items():
        if is_about_it or is_priority_key(key) or is_method_key(key):
            add_attribute(requirement.attributes, key, value)


def classify(catalog: Catalog, project: Project) -> list[Finding]:
    """Set levels and methods. Return a finding for each entry of the `methods` setting that names nothing."""
    settings = project.config.methods
    unused = set(settings)
    for requirement in catalog.requirements:
        globs = [glob for glob in settings if requirement.matches(glob)]
        unused.difference_update(globs)
        requirement.level = level_of(_words_of(requirement), requirement.attributes)
        requirement.methods = methods_in(requirement.attributes) or ["test"]
        if globs and not methods_in(requirement.attributes):
            requirement.methods = list(settings[_most_specific(globs)])
    for case in catalog.cases:
        globs = [glob for glob in settings if case.matches(glob)]
        unused.difference_update(globs)
        if globs and case.kind == "planned" and "test" not in settings[_most_specific(globs)]:
            case.manual = True
    _hand_down_to_clauses(catalog)

    findings = []
    for glob in sorted(unused):
        message = f"methods names {glob}, which matches no requirement or case. Correct or remove it."
        findings.append(Code.UNUSED_SETTING.finding(message, project.source_of("methods"), glob))
    return findings


def _words_of(requirement: Requirement) -> str:
    """Return the text, after a title that is not taken from it. In a table the title may be the statement."""
    if requirement.text.startswith(requirement.title.rstrip("`…")):
        return requirement.text
    return f"{requirement.title}\n{requirement.text}"


def _most_specific(globs: Sequence[str]) -> str:
    """Return the ID itself if it is among the globs, and else the longest."""
    return max(globs, key=lambda glob: (not any(sign in glob for sign in "*?["), len(glob)))


def _hand_down_to_clauses(catalog: Catalog) -> None:
    """Give each clause the level and methods of the requirement that it is a part of."""
    by_key = {requirement.key: requirement for requirement in catalog.requirements}
    for clause in catalog.clauses:
        for key in by_key.keys() & clause.parents:
            clause.level = by_key[key].level
            clause.methods = list(by_key[key].methods)
