"""A requirement's words, apart from how they are laid out, and how two wordings differ."""

from __future__ import annotations

import difflib
import re
from collections import defaultdict
from collections.abc import Callable, Container, Hashable, Sequence
from operator import itemgetter

from pytest_codegenie._util.hashing import content_hash_bytes
from pytest_codegenie.specs.model import Catalog, Requirement
from pytest_codegenie.specs.rules.styled_text import RAISED
from pytest_codegenie.specs.rules.titles import title_of

#: A spec's path, an ID, and the words.
Identity = tuple[str, str, str]

_SPEC_AND_ID = itemgetter(0, 1)
_ID_AND_WORDS = itemgetter(1, 2)
_ID_ALONE = itemgetter(1)

_EMPHASIS = re.compile(
    r"""
    (?<![\w*]) (\*{1,3}|_) (?=\w)  # The opening mark, at the start of a word.
    ([^*_]{1,300}+)                # The words.
    (?<![ ]) \1 (?![\w*])          # The same mark, at the end of a word.
    """,
    re.VERBOSE,
)
# How many unchanged words a diff shows on each side of a change.
_CONTEXT_WORDS = 4
# Past this many words, difflib may ignore the commonest ones to stay fast.
_MOST_WORDS_COMPARED = 2000


def words_of(requirement: Requirement) -> str:
    """Return the requirement's title and text on one line, without emphasis or backticks."""
    title = requirement.written_title
    text = requirement.text
    if not (text.startswith(title) or title == title_of(text)):
        text = f"{title} {text}"
    pieces = " ".join(text.replace(RAISED, "").split()).split("`")
    # Registers and other tools' files keep their markup. Every second piece is code, which has none.
    pieces[::2] = [_without_emphasis(piece) for piece in pieces[::2]]
    return "".join(pieces)


def _without_emphasis(text: str) -> str:
    if "*" not in text and "_" not in text:
        return text
    return _EMPHASIS.sub(r"\2", text)


def identity_of(requirement: Requirement) -> Identity:
    """Return what `pair_up` knows a requirement by."""
    return requirement.source.path, requirement.name_in_file, words_of(requirement)


def fingerprint(words: str) -> str:
    """Return the hash of a text, as stored files hold it."""
    return content_hash_bytes(words.encode(errors="backslashreplace"))


def catalog_fingerprint(catalog: Catalog) -> str:
    """Return a hash that tells whether two runs read the same requirements, cases and links."""
    requirements = [
        (r.key, r.source.path, r.written_title, r.text, r.status, r.parents, r.cases, r.named_tests)
        for r in catalog.requirements
    ]
    cases = [(case.key, case.steps, case.named_tests) for case in catalog.cases]
    return fingerprint(ascii((requirements, cases)))


def pair_up(old: Sequence[Identity], new: Sequence[Identity]) -> dict[int, int]:
    """Return, for each position in `new`, the position of the same requirement in `old` if it is there.

    Keys change as specs are added, so this goes by spec and ID; after a move, by ID and words; and after a
    move with an edit, by an ID that only one of each is left with.
    """
    pairs: dict[int, int] = {}
    for key in (_SPEC_AND_ID, _ID_AND_WORDS, _ID_ALONE):
        old_groups = _group_unpaired(old, set(pairs.values()), key)
        new_groups = _group_unpaired(new, pairs, key)
        for shared, new_positions in new_groups.items():
            old_positions = old_groups.get(shared, [])
            is_one_of_each = len(new_positions) == len(old_positions) == 1
            if key is not _ID_ALONE or is_one_of_each:
                pairs.update(zip(new_positions, old_positions, strict=False))
    return pairs


def _group_unpaired(
    identities: Sequence[Identity], paired: Container[int], key: Callable[[Identity], Hashable]
) -> dict[Hashable, list[int]]:
    """Return the positions that are not paired yet, grouped by the key of their identity."""
    groups = defaultdict(list)
    for position, identity in enumerate(identities):
        if position not in paired:
            groups[key(identity)].append(position)
    return groups


def word_diff(old: str, new: str) -> str:
    """Return the changes with a few words around each, as `git diff --word-diff` writes them."""
    before = old.split()
    after = new.split()
    matcher = difflib.SequenceMatcher(None, before, after, autojunk=len(after) > _MOST_WORDS_COMPARED)
    pieces = []
    for kind, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        if kind == "equal":
            is_last = new_end == len(after) and old_end == len(before)
            pieces += _context(after[new_start:new_end], keep_head=new_start > 0, keep_tail=not is_last)
        else:
            pieces.append(_change(before[old_start:old_end], after[new_start:new_end]))
    return " ".join(pieces)


def _context(words: list[str], keep_head: bool, keep_tail: bool) -> list[str]:
    """Return unchanged words, cut down to the few at each end that is kept."""
    head = []
    tail = []
    if keep_head:
        head = words[:_CONTEXT_WORDS]
    if keep_tail:
        tail = words[-_CONTEXT_WORDS:]
    if len(words) <= len(head) + len(tail):
        return words
    return [*head, "…", *tail]


def _change(removed: list[str], added: list[str]) -> str:
    """Return one change, as `[-removed-]{+added+}`."""
    text = ""
    if removed:
        text += "[-" + " ".join(removed) + "-]"
    if added:
        text += "{+" + " ".join(added) + "+}"
    return text
