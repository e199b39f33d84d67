"""The rules that set aside an ID which the catalog lacks. Where none applies, it is reported."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections import Counter
from fnmatch import fnmatchcase

from pytest_codegenie.specs import ids
from pytest_codegenie.specs.accounting import shapes
from pytest_codegenie.specs.accounting.lines import DATA
from pytest_codegenie.specs.accounting.model import Opening, Rule
from pytest_codegenie.specs.accounting.surroundings import Context
from pytest_codegenie.specs.model import Requirement, SpecFile
from pytest_codegenie.specs.rules.vocabulary import OBLIGATION, SPEC_NAME, USER_STORY

_GOES_ON_AS_LIST = re.compile(r"\s?(?:[,/&+…–—-]|\.{2,3}|\s(?:and|or|to|through))\s?[A-Z-]*\d|\s?→ [a-z]")
_FEATURE_OR_POINTERS = (("dependencies",), ("prerequisites",), ("links",), ("index",))
_SEPARATOR = re.compile(r"[-._]")


def is_left_out(identifier: str, file: SpecFile) -> bool:
    """Return whether the settings say that this is not the ID of a requirement."""
    if any(fnmatchcase(identifier, glob) for glob in file.config.ignore_ids):
        return True
    if file.ids.pattern:
        return not file.ids.accepts(identifier)
    return bool(file.ids.prefixes) and not file.ids.has_configured_prefix(identifier)


class SetAsideRules:
    """The rules, with what they need to know about one file."""

    def __init__(
        self, file: SpecFile, openings: list[Opening], own: list[Requirement], families: set[str]
    ) -> None:
        """`own` are the requirements that the file defines, and `families` those of the whole catalog."""
        self._file = file
        self._families = families
        self._own = sorted(own, key=lambda requirement: requirement.source.line)
        self._own_families = {shapes.family_of(requirement.id) for requirement in own}
        self._groups: set[str] = set()
        for requirement in own:
            self._groups.update(requirement.id[: end.start()] for end in _SEPARATOR.finditer(requirement.id))
        visible = {opening.id for opening in openings if opening.place != "hidden"}
        lines = {item.source.line for item in own if shapes.says_requirement(item.id)}
        over_requirements = [
            opening.id
            for opening in openings
            if opening.line not in lines
            and not opening.demand
            and {opening.line + 1, opening.line + 2} & lines
        ]
        counts = Counter(map(shapes.family_of, over_requirements))
        self._label_families = {family for family, count in counts.items() if count > 1}
        self._family_sizes = Counter(map(shapes.family_of, visible))

    def first_that_applies(self, opening: Opening, context: Context) -> Rule | None:
        """Return the first rule by which the ID is not that of a requirement."""
        identifier = opening.id
        is_of_requirements = self._is_of_requirements(identifier)
        if shapes.may_name_feature(identifier) and _says_shall(opening.demand):
            is_of_requirements = True
        if shapes.is_not_an_id(identifier) or (ids.is_look_alike(identifier) and not is_of_requirements):
            return Rule.LOOK_ALIKE
        if context == "examples":
            return Rule.EXAMPLE
        is_other = (
            context == "other-items" or ids.is_other_item(identifier) or opening.label.lower() == "story"
        )
        # That the readers took another file's D-1 for a requirement says nothing of this one.
        is_own = shapes.family_of(identifier) in self._own_families or shapes.says_requirement(identifier)
        if is_other and not (is_of_requirements and (is_own or _says_shall(opening.demand))):
            return Rule.OTHER_ITEM
        if self._is_citation(opening, context, is_of_requirements):
            return Rule.CITATION
        names_document = opening.place == "title" and self._own and not is_of_requirements
        is_numbered_requirement = is_of_requirements and identifier[-1].isdigit()
        if names_document or (identifier in self._groups and not is_numbered_requirement):
            return Rule.GROUP
        if not is_of_requirements and self._heads_a_part(opening):
            return Rule.GROUP
        if identifier[0].isdigit():
            return self._rule_for_number(opening, context)
        if not is_of_requirements and not self._shows_signs(opening, context):
            return Rule.NO_SIGN
        return None

    def _heads_a_part(self, opening: Opening) -> bool:
        """Return whether it is the "B.1" of Appendix B, or one of the labels over groups of requirements."""
        letter, dot, _ = opening.id.partition(".")
        if dot and any(title.startswith(f"appendix {letter.lower()}") for title in opening.titles):
            return len(letter) == 1 and not _says_shall(opening.demand)
        is_short = _SEPARATOR.search(opening.id) is None and not opening.id[0].isdigit()
        return is_short and not opening.demand and shapes.family_of(opening.id) in self._label_families

    def _is_of_requirements(self, identifier: str) -> bool:
        """Return whether the ID's family is one of requirements: by its name, the settings or the catalog."""
        family = shapes.family_of(identifier)
        if not family:
            return False
        if self._file.ids.is_configured or shapes.says_requirement(identifier):
            return True
        if identifier[len(family) :][:1] in ("-", "_") or not any(map(str.isdigit, identifier)):
            return family in self._families
        return family in self._own_families and identifier.startswith(family)

    def _is_citation(self, opening: Opening, context: Context, is_of_requirements: bool) -> bool:
        is_foreign = shapes.family_of(opening.id) not in self._families
        if is_foreign and not opening.demand and _GOES_ON_AS_LIST.match(opening.words):
            return True
        # A matrix that is read alone. With nothing counted, no gate passes.
        if not self._families and any("test" in title for title in opening.titles[:3]):
            return True
        is_aside = context == "pointers" or (context == "other-items" and is_foreign)
        if opening.place in ("start", "title") and not is_aside:
            return False
        if opening.place == "closing" and opening.words.startswith("#") and not is_aside:
            return not is_of_requirements
        if opening.place == "start" and is_of_requirements and _is_statement_under_feature(opening):
            return False
        # Notes and plans are full of "should".
        is_demand = is_of_requirements and OBLIGATION.search(opening.demand.replace("should", ""))
        if not is_demand and not (opening.place == "start" and _says_shall(opening.demand)):
            return True
        # A requirement may name its source: "… shall lock (SYS-4)".
        return opening.place != "start" and self._is_in_a_text(opening)

    def _rule_for_number(self, opening: Opening, context: Context) -> Rule | None:
        """Return why a plain number is not a requirement's ID, unless its surroundings say that it is."""
        is_called_id = bool(opening.titles) and opening.titles[0].endswith("id")
        # "Requirement 4"
        if opening.label and not is_called_id:
            return None
        if self._is_in_a_text(opening):
            return Rule.PART_OF_TEXT
        if opening.demand or (is_called_id and (opening.demand_below or context == "requirements")):
            return None
        return Rule.NO_SIGN

    def _is_in_a_text(self, opening: Opening) -> bool:
        """Return whether the opening belongs to the last requirement above it."""
        count = bisect_right(self._own, opening.line, key=lambda requirement: requirement.source.line)
        if not count:
            return False
        above = self._own[count - 1]
        words = _letters(opening.demand or opening.words)[:40]
        return above.source.line == opening.line or (bool(words) and words in _letters(above.text[:20_000]))

    def _shows_signs(self, opening: Opening, context: Context) -> bool:
        """Return whether an ID of an unknown family is used as a requirement's is."""
        has_siblings = self._family_sizes[shapes.family_of(opening.id)] > 1
        demands = bool(opening.demand or opening.demand_below)
        is_announced = context == "requirements"
        if shapes.has_usual_shape(opening.id):
            # "Shall" is not known in most scripts, and they have few look-alikes.
            if not opening.id[0].isascii() and len(opening.words.split()) > 2:
                return True
            return demands or is_announced or (has_siblings and not self._may_be_data(opening))
        # `S3`, `P1` and `step-2` are everywhere, so they need more.
        if not any(map(str.isdigit, opening.id[-3:])):
            return False
        demand = opening.demand or opening.demand_below
        if _says_shall(demand) and (opening.demand or opening.label):
            return True
        if ids.is_level_or_version(opening.id) and not opening.demand:
            return False
        is_strong = _says_shall(demand) or "MUST" in demand
        return has_siblings and demands and (is_strong or is_announced)

    def _may_be_data(self, opening: Opening) -> bool:
        """Return whether the file may list orders or products, which come in series too."""
        path = self._file.path
        if SPEC_NAME.search(path.stem) or USER_STORY.search(opening.words):
            return False
        return path.name.lower().endswith((*DATA, ".xlsx"))


def _says_shall(text: str) -> bool:
    return "shall" in text.casefold()


def _is_statement_under_feature(opening: Opening) -> bool:
    """Return whether a whole sentence follows, under a heading that may as well be a feature's name."""
    words = opening.words.lstrip(" :-–—")
    return opening.titles[:1] in _FEATURE_OR_POINTERS and words[:1].isupper() and words.endswith(".")


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text))
