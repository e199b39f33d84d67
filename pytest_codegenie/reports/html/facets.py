"""The levels, methods and attributes that the page's list can be filtered by."""

from __future__ import annotations

import re
from collections import Counter, defaultdict

from pytest_codegenie._util.words import natural_key
from pytest_codegenie.trace.model import Trace

# An attribute with more or longer values than this is free text, which the search finds.
_MOST_VALUES = 30
_LONGEST_VALUE = 40


def facets_of(trace: Trace) -> dict[str, list[tuple[str, int]]]:
    """Return each value with its count, under each key that tells some requirements from others."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for requirement in trace.requirements:
        counts["level"][requirement.level] += 1
        counts["method"].update(requirement.methods)
        for key, written in requirement.attributes.items():
            name = f"{key} (spec)" if key in ("level", "method") else key
            counts[name].update({value.strip() for value in re.split(r"[,;\n]", written)} - {""})
    facets = {}
    for key, values in counts.items():
        is_free_text = len(values) > _MOST_VALUES or any(len(value) > _LONGEST_VALUE for value in values)
        if not is_free_text and any(count < len(trace.requirements) for count in values.values()):
            facets[key] = sorted(values.items(), key=lambda item: natural_key(item[0]))
    return facets
