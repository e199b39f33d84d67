"""Rewrite what pandoc, Notion and Sphinx add to Markdown, where it would hide a requirement.

All else stays as it is, since it may be part of a text that a lock records.
"""

from __future__ import annotations

import re

from pytest_codegenie.specs.ids import IdRules
from pytest_codegenie.specs.readers.markdown.pasted_text import outside_code_fences
from pytest_codegenie.specs.readers.markdown.text_tables import with_pipe_tables
from pytest_codegenie.specs.readers.source_lines import NumberedLine
from pytest_codegenie.specs.rules.leading_id import parse_leading_id

_ANY_SIGN = re.compile(r"(?m)^[ \t]*+(?:\+[-=:]|-{3,}+ |-{10}|:::|<aside|>[ \t]*+\[!)|\]\{")
# `> [!NOTE]`, `::: note` and `<aside>`.
_CALLOUT = re.compile(r"(?P<quote>[ \t]*+>)[ \t]*+\[!\w+\].*|[ \t]*+(?::{3,}+ ?[\w{].*|<aside>\s*)")
_CALLOUT_END = re.compile(r"[ \t]*+(?::{3,}+|</aside>)\s*")
_COLON_FENCE = re.compile(r"(?P<indent>[ \t]*+)(?P<colons>:{3,}+)(?P<info>\{[\w:-]+\}.*|\s*)")
# An empty anchor, or words with a class: `[]{#_Toc1}` and `[FR-1]{.underline}`.
_SPAN = re.compile(r"\[([^\[\]]*+)\]\{[#.][^{}]*+\}")
_LINE_MARKUP = re.compile(r"(?:[#>*+ \t-]|\d{1,3}\.)*+")


def without_export_markup(lines: list[NumberedLine], text: str, id_rules: IdRules) -> list[NumberedLine]:
    """Return the lines as ordinary Markdown, each with its old number. `text` is that of the whole file."""
    if not _ANY_SIGN.search(text):
        return lines
    lines = _with_backtick_fences(lines)
    prose = {number for number, _ in outside_code_fences(lines)}
    lines = with_pipe_tables(lines, prose, id_rules)
    result: list[NumberedLine] = []
    open_callouts = 0
    for index, (number, line) in enumerate(lines):
        callout = number in prose and _CALLOUT.fullmatch(line)
        below = lines[index + 1][1] if index + 1 < len(lines) else ""
        if callout and _defines(below, id_rules):
            line = callout["quote"] or ""
            open_callouts += not callout["quote"]
        elif open_callouts and _CALLOUT_END.fullmatch(line):
            line = ""
            open_callouts -= 1
        elif number in prose and "]{" in line:
            without_spans = _SPAN.sub(r"\1", line)
            if _defines(without_spans, id_rules) and not _defines(line, id_rules):
                line = without_spans
        result.append((number, line))
    return result


def _defines(line: str, id_rules: IdRules) -> bool:
    markup = _LINE_MARKUP.match(line)
    words = line[markup.end() if markup else 0 :].replace("**", "")
    leading = parse_leading_id(words, id_rules)
    return leading is not None and (leading.reads_as_definition or not leading.rest)


def _with_backtick_fences(lines: list[NumberedLine]) -> list[NumberedLine]:
    """Turn MyST's `:::{req}` into the fence that Markdown knows, for the directives that declare an item."""
    prose = {number for number, _ in outside_code_fences(lines)}
    result = list(lines)
    # For each open fence: how many colons it has, and its new mark if it gets one.
    open_fences: list[tuple[int, str]] = []
    for index, (number, line) in enumerate(lines):
        fence = number in prose and _COLON_FENCE.fullmatch(line)
        if not fence:
            continue
        mark = ""
        if fence["info"].strip():
            head = [text.strip() for _, text in lines[index + 1 : index + 12]]
            if fence["info"].startswith("{item}") or any(text.startswith((":id:", "id:")) for text in head):
                # Longer than any fence inside it.
                mark = "~" * (20 - min(len(open_fences), 10))
            open_fences.append((len(fence["colons"]), mark))
        elif open_fences and len(fence["colons"]) >= open_fences[-1][0]:
            _, mark = open_fences.pop()
        if mark:
            result[index] = number, fence["indent"] + mark + fence["info"]
    return result
