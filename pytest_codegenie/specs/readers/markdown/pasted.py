"""Text pasted from a web page or word processor, to Markdown."""

from __future__ import annotations

import re
from itertools import pairwise

from pytest_codegenie.specs.ids import WORD, IdRules
from pytest_codegenie.specs.rules.openers import parse_opener
from pytest_codegenie.specs.rules.vocabulary import CRITERIA, DOCUMENT_CONTROL

Line = tuple[int, str]

_BULLETS = "•·◦▪‣●○■☐☑☒"
_BULLET = re.compile(rf"([ \t]*+)([{_BULLETS}])[ \t]*")
_ITEM = re.compile(r"([ \t]*+)([-*+]|\d{1,3}[.)])[ \t]+")
_FENCE = re.compile(r"[ \t>]*+(`{3,}|~{3,})")
_RULE = "⸻"
_RUN_ON_HEADING = re.compile(rf"(?<=\s)(?P<id>{WORD})\s+(?=[A-Z][A-Za-z])")


def to_markdown(lines: list[Line], rules: IdRules, is_plain_text: bool) -> list[Line]:
    """Each line keeps its number. Markdown that shows no sign of pasting is returned as it is."""
    prose = _outside_fences(lines)
    bulleted = any(_BULLET.match(text) for _, text in prose)
    has_headings = any(text.rstrip().endswith("¶") for _, text in prose)
    pasted = is_plain_text or bulleted or has_headings
    if not pasted and not any(_is_row(text) for _, text in prose):
        return lines
    to_convert = {number for number, _ in prose}
    converted: list[Line] = []
    indents: list[tuple[int, str]] = []
    level = 0
    for number, text in lines:
        item = _BULLET.match(text) or (_ITEM.match(text) if bulleted else None)
        if number not in to_convert:
            parts = [text]
        elif text.rstrip().endswith("¶"):
            title = text.rstrip("¶ \t").strip()
            level = _heading_level(title, rules, level, is_first=not any(text for _, text in converted))
            parts, indents = ["", title if title.startswith("#") else f"{'#' * level} {title}", ""], []
        elif item:
            marker = "-" if item[2] in _BULLETS else item[2]
            width = len(item[1].expandtabs(4)) + (item[2] in "◦○")
            indents = [indent for indent in indents if indent[0] < width]
            margin = " " * sum(len(above) + 1 for _, above in indents)
            indents.append((width, marker))
            parts = [f"{margin}{marker} {text[item.end() :]}"]
        elif _is_row(text):
            cells = (cell.strip().replace("|", "\\|") for cell in text.split("\t"))
            parts, indents = ["", f"| {' | '.join(cells)} |", ""], []
        elif (
            pasted and not _ITEM.match(text) and _opens_definition(text, rules, has_headings or is_plain_text)
        ):
            parts, indents = ["", text.strip()], []
        elif has_headings and text[:1].isupper():
            # A web page does not wrap its lines, so each is a paragraph.
            parts, indents = ["", text], []
        else:
            parts = [text]
        converted += [(number, part) for part in parts]
    return _split_run_ons(converted, rules) if bulleted else converted


def _outside_fences(lines: list[Line]) -> list[Line]:
    prose, fence = [], ""
    for line in lines:
        found = _FENCE.match(line[1])
        if fence:
            fence = "" if found and found[1].startswith(fence) else fence
        elif found:
            fence = found[1]
        else:
            prose.append(line)
    return prose


def _is_row(text: str) -> bool:
    if "\t" not in text.strip() or text.lstrip().startswith(("|", "#", ">", "<")) or " | " in text:
        return False
    return not (text.startswith(("    ", "\t")) or _ITEM.match(text) or _BULLET.match(text))


def _heading_level(title: str, rules: IdRules, previous: int, is_first: bool) -> int:
    """Pasting loses the levels. What a heading says tells whether it belongs to the one before."""
    if parse_opener(title, rules) or re.match(r"Requirement(?::| \d)", title):
        return 3
    if previous >= 3 and (title.startswith("Scenario") or CRITERIA.search(title)):
        return 4
    return 1 if is_first and not CRITERIA.search(title) and not DOCUMENT_CONTROL.match(title.lower()) else 2


def _opens_definition(text: str, rules: IdRules, unwrapped: bool) -> bool:
    if not text.lstrip()[:1].isalnum():
        return False
    opener = parse_opener(text.strip(), rules)
    return opener is not None and (opener.separated or (unwrapped and opener.reads_as_definition))


def _split_run_ons(lines: list[Line], rules: IdRules) -> list[Line]:
    """Rich text loses the break before a heading: "… is stored. DR-02 Audit trail", then its bullets."""
    starts = [i for i, (_, text) in enumerate(lines) if i == 0 or not text or _ITEM.match(text)]
    result: list[Line] = []
    for start, end in pairwise([*starts, len(lines)]):
        run = lines[start:end]
        text = "\n".join(text for _, text in run)
        breaks = [(found.start(), found.end(), "\n\n---\n\n") for found in re.finditer(_RULE, text)]
        before_list = end < len(lines) and bool(lines[end][1])
        if before_list and (cut := _heading_at_end(text, rules)) and all(cut > b[0] for b in breaks):
            breaks.append((cut, cut, "\n\n"))
        position = offset = 0
        for first, last, gap in [*breaks, (len(text), len(text), "")]:
            piece = text[position:first]
            parts = (piece.lstrip(" ") if position else piece).split("\n")
            result += [(run[offset + i][0], part) for i, part in enumerate(parts)]
            offset += len(parts) - 1
            result += [(run[offset][0], part) for part in gap.split("\n")[1:-1]]
            position = last
    return result


def _heading_at_end(text: str, rules: IdRules) -> int | None:
    tail = max(len(text) - 160, 0)
    for found in reversed(list(_RUN_ON_HEADING.finditer(text, tail))):
        if not rules.accepts(found["id"]):
            continue
        title, before = text[found.end() :].strip(), text[: found.start()].split()[-1:]
        in_sentence = not before or before[0].endswith(",") or (before[0].isalpha() and before[0].islower())
        opens_item = _ITEM.fullmatch(text[: found.start()]) is not None
        is_title = ". " not in title and not title.endswith(".") and rules.opening(title) is None
        return found.start() if is_title and not in_sentence and not opens_item else None
    return None
