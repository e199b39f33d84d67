"""The skills index: which skills exist and what they apply to. This module opens no skill file."""

from __future__ import annotations

import asyncio
import json
import os
import time
from collections.abc import Iterable, Mapping
from itertools import pairwise
from pathlib import Path
from typing import Any, ClassVar

from pydantic import field_validator
from pydantic_core import to_json

from pytest_codegenie._util.files import write_atomically
from pytest_codegenie._util.garbage import garbage_collection_paused
from pytest_codegenie.skills.loader import SkillsLoader
from pytest_codegenie.skills.model import (
    Count,
    Err,
    FrozenModel,
    Hash,
    Language,
    LoadOutcome,
    Skill,
    SkillId,
    TaskClassId,
)
from pytest_codegenie.skills.probe import (
    Confidence,
    ProbeContext,
    ProbeOutput,
    RepoSnapshot,
    default_registry,
    register_probe,
)
from pytest_codegenie.skills.tiers import DEFAULT_PATHS, TIERS, Tier, expand_path
from pytest_codegenie.skills.walk import SKILL_FILE, misnamed_warning

__all__ = [
    "IndexedSkill",
    "ProbeContext",
    "ProbeOutput",
    "RepoSnapshot",
    "SkillsIndexProbe",
    "SkillsIndexSlice",
    "confidence_of",
    "count_per_tier",
    "default_registry",
    "project_skills",
    "register_probe",
]

_ARTIFACT_NAME = "skills-index.json"


class IndexedSkill(FrozenModel):
    """What the index holds of a skill: its ID, what it applies to, and the anchors of its body."""

    id: SkillId
    applies_to_tasks: tuple[TaskClassId, ...]
    applies_to_languages: tuple[Language, ...]
    body_offset: Count
    body_size: Count
    body_blake3: Hash


class SkillsIndexSlice(FrozenModel):
    """The index, as the probe returns it and `skills-index.json` stores it."""

    skills: tuple[IndexedSkill, ...]
    tier_counts: dict[Tier, Count]
    per_file_errors: tuple[str, ...]

    @field_validator("skills")
    @classmethod
    def _check_sorted_and_unique(cls, skills: tuple[IndexedSkill, ...]) -> tuple[IndexedSkill, ...]:
        if any(first.id >= second.id for first, second in pairwise(skills)):
            raise ValueError("must be sorted by ID, with one skill per ID")
        return skills

    @field_validator("tier_counts")
    @classmethod
    def _check_every_tier_is_counted(cls, counts: dict[Tier, int]) -> dict[Tier, int]:
        if len(counts) != len(TIERS):
            raise ValueError(f"must count each of {', '.join(TIERS)}")
        return {tier: counts[tier] for tier in TIERS}


def project_skills(skills: Iterable[Skill]) -> tuple[IndexedSkill, ...]:
    """Return each skill's six indexed fields, in the order given."""
    return tuple(
        IndexedSkill(
            id=skill.id,
            applies_to_tasks=tuple(skill.applies_to_tasks),
            applies_to_languages=tuple(skill.applies_to_languages),
            body_offset=skill.body_offset,
            body_size=skill.body_size,
            body_blake3=skill.body_blake3,
        )
        for skill in skills
    )


def count_per_tier(outcome: LoadOutcome) -> dict[Tier, int]:
    """Return the number of SKILL.md files in each tier, with the shadowed and the refused ones."""
    tiers = [skill.tier for skill in outcome.skills]
    tiers += [shadowed.shadowed_tier for shadowed in outcome.shadowed_skills]
    for error in outcome.per_file_errors:
        if error.path.name == SKILL_FILE and not os.path.isdir(error.path):
            tiers.append(error.tier)
    return {tier: tiers.count(tier) for tier in TIERS}


def confidence_of(outcome: LoadOutcome) -> Confidence:
    """Return `high` without errors, `medium` with both errors and skills, and `low` with only errors."""
    if not outcome.per_file_errors:
        return "high"
    if outcome.skills:
        return "medium"
    return "low"


def slice_of(outcome: LoadOutcome) -> SkillsIndexSlice:
    """Return the index of the skills that were loaded."""
    return SkillsIndexSlice(
        skills=project_skills(sorted(outcome.skills, key=lambda skill: skill.id)),
        tier_counts=count_per_tier(outcome),
        per_file_errors=tuple(error.as_json() for error in outcome.per_file_errors),
    )


@register_probe(heaviness="light")
class SkillsIndexProbe:
    """The probe that indexes the three tiers, and writes `skills-index.json`."""

    name: ClassVar[str] = "skills_index"
    layer: ClassVar[str] = "D"
    tier: ClassVar[str] = "base"
    applies_to_tasks: ClassVar[list[str]] = ["*"]
    applies_to_languages: ClassVar[list[str]] = ["*"]
    requires: ClassVar[list[str]] = []
    timeout_seconds: ClassVar[int] = 10
    declared_inputs: ClassVar[list[str]] = [
        f"skills_{tier_name}_search_path:{path}" for tier_name, path in DEFAULT_PATHS.items()
    ]

    async def run(self, repo: RepoSnapshot, ctx: ProbeContext) -> ProbeOutput:
        """Index the skills. It never raises: what goes wrong is in the output's `errors`, as JSON."""
        # In a thread, so that the caller's time-out can fire while the disk is slow.
        return await asyncio.to_thread(_run_probe, repo, ctx)


@garbage_collection_paused()
def _run_probe(repo: RepoSnapshot, ctx: ProbeContext) -> ProbeOutput:
    """Load the tiers, and write and return their index."""
    started = time.perf_counter()
    outcome, errors = _load_tiers(repo, ctx)
    confidence = confidence_of(outcome)
    if errors:
        confidence = "low"
    data = slice_of(outcome).model_dump(mode="json")
    artifacts = []
    try:
        artifact = Path(ctx.output_dir, _ARTIFACT_NAME)
        write_atomically(artifact, to_json(data) + b"\n")
        artifacts.append(artifact)
    except Exception as error:
        errors.append(_error_as_json("artifact_unwritable", error))
    return ProbeOutput(
        schema_slice=data,
        raw_artifacts=artifacts,
        confidence=confidence,
        duration_ms=round((time.perf_counter() - started) * 1000),
        warnings=[*map(str, outcome.shadowed_skills), *map(misnamed_warning, outcome.misnamed_files)],
        errors=errors,
    )


def _load_tiers(repo: RepoSnapshot, ctx: ProbeContext) -> tuple[LoadOutcome, list[str]]:
    """Return what the tiers hold, or an empty outcome and the error, as JSON, that stopped the loading."""
    try:
        result = SkillsLoader(_search_path(tier, repo, ctx) for tier in TIERS).load_all()
    except Exception as error:
        return LoadOutcome(), [_error_as_json("probe_failed", error)]
    if isinstance(result, Err):
        return LoadOutcome(), [result.error.as_json()]
    return result.value, []


def _search_path(tier: Tier, repo: RepoSnapshot, ctx: ProbeContext) -> Path:
    """Return a tier's folder: the context's setting, else the repository's, else the default."""
    path = _configured_path(ctx.config, tier) or _configured_path(repo.config, tier) or DEFAULT_PATHS[tier]
    if not isinstance(path, str | os.PathLike):
        raise TypeError(f"skills.{tier}_path must be a path, not {path!r}.")
    return expand_path(path, repo.root)


def _configured_path(config: Mapping[str, Any], tier: Tier) -> object:
    """Return the setting `skills.TIER_path`, or None."""
    path = config.get(f"skills.{tier}_path")
    if path:
        return path
    # TOML and YAML turn a dotted key into a nested table.
    table = config.get("skills")
    if isinstance(table, Mapping):
        return table.get(f"{tier}_path")
    return None


def _error_as_json(reason: str, error: Exception) -> str:
    return json.dumps({"message": str(error), "reason": reason})
