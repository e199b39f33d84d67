"""A mutant, and what the tests did on it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass
class Mutant:
    """One small change to the production code."""

    name: str
    path: str
    lines: range
    #: From each test that gave a result to `assertion`, `crash`, `timeout` or `survived`.
    effects: dict[str, str] = field(default_factory=dict)

    def is_on(self, lines: Mapping[str, set[int]]) -> bool:
        """Return whether it changes one of these lines, which are given by file."""
        return self.path in lines and not lines[self.path].isdisjoint(self.lines)
