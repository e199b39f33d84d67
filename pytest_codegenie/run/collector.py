"""Watch collection, in whichever process does it, and note every test whether it will run or not."""

from __future__ import annotations

import warnings
from collections.abc import Generator, Iterable
from pathlib import Path

import pytest

from pytest_codegenie.findings import Code, Source
from pytest_codegenie.markers.probes import read_probe
from pytest_codegenie.run import causes
from pytest_codegenie.run.following import MarkFollower
from pytest_codegenie.run.inventory import Dropped, Inventory
from pytest_codegenie.run.items import ItemReader
from pytest_codegenie.run.junit_property import add_junit_property
from pytest_codegenie.run.lost_tests import replaced_tests
from pytest_codegenie.run.other_plugins import may_mark_after_deselection
from pytest_codegenie.run.report_notes import NewMarkers, WithheldPasses
from pytest_codegenie.run.suite import Suite
from pytest_codegenie.specs.model import Catalog
from pytest_codegenie.trace.linking import Links, link
from pytest_codegenie.trace.results import SuiteTest
from pytest_codegenie.trace.selection import Selection


class Collector:
    """The pytest plugin that takes the inventory, and deselects the tests that a selection does not need."""

    def __init__(self, suite: Suite, catalog: Catalog | None, selection: Selection | None) -> None:
        self.inventory = Inventory()
        self._suite = suite
        self._catalog = catalog
        self._selection = selection
        self._config = suite.project.config
        self._reader = ItemReader(suite)
        self._follower = MarkFollower(suite)
        self._new_markers = NewMarkers()
        #: Every item that was made, with the name that it was made under. A hook may change that for display.
        self._items: dict[pytest.Item, str] = {}
        self._unopened: dict[pytest.Collector, None] = {}
        self._modules: dict[Path, pytest.Module] = {}
        #: The items that pytest put forward to run, those that were then deselected, and those that every
        #: hook has seen.
        self._offered: set[pytest.Item] = set()
        self._deselected: set[pytest.Item] = set()
        self._fully_marked: set[pytest.Item] = set()
        self._mark_counts: dict[pytest.Item, int] = {}

    # Innermost, to see the tests before --lf takes some away.
    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_make_collect_report(
        self, collector: pytest.Collector
    ) -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
        """Note what a module or class holds, or why it gave nothing."""
        report = yield
        self._unopened.pop(collector, None)
        if not report.passed:
            name = self._suite.name_of(collector.path)
            self._drop(collector.path, causes.why_collection_failed(name, report))
        elif not isinstance(collector, pytest.Session | pytest.Directory):
            self._note_nodes(report.result)
            # --lf answers for a file that has no failures without opening it.
            was_opened = report.result or not collector.config.getoption("lf", False)
            if was_opened and isinstance(collector, pytest.Module) and not _collects_doctests(collector):
                self._modules[collector.path] = collector
        return report

    @pytest.hookimpl(wrapper=True)
    def pytest_ignore_collect(
        self, collection_path: Path, config: pytest.Config
    ) -> Generator[None, bool | None, bool | None]:
        """Note a path that some setting or hook keeps out."""
        ignored = yield
        if ignored and collection_path.name != "__pycache__":
            why = causes.why_ignored(config, collection_path, self._suite.project.root)
            self._drop(collection_path, Dropped("left-out", why))
        return ignored

    def pytest_itemcollected(self, item: pytest.Item) -> None:
        """Note an item that pytest puts forward."""
        self._offered.add(item)

    def pytest_deselected(self, items: list[pytest.Item]) -> None:
        """Note the items that an option or plugin takes away."""
        self._deselected.update(items)

    # Outermost, to see the markers that other hooks add.
    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_collection_modifyitems(
        self, config: pytest.Config, items: list[pytest.Item]
    ) -> Generator[None, object, object]:
        """Keep only the tests of the selected requirements."""
        result = yield
        self._fully_marked = set(items)
        if not may_mark_after_deselection(config):
            self._fully_marked |= self._deselected
        if self._selection and self._catalog:
            links_by_item = self._link(items, self._catalog)
            self._reader.forget_inherited_marks()
            wanted = {item for item, links in links_by_item.items() if self._selection.wants(links)}
            config.hook.pytest_deselected(items=[item for item in items if item not in wanted])
            items[:] = [item for item in items if item in wanted]
        return result

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection_finish(self, session: pytest.Session) -> None:
        """Take the inventory."""
        self._open_the_rest()
        if session.config.pluginmanager.has_plugin("flaky"):
            session.config.pluginmanager.register(WithheldPasses())
        try:
            self._take_inventory(session)
        except Exception as error:
            # The tests must still run. Half an inventory could pass for a whole one.
            self.inventory = Inventory(faults=[f"pytest-codegenie failed with {error!r}; please report this"])
            self._mark_counts.clear()

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_teardown(self, item: pytest.Item) -> None:
        """Read a test's markers again if it gained some while it ran."""
        if item in self._mark_counts and self._mark_counts[item] != _count_marks(item):
            self._reader.forget_inherited_marks()
            test = self._describe(item)[0]
            test.marked_at = self._follower.reached_by(item)
            self._new_markers.tests.append(test)
            if not item.config.pluginmanager.is_registered(self._new_markers):
                item.config.pluginmanager.register(self._new_markers)

    def _take_inventory(self, session: pytest.Session) -> None:
        selected = set(session.items)
        items = dict.fromkeys([*self._items, *session.items])
        for item in items:
            if self._reader.is_in_suite(item):
                self._add_test(item, item in selected)
        self._follow_markers(items)
        if self._config.junit_property and self._catalog:
            add_junit_property(self._link(session.items, self._catalog), self._catalog)
        opened = [self._suite.name_of(path) for path in self._modules]
        self.inventory.whole_files = [name for name in opened if name not in self.inventory.dropped]
        for no_longer_needed in (self._offered, self._deselected, self._fully_marked):
            no_longer_needed.clear()

    def _add_test(self, item: pytest.Item, is_selected: bool) -> None:
        inventory = self.inventory
        test, problems = self._describe(item)
        if "probe" in item.keywords:
            self._add_probes(item, test)
        for fixture in self._reader.marking_fixtures(item):
            inventory.marking_fixtures.setdefault(fixture, []).append(test.nodeid)
        if self._is_excluded(item, test):
            inventory.excluded.append(test.nodeid)
            return

        namesake = inventory.tests.get(test.nodeid)
        if is_selected:
            self._mark_counts[item] = _count_marks(item)
            if item.nodeid != test.nodeid:
                inventory.reported_as[test.nodeid] = item.nodeid
        elif namesake:
            return
        else:
            test.why_not_run = self._why_not_selected(item)
            if item not in self._fully_marked:
                inventory.unseen_by_hooks.append(test.nodeid.partition("::")[0])
        if namesake:
            # Items that share a node ID share their results too.
            test.claims = list(dict.fromkeys(namesake.claims + test.claims))
            test.scenarios += namesake.scenarios
        inventory.tests[test.nodeid] = test
        for problem in problems:
            inventory.findings.append(Code.BAD_MARKER.finding(problem, test.source))

    def _add_probes(self, item: pytest.Item, test: SuiteTest) -> None:
        for mark in item.iter_markers("probe"):
            probe = read_probe(test.nodeid, test.source, mark.args, mark.kwargs)
            if isinstance(probe, str):
                self.inventory.findings.append(Code.BAD_PROBE.finding(probe, test.source))
            else:
                self.inventory.probes.append(probe)

    def _is_excluded(self, item: pytest.Item, test: SuiteTest) -> bool:
        if not self._config.exclude_tests:
            return False
        return self._suite.excludes_test(test.nodeid, {mark.name for mark in item.iter_markers()})

    def _describe(self, item: pytest.Item) -> tuple[SuiteTest, list[str]]:
        return self._reader.describe(item, self._items.get(item, item.name))

    def _link(self, items: list[pytest.Item], catalog: Catalog) -> dict[pytest.Item, Links]:
        tests = {item: self._describe(item)[0] for item in items if self._reader.is_in_suite(item)}
        links = link(catalog, list(tests.values()), self._config).by_test
        return {item: links[test.nodeid] for item, test in tests.items()}

    def _note_nodes(self, nodes: list[pytest.Item | pytest.Collector]) -> None:
        for node in nodes:
            if isinstance(node, pytest.Item):
                self._items[node] = node.name
            else:
                self._unopened[node] = None

    def _drop(self, path: Path, why: Dropped) -> None:
        self.inventory.dropped.setdefault(self._suite.name_of(path), why)

    def _open_the_rest(self) -> None:
        """Collect the classes that a node ID on the command line left unopened in its module."""
        while self._unopened:
            collector, _ = self._unopened.popitem()
            try:
                with warnings.catch_warnings():
                    warnings.simplefilter("ignore")
                    self._note_nodes(list(collector.collect()))
            except (Exception, pytest.skip.Exception, pytest.fail.Exception):
                self._drop(collector.path, Dropped("left-out", causes.why_left_out(collector.config)))

    def _why_not_selected(self, item: pytest.Item) -> str:
        if item in self._deselected:
            return causes.why_deselected(item.config, item.nodeid)
        if item in self._offered:
            return "removed by a plugin or conftest.py"
        return causes.why_left_out(item.config)

    def _follow_markers(self, items: Iterable[pytest.Item]) -> None:
        sources = {}
        for path, module in self._modules.items():
            if not self._suite.holds_file(path) or not path.is_file():
                continue
            name = self._suite.name_of(path)
            source = sources[name] = path.read_bytes()
            for line, problem in replaced_tests(source, module, self._config.marker_names):
                self._drop(path, Dropped("left-out", "a malformed marker replaced the test"))
                self.inventory.findings.append(Code.BAD_MARKER.finding(problem, Source(name, line)))
        self.inventory.markers = self._follower.follow(items, sources, set(self.inventory.dropped))


def _count_marks(item: pytest.Item) -> int:
    """Count the marks of an item and of all above it.

    A fixture of a wider scope marks the class or module.
    """
    count = len(item.own_markers)
    node = item.parent
    while node is not None:
        count += len(node.own_markers)
        node = node.parent
    return count


def _collects_doctests(module: pytest.Module) -> bool:
    # By name, since pytest does not export its class, and plugins have their own.
    return "Doctest" in type(module).__name__
