"""Try a setting of `specs` before it is proposed: read it as a run would, and resolve the marked IDs."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from pytest_codegenie._util.words import natural_key
from pytest_codegenie.commands.init.marked_ids import MarkedId
from pytest_codegenie.commands.init.survey import Survey
from pytest_codegenie.findings import Code, Finding
from pytest_codegenie.specs.default_specs import DefaultSpecs
from pytest_codegenie.specs.loading import load_and_account
from pytest_codegenie.specs.lookup import Lookup, Unresolved
from pytest_codegenie.specs.model import Catalog


@dataclass
class Trial:
    """What one configuration gives. `--json` prints these fields."""

    requirements: int
    #: How many different IDs the markers name, and how many of those name exactly one thing.
    marked: int
    resolved: int
    #: The errors in the specs, and one for each marked ID that is unknown or ambiguous.
    errors: int

    def is_worse_than(self, other: Trial) -> bool:
        """Return whether it links less, or has more errors without linking or counting more."""
        if self.resolved != other.resolved:
            return self.resolved < other.resolved
        if not self.requirements:
            return bool(other.requirements)
        return self.errors > other.errors and self.requirements <= other.requirements


@dataclass
class Resolution:
    """The marked IDs against one catalog."""

    trial: Trial
    undefined_ids: list[str]
    #: Each ambiguous one, with the paths of the specs that define it.
    ambiguous: dict[MarkedId, set[str]] = field(default_factory=dict)


def catalog_of(paths: Sequence[str], survey: Survey) -> Catalog:
    """Return the catalog that the paths give, or that no configuration does if there are none."""
    project = survey.project
    # Without paths, all of `docs/` would be parsed, to no end.
    skipped = frozenset() if paths else survey.skipped
    catalog, _ = load_and_account(project, survey.readers, paths, None, survey.cache_folder, skipped=skipped)
    return catalog


def errors_of(catalog: Catalog) -> list[Finding]:
    """Return the catalog's error findings."""
    return [finding for finding in catalog.findings if finding.severity == "error"]


def resolve_marked(catalog: Catalog, marked: list[MarkedId], test_specs: Mapping[str, str]) -> Resolution:
    """Return how the marked IDs fare against the catalog."""
    lookup = Lookup(catalog)
    defaults = DefaultSpecs(test_specs)
    paths = {item.key: item.source.path for item in [*catalog.items, *catalog.clauses]}
    unresolved = set()
    undefined = set()
    ambiguous = {}
    for item in marked:
        for answer in lookup.resolve(item.written, item.spec, defaults.qualifier_for(item.path)):
            if not isinstance(answer, Unresolved):
                continue
            unresolved.add(item.written)
            if answer.code == Code.UNKNOWN_ID:
                undefined.add(answer.subjects[0])
            else:
                ambiguous[item] = {paths[key] for key in answer.subjects[1:]}
    count = len({item.written for item in marked})
    errors = len(errors_of(catalog)) + len(unresolved)
    trial = Trial(len(catalog.requirements), count, count - len(unresolved), errors)
    return Resolution(trial, sorted(undefined, key=natural_key), ambiguous)
