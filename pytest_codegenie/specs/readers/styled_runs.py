"""Join runs of text, each with a style of its own, into styled text."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import groupby
from typing import NamedTuple

from pytest_codegenie.specs.rules.styled_text import BOLD, END_BOLD, END_STRIKE, STRIKE


class Run(NamedTuple):
    """Some text in one style. Word processors break a word into several at will."""

    text: str
    emphasised: bool = False
    struck: bool = False


def styled_text_of(runs: Iterable[Run]) -> str:
    """Return the text, with one pair of marks around each stretch of a style."""
    parts = []
    for struck, stretch in groupby(_with_spaces_joined(runs), key=lambda run: run.struck):
        text = ""
        for emphasised, group in groupby(stretch, key=lambda run: run.emphasised):
            words = "".join(run.text for run in group)
            if emphasised:
                words = enclosed(words, BOLD, END_BOLD)
            text += words
        if struck:
            text = enclosed(text, STRIKE, END_STRIKE)
        parts.append(text)
    return "".join(parts)


def enclosed(text: str, opening: str, closing: str) -> str:
    """Return the text between two marks. The spaces at its ends stay outside, and each line gets its own."""
    lines = []
    for line in text.split("\n"):
        words = line.strip()
        if words:
            before, _, after = line.partition(words)
            line = before + opening + words + closing + after
        lines.append(line)
    return "\n".join(lines)


def _with_spaces_joined(runs: Iterable[Run]) -> list[Run]:
    """Give each run of spaces the style of the run before it. Nobody can see that a space is not bold."""
    joined: list[Run] = []
    for run in runs:
        if joined and not run.text.strip():
            run = joined[-1]._replace(text=run.text)
        joined.append(run)
    return joined
