"""Parse Markdown into the blocks that the rules take.

Where strict Markdown differs from what its author clearly meant, the author's meaning wins.
"""

from __future__ import annotations

import re
from dataclasses import dataclass

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markdown_it.utils import EnvType

from pytest_codegenie.errors import UnreadableError
from pytest_codegenie.specs.model import SpecFile
from pytest_codegenie.specs.readers.directives import DeclaredItems, Directive
from pytest_codegenie.specs.readers.markdown import embedded_html, tables
from pytest_codegenie.specs.readers.markdown.inline_parser import to_styled_text
from pytest_codegenie.specs.readers.markdown.myst import directive_in_fence, shows_definition
from pytest_codegenie.specs.readers.source_lines import NumberedLine
from pytest_codegenie.specs.rules.blocks.model import Block
from pytest_codegenie.specs.rules.leading_id import parse_leading_id

MAX_NESTING = 100

# "{#anchor}" at the end of a heading.
_HEADING_ANCHOR = re.compile(r"\s?\{:? ?#[^{}]{1,100}\}$")
# The signs of a heading, quote, list or table at the start of a line.
_LINE_MARKUP = re.compile(r"^(?:[#>*+|_ \t-]|\d{1,3}\.)*+")
# The first line of an admonition or tab in MkDocs.
_ADMONITION_STARTS = ("!!!", "???", "===")


def _new_markdown_it(*disabled_rules: str) -> MarkdownIt:
    """Return a parser of blocks only. Their text is parsed later, and only where it has markup."""
    parser = MarkdownIt("commonmark", {"maxNesting": MAX_NESTING}).enable("table")
    parser.core.ruler.disable(["inline", "text_join"])
    parser.block.ruler.disable(list(disabled_rules))
    return parser


_DOCUMENT_PARSER = _new_markdown_it()
# For the inside of HTML and admonitions, where an indent does not mean code.
_NESTED_PARSER = _new_markdown_it("html_block", "code")


def parse_blocks(lines: list[NumberedLine], file: SpecFile, items: DeclaredItems) -> list[Block]:
    """Return the blocks of a Markdown document. What its MyST directives declare is added to `items`."""
    spaced = []
    for number, text in lines:
        spaced.append((number, text))
        # Markdown would take an admonition's body for more of its first line.
        if text.startswith("!!! "):
            spaced.append((number, ""))
    builder = _BlockBuilder(file, items)
    builder.add_lines(spaced, _DOCUMENT_PARSER)
    return builder.blocks


@dataclass
class _OpenList:
    """A list that the parser is inside."""

    #: The number of the current item, or None in a list of bullets.
    number: int | None
    first_written_number: str = ""
    item_count: int = 0

    def start_item(self, written_number: str) -> None:
        """Count an item. People cite the number that they wrote, unless every item says `1.`."""
        self.item_count += 1
        self.first_written_number = self.first_written_number or written_number
        if self.number is None:
            return
        if self.item_count > 1 and written_number == self.first_written_number:
            self.number += 1
        else:
            self.number = int(written_number)


class _BlockBuilder:
    """Collects blocks from the tokens of markdown-it."""

    def __init__(self, file: SpecFile, items: DeclaredItems) -> None:
        self.blocks: list[Block] = []
        self._file = file
        self._id_rules = file.ids
        self._items = items
        self._directive_depth = 0
        self._lists: list[_OpenList] = []
        # Where markdown-it keeps the document's link definitions.
        self._env: EnvType = {}

    def add_lines(self, lines: list[NumberedLine], parser: MarkdownIt) -> None:
        """Parse the lines, and add their blocks inside any list that is open."""
        tokens = parser.parse("\n".join(text for _, text in lines), self._env)
        for index, token in enumerate(tokens):
            if token.type in ("bullet_list_close", "ordered_list_close"):
                self._lists.pop()
            if token.map is None:
                continue
            start, end = token.map
            line = _number_at(lines, start)
            # At its limit, markdown-it skips the rest without a word.
            if token.level >= MAX_NESTING - 2:
                raise UnreadableError("Lists or quotes nest too deeply here. Flatten them.", line)

            match token.type:
                case "bullet_list_open":
                    self._lists.append(_OpenList(number=None))
                case "ordered_list_open":
                    self._lists.append(_OpenList(number=0))
                case "list_item_open":
                    self._lists[-1].start_item(token.info)
                case "heading_open":
                    self._add_heading(token, tokens[index + 1].content, line)
                case "paragraph_open":
                    is_item = tokens[index - 1].type == "list_item_open"
                    self._add_paragraph(tokens[index + 1].content, lines[start:end], is_item)
                case "table_open":
                    # The second line is the row of dashes.
                    row_lines = [lines[start], *lines[start + 2 : end]]
                    self.blocks.append(tables.parse_table(row_lines, self._depth, self._env))
                case "hr":
                    self.blocks.append(Block("divider", line))
                case "html_block":
                    self._add_html(token.content, lines[start:end])
                case "fence" | "code_block":
                    self._add_code(token, lines[start:end], line)

    @property
    def _depth(self) -> int:
        return len(self._lists)

    def _add_heading(self, token: Token, source: str, line: int) -> None:
        text = to_styled_text(_HEADING_ANCHOR.sub("", source), self._env)
        if token.markup == "-" and ("\n" in source or source.endswith(".") or source.startswith("**")):
            # A horizontal line straight under a paragraph makes it a heading, which its author did not mean.
            self.blocks += [self._new_paragraph(line, text, source), Block("divider", line)]
        else:
            self.blocks.append(Block("heading", line, text, source, level=int(token.tag[1])))

    def _add_paragraph(self, source: str, lines: list[NumberedLine], is_item: bool) -> None:
        """Add a paragraph or item, and any rows at its end that Markdown did not take for a table."""
        line = lines[0][0]
        prose, row_lines = tables.split_off_rows(source, lines)
        if prose is not None:
            block = self._new_paragraph(line, to_styled_text(prose, self._env), prose)
            if is_item:
                block.kind = "item"
                block.ordinal = self._lists[-1].number
                block.starts_list = self._lists[-1].item_count == 1
            self.blocks.append(block)
        if row_lines:
            self._add_rows_without_header(tables.parse_table(row_lines, self._depth, self._env))
        elif prose is None:
            self.blocks.append(Block("divider", line))

    def _new_paragraph(self, line: int, text: str, source: str) -> Block:
        is_all_bold = source.startswith("**") and source.find("**", 2) == len(source) - 2
        return Block("paragraph", line, text, source, self._depth, is_all_bold=is_all_bold)

    def _add_rows_without_header(self, table: Block) -> None:
        """Add the rows to the table just above if they continue it, or else as a table of their own."""
        if self.blocks and tables.continues_table(self.blocks[-1], table, self._id_rules):
            self.blocks[-1].rows += table.rows
            self.blocks[-1].source += "\n" + table.source
        else:
            self.blocks.append(table)

    def _add_html(self, html: str, lines: list[NumberedLine]) -> None:
        visible, unclosed = embedded_html.remove_hidden_parts(html)
        markdown = [(_number_at(lines, offset), text) for offset, text in embedded_html.to_markdown(visible)]
        self.add_lines(markdown, _NESTED_PARSER)
        self._check_hides_nothing(unclosed, _number_at(lines, visible.count("\n")), "comment")

    def _add_code(self, token: Token, lines: list[NumberedLine], line: int) -> None:
        follows_admonition = bool(self.blocks) and self.blocks[-1].source.startswith(_ADMONITION_STARTS)
        if token.type == "code_block" and follows_admonition:
            # MkDocs indents the body of an admonition or tab, which is not code.
            self.add_lines([(number, text.removeprefix("    ")) for number, text in lines], _NESTED_PARSER)
            return
        if token.type == "fence":
            has_closing_fence = len(lines) > len(token.content.splitlines()) + 1
            if not has_closing_fence:
                self._check_hides_nothing(token.content, line, "code fence")
            directive = directive_in_fence(token.info, token.content, line)
            if directive and self._add_directive(directive):
                return
        self.blocks.append(Block("code", line, token.content.rstrip("\n"), depth=self._depth))

    def _add_directive(self, directive: Directive) -> bool:
        """Add a MyST directive that is an item, or holds some. Return False for any other: that is code."""
        entry = self._items.entry_for(directive)
        if not entry and not shows_definition(directive, self._id_rules):
            return False
        if directive.name == "eval-rst":
            # Imported here, because it imports docutils.
            from pytest_codegenie.specs.readers.rst.reader import blocks_of

            self.blocks += blocks_of(directive.body, directive.body_line, self._file, self._items)
            return True
        self._directive_depth += 1
        if self._directive_depth > MAX_NESTING // 2:
            raise UnreadableError("Directives nest too deeply here. Flatten them.", directive.line)
        if entry:
            self._lists.append(_OpenList(number=None))
            self.blocks.append(Block("item", directive.line, depth=self._depth, declared=entry))
        self.add_lines(list(enumerate(directive.body.split("\n"), directive.body_line)), _NESTED_PARSER)
        if entry:
            self._lists.pop()
        self._directive_depth -= 1
        return True

    def _check_hides_nothing(self, hidden: str, line: int, what: str) -> None:
        """Raise if a comment or code fence that never closes has swallowed a requirement."""
        for text in hidden.split("\n")[1:]:
            words = _LINE_MARKUP.sub("", text)
            leading = parse_leading_id(words.replace("**", ""), self._id_rules)
            if leading or words.startswith("Requirement"):
                name = leading.id if leading else "requirements"
                message = f"A {what} opens here and never closes, which hides {name}. Close it."
                raise UnreadableError(message, line)


def _number_at(lines: list[NumberedLine], index: int) -> int:
    """Return the number of the line at the index, or that of the last line if the index is past it."""
    return lines[min(index, len(lines) - 1)][0]
