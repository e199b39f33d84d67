"""Blocks and rows that open with an ID, and which of them define it."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass, replace

from pytest_codegenie.specs import status as statuses
from pytest_codegenie.specs.columns import Columns
from pytest_codegenie.specs.entries import Entry
from pytest_codegenie.specs.ids import IdRules, family, is_case_id, is_other_item
from pytest_codegenie.specs.markdown.blocks import Block
from pytest_codegenie.specs.markdown.sections import Section
from pytest_codegenie.specs.marked import END_BOLD, WRAP, lines, plain
from pytest_codegenie.specs.openers import CHECKBOX, Opener, parse_opener
from pytest_codegenie.specs.references import find_references
from pytest_codegenie.specs.vocabulary import OBLIGATION

_GIVEN_THEN = re.compile(r"(?is)\bgiven\b.{1,600}?\bthen\b")
_FILLER = re.compile(r"(?i)\b(?:and|see|by|in|via|through|covered|verified|tested)\b|[\W\d_]")


@dataclass(eq=False)
class Candidate:
    entry: Entry
    block: Block
    section: Section
    opener: Opener | None = None
    columns: Columns | None = None
    #: Its dialect has settled that it is a definition.
    certain: bool = False


def split_lines(blocks: list[Block], rules: IdRules) -> list[Block]:
    """Make a block of each line that defines an ID: Markdown runs such lines into one paragraph."""
    result = []
    for block in blocks:
        if block.kind not in ("paragraph", "item") or (WRAP not in block.text and "\n" not in block.text):
            result.append(block)
            continue
        sources = block.source.split("\n")
        first, *others = lines(block.text)
        groups, offset = [(0, [first])], 0
        leader = parse_opener(first, rules)
        for text in others:
            opener = parse_opener(text, rules)
            if opener and _starts_anew(opener, leader, groups[-1][1][-1]):
                later = (i for i in range(offset + 1, len(sources)) if opener.id in sources[i][:200])
                offset = next(later, offset)
                groups.append((offset, [text]))
                leader = opener
            else:
                groups[-1][1].append(text)
        if len(groups) == 1:
            result.append(block)
            continue
        for index, (offset, texts) in enumerate(groups):
            part = replace(block, line=block.line + offset, text=WRAP.join(texts))
            result.append(replace(part, kind="paragraph", ordinal=None) if index else part)
    return result


def _starts_anew(opener: Opener, leader: Opener | None, line_above: str) -> bool:
    """Wrapping can put a mention first on its line. A definition follows an ending, or one of its kind."""
    if not opener.reads_as_definition:
        return False
    above = plain(line_above)
    follows_ending = (
        above.endswith((".", ":", "。", "：", "!", "?")) or line_above.endswith(END_BOLD) or not above
    )
    if leader and (leader.emphasised, leader.separated) == (opener.emphasised, opener.separated):
        ends_mid_sentence = above.endswith((",", " see", " and", " in", " of", " by", " to", " with", " per"))
        words = plain(opener.rest)
        starts_sentence = opener.separated and words[:1].isupper()
        return follows_ending or starts_sentence or (bool(words) and not ends_mid_sentence)
    return follows_ending and (opener.emphasised or opener.separated)


def of_block(block: Block, section: Section, rules: IdRules) -> Candidate | None:
    opener = parse_opener(block.text, rules)
    if opener is None:
        return None
    if block.kind != "heading" and not opener.reads_as_definition:
        # A line with the ID alone heads its text, where there is no bold to say so.
        alone = block.kind == "paragraph" and not plain(lines(opener.rest)[0]) and not opener.only_links
        if not (alone and rules.is_requirement(opener.id)):
            return None
    return Candidate(entry_of(opener, block, rules), block, section, opener)


def entry_of(opener: Opener, block: Block, rules: IdRules) -> Entry:
    has_box = CHECKBOX.match(block.text) is not None
    is_subheading = block.kind == "paragraph" and bool(opener.title) and block.text.endswith(END_BOLD)
    entry = Entry(opener.id, block.line, form=(block.kind, opener.emphasised, has_box, is_subheading))
    words = plain(opener.rest)
    if block.kind == "heading":
        entry.title, entry.form = words, ("heading", block.level)
    else:
        entry.title = opener.title
    if opener.struck:
        entry.take_status("withdrawn", "struck out")
    entry.take_status(*statuses.of_text(entry.title, is_title=True))
    entry.take_status(*statuses.of_text(words))
    if block.kind != "heading" and not is_case_id(opener.id) and is_only_tests(words, rules):
        entry.kind = "link"
        entry.take_tests(words, rules, any_id=False)
    return entry


def is_only_tests(text: str, rules: IdRules) -> bool:
    if len(text) > 2000 or not ("test" in text.lower() or "TC" in text):
        return False
    found = find_references(text, rules)
    names = [*found.files, *found.tests, *filter(is_case_id, found.ids)]
    for word in sorted({part for name in names for part in name.split("::")}, key=len, reverse=True):
        text = text.replace(word, " ")
    return bool(names) and not _FILLER.sub("", text)


def screen(candidates: list[Candidate], rules: IdRules, is_plan: bool) -> list[Candidate]:
    """Keep what defines or links something, and tell cases from requirements."""
    listed_cases = {family(case) for c in candidates for case in c.entry.cases}
    for candidate in candidates:
        if candidate.entry.kind == "definition" and _is_case(candidate, listed_cases, rules):
            candidate.entry.kind = "case"
    sizes = Counter(family(identifier) for identifier in {c.entry.id for c in candidates})
    binding = {family(c.entry.id) for c in candidates if OBLIGATION.search(_words(c))}
    plausible = [c for c in candidates if _is_plausible(c, rules, sizes, binding, is_plan)]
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
                or (bool(OBLIGATION.search(_words(candidate))) and _within_requirements(candidate.section))
            )
            if entry.id in open_ids or not (one_of_the_series or speaks_for_itself):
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
        goes_over_them = section not in originals and not _within_requirements(section)
        if goes_over_them and (len(members) > 1 or _within_requirements(originals[0])):
            for member in members:
                member.entry.form += (section,)


def _words(candidate: Candidate) -> str:
    return candidate.opener.rest if candidate.opener else candidate.entry.text


def _within_requirements(section: Section) -> bool:
    return any(above.role == "requirements" and above.level > 1 for above in section.chain())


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
    announced = announced or (
        candidate.section.role == "requirements" and _within_requirements(candidate.section)
    )
    if is_other_item(entry.id):
        return bool(columns and columns.says_requirements)
    several = sizes[family(entry.id)] > 1
    marked_out = opener is None or opener.emphasised or opener.separated
    if not re.search(r"[-_]|[A-Z]\.", entry.id):
        # `S3`, `P1` and `Q4` are everywhere, so this shape needs its surroundings to vouch for it.
        obliges = family(entry.id) in binding
        return (announced and (obliges or (several and marked_out))) or (obliges and several and marked_out)
    return marked_out or several or announced or candidate.block.kind == "heading"
