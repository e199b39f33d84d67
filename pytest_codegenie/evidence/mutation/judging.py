"""Judge a requirement by what each of its tests did on each mutant."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from pytest_codegenie._util.nodeids import by_function, without_parameters
from pytest_codegenie._util.words import first_few, plural
from pytest_codegenie.evidence.mutation.baseline import Baseline, BaselineTest
from pytest_codegenie.evidence.mutation.mutants import Mutant
from pytest_codegenie.observer.signs import Sign
from pytest_codegenie.trace.evidence_records import Mutation

#: With fewer survivors than this, real tests get called hollow.
ENOUGH_SURVIVORS = 5
_ENOUGH_WHERE_LITTLE_IS_ASKED = 2
_STRONGEST_FIRST = ("assertion", "timeout", "crash")

#: Some tests of the baseline, by node ID.
Tests = Mapping[str, BaselineTest]


def note_mutants(baseline: Baseline, mutants: Iterable[Mutant]) -> None:
    """Record on each test whether it reaches a mutant, and whether it runs a function that has none."""
    mutated_lines: dict[str, set[int]] = defaultdict(set)
    for mutant in mutants:
        mutated_lines[mutant.path].update(mutant.lines)
        for nodeid, effect in mutant.effects.items():
            baseline.tests[nodeid].stopped_early |= effect == "missing"
    mutated_functions = {
        name: set(baseline.files[name].functions_at(lines)) for name, lines in mutated_lines.items()
    }
    for test in baseline.tests.values():
        if test.is_usable:
            test.has_mutants = any(lines & mutated_lines[name] for name, lines in test.lines.items())
        test.unmutated_function = _first_unmutated(test, baseline, mutated_functions)


def effects_on(tests: Tests, mutants: Iterable[Mutant]) -> dict[str, str]:
    """Return the effect on these tests of each mutant that counts for them, by the mutant's name."""
    usable = {nodeid: test for nodeid, test in tests.items() if test.is_usable}
    files: set[str] = set()
    for test in usable.values():
        files.update(test.lines)
    effects = {}
    for mutant in mutants:
        if mutant.path in files:
            effect = _effect_of(mutant, usable)
            if effect:
                effects[mutant.name] = effect
    return effects


def judge(tests: Tests, effects: Mapping[str, str]) -> Mutation:
    """Return the result of the requirement that has these tests, given the mutants' effects on them."""
    if not tests:
        return Mutation("inconclusive", "no test links it")
    counts = Counter(effects.values())
    mutation = Mutation(
        "inconclusive",
        assertion_kills=counts["assertion"],
        crash_kills=counts["crash"],
        timeouts=counts["timeout"],
        survivors=counts["survived"],
    )
    judged = mutation.assertion_kills + mutation.survivors
    if judged:
        mutation.strength = mutation.assertion_kills / judged
    failure = failing_baseline(tests)
    if failure:
        return replace(mutation, reason=failure)
    if mutation.assertion_kills:
        return replace(mutation, result="sensitive")
    may_be_sound = {nodeid: test for nodeid, test in tests.items() if not test.why_hollow}
    if not may_be_sound:
        reasons = {f"{without_parameters(nodeid)}: {test.why_hollow}": None for nodeid, test in tests.items()}
        return replace(mutation, result="hollow", hollow=True, reason=first_few(reasons))
    doubt = next(_doubts(may_be_sound, mutation, has_mutants=bool(effects)), None)
    if doubt:
        return replace(mutation, reason=doubt)
    names = first_few(by_function(tests))
    reason = f"no assertion of {names} noticed any of {plural(len(effects), 'mutant')}"
    return replace(mutation, result="hollow", hollow=True, reason=reason)


def failing_baseline(tests: Tests) -> str:
    """Describe the first of these tests that fails on the unchanged code. It is empty if none does."""
    for nodeid, test in tests.items():
        if test.observation.outcome == "failed":
            return f"failing baseline: {nodeid} failed: {test.observation.summary}"
    return ""


def _first_unmutated(test: BaselineTest, baseline: Baseline, mutated: Mapping[str, set[str]]) -> str:
    """Return the first function that the test's body ran, and that does something and has no mutant."""
    for name, lines in test.body_lines.items():
        for function in baseline.files[name].functions_at(lines):
            if function not in mutated.get(name, ()) and not baseline.files[name].functions[function].is_stub:
                return function
    return ""


def _effect_of(mutant: Mutant, tests: Tests) -> str | None:
    """Return the strongest effect of a mutant on these tests, or None if it says nothing about them."""
    reaching = [nodeid for nodeid, test in tests.items() if mutant.is_on(test.lines)]
    seen = {_effect_on(mutant, nodeid, tests[nodeid]) for nodeid in reaching}
    for effect in _STRONGEST_FIRST:
        if effect in seen:
            return effect
    # It survives only if all of them passed, and a test's own body ran its line.
    if seen == {"survived"} and any(mutant.is_on(tests[nodeid].body_lines) for nodeid in reaching):
        return "survived"
    return None


def _effect_on(mutant: Mutant, nodeid: str, test: BaselineTest) -> str | None:
    effect = mutant.effects.get(nodeid)
    if effect == "missing" or (effect == "assertion" and test.why_hollow):
        return "crash"
    return effect


def _doubts(tests: Tests, mutation: Mutation, has_mutants: bool) -> Iterator[str]:
    """Yield the reasons why tests that noticed nothing may still be sound, the most telling first."""
    for nodeid, test in tests.items():
        yield from _doubts_about_run(nodeid, test)
    if not any(test.lines for test in tests.values()):
        yield "too few mutants: its tests run no function of the production code"
    if not has_mutants:
        yield "too few mutants: its tests run only code that gave no mutant"
    for nodeid, test in tests.items():
        yield from _doubts_about_checks(nodeid, test)
    enough = ENOUGH_SURVIVORS
    if all(test.asks_little for test in tests.values()):
        enough = _ENOUGH_WHERE_LITTLE_IS_ASKED
    if mutation.survivors < enough:
        yield f"too few mutants: {mutation.survivors} survived, and it takes {enough} to tell"


def _doubts_about_run(nodeid: str, test: BaselineTest) -> Iterator[str]:
    """Yield the reasons why a test did not meet every mutant of the code that it runs."""
    seen = test.observation
    if seen.outcome != "passed":
        yield f"{nodeid} did not pass on the unchanged code ({seen.outcome}: {seen.summary})"
    if test.set_aside:
        yield f"{nodeid} is set aside: {test.set_aside}"
    if Sign.CHILD_PROCESS in test.signs:
        yield f"{nodeid} starts a child process, whose code is not followed"
    if test.is_narrowed:
        yield f"{nodeid} runs code that --source left out"


def _doubts_about_checks(nodeid: str, test: BaselineTest) -> Iterator[str]:
    """Yield the reasons why a test may check something that no mutant changes."""
    reaches = set(test.observation.reaches)
    if Sign.EXPECTS_EXCEPTION in test.signs and reaches != {"any-exception"}:
        yield f"{nodeid} expects an exception or a warning, which few mutants take away"
    if test.stopped_early and "values" in reaches:
        yield f"{nodeid} failed only where the code crashed or gave None, and may check more than that"
    if "agreement" in reaches:
        yield f"{nodeid} compares two results, and a mutant changes both alike"
    if Sign.OWN_CLASS in test.signs:
        yield f"{nodeid} checks a class of its own, and no mutant changes which class the code uses"
    if not test.has_mutants:
        yield f"{nodeid} checks only code that gave no mutant, such as constants"
    if test.unmutated_function:
        function = test.unmutated_function
        yield f"{nodeid} may check {function}, which gave no mutant"
