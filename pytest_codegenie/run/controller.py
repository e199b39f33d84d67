"""The process that the user started: take in the reports, then judge, write, print and gate."""

from __future__ import annotations

import traceback
from collections.abc import Generator
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import pytest

from pytest_codegenie._util.files import relative
from pytest_codegenie._util.garbage import garbage_collection_paused
from pytest_codegenie.commands.severity import with_severity
from pytest_codegenie.errors import CodegenieError
from pytest_codegenie.evidence.interface import EvidenceSource
from pytest_codegenie.evidence.kinds import gather_facts, open_evidence
from pytest_codegenie.evidence.results.keeping import ResultKeeper
from pytest_codegenie.observer.attempts import AttemptLog
from pytest_codegenie.reports.targets import ReportTarget
from pytest_codegenie.reports.terminal import render_matrix, render_totals
from pytest_codegenie.run.collector import Collector
from pytest_codegenie.run.gather import gather_results
from pytest_codegenie.run.inventory import Inventory, load_tests
from pytest_codegenie.run.options import RunOptions
from pytest_codegenie.run.output import RunOutput
from pytest_codegenie.run.suite import Suite
from pytest_codegenie.run.worker import INVENTORY, REMARKED
from pytest_codegenie.specs.model import Catalog
from pytest_codegenie.trace.facts import Evidence, Facts
from pytest_codegenie.trace.gates import check_gates
from pytest_codegenie.trace.judging import judge
from pytest_codegenie.trace.model import Trace
from pytest_codegenie.trace.selection import Selection

if TYPE_CHECKING:
    from pytest_codegenie.run.code_recording import MapMaker


class Controller:
    """The pytest plugin that turns a run into a trace.

    All that could refuse the run is checked when it is made.
    """

    def __init__(
        self,
        config: pytest.Config,
        options: RunOptions,
        suite: Suite,
        catalog: Catalog,
        selection: Selection | None,
        collector: Collector,
        targets: list[ReportTarget],
        started: int,
    ) -> None:
        #: What an exit status of 0 becomes. None until the session has been judged.
        self.status: pytest.ExitCode | None = None
        #: Lines to print after the totals.
        self.notes: list[str] = []
        self._config = config
        self._options = options
        self._suite = suite
        self._catalog = catalog
        self._selection = selection
        self._collector = collector
        self._targets = targets
        self._gates = options.gates(self._targets)
        for gate in self._gates:
            gate.check_fits(catalog.requirements)
        self._evidence: list[EvidenceSource] = [*open_evidence(options.project)]
        self._map_maker: MapMaker | None = None
        if options.records_code:
            from pytest_codegenie.run import code_recording

            self._map_maker = code_recording.MapMaker(options.project, collector)
            self._evidence.append(self._map_maker)
            config.pluginmanager.register(self._map_maker)
        self._attempts = AttemptLog(options.label, options.project.root, options.cwd)
        self._output = RunOutput(config)
        self._inventories_seen: set[int] = set()
        self._has_collection_errors = False
        self._needs_no_test = bool(options.since)
        self._interruption: str | None = None
        self._checkout: dict[str, Any] = {}
        self._files: list[Evidence] = []
        if targets:
            # Only reports show it. It is read now, because the tests may leave files behind.
            from pytest_codegenie.run.checkout import describe_checkout, record_checkout
            from pytest_codegenie.run.invocation import describe_invocation

            self._checkout = describe_checkout(options, [target.path for target in targets])
            self._checkout |= describe_invocation(config, options)
            if any(target.is_trace for target in targets) and not config.option.codegenie_job:
                self._files = [record_checkout(options.project, catalog, self._checkout, targets)]
        self._keeper: ResultKeeper | None = None
        if options.cache_folder and not config.option.codegenie_job:
            reports = [target.path for target in targets]
            self._keeper = ResultKeeper(options.cache_folder, options.project, catalog, reports, started)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        """Note the report, and take off it what a worker attached."""
        self._attempts.add(report)
        attached = vars(report)
        if INVENTORY in attached:
            self._receive(attached.pop(INVENTORY))
        if REMARKED in attached:
            self._collector.inventory.remarked += load_tests(attached.pop(REMARKED))

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any) -> None:
        """Take the inventory of a worker that sent no report."""
        inventory = getattr(node, "workeroutput", {}).get(INVENTORY)
        if inventory:
            self._receive(inventory)

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        """Note whether collection failed anywhere."""
        self._has_collection_errors |= report.failed

    def pytest_keyboard_interrupt(self, excinfo: pytest.ExceptionInfo[BaseException]) -> None:
        """Note what stopped the run."""
        stops_for_errors = self._has_collection_errors and not self._config.getoption(
            "continue_on_collection_errors"
        )
        if isinstance(excinfo.value, pytest.exit.Exception):
            self._interruption = f"pytest.exit stopped the run ({excinfo.value.msg})"
        elif isinstance(excinfo.value, pytest.Session.Interrupted) and stops_for_errors:
            self._interruption = "errors in collection stopped the run"
        else:
            self._interruption = "the run was interrupted"

    def pytest_internalerror(self) -> None:
        """Note that pytest or a plugin broke."""
        self._interruption = "an internal error stopped the run"

    # Outermost, so that no other plugin resets the status after us, and a failed gate is the last line.
    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> Generator[None, object, object]:
        """Judge the run, and turn an exit status of 0 into a failure if a gate failed."""
        status = self.status = self._conclude_safely(session)
        if self._needs_no_test and session.exitstatus == pytest.ExitCode.NO_TESTS_COLLECTED:
            # A change may touch no test, and an inspection needs none. The gates still judge those.
            session.exitstatus = pytest.ExitCode.OK
        try:
            return (yield)
        finally:
            if session.exitstatus == pytest.ExitCode.OK:
                session.exitstatus = status
            # pytest skips its summary for some statuses, and with --no-summary.
            self._output.print_section()
            self._output.print_failures()

    def pytest_terminal_summary(self) -> None:
        """Print the matrix among pytest's own summaries."""
        self._output.print_section()

    def _receive(self, inventory: str) -> None:
        # Workers mostly send the same text, which need not be parsed twice.
        if hash(inventory) not in self._inventories_seen:
            self._inventories_seen.add(hash(inventory))
            self._collector.inventory.absorb(Inventory.loads(inventory))

    def _conclude_safely(self, session: pytest.Session) -> pytest.ExitCode:
        """A fault of ours must neither hide pytest's results nor let a gate pass."""
        if session.exitstatus == pytest.ExitCode.USAGE_ERROR:
            if self._keeper:
                self._keeper.withdraw()
            return pytest.ExitCode.OK
        try:
            with garbage_collection_paused():
                return self._conclude(judge(self._facts(session)))
        except Exception:
            self._output.failures.append("pytest-codegenie failed, and judged nothing:")
            self._output.failures += traceback.format_exc().splitlines()
            if self._gates:
                return pytest.ExitCode.TESTS_FAILED
            return pytest.ExitCode.INTERNAL_ERROR

    def _facts(self, session: pytest.Session) -> Facts:
        project = self._options.project
        inventory = self._collector.inventory
        attempts = self._attempts.finish()
        stopped = self._why_stopped(session)
        results = gather_results(self._config, self._suite, inventory, attempts, stopped, self._catalog)
        facts = gather_facts(
            self._catalog, results, project.config, self._evidence, self._selection, bool(self._options.specs)
        )

        run = replace(facts.run, **self._checkout)
        if self._options.label:
            run.labels = [self._options.label]
        if not self._config.option.codegenie_job:
            run.lost_runs = [label for label in project.config.expect if label not in run.labels]
        findings = facts.findings
        if any(finding.severity == "error" for finding in findings):
            from pytest_codegenie.run.pinpoint import at_their_markers

            findings = at_their_markers(findings, project)
        facts = replace(facts, run=run, findings=findings, evidence=[*facts.evidence, *self._files])
        return with_severity(project, facts)

    def _why_stopped(self, session: pytest.Session) -> str | None:
        limit = self._config.getoption("maxfail")
        if limit and session.testsfailed >= limit:
            return "the run stopped early (-x or --maxfail)"
        return self._interruption

    def _conclude(self, trace: Trace) -> pytest.ExitCode:
        """Write the reports, check the gates and prepare the output. Return what exit status 0 becomes."""
        status = pytest.ExitCode.OK
        self._needs_no_test |= bool(trace.summary.attested) and not trace.tests
        notes = list(self.notes)
        if trace.run.lost_runs:
            lacking = ", ".join(trace.run.lost_runs)
            notes.append(f"This run lacks the results of {lacking}. `codegenie merge` joins them.")
        if self._map_maker is not None:
            try:
                notes += self._map_maker.save()
            except CodegenieError as error:
                self._output.failures.append(f"ERROR: {error}")
                status = pytest.ExitCode.INTERNAL_ERROR
        trace.gates = check_gates(trace, self._gates)
        console: list[str] = []
        for target in self._targets:
            try:
                target.write(trace)
            except CodegenieError as error:
                self._output.failures.append(f"ERROR: {error}")
                status = pytest.ExitCode.INTERNAL_ERROR
            else:
                console += target.format.console(trace)
                notes.append(f"Wrote {relative(target.path, self._options.cwd)}")
        if self._keeper:
            self._keeper.keep(trace)

        for gate in trace.gates:
            if gate.shortfalls:
                self._output.failures.append(
                    f"FAILED requirements gate {gate.name}: {'; '.join(gate.shortfalls)}"
                )
                status = pytest.ExitCode.TESTS_FAILED
            else:
                notes.append(f"Passed requirements gate {gate.name}")
            notes += gate.notes

        terminal = self._output.terminal()
        if self._options.show_matrix or status == pytest.ExitCode.TESTS_FAILED or not trace.requirements:
            lines = render_matrix(trace, terminal)
        else:
            lines = render_totals(trace, terminal)
        for note in notes:
            lines += terminal.say(note)
        self._output.section = lines + console
        return status
