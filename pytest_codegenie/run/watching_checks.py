"""Start the recorder of checks, in a run that requires `checked` or more."""

from __future__ import annotations

import pytest

from pytest_codegenie.observer.checks import RECORDER
from pytest_codegenie.run.early_settings import written_setting


def watch_checks_if_required(config: pytest.Config, option: str | None) -> None:
    """Register the recorder, once. `option` is `--req-require`, which overrules the setting but no rule."""
    levels = [option]
    if option is None:
        levels = [*written_setting(config, "require")[1]]
    levels += written_setting(config, "rules", "require")[1]
    if config.pluginmanager.has_plugin(RECORDER) or {"checked", "sensitive"}.isdisjoint(levels):
        return
    from pytest_codegenie.observer.checks.recorder import CheckRecorder

    root, source = written_setting(config, "source")
    config.pluginmanager.register(CheckRecorder(config, root, source), RECORDER)
