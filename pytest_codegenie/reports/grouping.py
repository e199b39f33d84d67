"""How the reports group and order a trace's requirements."""

from __future__ import annotations

from collections import defaultdict

from pytest_codegenie.trace.model import NOT_COUNTED, VERDICTS, Summary, Trace, TracedRequirement, summarise

# `untested` comes last: a catalog may have thousands of those, which would bury the failures.
_MOST_URGENT_FIRST = [verdict for verdict in VERDICTS if verdict != "untested"] + ["untested"]
#: Every verdict, the gaps first.
WORST_FIRST = [
    *(verdict for verdict in _MOST_URGENT_FIRST if verdict != "verified" and verdict not in NOT_COUNTED),
    "verified",
    "deferred",
    "withdrawn",
]


def by_spec(trace: Trace) -> dict[str, list[TracedRequirement]]:
    """Return the requirements under the path of the spec that defines them."""
    grouped: dict[str, list[TracedRequirement]] = defaultdict(list)
    for requirement in trace.requirements:
        grouped[requirement.source.path].append(requirement)
    return grouped


def summaries_by_spec(trace: Trace) -> dict[str, Summary]:
    """Return the counts of each spec's verdicts under its path."""
    return {path: summarise(requirements) for path, requirements in by_spec(trace).items()}


def specs_worst_first(trace: Trace) -> list[tuple[str, Summary]]:
    """Return each spec's path and counts: those with the most failures first, then by the other gaps."""

    def badness(spec: tuple[str, Summary]) -> list[int]:
        return [
            -spec[1].by_verdict.get(verdict, 0) for verdict in WORST_FIRST[: WORST_FIRST.index("verified")]
        ]

    return sorted(summaries_by_spec(trace).items(), key=badness)


def gaps_by_urgency(trace: Trace) -> list[TracedRequirement]:
    """Return the requirements that are counted and not verified, with the failures first."""
    gaps = [requirement for requirement in trace.requirements if requirement.is_gap]
    return sorted(gaps, key=lambda gap: _MOST_URGENT_FIRST.index(gap.verdict))
