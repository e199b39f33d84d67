"""Turn text that was pasted from a web page or a word processor into Markdown."""

from __future__ import annotations

import re
from itertools import pairwise

from pytest_codegenie.specs.ids import WORD, IdRules
from pytest_codegenie.specs.readers.source_lines import NumberedLine
from pytest_codegenie.specs.rules.leading_id import parse_leading_id
from pytest_codegenie.specs.rules.vocabulary import CRITERIA, DOCUMENT_CONTROL

_BULLETS = "•·◦▪‣●○■☐☑☒"
_SECOND_LEVEL_BULLETS = "◦○"
# The sign of a heading's permalink, which gets copied with the heading.
_HEADING_SIGN = "¶"
_DIVIDER = re.compile("⸻")
_PASTED_ITEM = re.compile(rf"(?P<indent>[ \t]*+)(?P<bullet>[{_BULLETS}])[ \t]*")
_MARKDOWN_ITEM = re.compile(r"(?P<indent>[ \t]*+)(?P<bullet>[-*+]|\d{1,3}[.)])[ \t]+")
_FENCE = re.compile(r"[ \t>]*+(`{3,}|~{3,})")
_REQUIREMENT_HEADING = re.compile(r"Requirement(?::| \d)")
# A word in the middle of a line, before a capital letter.
_ID_BEFORE_TITLE = re.compile(rf"(?<=\s)(?P<id>{WORD})\s+(?=[A-Z][A-Za-z])")
_MAX_HEADING_LENGTH = 160


def pasted_text_to_markdown(
    lines: list[NumberedLine], id_rules: IdRules, is_plain_text: bool
) -> list[NumberedLine]:
    """Return the lines as Markdown, each with its old number. Text with no sign of pasting is unchanged."""
    prose = outside_code_fences(lines)
    converter = _LineConverter([text for _, text in prose], id_rules, is_plain_text)
    if not converter.is_pasted and not any(_is_tabbed_row(text) for _, text in prose):
        return lines
    prose_numbers = {number for number, _ in prose}
    converted: list[NumberedLine] = []
    is_at_top = True
    for number, text in lines:
        parts = [text]
        if number in prose_numbers:
            parts = converter.convert(text, is_at_top)
        converted += [(number, part) for part in parts]
        is_at_top = is_at_top and not text
    if converter.has_bullets:
        return _restore_line_breaks(converted, id_rules)
    return converted


class _LineConverter:
    """Converts the lines of one document, in order."""

    def __init__(self, texts: list[str], id_rules: IdRules, is_plain_text: bool) -> None:
        self.has_bullets = any(_PASTED_ITEM.match(text) for text in texts)
        self._is_web_page = any(_is_pasted_heading(text) for text in texts)
        self._is_plain_text = is_plain_text
        self.is_pasted = is_plain_text or self.has_bullets or self._is_web_page
        self._id_rules = id_rules
        self._heading_level = 0
        # The indent and the Markdown bullet of each list that is open.
        self._open_lists: list[tuple[int, str]] = []

    def convert(self, text: str, is_at_top: bool) -> list[str]:
        """Return the lines of Markdown for one line. `is_at_top` says that only empty lines came before."""
        item = _PASTED_ITEM.match(text)
        if not item and self.has_bullets:
            item = _MARKDOWN_ITEM.match(text)

        if _is_pasted_heading(text):
            lines = ["", self._heading(text, is_at_top), ""]
        elif item:
            return [self._item(item)]
        elif _is_tabbed_row(text):
            cells = [cell.strip().replace("|", "\\|") for cell in text.split("\t")]
            lines = ["", f"| {' | '.join(cells)} |", ""]
        elif self.is_pasted and self._starts_definition(text):
            lines = ["", text.strip()]
        elif self._is_web_page and text[:1].isupper():
            # A web page does not wrap its lines, so each is a paragraph.
            lines = ["", text]
        else:
            return [text]
        self._open_lists = []
        return lines

    def _heading(self, text: str, is_at_top: bool) -> str:
        title = text.rstrip(f"{_HEADING_SIGN} \t").strip()
        self._heading_level = self._guess_level(title, is_at_top)
        if title.startswith("#"):
            return title
        return f"{'#' * self._heading_level} {title}"

    def _guess_level(self, title: str, is_at_top: bool) -> int:
        """Return a level for a heading. Pasting loses it, but the words tell what the heading is under."""
        if parse_leading_id(title, self._id_rules) or _REQUIREMENT_HEADING.match(title):
            return 3
        if self._heading_level >= 3 and (title.startswith("Scenario") or CRITERIA.search(title)):
            return 4
        if is_at_top and not CRITERIA.search(title) and not DOCUMENT_CONTROL.match(title.lower()):
            return 1
        return 2

    def _item(self, item: re.Match[str]) -> str:
        """Return a list item with the indent that Markdown needs to nest it."""
        bullet = item["bullet"]
        indent = len(item["indent"].expandtabs(4))
        if bullet in _SECOND_LEVEL_BULLETS:
            indent += 1
        if bullet in _BULLETS:
            bullet = "-"
        outer_lists = [outer for outer in self._open_lists if outer[0] < indent]
        self._open_lists = [*outer_lists, (indent, bullet)]
        margin = " " * sum(len(outer_bullet) + 1 for _, outer_bullet in outer_lists)
        return f"{margin}{bullet} {item.string[item.end() :]}"

    def _starts_definition(self, text: str) -> bool:
        if _MARKDOWN_ITEM.match(text) or not text.lstrip()[:1].isalnum():
            return False
        leading = parse_leading_id(text.strip(), self._id_rules)
        if leading is None:
            return False
        # Wrapping can put a mention at the start of a line, so there the ID needs a separator.
        is_unwrapped = self._is_web_page or self._is_plain_text
        # A wrapped line of an indented item would be indented too.
        if self._open_lists and self._open_lists[0][0] and not text[0].isspace():
            is_unwrapped = True
        return leading.separated or (is_unwrapped and leading.reads_as_definition)


def outside_code_fences(lines: list[NumberedLine]) -> list[NumberedLine]:
    """Return the lines that are not code in a fence."""
    prose = []
    open_fence = ""
    for number, text in lines:
        fence = _FENCE.match(text)
        if not open_fence and not fence:
            prose.append((number, text))
        elif fence and not open_fence:
            open_fence = fence[1]
        elif fence and fence[1].startswith(open_fence):
            open_fence = ""
    return prose


def _is_pasted_heading(text: str) -> bool:
    return text.rstrip().endswith(_HEADING_SIGN)


def _is_tabbed_row(text: str) -> bool:
    """Return whether the line is a row of a pasted table, with tabs between its cells."""
    if "\t" not in text.strip() or text.lstrip().startswith(("|", "#", ">", "<")) or " | " in text:
        return False
    return not (text.startswith(("    ", "\t")) or _MARKDOWN_ITEM.match(text) or _PASTED_ITEM.match(text))


def _restore_line_breaks(lines: list[NumberedLine], id_rules: IdRules) -> list[NumberedLine]:
    """Put back the breaks that rich text loses around dividers and before headings.

    It gives "… is stored. DR-02 Audit trail" on one line, and then the bullets of DR-02.
    """
    starts = []
    for index, (_, text) in enumerate(lines):
        if index == 0 or not text or _MARKDOWN_ITEM.match(text):
            starts.append(index)
    result = []
    for start, end in pairwise([*starts, len(lines)]):
        is_before_list = end < len(lines) and bool(lines[end][1])
        result += _break_paragraph(lines[start:end], id_rules, is_before_list)
    return result


def _break_paragraph(
    lines: list[NumberedLine], id_rules: IdRules, is_before_list: bool
) -> list[NumberedLine]:
    """Return one paragraph or item, broken at its dividers and before any heading that it ends with."""
    text = "\n".join(text for _, text in lines)
    # Each break is the start and end of what it replaces, and the lines that go there.
    breaks = [(divider.start(), divider.end(), ["", "---", ""]) for divider in _DIVIDER.finditer(text)]
    if is_before_list:
        heading_start = _start_of_closing_heading(text, id_rules)
        if heading_start and all(start < heading_start for start, _, _ in breaks):
            breaks.append((heading_start, heading_start, [""]))
    breaks.append((len(text), len(text), []))

    result = []
    position = 0
    line_index = 0
    for start, end, inserted in breaks:
        piece = text[position:start]
        if position:
            piece = piece.lstrip(" ")
        for offset, part in enumerate(piece.split("\n")):
            result.append((lines[line_index + offset][0], part))
        line_index += piece.count("\n")
        result += [(lines[line_index][0], part) for part in inserted]
        position = end
    return result


def _start_of_closing_heading(text: str, id_rules: IdRules) -> int | None:
    """Return where the ID and title that the text ends with start, if it ends with such a heading."""
    words = _ID_BEFORE_TITLE.finditer(text, max(len(text) - _MAX_HEADING_LENGTH, 0))
    ids = [word for word in words if id_rules.accepts(word["id"])]
    if not ids:
        return None
    last_id = ids[-1]
    before = text[: last_id.start()]
    if not before.strip() or _MARKDOWN_ITEM.fullmatch(before):
        return None
    word_before = before.split()[-1]
    is_in_sentence = word_before.endswith(",") or (word_before.isalpha() and word_before.islower())
    title = text[last_id.end() :].strip()
    is_title = ". " not in title and not title.endswith(".") and id_rules.opening(title) is None
    if is_title and not is_in_sentence:
        return last_id.start()
    return None
