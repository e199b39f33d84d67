"""The baseline. Its fields are those of the baseline file."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

from pytest_codegenie.trace.model import Verdict

#: The tests of one requirement that ran: all of them, or those in these groups. See `linked_tests`.
Ran = Literal["all"] | list[str]

# For pydantic. A misspelt key would otherwise drop what it holds, and weaken the gate.
_NO_OTHER_KEYS = {"extra": "forbid"}


@dataclass
class Entry:
    """One requirement."""

    __pydantic_config__ = _NO_OTHER_KEYS

    verdict: Verdict
    #: Only for a gap that has tests. Any other verdict says enough.
    ran: Ran | None = None


@dataclass
class Baseline:
    """The verdicts, errors and scope of a run. It holds no text, line, time or commit."""

    __pydantic_config__ = _NO_OTHER_KEYS

    #: The globs of `--req-select`.
    select: list[str] = field(default_factory=list)
    exclude_tests: list[str] = field(default_factory=list)
    #: How many blind spots each test file has.
    blind_spots: dict[str, int] = field(default_factory=dict)
    #: How many error findings there are, by code and then by the ID or file that they are about.
    errors: dict[str, dict[str, int]] = field(default_factory=dict)
    #: By the spec's path, and then by ID.
    requirements: dict[str, dict[str, Entry]] = field(default_factory=dict)
