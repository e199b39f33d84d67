"""Strip the markup from any text file, and keep just its lines, cells and headings."""

from __future__ import annotations

import html
import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from pytest_codegenie.specs.accounting.hidden_lines import hidden_lines
from pytest_codegenie.specs.ids import normalise

MARKDOWN = (".md", ".markdown", ".mdx", ".txt", ".qmd", ".rmd")
DATA = (".csv", ".tsv", ".json", ".jsonl", ".ipynb", ".yaml", ".yml", ".toml", ".xml")

# Stands for a line break that the file does not have, so that the line numbers hold.
_BREAK = "\x1e"
_FENCE = re.compile(r"[\s>]*+(?:[-*+] |\d+\. )?(?P<marks>`{3,}+|~{3,}+)\s*+(?P<info>[^`]*)")
# `{req}` and the like are MyST's directives, whose content is not code.
_DIRECTIVE = re.compile(r"\{(?!code)[\w:-]+\}")
_HIDDEN_HTML = re.compile(r"(?im)^[ \t>*+-]*+(?:<!--|<(?P<tag>pre|script|style)\b)")
_ONE_LINE_SCRIPT = re.compile(r"(?i)<(script|style)\b(?:(?!</?\1).)*+</\1>")
_HTML_ROW = re.compile(r"(?is)<tr\b(?:(?!<tr\b|</table).)*+")
_CELL_TAG = re.compile(r"(?i)<t[dh]\b[^<>]*+>")
_HEADING_TAG = re.compile(r"(?i)<h([1-6])\b[^<>]*+>")
_BLOCK_TAG = re.compile(r"(?i)</?(?:p|div|li|d[dt]|br|summary|h[1-6]|table|caption|blockquote)\b[^<>]*+>")
# The ID of an XML record. An anchor's counts only in capitals, since most are made from a heading's words.
_ID_ATTRIBUTE = re.compile(
    r"""(?i)<(?:(?:a|span)\s(?=[^<>]*?(?-i:=["'][A-Z]{2}))[^<>]*?\b(?:id|name)"""
    r"""|(?!a\b|span\b)[\w:-]++\s[^<>]*?\b(?:u?id|identifier))=["']([^"'<>]++)["']"""
)
_MARKUP = re.compile(
    r"\x1b\[[\d;]*+m"  # terminal colours
    r"|<!--[^<>]*?-->|~~[^~]++~~(?!~)"  # a comment, and what is struck out
    r"|(?<=\])\{[#.][^{}]*+\}"  # the attributes of a pandoc span
    r"|!\[[^\[\]]*+\]\([^()]*+\)|(?<=\])\([^()\s]*+\)"  # a picture, and a link's target
    r"|(?!(?<=\d)</span>[A-Z][a-z])"  # not the end of a badge that a sentence follows
    r"(?i:</?(?:[abius]|em|strong|code|span|font|mark|ins)(?:\s[^<>]*+)?>)"  # a tag within a word
    r"|\\[a-z]++[\d*-]*+|\\(?=[\W_])"  # a command of LaTeX or RTF, and an escape
    r"|(?<!^)(?<!\s)\*++|\*++(?!\s)|`"  # emphasis and code, but not a bullet
)
# Not `<REQ-1>` or `<REQ 1>`.
_OTHER_TAG = re.compile(r"</?[A-Za-z][A-Za-z:_]*+\d?(?:\s++[A-Za-z][^<>]*+)?\s?/?>")
_DASH_IN_WORD = re.compile(r"(?<=[^\W\d_])[\u2012-\u2015\ufe58\ufe63](?=\d)")
_CELL_BORDER = re.compile(r"[|│┃║]|(?<=\S)\t")
_DATA_CELL = re.compile(r"""(?:"(?:\\.|[^"\\])*+"|[^,;|\t{}])++""")
_HEADING = re.compile(r"[\s>]*+(?P<marks>#{1,6}|={1,6}(?=\s))\s?")
_UNDERLINE = re.compile(r"(?P<mark>[=~^-])(?P=mark){2,}+\s*")


class Line(NamedTuple):
    """A line without its markup."""

    number: int
    #: One for an ordinary line, several for a row, and none for an empty line.
    cells: list[str]
    indent: int
    #: The level of a heading, or 0.
    level: int
    is_hidden: bool


def plain_lines(text: str, suffix: str) -> Iterator[Line]:
    """Yield the lines of a file's text. `suffix` is that of its name, in lower case."""
    is_data = suffix in DATA
    hidden = _in_comments(text) | hidden_lines(text, suffix)
    if suffix in MARKDOWN:
        hidden |= _in_fences(text)
    if suffix == ".ipynb":
        text = text.replace("\\n", _BREAK)
    lines = _flatten_html(normalise(text)).split("\n")
    for number, (line, below) in enumerate(zip(lines, [*lines[1:], ""], strict=True), 1):
        if _UNDERLINE.fullmatch(line):
            yield Line(number, [], 0, 0, False)
            continue
        is_comment = suffix in (".yaml", ".yml", ".toml") and line.lstrip().startswith("#")
        for part in line.split(_BREAK):
            level = 0
            if not is_data:
                level = _heading_level(part, below)
            indent = len(part) - len(part.lstrip())
            yield Line(number, _cells(_plain(part), is_data), indent, level, is_comment or number in hidden)


def _heading_level(line: str, below: str) -> int:
    heading = _HEADING.match(line)
    if heading:
        return len(heading["marks"])
    # What a web page's permalink leaves when it is pasted.
    if line.rstrip().endswith("¶"):
        return 2
    underline = _UNDERLINE.fullmatch(below)
    if underline and line[:1].isalnum() and not line.endswith(".") and ": " not in line:
        return "=-~^".index(underline["mark"]) + 1
    return 0


def _plain(line: str) -> str:
    line = html.unescape(_OTHER_TAG.sub(" ", _MARKUP.sub("", line.strip()))).strip()
    if line.isascii():
        return line
    line = unicodedata.normalize("NFKC", normalise(line))
    visible = "".join(character for character in line if unicodedata.category(character) != "Cf")
    return _DASH_IN_WORD.sub("-", visible)


def _cells(line: str, is_data: bool) -> list[str]:
    if not line:
        return []
    if is_data:
        return [cell.strip() for cell in _DATA_CELL.findall(line)]
    return [cell.strip() for cell in _CELL_BORDER.split(line.removeprefix("|").removesuffix("|"))]


def _flatten_html(text: str) -> str:
    """Return the text with each HTML row on one line, and a break at each other block."""
    if "<" not in text:
        return text

    def as_row(row: re.Match[str]) -> str:
        cells = _CELL_TAG.sub("|", _BLOCK_TAG.sub(" ", row[0]).partition(">")[2])
        return _BREAK + " ".join(cells.split()) + _BREAK + "\n" * row[0].count("\n")

    def as_break(tag: re.Match[str]) -> str:
        return _BREAK + "\n" * tag[0].count("\n")

    text = _ONE_LINE_SCRIPT.sub("", text)
    text = _HTML_ROW.sub(as_row, text)
    text = _HEADING_TAG.sub(lambda tag: as_break(tag) + "#" * int(tag[1]) + " ", text)
    text = _BLOCK_TAG.sub(as_break, text)
    return _ID_ATTRIBUTE.sub(lambda tag: f"{as_break(tag)}id: {tag[1]} <x x", text)


def _in_fences(text: str) -> set[int]:
    """Return the numbers of the lines in code fences. A fence that never closes hides nothing."""
    hidden: set[int] = set()
    opening = None
    start = 0
    for number, line in enumerate(text.split("\n"), 1):
        fence = _FENCE.fullmatch(line)
        if not fence or (opening and not fence["marks"].startswith(opening["marks"])):
            continue
        if opening and not fence["info"]:
            if not _DIRECTIVE.match(opening["info"]):
                hidden.update(range(start, number + 1))
            opening = None
        else:
            opening = fence
            start = number
    return hidden


def _in_comments(text: str) -> set[int]:
    """Return the numbers of the lines in HTML comments and code that span lines, and that close."""
    hidden: set[int] = set()
    position = 0
    line = 1
    while True:
        start = _HIDDEN_HTML.search(text, position)
        if not start:
            return hidden
        end = text.find(f"</{start['tag']}" if start["tag"] else "-->", start.end())
        if end < 0:
            return hidden
        first = line + text.count("\n", position, start.start())
        line = first + text.count("\n", start.start(), end)
        if line > first or start["tag"]:
            hidden.update(range(first, line + 1))
        position = end
