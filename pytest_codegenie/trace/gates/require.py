"""The gate of `--req-require`."""

from __future__ import annotations

from collections import defaultdict

from pytest_codegenie._util.words import first_few
from pytest_codegenie.config.value_types import RequiredLevel
from pytest_codegenie.trace.gates.strict import StrictGate
from pytest_codegenie.trace.model import Trace, TracedRequirement


class RequireGate(StrictGate):
    """The strict gate, with every counted requirement also checked, or sensitive, unless it has a waiver."""

    def __init__(self, level: RequiredLevel) -> None:
        self.name = f"require={level}"
        self._level = level

    def shortfalls(self, trace: Trace) -> list[str]:
        """Return those of the strict gate, and the verified requirements that are below the level."""
        keys: dict[str, list[str]] = defaultdict(list)
        for requirement in trace.requirements:
            # One with no test is verified through its children, which answer for themselves.
            rests_on_tests = requirement.tests and not requirement.verified_by
            if requirement.verdict == "verified" and rests_on_tests and not requirement.waivers:
                lack = self._lack_of(requirement)
                if lack:
                    keys[lack].append(requirement.key)
        shortfalls = super().shortfalls(trace)
        for lack, lacking in keys.items():
            shortfalls.append(f"{len(lacking)} of {trace.summary.total} {lack} ({first_few(lacking)})")
        return shortfalls

    def _lack_of(self, requirement: TracedRequirement) -> str:
        if self._level == "verified":
            return ""
        if requirement.checked is False:
            return "not checked"
        if self._level == "checked":
            if requirement.checked is None:
                return "not measured for checks, which takes pytest --req-require=checked and Python tests"
            return ""
        mutation = requirement.mutation
        if mutation is None:
            return "without mutation evidence, which `codegenie mutate` gives"
        if mutation.outdated:
            return "with outdated mutation evidence, which `codegenie mutate` renews"
        if mutation.result != "sensitive":
            return f"{mutation.result} under mutation"
        return ""
