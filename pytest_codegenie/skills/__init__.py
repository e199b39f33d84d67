"""Index SKILL.md files without holding their bodies."""

from pytest_codegenie._util.hashing import content_hash_bytes
from pytest_codegenie.skills.files import SkillBodyError, read_body
from pytest_codegenie.skills.loader import SkillsLoader, find_applicable
from pytest_codegenie.skills.model import (
    Err,
    FatalLoadError,
    FrontmatterUnterminated,
    IoFailure,
    Language,
    LoadOutcome,
    Ok,
    SchemaViolation,
    ShadowedSkill,
    Skill,
    SkillId,
    SkillLoadError,
    SymlinkRefused,
    TaskClassId,
    UnsafeYaml,
)
from pytest_codegenie.skills.tiers import TIERS, Tier

__all__ = [
    "TIERS",
    "Err",
    "FatalLoadError",
    "FrontmatterUnterminated",
    "IoFailure",
    "Language",
    "LoadOutcome",
    "Ok",
    "SchemaViolation",
    "ShadowedSkill",
    "Skill",
    "SkillBodyError",
    "SkillId",
    "SkillLoadError",
    "SkillsLoader",
    "SymlinkRefused",
    "TaskClassId",
    "Tier",
    "UnsafeYaml",
    "content_hash_bytes",
    "find_applicable",
    "read_body",
]
