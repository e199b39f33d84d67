"""Tell which of several specs a piece of a test file names."""

from __future__ import annotations

import re
from functools import cache
from pathlib import PurePosixPath

_WORD_FOR_A_SPEC = r"(?:specs?|specification|feature|story|epic)"


def specs_named(text: str, paths: list[str]) -> list[str]:
    """Return those of the specs that the text names by path, by name or as in "feature 019"."""
    rivals = frozenset(paths)
    text = text.lower()
    return [path for path in paths if _pattern(path, rivals).search(text)]


@cache
def _pattern(path: str, rivals: frozenset[str]) -> re.Pattern[str]:
    file = PurePosixPath(path.lower())
    others = [PurePosixPath(rival.lower()) for rival in rivals - {path}]
    names_of_others = {name for other in others for name in (other.stem, other.parent.name)}
    forms = [re.escape(str(file))]
    if file.stem not in names_of_others:
        forms.append(re.escape(file.name))
    for name in {file.stem, file.parent.name} - names_of_others - {"", "spec", "specs"}:
        words = re.findall(r"[^\W_]+", name)
        spelled = "[-_.]".join(words)
        # A single word, such as `cart`, names a spec only in a path or beside a word for one.
        forms += [rf"{_WORD_FOR_A_SPEC}[:=/\s\"'`]+{spelled}", rf"{spelled}[/ ]{_WORD_FOR_A_SPEC}"]
        if len(words) > 1 and words[0].isdecimal():
            forms += [spelled, rf"{_WORD_FOR_A_SPEC}[-_:/#\s]*{words[0]}(?![.]\d)(?:-[\w-]*)?"]
        elif len(words) > 1 and "-" in name:
            forms.append(re.escape(name))
    return re.compile(rf"(?<![^\W_])(?:{'|'.join(forms)})(?![^\W_]|-\w)")
