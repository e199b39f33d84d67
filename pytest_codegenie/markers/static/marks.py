"""Read the marks that decorators or a `pytestmark` put on a function, class or module."""

from __future__ import annotations

import builtins
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from pytest_codegenie.markers.claims import Reading, combine, read_mark, replaced_test
from pytest_codegenie.markers.static.evaluate import Evaluator
from pytest_codegenie.markers.static.possible_ids import ANYTHING, PossibleIds
from pytest_codegenie.markers.static.values import (
    SPREAD_KEYWORDS,
    Class,
    External,
    Function,
    Mark,
    Opaque,
    Param,
    marker_name_of,
)

# Stands for an argument that only running would give.
_UNKNOWN = Opaque()


@dataclass
class AppliedMarks:
    """The marks on one function, class or module."""

    #: What each marker that links requirements says.
    readings: list[Reading] = field(default_factory=list)
    #: The name of every marker, ours or not.
    names: set[str] = field(default_factory=set)
    #: What it might link besides, as `PossibleIds` gives it.
    could_link: set[str] = field(default_factory=set)
    #: False where `names` may lack one, or differ by parameter.
    names_known: bool = True


class MarkReader:
    """Turns the values of decorators into `AppliedMarks`."""

    def __init__(self, evaluator: Evaluator, possible_ids: PossibleIds, marker_names: frozenset[str]) -> None:
        self._evaluator = evaluator
        self._possible_ids = possible_ids
        self._marker_names = marker_names

    def read(self, values: Iterable[object]) -> AppliedMarks:
        """Return the marks that these decorators, marks and lists of marks apply."""
        marks = AppliedMarks()
        for value in values:
            self._add(value, marks)
        return marks

    def _add(self, written: object, marks: AppliedMarks) -> None:
        value = self._evaluator.resolve(written)
        if isinstance(value, list):
            for item in value:
                self._add(item, marks)
        elif isinstance(value, Mark) and value.name:
            marks.names.add(value.name)
            if value.name in self._marker_names:
                self._add_claims(value, value.name, marks)
            elif value.name == "parametrize":
                self._add_parameters(value, marks)
        elif isinstance(value, External):
            self._add_external(value, marks)
        else:
            self._add_unknown(value, marks)

    def _add_external(self, value: External, marks: AppliedMarks) -> None:
        """Add a marker that is used without a call. Any other decorator from a package adds nothing."""
        name = marker_name_of(value)
        if name:
            marks.names.add(name)
            if name in self._marker_names:
                marks.readings.append(read_mark(name, [], {}))

    def _add_unknown(self, value: object, marks: AppliedMarks) -> None:
        """Add what a decorator could link, where we cannot tell what it does."""
        marks.names_known = False
        marks.could_link |= self._possible_ids.of_values([value])
        if isinstance(value, Opaque) and value.parts and isinstance(value.parts[0], External):
            # A decorator whose source we lack could make a marker of its arguments.
            marks.could_link |= {part for part in value.parts if isinstance(part, str) and "*" not in part}

    def _add_parameters(self, parametrize: Mark, marks: AppliedMarks) -> None:
        """Add the marks of each `pytest.param`, as if they were on the test itself."""
        for written in self._parameter_sets(parametrize):
            value = self._evaluator.resolve(written)
            if isinstance(value, Param):
                own = self.read([value.marks])
                # One parameter's `spec=` does not qualify the IDs of another.
                marks.readings.append(replace(combine(own.readings), default_spec=None))
                marks.could_link |= own.could_link
                if not own.names_known or not own.names <= self._marker_names:
                    marks.names_known = False
            elif isinstance(value, Opaque):
                marks.could_link |= self._possible_ids.of_values([value])

    def _parameter_sets(self, parametrize: Mark) -> list[object]:
        """Return the items of `argvalues`, or one value that stands for them all."""
        written = parametrize.kwargs.get("argvalues")
        if len(parametrize.args) > 1:
            written = parametrize.args[1]
        values = self._evaluator.resolve(written)
        if isinstance(values, list):
            return values
        if values is None:
            return [Opaque([*parametrize.args, *parametrize.kwargs.values()])]
        return [values]

    def _add_claims(self, mark: Mark, name: str, marks: AppliedMarks) -> None:
        """Add what a marker that links requirements claims, or could claim."""
        args = [self._constant(arg) for arg in mark.args]
        kwargs = {key: self._constant(value) for key, value in mark.kwargs.items()}
        if len(args) == 1 and not kwargs:
            called = _callable_name(self._evaluator.resolve(mark.args[0]))
            if called:
                marks.readings.append(Reading(problems=[replaced_test(name, called)]))
                return
        if SPREAD_KEYWORDS in kwargs or _UNKNOWN in (*args, kwargs.get("id"), kwargs.get("spec")):
            marks.could_link |= self._possible_ids.of_mark(mark) or {ANYTHING}
        else:
            known = {key: value for key, value in kwargs.items() if value is not _UNKNOWN}
            marks.readings.append(read_mark(name, args, known))

    def _constant(self, written: object) -> object:
        """Return the value if it is a constant or a list of constants, else `_UNKNOWN`."""
        value = self._evaluator.resolve(written)
        if isinstance(value, str | bytes | int | float | None):
            return value
        if isinstance(value, list):
            items = [self._constant(item) for item in value]
            if _UNKNOWN not in items:
                return items
        return _UNKNOWN


def _callable_name(value: object) -> str | None:
    """Return the name of a function, class or callable built-in."""
    if isinstance(value, Function | Class):
        return value.node.name
    if isinstance(value, External) and callable(getattr(builtins, value.name, None)):
        return value.name
    return None
