"""Choose the gates that apply: the options of pytest or of a command, laid over the configuration."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from pytest_codegenie.config import Config, Project
from pytest_codegenie.config.value_types import REQUIRED_LEVELS, RequiredLevel
from pytest_codegenie.errors import CheckFailedError, CodegenieError, UsageError
from pytest_codegenie.trace.gates import Gate
from pytest_codegenie.trace.gates.strict import StrictGate
from pytest_codegenie.trace.model import GateOutcome, Trace


@dataclass(frozen=True)
class GateOptions:
    """The gates that the user asked for, beside the configured ones."""

    strict: bool = False
    fail_under: float | None = None
    baseline: Path | None = None
    #: Switch the configured gates off.
    no_gate: bool = False
    require: RequiredLevel | None = None


def parse_gate_options(
    *,
    strict: bool,
    fail_under: str | None,
    baseline: str | None,
    no_gate: bool,
    cwd: Path,
    require: str | None = None,
) -> GateOptions:
    """Return the options as they were typed in the folder `cwd`."""
    limit = None
    if fail_under is not None:
        limit = _parse_limit(fail_under)
    baseline_file = None
    if baseline is not None:
        baseline_file = cwd / baseline
    return GateOptions(strict, limit, baseline_file, no_gate, _parse_level(require))


def choose_gates(project: Project, options: GateOptions, writes: Iterable[Path] = ()) -> list[Gate]:
    """Return the gates to check. `writes` are the files that this run will write."""
    config = project.config
    if options.no_gate:
        config = Config()
    limit = options.fail_under
    if limit is None:
        limit = config.fail_under
    baseline = options.baseline
    if baseline is None and config.baseline is not None:
        baseline = project.root / config.baseline

    gates: list[Gate] = []
    # A baseline is there to let old gaps pass, so it takes the place of a configured `strict` or `require`.
    level = options.require
    if level is None and baseline is None:
        level = config.require
    if level is not None:
        from pytest_codegenie.trace.gates.require import RequireGate

        gates.append(RequireGate(level))
    elif options.strict or (config.strict and baseline is None):
        gates.append(StrictGate())
    if limit is not None:
        from pytest_codegenie.trace.gates.fail_under import FailUnderGate

        gates.append(FailUnderGate(limit))
    if config.rules:
        from pytest_codegenie.trace.gates.rule import RuleGate

        place = project.where("rules")
        gates += [RuleGate(config.rules, position, place) for position in range(len(config.rules))]
    if baseline is not None:
        _refuse_to_overwrite(baseline, writes)
        gates.append(_baseline_gate(baseline))
    return gates


def gate_errors(results: Iterable[GateOutcome]) -> list[CodegenieError]:
    """Return an error for each gate that failed."""
    errors: list[CodegenieError] = []
    for result in results:
        if result.shortfalls:
            message = f"The gate {result.name} failed: {'; '.join(result.shortfalls)}."
            errors.append(CheckFailedError("GATE_FAILED", message))
    return errors


def gate_notes(results: Iterable[GateOutcome]) -> list[str]:
    """Return what the gates say of their reach."""
    return [note for result in results for note in result.notes]


def _baseline_gate(file: Path) -> Gate:
    """Return the gate of a baseline file, or of a trace if that is of a whole run."""
    from pytest_codegenie.storage.baseline_file import read_trace_or_baseline
    from pytest_codegenie.trace.gates.baseline import BaselineGate

    baseline = read_trace_or_baseline(file)
    if isinstance(baseline, Trace) and not baseline.run.complete:
        why = next(iter(baseline.run.partial_reasons), "")
        hint = "A regression could hide there. Write it with --req-report=baseline, which records its scope."
        raise UsageError(f"The baseline {file} is a trace of a partial run ({why}).", hint)
    return BaselineGate(baseline)


def _refuse_to_overwrite(baseline: Path, writes: Iterable[Path]) -> None:
    if any(path.resolve() == baseline.resolve() for path in writes):
        hint = (
            "Then a regression would fail only once. "
            "To update it, give --req-no-gate and leave out --req-baseline."
        )
        raise UsageError(f"This run would overwrite its own baseline, {baseline}.", hint)


def _parse_level(written: str | None) -> RequiredLevel | None:
    if written is None:
        return None
    for level in REQUIRED_LEVELS:
        if level == written:
            return level
    raise UsageError(f"The level to require must be one of {', '.join(REQUIRED_LEVELS)}, not {written!r}.")


def _parse_limit(written: str) -> float:
    with suppress(ValueError):
        limit = float(written.removesuffix("%"))
        if 0 <= limit <= 100:
            return limit
    raise UsageError(f"The fail-under limit must be a number from 0 to 100, not {written!r}.")
