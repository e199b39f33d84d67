"""All that a review of a requirement covers, and how it differs from what an earlier review saw."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase

from pytest_codegenie.specs.ids import DEFAULT_RULES
from pytest_codegenie.specs.model import Case, Requirement, Status
from pytest_codegenie.specs.rules.attributes import attribute_key
from pytest_codegenie.specs.rules.references import names_only_tests
from pytest_codegenie.specs.rules.vocabulary import OBLIGATION
from pytest_codegenie.specs.wording import word_diff, words_of

#: The attributes whose change needs no review, unless the `bookkeeping` setting says otherwise.
BOOKKEEPING = (
    # People.
    "owner", "author", "assignee", "assigned_to", "responsible", "reviewer", "tester", "team", "approved_by",
    # Dates.
    "date", "due", "due_date", "start_date", "end_date", "target_date", "review_date", "*ed_date", "date_*ed",
    "creation_date", "created*", "updated*", "modified*", "changed_on", "changed_by",
    "last_*ed*", "last_change*", "last_update*", "reqif.foreign*",
    # Progress.
    "status", "*_status", "progress", "done", "implemented", "implemented_in", "implementation",
    "sprint", "milestone", "estimate", "effort", "task", "tasks", "task_id*", "ticket*", "issue",
    # Links to tests, and the number of a row.
    "test", "tests", "test_id*", "test_case*", "test_file*", "test_function*", "test_name*", "test_ref*",
    "test_result*", "tested_by", "cases", "tc", "tcs", "evidence", "coverage", "#", "no", "no.", "nr",
)  # fmt: skip
# A longer value under a label such as "Date:" is a sentence of the requirement.
_MOST_WORDS_OF_BOOKKEEPING = 4


@dataclass(frozen=True)
class Substance:
    """A requirement without its layout and its bookkeeping."""

    text: str
    status: Status = "active"
    attributes: dict[str, str] = field(default_factory=dict)
    #: Of its planned cases, by their IDs.
    steps: dict[str, list[str]] = field(default_factory=dict)


class Substances:
    """Gives the substance of the requirements that have these cases, under the `bookkeeping` setting."""

    def __init__(self, cases: Iterable[Case], setting: Sequence[str]) -> None:
        self._cases = {case.key: case for case in cases}
        self._globs = [*BOOKKEEPING, *map(attribute_key, setting)]
        self._is_bookkeeping: dict[str, bool] = {}

    def of(self, requirement: Requirement) -> Substance:
        """Return a requirement's substance."""
        text = words_of(requirement)
        attributes = {}
        for key, value in requirement.attributes.items():
            if self.is_bookkeeping(key):
                text = _without_field(text, key, value)
            elif not names_only_tests(value, DEFAULT_RULES):
                attributes[key] = " ".join(value.split())
        steps = {}
        for key in requirement.cases:
            case = self._cases[key]
            if case.kind == "planned" and case.steps:
                steps[case.id] = [" ".join(step.split()) for step in case.steps]
        return Substance(text, requirement.status, attributes, steps)

    def is_bookkeeping(self, key: str) -> bool:
        """Return whether an attribute's change needs no review. The last glob that fits decides."""
        if key not in self._is_bookkeeping:
            spellings = (key, key.replace("-", "_"))
            self._is_bookkeeping[key] = False
            for glob in self._globs:
                if any(fnmatchcase(spelling, glob.removeprefix("!")) for spelling in spellings):
                    self._is_bookkeeping[key] = not glob.startswith("!")
        return self._is_bookkeeping[key]

    def changes(self, old: Substance, new: Substance) -> list[str]:
        """Return a phrase for each change apart from the text, such as "its dose changed: [-10-]{+2+} mg"."""
        phrases = []
        if old.status != new.status:
            phrases.append(f"it was {old.status}, and is {new.status}")
        # The setting may have grown since.
        then = {key: value for key, value in old.attributes.items() if not self.is_bookkeeping(key)}
        for key, change in _differences(then, new.attributes).items():
            phrases.append(f"its {key} changed: {change}")
        for name, change in _differences(_joined(old.steps), _joined(new.steps)).items():
            phrases.append(f"the steps of {name} changed: {change}")
        return phrases

    def all_changes(self, old: Substance, new: Substance) -> list[str]:
        """Return the `changes`, after that of the text if there is one."""
        if old.text == new.text:
            return self.changes(old, new)
        return [f"its text changed: {word_diff(old.text, new.text)}", *self.changes(old, new)]


def _without_field(words: str, key: str, value: str) -> str:
    """Return the words without a line such as "Owner: QA", which a paragraph's text includes."""
    if len(value.split()) > _MOST_WORDS_OF_BOOKKEEPING or OBLIGATION.search(value):
        return words
    written = " ".join(value.replace("`", "").split())
    if written not in words:
        return words
    label = re.escape(key).replace("_", "[ _]")
    return re.sub(rf"(?: [-|·•])? (?i:{label}) ?[:：|] ?{re.escape(written)}\.?(?!\S)", "", words)


def _joined(steps: Mapping[str, list[str]]) -> dict[str, str]:
    return {name: " ".join(listed) for name, listed in steps.items()}


def _differences(old: Mapping[str, str], new: Mapping[str, str]) -> dict[str, str]:
    keys = [key for key in {**old, **new} if old.get(key) != new.get(key)]
    return {key: word_diff(old.get(key, ""), new.get(key, "")) for key in keys}
