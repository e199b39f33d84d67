"""A document as a flat run of blocks, each with its line."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import Literal

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markdown_it.utils import EnvType

from pytest_codegenie.errors import UnreadableError
from pytest_codegenie.specs.ids import IdRules
from pytest_codegenie.specs.readers.markdown import html
from pytest_codegenie.specs.readers.markdown.inline import to_marked
from pytest_codegenie.specs.readers.markdown.pasted import Line
from pytest_codegenie.specs.rules.openers import parse_opener
from pytest_codegenie.specs.rules.tables import TableRow, holds_id

MAX_NESTING = 100


def _parser(*disabled: str) -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"maxNesting": MAX_NESTING}).enable("table")
    parser.core.ruler.disable(["inline", "text_join"])
    parser.block.ruler.disable(list(disabled))
    return parser


_PARSER = _parser()
_PARSER_WITHIN_HTML = _parser("html_block", "code")
_CELL = re.compile(r"((?:`[^`]{0,200}+`|\\.|[^|])*+)\|")
_DELIMITER_ROW = re.compile(r"[-:| \t]+")
_HEADING_ANCHOR = re.compile(r"\s?\{:? ?#[^{}]{1,100}\}$")
_LINE_MARKUP = re.compile(r"^(?:[#>*+|_ \t-]|\d{1,3}\.)*+")


@dataclass(eq=False, slots=True)
class Block:
    #: An item is the first paragraph of a list item. Its further paragraphs follow at the same depth.
    kind: Literal["heading", "paragraph", "item", "code", "table", "rule"]
    line: int
    #: Marked text, or a code block's own.
    text: str = ""
    source: str = ""
    #: How many lists it is inside.
    depth: int = 0
    level: int = 0
    #: The number of an item in an ordered list, and whether it is its list's first item.
    ordinal: int | None = None
    starts_list: bool = False
    rows: list[TableRow] = field(default_factory=list)
    has_header: bool = False


@dataclass
class _List:
    number: int | None
    first_written: str = ""
    items: int = 0


def parse(lines: list[Line], rules: IdRules) -> list[Block]:
    blocks: list[Block] = []
    # Markdown would take an admonition's body for more of its first line.
    spaced = [
        part for line in lines for part in ([line, (line[0], "")] if line[1].startswith("!!! ") else [line])
    ]
    for block in _parse(spaced, rules, _PARSER, {}, 0):
        last = blocks[-1] if blocks else None
        if last and last.kind == block.kind == "table" and _continues(last, block, rules):
            last.rows += block.rows
            last.source += "\n" + block.source
        else:
            blocks.append(block)
    return blocks


def _continues(table: Block, more: Block, rules: IdRules) -> bool:
    """An empty line ends a table for Markdown, but not for its author."""
    if more.has_header:
        return False
    if not any(holds_id(row, rules) for row in table.rows[-1:]):
        return True
    width = len(table.rows[-1].cells)
    return holds_id(more.rows[0], rules) or len(more.rows[0].cells) != width or not any(more.rows[0].cells)


def _parse(lines: list[Line], rules: IdRules, parser: MarkdownIt, env: EnvType, base: int) -> list[Block]:
    tokens = parser.parse("\n".join(text for _, text in lines), env)
    blocks: list[Block] = []
    lists: list[_List] = []
    for index, token in enumerate(tokens):
        if token.type in ("bullet_list_close", "ordered_list_close"):
            lists.pop()
        if token.map is None:
            continue
        span, depth = lines[token.map[0] : token.map[1]], base + len(lists)
        line = lines[min(token.map[0], len(lines) - 1)][0]
        if token.level >= MAX_NESTING - 2:
            raise UnreadableError("Lists or quotes nest too deeply here. Flatten them.", line)
        if token.type in ("bullet_list_open", "ordered_list_open"):
            lists.append(_List(0 if token.type == "ordered_list_open" else None))
        elif token.type == "list_item_open":
            _count_item(lists[-1], token)
        elif token.type == "heading_open":
            blocks += _heading(token, tokens[index + 1].content, line, depth, env)
        elif token.type == "paragraph_open":
            found = _paragraph(tokens[index + 1].content, span, depth, env)
            if tokens[index - 1].type == "list_item_open" and found[0].kind == "paragraph":
                found[0].kind, found[0].ordinal = "item", lists[-1].number
                found[0].starts_list = lists[-1].items == 1
            blocks += found
        elif token.type == "table_open":
            blocks.append(_table([span[0], *span[2:]], depth, env))
            blocks[-1].has_header = True
        elif token.type == "hr":
            blocks.append(Block("rule", line))
        elif token.type == "html_block":
            visible, unclosed = html.without_hidden(token.content)
            inner = [(span[min(i, len(span) - 1)][0], text) for i, text in html.as_markdown(visible)]
            blocks += _parse(inner, rules, _PARSER_WITHIN_HTML, env, depth)
            _refuse_if_hiding(unclosed, span[min(visible.count("\n"), len(span) - 1)][0], "comment", rules)
        elif token.type == "code_block" and blocks and blocks[-1].source.startswith(("!!!", "???", "===")):
            # MkDocs indents the body of an admonition or tab.
            inner = [(number, text.removeprefix("    ")) for number, text in span]
            blocks += _parse(inner, rules, _PARSER_WITHIN_HTML, env, depth)
        elif token.type in ("fence", "code_block"):
            if token.type == "fence" and len(span) - 1 <= len(token.content.splitlines()):
                _refuse_if_hiding(token.content, line, "code fence", rules)
            blocks.append(Block("code", line, token.content.rstrip("\n"), depth=depth))
    return blocks


def _count_item(current: _List, token: Token) -> None:
    """People cite the number that they wrote, unless every item says `1.`."""
    current.items += 1
    current.first_written = current.first_written or token.info
    if current.number is not None:
        repeats = current.items > 1 and token.info == current.first_written
        current.number = current.number + 1 if repeats else int(token.info)


def _heading(token: Token, source: str, line: int, depth: int, env: EnvType) -> list[Block]:
    text = to_marked(_HEADING_ANCHOR.sub("", source), env)
    if token.markup == "-" and ("\n" in source or source.endswith(".") or source.startswith("**")):
        # A rule straight under a paragraph makes it a heading, which its author did not mean.
        return [Block("paragraph", line, text, source, depth), Block("rule", line)]
    return [Block("heading", line, text, source, level=int(token.tag[1]))]


def _paragraph(source: str, span: list[Line], depth: int, env: EnvType) -> list[Block]:
    """Rows that Markdown takes for prose, because their header is missing or damaged, are a table."""
    texts = source.split("\n")
    first_row = len(texts)
    while first_row and texts[first_row - 1].lstrip().startswith("|") and texts[first_row - 1].count("|") > 1:
        first_row -= 1
    blocks = []
    if first_row:
        prose = "\n".join(texts[:first_row])
        blocks.append(Block("paragraph", span[0][0], to_marked(prose, env), prose, depth))
    rows = [(n, text) for (n, _), text in zip(span[first_row:], texts[first_row:], strict=False)]
    if rows := [row for row in rows if not ("-" in row[1] and _DELIMITER_ROW.fullmatch(row[1]))]:
        blocks.append(_table(rows, depth, env))
    return blocks or [Block("rule", span[0][0])]


def _table(span: list[Line], depth: int, env: EnvType) -> Block:
    """Cells are split here, since markdown-it drops those that a `|` in a code span pushes too far."""
    rows: list[TableRow] = []
    for number, text in span:
        text = text.strip().lstrip("> ").removeprefix("|")
        text += "" if text.endswith("|") and not text.endswith("\\|") else " |"
        cells = _CELL.findall(text + " ") if "`" in text or "\\" in text else text.split("|")[:-1]
        if rows and len(cells) < len(rows[0].cells) and "`" in text:
            cells = re.split(r"(?<!\\)\|", text)[:-1]
        rows.append(TableRow(number, [to_marked(c.strip().replace("\\|", "|"), env) for c in cells]))
    return Block("table", span[0][0], source="\n".join(text for _, text in span), depth=depth, rows=rows)


def _refuse_if_hiding(hidden: str, line: int, what: str, rules: IdRules) -> None:
    for text in hidden.split("\n")[1:]:
        words = _LINE_MARKUP.sub("", text)
        opener = parse_opener(words.replace("**", ""), rules)
        if opener or words.startswith("Requirement"):
            name = opener.id if opener else "requirements"
            raise UnreadableError(
                f"A {what} opens here and never closes, which hides {name}. Close it.", line
            )
