"""Split a paragraph in which several lines each define an ID.

Authors write one requirement per line, and Markdown runs such lines into one paragraph.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

from pytest_codegenie.specs.ids import IdRules
from pytest_codegenie.specs.rules.blocks.model import Block
from pytest_codegenie.specs.rules.leading_id import WRITTEN_NUMBER, LeadingId, parse_leading_id
from pytest_codegenie.specs.rules.styled_text import END_BOLD, WRAP, plain, split_lines

_SENTENCE_ENDINGS = (".", ":", "。", "：", "!", "?")
_MID_SENTENCE_ENDINGS = (",", " see", " and", " in", " of", " by", " to", " with", " per")


@dataclass
class _LineGroup:
    """The lines that will become one block."""

    #: How many lines below the top of the paragraph it starts.
    offset: int
    leading: LeadingId | None
    lines: list[str]


def split_run_on_paragraphs(blocks: list[Block], id_rules: IdRules) -> list[Block]:
    """Return the blocks, with a new one wherever a line inside a paragraph starts a definition."""
    result = []
    for block in blocks:
        if block.is_prose and (WRAP in block.text or "\n" in block.text):
            result += _split(block, id_rules)
        else:
            result.append(block)
    return result


def _split(block: Block, id_rules: IdRules) -> list[Block]:
    groups = _group_lines(block, id_rules)
    if len(groups) == 1:
        return [block]
    parts = [replace(block, line=block.line + group.offset, text=WRAP.join(group.lines)) for group in groups]
    # Only the first part of a list item is the item.
    for part in parts[1:]:
        part.kind = "paragraph"
        part.ordinal = None
    return parts


def _group_lines(block: Block, id_rules: IdRules) -> list[_LineGroup]:
    source_lines = block.source.split("\n")
    first, *others = split_lines(block.text)
    introduces_list = plain(first).endswith(":")
    groups = [_LineGroup(0, parse_leading_id(first, id_rules), [first])]
    for line in others:
        group = groups[-1]
        leading = parse_leading_id(line, id_rules)
        number = WRITTEN_NUMBER.match(line)
        is_next_number = number is not None and (introduces_list or WRITTEN_NUMBER.match(group.lines[0]))
        if leading and (is_next_number or _starts_definition(leading, group)):
            name = leading.id
        elif number and is_next_number:
            name = number[1]
        else:
            group.lines.append(line)
            continue
        groups.append(_LineGroup(_find_source_line(name, source_lines, group.offset), leading, [line]))
    return groups


def _find_source_line(name: str, source_lines: list[str], previous: int) -> int:
    """Return the index of the next line that has the name. A `<br>` breaks the text but not the source."""
    for index in range(previous + 1, len(source_lines)):
        if name in source_lines[index][:200]:
            return index
    return previous


def _starts_definition(leading: LeadingId, above: _LineGroup) -> bool:
    """Return whether an ID at the start of a line starts a definition.

    Wrapping can put a mention there too. A definition follows the end of a sentence, or another
    definition that is written in the same way.
    """
    if not leading.reads_as_definition:
        return False
    line_above = above.lines[-1]
    words_above = plain(line_above)
    follows_ending = (
        not words_above or words_above.endswith(_SENTENCE_ENDINGS) or line_above.endswith(END_BOLD)
    )
    previous = above.leading
    if (
        previous is None
        or previous.emphasised != leading.emphasised
        or previous.separated != leading.separated
    ):
        return follows_ending and (leading.emphasised or leading.separated)
    words = plain(leading.rest)
    starts_sentence = leading.separated and words[:1].isupper()
    return (
        follows_ending or starts_sentence or (bool(words) and not words_above.endswith(_MID_SENTENCE_ENDINGS))
    )
