"""Score how well a skill matches the words of a search."""

from __future__ import annotations

import re

from pytest_codegenie.skills.providers.catalog import CatalogSkill

# Letters and digits, with the signs that end a name such as "c++" or "c#".
_WORD = re.compile(r"[^\W_]+[+#]*")
_WHOLE_NAME_BONUS = 100
_WHOLE_WORD_FACTOR = 3
_PART_OF_WORD_FACTOR = 2


def score_skill(query: str, skill: CatalogSkill) -> int | None:
    """Return a score that is higher for a better match, or None unless the skill holds every word."""
    words = _WORD.findall(query.casefold()) or query.split()
    scores = [_score_word(word, skill) for word in words]
    if 0 in scores:
        return None
    if words == _WORD.findall(skill.name.casefold()):
        scores.append(_WHOLE_NAME_BONUS)
    return sum(scores)


def _score_word(word: str, skill: CatalogSkill) -> int:
    """Return the score of the word's best place, or 0. The name counts most, then a tag, then the text."""
    places = [(skill.name, 8), (" ".join(skill.tags), 4), (skill.summary, 2), (skill.description, 1)]
    best = 0
    for text, weight in places:
        folded = text.casefold()
        if word not in folded:
            continue
        if word in _WORD.findall(folded):
            best = max(best, weight * _WHOLE_WORD_FACTOR)
        else:
            best = max(best, weight * _PART_OF_WORD_FACTOR)
    return best
