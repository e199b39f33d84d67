"""Turn the JUnit files of one run into results, with all that says some tests are missing from them."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from pytest_codegenie._util.files import absolute, relative
from pytest_codegenie._util.words import plural
from pytest_codegenie.errors import UsageError
from pytest_codegenie.evidence.junit.attempts import FAILURES, REPEATED, attempts_of, message_of
from pytest_codegenie.evidence.junit.parsing import Element, parse_junit
from pytest_codegenie.findings import Source
from pytest_codegenie.markers.claims import Claim
from pytest_codegenie.observer.outcomes import Attempt
from pytest_codegenie.specs.cited_ids import CitedIds
from pytest_codegenie.trace.results import Results, SuiteTest

_LINKING_PROPERTIES = ("requirements", "requirement", "req")
# What JUnit and Go call a failure of a whole class or package.
_STAND_INS = ("", "initializationError", "classMethod", "TestMain")
# After these, the runner lists none of the tests that were still to come.
_ABORTED = re.compile(r"(?m)^(?:panic: |fatal error: |collection failure$)")


def read_run(label: str, files: Sequence[Path], root: Path, cited: CitedIds) -> tuple[Results, str]:
    """Return the results in the files of one run, and the earliest time that they give, if any."""
    reader = _RunReader(label, root, cited)
    for file in files:
        reader.add_file(file)
    results = reader.results
    if not results.tests:
        reader.doubt(Source(relative(absolute(files[0]), root), 1), "it lists no test")
    return results, min(reader.times, default="")


class _RunReader:
    def __init__(self, label: str, root: Path, cited: CitedIds) -> None:
        self.results = Results()
        self.times: list[str] = []
        self._label = label
        self._root = root
        self._cited = cited
        self._path = ""
        self._times_named: Counter[str] = Counter()

    def add_file(self, file: Path) -> None:
        top = parse_junit(file)
        self._path = relative(absolute(file), self._root)
        if top.get("name") == "requirements" and all(_is_our_own(case) for case in _cases_in(top)):
            hint = "Its test cases are requirements, and no evidence. Leave it out."
            raise UsageError(f"{file} is the junit report of pytest-codegenie.", hint)
        self._add_suite(top, inherited=[])

    def doubt(self, source: Source, reason: str) -> None:
        """Note that tests are missing. They might link any requirement."""
        self.results.add_unknown(source, reason, {"*"})
        self.results.interruptions.append(f"{source}: {reason}")

    def _add_suite(self, suite: Element, inherited: list[str]) -> None:
        ids = [*inherited, *_ids_in_properties(suite), *self._cited.in_text(suite.get("name"))]
        if re.match(r"2\d{3}-\d\d-\d\dT", suite.get("timestamp")):
            self.times.append(suite.get("timestamp"))
        tests: dict[str, list[SuiteTest]] = {}
        cases = suite.named("testcase")
        for case in cases:
            test = self._test_of(case, suite, ids)
            tests.setdefault(test.nodeid, []).append(test)
            if _stands_for_lost_tests(case, suite):
                self.doubt(
                    Source(self._path, case.line), f"{test.nodeid} failed, and kept other tests from running"
                )
        listed = [test for same_name in tests.values() for test in same_name]
        _spread_failures_of_groups(listed)
        _doubt_uncounted(suite, listed)
        is_go = "go.version" in _properties(suite)
        for same_name in tests.values():
            if is_go:
                same_name = [_joined_reruns(same_name)]
            self.results.tests += map(self._with_unique_name, same_name)
        for inner in suite.named("testsuite", "testsuites"):
            self._add_suite(inner, ids)
        lack = _what_it_lacks(suite)
        if lack:
            self.doubt(Source(self._path, suite.line), lack)

    def _test_of(self, case: Element, suite: Element, inherited: list[str]) -> SuiteTest:
        name, classname = case.get("name"), case.get("classname")
        group = classname
        # jest and CTest repeat the name.
        if classname in ("", name):
            group = suite.get("name").removeprefix("(empty)") or self._label
        ids = [*inherited, *_ids_in_properties(case), *self._cited.in_text(f"{classname} {name}")]
        nodeid = " ".join(f"{group}::{name}".split())
        claims = [Claim(each) for each in dict.fromkeys(ids)]
        attempts = attempts_of(case, self._label)
        why_not_run = attempts[-1].message or "its runner did not run it"
        return SuiteTest(nodeid, Source(self._path, case.line), claims, attempts, why_not_run)

    def _with_unique_name(self, test: SuiteTest) -> SuiteTest:
        """Tell tests of one name apart. As one test, a pass would hide a skip."""
        self._times_named[test.nodeid] += 1
        if self._times_named[test.nodeid] == 1:
            return test
        return self._with_unique_name(
            replace(test, nodeid=f"{test.nodeid} ({self._times_named[test.nodeid]})")
        )


def _cases_in(suite: Element) -> list[Element]:
    return [element for element in suite.descendants() if element.tag == "testcase"]


def _is_our_own(case: Element) -> bool:
    return bool(case.named("system-out")) and not case.get("time")


def _properties(element: Element) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for properties in element.named("properties"):
        for each in properties.named("property"):
            found.setdefault(each.get("name").lower(), []).append(each.get("value") or each.text.strip())
    return found


def _ids_in_properties(element: Element) -> list[str]:
    """Return the lists of IDs as they are written. GoogleTest's `RecordProperty` may give an attribute."""
    properties = _properties(element)
    written = [element.get("requirements")]
    for name in _LINKING_PROPERTIES:
        written += properties.get(name, ())
    return [listed.replace(";", ",") for listed in written if listed.strip(",; ")]


def _stands_for_lost_tests(case: Element, suite: Element) -> bool:
    """Return whether this is the failure of a file, class or process, whose tests are not listed."""
    for failure in case.named(*FAILURES):
        is_whole = case.get("name") in _STAND_INS or case.get("name") == suite.get("name")
        if is_whole or _ABORTED.search(message_of(failure)):
            return True
    return False


def _what_it_lacks(suite: Element) -> str:
    """Return why a suite is not whole: it failed itself, or counts more than it lists."""
    for failure in suite.named(*FAILURES):
        first_line = message_of(failure).partition("\n")[0]
        return f"the suite {suite.get('name')} failed: {first_line}"
    cases = _cases_in(suite)
    repeated = sum(len(case.named(*REPEATED)) for case in cases)
    counted = suite.count("tests") or 0
    if counted > len(cases) + repeated:
        return f"it counts {plural(counted, 'test')}, and lists {len(cases)}"
    failed = sum(
        max(len(case.named(*FAILURES)), attempts_of(case, "")[-1].outcome == "failed") for case in cases
    )
    # Some runners count a failure under both names.
    counted = max(suite.count("failures") or 0, suite.count("errors") or 0)
    if suite.tag == "testsuites" and suite.count("errors") and not any(case.named("error") for case in cases):
        counted = (suite.count("failures") or 0) + (suite.count("errors") or 0)
    if counted > failed + repeated:
        return f"it counts {counted} failures and errors, and lists {failed}"
    return ""


def _spread_failures_of_groups(tests: list[SuiteTest]) -> None:
    """Fail the tests of a group whose hook failed. vitest lists that as a test with the group's name."""
    failures = {test.nodeid: test.attempts[-1] for test in tests if test.attempts[-1].outcome == "failed"}
    for test in tests:
        group = test.nodeid
        while " > " in group:
            group = group.rpartition(" > ")[0]
            if group in failures and test.attempts[-1].outcome != "failed":
                test.attempts[-1] = failures[group]


def _doubt_uncounted(suite: Element, tests: list[SuiteTest]) -> None:
    """Take back the passes that may be `test.todo`, which jest-junit lists as passed and does not count."""
    counted = suite.count("tests")
    if counted is None or counted >= len(tests):
        return
    lines = {case.line for case in suite.named("testcase") if case.get("time") == "0"}
    for test in tests:
        last = test.attempts[-1]
        if last.outcome == "passed" and test.source.line in lines and not last.duration:
            test.attempts[-1] = Attempt(last.label, "unfinished", 0)
            test.why_not_run = (
                "it took no time, and its suite lists a test that it does not count, as for a todo"
            )


def _joined_reruns(tries: list[SuiteTest]) -> SuiteTest:
    """Return one test for gotestsum's tries of it. A name is unique in a Go package."""
    attempts = [attempt for test in tries for attempt in test.attempts]
    if any(attempt.outcome == "passed" for attempt in attempts):
        for position, attempt in enumerate(attempts):
            if attempt.outcome == "failed":
                attempts[position] = replace(attempt, outcome="rerun")
    return replace(tries[0], attempts=attempts)
