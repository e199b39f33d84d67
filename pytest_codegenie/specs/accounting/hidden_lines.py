"""The lines of reStructuredText and AsciiDoc that are code, comments or links, and so define nothing."""

from __future__ import annotations

import re

_RST_CODE = re.compile(
    r"\.\. +(?:code|code-block|sourcecode|literalinclude|doctest|testcode|math|raw|uml|plantuml|mermaid"
    r"|graphviz|toctree|need(?:table|flow|list|filter|extend|extract|pie|bar|uml|arch|sequence|gantt)"
    r"|item-[a-z-]+) ?::.*"
    r"|\.\.(?! +(?:[\w.:+-]+ ?::|[_\[]))(?: .*)?"  # a comment
    r"|(?!\.\. ).*::"  # a paragraph that leads to a literal block
)
# An option such as `:links:` names other items.
_RST_LINK_OPTION = re.compile(r":(?!(?:u|req)?id:)[a-z_]+: .*")
_ASCIIDOC_FENCE = re.compile(r"-{4,}|\.{4,}|/{4,}")


def hidden_lines(text: str, suffix: str) -> set[int]:
    """Return the numbers of such lines. `suffix` is that of the file's name."""
    if suffix in (".rst", ".rest"):
        return _in_rst(text.split("\n"))
    if suffix in (".adoc", ".asciidoc"):
        return _in_asciidoc(text.split("\n"))
    return set()


def _in_rst(lines: list[str]) -> set[int]:
    hidden = set()
    # What is indented further than this is hidden.
    margin: int | None = None
    is_among_options = False
    for number, line in enumerate(lines, 1):
        words = line.strip()
        indent = len(line.expandtabs()) - len(line.expandtabs().lstrip())
        if not words:
            is_among_options = False
        elif margin is not None and indent > margin:
            hidden.add(number)
        elif _RST_CODE.fullmatch(words):
            margin = indent
            if words.startswith(".."):
                hidden.add(number)
        else:
            margin = None
            is_among_options = is_among_options or words.startswith(".. ")
            if is_among_options and _RST_LINK_OPTION.fullmatch(words):
                hidden.add(number)
                margin = indent
    return hidden


def _in_asciidoc(lines: list[str]) -> set[int]:
    """A block that never closes hides nothing."""
    hidden: set[int] = set()
    opening = ""
    start = 0
    for number, line in enumerate(map(str.rstrip, lines), 1):
        if opening:
            if line == opening:
                hidden.update(range(start, number + 1))
                opening = ""
        elif _ASCIIDOC_FENCE.fullmatch(line):
            opening = line
            start = number
        elif line.startswith("//"):
            hidden.add(number)
    return hidden
