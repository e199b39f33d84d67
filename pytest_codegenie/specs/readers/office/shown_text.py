"""Write out what an office file shows as plain lines, which is what the accounting can search."""

from __future__ import annotations

from collections import defaultdict

from pytest_codegenie.specs.rules.blocks.model import Block
from pytest_codegenie.specs.rules.styled_text import plain

# The accounting takes this for a line break that does not count.
_BREAK = "\x1e"


def shown_text(blocks: list[Block]) -> str:
    """Return the blocks in the manner of Markdown, each on the line of its own number."""
    lines: dict[int, str] = defaultdict(str)
    for block in blocks:
        text = plain(block.text)
        if block.kind == "heading":
            lines[block.line] += f"{'#' * block.level} {' '.join(text.split())}{_BREAK}"
        elif block.is_prose:
            margin = "  " * block.depth
            if block.kind == "item":
                margin = f"{margin[2:]}- "
            lines[block.line] += _BREAK + margin + text.replace("\n", _BREAK) + _BREAK
        for row in block.rows:
            cells = [" ".join(plain(cell).replace("|", "/").split()) for cell in row.cells]
            lines[row.line] += f"| {' | '.join(cells)} |"
            # Each further word on a line of its own may be another ID of the row.
            for word in plain("".join(row.cells[:1])).split("\n")[1:]:
                if len(word.split()) == 1:
                    lines[row.line] += f"{_BREAK}| {' | '.join([word, *cells[1:]])} |"
    return "\n".join(lines.get(number, "") for number in range(1, max(lines, default=0) + 1))
