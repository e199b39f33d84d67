"""Tell files that repeat each other from features that each count from `FR-001`."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations

from pytest_codegenie.specs.model import Requirement

RESTATED_ADVICE = "These files restate each other. Run `codegenie init` to choose the one that counts."

_WORD = re.compile(r"[\u2e80-\ud7ff]{2}|[^\W\d_]{3,}")
# Any two requirements have these in common.
_COMMON_STEM = re.compile("the|and|for|shal|must|shou|syst|user|with|that|when|from|each|able|all|are|can")
_STEM_LENGTH = 4
_MOST_COMPARED = 30
_MOST_FILES = 6


class Restating:
    """Compares the files of one catalog. Each answer is worked out once."""

    def __init__(self, requirements: Iterable[Requirement]) -> None:
        self._by_path: dict[str, dict[str, Requirement]] = defaultdict(dict)
        for requirement in requirements:
            self._by_path[requirement.source.path][requirement.id] = requirement
        self._answers: dict[tuple[str, str], bool] = {}

    def repeat_each_other(self, paths: Sequence[str]) -> bool:
        """Return whether at least half of the pairs among these files say the same under their shared IDs."""
        pairs = list(combinations(paths[:_MOST_FILES], 2))
        for first, second in pairs:
            if (first, second) not in self._answers:
                self._answers[first, second] = say_the_same(self._by_path[first], self._by_path[second])
        return bool(pairs) and sum(self._answers[pair] for pair in pairs) * 2 >= len(pairs)


def say_the_same(first: Mapping[str, Requirement], second: Mapping[str, Requirement]) -> bool:
    """Return whether most of the IDs that two files share stand for the same thing in both."""
    shared = [name for name in first if name in second]
    shared = shared[:: len(shared) // _MOST_COMPARED + 1]
    alike = sum(are_alike(first[name], second[name]) for name in shared)
    return alike * 2 > len(shared)


def are_alike(first: Requirement, second: Requirement) -> bool:
    """Return whether most of the shorter text's telling words are in the longer one, or it has none."""
    shorter, longer = sorted([_stems(first), _stems(second)], key=len)
    return len(shorter & longer) * 2 > len(shorter) or not shorter


def _stems(requirement: Requirement) -> set[str]:
    words = _WORD.findall(f"{requirement.title} {requirement.text}".replace(requirement.id, "").casefold())
    stems = {word[:_STEM_LENGTH] for word in words}
    return {stem for stem in stems if not _COMMON_STEM.fullmatch(stem)}
