"""Describe one pytest item: its node ID from the project, its place, and what its markers claim."""

from __future__ import annotations

from typing import NamedTuple

import pytest

from pytest_codegenie.findings import Source
from pytest_codegenie.markers.claims import ADDS_MARKS, Reading, combine, read_mark
from pytest_codegenie.run.bdd_items import bindings_of
from pytest_codegenie.run.checks import Checks
from pytest_codegenie.run.function_code import nested_code, unwrapped
from pytest_codegenie.run.suite import Suite
from pytest_codegenie.trace.results import SuiteTest


class _Inherited(NamedTuple):
    """What the tests under one collector have in common."""

    nodeid: str
    #: Nearest first.
    readings: list[Reading]
    is_in_suite: bool


_ABOVE_THE_SESSION = _Inherited("", [], True)


class ItemReader:
    """Turns items into `SuiteTest`s."""

    def __init__(self, suite: Suite) -> None:
        self._suite = suite
        self._checks = Checks(suite)
        self._marker_names = suite.project.config.marker_names
        self._reads_docstrings = suite.project.config.docstrings
        self._inherited: dict[object, _Inherited] = {}
        self._marking_fixtures: dict[object, list[str]] = {}

    def is_in_suite(self, item: pytest.Item) -> bool:
        """Return whether the item's file belongs to the project, and is not excluded."""
        return self._inherited_from(item.parent).is_in_suite

    def describe(self, item: pytest.Item, name: str) -> tuple[SuiteTest, list[str]]:
        """Return the test and what is wrong with its markers.

        `name` is the one that it was collected under.
        """
        inherited = self._inherited_from(item.parent)
        reading = combine(self._readings(item) + inherited.readings)
        path, line, _ = item.location
        source = Source(self._suite.name_from_rootdir(path), (line or 0) + 1)
        test = SuiteTest(f"{inherited.nodeid}::{name}", source, reading.claims)
        test.default_spec = reading.default_spec
        test.scenarios = bindings_of(item, self._suite.project.root)
        test.checks_nothing = self._checks.checks_nothing(item)
        if self._reads_docstrings and isinstance(item, pytest.Function):
            docstring = getattr(item.function, "__doc__", None)
            if isinstance(docstring, str):
                test.docstring = docstring
        return test, reading.problems

    def marking_fixtures(self, item: pytest.Item) -> list[str]:
        """Return the project's fixtures that the item uses and that add markers, as `file::function`."""
        found = []
        for definitions in getattr(getattr(item, "_fixtureinfo", None), "name2fixturedefs", {}).values():
            for definition in definitions:
                if definition not in self._marking_fixtures:
                    self._marking_fixtures[definition] = self._marking_functions(definition.func)
                found += self._marking_fixtures[definition]
        return found

    def _marking_functions(self, fixture: object) -> list[str]:
        found = []
        for function in unwrapped(getattr(fixture, "__func__", fixture)):
            name = self._suite.own_name(function.__globals__.get("__file__") or "")
            if name and any(set(code.co_names) & ADDS_MARKS for code in nested_code(function.__code__)):
                found.append(f"{name}::{function.__name__}")
        return found

    def forget_inherited_marks(self) -> None:
        """Read the marks of classes and modules again next time, since they may have gained some."""
        self._inherited.clear()

    def _inherited_from(self, node: object) -> _Inherited:
        if node in self._inherited:
            return self._inherited[node]
        if not isinstance(node, pytest.Collector):
            return _ABOVE_THE_SESSION
        above = self._inherited_from(node.parent)
        readings = self._readings(node) + above.readings
        if isinstance(node, pytest.File | pytest.Directory | pytest.Session):
            inherited = _Inherited(
                self._suite.name_of(node.path), readings, self._suite.holds_file(node.path)
            )
        else:
            inherited = _Inherited(f"{above.nodeid}::{node.name}", readings, above.is_in_suite)
        self._inherited[node] = inherited
        return inherited

    def _readings(self, node: pytest.Item | pytest.Collector) -> list[Reading]:
        """Return what the node's own markers say, nearest first."""
        readings = []
        # pytest lists a function's marks before its parameter's, and a base class's before its own.
        for mark in reversed(node.own_markers):
            if mark.name in self._marker_names:
                readings.append(read_mark(mark.name, mark.args, mark.kwargs))
        return readings
