"""Load the skills of several tiers. The first tier wins an ID, then the first path within it."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Self

from pytest_codegenie._util.files import absolute
from pytest_codegenie._util.garbage import garbage_collection_paused
from pytest_codegenie.errors import CodegenieError
from pytest_codegenie.skills.files import UnparsedSkill, read_body, read_unparsed, refusal_for
from pytest_codegenie.skills.model import (
    WILDCARD,
    Err,
    FatalLoadError,
    IoFailure,
    LoadOutcome,
    Ok,
    RefusedError,
    ShadowedSkill,
    Skill,
    SkillLoadError,
)
from pytest_codegenie.skills.tiers import DEFAULT_PATHS, Tier, TierFolder, by_position
from pytest_codegenie.skills.walk import FoundPath, walk_tier

# How much frontmatter is read before any of it is parsed: a few hundred ordinary skills.
_BATCH_CHARACTERS = 64 * 1024


class SkillsLoader:
    """Loads skills from `search_paths`: the `user`, `repo` and `org` tiers, by position.

    Nothing is read until it is asked for.
    """

    read_body = staticmethod(read_body)

    def __init__(self, search_paths: Iterable[str | os.PathLike[str]]) -> None:
        if isinstance(search_paths, str | os.PathLike):
            raise TypeError("search_paths is a list of folders. Put the one folder in a list.")
        self.search_paths = [Path(os.path.expanduser(path)) for path in search_paths]

    @classmethod
    def default(cls) -> Self:
        """Return a loader of the three usual folders. The `repo` tier is in the working folder."""
        return cls(DEFAULT_PATHS.values())

    def load_all(self) -> Ok[LoadOutcome] | Err[FatalLoadError]:
        """Load every tier. The result is an `Err` only when some tiers exist and none can be read."""
        return load_folders(by_position(self.search_paths))

    def find_applicable(self, task: str | None = None, languages: Iterable[str] | None = None) -> list[Skill]:
        """Load the skills, and return those that apply. Use `load_all` to see the files that did not load."""
        outcome = outcome_or_raise(self.load_all())
        return find_applicable(outcome.skills, task, languages)


@garbage_collection_paused()
def load_folders(folders: Iterable[TierFolder]) -> Ok[LoadOutcome] | Err[FatalLoadError]:
    """Load these folders, in order of precedence. Several may belong to one tier."""
    roots = [TierFolder(tier, absolute(path)) for tier, path in folders]
    outcome = LoadOutcome()
    winners: dict[str, Skill] = {}
    any_tier_read = False
    for tier, root in _distinct_folders(roots):
        try:
            listing = walk_tier(str(root))
        except OSError as error:
            if not _is_missing(root, error):
                message = str(refusal_for(error))
                outcome.per_file_errors.append(IoFailure(path=root, message=message, tier=tier))
            continue
        any_tier_read = True
        outcome.misnamed_files.extend(map(Path, listing.misnamed))
        _load_tier(listing.found, tier, outcome, winners)
    if outcome.per_file_errors and not any_tier_read:
        return Err(error=FatalLoadError(attempted=[root.path for root in roots]))
    return Ok(value=outcome)


def outcome_or_raise(result: Ok[LoadOutcome] | Err[FatalLoadError]) -> LoadOutcome:
    """Return the value of a result of `load_all`, or raise its error as a `CodegenieError`."""
    if isinstance(result, Err):
        hint = "Check that they are readable folders."
        raise CodegenieError("SKILL_TIERS_UNREADABLE", str(result.error), hint)
    return result.value


def find_applicable(
    skills: Iterable[Skill], task: str | None = None, languages: Iterable[str] | None = None
) -> list[Skill]:
    """Return the skills for this task and any one of these languages.

    `*` on either side, or None, matches all.
    """
    applicable = list(skills)
    if task is not None:
        applicable = [skill for skill in applicable if _overlap(skill.applies_to_tasks, {task})]
    if isinstance(languages, str):
        languages = [languages]
    if languages is not None:
        wanted = set(languages)
        applicable = [skill for skill in applicable if _overlap(skill.applies_to_languages, wanted)]
    return applicable


def _overlap(offered: Iterable[str], wanted: set[str]) -> bool:
    """Return whether an offered name is wanted. A wildcard on either side matches any name."""
    return any(name == WILDCARD or name in wanted or WILDCARD in wanted for name in offered)


def _distinct_folders(folders: list[TierFolder]) -> Iterator[TierFolder]:
    """Yield each folder, unless an earlier one is the same."""
    # In the home folder, the user and repo tiers are one folder, which must not shadow itself.
    seen: set[str] = set()
    for folder in folders:
        real_path = os.path.realpath(folder.path)
        if real_path not in seen:
            seen.add(real_path)
            yield folder


def _is_missing(root: Path, error: OSError) -> bool:
    """Return whether listing a tier failed because nothing is there, not even a dangling link."""
    return isinstance(error, FileNotFoundError | NotADirectoryError) and not os.path.lexists(root)


def _load_tier(
    found: Iterable[FoundPath], tier: Tier, outcome: LoadOutcome, winners: dict[str, Skill]
) -> None:
    """Add one tier's files to `outcome`. `winners` holds the first skill of each ID so far."""
    for unparsed in _read_in_batches(found, tier):
        if isinstance(unparsed, SkillLoadError):
            outcome.per_file_errors.append(unparsed)
            continue
        try:
            skill = unparsed.parse(tier)
        except RefusedError as error:
            outcome.per_file_errors.append(error.as_load_error(unparsed.path, tier))
            continue
        if skill.id in winners:
            outcome.shadowed_skills.append(_shadowed(skill, winners[skill.id]))
        else:
            winners[skill.id] = skill
            outcome.skills.append(skill)


def _read_in_batches(found: Iterable[FoundPath], tier: Tier) -> Iterator[UnparsedSkill | SkillLoadError]:
    """Yield each file's content or its error, in order, reading a batch of files ahead.

    Reading many files and then parsing them takes a fifth less CPU time than doing both for each.
    """
    batch: list[UnparsedSkill | SkillLoadError] = []
    characters = 0
    for path, refusal in found:
        if refusal is not None:
            batch.append(refusal.as_load_error(path, tier))
            continue
        try:
            unparsed = read_unparsed(path)
        except RefusedError as error:
            batch.append(error.as_load_error(path, tier))
            continue
        batch.append(unparsed)
        characters += len(unparsed.frontmatter)
        if characters > _BATCH_CHARACTERS:
            yield from batch
            batch = []
            characters = 0
    yield from batch


def _shadowed(skill: Skill, winner: Skill) -> ShadowedSkill:
    """Return the record that `skill` lost its ID to `winner`."""
    return ShadowedSkill.model_validate(
        {
            "skill_id": skill.id,
            "winning_path": winner.path,
            "winning_tier": winner.tier,
            "shadowed_path": skill.path,
            "shadowed_tier": skill.tier,
        }
    )
