"""A requirement's substance as lines of TOML, the same in the lock file and in an attestation."""

from __future__ import annotations

from pytest_codegenie._util.toml_text import quoted
from pytest_codegenie._util.words import natural_key
from pytest_codegenie.specs.substance import Substance


def substance_lines(substance: Substance) -> list[str]:
    """Return a line for the text, for a status that is not active, and for each attribute and case."""
    lines = [f"text = {quoted(substance.text)}"]
    if substance.status != "active":
        lines.append(f"status = {quoted(substance.status)}")
    for key in sorted(substance.attributes):
        lines.append(f"attributes.{quoted(key)} = {quoted(substance.attributes[key])}")
    for case in sorted(substance.steps, key=natural_key):
        lines.append(f"steps.{quoted(case)} = [{', '.join(map(quoted, substance.steps[case]))}]")
    return lines
