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
    Frozen,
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
from pytest_codegenie.skills.tiers import DEFAULT_PATHS, TIERS, Tier
from pytest_codegenie.skills.walk import SKILL_FILE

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

_ARTIFACT = "skills-index.json"


class IndexedSkill(Frozen):
    id: SkillId
    applies_to_tasks: tuple[TaskClassId, ...]
    applies_to_languages: tuple[Language, ...]
    body_offset: Count
    body_size: Count
    body_blake3: Hash


class SkillsIndexSlice(Frozen):
    skills: tuple[IndexedSkill, ...]
    tier_counts: dict[Tier, Count]
    per_file_errors: tuple[str, ...]

    @field_validator("skills")
    @classmethod
    def _sorted_and_unique(cls, skills: tuple[IndexedSkill, ...]) -> tuple[IndexedSkill, ...]:
        if any(first.id >= second.id for first, second in pairwise(skills)):
            raise ValueError("must be sorted by ID, with one skill per ID")
        return skills

    @field_validator("tier_counts")
    @classmethod
    def _every_tier(cls, counts: dict[Tier, int]) -> dict[Tier, int]:
        if len(counts) != len(TIERS):
            raise ValueError(f"must count each of {', '.join(TIERS)}")
        return {tier: counts[tier] for tier in TIERS}


def project_skills(skills: Iterable[Skill]) -> tuple[IndexedSkill, ...]:
    """Each skill's six indexed fields, in the order given."""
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
    """SKILL.md files on disk: those that loaded, those that are shadowed, and those that were refused."""
    tiers = [skill.tier for skill in outcome.skills]
    tiers += [shadowed.shadowed_tier for shadowed in outcome.shadowed_skills]
    tiers += [
        e.tier for e in outcome.per_file_errors if e.path.name == SKILL_FILE and not os.path.isdir(e.path)
    ]
    return {tier: tiers.count(tier) for tier in TIERS}


def confidence_of(outcome: LoadOutcome) -> Confidence:
    if not outcome.per_file_errors:
        return "high"
    return "medium" if outcome.skills else "low"


def slice_of(outcome: LoadOutcome) -> SkillsIndexSlice:
    return SkillsIndexSlice(
        skills=project_skills(sorted(outcome.skills, key=lambda skill: skill.id)),
        tier_counts=count_per_tier(outcome),
        per_file_errors=tuple(error.as_json() for error in outcome.per_file_errors),
    )


@register_probe(heaviness="light")
class SkillsIndexProbe:
    name: ClassVar[str] = "skills_index"
    layer: ClassVar[str] = "D"
    tier: ClassVar[str] = "base"
    applies_to_tasks: ClassVar[list[str]] = ["*"]
    applies_to_languages: ClassVar[list[str]] = ["*"]
    requires: ClassVar[list[str]] = []
    timeout_seconds: ClassVar[int] = 10
    declared_inputs: ClassVar[list[str]] = [
        f"skills_{t}_search_path:{path}" for t, path in DEFAULT_PATHS.items()
    ]

    async def run(self, repo: RepoSnapshot, ctx: ProbeContext) -> ProbeOutput:
        """Never raises: what goes wrong is in the output's `errors`, as JSON."""
        # In a thread, so that the caller's time-out can fire while the disk is slow.
        return await asyncio.to_thread(_index, repo, ctx)


@garbage_collection_paused()
def _index(repo: RepoSnapshot, ctx: ProbeContext) -> ProbeOutput:
    started = time.perf_counter()
    outcome, errors, artifacts = LoadOutcome(), [], []
    try:
        result = SkillsLoader(_search_path(tier, repo, ctx) for tier in TIERS).load_all()
        if isinstance(result, Err):
            errors.append(result.error.as_json())
        else:
            outcome = result.value
    except Exception as error:
        errors.append(_as_json("probe_failed", error))
    confidence = "low" if errors else confidence_of(outcome)
    data = slice_of(outcome).model_dump(mode="json")
    try:
        artifact = Path(ctx.output_dir, _ARTIFACT)
        write_atomically(artifact, to_json(data) + b"\n")
        artifacts.append(artifact)
    except Exception as error:
        errors.append(_as_json("artifact_unwritable", error))
    warnings = [str(shadowed) for shadowed in outcome.shadowed_skills]
    return ProbeOutput(
        data, artifacts, confidence, round((time.perf_counter() - started) * 1000), warnings, errors
    )


def _search_path(tier: Tier, repo: RepoSnapshot, ctx: ProbeContext) -> Path:
    written = _setting(ctx.config, tier) or _setting(repo.config, tier) or DEFAULT_PATHS[tier]
    if not isinstance(written, str | os.PathLike):
        raise TypeError(f"skills.{tier}_path must be a path, not {written!r}.")
    return Path(repo.root, os.path.expanduser(written))


def _setting(config: Mapping[str, Any], tier: Tier) -> object:
    """TOML and YAML turn a dotted key into a nested table."""
    table = config.get("skills")
    return config.get(f"skills.{tier}_path") or (
        table.get(f"{tier}_path") if isinstance(table, Mapping) else None
    )


def _as_json(reason: str, error: Exception) -> str:
    return json.dumps({"message": str(error), "reason": reason})
