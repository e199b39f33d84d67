"""Find the SKILL.md files of one tier, in path order, following no link."""

from __future__ import annotations

import os
from collections.abc import Iterator
from operator import attrgetter

from pytest_codegenie.skills.files import not_a_file, refusal_for, symlink_refused
from pytest_codegenie.skills.model import RefusedError

SKILL_FILE = "SKILL.md"
SKIPPED_FOLDERS = frozenset({".git", "node_modules"})

_BY_NAME = attrgetter("name")


def walk_tier(root: str) -> Iterator[tuple[str, RefusedError | None]]:
    """Each skill file, and each place that may hold one but is refused. Raises if `root` cannot be listed."""
    return _walk(_listed(root, in_skill=False))


def _walk(pending: list[tuple[os.DirEntry[str], bool]]) -> Iterator[tuple[str, RefusedError | None]]:
    while pending:
        entry, in_skill = pending.pop()
        try:
            if entry.is_symlink():
                if entry.name == SKILL_FILE or _stands_for_skills(entry.path, in_skill):
                    yield entry.path, symlink_refused()
            elif entry.name == SKILL_FILE:
                yield entry.path, None if entry.is_file() else not_a_file()
            elif entry.is_dir():
                pending += _listed(entry.path, in_skill)
        except OSError as error:
            yield entry.path, refusal_for(error)


def _listed(folder: str, in_skill: bool) -> list[tuple[os.DirEntry[str], bool]]:
    """Last name first, so that popping gives path order."""
    with os.scandir(folder) as listing:
        entries = sorted(listing, key=_BY_NAME, reverse=True)
    in_skill = in_skill or SKILL_FILE in map(_BY_NAME, entries)
    return [(entry, in_skill) for entry in entries if entry.name not in SKIPPED_FOLDERS]


def _stands_for_skills(link: str, in_skill: bool) -> bool:
    """A skill may link its own scripts or a licence, and that loses no skill."""
    return os.path.lexists(os.path.join(link, SKILL_FILE)) if in_skill else not os.path.isfile(link)
