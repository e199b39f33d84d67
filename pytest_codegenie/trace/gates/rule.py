"""The gates of the `rules` setting."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from pytest_codegenie._util.words import first_few, plural
from pytest_codegenie.config.settings import Rule
from pytest_codegenie.specs.model import Requirement
from pytest_codegenie.specs.rules.attributes import attribute_key
from pytest_codegenie.trace.attested import methods_without_evidence
from pytest_codegenie.trace.gates import Gate
from pytest_codegenie.trace.gates.fail_under import FailUnderGate
from pytest_codegenie.trace.gates.require import RequireGate
from pytest_codegenie.trace.model import NOT_COUNTED, Trace, TracedRequirement, summarise
from pytest_codegenie.trace.where import Condition, all_hold, check_keys, values_in_use


class RuleGate(Gate):
    """One rule of several. A requirement that lacks what the rule goes by is held to it, and named."""

    def __init__(self, rules: Sequence[Rule], position: int, place: str) -> None:
        """`place` is the file and line of the setting."""
        self._rule = rules[position]
        self._conditions = _conditions_of(self._rule)
        self._of_all_rules = [_conditions_of(rule) for rule in rules if rule.where]
        self._is_last = position == len(rules) - 1
        self._has_catch_all = any(not rule.where for rule in rules)
        self._asker = f"{place}: Rule {position + 1}"
        scope = " ".join(map(str, self._conditions)) or ("the rest" if self._of_all_rules else "all")
        self.name = f"rule {position + 1} ({scope})"

    def check_fits(self, requirements: Sequence[Requirement]) -> None:
        """Refuse a key that no requirement has."""
        if requirements:
            check_keys(self._conditions, requirements, self._asker)

    def shortfalls(self, trace: Trace) -> list[str]:
        """Return those of the rule's own requirements."""
        rule = self._rule
        matched, unclassified = self._split(trace)
        shortfalls = []
        if rule.require or rule.every_method:
            held = _only(trace, matched + unclassified)
            shortfalls += RequireGate(rule.require or "verified").shortfalls(held)
        if rule.every_method:
            shortfalls += _missing_methods(matched + unclassified)
        if rule.fail_under is not None:
            # One that may not belong here must not raise the share.
            held = _only(trace, matched + [each for each in unclassified if each.is_gap])
            shortfalls += FailUnderGate(rule.fail_under).shortfalls(held)
        return shortfalls

    def notes(self, trace: Trace) -> list[str]:
        """Say if it matches nothing, what it cannot classify and, after the last rule, what none takes."""
        matched, unclassified = self._split(trace)
        notes = []
        if not matched:
            notes.append(f"The {self.name} matches no requirement.")
        if unclassified:
            lacking = [c.key for c in self._conditions if any(c.holds(r) is None for r in unclassified)]
            why = f"with no {' or '.join(lacking)}" if lacking else "changed since it was locked"
            keys = first_few(requirement.key for requirement in unclassified)
            notes.append(f"The {self.name} cannot classify {keys}, {why}, so it applies.")
        if self._is_last and not self._has_catch_all:
            notes += self._outside_all_rules(trace)
        return notes

    def _split(self, trace: Trace) -> tuple[list[TracedRequirement], list[TracedRequirement]]:
        """Return the counted requirements that the rule takes, and those that it cannot classify."""
        matched = []
        unclassified = []
        for requirement in _counted(trace):
            if self._conditions:
                answer = self._answer(self._conditions, requirement)
            else:
                answer = not any(all_hold(conditions, requirement) for conditions in self._of_all_rules)
            if answer:
                matched.append(requirement)
            elif answer is None:
                unclassified.append(requirement)
        return matched, unclassified

    def _answer(self, conditions: list[Condition], requirement: TracedRequirement) -> bool | None:
        """Return `all_hold`, except that a blank which another rule takes by `""` is in no doubt."""
        answer = all_hold(conditions, requirement)
        # Or a gap could leave a rule by an edit of its priority that nobody has reviewed.
        if not answer and requirement.lock == "changed" and requirement.is_gap:
            return None
        if answer is not None:
            return answer
        blank = {condition.key for condition in conditions if condition.holds(requirement) is None}
        for others in self._of_all_rules:
            if all_hold(others, requirement):
                blank.difference_update(condition.key for condition in others)
        if blank:
            return None
        return False

    def _outside_all_rules(self, trace: Trace) -> list[str]:
        """Return the gaps that no rule takes, with their values, among which a misspelt one stands out."""
        outside = []
        for requirement in trace.requirements:
            answers = {self._answer(conditions, requirement) for conditions in self._of_all_rules}
            if requirement.is_gap and answers == {False}:
                outside.append(requirement)
        if not outside:
            return []
        by_key = {condition.key: condition for conditions in self._of_all_rules for condition in conditions}
        values = "; ".join(values_in_use(condition, outside) for condition in by_key.values())
        keys = first_few(requirement.key for requirement in outside)
        return [f"No rule takes {plural(len(outside), 'gap')}: {keys} ({values})."]


def _conditions_of(rule: Rule) -> list[Condition]:
    return [Condition(attribute_key(key), values) for key, values in rule.where.items()]


def _counted(trace: Trace) -> list[TracedRequirement]:
    return [requirement for requirement in trace.requirements if requirement.verdict not in NOT_COUNTED]


def _only(trace: Trace, requirements: list[TracedRequirement]) -> Trace:
    """Return the trace with just these requirements. All findings stay, since any may hide one of them."""
    return replace(trace, requirements=requirements, summary=summarise(requirements))


def _missing_methods(requirements: list[TracedRequirement]) -> list[str]:
    lacking: dict[str, list[str]] = {}
    for requirement in requirements:
        if requirement.verdict == "verified":
            for method in methods_without_evidence(requirement):
                lacking.setdefault(method, []).append(requirement.key)
    return [f"{len(keys)} not verified by {method} ({first_few(keys)})" for method, keys in lacking.items()]
