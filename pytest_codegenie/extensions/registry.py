"""Find the implementations of our hooks: the built-in ones, and those of installed packages."""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING

import pluggy

from pytest_codegenie import hookspecs
from pytest_codegenie.errors import CodegenieError
from pytest_codegenie.extensions import builtin_readers, builtin_reports

if TYPE_CHECKING:
    from pytest_codegenie.skills.providers import ProviderKind


def spec_readers() -> list[hookspecs.SpecReader]:
    """Return every spec reader, those of installed packages first."""
    readers = []
    for offered in _manager().hook.codegenie_spec_readers():
        readers += offered
    return readers


def report_formats() -> dict[str, hookspecs.ReportFormat]:
    """Return the report formats by kind. An installed package's replaces a built-in one of the same kind."""
    formats: dict[str, hookspecs.ReportFormat] = {}
    for offered in reversed(_manager().hook.codegenie_report_formats()):
        formats |= {report.kind: report for report in offered}
    return formats


def provider_kinds() -> dict[str, ProviderKind]:
    """Return the kinds of skill provider by name."""
    # Only now, since a traced test run has no use for an HTTP client.
    from pytest_codegenie.extensions import builtin_providers

    if not _manager().is_registered(builtin_providers):
        _manager().register(builtin_providers)
    kinds: dict[str, ProviderKind] = {}
    for offered in _manager().hook.codegenie_skill_providers():
        kinds |= {kind.name: kind for kind in offered}
    return kinds


@cache
def _manager() -> pluggy.PluginManager:
    manager = pluggy.PluginManager("codegenie")
    manager.add_hookspecs(hookspecs)
    manager.register(builtin_readers)
    manager.register(builtin_reports)
    try:
        manager.load_setuptools_entrypoints("codegenie")
    except Exception as error:
        message = f"A package in the 'codegenie' entry-point group cannot be loaded: {error!r}."
        raise CodegenieError("EXTENSION_FAILED", message, "Fix or uninstall it.") from error
    return manager
