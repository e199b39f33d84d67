"""Plain text that remembers where its emphasis, strikes, links and soft line breaks were.

The marks are Unicode noncharacters, which are set aside for a program's own use.
"""

from __future__ import annotations

import re

BOLD, END_BOLD = "\ufdd0", "\ufdd1"
STRIKE, END_STRIKE = "\ufdd2", "\ufdd3"
LINK, END_LINK = "\ufdd4", "\ufdd5"
WRAP = "\ufdd6"
MARKS = BOLD + END_BOLD + STRIKE + END_STRIKE + LINK + END_LINK

_MARK = re.compile(f"[{MARKS}]")
_STRUCK = re.compile(f"{STRIKE}[^{STRIKE}{END_STRIKE}]*{END_STRIKE}")


def plain(marked: str) -> str:
    """The words alone. A strike inside the text changes its meaning, so it stays as `~~`."""
    if STRIKE in marked or END_STRIKE in marked:
        whole = is_struck(marked) or marked.count(STRIKE) != marked.count(END_STRIKE)
        marked = marked if whole else marked.replace(STRIKE, "~~").replace(END_STRIKE, "~~")
    text = _MARK.sub("", marked).replace(WRAP, " ")
    if "\n" not in text:
        return " ".join(text.split())
    return "\n".join(" ".join(line.split()) for line in text.split("\n")).strip()


def unstruck(marked: str) -> str:
    return _STRUCK.sub(" ", marked)


def is_struck(marked: str) -> bool:
    return STRIKE in marked and not any(character.isalnum() for character in unstruck(marked))


def lines(marked: str) -> list[str]:
    return marked.replace(WRAP, "\n").split("\n")
