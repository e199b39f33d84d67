"""The built-in and installed implementations of our hooks."""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING

import pluggy

from pytest_codegenie import hookspecs
from pytest_codegenie.errors import CodegenieError
from pytest_codegenie.extensions import builtin_readers, builtin_reports

if TYPE_CHECKING:
    from pytest_codegenie.skills.providers import ProviderKind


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
        raise CodegenieError("EXTENSION_FAILED", message, "Mend or uninstall it.") from error
    return manager


def spec_readers() -> list[hookspecs.SpecReader]:
    return [reader for offered in _manager().hook.codegenie_spec_readers() for reader in offered]


def report_formats() -> dict[str, hookspecs.ReportFormat]:
    offers = reversed(_manager().hook.codegenie_report_formats())
    return {report.kind: report for offered in offers for report in offered}


def provider_kinds() -> dict[str, ProviderKind]:
    # Only now, since a traced test run has no use for an HTTP client.
    from pytest_codegenie.extensions import builtin_providers

    if not _manager().is_registered(builtin_providers):
        _manager().register(builtin_providers)
    return {kind.name: kind for offered in _manager().hook.codegenie_skill_providers() for kind in offered}
