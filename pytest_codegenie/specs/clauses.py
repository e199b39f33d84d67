"""The clauses of a catalog. As with planned cases, those of a requirement count once a marker names one."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

from pytest_codegenie._util.words import natural_key
from pytest_codegenie.specs.model import Catalog, Document, Requirement


def clauses_of(documents: list[Document], catalog: Catalog) -> list[Requirement]:
    """Return the clauses of the catalog's requirements, with their keys and the status of their owners."""
    if not any(document.clauses for document in documents):
        return []
    owners = {(item.source.path, item.name_in_file): item for item in catalog.requirements}
    taken = {item.key for item in catalog.items} | set(owners)
    clauses = []
    for document in documents:
        for clause in document.clauses:
            owner = owners.get((clause.source.path, clause.parents[0]))
            if owner is None:
                continue
            clause.key = owner.key + clause.id.removeprefix(owner.id)
            if clause.aliases:
                clause.key = f"{owner.key}:{clause.id}"
            clause.parents = [owner.key]
            if owner.status != "active" and clause.status != "withdrawn":
                clause.status = owner.status
                clause.status_reason = f"part of {owner.id}"
            # A requirement that is written with this very ID is the one that is meant.
            if clause.key not in taken and (clause.source.path, clause.name_in_file) not in taken:
                clauses.append(clause)
    return clauses


def owners_of(keys: set[str], catalog: Catalog) -> set[str]:
    """Return the keys of the requirements whose clauses are among the keys."""
    return {clause.parents[0] for clause in catalog.clauses if clause.key in keys}


def with_named_clauses(catalog: Catalog, linked_keys: Iterable[str]) -> Catalog:
    """Return a catalog in which each linked clause is a requirement, and so are the others of its owner."""
    if not catalog.clauses:
        return catalog
    owners = owners_of(set(linked_keys), catalog)
    counted = [clause for clause in catalog.clauses if clause.parents[0] in owners]
    others = [clause for clause in catalog.clauses if clause.parents[0] not in owners]
    requirements = sorted(
        [*catalog.requirements, *counted],
        key=lambda item: (natural_key(item.source.path), natural_key(item.id)),
    )
    return replace(catalog, requirements=requirements, clauses=others)
