"""Turn prose and code into terms that can be compared: stems of words, and pairs of neighbouring stems."""

from __future__ import annotations

import re
import string
from collections import Counter
from functools import cache
from itertools import chain, pairwise

# A run of digits or of letters. In `HTTPServer_v2` they are `HTTP`, `Server`, `v` and `2`.
_PART = re.compile(r"\d+|[A-Z]+(?![^\W\dA-Z_])|[^\W\d_][^\W\dA-Z_]*")
# Chinese and Japanese have no spaces, so each letter is a word and the pairs do the work.
_UNSPACED_LETTER = re.compile("([\u3041-\u30ff\u3400-\u9fff])")
_ENDING = re.compile(r"(?<=\w{3})(?:ations?|ions?|ings?|ments?|ies|ied|ers?|ed|es|ly|(?<!s)s|e|y)$")
_PUNCTUATION = string.punctuation.replace("_", "").encode()
_PUNCTUATION_AS_SPACES = bytes.maketrans(_PUNCTUATION, b" " * len(_PUNCTUATION))
_COMMON_TEXT = """
    an and any are as assert at be been but by can class cls def do does each elif else false for from has
    have if import in into is it its mark may must none not of on or pass py pytest req return self shall
    should so such system test tests than that the their then there these they this to true
    was when where which while will with would
"""
_COMMON_WORDS = frozenset(_COMMON_TEXT.split())


class Vocabulary(dict[bytes, tuple[str, ...]]):
    """From each name or word that was met to its terms. Each is worked out once."""

    def __init__(self) -> None:
        #: For each stem, the shortest word that gave it.
        self._words: dict[str, str] = {}
        self._stem = cache(self._stem_of)

    def __missing__(self, name: bytes) -> tuple[str, ...]:
        text = name.decode(errors="replace")
        if not name.isascii():
            text = _UNSPACED_LETTER.sub(r" \1 ", text)
        stems = list(filter(None, map(self._stem, _PART.findall(text))))
        terms = self[name] = (*stems, *map(" ".join, pairwise(stems)))
        return terms

    def in_code(self, text: str) -> dict[str, float]:
        """Return each term of a text, with the weight 1. Only words inside one name make pairs."""
        return dict.fromkeys(chain.from_iterable(map(self.__getitem__, _names_in(text))), 1.0)

    def in_prose(self, text: str) -> Counter[str]:
        """Return how often a text has each term. Any two neighbouring words make a pair."""
        terms = chain.from_iterable(map(self.__getitem__, _names_in(text)))
        stems = [term for term in terms if " " not in term]
        return Counter([*stems, *map(" ".join, pairwise(stems))])

    def in_words(self, term: str) -> str:
        """Return a term in whole words."""
        return " ".join(map(self._words.__getitem__, term.split(" ")))

    def _stem_of(self, written: str) -> str:
        """Return what the forms of a word have in common, or an empty string for one that says nothing."""
        word = written.lower()
        if word in _COMMON_WORDS or (len(word) == 1 and word.isascii()):
            return ""
        stem = _ENDING.sub("", word)
        if len(stem) > 3 and stem[-1] == stem[-2] and not stem.isdecimal():
            stem = stem[:-1]
        if stem not in self._words or len(word) < len(self._words[stem]):
            self._words[stem] = word
        return stem


def _names_in(text: str) -> list[bytes]:
    # Several times quicker than a regular expression.
    return text.encode(errors="replace").translate(_PUNCTUATION_AS_SPACES).split()
