"""The records that follow a marker from its line to a test, or to none."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

from pytest_codegenie.findings import Source


class MarkedAt(NamedTuple):
    """One ID of a mark, and a line that had a part in making that mark."""

    #: Empty where the making was not seen.
    path: str
    line: int
    id: str
    spec: str | None


@dataclass
class LostMarker:
    """A marker in the source that no collected test carries."""

    source: Source
    #: What became of it, and what to do.
    message: str
    #: The keys of the requirements that it keeps from being verified.
    requirements: list[str]
    #: A test that was not collected may carry it after all.
    in_doubt: bool = False
