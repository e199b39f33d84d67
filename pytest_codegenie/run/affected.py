"""The requirements that a change since a git ref can affect, through their specs, tests or code."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable

import pytest

from pytest_codegenie._util import git
from pytest_codegenie._util.nodeids import file_of, without_parameters
from pytest_codegenie.evidence.code.impact import CodeImpact
from pytest_codegenie.run.changed import change_since, reports_of
from pytest_codegenie.run.from_source import SourceReader
from pytest_codegenie.run.inventory import Inventory
from pytest_codegenie.run.options import RunOptions
from pytest_codegenie.run.suite import Suite
from pytest_codegenie.run.unrun_scenarios import unrun_scenarios
from pytest_codegenie.specs.model import Catalog
from pytest_codegenie.trace.linking import could_link, link, requirements_behind
from pytest_codegenie.trace.results import ALL_SCENARIOS, Results
from pytest_codegenie.trace.selection import Change


def affected_since(
    config: pytest.Config, suite: Suite, catalog: Catalog, options: RunOptions, ref: str
) -> Change:
    """Return the requirements that the change can affect, each with its reasons."""
    project = suite.project
    change = change_since(config, suite, catalog, options, ref)
    test_files = [suite.name_of(file) for file in suite.test_files()]
    specs = {*catalog.passed_over, *(spec.path for spec in catalog.specs)}
    impact = CodeImpact(
        project, git.resolve(project.root, ref), test_files, specs, reports_of(options, catalog)
    )
    # For each requirement, from a reason to the first test that it holds for.
    reasons: dict[str, dict[str, str]] = defaultdict(dict)
    if impact.everything:
        for requirement in catalog.requirements:
            reasons[requirement.key][impact.everything] = ""
    elif impact.edits:
        for nodeid, reason in impact.tests.items():
            for key in impact.map.tests[nodeid].requirements:
                reasons[key].setdefault(reason, nodeid)
        for keys, nodeid, reason in _links_that_the_map_lacks(config, suite, catalog, test_files, impact):
            for key in keys:
                reasons[key].setdefault(reason, nodeid)
    because = {key: list(listed) for key, listed in change.because.items()}
    for key, by_reason in reasons.items():
        for reason, nodeid in by_reason.items():
            named = reason.replace("the test", without_parameters(nodeid) or "the test", 1)
            because.setdefault(key, []).append(named)
    return Change(
        ref,
        because,
        option="--req-affected",
        uncompared=change.uncompared,
        everything=impact.everything,
        untraced=impact.untraced(),
    )


def _links_that_the_map_lacks(
    config: pytest.Config, suite: Suite, catalog: Catalog, test_files: list[str], impact: CodeImpact
) -> Iterable[tuple[Iterable[str], str, str]]:
    """Yield the keys, the test and the reason for each affected link that only today's source shows."""
    scanned = Results()
    SourceReader(config, suite, Inventory(), scanned).add_files(list(suite.test_files()), "changed", catalog)
    scanned.tests += unrun_scenarios(suite, dict.fromkeys(test_files, "changed"), catalog)
    mapped_keys: dict[str, set[str]] = defaultdict(set)
    for nodeid, test in impact.map.tests.items():
        # A test that is known only from source may stand for a whole file.
        for name in (without_parameters(nodeid), file_of(nodeid)):
            mapped_keys[name].update(test.requirements)
    affected = {}
    for nodeid, reason in impact.tests.items():
        affected[without_parameters(nodeid)] = affected[file_of(nodeid)] = reason
    lacking = ""
    for edit in impact.weighty_edits[:1]:
        lacking = f"{edit.what}, and the map lacks the test"

    for nodeid, links in link(catalog, scanned.tests, suite.project.config).by_test.items():
        name = nodeid.removesuffix(f"::{ALL_SCENARIOS}")
        reason = affected.get(name, "") if name in mapped_keys else lacking
        if reason:
            keys = set(requirements_behind({*links.requirements, *links.cases}, catalog))
            yield keys - mapped_keys.get(name, set()), name, reason
    for unknown in scanned.unknown_links:
        unmapped = [file for file in unknown.files if file not in mapped_keys]
        if unmapped and lacking:
            possible = could_link(unknown, catalog)
            if possible is None:
                possible = [requirement.key for requirement in catalog.requirements]
            yield possible, unmapped[0], lacking
