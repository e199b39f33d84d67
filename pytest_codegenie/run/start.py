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
from pytest_codegenie.specs.model import Catalog
from pytest_codegenie.trace.selection import Selection, matching, select


def start_tracing(config: pytest.Config) -> None:
    is_worker = hasattr(config, "workerinput")
    try:
        settings = Settings.of(config)
        suite = Suite(settings.project, config)
        needs_catalog = (
            not is_worker or settings.select or settings.changed or settings.project.config.junit_property
        )
        catalog = settings.catalog() if needs_catalog else None
        selection = _selection(config, settings, suite, catalog) if catalog else None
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


def _selection(config: pytest.Config, settings: Settings, suite: Suite, catalog: Catalog) -> Selection | None:
    options = [f"--req-select={','.join(settings.select)}"] if settings.select else []
    wanted = matching(catalog.requirements, settings.select) if settings.select else catalog.requirements
    if settings.changed:
        from pytest_codegenie.run.changed import changed_requirements

        changed = {r.key for r in changed_requirements(config, suite, catalog, settings.changed)}
        wanted = [requirement for requirement in wanted if requirement.key in changed]
        options.append(f"--req-changed={settings.changed}")
    return select(catalog, wanted, options, settings.select) if options else None


def status_in_place_of_success(config: pytest.Config) -> pytest.ExitCode:
    """`pytest.exit(returncode=0)` in a hook skips the end of the session, or overrules it."""
    controller = config.pluginmanager.get_plugin("codegenie-controller")
    status: pytest.ExitCode | None = getattr(controller, "status", None)
    if status is not None:
        return status
    with suppress(CodegenieError):
        if hasattr(config, "workerinput") or not Settings.of(config).gates(config):
            return pytest.ExitCode.OK
    print("FAILED requirements gate: pytest stopped before its session began.", file=sys.stderr)
    return pytest.ExitCode.TESTS_FAILED
