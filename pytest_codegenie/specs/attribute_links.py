"""Link requirements by columns such as "Mitigated by" and "Implements", so that hazards and needs roll up."""

from __future__ import annotations

import re
from bisect import insort
from collections.abc import Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from typing import Literal

from pytest_codegenie._util.words import natural_key
from pytest_codegenie.config import Config
from pytest_codegenie.errors import UnreadableError
from pytest_codegenie.findings import Code, Finding
from pytest_codegenie.specs.ids import DEFAULT_RULES, HAZARD_PREFIXES, IdRules, family, is_case_id, prefix
from pytest_codegenie.specs.index import ItemIndex
from pytest_codegenie.specs.model import Requirement
from pytest_codegenie.specs.rules.references import find_references
from pytest_codegenie.specs.rules.tables.headers import header_name

_UPPER_KIND = (
    r"(?:hazard|risk|threat|(?:user|stakeholder|customer) need|need|(?:user|stakeholder) requirement)s?"
)
_TO_PARENT = re.compile(
    r"(?:implements|satisfies|fulfill?s|reali[sz]es|mitigates|controls|addresses|derive[sd] from|refines)"
    rf"(?: {_UPPER_KIND})?|(?:(?:related|linked|parent|mitigated) )?{_UPPER_KIND}(?: (?:ids?|refs?))?"
)
_TO_CHILD = re.compile(
    r"(?:implemented|satisfied|fulfilled|reali[sz]ed|mitigated|controlled|addressed|refined) by(?: \w+)?"
    r"|(?:risk )?(?:mitigations?|controls?|control measures?)(?: (?:ids?|refs?|requirements?))?"
    r"|(?:derived|child|mitigating) requirements?|children"
)
# These say that two items belong together, and only their prefixes say which is above.
_EITHER_WAY = re.compile(
    r"trace(?:s|d|ability)?(?: (?:to|from))?|source|origin"
    r"|(?:related|linked)(?: to| requirements?)?|requirements"
)
_UPPER_PREFIXES = {*HAZARD_PREFIXES, "UN", "NEED", "UR", "URS", "STK", "GOAL"}

_Direction = Literal["up", "down", "either"]


def link_by_attributes(index: ItemIndex[Requirement], config: Config) -> list[Finding]:
    """Add the parents that attributes give, as keys. Note and report a child that no spec defines."""
    linker = _Linker(index, config)
    directions: dict[str, _Direction | None] = {}
    for item in index.items:
        for key in item.attributes:
            if key not in directions:
                directions[key] = _direction_of(header_name(key))
            if directions[key] is not None:
                linker.follow(item, key, directions[key])
    return linker.findings


class _Linker:
    def __init__(self, index: ItemIndex[Requirement], config: Config) -> None:
        self.findings: list[Finding] = []
        self._index = index
        self._rules = IdRules(config.prefixes, config.id_pattern)
        self._ignored = config.ignore_ids
        self._families = {family(requirement.id) for requirement in index.items}

    def follow(self, item: Requirement, key: str, direction: _Direction | None) -> None:
        value = item.attributes[key]
        for name in dict.fromkeys([*_ids_in(value, self._rules), *_ids_in(value, DEFAULT_RULES)]):
            found = self._index.nearest(name, item.source.path)
            if len(found) == 1:
                _link(item, found[0], direction)
            elif direction == "down" and not any(fnmatchcase(name, glob) for glob in self._ignored):
                self._note_lost_child(item, key, name, found)

    def _note_lost_child(self, item: Requirement, key: str, name: str, found: list[Requirement]) -> None:
        """Keep a hazard from passing on the strength of its other controls."""
        if family(name) in self._families:
            self.findings.append(_lost_child(item, key, name, found))
            item.lacking.append(f"its {key} names {name}, which is no single requirement")
        elif prefix(item.id) in HAZARD_PREFIXES and "-" in name and not is_case_id(name):
            item.lacking.append(f"its {key} names {name}, which no spec defines and ignore_ids does not list")


def _direction_of(name: str) -> _Direction | None:
    # "Controls" alone lists a hazard's controls.
    if _TO_CHILD.fullmatch(name):
        return "down"
    if _TO_PARENT.fullmatch(name):
        return "up"
    if _EITHER_WAY.fullmatch(name):
        return "either"
    return None


def _ids_in(value: str, id_rules: IdRules) -> Iterator[str]:
    # A range that is too long to list names no item of a catalog.
    with suppress(UnreadableError):
        yield from find_references(value, id_rules).ids


def _link(item: Requirement, other: Requirement, direction: _Direction | None) -> None:
    is_upper = prefix(item.id) in _UPPER_PREFIXES
    other_is_upper = prefix(other.id) in _UPPER_PREFIXES
    if direction == "either" and is_upper != other_is_upper:
        direction = "down" if is_upper else "up"
    if direction == "either" or other is item:
        return
    child, parent = item, other
    if direction == "down":
        child, parent = other, item
    if parent.key not in child.parents and child.key not in parent.parents:
        insort(child.parents, parent.key, key=natural_key)
        if child.status == "deferred" and prefix(parent.id) in HAZARD_PREFIXES:
            parent.lacking.append(f"its control {child.key} is deferred")


def _lost_child(item: Requirement, key: str, name: str, found: list[Requirement]) -> Finding:
    listed = f"{item.key} lists {name} under {key}"
    if found:
        keys = ", ".join(each.key for each in found)
        message = f"{listed}, which could be any of {keys}. Give those different IDs."
        return Code.AMBIGUOUS_ID.finding(message, item.source, item.key)
    return Code.UNKNOWN_ID.finding(
        f"{listed}, which no spec defines. Correct the ID.", item.source, item.key, name
    )
