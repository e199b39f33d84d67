"""Write out ranges of IDs, within limits. A few characters can stand for thousands of IDs."""

from __future__ import annotations

from pytest_codegenie.errors import UnreadableError

MAX_RANGE = 10_000
MAX_IN_ALL_RANGES = 100_000


class RangeBudget:
    """Counts the IDs that the ranges and wildcards of a project's specs stand for."""

    def __init__(self) -> None:
        self.spent = 0
        self._paid: set[object] = set()

    def start_file(self) -> None:
        """Forget which ranges were counted, since the next file may have the same ones on the same lines."""
        self._paid.clear()

    def can_spend(self, count: int) -> bool:
        """Return whether so many more IDs are within the limit."""
        return self.spent + count <= MAX_IN_ALL_RANGES

    def spend(self, count: int, line: int, name: str = "") -> None:
        """Count the IDs, or raise `UnreadableError` past the limit. A named range counts once a line."""
        if name and (name, line) in self._paid:
            return
        if not self.can_spend(count):
            problem = f"The ranges and wildcards up to here span more than {MAX_IN_ALL_RANGES:,} IDs in all."
            raise UnreadableError(f"{problem} Correct their ends.", line)
        self._paid.add((name, line))
        self.spent += count


def expand_range(stem: str, first: str, last: str, line: int, budget: RangeBudget | None) -> list[str]:
    """Return every ID from `first` to `last`, padded with zeros as `first` is."""
    name = f"{stem}{first}..{last}"
    if len(last) > 18 or int(last) - int(first) >= MAX_RANGE:
        raise UnreadableError(f"The range {name} spans more than {MAX_RANGE:,} IDs. Correct its end.", line)
    numbers = range(int(first), int(last) + 1)
    if budget:
        budget.spend(len(numbers), line, name)
    return [f"{stem}{number:0{len(first)}}" for number in numbers]
