"""Work out the automatic numbers of a Word document. Word stores only how to count, and not the numbers."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from pytest_codegenie.specs.readers.office.word_xml import Element, Styles, W, child, number_of, value_of

_LEVELS = 9
_PLACEHOLDER = re.compile(r"%([1-9])")
# Word writes `001` as a custom format, with "001, 002, 003, ..." for an example.
_PADDED_EXAMPLE = re.compile(r"0+1(?=,)")
_ROMAN = {1000: "m", 900: "cm", 500: "d", 400: "cd", 100: "c", 90: "xc", 50: "l", 40: "xl"}
_ROMAN |= {10: "x", 9: "ix", 5: "v", 4: "iv", 1: "i"}
_MOST_IN_LETTERS = 4000


class Number(NamedTuple):
    """What Word shows before a paragraph of a list."""

    #: From 0.
    level: int
    #: Such as "FR-3", "2.1" or "a)". A bullet has none.
    label: str
    #: The count at its own level, unless it is a bullet.
    ordinal: int | None
    #: It shows nothing, as the second paragraph of an item does.
    is_blank: bool


@dataclass
class _List:
    """One use of a definition of levels. All its uses share their counts, unless one starts again."""

    levels: dict[int, Element]
    counts: dict[int, int]
    restarts: dict[int, int] = field(default_factory=dict)


class Numbering:
    """Counts the numbered paragraphs of one document, which must be given in order."""

    def __init__(self, root: Element | None, styles: Styles) -> None:
        self._styles = styles
        self._lists: dict[str, _List] = {}
        if root is None:
            return
        definitions = {item.get(W + "abstractNumId"): item for item in root.iterfind(W + "abstractNum")}
        by_style = {value_of(item, "styleLink"): item for item in definitions.values()}
        counts: dict[Element, dict[int, int]] = {}
        for use in root.iterfind(W + "num"):
            definition = definitions.get(value_of(use, "abstractNumId"))
            if value_of(definition, "numStyleLink"):
                definition = by_style.get(value_of(definition, "numStyleLink"))
            if definition is not None:
                self._lists[use.get(W + "numId")] = _new_list(
                    use, definition, counts.setdefault(definition, {})
                )

    def next_number(self, properties: Element | None, style_id: str) -> Number | None:
        """Count a paragraph, and return its number if it has one."""
        sources = [properties, *(child(style, "pPr") for style in self._styles.chain(style_id))]
        list_ids = [value_of(source, "numPr", "numId") for source in sources]
        numbered = self._lists.get(next(filter(None, list_ids), ""))
        if numbered is None:
            return None
        level = _level_of(sources, style_id, numbered)
        if level not in numbered.levels:
            return None
        _count(numbered, level)
        definition = numbered.levels[level]
        pattern = value_of(definition, "lvlText")
        if value_of(definition, "numFmt") == "bullet":
            return Number(level, "", None, is_blank=pattern == " ")
        label = _PLACEHOLDER.sub(lambda found: _shown(numbered, int(found[1]) - 1), pattern).strip()
        return Number(level, label, numbered.counts[level], is_blank=not label)


def _new_list(use: Element, definition: Element, counts: dict[int, int]) -> _List:
    numbered = _List({_index_of(level): level for level in definition.iterfind(W + "lvl")}, counts)
    for override in use.iterfind(W + "lvlOverride"):
        if child(override, "lvl") is not None:
            numbered.levels[_index_of(override)] = child(override, "lvl")
        if child(override, "startOverride") is not None:
            numbered.restarts[_index_of(override)] = number_of(override, "startOverride")
    return numbered


def _index_of(level: Element) -> int:
    return int(level.get(W + "ilvl", "0"))


def _level_of(sources: list[Element | None], style_id: str, numbered: _List) -> int:
    """Return the level that the paragraph or its style names, or else the one that names its style."""
    for source in sources:
        if value_of(source, "numPr", "ilvl"):
            return number_of(source, "numPr", "ilvl")
    for index, level in numbered.levels.items():
        if style_id and value_of(level, "pStyle") == style_id:
            return index
    return 0


def _count(numbered: _List, level: int) -> None:
    counts = numbered.counts
    # A level that was skipped shows its first number, and so has used it.
    for above in range(level):
        counts.setdefault(above, _start_of(numbered, above))
    if level in numbered.restarts:
        counts[level] = numbered.restarts.pop(level)
    elif level in counts:
        counts[level] += 1
    else:
        counts[level] = _start_of(numbered, level)
    for deeper in range(level + 1, _LEVELS):
        # By default a level starts again after any level above it.
        if level < number_of(numbered.levels.get(deeper), "lvlRestart", default=deeper):
            counts.pop(deeper, None)


def _start_of(numbered: _List, level: int) -> int:
    return number_of(numbered.levels.get(level), "start")


def _shown(numbered: _List, level: int) -> str:
    """Return the count of a level in that level's format."""
    count = numbered.counts.get(level, _start_of(numbered, level))
    definition = numbered.levels.get(level)
    style = None
    if definition is not None:
        style = next(definition.iter(W + "numFmt"), None)
    name = value_of(style)
    if name == "decimalZero":
        return f"{count:02}"
    if style is not None and name == "custom":
        example = _PADDED_EXAMPLE.match(style.get(W + "format", ""))
        return str(count).zfill(len(example[0]) if example else 1)
    if name.endswith(("Letter", "Roman")) and 0 < count < _MOST_IN_LETTERS:
        letters = _in_letters(count, is_roman=name.endswith("Roman"))
        return letters.upper() if name.startswith("upper") else letters
    return str(count)


def _in_letters(count: int, is_roman: bool) -> str:
    if not is_roman:
        # After z come aa, bb and so on.
        repeats, index = divmod(count - 1, 26)
        return chr(ord("a") + index) * (repeats + 1)
    letters = ""
    for worth, sign in _ROMAN.items():
        repeats, count = divmod(count, worth)
        letters += sign * repeats
    return letters
