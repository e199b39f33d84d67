"""Set a traced run up, or refuse it before any test runs."""

from __future__ import annotations

import sys
from contextlib import suppress

import pytest

from pytest_codegenie.errors import CodegenieError
from pytest_codegenie.run.collector import Collector
from pytest_codegenie.run.settings import Settings
from pytest_codegenie.run.suite import Suite
from pytest_codegenie.run.worker import WorkerRelay
from pytest_codegenie.trace.selection import select


def start_tracing(config: pytest.Config) -> None:
    is_worker = hasattr(config, "workerinput")
    try:
        settings = Settings.of(config)
        suite = Suite(settings.project, config)
        catalog = settings.catalog() if settings.select or not is_worker else None
        selection = select(catalog, settings.select) if catalog and settings.select else None
        collector = Collector(suite, catalog, selection)
        if catalog is None or is_worker:
            config.pluginmanager.register(WorkerRelay(collector), "codegenie-worker")
        else:
            from pytest_codegenie.run.controller import Controller

            controller = Controller(config, settings, suite, catalog, selection, collector)
            config.pluginmanager.register(controller, "codegenie-controller")
    except CodegenieError as error:
        raise pytest.UsageError(str(error)) from None
    config.pluginmanager.register(collector, "codegenie-collector")
    for name in settings.project.config.markers:
        config.addinivalue_line("markers", f"{name}(*ids): read by pytest-codegenie like req.")


def status_in_place_of_success(config: pytest.Config) -> pytest.ExitCode:
    """`pytest.exit(returncode=0)` in a hook skips the end of the session, or overrules it."""
    controller = config.pluginmanager.get_plugin("codegenie-controller")
    status: pytest.ExitCode | None = getattr(controller, "status", None)
    if status is not None:
        return status
    with suppress(CodegenieError):
        if hasattr(config, "workerinput") or not Settings.of(config).gates:
            return pytest.ExitCode.OK
    print("FAILED requirements gate: pytest stopped before its session began.", file=sys.stderr)
    return pytest.ExitCode.TESTS_FAILED
