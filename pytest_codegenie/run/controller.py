"""The process that the user started: take in the reports, then judge, write, print and gate."""

from __future__ import annotations

import json
import os
import sys
import traceback
from collections.abc import Generator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from pytest_codegenie._util.files import relative
from pytest_codegenie._util.garbage import garbage_collection_paused
from pytest_codegenie.config import Project
from pytest_codegenie.errors import CodegenieError
from pytest_codegenie.observer.attempts import AttemptLog
from pytest_codegenie.reports.terminal import Terminal, render_matrix, render_totals
from pytest_codegenie.reports.text_table import ansi, no_colour
from pytest_codegenie.run.collector import Collector
from pytest_codegenie.run.gather import gather
from pytest_codegenie.run.inventory import Inventory, load_test
from pytest_codegenie.run.settings import Settings
from pytest_codegenie.run.suite import Suite
from pytest_codegenie.run.worker import INVENTORY, REMARKED
from pytest_codegenie.specs.model import Catalog
from pytest_codegenie.storage.locations import EVIDENCE
from pytest_codegenie.trace import gates
from pytest_codegenie.trace.build import build_trace
from pytest_codegenie.trace.model import Trace
from pytest_codegenie.trace.proving import Proof
from pytest_codegenie.trace.records import Waiver
from pytest_codegenie.trace.selection import Selection

if TYPE_CHECKING:
    from pytest_codegenie.evidence.lock.model import Lock


class Controller:
    def __init__(
        self,
        config: pytest.Config,
        settings: Settings,
        suite: Suite,
        catalog: Catalog,
        selection: Selection | None,
        collector: Collector,
    ) -> None:
        self._config = config
        self._settings = settings
        self._suite = suite
        self._catalog = catalog
        self._selection = selection
        self._collector = collector
        self._targets = settings.targets(catalog)
        self._gates = settings.gates(config, self._targets)
        self._lock = _read_lock(settings.project.root)
        self._proof = _read_proof(settings.project.root)
        # Now, because the tests may leave files behind.
        self._checkout = _checkout(settings.project, [target.path for target in self._targets])
        self._attempts = AttemptLog(settings.label)
        self._received: set[int] = set()
        self._interrupted: str | None = None
        #: What an exit status of 0 becomes. None until the session has been judged.
        self.status: pytest.ExitCode | None = None
        self._section: list[str] = []
        self._console: list[str] = []
        self._failures: list[str] = []

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self._attempts.add(report)
        extras = vars(report)
        if INVENTORY in extras:
            self._receive(extras.pop(INVENTORY))
        if REMARKED in extras:
            self._collector.remarked += map(load_test, json.loads(extras.pop(REMARKED)))

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any) -> None:
        if inventory := getattr(node, "workeroutput", {}).get(INVENTORY):
            self._receive(inventory)

    def _receive(self, inventory: str) -> None:
        if hash(inventory) not in self._received:
            self._received.add(hash(inventory))
            self._collector.inventory.absorb(Inventory.loads(inventory))

    def pytest_keyboard_interrupt(self, excinfo: pytest.ExceptionInfo[BaseException]) -> None:
        if isinstance(excinfo.value, pytest.exit.Exception):
            self._interrupted = f"pytest.exit stopped the run ({excinfo.value.msg})"
        elif isinstance(excinfo.value, pytest.Session.Interrupted) and "during collection" in str(
            excinfo.value
        ):
            self._interrupted = "errors in collection stopped the run"
        else:
            self._interrupted = "the run was interrupted"

    def pytest_internalerror(self) -> None:
        self._interrupted = "an internal error stopped the run"

    # Outermost, so that no other plugin resets the status after us, and a failed gate is the last line.
    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> Generator[None, object, object]:
        status = pytest.ExitCode.OK
        if session.exitstatus != pytest.ExitCode.USAGE_ERROR:
            try:
                with garbage_collection_paused():
                    status = self._conclude(session)
            except Exception:
                # Our fault must neither hide pytest's results nor let a gate pass.
                self._failures += [
                    "pytest-codegenie failed, and judged nothing:",
                    *traceback.format_exc().splitlines(),
                ]
                status = pytest.ExitCode.TESTS_FAILED if self._gates else pytest.ExitCode.INTERNAL_ERROR
        self.status = status
        if self._settings.changed and session.exitstatus == pytest.ExitCode.NO_TESTS_COLLECTED:
            # A change that touches no test is no mistake. The gates still judge what it did touch.
            session.exitstatus = pytest.ExitCode.OK
        try:
            return (yield)
        finally:
            if session.exitstatus == pytest.ExitCode.OK:
                session.exitstatus = status
            # pytest skips its summary for some statuses, and with --no-summary.
            self._print_section()
            self._print([line for failure in self._failures for line in self._terminal().say(failure, "red")])

    def pytest_terminal_summary(self) -> None:
        self._print_section()

    def _conclude(self, session: pytest.Session) -> pytest.ExitCode:
        trace, terminal = self._trace(session), self._terminal()
        results = gates.check(trace, self._gates)
        failed = [result for result in results if result.shortfalls]
        notes = []
        for target in self._targets:
            try:
                target.write(trace)
                self._console += target.console_lines(trace)
                notes.append(f"Wrote {relative(target.path, self._settings.cwd)}")
            except CodegenieError as error:
                self._failures.append(f"ERROR: {error}")
        status = pytest.ExitCode.INTERNAL_ERROR if self._failures else pytest.ExitCode.OK
        self._failures += [f"FAILED requirements gate {r.name}: {'; '.join(r.shortfalls)}" for r in failed]
        notes += [f"Passed requirements gate {result.name}" for result in results if not result.shortfalls]
        render = (
            render_matrix if self._settings.show_matrix or failed or not trace.requirements else render_totals
        )
        self._section = render(trace, terminal) + [line for note in notes for line in terminal.say(note)]
        return pytest.ExitCode.TESTS_FAILED if failed else status

    def _trace(self, session: pytest.Session) -> Trace:
        inventory, project = self._collector.inventory, self._settings.project
        for test in self._collector.remarked:
            inventory.tests[test.nodeid].claims = test.claims
        results = gather(
            self._config, self._suite, inventory, self._attempts.finish(), self._why_stopped(session)
        )
        waivers = [
            (glob, Waiver(why, project.source_of("waivers"))) for glob, why in project.config.waivers.items()
        ]
        trace = build_trace(
            self._catalog, results, project.config, self._selection, self._lock, self._proof, waivers
        )
        if any(finding.severity == "error" for finding in trace.findings):
            from pytest_codegenie.run.pinpoint import at_their_markers

            trace.findings = at_their_markers(trace.findings, project)
        trace.run = replace(trace.run, **self._checkout)
        trace.run.labels = [self._settings.label] if self._settings.label else []
        return trace

    def _why_stopped(self, session: pytest.Session) -> str | None:
        limit = self._config.getoption("maxfail")
        if limit and session.testsfailed >= limit:
            return "the run stopped early (-x or --maxfail)"
        return self._interrupted

    def _terminal(self) -> Terminal:
        verbose = self._config.getoption("verbose", 0) > 0
        if not self._config.pluginmanager.has_plugin("terminalreporter"):
            return Terminal(verbose=verbose)
        writer = self._config.get_terminal_writer()
        return Terminal(writer.fullwidth, verbose, ansi if writer.hasmarkup else no_colour)

    def _print_section(self) -> None:
        lines, self._section, self._console = [*self._section, *self._console], [], []
        if lines and (reporter := self._config.pluginmanager.get_plugin("terminalreporter")):
            reporter.write_sep("=", "requirements")
        self._print(lines)

    def _print(self, lines: list[str]) -> None:
        reporter = self._config.pluginmanager.get_plugin("terminalreporter")
        for line in lines:
            if reporter:
                reporter.write_line(line)
            else:
                print(line, file=sys.stderr)


def _read_lock(root: Path) -> Lock | None:
    if not os.path.lexists(root / "codegenie.lock"):
        return None
    from pytest_codegenie.evidence.lock.file import read_lock

    return read_lock(root)


def _read_proof(root: Path) -> Proof | None:
    if not any(os.path.lexists(root / EVIDENCE / name) for name in ("mutation.json", "red.json")):
        return None
    from pytest_codegenie.evidence.reading import read_proof

    return read_proof(root)


def _checkout(project: Project, reports: list[Path]) -> dict[str, Any]:
    """The fields of `Run` that come from git. Only reports show them."""
    if not reports:
        return {}
    from pytest_codegenie._util import git

    commit, dirty = git.describe(project.root, reports)
    if commit is None:
        return {}
    repository = project.config.repository_url or git.web_address(project.root)
    return {
        "commit": commit,
        "dirty": dirty,
        "repository": repository,
        "folder": git.folder_in_repository(project.root),
    }
