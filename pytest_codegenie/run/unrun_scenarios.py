"""Stand in for the pytest-bdd tests of files that were not collected. Their source has no marker to read."""

from __future__ import annotations

import os
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from pytest_codegenie.findings import Source
from pytest_codegenie.markers.static.scenario_calls import ScenarioCall, scenario_calls
from pytest_codegenie.run.bdd_items import real_name
from pytest_codegenie.run.suite import Suite
from pytest_codegenie.specs.model import Catalog
from pytest_codegenie.trace.results import ALL_SCENARIOS, Binding, SuiteTest
from pytest_codegenie.trace.scenario_links import ScenarioIndex

_ANY_SCENARIO = Binding(".")


def unrun_scenarios(suite: Suite, why_not_run: Mapping[str, str], catalog: Catalog) -> list[SuiteTest]:
    """Return one test for each of the files that may run some of the catalog's scenarios."""
    if all(case.kind == "planned" for case in catalog.cases):
        return []
    index = ScenarioIndex(catalog)

    @cache
    def calls_in(name: str) -> set[ScenarioCall]:
        return scenario_calls(suite.files.source_of(name))

    tests = []
    for name, why in why_not_run.items():
        modules = {name, *suite.files.imported_by([name])}
        # Other libraries have a `scenario` too.
        sources = map(suite.files.source_of, modules)
        if not any(b"bdd" in source or b".feature" in source for source in sources):
            continue
        bindings = {_binding(call, module, suite) for module in modules for call in calls_in(module)}
        if any(any(index.cases_of(binding)) for binding in bindings):
            test = SuiteTest(f"{name}::{ALL_SCENARIOS}", Source(name, 1), why_not_run=why, collected=False)
            test.scenarios = tuple(sorted(bindings))
            tests.append(test)
    return tests


def _binding(call: ScenarioCall, module: str, suite: Suite) -> Binding:
    """Return what a call binds. Where that is in doubt, it is every scenario."""
    # Another package's settings say where its paths start.
    if call.path is None or module in suite.of_other_packages:
        return _ANY_SCENARIO
    root = suite.project.root
    config = suite.pytest_config
    base = (root / module).parent
    if hasattr(config.hook, "pytest_bdd_apply_tag") and config.getini("bdd_features_base_dir"):
        base = config.rootpath / config.getini("bdd_features_base_dir")
    path = base / call.path
    if os.path.isfile(path):
        return Binding(real_name(path, root), call.name)
    name = real_name(path, root)
    if name.startswith("..") or not os.path.isdir(path) or _holds_links(path):
        return _ANY_SCENARIO
    return Binding(name)


@cache
def _holds_links(folder: Path) -> bool:
    """Return whether something below the folder is a link, which may lead to feature files anywhere."""
    return any(path.is_symlink() for path in folder.rglob("*"))
