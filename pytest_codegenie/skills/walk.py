"""Find the SKILL.md files of one tier, in path order, following no link."""

from __future__ import annotations

import os
from dataclasses import dataclass, field
from typing import TypeAlias

from pytest_codegenie.skills.files import not_a_file_refusal, refusal_for, symlink_refusal
from pytest_codegenie.skills.model import RefusedError

SKILL_FILE = "SKILL.md"
SKIPPED_FOLDERS = frozenset({".git", "node_modules"})
#: A folder whose name starts with this holds a skill that is still being installed.
STAGING_PREFIX = ".codegenie-installing-"

#: A path, and the reason why it is refused. That is None for a skill file that may be read.
FoundPath: TypeAlias = tuple[str, RefusedError | None]
# An entry of a folder, and whether it is inside a skill's folder.
_Unvisited: TypeAlias = tuple[os.DirEntry[str], bool]


@dataclass
class TierListing:
    """What a walk through one tier found."""

    #: The skill files, and the refused places that may hold one.
    found: list[FoundPath] = field(default_factory=list)
    #: Files outside any skill's folder that would be skills, but for their letter case.
    misnamed: list[str] = field(default_factory=list)


def is_misnamed(name: str) -> bool:
    """Return whether a file's name is SKILL.md in another letter case."""
    return name != SKILL_FILE and name.lower() == SKILL_FILE.lower()


def misnamed_warning(path: str | os.PathLike[str]) -> str:
    """Return the warning for a file such as `skill.md`."""
    return f"{path}: It is not read as a skill, because of its letter case. Rename it to {SKILL_FILE}."


def walk_tier(root: str) -> TierListing:
    """List a tier's skill files. Raise `OSError` if `root` itself cannot be listed."""
    listing = TierListing()
    found = listing.found
    # Depth first. A stack, unlike recursion, copes with any depth.
    stack = _list_folder(root, in_skill=False)
    while stack:
        entry, in_skill = stack.pop()
        try:
            if not in_skill and is_misnamed(entry.name) and entry.is_file():
                listing.misnamed.append(entry.path)
            elif entry.is_symlink():
                if entry.name == SKILL_FILE or _may_hide_a_skill(entry.path, in_skill):
                    found.append((entry.path, symlink_refusal()))
            elif entry.name == SKILL_FILE and entry.is_file():
                found.append((entry.path, None))
            elif entry.name == SKILL_FILE:
                found.append((entry.path, not_a_file_refusal()))
            elif entry.is_dir() and not entry.name.startswith(STAGING_PREFIX):
                stack += _list_folder(entry.path, in_skill)
        except OSError as error:
            found.append((entry.path, refusal_for(error)))
    return listing


def _list_folder(folder: str, in_skill: bool) -> list[_Unvisited]:
    """Return a folder's entries with the last name first, so that popping them gives path order."""
    with os.scandir(folder) as listing:
        entries = {entry.name: entry for entry in listing if entry.name not in SKIPPED_FOLDERS}
    in_skill = in_skill or SKILL_FILE in entries
    return [(entries[name], in_skill) for name in sorted(entries, reverse=True)]


def _may_hide_a_skill(link: str, in_skill: bool) -> bool:
    """Return whether a skill may be lost by not following this link."""
    if in_skill:
        # A skill may link its own scripts or a licence, and that loses no skill.
        return os.path.lexists(os.path.join(link, SKILL_FILE))
    return not os.path.isfile(link)
