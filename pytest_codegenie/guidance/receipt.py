"""The receipt: a measurement to share. The field names are the JSON keys.

It has no text of a file or of the harness, and no path of the machine.
"""

from __future__ import annotations

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Literal

from pytest_codegenie._util.hashing import content_hash_bytes
from pytest_codegenie.guidance.measuring import Measurement
from pytest_codegenie.guidance.transcript import FileClass


@dataclass
class HarnessIdentity:
    """Which harness was measured."""

    name: str
    version: str | None


@dataclass
class ReceiptFile:
    """A guidance file, by its size and fingerprint."""

    path: str
    bytes: int
    fingerprint: str


@dataclass
class ReceiptScenario:
    """The class of each guidance file in one scenario."""

    name: str
    files: dict[str, FileClass]
    #: The harness gave no answer, and `files` is empty.
    failed: bool


@dataclass(kw_only=True)
class Receipt:
    """What `codegenie reach --format receipt` prints. `schemas/reach_receipt.schema.json` has the same."""

    schema: Literal["codegenie.reach/1"] = "codegenie.reach/1"
    measured_at: str
    harness: HarnessIdentity
    files: list[ReceiptFile]
    scenarios: list[ReceiptScenario]


def build_receipt(measurement: Measurement, harness: HarnessIdentity) -> Receipt:
    """Return the receipt of a measurement that has just ended."""
    return Receipt(
        measured_at=datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ"),
        harness=harness,
        files=[
            ReceiptFile(file.path, len(file.content), content_hash_bytes(file.content))
            for file in measurement.tree.files
        ],
        scenarios=[
            ReceiptScenario(scenario.name, scenario.files, failed=bool(scenario.error))
            for scenario in measurement.scenarios
        ],
    )
