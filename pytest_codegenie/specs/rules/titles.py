"""Make a short title for a requirement that has only text."""

from __future__ import annotations

import re

_MAX_LENGTH = 120
# A full stop before a capital letter, unless it ends a common abbreviation.
_SENTENCE_END = re.compile(r"(?<!\be\.g)(?<!\bi\.e)(?<!\betc)(?<!\bvs)\.\s+(?=[A-Z])|。")


def title_of(text: str) -> str:
    """Return the first sentence of the text, cut at a word if it is long."""
    line = text.partition("\n")[0][: 2 * _MAX_LENGTH]
    sentence = _SENTENCE_END.split(line, maxsplit=1)[0].strip().removesuffix(".").removesuffix(":")
    if len(sentence) <= _MAX_LENGTH:
        return sentence
    return sentence[:_MAX_LENGTH].rsplit(" ", 1)[0] + "…"
