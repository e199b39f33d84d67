"""Which candidates define something. The same shape may be a risk, a task or a pointer elsewhere."""

from __future__ import annotations

import re
from collections import Counter

from pytest_codegenie.specs.ids import IdRules, family, is_case_id, is_other_item
from pytest_codegenie.specs.readers.markdown.candidates import Candidate
from pytest_codegenie.specs.readers.markdown.sections import Section
from pytest_codegenie.specs.rules.openers import CHECKBOX
from pytest_codegenie.specs.rules.vocabulary import OBLIGATION

_GIVEN_THEN = re.compile(r"(?is)\bgiven\b.{1,600}?\bthen\b")


def screen(
    candidates: list[Candidate], rules: IdRules, is_plan: bool, may_be_feature: bool
) -> list[Candidate]:
    """Keep what defines or links something, and tell cases from requirements.

    A file with a plan's name, such as `tasks.md`, may be the spec of a feature. What stands out in it as a
    requirement counts unless another document defines it.
    """
    listed_cases = {family(case) for c in candidates for case in c.entry.cases}
    for candidate in candidates:
        if candidate.entry.kind == "definition" and _is_case(candidate, listed_cases, rules):
            candidate.entry.kind = "case"
    sizes = Counter(family(identifier) for identifier in {c.entry.id for c in candidates})
    binding = {family(c.entry.id) for c in candidates if OBLIGATION.search(_words(c))}
    plausible = []
    for candidate in candidates:
        if _is_plausible(candidate, rules, sizes, binding, is_plan):
            plausible.append(candidate)
        elif may_be_feature and _stands_out_from_a_plan(candidate, rules):
            candidate.entry.kind = "summary"
            plausible.append(candidate)
    in_the_open = [c for c in plausible if not _is_set_apart(c)]
    open_ids = {c.entry.id for c in in_the_open if c.entry.kind != "link"}
    open_forms = {(family(c.entry.id), c.entry.form) for c in in_the_open if c.block.level != 1}
    kept = []
    for candidate in plausible:
        entry = candidate.entry
        if _is_set_apart(candidate):
            # "Dependencies" or "Tasks" may also be the name of a feature, with requirements of its own.
            one_of_the_series = (family(entry.id), entry.form) in open_forms
            speaks_for_itself = rules.is_requirement(entry.id) and (
                candidate.section.role == "other"
                or (bool(OBLIGATION.search(_words(candidate))) and candidate.section.within_requirements)
            )
            if entry.id in open_ids or not (
                one_of_the_series or speaks_for_itself or _is_checklist_item(candidate)
            ):
                continue
            if candidate.section.role == "non-coverage":
                continue
        elif candidate.section.role == "matrix" and entry.kind == "definition" and not candidate.certain:
            entry.kind = "summary"
        kept.append(candidate)
    _set_restatements_apart(kept)
    return kept


def _set_restatements_apart(candidates: list[Candidate]) -> None:
    """A section that only goes over earlier IDs again is about them, even in the form that defined them."""
    first: dict[str, Candidate] = {}
    by_section: dict[Section, list[Candidate]] = {}
    for candidate in candidates:
        first.setdefault(candidate.entry.id, candidate)
        by_section.setdefault(candidate.section, []).append(candidate)
    for section, members in by_section.items():
        originals = [first[member.entry.id].section for member in members]
        goes_over_them = section not in originals and not section.within_requirements
        if goes_over_them and (len(members) > 1 or originals[0].within_requirements):
            for member in members:
                member.entry.form += (section,)


def _words(candidate: Candidate) -> str:
    return candidate.opener.rest if candidate.opener else candidate.entry.text


def _stands_out_from_a_plan(candidate: Candidate, rules: IdRules) -> bool:
    entry, opener, block = candidate.entry, candidate.opener, candidate.block
    stands_out = opener is None or opener.emphasised or block.kind == "heading"
    is_work = bool(CHECKBOX.match(block.text))
    return entry.kind != "case" and rules.is_requirement(entry.id) and stands_out and not is_work


def _is_checklist_item(candidate: Candidate) -> bool:
    """`- [ ] **TASK-01**: Users add a task` under "Requirements" is one, whatever its area is called."""
    opener, has_box = candidate.opener, CHECKBOX.match(candidate.block.text)
    return bool(
        has_box
        and opener
        and opener.emphasised
        and "-" in opener.id
        and candidate.section.within_requirements
    )


def _is_set_apart(candidate: Candidate) -> bool:
    if candidate.certain or candidate.entry.kind in ("link", "case"):
        return False
    has_links = candidate.entry.cases or candidate.entry.named_tests
    return candidate.section.role in ("mentions", "other", "non-coverage", "control") and not has_links


def _is_case(candidate: Candidate, listed_cases: set[str], rules: IdRules) -> bool:
    identifier, role = candidate.entry.id, candidate.section.role
    if candidate.certain or (rules.is_requirement(identifier) and not is_case_id(identifier)):
        return False
    if family(identifier) in listed_cases or role == "cases":
        return True
    # As a bullet, `TEST-01` may as well be a requirement about testing.
    return is_case_id(identifier) and (
        role != "requirements"
        or candidate.block.kind == "heading"
        or bool(_GIVEN_THEN.search(_words(candidate)))
    )


def _is_plausible(
    candidate: Candidate, rules: IdRules, sizes: Counter[str], binding: set[str], is_plan: bool
) -> bool:
    entry, opener, columns = candidate.entry, candidate.opener, candidate.columns
    if candidate.certain or entry.kind == "link":
        return True
    if entry.kind == "case":
        return not is_plan and candidate.section.role not in ("mentions", "non-coverage")
    if is_plan:
        return rules.is_requirement(entry.id) and bool(OBLIGATION.search(_words(candidate)))
    if rules.is_requirement(entry.id):
        return True
    if rules.prefixes or rules.pattern or (columns and columns.says_other_things):
        return False
    announced = columns.says_requirements if columns else False
    announced = announced or candidate.section.lists_requirements
    if is_other_item(entry.id):
        return bool(columns and columns.says_requirements) or _is_checklist_item(candidate)
    several = sizes[family(entry.id)] > 1
    marked_out = opener is None or opener.emphasised or opener.separated
    if not re.search(r"[-_]|[A-Z]\.", entry.id):
        # `S3`, `P1` and `Q4` are everywhere, so this shape needs its surroundings to vouch for it.
        obliges = family(entry.id) in binding
        return (announced and (obliges or (several and marked_out))) or (obliges and several and marked_out)
    stands_out = opener is None or opener.emphasised or candidate.block.kind == "heading"
    return stands_out or several or family(entry.id) in binding or (announced and marked_out)
