"""Link requirements by columns such as "Mitigated by" and "Implements", so that hazards and needs roll up."""

from __future__ import annotations

import re
from bisect import insort
from collections.abc import Iterator
from contextlib import suppress
from typing import Literal

from pytest_codegenie._util.words import natural_key
from pytest_codegenie.errors import UnreadableError
from pytest_codegenie.findings import Code, Finding
from pytest_codegenie.specs.ids import HAZARD_PREFIXES, IdRules, family, prefix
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


def link_by_attributes(index: ItemIndex[Requirement], id_rules: IdRules) -> list[Finding]:
    """Add the parents that attributes give, as keys. Report a child that no spec defines."""
    families = {family(requirement.id) for requirement in index.items}
    directions: dict[str, _Direction | None] = {}
    findings = []
    for item in index.items:
        for key, value in item.attributes.items():
            if key not in directions:
                directions[key] = _direction_of(header_name(key))
            if directions[key] is None:
                continue
            for name in _ids_in(value, id_rules):
                found = index.nearest(name, item.source.path)
                if len(found) == 1:
                    _link(item, found[0], directions[key])
                elif directions[key] == "down" and family(name) in families:
                    # Or a hazard would pass on the strength of its other controls.
                    findings.append(_lost_child(item, key, name, found))
    return findings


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


def _lost_child(item: Requirement, key: str, name: str, found: list[Requirement]) -> Finding:
    listed = f"{item.key} lists {name} under {key}"
    if found:
        keys = ", ".join(each.key for each in found)
        message = f"{listed}, which could be any of {keys}. Give those different IDs."
        return Code.AMBIGUOUS_ID.finding(message, item.source, item.key)
    return Code.UNKNOWN_ID.finding(
        f"{listed}, which no spec defines. Correct the ID.", item.source, item.key, name
    )
