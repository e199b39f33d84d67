"""Load the skills of several tiers. The first tier wins an ID, then the first path within it."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Self

from pytest_codegenie._util.files import absolute
from pytest_codegenie._util.garbage import garbage_collection_paused
from pytest_codegenie.errors import CodegenieError
from pytest_codegenie.skills.files import read_body, read_skill, refusal_for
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
)
from pytest_codegenie.skills.tiers import DEFAULT_PATHS, Tier, tier_at
from pytest_codegenie.skills.walk import walk_tier


class SkillsLoader:
    """`search_paths` are the `user`, `repo` and `org` tiers, by position. Nothing is read until asked."""

    read_body = staticmethod(read_body)

    def __init__(self, search_paths: Iterable[str | os.PathLike[str]]) -> None:
        if isinstance(search_paths, str | os.PathLike):
            raise TypeError("search_paths is a list of folders. Put the one folder in a list.")
        self.search_paths = [Path(os.path.expanduser(path)) for path in search_paths]

    @classmethod
    def default(cls) -> Self:
        return cls(DEFAULT_PATHS.values())

    @garbage_collection_paused()
    def load_all(self) -> Ok[LoadOutcome] | Err[FatalLoadError]:
        outcome = LoadOutcome()
        winners: dict[str, tuple[Path, Tier]] = {}
        roots = [absolute(path) for path in self.search_paths]
        # In the home folder, the user and repo tiers are one folder, which must not shadow itself.
        seen: set[str] = set()
        any_read = False
        for position, root in enumerate(roots):
            tier = tier_at(position)
            if (real := os.path.realpath(root)) in seen:
                continue
            seen.add(real)
            try:
                found = walk_tier(str(root))
            except OSError as error:
                is_missing = isinstance(
                    error, FileNotFoundError | NotADirectoryError
                ) and not os.path.lexists(root)
                if not is_missing:
                    outcome.per_file_errors.append(
                        RefusedError(IoFailure, str(refusal_for(error))).at(root, tier)
                    )
                continue
            any_read = True
            for path, refusal in found:
                if refusal is None:
                    try:
                        _add(read_skill(path, tier), tier, outcome, winners)
                    except RefusedError as error:
                        outcome.per_file_errors.append(error.at(path, tier))
                else:
                    outcome.per_file_errors.append(refusal.at(path, tier))
        if outcome.per_file_errors and not any_read:
            return Err(error=FatalLoadError(attempted=roots))
        return Ok(value=outcome)

    def find_applicable(self, task: str | None = None, languages: Iterable[str] | None = None) -> list[Skill]:
        """Load, and keep what applies. Use `load_all` to see the files that did not load."""
        return find_applicable(outcome_or_raise(self.load_all()).skills, task, languages)


def _add(skill: Skill, tier: Tier, outcome: LoadOutcome, winners: dict[str, tuple[Path, Tier]]) -> None:
    path = skill.path or Path()
    if skill.id not in winners:
        winners[skill.id] = path, tier
        outcome.skills.append(skill)
        return
    winning_path, winning_tier = winners[skill.id]
    outcome.shadowed_skills.append(
        ShadowedSkill(
            skill_id=skill.id,
            winning_path=winning_path,
            winning_tier=winning_tier,
            shadowed_path=path,
            shadowed_tier=tier,
        )
    )


def outcome_or_raise(result: Ok[LoadOutcome] | Err[FatalLoadError]) -> LoadOutcome:
    if isinstance(result, Err):
        raise CodegenieError(
            "SKILL_TIERS_UNREADABLE", str(result.error), "Check that they are readable folders."
        )
    return result.value


def find_applicable(
    skills: Iterable[Skill], task: str | None = None, languages: Iterable[str] | None = None
) -> list[Skill]:
    """The skills for this task and any one of these languages. `*` on either side, or None, matches all."""
    tasks = None if task is None else {task}
    wanted = None if languages is None else {languages} if isinstance(languages, str) else set(languages)
    return [s for s in skills if _meets(s.applies_to_tasks, tasks) and _meets(s.applies_to_languages, wanted)]


def _meets(offered: Iterable[str], wanted: set[str] | None) -> bool:
    return wanted is None or any(name == WILDCARD or name in wanted or WILDCARD in wanted for name in offered)
