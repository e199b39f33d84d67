"""Blocks that open with an ID, and so may define it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from pytest_codegenie.specs.ids import IdRules, is_case_id
from pytest_codegenie.specs.readers.markdown.blocks import Block
from pytest_codegenie.specs.readers.markdown.sections import Section
from pytest_codegenie.specs.rules import status as statuses
from pytest_codegenie.specs.rules.columns import Columns
from pytest_codegenie.specs.rules.entries import Entry
from pytest_codegenie.specs.rules.marked import BOLD, END_BOLD, WRAP, lines, plain
from pytest_codegenie.specs.rules.openers import CHECKBOX, Opener, parse_opener
from pytest_codegenie.specs.rules.references import find_references

#: "1.2 WHEN …" or "2: It works", which Markdown does not take for list items.
WRITTEN_NUMBER = re.compile(
    rf"{BOLD}?(\d{{1,4}}(?:(?:\.\d{{1,3}}){{1,4}}|(?=:)))[.:]?{END_BOLD}?[.:]?\s(?![a-z])"
)
_ID_FIELD = re.compile(r"(?i)(?:req(?:uirement)? )?id\s?[:：]\s?`?")
_TRAILING_ID = re.compile(r"(?P<title>.{1,200}?)\s[(\[]`?(?P<id>[^\s()\[\]`]{2,80})`?[)\]]")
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
            number = WRITTEN_NUMBER.match(text)
            is_next_number = number and (WRITTEN_NUMBER.match(groups[-1][1][0]) or plain(first).endswith(":"))
            if is_next_number or (opener and _starts_anew(opener, leader, groups[-1][1][-1])):
                name = opener.id if opener else number[1] if number else ""
                later = (i for i in range(offset + 1, len(sources)) if name in sources[i][:200])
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
        listed = block.kind == "item" and section.lists_requirements and not opener.is_subject
        if not ((alone or (listed and not opener.only_links)) and rules.is_requirement(opener.id)):
            return None
    return Candidate(entry_of(opener, block, rules), block, section, opener)


def of_plain_headings(
    blocks: list[Block], sections: dict[Block, Section], found: list[Candidate], rules: IdRules
) -> Iterator[Candidate]:
    """Headings whose ID is in an `ID:` line under them or, among requirements, in brackets at their end."""
    taken, defined = {c.block for c in found}, {c.entry.id for c in found if c.entry.kind == "definition"}
    for block, below in zip(blocks, [*blocks[1:], None], strict=False):
        if block.kind != "heading" or block in taken:
            continue
        title, identifier = plain(block.text), None
        words = plain(lines(below.text)[0]) if below and below.kind in ("paragraph", "item") else ""
        if field := _ID_FIELD.match(words):
            identifier = rules.opening(words[field.end() :])
        elif sections[block].lists_requirements and (trailing := _TRAILING_ID.fullmatch(title)):
            name = trailing["id"]
            if rules.accepts(name) and rules.is_requirement(name) and name not in defined:
                title, identifier = trailing["title"], name
        if identifier:
            opener = Opener(identifier, title, separated=True)
            yield Candidate(entry_of(opener, block, rules), block, sections[block], opener)


def entry_of(opener: Opener, block: Block, rules: IdRules) -> Entry:
    has_box = CHECKBOX.match(block.text) is not None
    is_subheading = block.kind == "paragraph" and bool(opener.title) and block.text.endswith(END_BOLD)
    entry = Entry(opener.id, block.line, form=(block.kind, opener.emphasised, has_box, is_subheading))
    words = plain(opener.rest)
    if block.kind == "heading":
        entry.title, entry.form = words, ("heading", block.level)
        if is_case_id(opener.id) and words.endswith(")"):
            named = find_references(words[words.rfind("(") :], rules, block.line).ids
            entry.covers += filter(rules.is_requirement, named)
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
