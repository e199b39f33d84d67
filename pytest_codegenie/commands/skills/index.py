"""`codegenie skills index` and `show`: the skills in the tiers."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from pytest_codegenie._util.words import did_you_mean
from pytest_codegenie.errors import CodegenieError
from pytest_codegenie.skills import LoadOutcome, Skill, find_applicable, read_body
from pytest_codegenie.skills.agent_folders import agent_folders, without_second_names
from pytest_codegenie.skills.index import SkillsIndexSlice, count_per_tier, slice_of
from pytest_codegenie.skills.loader import load_folders, outcome_or_raise
from pytest_codegenie.skills.tiers import DEFAULT_PATHS, TIERS, TierFolder, by_position, expand_path
from pytest_codegenie.skills.walk import misnamed_warning


@dataclass(frozen=True)
class SkillIndexResult:
    """The skills that apply, out of all that the tiers hold."""

    #: Sorted by ID.
    skills: list[Skill]
    #: The index of those skills. Its tier counts and errors are those of the whole tiers.
    index: SkillsIndexSlice
    loaded: LoadOutcome
    #: Missing folders, files that did not load, and shadowed skills.
    warnings: list[str]


@dataclass(frozen=True)
class SkillBodyResult:
    """A skill and its body. If no skill has the ID, `skill` is None and `errors` says so."""

    skill: Skill | None
    body: bytes = b""
    #: For a skill that was not found: the missing folders and bad files that may be the reason.
    warnings: list[str] = field(default_factory=list)
    errors: list[CodegenieError] = field(default_factory=list)


def index_skills(
    project_folder: Path,
    *,
    paths: Sequence[str | Path] = (),
    agents: bool = False,
    task: str | None = None,
    languages: Sequence[str] | None = None,
) -> SkillIndexResult:
    """List the skills for a task and any one of some languages, without their bodies.

    `paths` are folders to search in place of the three tiers, in order of precedence. `agents` adds
    the folders in which coding agents keep skills.
    """
    loaded, warnings = _load(project_folder, paths, agents)
    warnings += map(str, loaded.shadowed_skills)
    skills = sorted(find_applicable(loaded.skills, task, languages), key=lambda skill: skill.id)
    index = slice_of(replace(loaded, skills=skills))
    index = index.model_copy(update={"tier_counts": count_per_tier(loaded)})
    return SkillIndexResult(skills, index, loaded, warnings)


def show_skill(
    project_folder: Path, skill_id: str, *, paths: Sequence[str | Path] = (), agents: bool = False
) -> SkillBodyResult:
    """Read the body of the skill that wins an ID. `paths` and `agents` are as for `index_skills`."""
    loaded, warnings = _load(project_folder, paths, agents)
    by_id: dict[str, Skill] = {skill.id: skill for skill in loaded.skills}
    if skill_id not in by_id:
        hint = (
            did_you_mean(skill_id, by_id)
            or "`codegenie skills index` lists them, and --agents adds those of agents."
        )
        error = CodegenieError("SKILL_NOT_FOUND", f"There is no skill {skill_id!r}.", hint)
        return SkillBodyResult(None, warnings=warnings, errors=[error])
    skill = by_id[skill_id]
    return SkillBodyResult(skill, read_body(skill))


def search_folders(
    project_folder: Path, paths: Sequence[str | Path] = (), *, agents: bool = False
) -> list[TierFolder]:
    """Return these folders, or else the three tiers, in order of precedence. `agents` adds the agents'."""
    folders = by_position(expand_path(path, project_folder) for path in paths or DEFAULT_PATHS.values())
    if agents:
        folders += agent_folders(project_folder)
    # Folders that the user names stay ahead of all others.
    if not paths:
        folders.sort(key=lambda folder: TIERS.index(folder.tier))
    return folders


def _load(project_folder: Path, paths: Sequence[str | Path], agents: bool) -> tuple[LoadOutcome, list[str]]:
    """Return the skills, and a warning for each given folder that is missing and each file not loaded."""
    loaded = outcome_or_raise(load_folders(search_folders(project_folder, paths, agents=agents)))
    if agents:
        loaded = without_second_names(loaded)
    warnings = []
    for path in paths:
        if not os.path.lexists(expand_path(path, project_folder)):
            warnings.append(f"{path} does not exist.")
    warnings += map(str, loaded.per_file_errors)
    warnings += map(misnamed_warning, loaded.misnamed_files)
    return loaded, warnings
