"""TF-IDF over sparse vectors, with an index from each term to the requirements that have it."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from itertools import chain
from operator import itemgetter

#: The weight of each term.
Vector = dict[str, float]

# A term that more requirements have says little about any of them, and would take most of the time.
_MOST_HOLDERS = 40


def rarities(documents: Collection[Iterable[str]]) -> Vector:
    """Return the inverse document frequency of each term."""
    counts = Counter(chain.from_iterable(documents))
    return {term: math.log((len(documents) + 1) / count) for term, count in counts.items()}


def add_to(total: Vector, vector: Mapping[str, float], factor: float = 1) -> None:
    """Add a multiple of a vector to another."""
    for term, weight in vector.items():
        total[term] = total.get(term, 0) + factor * weight


def unit(vector: Vector, most_terms: int | None = None) -> Vector:
    """Return the vector at length 1, or else that many of its terms, the weightiest first."""
    length = math.hypot(*vector.values()) or 1
    if most_terms is None:
        return {term: weight / length for term, weight in vector.items()}
    kept = sorted(vector, key=vector.__getitem__, reverse=True)[:most_terms]
    return {term: vector[term] / length for term in kept}


class Index:
    """Scores a vector against many, each of which is known by its position."""

    def __init__(self, vectors: list[Vector]) -> None:
        self.vectors = vectors
        holders: dict[str, list[tuple[int, float]]] = defaultdict(list)
        for position, vector in enumerate(vectors):
            for term, weight in vector.items():
                holders[term].append((position, weight))
        for pairs in holders.values():
            if len(pairs) > _MOST_HOLDERS:
                pairs.sort(key=itemgetter(1), reverse=True)
                del pairs[_MOST_HOLDERS:]
        self._holders = dict(holders)

    def add_scores(self, vector: Vector, scores: dict[int, float], most_steps: int) -> None:
        """Add a vector's likeness to those that share a term with it, in at most so many steps.

        Its weightiest terms must come first. Those that would take too many steps are left out.
        """
        score_of = scores.get
        for term, weight in vector.items():
            holders = self._holders.get(term)
            if holders and len(holders) <= most_steps:
                most_steps -= len(holders)
                for position, held in holders:
                    scores[position] = score_of(position, 0.0) + weight * held

    def likeness(self, vector: Vector, position: int) -> float:
        """Return a vector's likeness to one of the vectors."""
        other = self.vectors[position]
        return sum(weight * other[term] for term, weight in vector.items() if term in other)

    def shared_terms(self, vector: Vector, position: int) -> list[str]:
        """Return those of a vector's terms that one of the vectors has too."""
        return list(filter(self.vectors[position].__contains__, vector))
