"""A requirement's words, apart from how they are laid out, and how two wordings differ."""

from __future__ import annotations

import difflib
import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence

from pytest_codegenie._util.hashing import content_hash_bytes
from pytest_codegenie.specs.model import Catalog, Requirement
from pytest_codegenie.specs.rules.titles import title_of

#: A spec's path, an ID, and the words.
Identity = tuple[str, str, str]

_EMPHASIS = re.compile(r"(?<![\w*])(\*{1,3}|_)(?=\w)([^*_]{1,300}+)(?<! )\1(?![\w*])")
_CONTEXT = 4
_MOST_WORDS_COMPARED = 2000


def words_of(requirement: Requirement) -> str:
    title, text = requirement.title, requirement.text
    is_in_text = text.startswith(title) or title == title_of(text)
    pieces = " ".join((text if is_in_text else f"{title} {text}").split()).split("`")
    # Registers and other tools' files keep their markup. In a code span it is no markup.
    pieces[::2] = [
        _EMPHASIS.sub(r"\2", piece) if "*" in piece or "_" in piece else piece for piece in pieces[::2]
    ]
    return "".join(pieces)


def identity_of(requirement: Requirement) -> Identity:
    return requirement.source.path, requirement.id, words_of(requirement)


def fingerprint(words: str) -> str:
    return content_hash_bytes(words.encode(errors="backslashreplace"))


def catalog_fingerprint(catalog: Catalog) -> str:
    requirements = [
        (r.key, r.source.path, r.title, r.text, r.status, r.parents, r.cases, r.named_tests)
        for r in catalog.requirements
    ]
    return fingerprint(ascii((requirements, [(c.key, c.steps, c.named_tests) for c in catalog.cases])))


def pair_up(old: Sequence[Identity], new: Sequence[Identity]) -> dict[int, int]:
    """From each position in `new` to its earlier self in `old`.

    Keys change as specs are added, so this goes by spec and ID; after a move, by ID and words; and after a
    move with an edit, by an ID that only one of each is left with.
    """
    pairs: dict[int, int] = {}
    views: tuple[Callable[[Identity], Hashable], ...] = (lambda i: i[:2], lambda i: i[1:], lambda i: i[1])
    for view in views:
        olds = _grouped(old, set(pairs.values()), view)
        for seen_as, positions in _grouped(new, pairs, view).items():
            earlier = olds.get(seen_as, [])
            if view is not views[-1] or len(positions) == len(earlier) == 1:
                pairs.update(zip(positions, earlier, strict=False))
    return pairs


def _grouped(
    identities: Sequence[Identity], paired: Iterable[int], view: Callable[[Identity], Hashable]
) -> dict[Hashable, list[int]]:
    groups, done = defaultdict(list), set(paired)
    for position, identity in enumerate(identities):
        if position not in done:
            groups[view(identity)].append(position)
    return groups


def word_diff(old: str, new: str) -> str:
    """The changes with a few words around each, as `git diff --word-diff` writes them."""
    before, after = old.split(), new.split()
    matcher = difflib.SequenceMatcher(None, before, after, autojunk=len(after) > _MOST_WORDS_COMPARED)
    pieces = []
    for kind, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        removed, added = before[old_start:old_end], after[new_start:new_end]
        if kind == "equal":
            head = added[:_CONTEXT] if new_start else []
            tail = added[-_CONTEXT:] if new_end < len(after) or old_end < len(before) else []
            pieces += added if len(added) <= len(head) + len(tail) else [*head, "…", *tail]
        else:
            pieces.append(
                (f"[-{' '.join(removed)}-]" if removed else "")
                + (f"{{+{' '.join(added)}+}}" if added else "")
            )
    return " ".join(pieces)
