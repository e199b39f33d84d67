"""Decide about an ID that the catalog has: is this a mention of it, or a second definition?"""

from __future__ import annotations

import re
import unicodedata
from collections import defaultdict
from posixpath import basename, dirname
from typing import Literal

from pytest_codegenie.findings import Code, Source
from pytest_codegenie.specs.accounting import shapes
from pytest_codegenie.specs.accounting.model import TAG_LABEL, Decision, Opening, Rule
from pytest_codegenie.specs.accounting.surroundings import Context
from pytest_codegenie.specs.ids import names_area
from pytest_codegenie.specs.model import Case, Catalog, Requirement
from pytest_codegenie.specs.rules.status import status_of_value
from pytest_codegenie.specs.rules.tables.headers import header_name, header_role
from pytest_codegenie.specs.rules.vocabulary import OBLIGATION

#: - reworded: it may be the same requirement, but the words that count are the other ones.
#: - unrelated: it demands something else.
_Difference = Literal["none", "reworded", "unrelated"]

_WORD = re.compile(r"[\u2e80-\ud7ff]{2}|[^\W_]+")
_COMMON_WORD = re.compile(
    r"a|all|an|and|any|are|as|at|be|by|can|each|every|for|from|has|have|if|in|is|it|its|must|of|on|or|shall"
    r"|should|system|that|the|their|then|this|to|when|which|will|with"
)
_TEXT_ROLES = ("text", "title", "requirement")
_TEXT_LABEL = re.compile(r"(?i)^\W*(?:statement|description|text)\W*:")
# So many letters of a word stand for all its forms.
_STEM_LENGTH = 4
# "FR-1 must be tested first" and "FR-1, FR-2" are about FR-1.
_GOES_ON_ABOUT_ID = re.compile(r"(?: \(\w+\))?\s?[a-z,/&+→]|['’]s|\.\.")


class Definitions:
    """The catalog's requirements and cases, by any spelling of their IDs."""

    def __init__(self, catalog: Catalog) -> None:
        self._by_key: dict[str, list[Requirement | Case]] = defaultdict(list)
        self._by_folder: dict[tuple[str, str], list[Requirement | Case]] = defaultdict(list)
        for item in catalog.items:
            aliases = item.aliases if isinstance(item, Requirement) else []
            for key in {shapes.key_of(name) for name in (item.id, *aliases)}:
                self._by_key[key].append(item)
                self._by_folder[key, dirname(item.source.path)].append(item)

    def meant_by(self, opening: Opening, path: str, context: Context) -> list[Requirement | Case]:
        """Return the nearest definitions of the ID, or none if the file numbers its own."""
        key = shapes.key_of(opening.id)
        if key not in self._by_key and not opening.demand:
            key = shapes.key_of(shapes.first_id_in(opening.id))
            return self._by_key.get(key, [])
        parts = path.split("/")
        for depth in reversed(range(len(parts))):
            near = self._by_folder.get((key, "/".join(parts[:depth])))
            if near:
                return [item for item in near if item.source.path == path] or near
        found = self._by_key.get(key, [])
        if names_area(opening.id) or not _may_define(opening, context):
            return found
        # Each feature's `spec.md` starts again at FR-001.
        if any(basename(item.source.path) == parts[-1] for item in found):
            return [item for item in found if _repeats(opening, item)]
        return found


def decide_defined(
    opening: Opening, path: str, context: Context, definitions: list[Requirement | Case]
) -> Decision:
    """Return the decision that the opening is a mention, or that it defines the ID again."""
    source = Source(path, opening.line)
    first = definitions[0]
    differences = set()
    for item in definitions:
        if isinstance(item, Case) or not _may_define(opening, context):
            differences.add("none")
        elif "none" not in differences:
            differences.add(_difference(opening, path, context, item))
    if "none" in differences:
        return Decision("id", opening.id, source, "mention", Rule.DEFINED_ELSEWHERE, str(first.source))
    if "reworded" in differences:
        problem = f"{opening.id} is defined at {first.source} in other words, and only those count."
        message = f"{problem} Use the same words, or give this one another ID."
        finding = Code.RESTATED_ID.finding(message, source, first.key)
    else:
        problem = f"{opening.id} is already defined at {first.source}, and asks for something else there."
        finding = Code.DUPLICATE_ID.finding(f"{problem} Give one of them another ID.", source, first.key)
    return Decision("id", opening.id, source, "reported", Rule.OTHER_TEXT, str(first.source), finding)


def _may_define(opening: Opening, context: Context) -> bool:
    if opening.place not in ("start", "title") or context in ("pointers", "examples"):
        return False
    return opening.label != TAG_LABEL and not _GOES_ON_ABOUT_ID.match(opening.words)


def _repeats(opening: Opening, item: Requirement | Case) -> bool:
    """Return whether the opening has a sentence, and the item has all its words."""
    own = _stems(opening.words)
    return isinstance(item, Requirement) and len(own) > 1 and own <= _stems(item.text)


def _difference(opening: Opening, path: str, context: Context, requirement: Requirement) -> _Difference:
    """Return how the words after an ID differ from its definition."""
    # A `2` or `P1` in another file is another thing.
    is_distinctive = shapes.says_requirement(opening.id) or shapes.has_usual_shape(opening.id)
    if opening.id[0].isdigit() and not _is_called_requirement(opening):
        return "none"
    if requirement.source.path != path and not is_distinctive:
        return "none"

    defined = _stems(f"{requirement.title} {requirement.text}")
    own = _stems(opening.words)
    demand = opening.demand
    if not demand and not own & defined and (opening.words or opening.label):
        demand = opening.demand_below
    # "Priority: MUST" demands nothing.
    if len(demand.split()) > 2 or not demand.isascii():
        demanded = _stems(_TEXT_LABEL.sub("", demand))
        if demanded <= defined:
            return "none"
        shares_little = len(demanded & defined) * 2 <= min(len(demanded), len(defined))
        if shares_little and context not in ("matrix", "other-items"):
            return "unrelated"
        return "reworded"

    # With no "shall", it is a definition only where definitions are expected, or are written so.
    is_like_definition = not OBLIGATION.search(requirement.text) or (
        requirement.source.path == path and opening.words.endswith(".")
    )
    is_expected = context == "requirements" or (context == "unknown" and is_like_definition)
    is_text = not opening.beside or header_role(header_name(opening.beside)) in _TEXT_ROLES
    if not (is_expected and is_text and _is_sentence(opening.words)) or own & defined:
        return "none"
    # The new text would share the old one's place outside the total.
    if requirement.status != "active" and opening.words.endswith(".") and not _is_about_status(opening):
        return "unrelated"
    return "reworded"


def _is_about_status(opening: Opening) -> bool:
    status, _ = status_of_value(opening.words.lstrip(" :.-–—"))
    return status != "active"


def _is_called_requirement(opening: Opening) -> bool:
    return bool(opening.label) and not opening.label.casefold().endswith("id")


def _is_sentence(words: str) -> bool:
    """Return whether the first cell of the words is more than a status, a phase or a remark."""
    text = words.lstrip(" :.-–—|").partition(" | ")[0]
    return len(text.split()) > 1 and text[0].isalpha() and not text[0].islower() and not text[-1].isdigit()


def _stems(text: str) -> set[str]:
    words = _WORD.findall(unicodedata.normalize("NFC", text).casefold())
    return {word[:_STEM_LENGTH] for word in words if not _COMMON_WORD.fullmatch(word)}
