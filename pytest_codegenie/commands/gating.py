"""The gates that apply: the options of pytest or of a command, laid over the configuration."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

from pytest_codegenie.config import Config, Project
from pytest_codegenie.config.settings import percentage
from pytest_codegenie.errors import UsageError
from pytest_codegenie.trace.gates import Gates


def choose_gates(
    project: Project,
    *,
    strict: bool,
    fail_under: str | None,
    baseline: str | None,
    no_gate: bool,
    writes: Iterable[Path] = (),
    cwd: Path = Path(),
) -> Gates:
    """`writes` are the files that this run will write."""
    configured = Config() if no_gate else project.config
    limit = configured.fail_under if fail_under is None else _limit(fail_under)
    if baseline is None and configured.baseline is None:
        return Gates(strict or configured.strict, limit)
    from pytest_codegenie.storage.trace_file import read_baseline

    file = project.root / str(configured.baseline) if baseline is None else cwd / baseline
    if any(path.resolve() == file.resolve() for path in writes):
        hint = "Then a regression would fail only once. Keep the baseline at another path."
        raise UsageError(f"This run would overwrite its own baseline, {file}.", hint)
    return Gates(strict, limit, read_baseline(file))


def _limit(written: str) -> float:
    try:
        return percentage(float(written.removesuffix("%")))
    except ValueError:
        raise UsageError(f"The fail-under limit must be a number from 0 to 100, not {written!r}.") from None
