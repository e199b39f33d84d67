"""Ask pytest-bdd which scenario one of its tests runs."""

from __future__ import annotations

import sys
from functools import cache
from pathlib import Path
from typing import Any

import pytest

from pytest_codegenie._util.files import relative
from pytest_codegenie.run.function_code import unwrapped
from pytest_codegenie.trace.results import Binding


def bindings_of(item: pytest.Item, root: Path) -> tuple[Binding, ...]:
    """Return the scenario that the item runs, with the Examples that hold its row. Other tests have none."""
    scenario = _scenario_of(item)
    if scenario is None:
        return ()
    lines = [scenario.line_number]
    row = getattr(getattr(item, "callspec", None), "params", {}).get("_pytest_bdd_example")
    # Before version 8, a scenario has one table of examples, which has no tags.
    if row and isinstance(scenario.examples, list):
        lines += [table.line_number for table in scenario.examples if row in table.as_contexts()]
    return (Binding(real_name(scenario.feature.filename, root), lines=tuple(lines)),)


@cache
def real_name(path: str | Path, root: Path) -> str:
    """Return the path from the project to the file itself, whichever links lead to it."""
    return relative(Path(path).resolve(), root.resolve())


def _scenario_of(item: pytest.Item) -> Any:
    module = sys.modules.get("pytest_bdd.scenario")
    if module is None or not isinstance(item, pytest.Function):
        return None
    # Up to version 8.1 it is an attribute of the function, and later it is kept in this table.
    registry = getattr(module, "scenario_wrapper_template_registry", {})
    for function in unwrapped(item.function):
        scenario = registry.get(function) or vars(function).get("__scenario__")
        if scenario is not None:
            return scenario
    return None
