"""Find the fields in a paragraph, such as `Priority: Must`, which become attributes."""

from __future__ import annotations

import re
from collections.abc import Iterator

from pytest_codegenie.specs.rules.attributes import attribute_key
from pytest_codegenie.specs.rules.levels import is_priority_key
from pytest_codegenie.specs.rules.methods import is_method_key
from pytest_codegenie.specs.rules.styled_text import BOLD, END_BOLD, plain
from pytest_codegenie.specs.rules.vocabulary import OBLIGATION

_LABEL = r"(?P<label>[^\W\d_][\w&/-]{0,29}(?: [\w&/-]{1,20}){0,2})"
_FIELD = re.compile(rf"(?s){_LABEL} ?(?::\s|：)\s*(?P<value>.+)")
_IN_BRACKETS = re.compile(r"[(\[]([^()\[\]]{3,200})[)\]]")
_NEXT_IN_BRACKETS = re.compile(rf"[,;|] ?(?={_LABEL.replace('?P<label>', '?:')}: )")
# Fields on one line stand apart by a bar or a dot, or each has its label in bold.
_NEXT_FIELD = re.compile(rf" [|·•] |(?={BOLD}[^{END_BOLD}:]{{1,40}}(?::{END_BOLD}|{END_BOLD}:))")
_AFTER_A_SENTENCE = re.compile(r"(?<=[.;,]) (?=[A-Z][\w&]+(?: \w+)?: )")
_LINK = re.compile(r"\w+ (?:by|from|to): |(?:Implements|Mitigates|Satisfies): ")
_STARTS_A_SENTENCE = re.compile(r"(?i)(?:the|an?|it|if|when|then|given|and|but|for|as|see|e\.g)\b")


def labelled_values(styled: str, *, follows_id: bool = False) -> Iterator[tuple[str, str]]:
    """Yield each label with its value. What directly follows an ID is its title or text, and no field."""
    if ":" not in styled and "：" not in styled:
        return
    for position, piece in enumerate(_pieces(styled)):
        found = _field_in(piece)
        if found and (position or not follows_id or says_level_or_method(found[0])):
            yield found
            continue
        for inside in _IN_BRACKETS.findall(piece):
            yield from filter(None, map(_field_in, _NEXT_IN_BRACKETS.split(inside)))


def says_level_or_method(label: str) -> bool:
    """Return whether a label is one such as "Priority" or "Verification"."""
    key = attribute_key(label)
    return is_priority_key(key) or is_method_key(key)


def _pieces(styled: str) -> Iterator[str]:
    """Yield the text in pieces, of which each may be a field."""
    for part in filter(None, map(plain, _NEXT_FIELD.split(styled))):
        piece, *later = _AFTER_A_SENTENCE.split(part)
        for sentence in later:
            if says_level_or_method(sentence.partition(":")[0]) or _LINK.match(sentence):
                yield piece.rstrip(";,")
                piece = sentence
            else:
                piece += f" {sentence}"
        yield piece.rstrip(";,")


def _field_in(piece: str) -> tuple[str, str] | None:
    found = _FIELD.fullmatch(piece)
    if not found or OBLIGATION.search(found["label"]) or _STARTS_A_SENTENCE.match(found["label"]):
        return None
    value = found["value"]
    if len(value.split()) <= 3:
        value = value.removesuffix(".")
    return found["label"], value
