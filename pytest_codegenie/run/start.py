"""Set a traced run up, or refuse it before any test runs."""

from __future__ import annotations

import json
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from pytest_codegenie._util.words import first_few
from pytest_codegenie.errors import CodegenieError
from pytest_codegenie.run.collector import Collector
from pytest_codegenie.run.options import RunOptions, read_options
from pytest_codegenie.run.suite import Suite
from pytest_codegenie.run.watching_checks import watch_checks_if_required
from pytest_codegenie.run.worker import WorkerRelay
from pytest_codegenie.specs.model import Catalog
from pytest_codegenie.trace.selection import Change, Selection, select
from pytest_codegenie.trace.where import all_hold

_CONTROLLER = "codegenie-controller"


def start_tracing(config: pytest.Config, marked: list[Path], started: int) -> None:
    """Register the plugins of a traced run: the collector, and the controller or a worker's relay.

    `marked` are the traces that were marked as unfinished before the options were final. `started` is when
    the run began, in nanoseconds.
    """
    try:
        options = read_options(config)
        if hasattr(config, "workerinput"):
            collector = _start_worker(config, options)
        else:
            collector = _start_controller(config, options, marked, started)
    except CodegenieError as error:
        raise pytest.UsageError(str(error)) from None
    config.pluginmanager.register(collector, "codegenie-collector")
    # Only if a hook has set the option, or loaded us late. Otherwise it has started before any conftest.py.
    watch_checks_if_required(config, config.option.req_require)
    if options.records_code:
        from pytest_codegenie.run.code_recording import start_recording

        start_recording(config)
    for name in options.project.config.markers:
        config.addinivalue_line("markers", f"{name}(*ids): read by pytest-codegenie like req.")


def status_in_place_of_success(config: pytest.Config) -> pytest.ExitCode:
    """Return what exit status 0 becomes.

    `pytest.exit(returncode=0)` in a hook can skip or overrule our gates.
    """
    controller = config.pluginmanager.get_plugin(_CONTROLLER)
    status: pytest.ExitCode | None = getattr(controller, "status", None)
    if status is not None:
        return status
    with suppress(CodegenieError):
        if hasattr(config, "workerinput") or not read_options(config).gates():
            return pytest.ExitCode.OK
    print("FAILED requirements gate: pytest stopped before its session began.", file=sys.stderr)
    return pytest.ExitCode.TESTS_FAILED


def _start_controller(
    config: pytest.Config, options: RunOptions, marked: list[Path], started: int
) -> Collector:
    # Only here, since a worker judges and reports nothing.
    from pytest_codegenie.run.controller import Controller
    from pytest_codegenie.run.unfinished import correct_marks

    suite = Suite(options.project, config)
    catalog = options.catalog()
    targets = options.targets(catalog)
    correct_marks(marked, [target.path for target in targets if target.is_trace])
    change = _change(config, options, suite, catalog)
    if change and options.impact_file:
        found = {"because": change.because, "everything": change.everything, "untraced": change.untraced}
        options.impact_file.write_text(json.dumps(found, default=vars), "utf-8")
        pytest.exit("no test is to run", pytest.ExitCode.OK)
    selection = _selection(options, catalog, change)
    collector = Collector(suite, catalog, selection)
    controller = Controller(config, options, suite, catalog, selection, collector, targets, started)
    controller.notes += _notes_on_where(options, catalog)
    if change and options.affected:
        controller.notes += _notes_on(change)
    config.pluginmanager.register(controller, _CONTROLLER)
    return collector


def _start_worker(config: pytest.Config, options: RunOptions) -> Collector:
    """A worker reads the specs only if it must choose tests by them, or name them in a property."""
    suite = Suite(options.project, config)
    if options.select or options.where or options.since or options.project.config.junit_property:
        catalog = options.catalog()
        collector = Collector(
            suite, catalog, _selection(options, catalog, _change(config, options, suite, catalog))
        )
    else:
        collector = Collector(suite, None, None)
    config.pluginmanager.register(WorkerRelay(collector), "codegenie-worker")
    return collector


def _change(config: pytest.Config, options: RunOptions, suite: Suite, catalog: Catalog) -> Change | None:
    if options.affected:
        from pytest_codegenie.run.affected import affected_since

        return affected_since(config, suite, catalog, options, options.affected)
    if options.changed:
        from pytest_codegenie.run.changed import change_since

        return change_since(config, suite, catalog, options, options.changed)
    return None


def _selection(options: RunOptions, catalog: Catalog, change: Change | None) -> Selection | None:
    if change and change.everything:
        change = None
    if not (options.select or options.where or change):
        return None
    return select(catalog, options.select, change, options.where)


def _notes_on_where(options: RunOptions, catalog: Catalog) -> list[str]:
    """Name the requirements that `--req-where` leaves out only for lack of a value."""
    if not options.where:
        return []
    keys = [each.key for each in catalog.requirements if all_hold(options.where, each) is None]
    if not keys:
        return []
    return [f"--req-where cannot classify {first_few(keys)}, with no value to go by."]


def _notes_on(change: Change) -> list[str]:
    """Return what to say of the change that a run was narrowed to."""
    notes = []
    if change.everything:
        notes.append(f"--req-affected takes the whole suite: {change.everything}.")
    elif change.because:
        notes.append(f"`codegenie impact --base {change.ref}` says why each requirement is affected.")
    if change.untraced:
        places = first_few(f"{each.function} in {each.path}".removeprefix(" in ") for each in change.untraced)
        notes.append(f"Changed, and run by no requirement's tests: {places}.")
    return notes
