"""From what each test did for each mutant to a requirement's result."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from pytest_codegenie._util.words import first_few, plural
from pytest_codegenie.evidence.mutation.baseline import Baseline, Reach
from pytest_codegenie.evidence.mutation.mutmut_run import Mutant
from pytest_codegenie.trace.linking import by_function
from pytest_codegenie.trace.records import Mutation

#: With fewer survivors than this, real tests get called hollow.
ENOUGH_SURVIVORS = 5
_STRONGEST_FIRST = ("assertion", "timeout", "crash")


def effects_on(tests: Mapping[str, Reach], mutants: Iterable[Mutant]) -> dict[str, str]:
    """Each mutant that these tests noticed, and each that all of them passed though a body ran its line."""
    effects = {}
    usable = {test: reach for test, reach in tests.items() if reach.is_usable}
    files = {name for reach in usable.values() for name in reach.lines}
    for mutant in (mutant for mutant in mutants if mutant.path in files):
        reaching = [test for test, reach in usable.items() if _reaches(reach.lines, mutant)]
        for test in reaching:
            usable[test].has_mutants = True
        seen = {mutant.effects.get(test) for test in reaching}
        if noticed := next((effect for effect in _STRONGEST_FIRST if effect in seen), None):
            effects[mutant.name] = noticed
        elif seen == {"survived"} and any(_reaches(usable[test].body, mutant) for test in reaching):
            effects[mutant.name] = "survived"
    return effects


def note_unmutated(baseline: Baseline, mutants: Iterable[Mutant]) -> None:
    lines: dict[str, set[int]] = defaultdict(set)
    for mutant in mutants:
        lines[mutant.path].update(mutant.lines)
    mutated = {name: set(baseline.files[name].functions_at(numbers)) for name, numbers in lines.items()}
    for reach in baseline.tests.values():
        ran = (
            (name, f) for name, body in reach.body.items() for f in baseline.files[name].functions_at(body)
        )
        reach.unmutated = next((f for name, f in ran if f not in mutated.get(name, ())), "")


def judge(tests: Mapping[str, Reach], effects: Mapping[str, str]) -> Mutation:
    counts = Counter(effects.values())
    mutation = Mutation(
        "inconclusive", "", False, counts["assertion"], counts["crash"], counts["timeout"], counts["survived"]
    )
    if judged := counts["assertion"] + counts["survived"]:
        mutation.strength = counts["assertion"] / judged
    if failure := failing_baseline(tests):
        return replace(mutation, reason=failure)
    if mutation.assertion_kills:
        return replace(mutation, result="sensitive")
    if doubt := next(_doubts(tests, mutation, bool(effects)), None):
        return replace(mutation, reason=doubt)
    reason = (
        f"no assertion of {first_few(by_function(tests))} noticed any of {plural(len(effects), 'mutant')}"
    )
    return replace(mutation, result="hollow", hollow=True, reason=reason)


def failing_baseline(tests: Mapping[str, Reach]) -> str:
    for test, reach in tests.items():
        if reach.observation.outcome == "failed":
            return f"failing baseline: {test} failed: {reach.observation.summary}"
    return ""


def _doubts(tests: Mapping[str, Reach], mutation: Mutation, has_mutants: bool) -> Iterator[str]:
    """Why tests that noticed nothing may still be sound."""
    for test, reach in tests.items():
        if reach.observation.outcome != "passed":
            seen = reach.observation
            yield f"{test} did not pass on the unchanged code ({seen.outcome}: {seen.summary})"
        if reach.set_aside:
            yield f"{test} is set aside: {reach.set_aside}"
        if "child-process" in reach.signs:
            yield f"{test} starts a child process, whose code is not followed"
        if "narrowed" in reach.signs:
            yield f"{test} runs code that --source left out"
    if not any(reach.lines for reach in tests.values()):
        yield "too few mutants: its tests run no function of the production code"
    if not has_mutants:
        yield "too few mutants: its tests run only decorated code, or other code that gave no mutant"
    for test, reach in tests.items():
        if "expects-exception" in reach.signs:
            yield f"{test} expects an exception or a warning, which few mutants take away"
        if reach.may_check and "own-class" in reach.signs:
            yield f"{test} checks a class of its own, and no mutant changes which class the code uses"
        if reach.may_check and not reach.has_mutants:
            yield f"{test} checks only code that gave no mutant, such as decorated code or constants"
        if reach.may_check and reach.unmutated:
            yield f"{test} may check {reach.unmutated}, which gave no mutant, as decorated code does not"
    if mutation.survivors < ENOUGH_SURVIVORS:
        yield f"too few mutants: {mutation.survivors} survived, and it takes {ENOUGH_SURVIVORS} to tell"


def _reaches(lines: Mapping[str, set[int]], mutant: Mutant) -> bool:
    return mutant.path in lines and not lines[mutant.path].isdisjoint(mutant.lines)
