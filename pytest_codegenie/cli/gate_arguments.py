"""The gate options that `report` and `merge` share."""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pytest_codegenie.commands.gating import GateOptions


def add_gate_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the options, under their own names and under pytest's."""
    gates = parser.add_argument_group("gates")
    gates.add_argument("--strict", "--req-strict", action="store_true", help="fail on an error or any gap")
    gates.add_argument(
        "--require",
        "--req-require",
        metavar="LEVEL",
        help="the strict gate, at verified, checked or sensitive",
    )
    gates.add_argument("--fail-under", "--req-fail-under", metavar="N", help="fail below N percent verified")
    gates.add_argument(
        "--baseline",
        "--req-baseline",
        metavar="TRACE",
        help="fail on a regression or a new gap against that baseline or trace",
    )
    gates.add_argument("--no-gate", "--req-no-gate", action="store_true", help="switch configured gates off")


def gate_options(options: argparse.Namespace) -> GateOptions:
    """Return the gates that the arguments ask for."""
    from pytest_codegenie.commands.gating import parse_gate_options

    return parse_gate_options(
        strict=options.strict,
        fail_under=options.fail_under,
        baseline=options.baseline,
        no_gate=options.no_gate,
        cwd=Path(),
        require=options.require,
    )
