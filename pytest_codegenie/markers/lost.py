"""The record of a marker that reached no test."""

from __future__ import annotations

from dataclasses import dataclass

from pytest_codegenie.findings import Source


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
