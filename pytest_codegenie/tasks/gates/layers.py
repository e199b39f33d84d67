"""Run the layers T0 to T4: the project's own commands, such as a linter or an integration suite."""

from __future__ import annotations

import os
from collections.abc import Iterable

from pytest_codegenie._util.scratch import FinishedProcess
from pytest_codegenie.config.settings import LAYERS, Layer
from pytest_codegenie.tasks.events import OmittedLayer
from pytest_codegenie.tasks.gates.attempt import TaskGateAttempt, TaskGateError
from pytest_codegenie.workspace.observing import error_line


def run_layers(attempt: TaskGateAttempt, names: Iterable[str]) -> None:
    """Run these layers up to the first that fails. One without a command is reported as omitted."""
    for name in names:
        layer = attempt.project.config.layers.get(name)
        if layer is None:
            attempt.report.omitted_layers.append(OmittedLayer(name, "no command is configured"))
        elif not layer.command:
            attempt.report.omitted_layers.append(OmittedLayer(name, layer.skip))
        else:
            _run_layer(attempt, name, layer)


def _run_layer(attempt: TaskGateAttempt, name: str, layer: Layer) -> None:
    """Run one layer in the user's own folder, where their tools are."""
    attempt.progress(f"Running {name}, {LAYERS[name]}")
    command = _command_line(layer)
    try:
        run = attempt.scratch.run(command, attempt.project.root, timeout=layer.timeout)
    except OSError as error:
        run = FinishedProcess(command, None, f"{command[0]}: {error.strerror}")
    attempt.record(name, run)
    if run.exit_status == 0:
        return
    if run.exit_status is None:
        message = f"The layer {name} did not finish"
    else:
        message = f"The layer {name} failed with exit status {run.exit_status}"
    if run.output:
        message += f": {error_line(run)}"
    raise TaskGateError(f"{message}.", "Fix that, then advance.")


def _command_line(layer: Layer) -> list[str]:
    """Return the layer's command as arguments. A string goes to the shell."""
    if not isinstance(layer.command, str):
        return list(layer.command)
    if os.name == "nt":
        return ["cmd", "/c", layer.command]
    return ["/bin/sh", "-c", layer.command]
