"""The result of one probe, and the `findings.tsv` that lists such results."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import astuple, dataclass, fields
from typing import Literal

from pytest_codegenie._util.hashing import content_hash_bytes
from pytest_codegenie.evidence.probes.dispositions import Disposition
from pytest_codegenie.markers.probes import Probe
from pytest_codegenie.reports.csv_matrix import as_text

ProbeStatus = Literal["passed", "failed", "not-run"]


@dataclass
class ProbeResult:
    """What became of one probe. Its fields are the keys in JSON, and the columns of `findings.tsv`."""

    nodeid: str
    entry_point: str
    category: str
    status: ProbeStatus
    observation: str | None = None
    evidence_id: str | None = None
    disposition: Disposition | None = None
    #: The reason for its disposition, or why it did not run.
    reason: str | None = None
    reproduced: bool | None = None
    caller: str | None = None
    consequence: str | None = None
    guard: str | None = None

    @classmethod
    def not_run(cls, probe: Probe, reason: str) -> ProbeResult:
        """Return the result of a probe that did not run."""
        result = cls._of(probe, "not-run")
        result.reason = reason
        return result

    @classmethod
    def observed(cls, probe: Probe, status: ProbeStatus, observation: str) -> ProbeResult:
        """Return the result of a probe that ran."""
        result = cls._of(probe, status)
        result.observation = observation
        result.evidence_id = _evidence_id(probe, observation)
        return result

    @classmethod
    def _of(cls, probe: Probe, status: ProbeStatus) -> ProbeResult:
        """Return a result that holds what the probe's marker declares."""
        return cls(
            probe.nodeid,
            probe.entry_point,
            probe.category,
            status,
            caller=probe.caller or None,
            consequence=probe.consequence or None,
            guard=probe.guard or None,
        )


def as_tsv(results: Iterable[ProbeResult]) -> bytes:
    """Return the content of `findings.tsv`: a header, and a row for each result."""
    rows = [[column.name for column in fields(ProbeResult)]]
    for result in results:
        rows.append([_cell(value) for value in astuple(result)])
    return "".join("\t".join(row) + "\n" for row in rows).encode(errors="backslashreplace")


def _evidence_id(probe: Probe, observation: str) -> str:
    """Return a short fingerprint of a probe and of what it observed."""
    # People cite these IDs, so the text is spelled out and does not follow the names in our code.
    source = f"Source(path={probe.source.path!a}, line={probe.source.line})"
    text = (
        f"(Probe(nodeid={probe.nodeid!a}, source={source}, "
        f"entry_point={probe.entry_point!a}, category={probe.category!a}, caller={probe.caller!a}, "
        f"consequence={probe.consequence!a}, guard={probe.guard!a}, dismissed={probe.dismissed!a}), "
        f"{observation!a})"
    )
    digest = content_hash_bytes(text.encode()).partition(":")[2]
    return f"EV-{digest[:12]}"


def _cell(value: object) -> str:
    """Return a value as a cell that a spreadsheet shows as it is."""
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    text = as_text(str(value))
    # A spreadsheet would take a leading quote for the start of a quoted cell.
    if text.startswith('"'):
        text = f"'{text}"
    return text.replace("\n", " ")
