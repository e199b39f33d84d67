"""Find the functions that cannot be rewritten for mutmut without a test failing."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence

from pytest_codegenie.evidence.mutation.uncovering import Function


def find_breaking(
    functions: Sequence[Function],
    failures: Mapping[str, str],
    failures_with: Callable[[Sequence[Function]], Mapping[str, str]],
) -> dict[Function, str]:
    """Return the functions that make a test fail when they are rewritten, each with one such failure.

    `failures` come of rewriting them all, and lead from a test to its message. `failures_with` runs the tests
    with only some of the functions rewritten.
    """
    # A test that reads the source, for one, fails on whatever mutmut writes.
    failing_anyway = failures_with([])
    harmless: list[Function] = []
    breaking = {}

    def bisect(suspects: Sequence[Function], seen: Mapping[str, str]) -> None:
        broken = [test for test in seen if test not in failing_anyway]
        if not broken:
            harmless.extend(suspects)
        elif len(suspects) == 1:
            breaking[suspects[0]] = f"{broken[0]} fails when it is rewritten: {seen[broken[0]]}"
        else:
            middle = len(suspects) // 2
            for half in (suspects[:middle], suspects[middle:]):
                bisect(half, failures_with([*harmless, *half]))

    bisect(functions, failures)
    return breaking
