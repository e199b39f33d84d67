"""Give each definition its text and its parent, from the blocks that follow it."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass, field

from pytest_codegenie.specs.ids import IdRules, extends, family, names_area, prefix
from pytest_codegenie.specs.readers.markdown import fields
from pytest_codegenie.specs.readers.markdown.blocks import Block
from pytest_codegenie.specs.readers.markdown.candidates import Candidate, is_only_tests
from pytest_codegenie.specs.readers.markdown.sections import Section
from pytest_codegenie.specs.rules.entries import Entry
from pytest_codegenie.specs.rules.marked import WRAP, lines, plain
from pytest_codegenie.specs.rules.openers import CHECKBOX
from pytest_codegenie.specs.rules.vocabulary import CRITERIA

_LOCAL_NUMBER = re.compile(r"[A-Za-z]+-?\d+[a-z]?")
_SECTION_NUMBER = re.compile(r"\d+(?:\.\d+)*")


@dataclass
class _Open:
    candidate: Candidate
    #: Only its own list has come since this paragraph.
    in_first_list: bool = True
    #: "Acceptance Criteria" is part of its text only if text follows, and not just children.
    labels: list[str] = field(default_factory=list)


def fill(
    blocks: list[Block], sections: dict[Block, Section], candidates: list[Candidate], rules: IdRules
) -> None:
    by_block: dict[Block, list[Candidate]] = {}
    for candidate in candidates:
        by_block.setdefault(candidate.block, []).append(candidate)
    stack: list[_Open] = []
    parents: dict[Candidate, Candidate] = {}
    seen: dict[str, Candidate] = {}
    for block in blocks:
        here = by_block.get(block, [])
        while stack and _ends(stack[-1], block, here):
            stack.pop()
        if stack and not block.depth:
            stack[-1].in_first_list = False
        for candidate in here:
            entry = candidate.entry
            above = (o.candidate for o in reversed(stack) if o.candidate.entry.id != entry.id)
            if parent := next(above, None):
                parents[candidate] = parent
            entry.take_status(*candidate.section.status)
            seen.setdefault(entry.id, candidate)
            if candidate.opener:
                stack.append(_Open(candidate))
                _take_opening(candidate, rules)
        if stack and not here:
            _take_or_hold(stack[-1], block, sections[block], rules)
        elif stack and here[0].opener and len(stack) > 1:
            stack[-2].labels.clear()
    _qualify_local_ids(candidates, parents)
    for candidate, parent in parents.items():
        _adopt(
            candidate.entry, parent.entry, seen[parent.entry.id].entry if parent.entry.id in seen else None
        )


def _ends(current: _Open, block: Block, here: list[Candidate]) -> bool:
    own = current.candidate.block
    if own.kind == "heading":
        return block.kind == "heading" and block.level <= own.level
    if block.kind in ("heading", "rule"):
        return True
    if block.depth < own.depth or (block.kind == "item" and block.depth == own.depth):
        return True
    if own.kind == "item":
        return False
    if not here:
        return _is_group_label(block)
    parent, child = current.candidate.entry, here[0].entry
    is_criterion = prefix(child.id) == "AC" and prefix(parent.id) != "AC"
    own_list = current.in_first_list and block.kind == "item" and family(child.id) != family(parent.id)
    same_series = child.kind == "case" and parent.kind == "case"
    return same_series or not (extends(child.id, parent.id) or is_criterion or own_list)


def _is_group_label(block: Block) -> bool:
    """A line of bold alone, with no colon, heads the next group like a heading."""
    source = block.source
    is_bold = (
        block.kind == "paragraph" and source.startswith("**") and source.find("**", 2) == len(source) - 2
    )
    return is_bold and not block.depth and ":" not in source and "criteria" not in source.lower()


def _take_opening(candidate: Candidate, rules: IdRules) -> None:
    entry, opener = candidate.entry, candidate.opener
    if opener is None or candidate.block.kind == "heading":
        return
    first, *others = lines(opener.rest)
    if entry.kind == "case" and not entry.title and others:
        entry.title = plain(first)
    if fields.is_field_label(plain(first[:60]).partition(":")[0]) and entry.kind != "case":
        # "FR-1: Status: shown in the header" is the requirement's own wording.
        entry.paragraphs.append(plain(WRAP.join([first, *others])))
    else:
        fields.take_text(entry, opener.rest, rules)


def _take_or_hold(owner: _Open, block: Block, section: Section, rules: IdRules) -> None:
    paragraphs = owner.candidate.entry.paragraphs
    before = len(paragraphs)
    _take_block(owner.candidate, block, section, rules)
    name = plain(block.text[:80]).rstrip(":：")
    if CRITERIA.fullmatch(name) or (block.kind == "heading" and ":" not in name):
        owner.labels += paragraphs[before:]
        del paragraphs[before:]
    elif len(paragraphs) > before:
        paragraphs[before:before] = owner.labels
        owner.labels.clear()


def _take_block(owner: Candidate, block: Block, section: Section, rules: IdRules) -> None:
    entry = owner.entry
    if block.kind == "code":
        fields.take_code(entry, block.text, rules)
    elif block.kind == "table":
        for row in block.rows:
            cells = [plain(cell) for cell in row.cells]
            if len(cells) == 2:
                fields.take_pair(entry, cells[0], cells[1], rules)
            if cells[0].lower() != "status" or len(cells) != 2:
                entry.paragraphs.append(" | ".join(cells))
    elif block.kind != "rule":
        box = CHECKBOX.match(block.text)
        text = block.text[box.end() :] if box else block.text
        is_own_field = section.block is not None and section.block.line > owner.block.line
        if is_own_field and block.kind != "heading" and fields.is_field_label(section.name):
            if not section.name.startswith("test") or is_only_tests(plain(text), rules):
                fields.take_pair(entry, section.name, plain(text), rules)
            if section.name == "status":
                return
        fields.take_text(entry, text, rules, _bullet(block, owner.block))


def _bullet(block: Block, owner: Block) -> str:
    if block.kind != "item":
        return ""
    indent = "  " * (block.depth - owner.depth - 1)
    return indent + ("- " if block.ordinal is None else f"{block.ordinal}. ")


def _qualify_local_ids(candidates: list[Candidate], parents: dict[Candidate, Candidate]) -> None:
    """`AC1` under `FR-608` is `FR-608-AC1`, since the next requirement has an `AC1` too."""
    scopes = {}
    for candidate in candidates:
        entry, parent = candidate.entry, parents.get(candidate)
        is_local = prefix(entry.id) == "AC" and _LOCAL_NUMBER.fullmatch(entry.id) and not names_area(entry.id)
        if entry.kind == "definition" and is_local:
            if parent and prefix(parent.entry.id) != "AC" and parent.block.level != 1:
                scopes[candidate] = parent.entry.id
            elif number := _story_number(candidate.section):
                scopes[candidate] = number
            elif parent:
                entry.aliases.append(f"{parent.entry.id}-{entry.id}")
    uses = Counter(identifier for identifier, _ in {(c.entry.id, scope) for c, scope in scopes.items()})
    starts_again = any(count > 1 for count in uses.values())
    for candidate, scope in scopes.items():
        entry = candidate.entry
        whole = f"{scope}-{entry.id}"
        if starts_again or ("-" not in entry.id and not scope[0].isdigit()):
            entry.aliases.append(entry.id)
            entry.id = whole
        else:
            entry.aliases.append(whole)


def _story_number(section: Section) -> str | None:
    for above in section.chain():
        if re.match(r"(?:user )?story \d|us ?\d|feature \d", above.name):
            number = _SECTION_NUMBER.search(above.name)
            return number[0] if number else None
    return None


def _adopt(child: Entry, parent: Entry, definition: Entry | None) -> None:
    if parent.kind == "case":
        if child.kind != "case":
            # Under a case, an ID says what the case covers.
            parent.covers.append(child.id)
            child.kind = "link"
    elif child.kind == "case":
        child.covers.append(parent.id)
    elif child.kind != "link":
        child.parents.append(parent.id)
        for origin in (parent, definition or parent):
            child.take_status(origin.status, f"part of {parent.id}")
