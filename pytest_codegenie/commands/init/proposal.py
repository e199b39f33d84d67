"""Turn a choice of documents into settings that have been tried, and are no worse than none."""

from __future__ import annotations

from dataclasses import dataclass

from pytest_codegenie.commands.init.choosing import Choice
from pytest_codegenie.commands.init.default_qualifiers import propose_test_specs
from pytest_codegenie.commands.init.paths import shortest_paths
from pytest_codegenie.commands.init.survey import Survey
from pytest_codegenie.commands.init.trial import Resolution, catalog_of, errors_of, resolve_marked
from pytest_codegenie.specs.model import Catalog


@dataclass
class Proposal:
    """Settings, with what they give."""

    #: Empty for the usual places.
    specs: list[str]
    test_specs: dict[str, str]
    catalog: Catalog
    resolution: Resolution


def unconfigured(survey: Survey) -> Proposal:
    """Return what the project gets with no settings."""
    catalog = catalog_of([], survey)
    return Proposal([], {}, catalog, resolve_marked(catalog, survey.marked, {}))


def propose(survey: Survey, choice: Choice, default: Proposal) -> Proposal:
    """Return the best way to read the chosen documents, or `default` if every way is worse."""
    specs = {candidate.name for candidate in choice.specs}
    # A damaged spec must fail the gates, and not drop out of the total.
    specs |= {name for name in survey.unreadable if _is_beside(name, specs) or not choice.specs}
    if not specs:
        return default
    linking = {candidate.name for candidate in choice.linking}
    unwanted = {candidate.name for candidate in survey.candidates} - specs - linking
    best = _try(shortest_paths(specs | linking, unwanted, survey.files), survey)
    troubled = {finding.source.path for finding in errors_of(best.catalog)} - specs
    if troubled:
        # A matrix, or another file in a spec's folder, brings errors.
        narrower = _try(
            shortest_paths(specs | (linking - troubled), unwanted | troubled, survey.files), survey
        )
        if not narrower.resolution.trial.is_worse_than(best.resolution.trial):
            best = narrower
    if best.resolution.trial.is_worse_than(default.resolution.trial):
        return default
    return best


def _is_beside(name: str, specs: set[str]) -> bool:
    """Return whether the file is in a spec's folder, or has a spec's name in a folder beside it."""
    folder, _, file_name = name.rpartition("/")
    return any(spec.rpartition("/")[0] == folder or spec.endswith(f"/{file_name}") for spec in specs)


def _try(paths: list[str], survey: Survey) -> Proposal:
    catalog = catalog_of(paths, survey)
    resolution = resolve_marked(catalog, survey.marked, {})
    spec_paths = {requirement.source.path for requirement in catalog.requirements}
    test_specs = propose_test_specs(resolution.ambiguous, spec_paths)
    if test_specs:
        resolution = resolve_marked(catalog, survey.marked, test_specs)
    return Proposal(paths, test_specs, catalog, resolution)
