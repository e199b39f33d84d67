"""Decide which candidates define something. The same shape may be a risk, a task or a pointer elsewhere."""

from __future__ import annotations

import re
from collections import Counter, defaultdict

from pytest_codegenie.specs.ids import (
    IdRules,
    family,
    is_case_id,
    is_criterion_id,
    is_level_or_version,
    is_other_item,
)
from pytest_codegenie.specs.rules.blocks.candidates import Candidate
from pytest_codegenie.specs.rules.blocks.sections import Section
from pytest_codegenie.specs.rules.entries import SpecEntry
from pytest_codegenie.specs.rules.leading_id import CHECKBOX
from pytest_codegenie.specs.rules.vocabulary import OBLIGATION, REQUIREMENT_WORD

_GIVEN_THEN = re.compile(r"(?is)\bgiven\b.{1,600}?\bthen\b")
_SHORTEST_MAIN_SERIES = 3
_ID_SEPARATOR = re.compile(r"[-_]|[A-Z]\.")


def drop_mentions(
    candidates: list[Candidate],
    id_rules: IdRules,
    *,
    is_plan: bool,
    may_be_feature: bool,
    is_named_spec: bool,
) -> list[Candidate]:
    """Return the candidates that define or link something, with the kind of each entry settled.

    A file with a plan's name, such as `tasks.md`, may be the spec of a feature. What stands out in it as a
    requirement counts unless another document defines it. `is_named_spec` says that the file's name or
    title calls it a specification.
    """
    _mark_cases(candidates, id_rules)
    has_known_ids = any(_has_telling_shape(candidate.entry.id, id_rules) for candidate in candidates)
    families = _IdFamilies(candidates, is_announced=is_named_spec and not has_known_ids)
    kept = []
    for candidate in candidates:
        if _is_plausible(candidate, id_rules, families, is_plan):
            kept.append(candidate)
        elif may_be_feature and _stands_out_from_plan(candidate, id_rules):
            candidate.entry.kind = "summary"
            kept.append(candidate)
    kept = _drop_group_labels(_drop_mentions_in_side_sections(kept, id_rules), id_rules)
    for candidate in kept:
        if candidate.section.role == "matrix" and candidate.entry.kind == "definition":
            candidate.entry.kind = "summary"
    _mark_restatements(kept)
    return _drop_document_name(kept, id_rules)


class _IdFamilies:
    """What the document as a whole shows about each family of IDs, such as `PAY` for `PAY-1`."""

    def __init__(self, candidates: list[Candidate], is_announced: bool) -> None:
        """`is_announced` says that the requirements must be among families that we do not know."""
        self._is_announced = is_announced
        identifiers = {candidate.entry.id for candidate in candidates}
        self._sizes = Counter(map(family, identifiers))
        self._sections: dict[str, set[Section]] = defaultdict(set)
        self._in_tables: dict[tuple[object, ...], set[str]] = defaultdict(set)
        self._not_levels = {family(name) for name in identifiers if not is_level_or_version(name)}
        self._in_scope: set[str] = set()
        self._forms = Counter(item.entry.form for item in candidates if item.section.lists_requirements)
        for candidate in candidates:
            if candidate.section.status_for("")[0] == "active":
                self._in_scope.add(family(candidate.entry.id))
            self._sections[candidate.entry.id].add(candidate.section)
            if candidate.columns and candidate.columns.requirement in candidate.columns.with_role("id"):
                self._in_tables[candidate.entry.form].add(candidate.entry.id)
        self._obliging = {family(candidate.entry.id) for candidate in candidates if _obliges(candidate)}

    def has_siblings(self, entry: SpecEntry) -> bool:
        """Return whether another ID has the same family or the same ID column, or the count starts again."""
        if is_criterion_id(entry.id) and len(self._sections[entry.id]) > 1:
            return True
        return self._sizes[family(entry.id)] > 1 or len(self._in_tables.get(entry.form, ())) > 1

    def is_in_usual_form(self, candidate: Candidate) -> bool:
        """Return whether it stands among requirements, and several others there are written as it is."""
        has_prefix = len(family(candidate.entry.id)) > 1
        is_usual = self._forms[candidate.entry.form] > _SHORTEST_MAIN_SERIES
        return has_prefix and is_usual and candidate.section.lists_requirements

    def are_levels(self, identifier: str) -> bool:
        """Return whether every member of the ID's family looks like a priority or a version."""
        return family(identifier) not in self._not_levels

    def is_main_series(self, identifier: str) -> bool:
        """Return whether the ID is one of a long series, in a specification that has no better IDs."""
        return self._is_announced and self._sizes[family(identifier)] >= _SHORTEST_MAIN_SERIES

    def is_in_scope(self, identifier: str) -> bool:
        """Return whether any member of the ID's family stands outside the deferred sections."""
        return family(identifier) in self._in_scope

    def has_obligation(self, identifier: str) -> bool:
        """Return whether any member of the ID's family says "shall" or the like."""
        return family(identifier) in self._obliging


def _has_telling_shape(identifier: str, id_rules: IdRules) -> bool:
    """Return whether the ID is a likelier one for a requirement than `F1` is."""
    if is_other_item(identifier) or is_case_id(identifier):
        return False
    return id_rules.is_requirement(identifier) or "-" in identifier


def _mark_cases(candidates: list[Candidate], id_rules: IdRules) -> None:
    """Turn the definitions that describe planned tests into cases."""
    case_families: set[str] = set()
    for candidate in candidates:
        case_families.update(map(family, candidate.entry.cases))
    for candidate in candidates:
        if candidate.entry.kind == "definition" and _is_case(candidate, case_families, id_rules):
            candidate.entry.kind = "case"


def _is_case(candidate: Candidate, case_families: set[str], id_rules: IdRules) -> bool:
    identifier = candidate.entry.id
    has_case_id = is_case_id(identifier)
    if id_rules.is_requirement(identifier) and not has_case_id:
        return False
    if family(identifier) in case_families or candidate.section.role == "cases":
        return True
    if not has_case_id:
        return False
    # As a bullet among requirements, `TEST-01` may as well be a requirement about testing.
    if candidate.section.role == "requirements" and candidate.block.kind != "heading":
        return _GIVEN_THEN.search(candidate.own_words) is not None
    return True


def _is_plausible(candidate: Candidate, id_rules: IdRules, families: _IdFamilies, is_plan: bool) -> bool:
    """Return whether the ID, and the way that it is written, could be those of a definition or link."""
    entry = candidate.entry
    if entry.kind == "link":
        return True
    if entry.kind == "case":
        return not is_plan and candidate.section.role not in ("mentions", "non-coverage")
    if is_plan and not id_rules.is_listed_hazard(entry.id):
        return id_rules.is_requirement(entry.id) and _obliges(candidate)
    if id_rules.is_requirement(entry.id):
        return True
    return not id_rules.is_configured and _surroundings_say_requirement(candidate, families)


def _surroundings_say_requirement(candidate: Candidate, families: _IdFamilies) -> bool:
    """Return whether an ID with a prefix that we do not know, such as `PAY-1`, is used as a requirement."""
    identifier = candidate.entry.id
    columns = candidate.columns
    if columns and columns.says_other_things:
        return False
    header_says_so = columns is not None and columns.says_requirements
    if is_other_item(identifier):
        return header_says_so or _is_checklist_requirement(candidate)

    leading = candidate.leading
    if (columns and columns.is_announced) or (leading and leading.is_announced) or candidate.is_labelled:
        return True
    if _numbers_part_of_appendix(candidate) or _is_postponed_ticket(candidate, families):
        return False
    is_announced = (
        header_says_so or candidate.section.lists_requirements or families.is_main_series(identifier)
    )
    is_set_off = leading is None or leading.emphasised or leading.separated
    has_siblings = families.has_siblings(candidate.entry)
    has_obligation = families.has_obligation(identifier)
    if _ID_SEPARATOR.search(identifier):
        return _stands_out(candidate) or has_siblings or has_obligation or (is_announced and is_set_off)
    if families.are_levels(identifier) and not has_obligation and columns is None:
        return False
    # `S3`, `P1` and `Q4` are everywhere, so this shape needs two of the three signs.
    is_in_series = (has_siblings or families.is_in_usual_form(candidate)) and is_set_off
    return is_announced + has_obligation + is_in_series >= 2


def _is_postponed_ticket(candidate: Candidate, families: _IdFamilies) -> bool:
    """Return whether it is out of scope, demands nothing, and has a family that the rest does not use."""
    status, _ = candidate.section.status_for(candidate.own_words)
    identifier = candidate.entry.id
    if status != "deferred" or families.has_obligation(identifier) or families.is_in_scope(identifier):
        return False
    return not any(REQUIREMENT_WORD.search(above.name) for above in candidate.section.self_and_ancestors())


def _drop_group_labels(candidates: list[Candidate], id_rules: IdRules) -> list[Candidate]:
    """Drop each line of bold such as "H1 — Aliases" that only stands over a list of requirements."""
    labels = set()
    for candidate in candidates:
        if id_rules.is_requirement(candidate.entry.id) and not is_criterion_id(candidate.entry.id):
            labels.add(candidate.section.block)
    families = set()
    for candidate in candidates:
        if candidate.block in labels and _may_be_group_label(candidate, id_rules):
            families.add(family(candidate.entry.id))
    return [
        candidate
        for candidate in candidates
        if not (family(candidate.entry.id) in families and _may_be_group_label(candidate, id_rules))
    ]


def _may_be_group_label(candidate: Candidate, id_rules: IdRules) -> bool:
    identifier = candidate.entry.id
    if id_rules.is_requirement(identifier) or _ID_SEPARATOR.search(identifier):
        return False
    return candidate.block.is_all_bold and not _obliges(candidate)


def _numbers_part_of_appendix(candidate: Candidate) -> bool:
    """Return whether it is a title such as "B.1 Data model" under "Appendix B"."""
    letter, dot, _ = candidate.entry.id.partition(".")
    if not dot or len(letter) > 1 or candidate.section.lists_requirements:
        return False
    if _obliges(candidate) and not candidate.entry.title:
        return False
    appendix = re.compile(rf"(?i)\W*(?:appendix|annexe?|anhang|anexo) {re.escape(letter)}\b")
    return any(appendix.match(section.title) for section in candidate.section.self_and_ancestors())


def _stands_out_from_plan(candidate: Candidate, id_rules: IdRules) -> bool:
    """Return whether a candidate in a plan is written as a requirement, and not as work to be done."""
    if candidate.entry.kind == "case" or CHECKBOX.match(candidate.block.text):
        return False
    return id_rules.is_requirement(candidate.entry.id) and _stands_out(candidate)


def _drop_mentions_in_side_sections(candidates: list[Candidate], id_rules: IdRules) -> list[Candidate]:
    """Drop what sections such as "Related" and "Risks" only mention.

    "Dependencies" or "Tasks" may also be the name of a feature, with requirements of its own.
    """
    main_ids = set()
    main_series = set()
    for candidate in candidates:
        if _is_in_side_section(candidate):
            continue
        if candidate.entry.kind != "link":
            main_ids.add(candidate.entry.id)
        if candidate.block.level != 1:
            main_series.add(_series(candidate))

    def is_mention(candidate: Candidate) -> bool:
        if not _is_in_side_section(candidate):
            return False
        if candidate.entry.id in main_ids or candidate.section.role == "non-coverage":
            return True
        return _series(candidate) not in main_series and not _is_requirement_anywhere(candidate, id_rules)

    return [candidate for candidate in candidates if not is_mention(candidate)]


def _is_in_side_section(candidate: Candidate) -> bool:
    """Return whether the candidate would define a requirement in a section that is about other things."""
    entry = candidate.entry
    if not candidate.has_requirement_text or entry.cases or entry.named_tests:
        return False
    return candidate.section.role in ("mentions", "other-things", "non-coverage", "control")


def _series(candidate: Candidate) -> tuple[object, ...]:
    """Return a value that is equal for the IDs of one family that are written in one form."""
    return family(candidate.entry.id), candidate.entry.form


def _is_requirement_anywhere(candidate: Candidate, id_rules: IdRules) -> bool:
    """Return whether the candidate is so clearly a requirement that its section does not matter."""
    if _is_checklist_requirement(candidate):
        return True
    if not id_rules.is_requirement(candidate.entry.id):
        return False
    section = candidate.section
    return section.role == "other-things" or (section.is_within_requirements and _obliges(candidate))


def _is_checklist_requirement(candidate: Candidate) -> bool:
    """Return whether it is written like `- [ ] **TASK-01**: Users add a task`, under "Requirements"."""
    leading = candidate.leading
    if leading is None or not leading.emphasised or "-" not in leading.id:
        return False
    return CHECKBOX.match(candidate.block.text) is not None and candidate.section.is_within_requirements


def _mark_restatements(candidates: list[Candidate]) -> None:
    """Give a form of their own to the entries of a section that only goes over earlier IDs again.

    Such a section is about those IDs, even in the form that defined them, so it holds no duplicates.
    """
    first_sections: dict[str, Section] = {}
    by_section: dict[Section, list[Candidate]] = {}
    for candidate in candidates:
        first_sections.setdefault(candidate.entry.id, candidate.section)
        by_section.setdefault(candidate.section, []).append(candidate)
    for section, members in by_section.items():
        origins = [first_sections[member.entry.id] for member in members]
        if section in origins or section.is_within_requirements:
            continue
        if len(members) > 1 or origins[0].is_within_requirements:
            for member in members:
                member.entry.form += (section,)


def _drop_document_name(candidates: list[Candidate], id_rules: IdRules) -> list[Candidate]:
    """Drop a title such as `# S6-01 — Sign in`. It names a story that has requirements, and is not one."""
    titles = [candidate for candidate in candidates if candidate.block.level == 1]
    if len(titles) != 1 or id_rules.is_requirement(titles[0].entry.id):
        return candidates
    others = [candidate for candidate in candidates if candidate is not titles[0]]
    if any(candidate.has_requirement_text for candidate in others):
        return others
    return candidates


def _stands_out(candidate: Candidate) -> bool:
    """Return whether the ID is in a table, in a heading or emphasised."""
    return candidate.leading is None or candidate.leading.emphasised or candidate.block.kind == "heading"


def _obliges(candidate: Candidate) -> bool:
    """Return whether the candidate says "shall", "must" or the like."""
    return OBLIGATION.search(candidate.own_words) is not None
