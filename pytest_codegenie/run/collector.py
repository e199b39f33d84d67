"""Watch collection, in whichever process does it, and note every test whether it will run or not."""

from __future__ import annotations

import warnings
from collections import defaultdict
from collections.abc import Generator
from pathlib import Path

import pytest

from pytest_codegenie._util.garbage import garbage_collection_paused
from pytest_codegenie._util.words import natural_key
from pytest_codegenie.findings import Code, Source
from pytest_codegenie.markers.claims import Reading, combine, read_mark
from pytest_codegenie.markers.probes import read_probe
from pytest_codegenie.run import causes, lost
from pytest_codegenie.run.checks import Checks
from pytest_codegenie.run.inventory import Inventory
from pytest_codegenie.run.suite import Suite
from pytest_codegenie.specs.model import Catalog
from pytest_codegenie.trace.linking import link
from pytest_codegenie.trace.results import SuiteTest
from pytest_codegenie.trace.selection import Selection

Node = pytest.Item | pytest.Collector


class Collector:
    def __init__(self, suite: Suite, catalog: Catalog | None, selection: Selection | None) -> None:
        self.inventory = Inventory()
        #: Tests that gained a marker while they ran, until someone passes them on.
        self.remarked: list[SuiteTest] = []
        self._suite = suite
        self._checks = Checks(suite)
        self._catalog = catalog
        self._selection = selection
        self._config = suite.project.config
        self._marker_names = self._config.marker_names
        #: With the name that each was collected under, which a hook may change for display.
        self._items: dict[pytest.Item, str] = {}
        self._unopened: dict[pytest.Collector, None] = {}
        self._modules: dict[Path, pytest.Module] = {}
        self._deselected: set[pytest.Item] = set()
        self._offered: set[pytest.Item] = set()
        self._fully_marked: set[pytest.Item] = set()
        self._above: dict[object, tuple[str, list[Reading], bool]] = {}
        self._plain_marks: dict[str, Reading] = {}
        self._mark_counts: dict[pytest.Item, int] = {}

    # Innermost, to see the tests before --lf takes some away.
    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_make_collect_report(
        self, collector: pytest.Collector
    ) -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
        report = yield
        self._unopened.pop(collector, None)
        if not report.passed:
            what = "was skipped at collection" if report.skipped else "could not be collected"
            self._drop(collector.path, f"{self._suite.name_of(collector.path)} {what}{_detail(report)}")
        elif not isinstance(collector, pytest.Session | pytest.Directory):
            self._note(report.result)
            # --lf answers for a file that has no failures without opening it.
            was_opened = report.result or not collector.config.getoption("lf", False)
            if (
                isinstance(collector, pytest.Module)
                and was_opened
                and "Doctest" not in type(collector).__name__
            ):
                self._modules[collector.path] = collector
        return report

    @pytest.hookimpl(wrapper=True)
    def pytest_ignore_collect(
        self, collection_path: Path, config: pytest.Config
    ) -> Generator[None, bool | None, bool | None]:
        ignored = yield
        if ignored and collection_path.name != "__pycache__":
            self._drop(collection_path, causes.why_ignored(config, collection_path, self._suite.project.root))
        return ignored

    def pytest_itemcollected(self, item: pytest.Item) -> None:
        self._offered.add(item)

    def pytest_deselected(self, items: list[pytest.Item]) -> None:
        self._deselected.update(items)

    # Outermost, to see the markers that other hooks add.
    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_collection_modifyitems(
        self, config: pytest.Config, items: list[pytest.Item]
    ) -> Generator[None, object, object]:
        result = yield
        self._fully_marked = set(items) | (set() if _has_late_hooks(config) else self._deselected)
        if self._selection is None or self._catalog is None:
            return result
        tests = {item: self._describe(item)[0] for item in items if self._is_ours(item)}
        self._above.clear()
        links = link(self._catalog, list(tests.values()), self._config).by_test
        wanted = {item for item, test in tests.items() if self._selection.wants(links[test.nodeid])}
        config.hook.pytest_deselected(items=[item for item in items if item not in wanted])
        items[:] = [item for item in items if item in wanted]
        return result

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection_finish(self, session: pytest.Session) -> None:
        self._open_the_rest()
        try:
            with garbage_collection_paused():
                self._take_inventory(session)
        except Exception as error:
            # The tests must still run. Half an inventory could pass for a whole one.
            self.inventory = Inventory(faults=[f"pytest-codegenie failed with {error!r}; please report this"])
            self._mark_counts.clear()

    def _take_inventory(self, session: pytest.Session) -> None:
        inventory, selected = self.inventory, set(session.items)
        for item in dict.fromkeys([*self._items, *session.items]):
            if not self._is_ours(item):
                continue
            test, problems = self._describe(item)
            if "probe" in item.keywords:
                self._note_probes(item, test)
            names = {mark.name for mark in item.iter_markers()} if self._suite.excludes_by_marker else ()
            if self._suite.excludes_test(test.nodeid, names):
                inventory.excluded.append(test.nodeid)
                continue
            known = inventory.tests.get(test.nodeid)
            if item in selected:
                self._mark_counts[item] = _mark_count(item)
                if item.nodeid != test.nodeid:
                    inventory.reported_as[test.nodeid] = item.nodeid
            elif known:
                continue
            else:
                test.why_not_run = self._why_not_selected(item)
                if item not in self._fully_marked:
                    inventory.unseen_by_hooks.append(test.nodeid.partition("::")[0])
            if known:
                # Items that share a node ID share their results too.
                test.claims = list(dict.fromkeys(known.claims + test.claims))
            inventory.tests[test.nodeid] = test
            inventory.findings += [Code.BAD_MARKER.finding(problem, test.source) for problem in problems]
        self._look_for_lost_tests()
        if self._config.junit_property and self._catalog:
            self._add_junit_property(session.items, self._catalog)
        names_seen = (self._suite.name_of(path) for path in self._modules)
        inventory.whole_files = [name for name in names_seen if name not in inventory.dropped]
        self._offered, self._deselected, self._fully_marked = set(), set(), set()

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_teardown(self, item: pytest.Item) -> None:
        if item in self._mark_counts and self._mark_counts[item] != _mark_count(item):
            self._above.clear()
            self.remarked.append(self._describe(item)[0])

    def _note_probes(self, item: pytest.Item, test: SuiteTest) -> None:
        for mark in item.iter_markers("probe"):
            probe = read_probe(test.nodeid, test.source, mark.args, mark.kwargs)
            if isinstance(probe, str):
                self.inventory.findings.append(Code.BAD_PROBE.finding(probe, test.source))
            else:
                self.inventory.probes.append(probe)

    def _add_junit_property(self, items: list[pytest.Item], catalog: Catalog) -> None:
        """One property, joined by commas: the tools that read it break on a repeated name."""
        tests = {item: self._describe(item)[0] for item in items if self._is_ours(item)}
        linked = link(catalog, list(tests.values()), self._config).by_test
        covered: dict[str, list[str]] = defaultdict(list)
        for requirement in catalog.requirements:
            for case in requirement.cases:
                covered[case].append(requirement.key)
        for item, test in tests.items():
            links = linked[test.nodeid]
            if keys := {*links.requirements, *(key for case in links.cases for key in covered[case])}:
                item.user_properties.append(("requirements", ",".join(sorted(keys, key=natural_key))))

    def _note(self, nodes: list[Node]) -> None:
        for node in nodes:
            if isinstance(node, pytest.Item):
                self._items[node] = node.name
            else:
                self._unopened[node] = None

    def _drop(self, path: Path, reason: str) -> None:
        self.inventory.dropped.setdefault(self._suite.name_of(path), reason)

    def _open_the_rest(self) -> None:
        """A node ID on the command line leaves the other classes of its module uncollected."""
        while self._unopened:
            collector, _ = self._unopened.popitem()
            try:
                with warnings.catch_warnings():
                    warnings.simplefilter("ignore")
                    self._note(list(collector.collect()))
            except (Exception, pytest.skip.Exception, pytest.fail.Exception):
                self._drop(collector.path, causes.why_left_out(collector.config))

    def _why_not_selected(self, item: pytest.Item) -> str:
        if item in self._deselected:
            return causes.why_deselected(item.config, item.nodeid)
        return (
            "removed by a plugin or conftest.py"
            if item in self._offered
            else causes.why_left_out(item.config)
        )

    def _is_ours(self, item: pytest.Item) -> bool:
        return self._inherited(item.parent)[2]

    def _inherited(self, node: object) -> tuple[str, list[Reading], bool]:
        """For the tests under a collector: the start of their node ID, their marks, and if they are ours."""
        if node not in self._above:
            if not isinstance(node, pytest.Collector):
                return "", [], True
            start, readings, is_ours = self._inherited(node.parent)
            if isinstance(node, pytest.File | pytest.Directory | pytest.Session):
                start, is_ours = self._suite.name_of(node.path), self._suite.holds_file(node.path)
            else:
                start = f"{start}::{node.name}"
            self._above[node] = start, [*self._readings(node), *readings], is_ours
        return self._above[node]

    def _readings(self, node: Node) -> list[Reading]:
        # pytest lists a function's marks before its parameter's, and a base class's before its own.
        marks = reversed(node.own_markers)
        return [self._read(mark) for mark in marks if mark.name in self._marker_names]

    def _read(self, mark: pytest.Mark) -> Reading:
        """Tests that name the same ID share one reading of it."""
        if mark.kwargs or len(mark.args) != 1 or type(mark.args[0]) is not str:
            return read_mark(mark.name, mark.args, mark.kwargs)
        if (reading := self._plain_marks.get(mark.args[0])) is None:
            reading = self._plain_marks[mark.args[0]] = read_mark(mark.name, mark.args, {})
        return reading

    def _describe(self, item: pytest.Item) -> tuple[SuiteTest, list[str]]:
        start, inherited, _ = self._inherited(item.parent)
        reading = combine([*self._readings(item), *inherited])
        path, line, _ = item.location
        source = Source(self._suite.name_from_rootdir(path), (line or 0) + 1)
        nodeid = f"{start}::{self._items.get(item, item.name)}"
        test = SuiteTest(nodeid, source, reading.claims, default_spec=reading.default_spec)
        test.checks_nothing = self._checks.checks_nothing(item)
        if self._config.docstrings and isinstance(item, pytest.Function):
            docstring = getattr(item.function, "__doc__", None)
            test.docstring = docstring if isinstance(docstring, str) else ""
        return test, reading.problems

    def _look_for_lost_tests(self) -> None:
        items_in: dict[str, list[pytest.Item]] = defaultdict(list)
        for item in self._items:
            items_in[self._suite.name_from_rootdir(item.location[0])].append(item)
        for path, module in self._modules.items():
            name = self._suite.name_of(path)
            if not self._suite.holds_file(path) or not path.is_file():
                continue
            source = path.read_bytes()
            for line, problem in lost.replaced_tests(source, module, self._marker_names):
                self._drop(path, "a malformed marker replaced the test")
                self.inventory.findings.append(Code.BAD_MARKER.finding(problem, Source(name, line)))
            if lost.has_unused_markers(source, items_in[name], self._marker_names):
                self.inventory.with_unused_markers.append(name)


def _mark_count(item: pytest.Item) -> int:
    """A fixture of a wider scope marks the class or module."""
    count, node = len(item.own_markers), item.parent
    while node is not None:
        count, node = count + len(node.own_markers), node.parent
    return count


def _has_late_hooks(config: pytest.Config) -> bool:
    """Whether someone's hook may add markers after `-k` and `-m` have taken tests away."""
    return any(
        (hook.trylast or hook.wrapper or hook.hookwrapper)
        and not hook.function.__module__.startswith(("_pytest", "pytest_codegenie"))
        for hook in config.hook.pytest_collection_modifyitems.get_hookimpls()
    )


def _detail(report: pytest.CollectReport) -> str:
    if isinstance(report.longrepr, tuple):
        return f" ({report.longrepr[2].removeprefix('Skipped: ')})"
    errors = [line[1:].strip() for line in report.longreprtext.splitlines() if line.startswith("E ")]
    return f" ({errors[-1][:200]})" if errors else ""
