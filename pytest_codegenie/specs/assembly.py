"""Put documents together into one catalog, and report what does not add up between them."""

from __future__ import annotations

import re
from collections.abc import Sequence
from graphlib import CycleError, TopologicalSorter

from pytest_codegenie._util.words import natural_key
from pytest_codegenie.config import Project
from pytest_codegenie.findings import Code, Finding, in_order
from pytest_codegenie.specs.attribute_links import link_by_attributes
from pytest_codegenie.specs.classifying import classify
from pytest_codegenie.specs.clauses import clauses_of
from pytest_codegenie.specs.definitions import choose_definitions
from pytest_codegenie.specs.index import Designs, ItemIndex
from pytest_codegenie.specs.lookup import assign_keys
from pytest_codegenie.specs.model import Case, Catalog, Document, Requirement
from pytest_codegenie.specs.places import with_places
from pytest_codegenie.specs.ranges import RangeBudget
from pytest_codegenie.specs.rows import RowLinker
from pytest_codegenie.specs.scenarios import ScenarioLinker, add_requirements_of_tags


def assemble(
    documents: list[Document],
    designs: Designs,
    project: Project,
    ranges: RangeBudget,
    other_features: Sequence[Document] = (),
    are_specs_named: bool = False,
) -> Catalog:
    """Return the catalog of the documents, with the scenarios of the feature files that are not among them.

    Their records are changed and become the catalog's. Only rows link cases: see `adopt_document`.
    """
    documents = sorted(documents, key=lambda document: natural_key(document.info.path))
    requirements = choose_definitions(documents, designs)
    # Where the user has said what the specs are, no other file defines anything.
    add_requirements_of_tags(requirements, documents, () if are_specs_named else other_features, project)
    cases: ItemIndex[Case] = ItemIndex(designs)
    findings: list[Finding] = []
    for document in documents:
        findings += _without_repeated_rows(document, requirements)
        for case in document.cases:
            cases.add(case)

    linker = RowLinker(requirements, cases, designs, ranges)
    linker.apply(documents)
    # After the rows, which add the cases that no section describes.
    assign_keys([*requirements.items, *cases.items])
    for requirement in requirements.items:
        requirement.cases = sorted({case.key for case in linker.cases_of(requirement)}, key=natural_key)

    findings += linker.findings
    findings += _find_files_of_one_id(requirements.items)
    findings += _resolve_parents(requirements)
    findings += _apply_deferred_setting(requirements.items, project)
    findings += link_by_attributes(requirements, project.config)
    findings += _find_parent_cycles(requirements.items)
    findings += _find_orphan_cases(requirements.items, cases.items)
    catalog = Catalog(
        requirements=sorted(requirements.items, key=_by_file_and_id), cases=cases.items, findings=findings
    )
    if any(document.scenarios for document in [*documents, *other_features]):
        ScenarioLinker(catalog, project).add_all(documents, other_features)
    catalog.clauses = clauses_of(documents, catalog)
    catalog.findings += classify(catalog, project)
    catalog.cases.sort(key=_by_file_and_id)
    catalog.findings = in_order(with_places(catalog.findings, documents))
    catalog.specs = [document.info for document in documents if not document.is_empty]
    catalog.specs += [document.info for document in other_features if document.scenarios]
    catalog.passed_over = [document.info.path for document in documents if document.is_empty]
    return catalog


def _without_repeated_rows(document: Document, requirements: ItemIndex[Requirement]) -> list[Finding]:
    """Return the document's findings. A matrix may give several rows to a requirement of another file."""
    if not document.findings:
        return []
    linking_rows = {row.source for row in document.rows if row.cases or row.named_tests}
    findings = []
    for finding in document.findings:
        if finding.code == Code.DUPLICATE_ID and finding.source in linking_rows:
            meant = requirements.nearest(finding.subjects[0], document.info.path)
            if meant and all(item.source.path != document.info.path for item in meant):
                continue
        findings.append(finding)
    return findings


def _by_file_and_id(item: Requirement | Case) -> tuple[str, str]:
    return natural_key(item.source.path), natural_key(item.id)


def _find_files_of_one_id(requirements: list[Requirement]) -> list[Finding]:
    """Report files of one folder that are named after the same ID. Both still count."""
    first_of: dict[tuple[str, str], Requirement] = {}
    findings = []
    for requirement in requirements:
        folder, _, file_name = requirement.source.path.rpartition("/")
        if requirement.key == requirement.id or not _is_named_after(file_name, requirement.id):
            continue
        first = first_of.setdefault((folder, requirement.id), requirement)
        if first.text != requirement.text:
            message = f"{first.source.path} is about {requirement.id} too. Give one of them another ID."
            findings.append(
                Code.DUPLICATE_ID.finding(message, requirement.source, first.key, requirement.key)
            )
    return findings


def _is_named_after(file_name: str, identifier: str) -> bool:
    """Return whether the name starts with the ID, as `REQ-009-door.md` does."""
    start = re.split(r"(?<=\d)[-_ .](?!\d)", file_name.upper(), maxsplit=1)[0]
    return start == identifier.upper() and not identifier.isdigit()


def _resolve_parents(requirements: ItemIndex[Requirement]) -> list[Finding]:
    """Replace each parent's ID by its key. One that names no single requirement stays, and is reported."""
    findings = []
    for child in requirements.items:
        keys = set()
        for name in child.parents:
            found = requirements.nearest(name, child.source.path)
            if len(found) == 1:
                keys.add(found[0].key)
            else:
                keys.add(name)
                findings.append(_unresolved_parent(name, child, found))
        child.parents = sorted(keys, key=natural_key)
    return findings


def _unresolved_parent(name: str, child: Requirement, candidates: list[Requirement]) -> Finding:
    if candidates:
        places = ", ".join(f"{item.key} ({item.source})" for item in candidates)
        message = f"The parent of {child.id} could be any of {places}. Give those different IDs."
        return Code.AMBIGUOUS_ID.finding(message, child.source, child.key)
    message = f"No spec defines {name}, the parent of {child.id}. Add its spec, or correct the ID."
    return Code.UNKNOWN_PARENT.finding(message, child.source, child.key)


def _find_parent_cycles(requirements: list[Requirement]) -> list[Finding]:
    by_key = {requirement.key: requirement for requirement in requirements}
    graph = {}
    for requirement in requirements:
        if requirement.parents:
            graph[requirement.key] = [parent for parent in requirement.parents if parent in by_key]
    findings = []
    while True:
        try:
            TopologicalSorter(graph).prepare()
        except CycleError as error:
            # From child to parent. The first key comes again at the end.
            cycle = error.args[1][::-1]
            message = f"These are each other's parents: {' → '.join(cycle)}. Remove one of the links."
            findings.append(Code.PARENT_CYCLE.finding(message, by_key[cycle[0]].source, *cycle[:-1]))
            for key in cycle:
                graph.pop(key, None)
        else:
            return findings


def _find_orphan_cases(requirements: list[Requirement], cases: list[Case]) -> list[Finding]:
    listed: set[str] = set()
    for requirement in requirements:
        listed.update(requirement.cases)
    findings = []
    for case in cases:
        if case.key not in listed:
            message = f"No requirement lists {case.id}. Add it to the traceability table, or remove it."
            findings.append(Code.ORPHAN_CASE.finding(message, case.source, case.key))
    return findings


def _apply_deferred_setting(requirements: list[Requirement], project: Project) -> list[Finding]:
    """Defer the requirements that the setting names, and report its entries that match none."""
    findings = []
    for pattern, reason in project.config.deferred.items():
        matched = [requirement for requirement in requirements if requirement.matches(pattern)]
        for requirement in matched:
            if requirement.status == "active":
                requirement.status = "deferred"
                requirement.status_reason = reason or "by the configuration"
        if not matched and project.config_file:
            message = f"deferred names {pattern}, which matches no requirement. Correct or remove it."
            findings.append(Code.UNUSED_SETTING.finding(message, project.source_of("deferred"), pattern))
    return findings
